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

from hmmstudio.cli.failures import is_closed_pipe
from hmmstudio.cli.paths import MODEL_OUTPUT, OUTPUT, STANDARD_STREAM
from hmmstudio.cli.terminal import note, printable
from hmmstudio.core import progress
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import atomic_write
from hmmstudio.core.storage.export.tables import TABLE_FORMATS, export_sheet, extension, readable
from hmmstudio.core.table import Sheet, Table

FIGURE_FORMATS = ("png", "svg", "pdf")
_COLUMNS_ON_A_PAGE = 60

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
exact_flag = click.option(
    "--exact", is_flag=True, help="In CSV and TSV, do not guard cells against spreadsheets."
)


def output_option(help: str = "Write to this file, not to standard output.") -> Any:
    """The -o flag."""
    return click.option("-o", "--output", type=OUTPUT, help=help)


def model_option(help: str, required: bool = False) -> Any:
    """The -o flag of a command that saves a model."""
    return click.option("-o", "--output", type=MODEL_OUTPUT, help=help, required=required, metavar="MODEL")


def emit(pieces: str | Iterable[str], output: str | None = None) -> None:
    """Writes each piece as it comes, to standard output or, all or nothing, to a file."""
    if isinstance(pieces, str):
        pieces = [pieces]
    if output is not None and output != STANDARD_STREAM:
        with atomic_write(output) as stream:
            stream.writelines(piece.encode(errors="replace") for piece in pieces)
        return
    on_terminal = sys.stdout.isatty()
    for piece in pieces:
        if on_terminal:
            piece = printable(piece)
        with _writing_standard_output():
            sys.stdout.write(piece)


def emit_bytes(data: bytes) -> None:
    """To standard output, with no change of encoding or line endings."""
    with _writing_standard_output():
        sys.stdout.buffer.write(data)


@contextmanager
def _writing_standard_output() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if is_closed_pipe(error):
            raise SystemExit(1) from error
        raise FileError("standard output", f"cannot be written: {error.strerror}") from error


def as_strict_json(value: Any) -> str:
    """JSON has no infinity or NaN, so these become null."""
    return json.dumps(_finite(value), ensure_ascii=False, allow_nan=False) + "\n"


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _width(text: str) -> int:
    """In a terminal's cells: none for a combining mark, and two for a wide character."""
    if text.isascii():
        return len(text)
    visible = [letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf")]
    wide = [letter for letter in visible if unicodedata.east_asian_width(letter) in ("W", "F")]
    return len(visible) + len(wide)


def _padded(cell: str, width: int, is_text: bool) -> str:
    padding = " " * (width - _width(cell))
    if is_text:
        return cell + padding
    return padding + cell


def aligned(sheet: Sheet) -> str:
    """The sheet under its title, with text to the left of its column and numbers to the right."""
    rows = [list(sheet.header), *readable(sheet)]
    widths = [min(max(map(_width, column)), 40) for column in zip(*rows, strict=True)]
    first_row = next(iter(sheet.rows), sheet.header)
    is_text = [isinstance(cell, str) for cell in first_row]
    lines = ["  ".join(map(_padded, row, widths, is_text)).rstrip() for row in rows]
    return "\n".join([sheet.title, *lines]) + "\n"


def facts(pairs: Iterable[tuple[str, object]]) -> str:
    """A name and its value on each line."""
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
    """As a heat map or as numbers: the extension chooses."""
    if extension(path) in FIGURE_FORMATS:
        figures().save_matrix(table, path, diagonal)
        if len(table.column_labels) > _COLUMNS_ON_A_PAGE and table.column_title != "word":
            note(f"Note: {path} is far wider than a page. --top-tags 20 or --tag would narrow it.")
    else:
        export_sheet(table.sheet(), path, exact)


def figures() -> Any:
    """The module that draws figures. Qt loads only now."""
    from hmmstudio.gui.display import prepare

    prepare(needs_screen=False)
    return import_module("hmmstudio.gui.headless")


@contextmanager
def showing_progress() -> Iterator[None]:
    """Meanwhile a bar shows on standard error, if that is a terminal."""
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
