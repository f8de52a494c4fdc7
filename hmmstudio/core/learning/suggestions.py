"""Which tokens to ask a person about: those whose labels would teach the tagger most."""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Bools, Ints, gather_rows
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.learning.guessing import beliefs
from hmmstudio.core.learning.suspects import suspects
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural

POOL_TOKENS = 40_000  # weighed in one round, so that a round takes as long in any corpus


class Suggestion(NamedTuple):
    """A token worth a look. Its sentence, and its position in that, count from 0."""

    sentence: int
    position: int
    word: str
    tag: str | None  # the model's guess
    probability: float | None  # of that guess
    reason: str


def suggest(
    corpus: Corpus, model: Tagger | None = None, count: int = 100, seed: int = 0, among: Bools | None = None
) -> list[Suggestion]:
    """The tokens most worth labelling, the best first. `among` has a flag for each sentence that may be asked."""
    if count < 0 or seed < 0:
        raise StudioError("The count and the seed must be at least 0.")
    if among is None:
        among = np.ones(len(corpus), bool)
    among = np.asarray(among, bool)
    if among.shape != (len(corpus),):
        raise StudioError("`among` needs one flag for each sentence.")
    if corpus.tokens and corpus.is_labelled.all():
        return _likeliest_wrong(corpus, among, count, seed)
    is_open = np.repeat(among, np.diff(corpus.offsets)) & ~corpus.is_labelled
    if not is_open.any():
        return []
    rng = np.random.default_rng([seed, int(corpus.is_labelled.sum())])
    forms = Column.of(word.casefold() for word in corpus.words.labels).ids[corpus.words.ids]
    if model is None:
        tokens = rng.permutation(np.flatnonzero(is_open))
        frequency = np.bincount(forms)[forms]
        chosen = _varied(tokens[np.argsort(-frequency[tokens], kind="stable")], forms, count)
        return [_at(corpus, n, None, None, f"Occurs {plural(frequency[n], 'time')}") for n in chosen]
    sentences = rng.permutation(np.unique(corpus.sentence_of(np.flatnonzero(is_open))))
    sentences = sentences[: np.searchsorted(np.cumsum(np.diff(corpus.offsets)[sentences]), POOL_TOKENS) + 1]
    tokens, _ = gather_rows(corpus.offsets, sentences)
    found = beliefs(model, corpus.take(sentences), pinned=True)
    order = np.argsort(found.best_probability - found.rival_probability, kind="stable")
    suggestions = []
    for n in _varied(order[is_open[tokens[order]]], forms[tokens], count):
        if found.best[n] < 0:
            suggestions.append(_at(corpus, tokens[n], None, None, "The model cannot tag this sentence"))
            continue
        tag = model.tags[found.best[n]]
        reason = f"{tag} or {model.tags[found.rival[n]]}?" if found.rival[n] >= 0 else "Not labelled yet"
        suggestions.append(_at(corpus, tokens[n], tag, float(found.best_probability[n]), reason))
    return suggestions


def _likeliest_wrong(corpus: Corpus, among: Bools, count: int, seed: int) -> list[Suggestion]:
    may_ask = np.repeat(among, np.diff(corpus.offsets))
    suggestions = []
    for suspect in [each for each in suspects(corpus, seed) if may_ask[each.token]][:count]:
        given = corpus.tags.labels[corpus.tags.ids[suspect.token]]
        reason = f"Tagged {given}, but the rest of the corpus suggests {suspect.tag}"
        suggestions.append(_at(corpus, suspect.token, suspect.tag, suspect.probability, reason))
    return suggestions


def _varied(order: Ints, forms: Ints, count: int) -> Ints:
    """Each word once, before any word comes twice."""
    _, firsts = np.unique(forms[order], return_index=True)
    is_repeat = np.ones(len(order), bool)
    is_repeat[firsts] = False
    return order[np.argsort(is_repeat, kind="stable")][:count]


def _at(corpus: Corpus, token: int, tag: str | None, probability: float | None, reason: str) -> Suggestion:
    sentence = int(corpus.sentence_of(np.array(token)))
    word = corpus.words.labels[corpus.words.ids[token]]
    return Suggestion(sentence, int(token - corpus.offsets[sentence]), word, tag, probability, reason)
