"""Viterbi, forward and backward over any lattice, in log space.

A sentence of T words has slots 0 and 1 for the start, 2 to T + 1 for its words, and T + 2 for the end.
Slot p has `size[p]` candidates from entry `low[p]`, and its cells begin at `at[p]`. A first-order cell
is a candidate j; a second-order cell is a pair (i, j), stored at i * size[p] + j.
"""

import math
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import kernel
from hmmstudio.core.lattice.vectors import WIDTH, larger, load, load_spread, spread, store

Packed = tuple[Any, ...]
Slots = tuple[Ints, Ints, Ints, Ints]
ZERO = -math.inf


@kernel
def slots_of(lattice: Packed, sentence: int) -> Slots:
    offsets, rows, starts, tags, _, _, context, _, edge_starts = lattice
    first, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
    table = np.empty((4, length + 4), np.int64)
    low, size, at, edge_at = table[0], table[1], table[2], table[3]
    at[0] = 0
    for p in range(length + 3):
        low[p], size[p], edge_at[p] = len(tags) - 1, 1, -1
        if 2 <= p < length + 2:
            row = rows[first + p - 2]
            low[p], size[p] = starts[row], starts[row + 1] - starts[row]
        if p >= 2 and len(edge_starts):
            edge_at[p] = edge_starts[first + sentence + p - 2]
        at[p + 1] = at[p] + size[p] * (size[p - 1] if len(context) and p else 1)
    return low, size, at, edge_at


@kernel
def viterbi(lattice: Packed, slots: Slots) -> Floats:
    # v[t, j] = node[t, j] + max over i of (v[t - 1, i] + transition[i, j] + edge[t, i, j])
    return _sweep(lattice, slots, False)


@kernel
def forward(lattice: Packed, slots: Slots) -> Floats:
    # The same with a sum for the max. The max is still found first, to keep the exponentials in range.
    return _sweep(lattice, slots, True)


@kernel
def _sweep(lattice: Packed, slots: Slots, summing: bool) -> Floats:
    _, _, _, tags, node, transition, context, edge, _ = lattice
    low, size, at, edge_at = slots
    second, every_tag = len(context) > 0, transition.shape[1] - 1
    scores = np.full(at[-1], ZERO)
    sums = np.zeros(at[-1] if summing else 0)
    scores[:2] = 0.0
    for p in range(2, len(low) - 1):
        n, m, depth = size[p], size[p - 1], size[p - 2] if second else 1
        adding, first_pass = summing and (depth if second else m) > 1, 0
        if n == every_tag and n >= WIDTH and not second and edge_at[p] < 0:
            # Every tag is a candidate, so whole vectors of them go at once. The last overlaps the one before.
            for block in range(0, n, WIDTH):
                j, best = min(block, n - WIDTH), spread(ZERO)
                for i in range(m):
                    moves = load(transition, tags[np.uint64(low[p - 1] + i)] * (n + 1) + j)
                    best = larger(load_spread(scores, at[p - 1] + i) + moves, best)
                store(scores, at[p] + j, best if adding else best + load(node, low[p] + j))
            if not adding:
                continue
            first_pass = 1
        for current_pass in range(first_pass, 2 if adding else 1):
            for i in range(m):
                out, previous = at[p] + (i * n if second else 0), tags[low[p - 1] + i]
                for h in range(depth):
                    before = scores[at[p - 1] + h * m + i]
                    if before == ZERO:
                        continue
                    row = context[tags[low[p - 2] + h], previous] if second else previous
                    for j in range(n):
                        score = before + transition[row, tags[np.uint64(low[p] + j)]]
                        if edge_at[p] >= 0:
                            score += edge[edge_at[p] + i * n + j]
                        if current_pass == 0:
                            scores[out + j] = max(scores[out + j], score)
                        elif score > ZERO:
                            sums[out + j] += math.exp(score - scores[out + j])
        for i in range(m if second else 1):
            for j in range(n):
                cell = at[p] + i * n + j
                scores[cell] += node[low[p] + j] + (math.log(sums[cell]) if adding else 0.0)
    return scores


@kernel
def backtrace(lattice: Packed, slots: Slots, scores: Floats, path: Ints) -> float:
    """Back pointers are worked out only along the best path, which is cheaper than storing them all."""
    _, _, _, tags, _, transition, context, edge, _ = lattice
    low, size, at, edge_at = slots
    second, end = len(context) > 0, len(low) - 2
    best, i, j = ZERO, 0, 0
    for cell in range(at[end], at[end + 1]):
        if scores[cell] > best:
            best, i = scores[cell], cell - at[end]
    if best == ZERO:
        path[:] = -1
        return best
    for p in range(end, 2, -1):
        tag, winner, highest = tags[low[p] + j], 0, ZERO
        for k in range(size[p - 2] if second else size[p - 1]):
            if second:
                row = context[tags[low[p - 2] + k], tags[low[p - 1] + i]]
                score = scores[at[p - 1] + k * size[p - 1] + i] + transition[row, tag]
            else:
                score = scores[at[p - 1] + k] + transition[tags[low[p - 1] + k], tag]
                if edge_at[p] >= 0:
                    score += edge[edge_at[p] + k * size[p] + j]
            if score > highest:
                winner, highest = k, score
        i, j = (winner, i) if second else (0, winner)
        path[p - 3] = tags[low[p - 1] + j]
    return best


@kernel
def total(slots: Slots, alpha: Floats) -> float:
    ends = alpha[slots[2][-2] :]
    peak, mass = ZERO, 0.0
    for score in ends:
        peak = max(peak, score)
    for score in ends:
        mass += math.exp(score - peak) if score > ZERO else 0.0
    return peak + math.log(mass)


@kernel
def backward(lattice: Packed, slots: Slots, alpha: Floats, counts: tuple[Floats, Floats, Floats]) -> Floats:
    # b[t - 1, i] = sum over j of (transition[i, j] + edge[t, i, j] + node[t, j] + b[t, j])
    # Each term of that sum, times alpha[t - 1, i] / total, is an expected count.
    _, _, _, tags, node, transition, context, edge, _ = lattice
    low, size, at, edge_at = slots
    transition_counts, node_counts, edge_counts = counts
    second, likelihood = len(context) > 0, total(slots, alpha)
    beta = np.full(at[-1], ZERO)
    beta[at[-2] :] = 0.0
    terms = np.empty(transition.shape[1])
    for p in range(len(low) - 2, 1, -1):
        n, m = size[p], size[p - 1]
        candidates = tags[low[p] : low[p] + n]
        for i in range(m):
            after, previous = at[p] + (i * n if second else 0), tags[low[p - 1] + i]
            for h in range(size[p - 2] if second else 1):
                row = context[tags[low[p - 2] + h], previous] if second else previous
                cell, peak, mass = at[p - 1] + h * m + i, ZERO, 0.0
                for j in range(n):
                    terms[j] = transition[row, candidates[j]] + node[low[p] + j] + beta[after + j]
                    if edge_at[p] >= 0:
                        terms[j] += edge[edge_at[p] + i * n + j]
                    peak = max(peak, terms[j])
                if peak == ZERO:
                    continue
                for j in range(n):
                    terms[j] = math.exp(terms[j] - peak) if n > 1 else 1.0
                    mass += terms[j]
                beta[cell] = peak + math.log(mass) if n > 1 else peak
                if likelihood == ZERO:
                    continue
                weight = math.exp(alpha[cell] + peak - likelihood)
                for j in range(n):
                    transition_counts[row, candidates[j]] += weight * terms[j]
                    node_counts[low[p] + j] += weight * terms[j]
                    if edge_at[p] >= 0:
                        edge_counts[edge_at[p] + i * n + j] += weight * terms[j]
    return beta


@kernel
def best_paths(lattice: Packed, first: int, stop: int, paths: Ints, scores: Floats) -> None:
    offsets = lattice[0]
    for sentence in range(first, stop):
        slots = slots_of(lattice, sentence)
        path = paths[offsets[sentence] : offsets[sentence + 1]]
        scores[sentence] = backtrace(lattice, slots, viterbi(lattice, slots), path)


@kernel
def likelihoods(
    lattice: Packed, first: int, stop: int, totals: Floats, counts: tuple[Floats, Floats, Floats]
) -> None:
    """Expected counts are added too, unless their tables are empty."""
    for sentence in range(first, stop):
        slots = slots_of(lattice, sentence)
        alpha = forward(lattice, slots)
        totals[sentence] = total(slots, alpha)
        if len(counts[0]) and totals[sentence] > ZERO:
            backward(lattice, slots, alpha, counts)
