"""A new model, for the user to type numbers into."""

import numpy as np

from hmmstudio.core.arrays import SparseRows
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.editing import Editable, check_states, new_words
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary


def new_model(
    states: list[str], words: list[str], end_state: bool = False, on_arcs: bool = False
) -> Editable:
    """A bigram HMM, or one that emits on its arcs, with every distribution uniform."""
    check_states(states, ())
    words = new_words(words, ())
    size = len(states)
    vocabulary = Vocabulary(tuple(words), np.ones(len(words)))
    origin = Origin(sentences=(" ".join(words[:8]),))
    if on_arcs:
        arcs = np.full((len(words), size, size), 1 / (len(words) * size))
        return ArcHmm(tuple(states), vocabulary, origin, arcs, 0)
    uniform = Transitions.smoothed(np.ones((size + 1, size + 1)), end_state, "none").probabilities
    emissions = Emissions.given(SparseRows.from_dense(np.full((len(words), size), 1 / len(words))))
    return Hmm(tuple(states), vocabulary, origin, Transitions(uniform, end_state), emissions)
