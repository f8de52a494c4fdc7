"""The `hmmstudio` command. Each subcommand's module loads only when it is needed."""

import io
import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from hmmstudio.cli.failures import is_closed_pipe, plain_errors
from hmmstudio.cli.terminal import note
from hmmstudio.core.errors import StudioWarning
from hmmstudio.version import __version__

COMMANDS = (
    "open",
    "snapshot",
    "fetch",
    "info",
    "convert",
    "train",
    "tables",
    "tag",
    "suggest",
    "decode",
    "check",
    "worksheet",
    "em",
    "evaluate",
    "score",
    "compare",
    "perplexity",
)


class Studio(click.Group):
    """Finds a command by its name, and turns its warnings and failures into plain lines."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"hmmstudio.cli.{cmd_name}").command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if _opens_window(args):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", StudioWarning)
            warnings.showwarning = lambda message, *_, **__: note(f"Note: {message}")
            with plain_errors():
                return super().invoke(ctx)


def _opens_window(args: list[str]) -> bool:
    """A bare word that is neither a command nor a file is taken for a mistyped command."""
    if not args:
        return True
    first = args[0]
    if first in (*COMMANDS, "-h", "--help", "--version"):
        return False
    return not first.isalpha() or os.path.exists(first)


@click.group(
    cls=Studio,
    subcommand_metavar="[PATH... | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="HMM Studio")
def studio() -> None:
    """Explore sequence taggers. With no command, opens the window on the given corpora, models or project.

    A CORPUS is files, a folder, a .zip or .gz, a path inside a zip, or example:sample.
    A MODEL is a saved model, a model in text form, or an example such as example:race.
    """


def main(arguments: list[str] | None = None) -> None:
    """The entry point of the installed command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # CoNLL-U forbids CRLF
    try:
        # On Windows click would take every argument for a pattern of file names, even a sentence's words.
        studio(arguments, prog_name="hmmstudio", windows_expand_args=False)
    except OSError as error:  # such as --help on a full disk
        if not is_closed_pipe(error):
            note(f"Error: {error}")
        raise SystemExit(1) from error
    finally:
        _drop_unwritable_output()


def open_window() -> None:
    """The entry point of the launcher, which has no console on Windows."""
    main(["open", *sys.argv[1:]])


def _drop_unwritable_output() -> None:
    """Python would try it again on its way out, and report the failure a second time."""
    if sys.stdout is None:
        return
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
