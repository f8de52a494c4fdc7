"""Candidate tags and their log scores, for one sentence or many.

    score(h, i -> j at t) = transition[context[h, i], j] + node[t, j] + edge[t, i, j]

With K tags, id K is the sentence boundary: the start as a row, the end as a column.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields, frozen
from hmmstudio.core.errors import StudioError
from hmmstudio.core.lattice.layout import Tables

_MOVES_PER_POSITION = 20  # what a position costs uncompiled, before any of its moves


@dataclass(frozen=True, eq=False)
class Lattice:
    """What a model makes of some sentences, and all that the algorithms need."""

    offsets: Ints  # where each sentence starts
    rows: Ints  # per position, its row of `nodes`; positions with the same word share one
    nodes: SparseRows
    transition: Floats  # (contexts, K + 1); the first K + 1 rows follow a single tag
    context: Ints | None = None  # (K + 1, K + 1) for second order; without it the row is the previous tag
    edge: Floats | None = None  # flat blocks of (previous candidates, candidates)
    edge_starts: Ints | None = None  # the block of each step: a sentence's positions, then its end

    def __post_init__(self) -> None:
        freeze_fields(self, offsets=np.int64, rows=np.int32, transition=np.float64)
        freeze_fields(self, context=np.int32, edge=np.float64, edge_starts=np.int64)
        if not self._is_in_bounds():  # the kernels do not check
            raise StudioError("The model's tables do not fit together; its file may be damaged.")

    def _is_in_bounds(self) -> bool:
        size = self.boundary + 1
        contexts = size
        if self.context is not None:
            contexts = len(self.transition)
            if contexts < size or self.context.shape != (size, size) or not _within(self.context, contexts):
                return False
        return (
            self.transition.shape == (contexts, size)
            and self.offsets[-1] == len(self.rows)
            and _within(self.rows, len(self.nodes))
            and _within(self.nodes.columns, self.boundary)
            and (self.edge is None) == (self.edge_starts is None)
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def boundary(self) -> int:
        """K: the number of tags, and the id of the start and the end."""
        return self.nodes.width

    @cached_property
    def moves(self) -> Ints:
        """(positions,): about how many moves lead into each position."""
        sizes = np.diff(self.nodes.starts).take(self.rows)
        moves = sizes.copy()
        moves[1:] *= sizes[:-1]
        if self.context is not None:
            moves[2:] *= sizes[:-2]
        return moves

    @cached_property
    def work(self) -> int:
        """The size of one pass over the lattice, for `Kernel.for_size`."""
        return int(self.moves.sum()) + _MOVES_PER_POSITION * len(self.rows)

    @cached_property
    def tables(self) -> Tables:
        """What the kernels take. The boundary is one last candidate, so that they need no special cases."""
        tags = np.append(self.nodes.columns.view(np.uint32), np.uint32(self.boundary))
        return Tables(
            offsets=self.offsets,
            rows=self.rows,
            starts=self.nodes.starts,
            tags=frozen(tags, np.uint32),
            node=frozen(np.append(self.nodes.values, 0.0)),
            transition=self.transition,
            context=_or_empty(self.context, (0, 0), np.int32),
            edge=_or_empty(self.edge, (0,), np.float64),
            edge_starts=_or_empty(self.edge_starts, (0,), np.int64),
        )

    def pinned(self, pins: dict[int, int]) -> "Lattice":
        """The same lattice with every other tag ruled out at these positions."""
        nodes = self.nodes.take(self.rows)
        wanted = np.full(len(self.rows), -1)
        wanted[list(pins)] = list(pins.values())
        allowed = (wanted[nodes.rows] < 0) | (wanted[nodes.rows] == nodes.columns)
        return replace(
            self,
            rows=np.arange(len(self.rows)),
            nodes=nodes.with_values(np.where(allowed, nodes.values, -np.inf)),
        )


def _or_empty(table: np.ndarray | None, shape: tuple[int, ...], dtype: type) -> np.ndarray:
    if table is None:
        return frozen(np.empty(shape), dtype)
    return table


def _within(ids: Ints, size: int) -> bool:
    return ids.size == 0 or bool(ids.min() >= 0 and ids.max() < size)
