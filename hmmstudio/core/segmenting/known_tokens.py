"""Where the tokens of the training corpus occur in a text, found for all positions at once."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints, offsets_of
from hmmstudio.core.segmenting.passages import Passages
from hmmstudio.core.segmenting.pieces import Pieces

MOST_PIECES = 10


class Matches(NamedTuple):
    """The places where `length` pieces in a row spell a known token."""

    length: int
    firsts: Ints  # the first piece of each
    tokens: Ints  # the token that it spells


class _Level(NamedTuple):
    """The nodes at one depth of the trie."""

    keys: Ints  # rising: the parent node and the symbol, as one number
    tokens: Ints  # the token that ends at each node, or -1


class KnownTokens:
    """A trie over pieces, for distinct tokens in lower case."""

    def __init__(self, tokens: Sequence[str]) -> None:
        starts = offsets_of([len(token) + 1 for token in tokens])[:-1]
        pieces = Pieces.of("\n".join(tokens), Passages(starts, starts))
        self._index = dict(zip(pieces.corpus.words.labels, count()))
        ids = pieces.corpus.words.ids.astype(np.int64)
        lengths = np.diff(pieces.offsets)
        self._levels: list[_Level] = []
        going = np.arange(len(lengths))
        nodes = np.zeros(len(going), np.int64)
        for depth in range(min(lengths.max(initial=0), MOST_PIECES)):
            keys, nodes = np.unique(
                self._keys(nodes, pieces, ids, pieces.offsets[going] + depth, depth), return_inverse=True
            )
            ending = lengths[going] == depth + 1
            ended = np.full(len(keys), -1)
            ended[nodes[ending]] = going[ending]
            self._levels.append(_Level(keys, ended))
            going = going[~ending]
            nodes = nodes[~ending]

    def _keys(self, nodes: Ints, pieces: Pieces, ids: Ints, positions: Ints, depth: int) -> Ints:
        """A symbol is a piece, and whether a space parts it from the piece before it in the token."""
        keys = (nodes * len(self._index) + ids[positions]) * 2
        if depth > 0:
            keys += pieces.space_after[positions - 1]
        return keys

    def matches(self, pieces: Pieces) -> Iterator[Matches]:
        """The shortest come first."""
        words = pieces.corpus.words
        ids = np.array([self._index.get(piece.lower(), -1) for piece in words.labels], np.int64)[words.ids]
        can_extend = np.append(ids >= 0, False)
        firsts = np.flatnonzero(can_extend)
        can_extend[pieces.offsets] = False
        nodes = np.zeros(len(firsts), np.int64)
        for depth, level in enumerate(self._levels):
            keys = self._keys(nodes, pieces, ids, firsts + depth, depth)
            nodes = np.searchsorted(level.keys, keys)
            found = level.keys.take(nodes, mode="clip") == keys
            tokens = np.where(found, level.tokens.take(nodes, mode="clip"), -1)
            yield Matches(depth + 1, firsts[tokens >= 0], tokens[tokens >= 0])
            going = found & can_extend[firsts + depth + 1]
            firsts = firsts[going]
            nodes = nodes[going]
