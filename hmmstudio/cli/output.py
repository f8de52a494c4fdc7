"""Results go to standard output or a file; progress and warnings go to standard error."""

import json
import math
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from hmmstudio.cli.paths import OUTPUT, STANDARD_STREAM
from hmmstudio.cli.terminal import printable
from hmmstudio.core import progress
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import atomic_write
from hmmstudio.core.storage.export import TABLE_FORMATS, export_sheet, extension, readable
from hmmstudio.core.table import Sheet, Table

FIGURE_FORMATS = ("png", "svg", "pdf")

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
exact_flag = click.option(
    "--exact", is_flag=True, help="In CSV and TSV, do not guard cells against spreadsheets."
)


def output_option(help: str = "Write to this file, not to standard output.", **settings: Any) -> Any:
    return click.option("-o", "--output", type=OUTPUT, help=help, **settings)


def emit(pieces: str | Iterable[str], output: str | None = None) -> None:
    pieces = [pieces] if isinstance(pieces, str) else pieces
    if output is not None and output != STANDARD_STREAM:
        with atomic_write(output) as stream:
            stream.writelines(piece.encode(errors="replace") for piece in pieces)
        return
    on_terminal = sys.stdout.isatty()
    for piece in pieces:
        if on_terminal:
            piece = printable(piece)
        try:
            sys.stdout.write(piece)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has seen enough, which click takes quietly
            raise
        except OSError as error:
            raise FileError("standard output", f"cannot be written: {error.strerror}") from error


def as_strict_json(value: Any) -> str:
    return json.dumps(_finite(value), ensure_ascii=False, allow_nan=False) + "\n"


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    seen = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in seen)


def aligned(sheet: Sheet) -> str:
    rows = [list(sheet.header), *readable(sheet)]
    widths = [min(max(map(_width, column)), 40) for column in zip(*rows, strict=True)]
    is_text = [isinstance(cell, str) for cell in next(iter(sheet.rows), sheet.header)]

    def padded(cell: str, width: int, left: bool) -> str:
        return cell + " " * (width - _width(cell)) if left else " " * (width - _width(cell)) + cell

    return "\n".join(
        [sheet.title, *("  ".join(map(padded, row, widths, is_text)).rstrip() for row in rows), ""]
    )


def facts(pairs: Iterable[tuple[str, object]]) -> str:
    listed = list(pairs)
    width = max(len(name) for name, _ in listed)
    return "".join(f"{name:{width}}  {value}\n" for name, value in listed)


def check_extension(
    path: str | None, flag: str, allowed: tuple[str, ...] = (*TABLE_FORMATS, *FIGURE_FORMATS)
) -> None:
    """Before the work is done, not after."""
    if path is not None and extension(path) not in allowed:
        raise click.BadParameter(
            f"it must end in one of: {', '.join('.' + each for each in allowed)}", param_hint=flag
        )


def save_table(table: Table, path: str, exact: bool = False, diagonal: bool = False) -> None:
    if extension(path) not in FIGURE_FORMATS:
        return export_sheet(table.sheet(), path, exact)
    return figures().save_matrix(table, path, diagonal)


def figures() -> Any:
    from hmmstudio.gui.display import prepare

    prepare(needs_screen=False)
    return import_module("hmmstudio.gui.headless")


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)

        def show(message: str, fraction: float | None) -> None:
            if message:
                bar.update(task, description=printable(message), completed=fraction or 0)

        with progress.listening(show):
            yield
