"""Kernels that are called for sentence after sentence, with the same model."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, Generic

from hmmstudio.core.compiled import Kernel, Result


class Bound(Generic[Result]):
    """A kernel with its first arguments given. The others must have the same types in every call.

    Working out the types takes numba about as long as tagging a sentence, so here it does that only once.
    """

    def __init__(self, kernel: Kernel[..., Result], *given: object) -> None:
        self._kernel = kernel
        self._given = given
        self._machine_code: Callable[..., Result] | None = None

    def run(self, moves: float, *others: object) -> Result:
        """`moves` is the size of the job, as for `Kernel.for_size`."""
        arguments = self._given + others
        if self._machine_code is None:
            chosen = self._kernel.for_size(moves)
            if chosen is not self._kernel:
                return chosen(*arguments)
            import numba

            self._machine_code = self._kernel.compiled.compile(tuple(map(numba.typeof, arguments)))
        return self._machine_code(*arguments)


def without_caches(instance: Any) -> dict[str, object]:
    """A dataclass's `__getstate__`, so that it can go to another process without its functions."""
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
