"""The Viterbi algorithm: the best path through a lattice. All scores are logs, so they add.

    viterbi[t, j] = max over i of (viterbi[t - 1, i] + transition[i, j]) + node[t, j]

In an HMM, transition is log A and node is log B. `layout` explains slots, steps and columns.
"""

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import in_place_kernel, inlined, kernel
from hmmstudio.core.lattice.layout import (
    FIRST_WORD,
    LOG_ZERO,
    Slots,
    Step,
    Tables,
    arriving,
    arriving_from_pair,
    cell_count,
    cells_of,
    end_slot,
    is_second_order,
    plus_edge,
    slots_of,
    step_into,
)
from hmmstudio.core.lattice.vector_width import WIDTH
from hmmstudio.core.lattice.vectors import larger, load, spread, store


@in_place_kernel
def viterbi(tables: Tables, slots: Slots, scores: Floats) -> None:
    """Fill `scores`, (cells,), with the score of the best path from the start to each cell."""
    scores[:FIRST_WORD] = 0.0  # every path begins at the start, with probability 1
    for t in range(FIRST_WORD, end_slot(slots) + 1):
        step = step_into(tables, slots, t)
        previous = scores[cells_of(slots, t - 1)]
        column = scores[cells_of(slots, t)]
        if is_second_order(tables):
            second_order_column(step, previous, column)
        elif _suits_vectors(step):
            vector_column(step, previous, column)
        else:
            viterbi_column(step, previous, column)


@inlined
def viterbi_column(step: Step, previous: Floats, column: Floats) -> None:
    """column[j] = max over i of (previous[i] + transition[i, j] + edge[i, j]) + node[j].

    previous is (M,) and column (N,).
    """
    for j in range(len(column)):
        best = LOG_ZERO
        for i in range(len(previous)):
            best = max(best, arriving(step, previous, i, j))
        column[j] = best + step.node[j]


@inlined
def second_order_column(step: Step, previous: Floats, column: Floats) -> None:
    """column[i, j] = max over h of (previous[h, i] + transition[context[h, i], j]) + edge[i, j] + node[j].

    previous is (H * M,) and column (M * N,).
    """
    for i in range(len(step.previous_tags)):
        for j in range(len(step.tags)):
            best = LOG_ZERO
            for h in range(len(step.earlier_tags)):
                best = max(best, arriving_from_pair(step, previous, h, i, j))
            column[i * len(step.tags) + j] = plus_edge(best, step, i, j) + step.node[j]


@inlined
def _suits_vectors(step: Step) -> bool:
    has_every_tag = len(step.tags) == step.transition.shape[1] - 1
    return has_every_tag and len(step.tags) >= WIDTH and len(step.edge) == 0


@inlined
def vector_column(step: Step, previous: Floats, column: Floats) -> None:
    """`viterbi_column` for speed, when every tag is a candidate: three vectors of j go at once."""
    last = len(column) - WIDTH  # a vector that would run past the end overlaps the one before instead
    for start in range(0, len(column), 3 * WIDTH):
        j0 = min(start, last)
        j1 = min(start + WIDTH, last)
        j2 = min(start + 2 * WIDTH, last)
        best0 = best1 = best2 = spread(LOG_ZERO)
        for i in range(len(previous)):
            before = spread(previous[i])
            moves = step.transition[step.previous_tags[i]]
            best0 = larger(before + load(moves, j0), best0)
            best1 = larger(before + load(moves, j1), best1)
            best2 = larger(before + load(moves, j2), best2)
        store(column, j0, best0 + load(step.node, j0))
        store(column, j1, best1 + load(step.node, j1))
        store(column, j2, best2 + load(step.node, j2))


@in_place_kernel
def backtrace(tables: Tables, slots: Slots, scores: Floats, path: Ints) -> float:
    """Fill `path`, (T,), with the best tags, and return its score. With no path, every tag is -1.

    Back pointers are worked out only along the best path, which is cheaper than storing them all.
    Of equal scores, the first wins.
    """
    ends = scores[cells_of(slots, end_slot(slots))]
    last_cell = _first_best(ends)
    if len(ends) == 0 or ends[last_cell] == LOG_ZERO:
        path[:] = -1
        return LOG_ZERO
    # A second-order end has a cell for each i, the last word's candidate. A first-order end has just one.
    i, j = divmod(last_cell, slots.size[end_slot(slots)])
    for t in range(end_slot(slots), FIRST_WORD, -1):
        step = step_into(tables, slots, t)
        previous = scores[cells_of(slots, t - 1)]
        if is_second_order(tables):
            h = second_order_back_pointer(step, previous, i, j)
            j = i
            i = h
        else:
            j = back_pointer(step, previous, j)
        path[t - 1 - FIRST_WORD] = step.previous_tags[j]
    return ends[last_cell]


@inlined
def _first_best(cells: Floats) -> int:
    winner = 0
    for cell in range(len(cells)):
        if cells[cell] > cells[winner]:
            winner = cell
    return winner


@inlined
def back_pointer(step: Step, previous: Floats, j: int) -> int:
    """argmax over i of (previous[i] + transition[i, j] + edge[i, j])."""
    best = LOG_ZERO
    winner = 0
    for i in range(len(previous)):
        score = arriving(step, previous, i, j)
        if score > best:
            winner = i
        best = max(best, score)
    return winner


@inlined
def second_order_back_pointer(step: Step, previous: Floats, i: int, j: int) -> int:
    """argmax over h of (previous[h, i] + transition[context[h, i], j])."""
    best = LOG_ZERO
    winner = 0
    for h in range(len(step.earlier_tags)):
        score = arriving_from_pair(step, previous, h, i, j)
        if score > best:
            best = score
            winner = h
    return winner


@kernel
def decode_sentences(tables: Tables, first: int, stop: int, paths: Ints, best_scores: Floats) -> None:
    """Fill these sentences' part of `paths`, (positions,), and of `best_scores`, (sentences,)."""
    for sentence in range(first, stop):
        slots = slots_of(tables, sentence)
        path = paths[tables.offsets[sentence] : tables.offsets[sentence + 1]]
        scores = np.empty(cell_count(slots))
        viterbi(tables, slots, scores)
        best_scores[sentence] = backtrace(tables, slots, scores, path)
