"""The `hmmstudio` command. Each subcommand's module loads only when it is needed."""

import io
import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from hmmstudio import __version__
from hmmstudio.core.errors import StudioError, StudioWarning

COMMANDS = (
    "open",
    "snapshot",
    "fetch",
    "info",
    "convert",
    "train",
    "tables",
    "tag",
    "decode",
    "em",
    "evaluate",
    "score",
    "compare",
    "perplexity",
)


class Studio(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"hmmstudio.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["open", *args] if _opens_window(args) else args)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", StudioWarning)
            warnings.showwarning = lambda message, *_, **__: click.echo(f"Note: {message}", err=True)
            try:
                return super().invoke(ctx)
            except StudioError as error:
                raise click.ClickException(str(error)) from error
            except MemoryError as error:
                raise click.ClickException("There is not enough memory for this.") from error


def _opens_window(args: list[str]) -> bool:
    """A bare word that is neither a command nor a file is taken for a mistyped command."""
    if not args:
        return True
    first = args[0]
    return first not in (*COMMANDS, "-h", "--help", "--version") and (
        not first.isalpha() or os.path.exists(first)
    )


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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    studio(prog_name="hmmstudio")
