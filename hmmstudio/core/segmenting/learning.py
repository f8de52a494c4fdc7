"""Learning a segmenter from a corpus, once, and only where it does better than the rules."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import roles
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.segmenting.boundaries import learn_boundaries, token_spans
from hmmstudio.core.segmenting.cuts import CutKind
from hmmstudio.core.segmenting.examples import Examples, Paragraph, paragraphs_of, with_bare_ends
from hmmstudio.core.segmenting.learned import LearnedSegmenter
from hmmstudio.core.segmenting.pieces import Pieces
from hmmstudio.core.segmenting.rules import RuleSegmenter
from hmmstudio.core.segmenting.segmenter import Segmenter
from hmmstudio.core.segmenting.spelling import Analysis
from hmmstudio.core.segmenting.splitting import learn_splitter

_HELD_BACK = 5  # one paragraph in this many
_SURE_TO_WIN = 3000  # sentences
_MOST_SENTENCES = 30_000  # more would cost memory and gain little
_RUN = 100  # a larger corpus is sampled in runs of this many sentences

# Copies of a corpus with other tags share its column of words, and so its segmenter.
_learned: WeakKeyDictionary[Column, dict[bytes, LearnedSegmenter | None]] = WeakKeyDictionary()


def learn_segmenter(corpus: Corpus) -> Segmenter | None:
    """None where the rules stay: the corpus does not record its running text, or has too little of it.

    Of files with several roles, only the training part is used. Asking again for the same corpus costs nothing.
    """
    chosen = next(iter(roles(corpus).values()), np.arange(len(corpus)))
    if len(chosen) > _MOST_SENTENCES:
        step = math.ceil(len(chosen) / _MOST_SENTENCES)
        chosen = chosen[np.arange(len(chosen)) // _RUN % step == 0]
    by_sentences = _learned.setdefault(corpus.words, {})
    key = corpus.offsets.tobytes() + chosen.tobytes()
    if key not in by_sentences:
        if len(chosen) < len(corpus):
            corpus = corpus.take(chosen)
        with progress.stage(f"Learning how {corpus.name} is cut into words"):
            by_sentences[key] = _learn(paragraphs_of(corpus))
    return by_sentences[key]


def _learn(paragraphs: list[Paragraph]) -> LearnedSegmenter | None:
    if len(paragraphs) < _HELD_BACK:
        return None
    if sum(map(len, paragraphs)) < _SURE_TO_WIN and not _beats_the_rules(paragraphs):
        return None
    return fit(Examples.of(with_bare_ends(paragraphs)))


def fit(examples: Examples) -> LearnedSegmenter:
    """Learns from all of the examples."""
    pieces = Pieces.of(examples.text, examples.passages)
    kinds = np.full(len(pieces), CutKind.NONE)
    kinds[np.isin(pieces.stops, examples.stops)] = CutKind.TOKEN
    kinds[np.isin(pieces.stops, examples.sentence_stops)] = CutKind.SENTENCE
    kinds[pieces.offsets[1:] - 1] = CutKind.SENTENCE
    starts, stops = token_spans(pieces, kinds)
    parts = list(zip((examples.stops - examples.starts).tolist(), examples.words, strict=True))
    runs = pairwise([*np.searchsorted(examples.starts, starts).tolist(), len(parts)])
    seen: dict[str, dict[Analysis, int]] = {}
    for start, stop, (first, following) in zip(starts.tolist(), stops.tolist(), runs, strict=True):
        counts = seen.setdefault(examples.text[start:stop], {})
        analysis = tuple(parts[first:following])
        counts[analysis] = counts.get(analysis, 0) + 1
    return LearnedSegmenter(learn_boundaries(pieces, kinds), learn_splitter(seen))


def _beats_the_rules(paragraphs: list[Paragraph]) -> bool:
    """On paragraphs that neither has seen."""
    held_back = Examples.of(paragraphs[::_HELD_BACK])
    rest = Examples.of([paragraph for n, paragraph in enumerate(paragraphs) if n % _HELD_BACK])
    return _errors(fit(rest), held_back) < _errors(_rules_from(rest), held_back)


def _rules_from(examples: Examples) -> RuleSegmenter:
    counts = Counter(word for words in examples.words for word in words)
    contractions = {}
    for start, stop, words in examples.tokens():
        if len(words) > 1:
            contractions[examples.text[start:stop]] = "\t".join(words)
    return RuleSegmenter(Tokeniser(counts, contractions))


def _errors(segmenter: Segmenter, gold: Examples) -> int:
    """The words and sentence ends that are missed, and those that are made up."""
    cut = segmenter.segment(gold.text, wrapped=True)
    found = _placed_words(map(cut.token, range(len(cut.starts))))
    wrong_words = found ^ _placed_words(gold.tokens())
    wrong_ends = np.setxor1d(cut.stops[cut.sentence_offsets[1:] - 1], gold.sentence_stops)
    return len(wrong_words) + len(wrong_ends)


def _placed_words(tokens: Iterable[tuple[int, int, tuple[str, ...]]]) -> set[tuple[int, int, str]]:
    """A word is known by its span; where words do not spell their token, by its span and their form."""
    placed: set[tuple[int, int, str]] = set()
    for start, stop, words in tokens:
        edges = list(accumulate(map(len, words), initial=start))
        if len(words) == 1:
            placed.add((start, stop, ""))
        elif edges[-1] == stop:
            placed.update((first, last, "") for first, last in pairwise(edges))
        else:
            placed.update((start, stop, word) for word in words)
    return placed
