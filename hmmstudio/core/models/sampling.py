"""Sentences drawn at random from an HMM."""

from functools import cache

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.tagger import Tagger

LENGTH_WITHOUT_END = 8
MAX_LENGTH = 200


def draw(rng: np.random.Generator, weights: Floats) -> int | None:
    """In proportion to the weights, which need not sum to 1. None if they are all zero."""
    running = np.cumsum(weights)
    return (
        int(np.searchsorted(running, rng.random() * running[-1], side="right")) if running[-1] > 0 else None
    )


def sample(model: Tagger, sentences: int = 10, seed: int = 0) -> list[list[tuple[str, str]]]:
    """Each is a list of (word, tag). It stops at the end state, or where the model has no way on."""
    if not isinstance(model, Hmm | ArcHmm):
        raise StudioError(
            f"Sentences can be drawn from a bigram or arc HMM, and this model is a {model.kind}."
        )
    rng, size, words = np.random.default_rng(seed), len(model.tags), model.vocabulary.words
    table = model.tables()["emission"]() if isinstance(model, Hmm) else None
    emitted = cache(table.column) if table else None

    def step(state: int | None) -> tuple[str, int] | None:
        if isinstance(model, ArcHmm):
            arc = draw(rng, model.arcs[:, model.start if state is None else state].ravel())
            return None if arc is None else (words[arc // size], arc % size)
        assert table and emitted
        tag = draw(rng, model.transitions.probabilities[size if state is None else state])
        word = None if tag is None or tag == size else draw(rng, emitted(tag))
        return None if tag is None or word is None else (table.row_labels[word], tag)

    drawn: list[list[tuple[str, str]]] = []
    for _ in range(sentences):
        drawn.append([])
        state = None
        while len(drawn[-1]) < (MAX_LENGTH if model.has_end else LENGTH_WITHOUT_END) and (
            taken := step(state)
        ):
            word, state = taken
            drawn[-1].append((word, model.tags[state]))
    return drawn
