"""Which tokens to ask a person about: those whose labels would teach the tagger most.

    doubt = 1 − (P(best tag) − P(next best tag))

Candidates are drawn in proportion to their doubt. The questions are those that best stand for all the candidates.
"""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, Ints, gather_rows
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.learning.guessing import Beliefs, beliefs
from hmmstudio.core.learning.suspects import suspects
from hmmstudio.core.learning.variety import Likeness, representatives
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural

POOL_TOKENS = 30_000  # weighed in one round, so that a round takes as long in any corpus
CANDIDATES = 2500
LEAST_DOUBT = 0.02  # a model of few labels is often sure and wrong
TRUST = 0.7  # how far a label answers for tokens that are just like it, and yet in doubt
_MOST_COMPARED_LABELS = 4000
_CLOSE_RIVAL = 0.1


class Suggestion(NamedTuple):
    """A token worth a look. Its sentence, and its position in that, count from 0."""

    sentence: int
    position: int
    word: str
    tag: str | None  # the model's guess; for a label that looks wrong, the likelier tag
    probability: float | None  # of that tag
    reason: str


def suggest(
    corpus: Corpus, model: Tagger | None = None, count: int = 100, seed: int = 0, among: Bools | None = None
) -> list[Suggestion]:
    """The tokens most worth labelling, the best first. `among` has a flag for each sentence that may be asked.

    If every token has a label, they are the labels that are likeliest wrong, and the model is not used.
    """
    if count < 0 or seed < 0:
        raise StudioError("The count and the seed must be at least 0.")
    if among is None:
        among = np.ones(len(corpus), bool)
    if np.shape(among) != (len(corpus),):
        raise StudioError("`among` needs one flag for each sentence.")
    may_ask = np.repeat(np.asarray(among, bool), np.diff(corpus.offsets))
    if corpus.tokens and corpus.is_labelled.all():
        return _likeliest_wrong(corpus, may_ask, count, seed)
    is_open = may_ask & ~corpus.is_labelled
    if not is_open.any():
        return []
    rng = np.random.default_rng([seed, corpus.labelled_tokens])
    if model is None:
        return _most_typical(corpus, np.flatnonzero(is_open), count, rng)
    return _most_doubtful(corpus, model, is_open, count, rng)


def _likeliest_wrong(corpus: Corpus, may_ask: Bools, count: int, seed: int) -> list[Suggestion]:
    suggestions = []
    for suspect in [each for each in suspects(corpus, seed) if may_ask[each.token]][:count]:
        given = corpus.tags.labels[corpus.tags.ids[suspect.token]]
        reason = f"Tagged {given}, but the rest of the corpus suggests {suspect.tag}."
        suggestions.append(_at(corpus, suspect.token, suspect.tag, suspect.probability, reason))
    return suggestions


def _most_typical(corpus: Corpus, tokens: Ints, count: int, rng: np.random.Generator) -> list[Suggestion]:
    """With no model, every token is equally in doubt."""
    suggestions = []
    for token in tokens[_questions(corpus, tokens, np.ones(len(tokens)), count, rng)].tolist():
        times = plural(int(corpus.words.counts[corpus.words.ids[token]]), "time")
        suggestions.append(_at(corpus, token, None, None, f"A typical use of a word that occurs {times}."))
    return suggestions


def _most_doubtful(
    corpus: Corpus, model: Tagger, is_open: Bools, count: int, rng: np.random.Generator
) -> list[Suggestion]:
    sentences = _pool(corpus, is_open, count, rng)
    tokens, _ = gather_rows(corpus.offsets, sentences)
    found = beliefs(model, corpus.take(sentences), pinned=True)
    doubt = np.minimum(1 - (found.best_probability - found.rival_probability), 1)
    askable = np.flatnonzero(is_open[tokens])
    chosen = askable[_questions(corpus, tokens[askable], doubt[askable], count, rng)]
    return [_at(corpus, tokens[n], *_guess(model, found, n)) for n in chosen.tolist()]


def _pool(corpus: Corpus, is_open: Bools, count: int, rng: np.random.Generator) -> Ints:
    """Random sentences: POOL_TOKENS in all, or more if they would not hold `count` open tokens."""
    sentences, open_tokens = np.unique(corpus.sentence_of(np.flatnonzero(is_open)), return_counts=True)
    order = rng.permutation(len(sentences))
    for_size = np.searchsorted(np.cumsum(np.diff(corpus.offsets)[sentences[order]]), POOL_TOKENS)
    for_count = np.searchsorted(np.cumsum(open_tokens[order]), count)
    return sentences[order[: max(for_size, for_count) + 1]]


def _questions(corpus: Corpus, tokens: Ints, doubt: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Places in `tokens`, the best first."""
    weights = doubt + LEAST_DOUBT
    drawn = np.argsort(rng.exponential(size=len(tokens)) / weights)  # a weighted draw, without replacement
    candidates = drawn[:CANDIDATES]
    labelled = rng.permutation(np.flatnonzero(corpus.is_labelled))[:_MOST_COMPARED_LABELS]
    likeness = Likeness(corpus)
    covered = TRUST * likeness.between(tokens[candidates], labelled).max(axis=1, initial=0)
    alike = likeness.between(tokens[candidates], tokens[candidates])
    picked = candidates[representatives(alike, covered, weights[candidates], count)]
    return np.append(picked, drawn[CANDIDATES:count])


def _guess(model: Tagger, found: Beliefs, token: int) -> tuple[str | None, float | None, str]:
    """The tag, its probability, and the reason to ask."""
    if found.best[token] < 0:
        return None, None, "The tagger has no path through this sentence."
    tag = model.tags[found.best[token]]
    reason = f"Probably {tag}, but few tokens like it are labelled."
    if found.rival_probability[token] >= _CLOSE_RIVAL:
        reason = f"The tagger wavers between {tag} and {model.tags[found.rival[token]]}."
    return tag, float(found.best_probability[token]), reason


def _at(corpus: Corpus, token: int, tag: str | None, probability: float | None, reason: str) -> Suggestion:
    sentence = int(corpus.sentence_of(np.array(token)))
    word = corpus.words.labels[corpus.words.ids[token]]
    return Suggestion(sentence, int(token - corpus.offsets[sentence]), word, tag, probability, reason)
