"""The forward algorithm: the total probability of all paths. It is Viterbi with a sum for the max.

    alpha[t, j] = log sum over i of exp(alpha[t - 1, i] + transition[i, j]) + node[t, j]

`layout` explains slots, steps and columns.
"""

import math

import numpy as np

from hmmstudio.core.arrays import Floats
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
    context_row,
    end_slot,
    is_second_order,
    plus_edge,
    slots_of,
    step_into,
)
from hmmstudio.core.lattice.log_sums import log_sum


@in_place_kernel
def forward(tables: Tables, slots: Slots, alpha: Floats, room: Floats) -> None:
    """Fill `alpha`, (cells,), with the log of the total probability of the paths from the start to each cell.

    room, (K + 1,), is for the terms of one sum.
    """
    alpha[:FIRST_WORD] = 0.0  # every path begins at the start, with probability 1
    for t in range(FIRST_WORD, end_slot(slots) + 1):
        step = step_into(tables, slots, t)
        previous = alpha[cells_of(slots, t - 1)]
        column = alpha[cells_of(slots, t)]
        if is_second_order(tables):
            second_order_column(step, previous, column, room)
        else:
            forward_column(step, previous, column, room[: len(previous)])


@inlined
def forward_column(step: Step, previous: Floats, column: Floats, terms: Floats) -> None:
    """column[j] = log sum over i of exp(previous[i] + transition[i, j] + edge[i, j]) + node[j].

    previous is (M,) and column (N,). terms, (M,), is room to work in.
    """
    for j in range(len(column)):
        for i in range(len(previous)):
            terms[i] = arriving(step, previous, i, j)
        column[j] = log_sum(terms) + step.node[j]


@inlined
def second_order_column(step: Step, previous: Floats, column: Floats, room: Floats) -> None:
    """column[i, j] = log sum over h of exp(previous[h, i] + transition[context[h, i], j]) + edge[i, j] + node[j].

    previous is (H * M,) and column (M * N,). room, (K + 1,), is to work in.
    """
    size = len(step.tags)
    for i in range(len(step.previous_tags)):
        cells = column[i * size : (i + 1) * size]
        pooled = _pooled(step, previous, i, room[: len(step.earlier_tags)])
        _sum_over_earlier(step, previous, i, pooled, cells, room[:size])
        for j in range(size):
            cells[j] = plus_edge(cells[j], step, i, j) + step.node[j]


@inlined
def _falls_back(step: Step, h: int, i: int) -> bool:
    """Whether the pair has no row of its own, and uses that of the tag i alone. With many tags, most do."""
    return context_row(step, h, i) == step.previous_tags[i]


@inlined
def _pooled(step: Step, previous: Floats, i: int, terms: Floats) -> float:
    """log sum of exp(previous[h, i]) over the h that fall back. They share their moves, so they make one term."""
    for h in range(len(terms)):
        terms[h] = LOG_ZERO
        if _falls_back(step, h, i):
            terms[h] = previous[h * len(step.previous_tags) + i]
    return log_sum(terms)


@inlined
def _sum_over_earlier(
    step: Step, previous: Floats, i: int, pooled: float, cells: Floats, mass: Floats
) -> None:
    """cells[j] = the log sum over h. As in `log_sum`, each cell's largest term is found first and taken out."""
    shared = step.transition[step.previous_tags[i]]
    for j in range(len(cells)):
        cells[j] = pooled + shared[step.tags[j]]
    for h in range(len(step.earlier_tags)):
        if not _falls_back(step, h, i):
            for j in range(len(cells)):
                cells[j] = max(cells[j], arriving_from_pair(step, previous, h, i, j))
    for j in range(len(cells)):
        mass[j] = _share(pooled + shared[step.tags[j]], cells[j])
    for h in range(len(step.earlier_tags)):
        if not _falls_back(step, h, i):
            for j in range(len(cells)):
                mass[j] += _share(arriving_from_pair(step, previous, h, i, j), cells[j])
    for j in range(len(cells)):
        if mass[j] > 1.0:
            cells[j] += math.log(mass[j])


@inlined
def _share(term: float, peak: float) -> float:
    """exp(term - peak)."""
    if term == LOG_ZERO:
        return 0.0
    if term == peak:
        return 1.0
    return math.exp(term - peak)


@inlined
def log_likelihood(slots: Slots, alpha: Floats) -> float:
    """The log of the total probability of the paths that reach the end."""
    return log_sum(alpha[cells_of(slots, end_slot(slots))])


@kernel
def score_sentences(tables: Tables, first: int, stop: int, log_likelihoods: Floats) -> None:
    """Fill these sentences' part of `log_likelihoods`, (sentences,)."""
    room = np.empty(tables.transition.shape[1])
    for sentence in range(first, stop):
        slots = slots_of(tables, sentence)
        alpha = np.empty(cell_count(slots))
        forward(tables, slots, alpha, room)
        log_likelihoods[sentence] = log_likelihood(slots, alpha)
