"""A trigram HMM's work on one sentence, in a single call of the kernels that make its lattice for many."""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import kernel
from hmmstudio.core.lattice.backward import Counts, count_sentences
from hmmstudio.core.lattice.layout import Tables
from hmmstudio.core.lattice.sentence import Rows, in_order_rows, one_sentence, tables_of
from hmmstudio.core.lattice.viterbi import decode_sentences
from hmmstudio.core.models.trigram.candidates import Guesses, Lexicon, emissions, in_logs
from hmmstudio.core.models.trigram.context_kernels import (
    Neighbours,
    candidates_of,
    edge_starts_of,
    fill_edges,
)


class Numbers(NamedTuple):
    """A model as bare arrays."""

    lexicon: Lexicon
    transition: Floats
    context: Ints
    neighbours: Neighbours
    has_edges: bool


@kernel
def _tables(model: Numbers, rows: Rows, words: Ints) -> Tables:
    edge = np.empty(0)
    edge_starts: Ints = np.empty(0, np.int64)
    if model.has_edges:
        offsets = one_sentence(len(words))
        candidates = candidates_of(model.neighbours, offsets, in_order_rows(len(words)), rows, words)
        edge_starts = edge_starts_of(candidates)
        edge = np.empty(edge_starts[-1])
        fill_edges(candidates, model.neighbours, 0, 1, edge_starts, edge)
    return tables_of(in_logs(rows), model.transition, model.context, edge, edge_starts)


@kernel
def fill_best_tags(model: Numbers, words: Ints, guesses: Guesses, path: Ints) -> None:
    """path, (T,), gets the tag ids, or all -1 if there is no path."""
    tables = _tables(model, emissions(model.lexicon, words, guesses), words)
    decode_sentences(tables, 0, 1, path, np.empty(1))


@kernel
def tag_posteriors(model: Numbers, words: Ints, guesses: Guesses) -> Rows:
    """P(tag | sentence), with a row per position."""
    rows = emissions(model.lexicon, words, guesses)
    tables = _tables(model, rows, words)
    counts = Counts(np.empty((0, 0)), np.zeros(len(tables.node)), np.empty(0))
    count_sentences(tables, 0, 1, np.empty(1), counts)
    return Rows(rows.starts, rows.tags, counts.node[:-1])
