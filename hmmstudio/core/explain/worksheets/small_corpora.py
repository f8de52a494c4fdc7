"""A few short sentences for each student to count."""

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.worksheets.counting import Counting, require_counts
from hmmstudio.core.explain.worksheets.fitting import MOST_TAGS
from hmmstudio.core.models.hmm.training import BigramOptions, train_bigram
from hmmstudio.core.models.sampling import TaggedSentence
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import UNKNOWN

MOST_WORDS = 12  # different ones, which are the columns of B
_SENTENCES = 3
_SHORTEST = 2
_LONGEST = 6
_ENOUGH = 60  # short sentences, for students to get different ones
_POOL = 1000
_RIVALS = 30
_ATTEMPTS = 200


def fully_tagged(corpus: Corpus) -> Corpus:
    """The sentences in which every word has a tag."""
    lengths = np.diff(corpus.offsets)
    complete = np.flatnonzero((corpus.labels_per_sentence == lengths) & (lengths > 0))
    if not len(complete):
        raise StudioError(f"{corpus.name} has no sentence in which every word is tagged, so none to count.")
    return corpus.take(complete)


def short_sentences(source: Corpus | Tagger, seed: int) -> list[TaggedSentence]:
    """A corpus's own, if it has enough. Otherwise they are generated from the counts."""
    if isinstance(source, Corpus):
        lengths = np.diff(source.offsets)
        short = np.flatnonzero((lengths >= _SHORTEST) & (lengths <= _LONGEST))
        if len(short) >= _ENOUGH:
            return list(source.take(np.random.default_rng(seed).permutation(short)[:_POOL]))
        source = train_bigram(source, BigramOptions(smoothing="none"))
    require_counts(source)
    return [
        sentence[:_LONGEST]
        for sentence in source.sample(_POOL // 4, seed)
        if len(sentence) >= _SHORTEST and UNKNOWN not in dict(sentence)
    ]


def small_corpora(pool: list[TaggedSentence], has_end: bool, count: int, seed: int) -> list[Counting]:
    """All different, and each with few enough words and tags for a page."""
    rng = np.random.default_rng(seed)
    distinct = list(dict.fromkeys(map(tuple, pool)))
    found: dict[frozenset[int], Counting] = {}
    failures = 0
    while len(found) < count:
        progress.report("Making variants", len(found) / count)
        if failures == _ATTEMPTS or len(distinct) < _SENTENCES:
            raise StudioError(
                f"These sentences gave only {len(found)} different small corpora. "
                f"Ask for fewer variants, or use a corpus with more sentences of up to {_LONGEST} words."
            )
        chosen = _similar(rng, distinct)
        words, tags = _types(distinct, chosen)
        failures += 1
        if frozenset(chosen) not in found and len(words) <= MOST_WORDS and len(tags) < MOST_TAGS - 1:
            found[frozenset(chosen)] = Counting.of_sentences([list(distinct[n]) for n in chosen], has_end)
            failures = 0
    return list(found.values())


Pool = list[tuple[tuple[str, str], ...]]


def _similar(rng: np.random.Generator, pool: Pool) -> list[int]:
    """Sentences that share tags, so that the tables are small and their counts are not all 1."""

    def novelty(rival: int) -> float:
        _, tags = _types(pool, [*chosen, rival])
        return len(tags) - len(pool[rival]) / 2

    chosen = [int(rng.integers(len(pool)))]
    while len(chosen) < _SENTENCES:
        others = [n for n in rng.permutation(len(pool))[: _RIVALS + _SENTENCES].tolist() if n not in chosen]
        chosen.append(min(others[: 1 + len(pool) // 10], key=novelty))
    return chosen


def _types(pool: Pool, chosen: list[int]) -> tuple[set[str], set[str]]:
    tokens = [token for n in chosen for token in pool[n]]
    return {word for word, _ in tokens}, {tag for _, tag in tokens}
