"""Sums of sparse weights, and their AdaGrad updates. A row that has every tag is read straight through."""

import math

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import kernel
from hmmstudio.core.lattice.vectors import WIDTH, load, spread, store


@kernel
def fill_scores(features: Ints, starts: Ints, tags: Ints, weights: Floats, scores: Floats) -> None:
    """`scores` starts as zeros."""
    size, slots = scores.shape[1], features.shape[1]
    full, spans = np.empty(slots + 1, np.int64), np.empty((slots + 1, 2), np.uint64)
    for n in range(len(features) if len(weights) else 0):
        # The rows are first sorted into full and sparse, without branches, since which is which is unpredictable.
        fulls, sparses = 0, 0
        for slot in range(slots):
            feature = features[n, slot]
            low = starts[np.uint64(max(feature, 0))]
            length = (starts[np.uint64(feature + 1)] - low) * (feature >= 0)
            is_full = (length == size) & (size >= WIDTH)
            full[np.uint64(fulls)], spans[np.uint64(sparses), 0], spans[np.uint64(sparses), 1] = (
                low,
                low,
                low + length,
            )
            fulls, sparses = fulls + is_full, sparses + ((length > 0) & (not is_full))
        for block in range(0, size if fulls else 0, WIDTH):
            j, total = min(block, size - WIDTH), spread(0.0)
            for k in range(fulls):
                total += load(weights, full[k] + j)
            store(scores, n * size + j, total)
        for k in range(sparses):
            for entry in range(spans[k, 0], spans[k, 1]):
                scores[n, np.uint32(tags[entry])] += weights[entry]


@kernel
def descend(
    features: Ints,
    starts: Ints,
    tags: Ints,
    state: tuple[Floats, Floats],
    gradient: Floats,
    rate: float,
    negligible: float,
) -> None:
    """One AdaGrad step per token. Most tags' gradients are next to nothing, and skipping them is the speed."""
    weights, squares = state
    size = gradient.shape[1]
    active = np.empty(size, np.int64)
    for n in range(len(features)):
        count = 0
        for j in range(size):
            active[count] = j
            count += abs(gradient[n, j]) > negligible
        for slot in range(features.shape[1] if count else 0):
            feature = features[n, slot]
            if feature < 0:
                continue
            low, high = starts[np.uint64(feature)], starts[np.uint64(feature + 1)]
            is_full = high - low == size
            for k in range(count if is_full else high - low):
                entry = np.uint64(low + active[k]) if is_full else np.uint64(low + k)
                slope = gradient[n, np.uint32(active[k]) if is_full else np.uint32(tags[entry])]
                if abs(slope) > negligible:
                    squares[entry] += slope * slope
                    weights[entry] -= rate * slope / math.sqrt(squares[entry])


@kernel
def look_up(keys: Ints, buckets: Ints, shift: int, wanted: Ints, first: int, found: Ints) -> None:
    """`first` plus each wanted key's place, or −1. Bucket b starts at the first key whose high bits are b."""
    for n in range(len(wanted)):
        key, found[n] = wanted[n], -1
        if 0 <= key >> shift < len(buckets) - 1:
            low, high = buckets[np.uint64(key >> shift)], buckets[np.uint64((key >> shift) + 1)]
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if keys[np.uint64(middle)] <= key else (low, middle)
            if low < high and keys[np.uint64(low)] == key:
                found[n] = first + low
