"""An HMM's numbers, laid out as in Rabiner's tutorial and in hmmlearn."""

from typing import NamedTuple

from hmmstudio.core.arrays import Floats
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Table


class Parameters(NamedTuple):
    """With K states and V symbols. `A` and `B` are labelled tables, which numpy takes as arrays."""

    start: Floats  # (K,), in the order of `states`
    A: Table  # (K, K): P(column | row)
    B: Table  # (K, V): P(symbol | state)
    end: Floats | None  # (K,); with it, a row of A leaves this much for stopping
    states: tuple[str, ...]
    symbols: tuple[str, ...]  # the last is "(unknown word)", if smoothing has kept a share for those

    def __repr__(self) -> str:
        return f"<Parameters: start, A and B of {plural(len(self.states), 'state')}, {plural(len(self.symbols), 'symbol')}>"
