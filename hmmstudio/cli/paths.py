"""The types of the parameters that name files.

A parameter is declared as `INPUT` or `OUTPUT`. As the command line is parsed, and so before any work, each
path is checked against those that came before it.
"""

import glob
import os
import stat
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import click

from hmmstudio.core.errors import FileError
from hmmstudio.core.files import check_output, is_same_file, is_stream

STANDARD_STREAM = "-"


@dataclass
class Files:
    """What one run of a command reads and writes."""

    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)

    @staticmethod
    def of_this_run() -> "Files":
        return click.get_current_context().meta.setdefault(__name__, Files())

    def add_input(self, path: str) -> None:
        """Raises FileError if an output would destroy it."""
        if _is_redirected(sys.stdout, path):
            raise FileError(path, "it is both an input and standard output; choose another name")
        self.inputs.append(path)
        for output in self.outputs:
            _check(output, [path])

    def add_output(self, path: str) -> None:
        """Raises FileError if it cannot be written, is an input, or is another output."""
        if path == STANDARD_STREAM or is_stream(path):
            return
        _check(path, self.inputs)
        if any(is_same_file(path, other) for other in self.outputs):
            raise FileError(path, "two outputs would be written to it; give each a name of its own")
        self.outputs.append(path)


def _check(output: str, inputs: list[str]) -> None:
    if STANDARD_STREAM in inputs and _is_redirected(sys.stdin, output):
        raise FileError(output, "writing it would destroy the standard input; choose another name")
    check_output(output, inputs)


def _is_redirected(stream: IO[str] | None, path: str) -> bool:
    """Whether the shell has connected the stream to this file."""
    if stream is None:
        return False
    try:
        status = os.fstat(stream.fileno())
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(path))
    except (OSError, ValueError):  # one of the two is not a file
        return False


class Input(click.Path):
    """A file, a folder, a path inside a zip or an example. Its reader says so if it is missing."""

    def __init__(self) -> None:
        super().__init__(readable=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        path = os.path.expanduser(value)  # Windows' shells leave ~ to the program
        Files.of_this_run().add_input(path)
        return path


class Output(click.Path):
    """A file to write or, with `allow_dash`, - for standard output."""

    def __init__(self, allow_dash: bool) -> None:
        super().__init__(dir_okay=False, readable=False, allow_dash=allow_dash)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value == STANDARD_STREAM and not self.allow_dash:
            self.fail("a model cannot go to standard output; name a file", param, ctx)
        path = os.fsdecode(super().convert(os.path.expanduser(value), param, ctx))
        Files.of_this_run().add_output(path)
        return path


class OutputFolder(click.Path):
    """A folder that the command makes if need be, and the names of the files that it writes there."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(file_okay=False, readable=False)
        self.names = names

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        folder = os.fsdecode(super().convert(os.path.expanduser(value), param, ctx))
        if os.path.isdir(folder):
            for name in self.names:
                Files.of_this_run().add_output(os.path.join(folder, name))
        return folder


def expand_patterns(ctx: click.Context, param: click.Parameter, paths: Sequence[str]) -> tuple[str, ...]:
    """The callback of a parameter that takes many corpus files. Windows' shells leave * and ? to the program."""
    expanded = []
    for path in paths:
        matches = []
        if not os.path.exists(path):
            matches = sorted(glob.glob(path, recursive=True))
        for match in matches:
            Files.of_this_run().add_input(match)
        expanded += matches or [path]
    return tuple(expanded)


INPUT = Input()
OUTPUT = Output(allow_dash=True)
MODEL_OUTPUT = Output(allow_dash=False)
