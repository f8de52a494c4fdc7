"""A few short sentences for each student to count."""

from collections.abc import Iterator
from random import Random

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.worksheets import counting
from hmmstudio.core.explain.worksheets.counting import Counting
from hmmstudio.core.explain.worksheets.fitting import fits
from hmmstudio.core.models.hmm.training import BigramOptions, train_bigram
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import UNKNOWN

MOST_WORDS = 13  # different ones, which are the columns of B
MOST_TAGS = 7
_SENTENCES = 3
_SHORTEST = 3
_LONGEST = 6
_GENERATED = 300
_RIVALS = 12
_ATTEMPTS = 200

Sentence = tuple[tuple[str, str], ...]  # of (word, tag)


def fully_tagged(corpus: Corpus) -> Corpus:
    """The sentences in which every word has a tag."""
    lengths = np.diff(corpus.offsets)
    complete = np.flatnonzero((corpus.labels_per_sentence == lengths) & (lengths > 0))
    if not len(complete):
        raise StudioError(f"{corpus.name} has no sentence in which every word is tagged, so none to count.")
    return corpus.take(complete)


def small_corpora(source: Corpus | Tagger, has_end: bool, count: int, seed: int) -> list[Counting]:
    """All different, and each with few enough words and tags for a page."""
    rng = Random(seed)
    found: dict[frozenset[Sentence], Counting] = {}
    for sentences in _pools(source, seed):
        pool = list(dict.fromkeys(sentences))
        failures = 0
        while failures < _ATTEMPTS and len(pool) >= _SENTENCES:
            progress.report("Making variants", len(found) / count)
            chosen = _similar(rng, pool)
            failures += 1
            if frozenset(chosen) not in found and (exercise := _counted(chosen, has_end)):
                found[frozenset(chosen)] = exercise
                failures = 0
            if len(found) == count:
                return list(found.values())
    raise StudioError(
        f"These sentences gave only {len(found)} different small corpora. Ask for fewer variants, "
        f"or use a corpus with more sentences of {_SHORTEST} to {_LONGEST} words."
    )


def _pools(source: Corpus | Tagger, seed: int) -> Iterator[list[Sentence]]:
    """A corpus's own short sentences; and for when they run out, some that are generated from its counts."""
    if isinstance(source, Corpus):
        lengths = np.diff(source.offsets)
        short = source.take(np.flatnonzero((lengths >= _SHORTEST) & (lengths <= _LONGEST)))
        yield list(map(tuple, short.tagged_sentences()))
        source = train_bigram(source, BigramOptions(smoothing="none"))
    counting.require_counts(source)
    yield [
        tuple(sentence[:_LONGEST])
        for sentence in source.sample(_GENERATED, seed)
        if len(sentence) >= _SHORTEST and UNKNOWN not in dict(sentence)
    ]


def _similar(rng: Random, pool: list[Sentence]) -> list[Sentence]:
    """Sentences that share words and tags, so that the tables are small and their counts are not all 1."""

    def novelty(rival: Sentence) -> int:
        words, tags = _types([*chosen, rival])
        return len(words) + len(tags) - len(rival)

    chosen = [rng.choice(pool)]
    while len(chosen) < _SENTENCES:
        others = [each for each in rng.sample(pool, min(len(pool), _RIVALS)) if each not in chosen]
        chosen.append(min(others[: 1 + len(pool) // 10], key=novelty))
    return chosen


def _types(sentences: list[Sentence]) -> tuple[set[str], set[str]]:
    tokens = [token for sentence in sentences for token in sentence]
    return {word for word, _ in tokens}, {tag for _, tag in tokens}


def _counted(sentences: list[Sentence], has_end: bool) -> Counting | None:
    """None if they are too varied for a page."""
    words, tags = _types(sentences)
    if len(words) > MOST_WORDS or len(tags) > MOST_TAGS:
        return None
    exercise = Counting.of_sentences(list(map(list, sentences)), has_end)
    if not fits(counting.sheet(exercise)):
        return None
    return exercise
