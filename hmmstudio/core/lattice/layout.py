"""Where the recurrences find a sentence's scores, and where they keep their cells.

A sentence of T words has T + 3 slots: 0 and 1 for the start, one for each word, and T + 2 for the end. The
start and the end have one candidate, the boundary, so no recurrence needs a first or last case of its own.

In a step, h, i and j number the H, M and N candidates of slots t - 2, t - 1 and t. The cells of a slot are
its column. A first-order column has a cell for each j. A second-order column has one for each pair
(i, j), at i * N + j.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import inlined, kernel

LOG_ZERO = -math.inf
FIRST_WORD = 2  # the slot


class Tables(NamedTuple):
    """A `Lattice` as bare arrays. An entry is one candidate of one row; the last entry is the boundary."""

    offsets: Ints  # (sentences + 1,): each sentence's first position
    rows: Ints  # (positions,)
    starts: Ints  # (rows + 1,): each row's first entry
    tags: Ints  # (entries,)
    node: Floats  # (entries,)
    transition: Floats  # (contexts, K + 1)
    context: Ints  # (K + 1, K + 1), or empty in a first-order lattice
    edge: Floats  # flat, or empty
    edge_starts: Ints


class Slots(NamedTuple):
    """One sentence's places in the tables. Each array is indexed by slot."""

    size: Ints  # how many candidates
    first_entry: Ints
    first_edge: Ints
    first_cell: Ints  # with one more at the end: the number of cells


class Step(NamedTuple):
    """All that scores the moves from slot t - 1 to slot t."""

    earlier_tags: Ints  # (H,)
    previous_tags: Ints  # (M,)
    tags: Ints  # (N,)
    node: Floats  # (N,)
    edge: Floats  # (M * N,), or empty
    transition: Floats
    context: Ints


@inlined
def is_second_order(tables: Tables) -> bool:
    """Whether a move depends on the two tags before it."""
    return len(tables.context) > 0


@kernel
def slots_of(tables: Tables, sentence: int) -> Slots:
    """Lay out one sentence of the lattice."""
    first = tables.offsets[sentence]
    count = tables.offsets[sentence + 1] - first + 3
    room = np.empty((4, count + 1), np.int64)
    slots = Slots(room[0, :count], room[1, :count], room[2, :count], room[3])
    slots.first_cell[0] = 0
    for t in range(count):
        position = first + t - FIRST_WORD
        slots.first_entry[t] = len(tables.tags) - 1
        slots.size[t] = 1
        slots.first_edge[t] = 0
        if FIRST_WORD <= t < count - 1:
            row = tables.rows[position]
            slots.first_entry[t] = tables.starts[row]
            slots.size[t] = tables.starts[row + 1] - tables.starts[row]
        if t >= FIRST_WORD and len(tables.edge_starts) > 0:
            slots.first_edge[t] = tables.edge_starts[position + sentence]  # each earlier sentence had an end
        cells = slots.size[t]
        if t > 0 and is_second_order(tables):
            cells *= slots.size[t - 1]
        slots.first_cell[t + 1] = slots.first_cell[t] + cells
    return slots


@inlined
def cell_count(slots: Slots) -> int:
    """How many cells the sentence has, in all its columns."""
    return slots.first_cell[-1]


@inlined
def end_slot(slots: Slots) -> int:
    """T + 2, the slot after the last word."""
    return len(slots.size) - 1


@inlined
def cells_of(slots: Slots, t: int) -> slice:
    """Where slot t's column lies among the sentence's cells."""
    return slice(slots.first_cell[t], slots.first_cell[t + 1])


@inlined
def entries_of(slots: Slots, t: int) -> slice:
    """Where slot t's candidates lie in `tags` and `node`."""
    return slice(slots.first_entry[t], slots.first_entry[t] + slots.size[t])


@inlined
def edges_of(slots: Slots, t: int) -> slice:
    """Where the moves into slot t lie in `edge`."""
    return slice(slots.first_edge[t], slots.first_edge[t] + slots.size[t - 1] * slots.size[t])


@inlined
def step_into(tables: Tables, slots: Slots, t: int) -> Step:
    """Views of the tables for the moves into slot t. Nothing is copied."""
    return Step(
        tables.tags[entries_of(slots, t - 2)],
        tables.tags[entries_of(slots, t - 1)],
        tables.tags[entries_of(slots, t)],
        tables.node[entries_of(slots, t)],
        tables.edge[edges_of(slots, t)],
        tables.transition,
        tables.context,
    )


@inlined
def plus_edge(score: float, step: Step, i: int, j: int) -> float:
    """score + edge[i, j], in a lattice that has edges."""
    if len(step.edge) > 0:
        return score + step.edge[i * len(step.tags) + j]
    return score


@inlined
def arriving(step: Step, previous: Floats, i: int, j: int) -> float:
    """previous[i] + transition[i, j] + edge[i, j]: the score of reaching j from the cell i."""
    return plus_edge(previous[i] + step.transition[step.previous_tags[i], step.tags[j]], step, i, j)


@inlined
def context_row(step: Step, h: int, i: int) -> int:
    """The row of `transition` that follows the tags h and i."""
    return step.context[step.earlier_tags[h], step.previous_tags[i]]


@inlined
def arriving_from_pair(step: Step, previous: Floats, h: int, i: int, j: int) -> float:
    """previous[h, i] + transition[context[h, i], j]. The edge is left out, being the same for every h."""
    before = previous[h * len(step.previous_tags) + i]
    return before + step.transition[context_row(step, h, i), step.tags[j]]
