"""A bounded store for what a run can work out again."""

from typing import Generic, TypeVar

Value = TypeVar("Value")


class Thinned(Generic[Value]):
    """Values by iteration: evenly spread ones, the two newest, and the two that were last put.

    `kept` is replaced and never changed, so one thread may read it while another puts.
    """

    def __init__(self, kept: dict[int, Value], stride: int = 1) -> None:
        self.kept = kept
        self._stride = stride

    def put(self, iteration: int, value: Value, most: int) -> None:
        """When more than `most` would be spread out, every second one goes. Iteration 0 always stays."""
        kept = {**self.kept, iteration: value}
        newest = max(kept)
        while newest // self._stride >= max(most, 1):
            self._stride *= 2
        pinned = (iteration - 1, iteration, newest - 1, newest)
        self.kept = {n: each for n, each in kept.items() if n % self._stride == 0 or n in pinned}

    def keep_only(self, *iterations: int) -> None:
        """Let all the others go."""
        self.kept = {n: each for n, each in self.kept.items() if n in iterations}
