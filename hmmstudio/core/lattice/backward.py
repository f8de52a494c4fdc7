"""The backward algorithm, and the expected counts that come with it.

    beta[t - 1, i] = log sum over j of exp(transition[i, j] + node[t, j] + beta[t, j])

A term's share of that sum is P(j at t | i at t - 1, words). Times the posterior of i, it is the expected
count of the move from i to j, so counting needs no pass of its own. `layout` explains slots and steps.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.compiled import in_place_kernel, inlined, kernel
from hmmstudio.core.lattice.forward import forward, log_likelihood
from hmmstudio.core.lattice.layout import (
    FIRST_WORD,
    LOG_ZERO,
    Slots,
    Step,
    Tables,
    cell_count,
    cells_of,
    context_row,
    edges_of,
    end_slot,
    entries_of,
    is_second_order,
    plus_edge,
    slots_of,
    step_into,
)
from hmmstudio.core.lattice.log_sums import normalise


class Counts(NamedTuple):
    """Expected counts, each in the shape of the scores that it counts. An empty table is not counted."""

    transition: Floats
    node: Floats
    edge: Floats


class Moves(NamedTuple):
    """The N moves out of one cell of slot t - 1."""

    i: int  # the candidate that they leave
    row: np.int64  # of `transition`
    shares: Floats  # (N,): P(j | this cell, words), which `backward_cell` fills


def zero_counts(tables: Tables) -> Counts:
    """Counts for `backward` to add to."""
    return Counts(np.zeros(tables.transition.shape), np.zeros(len(tables.node)), np.zeros(len(tables.edge)))


@in_place_kernel
def backward(tables: Tables, slots: Slots, alpha: Floats, beta: Floats, counts: Counts, room: Floats) -> None:
    """Fill `beta`, (cells,), with the log of the total probability of the paths from each cell to the end.

    The sentence's expected counts are added to `counts`. room, (K + 1,), is for the terms of one sum.
    """
    beta[0] = LOG_ZERO  # nothing leaves slot 0, which is only a history
    beta[cells_of(slots, end_slot(slots))] = 0.0  # at the end, nothing is left to explain
    total = log_likelihood(slots, alpha)
    for t in range(end_slot(slots), FIRST_WORD - 1, -1):
        step = step_into(tables, slots, t)
        following = beta[cells_of(slots, t)]
        own = Counts(counts.transition, counts.node[entries_of(slots, t)], counts.edge[edges_of(slots, t)])
        shares = room[: len(step.tags)]
        histories = 1
        if is_second_order(tables):
            histories = len(step.earlier_tags)
        for i in range(len(step.previous_tags)):
            for h in range(histories):
                cell = slots.first_cell[t - 1] + h * len(step.previous_tags) + i
                row = np.int64(step.previous_tags[i])
                reached = following
                if is_second_order(tables):
                    row = np.int64(context_row(step, h, i))
                    reached = following[i * len(step.tags) :]
                moves = Moves(i, row, shares)
                beta[cell] = backward_cell(step, moves, reached)
                if alpha[cell] + beta[cell] > LOG_ZERO:
                    count_moves(step, moves, math.exp(alpha[cell] + beta[cell] - total), own)


@inlined
def backward_cell(step: Step, moves: Moves, following: Floats) -> float:
    """log sum over j of exp(transition[row, j] + node[j] + following[j] + edge[i, j]).

    following[j] is beta in the cell that the move to j reaches.
    """
    for j in range(len(step.tags)):
        term = step.transition[moves.row, step.tags[j]] + step.node[j] + following[j]
        moves.shares[j] = plus_edge(term, step, moves.i, j)
    return normalise(moves.shares)


@inlined
def count_moves(step: Step, moves: Moves, posterior: float, counts: Counts) -> None:
    """Add P(cell | words) × P(j | cell, words) to the count of each score that the move to j uses."""
    for j in range(len(step.tags)):
        expected = posterior * moves.shares[j]
        counts.node[j] += expected
        if len(counts.transition) > 0:
            counts.transition[moves.row, step.tags[j]] += expected
        if len(counts.edge) > 0:
            counts.edge[moves.i * len(step.tags) + j] += expected


@kernel
def count_sentences(tables: Tables, first: int, stop: int, log_likelihoods: Floats, counts: Counts) -> None:
    """Forward-backward: fill these sentences' part of `log_likelihoods`, and add to `counts`."""
    room = np.empty(tables.transition.shape[1])
    for sentence in range(first, stop):
        slots = slots_of(tables, sentence)
        alpha = np.empty(cell_count(slots))
        forward(tables, slots, alpha, room)
        log_likelihoods[sentence] = log_likelihood(slots, alpha)
        if log_likelihoods[sentence] > LOG_ZERO:
            beta = np.empty(cell_count(slots))
            backward(tables, slots, alpha, beta, counts, room)
