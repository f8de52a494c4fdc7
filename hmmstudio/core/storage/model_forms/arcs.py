"""A model that emits on its arcs: a state, a symbol, the next state and a probability on each line."""

import math

import numpy as np

from hmmstudio.core.corpus.column import Column, normalised
from hmmstudio.core.errors import FileError
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.editing import MAX_TEXT_CELLS
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import quoted
from hmmstudio.core.storage.model_forms.named import probability_in
from hmmstudio.core.storage.model_forms.sections import Sections, unquoted


def read_arcs(sections: Sections) -> ArcHmm:
    """Without a `start` setting, paths start in the first state that is named."""
    file = sections.file
    rows = sections.rows["arc"]
    state_names = []
    symbol_names = []
    for line, cells in rows:
        if len(cells) != 4:
            raise FileError(file, "an arc is a state, a symbol, the next state and a probability", line)
        state, symbol, following, _ = cells
        state_names += [state, following]
        symbol_names.append(normalised(symbol))
    states = Column.of(state_names)
    symbols = Column.of(symbol_names)
    shape = len(symbols.labels), len(states.labels), len(states.labels)
    if not 0 < math.prod(shape) <= MAX_TEXT_CELLS:
        raise FileError(file, f"symbols × states × states must be from 1 to {MAX_TEXT_CELLS:,}")

    arcs = np.full(shape, np.nan)
    for line, (state, symbol, following, probability) in rows:
        arc = symbols.index[normalised(symbol)], states.index[state], states.index[following]
        if not math.isnan(arcs[arc]):
            raise FileError(file, "this arc comes twice", line)
        arcs[arc] = probability_in(file, probability, line)
    start = unquoted(sections.settings.get("start", states.labels)[0])
    if start not in states.index:
        raise FileError(file, f"the start state {quoted(start)} is on no arc")
    vocabulary = Vocabulary(symbols.labels, np.ones(len(symbols.labels)))
    return ArcHmm(states.labels, vocabulary, sections.origin(), np.nan_to_num(arcs), states.index[start])
