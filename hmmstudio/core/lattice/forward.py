"""The forward algorithm: the total probability of all paths. It is Viterbi with a sum for the max.

    alpha[t, j] = log sum over i of exp(alpha[t - 1, i] + transition[i, j]) + node[t, j]

`layout` explains slots, steps and columns.
"""

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.compiled import in_place_kernel, inlined, kernel
from hmmstudio.core.lattice.layout import (
    FIRST_WORD,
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
            second_order_column(step, previous, column, room[: len(step.earlier_tags)])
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
def second_order_column(step: Step, previous: Floats, column: Floats, terms: Floats) -> None:
    """column[i, j] = log sum over h of exp(previous[h, i] + transition[context[h, i], j]) + edge[i, j] + node[j].

    previous is (H * M,) and column (M * N,). terms, (H,), is room to work in.
    """
    for i in range(len(step.previous_tags)):
        for j in range(len(step.tags)):
            for h in range(len(step.earlier_tags)):
                terms[h] = arriving_from_pair(step, previous, h, i, j)
            column[i * len(step.tags) + j] = plus_edge(log_sum(terms), step, i, j) + step.node[j]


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
