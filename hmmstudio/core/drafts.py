"""Half-written files do not outlive the program, even when the system tells it to end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

# By default these end a program at once, without running its `finally` blocks.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_drafts: set[Path] = set()


@contextmanager
def removed_afterwards(draft: Path) -> Iterator[None]:
    """The draft is gone afterwards, whether the block ends, raises or is ended by a signal."""
    _drafts.add(draft)
    try:
        with tidy_ending():
            yield
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)


@contextmanager
def tidy_ending() -> Iterator[None]:
    """Meanwhile, a signal to end first removes every thread's drafts. A program's own handlers are kept."""
    taken = []
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        taken = [number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _remove_drafts_and_end)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _remove_drafts_and_end(number: int, _frame: FrameType | None) -> None:
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
