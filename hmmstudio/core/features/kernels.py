"""Sums of sparse weights, and their AdaGrad updates.

Feature f has the weights `starts[f]:starts[f + 1]`, for those `tags`. A feature of -1 is absent. A full row,
which has every tag, is read straight through. Indices are cast to unsigned where speed matters, so that numba
need not allow for negative ones.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import in_place_kernel, inlined, kernel
from hmmstudio.core.lattice.vector_width import WIDTH
from hmmstudio.core.lattice.vectors import load, spread, store


class WeightRows(NamedTuple):
    """Sparse weights for K tags."""

    starts: Ints
    tags: Ints
    values: Floats
    squares: Floats  # each weight's sum of squared slopes, while it is being learned
    size: int  # K


@kernel
def fill_scores(features: Ints, starts: Ints, tags: Ints, weights: Floats, scores: Floats) -> None:
    """scores[n, tag] = the sum over token n's features f of weight[f, tag].

    features is (tokens, templates), and scores, (tokens, K), starts as zeros.
    """
    if len(weights) == 0:
        return
    full = np.empty(features.shape[1] + 1, np.int64)
    sparse = np.empty((features.shape[1] + 1, 2), np.uint64)
    for n in range(len(features)):
        full_count, sparse_count = _sort_rows(features[n], starts, scores.shape[1], full, sparse)
        if full_count > 0:
            _sum_full_rows(full[:full_count], weights, scores[n])
        for k in range(sparse_count):
            for entry in range(sparse[k, 0], sparse[k, 1]):
                scores[n, np.uint32(tags[entry])] += weights[entry]


@inlined
def _sort_rows(features: Ints, starts: Ints, size: int, full: Ints, sparse: Ints) -> tuple[int, int]:
    """List the start of each full row, and the start and stop of each sparse one. Returns how many of each.

    Which is which is unpredictable, so there are no branches: a row is written to both lists, and kept in one.
    """
    full_count = 0
    sparse_count = 0
    for slot in range(len(features)):
        feature = features[slot]
        start = starts[np.uint64(max(feature, 0))]
        stop = starts[np.uint64(max(feature + 1, 0))]  # an absent feature gets the empty row 0:0
        full[np.uint64(full_count)] = start
        sparse[np.uint64(sparse_count), 0] = start
        sparse[np.uint64(sparse_count), 1] = stop
        is_full = (stop - start == size) & (size >= WIDTH)
        full_count += is_full
        sparse_count += (stop > start) & (not is_full)
    return full_count, sparse_count


@inlined
def _sum_full_rows(row_starts: Ints, weights: Floats, scores: Floats) -> None:
    for block in range(0, len(scores), WIDTH):
        j = min(block, len(scores) - WIDTH)  # the last vector overlaps the one before
        total = spread(0.0)
        for k in range(len(row_starts)):
            total += load(weights, row_starts[k] + j)
        store(scores, j, total)


@in_place_kernel
def fill_candidate_scores(
    features: Ints, weights: WeightRows, starts: Ints, tags: Ints, room: Floats, scores: Floats
) -> None:
    """The same sums for only some tags: token n has the entries `starts[n]:starts[n + 1]` of `tags` and `scores`."""
    for n in range(len(features)):
        entries = slice(starts[n], starts[n + 1])
        score_candidates(features[n], weights, tags[entries], room, scores[entries])


@inlined
def score_candidates(features: Ints, weights: WeightRows, tags: Ints, room: Floats, scores: Floats) -> None:
    """scores[k] = the sum over one token's features f of weight[f, tags[k]]. room, (K,), is to add up in."""
    for tag in tags:
        room[tag] = 0.0
    for feature in features:
        if feature < 0:
            continue
        start = weights.starts[np.uint64(feature)]
        stop = weights.starts[np.uint64(feature + 1)]
        if stop - start == weights.size:
            for tag in tags:
                room[tag] += weights.values[np.uint64(start + tag)]
        else:
            for entry in range(start, stop):
                room[np.uint32(weights.tags[np.uint64(entry)])] += weights.values[np.uint64(entry)]
    for k in range(len(tags)):
        scores[k] = room[tags[k]]


@kernel
def descend(features: Ints, weights: WeightRows, gradient: Floats, rate: float, negligible: float) -> None:
    """One AdaGrad step per token. Most tags' gradients are next to nothing, and skipping them is the speed.

    features is (tokens, templates) and gradient (tokens, K).
    """
    _descend_tokens(features, weights, gradient, np.empty(weights.size, np.uint32), rate, negligible)


@inlined
def _descend_tokens(
    features: Ints, weights: WeightRows, gradient: Floats, active: Ints, rate: float, negligible: float
) -> None:
    for n in range(len(features)):
        count = _list_active(gradient[n], negligible, active)
        if count > 0:
            descend_token(features[n], weights, gradient[n], active[:count], rate, negligible)


@inlined
def descend_token(
    features: Ints, weights: WeightRows, slopes: Floats, active: Ints, rate: float, negligible: float
) -> None:
    """One token's step. slopes is (K,), and `active` lists the tags whose slope is not negligible."""
    for feature in features:
        if feature < 0:
            continue
        start = weights.starts[np.uint64(feature)]
        stop = weights.starts[np.uint64(feature + 1)]
        if stop - start == weights.size:
            for tag in active:
                adagrad(weights.values, weights.squares, np.uint64(start + tag), slopes[tag], rate)
        else:
            for entry in range(start, stop):
                slope = slopes[np.uint32(weights.tags[np.uint64(entry)])]
                if abs(slope) > negligible:
                    adagrad(weights.values, weights.squares, np.uint64(entry), slope, rate)


@inlined
def _list_active(slopes: Floats, negligible: float, active: Ints) -> int:
    """List the tags whose slope matters, without branches, and return how many there are."""
    count = 0
    for tag in range(len(slopes)):
        active[count] = tag
        count += abs(slopes[tag]) > negligible
    return count


@inlined
def adagrad(weights: Floats, squares: Floats, entry: np.uint64, slope: float, rate: float) -> None:
    """weight -= rate × slope / √(the sum of its squared slopes so far)."""
    squares[entry] += slope * slope
    weights[entry] -= rate * slope / math.sqrt(squares[entry])
