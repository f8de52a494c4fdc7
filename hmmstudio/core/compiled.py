"""Kernels: plain Python functions that numba compiles when there is enough work to repay it.

Loading numba and compiling take seconds, so a textbook-sized input runs through the very same function
uncompiled. Nothing here imports numba until a kernel is compiled.
"""

import hashlib
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property, update_wrapper
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# There is no fastmath: sums are taken in the order written, so ties fall the same way compiled or not.
_SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Without reference counts (_nrt), a slice of an array costs next to nothing.
_IN_PLACE = {"_nrt": False}
_INLINED = {**_IN_PLACE, "forceinline": True, "no_cpython_wrapper": True}

_moves_left = 200_000.0  # uncompiled, these take about as long as loading numba does
_running_uncompiled = ContextVar("running_uncompiled", default=False)


def always_compile() -> None:
    """From now on, compile for even the smallest input: for a process that must never pause later."""
    global _moves_left
    _moves_left = -1.0


class Inlined(Generic[Arguments, Result]):
    """A part of a kernel. Called from Python, it is the plain function."""

    def __init__(self, function: Callable[Arguments, Result], **settings: bool) -> None:
        update_wrapper(self, function)
        self.function = function
        self._settings = {**_SETTINGS, **settings}

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        return self.function(*arguments, **keywords)

    @cached_property
    def compiled(self) -> Any:
        import numba

        return numba.njit(**self._settings)(self.function)

    @property
    def _numba_type_(self) -> Any:
        """What numba asks for when it meets this object in a kernel."""
        import numba

        return numba.typeof(self.compiled)


class Kernel(Inlined[Arguments, Result]):
    """A function that runs compiled and without the GIL, unless `for_size` finds its input small."""

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if _running_uncompiled.get():
            return self.function(*arguments, **keywords)
        return self.compiled(*arguments, **keywords)

    def for_size(self, moves: float) -> Callable[Arguments, Result]:
        """The kernel for a job that scores this many moves from tag to tag.

        Small jobs draw on one allowance, so a long loop of them is soon compiled too.
        """
        global _moves_left
        if moves > _moves_left:
            return self
        _moves_left -= moves
        return self.uncompiled

    def uncompiled(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        """Run as plain Python, with every kernel that it calls."""
        token = _running_uncompiled.set(True)
        try:
            with np.errstate(all="ignore"):  # compiled code takes log 0 and 1 / 0 in silence too
                return self.function(*arguments, **keywords)
        finally:
            _running_uncompiled.reset(token)

    @cached_property
    def compiled(self) -> Any:
        import numba

        always_compile()
        # numba files its cache under the function's name, and notices changes only in the function's own file.
        fingerprint = _fingerprint(sys.modules[self.function.__module__])
        self.function.__qualname__ = f"{self.function.__name__}_{fingerprint}"
        try:
            return numba.njit(cache=True, **self._settings)(self.function)
        except RuntimeError:  # no folder is writable
            return numba.njit(**self._settings)(self.function)


def kernel(function: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    """Mark a function that Python calls, or that makes arrays. Compiled, it does not check bounds."""
    return Kernel(function)


def in_place_kernel(function: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    """Mark a kernel that only fills the arrays that it is given, and so can take slices freely."""
    return Kernel(function, **_IN_PLACE)


def inlined(function: Callable[Arguments, Result]) -> Inlined[Arguments, Result]:
    """Mark a part of a kernel, which costs nothing to call. It may not make an array or return one."""
    return Inlined(function, **_INLINED)


def _fingerprint(module: ModuleType) -> str:
    """A digest of all that a module's kernels are compiled from: source files and numeric constants."""
    digest = hashlib.sha256()
    for source in _with_imports(module):
        path = Path(str(source.__file__))
        # A module's machine code, such as `vectors_llvm`, is imported too late to be among them.
        for file in [path, *path.parent.glob(f"{path.stem}_llvm.py")]:
            digest.update(file.read_bytes())
        for name, value in vars(source).items():
            if name.isupper() and isinstance(value, int | float):
                digest.update(f"{name}={value}".encode())
    return digest.hexdigest()[:12]


def _with_imports(module: ModuleType) -> list[ModuleType]:
    """The module, and those of its package whose functions and classes it uses, directly or not."""
    package = module.__name__.partition(".")[0] + "."
    found = [module]
    for source in found:
        for value in vars(source).values():
            home = value
            if isinstance(value, Inlined | FunctionType | type):
                home = sys.modules.get(value.__module__)
            if isinstance(home, ModuleType) and home.__name__.startswith(package) and home not in found:
                found.append(home)
    return found
