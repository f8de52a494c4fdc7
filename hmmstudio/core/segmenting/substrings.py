"""Parts of many short strings, compared by 64-bit hashes, so that no part has to be cut out as a string."""

from collections.abc import Sequence

import numpy as np

from hmmstudio.core.arrays import Ints, offsets_of
from hmmstudio.core.segmenting.passages import code_points

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)


def _powers(base: int, count: int) -> Ints:
    return np.cumprod(np.full(count, base, np.uint64))


class Substrings:
    """Some strings in lower case, end to end. String n is `text[offsets[n]:offsets[n + 1]]`."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.offsets = offsets_of(list(map(len, strings)))
        self.text = "".join(strings).replace("İ", "i").lower()  # the one letter that would grow longer
        codes = code_points(self.text).astype(np.uint64)
        self._sums = np.append(np.uint64(0), np.cumsum(codes * _powers(_BASE, len(codes))))
        self._scales = _powers(_INVERSE, len(codes) + 1)

    def hashes(self, starts: Ints, stops: Ints) -> Ints:
        """Of each `text[start:stop]`: Σ code[start + k] × BASE^k, modulo 2⁶⁴. An empty part has 0."""
        return (self._sums[np.maximum(stops, starts)] - self._sums[starts]) * self._scales[starts]


class Tally:
    """For each hash, how many different owners have it."""

    def __init__(self, hashes: Ints, owners: Ints) -> None:
        self._pairs, firsts = np.unique(_paired(hashes, owners), return_index=True)
        self._hashes, self._counts = np.unique(hashes[firsts], return_counts=True)

    def counts(self, hashes: Ints, owners: Ints | None = None) -> Ints:
        """Leaving out, for each hash, the owner that is given with it."""
        if len(self._hashes) == 0:
            return np.zeros(len(hashes), np.int64)
        places = np.minimum(np.searchsorted(self._hashes, hashes), len(self._hashes) - 1)
        counts = np.where(self._hashes[places] == hashes, self._counts[places], 0)
        if owners is not None:
            counts -= np.isin(_paired(hashes, owners), self._pairs)
        return counts


def _paired(hashes: Ints, owners: Ints) -> Ints:
    return hashes ^ (owners.astype(np.uint64) * np.uint64(_INVERSE))
