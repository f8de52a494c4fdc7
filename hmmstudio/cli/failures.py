"""How a command ends when it cannot finish: with a plain line, never a traceback."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from hmmstudio.cli.terminal import printable
from hmmstudio.core.errors import StudioError


@contextmanager
def plain_errors() -> Iterator[None]:
    """Hands click whatever a user can cause, to print after `Error:`."""
    try:
        with plain_interrupts():
            yield
    except click.UsageError as error:
        raise click.UsageError(printable(error.format_message()), error.ctx) from error
    except (StudioError, click.ClickException) as error:
        raise click.ClickException(printable(str(error))) from error
    except MemoryError as error:
        raise click.ClickException("There is not enough memory for this.") from error


def is_closed_pipe(error: OSError) -> bool:
    """Whether a write failed because its reader has seen enough, as `head` does."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return True
    return isinstance(error, BrokenPipeError)


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """Ctrl-C while a compiled kernel hands back its result comes out wrapped in a SystemError."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
