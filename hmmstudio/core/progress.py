"""Long work reports here. Whoever listens may stop it by raising `Cancelled`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Cancelled(Exception):
    """The user no longer wants the result."""


def report(message: str = "", fraction: float | None = None) -> None:
    """With no message, this only gives the listener a chance to cancel."""
    if listener := _listener.get():
        listener(message, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def stage(message: str, fraction: float | None = None) -> Iterator[None]:
    """Report one step of a larger job. The work inside it can be cancelled, but says nothing."""
    report(message, fraction)
    outer = _listener.get()
    with listening(lambda *_: outer("", None) if outer else None):
        yield
