"""Finds feature ids. A template's key is one number, whose digits are the ids that its parts see.

`views` is (tokens, views): what each view says about each token, as an id, or -1 for a value never seen.
"""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, frozen, offsets_of
from hmmstudio.core.compiled import in_place_kernel, inlined, kernel
from hmmstudio.core.features.kernels import fill_scores

NONE = -1  # a value, or a feature, that was never seen in training

# One view at one offset. `outside` is the id that it has beyond the ends of a sentence, and its highest.
PART = np.dtype([("view", np.int64), ("offset", np.int64), ("outside", np.int64)])
# Where a template's parts and buckets lie. A key's bucket is its bits above `shift`.
TEMPLATE = np.dtype(
    [(name, np.int64) for name in ("first_part", "stop_part", "first_bucket", "buckets", "shift")]
)


class Finder(NamedTuple):
    """A `FeatureIndex` as bare arrays."""

    templates: np.ndarray  # of TEMPLATE
    parts: np.ndarray  # of PART
    keys: Ints  # (features,), rising within each template
    buckets: Ints  # the first feature of each, and then the number of features


def finder_of(parts: list[np.ndarray], keys: list[Ints]) -> Finder:
    """From each template's parts and keys. With about two buckets a key, a look-up seldom has to search."""
    shifts = [max(int(each.max(initial=0)).bit_length() - len(each).bit_length() - 1, 0) for each in keys]
    sizes = [np.bincount(each.clip(0) >> shift) for each, shift in zip(keys, shifts, strict=True)]
    part_starts = offsets_of(list(map(len, parts)))
    templates = np.empty(len(parts), TEMPLATE)
    templates["first_part"] = part_starts[:-1]
    templates["stop_part"] = part_starts[1:]
    templates["buckets"] = list(map(len, sizes))
    templates["first_bucket"] = offsets_of(templates["buckets"])[:-1]
    templates["shift"] = shifts
    buckets = np.concatenate([[0], *sizes], dtype=np.int32)
    np.cumsum(buckets, out=buckets)
    return Finder(templates, np.concatenate(parts), frozen(np.concatenate(keys), np.int64), buckets)


@inlined
def _key(parts: np.ndarray, sentence: Ints, t: int) -> int:
    """The key of token t, or NONE if any part of it is unknown. `sentence` is its rows of `views`."""
    key = 0
    for part in parts:
        seen = part["outside"]
        if 0 <= t + part["offset"] < len(sentence):
            seen = sentence[np.uint64(t + part["offset"]), np.uint64(part["view"])]
        if seen < 0:
            return NONE
        key = key * (part["outside"] + 1) + seen
    return key


@in_place_kernel
def fill_keys(parts: np.ndarray, views: Ints, offsets: Ints, keys: Ints) -> None:
    """One template's key for each token."""
    for n in range(len(offsets) - 1):
        sentence = views[offsets[n] : offsets[n + 1]]
        for t in range(len(sentence)):
            keys[offsets[n] + t] = _key(parts, sentence, t)


@in_place_kernel
def fill_features(finder: Finder, views: Ints, offsets: Ints, features: Ints) -> None:
    """features, (tokens, templates), gets each token's feature ids."""
    for n in range(len(offsets) - 1):
        sentence = views[offsets[n] : offsets[n + 1]]
        for slot in range(len(finder.templates)):
            template = finder.templates[slot]
            parts = finder.parts[template["first_part"] : template["stop_part"]]
            buckets = finder.buckets[template["first_bucket"] :][: template["buckets"] + 1]
            for t in range(len(sentence)):
                key = _key(parts, sentence, t)
                features[offsets[n] + t, slot] = _feature(finder.keys, buckets, template["shift"], key)


@inlined
def _feature(keys: Ints, buckets: Ints, shift: int, key: int) -> int:
    """The place of `key` among the keys, or NONE."""
    bucket = key >> shift
    if not 0 <= bucket < len(buckets) - 1:
        return NONE
    low = np.int64(buckets[np.uint64(bucket)])
    high = np.int64(buckets[np.uint64(bucket + 1)])
    while high - low > 1:
        middle = (low + high) >> 1
        if keys[np.uint64(middle)] <= key:
            low = middle
        else:
            high = middle
    if low < high and keys[np.uint64(low)] == key:
        return int(low)
    return NONE


class Weighing(NamedTuple):
    """All that turns views into scores: the features, and their sparse weights for `size` tags."""

    finder: Finder
    starts: Ints
    tags: Ints
    weights: Floats
    size: int


@kernel
def weigh(weighing: Weighing, views: Ints, offsets: Ints) -> Floats:
    """(tokens, tags): the sum of the weights of each token's features."""
    features = np.empty((len(views), len(weighing.finder.templates)), np.int32)
    fill_features(weighing.finder, views, offsets, features)
    scores = np.zeros((len(views), weighing.size))
    fill_scores(features, weighing.starts, weighing.tags, weighing.weights, scores)
    return scores
