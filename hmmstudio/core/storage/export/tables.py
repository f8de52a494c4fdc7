"""Tables to CSV, TSV, xlsx, Markdown, LaTeX and HTML. In each of them, users' text stays text."""

import csv
import html
import io
import math
import re
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from hmmstudio.core import notation, progress
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import PathLike, atomic_write
from hmmstudio.core.table import BeyondFloat, Cell, Sheet

_XLSX_ROWS = 1 << 20
_XLSX_COLUMNS = 1 << 14
_XLSX_CELL_LENGTH = 32_767
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "-": "{-}",  # or two would become a dash
    ",": "{,}",
    "[": "{[}",  # or the row break before it would take it for an argument
    "*": "{*}",
    "→": r"$\rightarrow$",
    "−": "$-$",
    "∞": r"$\infty$",
    "–": "--",
}
_LATEX_ESCAPES = str.maketrans(_LATEX)


def _rows(sheet: Sheet) -> Iterator[Sequence[Cell]]:
    for done, row in enumerate(sheet.rows):
        if done % 256 == 0:
            progress.report("Exporting", done / len(sheet.rows))
        yield row


def readable(sheet: Sheet) -> Iterator[list[str]]:
    """Rounded, as for a page or a terminal."""
    rates = [name in sheet.rates for name in sheet.header]
    for row in _rows(sheet):
        yield [readable_cell(cell, rate) for cell, rate in zip(row, rates, strict=True)]


def readable_cell(cell: Cell, rate: bool = False) -> str:
    if isinstance(cell, str):
        return notation.visible(cell)
    if cell is None:
        return notation.UNDEFINED
    if isinstance(cell, BeyondFloat):
        return notation.probability(cell.log_value)
    if rate:
        return notation.percent(cell, 2)
    return notation.number(cell)


def _readable_header(sheet: Sheet) -> list[str]:
    return [notation.visible(name) for name in sheet.header]


def _titled_header(sheet: Sheet) -> list[str]:
    """For formats that are a bare rectangle: a matrix says in its corner what its numbers are."""
    header = list(sheet.header)
    if sheet.is_matrix:
        header[0] += f" ({sheet.title})"
    return header


def _sides(sheet: Sheet) -> list[str]:
    """How each column is aligned: text to the left, and numbers to the right."""
    sides = []
    for column, cell in enumerate(next(iter(sheet.rows), sheet.header)):
        if isinstance(cell, str) and not (sheet.is_matrix and column > 0):
            sides.append("left")
        else:
            sides.append("right")
    return sides


def _delimited_cell(cell: Cell, exact: bool) -> Cell:
    if isinstance(cell, str):
        if not exact and cell.lstrip(" ").startswith(_FORMULA_STARTS):
            return "'" + cell
        return cell
    if isinstance(cell, BeyondFloat):
        return notation.probability(cell.log_value, 12)
    if cell is None or math.isnan(cell):
        return ""
    if math.isinf(cell):
        if exact:
            return cell
        return notation.number(cell)
    if cell == int(cell):
        return int(cell)
    return cell


def _delimited(delimiter: str, sheet: Sheet, exact: bool) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line, delimiter=delimiter, lineterminator="\n")
    for row in chain([_titled_header(sheet)], _rows(sheet)):
        line.seek(0)
        line.truncate()
        written: list[Cell] = []
        for cell in row:
            if type(cell) is float and cell == 0:  # most of a large table, so it is spared the call
                written.append(0)
            else:
                written.append(_delimited_cell(cell, exact))
        writer.writerow(written)
        yield line.getvalue()


def markdown_escaped(text: str) -> str:
    """Markdown that shows as this text."""
    return re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", text)


def latex_escaped(text: str) -> str:
    """LaTeX that prints as this text."""
    return text.translate(_LATEX_ESCAPES)


def _markdown(sheet: Sheet, exact: bool) -> Iterator[str]:
    def row_of(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(markdown_escaped, cells))} |\n"

    if sheet.title:
        yield f"**{markdown_escaped(notation.visible(sheet.title))}**\n\n"
    yield row_of(_readable_header(sheet))
    rules = {"left": ":---", "right": "---:"}
    yield row_of([rules[side] for side in _sides(sheet)])
    yield from map(row_of, readable(sheet))


def _latex(sheet: Sheet, exact: bool) -> Iterator[str]:
    def row_of(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_escaped, cells)) + " \\\\\n"

    letters = {"left": "l", "right": "r"}
    yield f"% {notation.visible(sheet.title)}\n"
    yield "% Needs \\usepackage[T1]{fontenc}; other scripts need LuaLaTeX or XeLaTeX and a font that has them.\n"
    yield "\\begin{tabular}{" + "".join(letters[side] for side in _sides(sheet)) + "}\n\\hline\n"
    yield row_of(_readable_header(sheet)) + "\\hline\n"
    yield from map(row_of, readable(sheet))
    yield "\\hline\n\\end{tabular}\n"


def _html(sheet: Sheet, exact: bool) -> Iterator[str]:
    sides = _sides(sheet)

    def row_of(cells: Sequence[str], tag: str = "td") -> str:
        parts = [
            f'<{tag} style="text-align:{side}"><bdi>{html.escape(cell)}</bdi></{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        ]
        return f"<tr>{''.join(parts)}</tr>\n"

    yield f"<table>\n<caption>{html.escape(notation.visible(sheet.title))}</caption>\n"
    yield row_of(_readable_header(sheet), "th")
    yield from map(row_of, readable(sheet))
    yield "</table>\n"


TEXT_FORMATS: dict[str, Callable[[Sheet, bool], Iterator[str]]] = {
    "csv": partial(_delimited, ","),
    "tsv": partial(_delimited, "\t"),
    "md": _markdown,
    "tex": _latex,
    "html": _html,
}
TABLE_FORMATS = (*TEXT_FORMATS, "xlsx")


def extension(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def sheet_text(sheet: Sheet, format: str, exact: bool = False) -> str:
    return "".join(TEXT_FORMATS[format](sheet, exact))


def export_sheet(sheet: Sheet, path: PathLike, exact: bool = False) -> None:
    """The extension chooses the format. `exact` leaves out what CSV and TSV add for spreadsheets."""
    format = extension(path)
    if format not in TABLE_FORMATS:
        raise FileError(
            str(path), f"a table can be saved as {', '.join('.' + each for each in TABLE_FORMATS)}"
        )
    with atomic_write(path) as stream:
        if format == "xlsx":
            stream.write(_workbook(sheet, str(path)))
            return
        if format == "html" or (format in ("csv", "tsv") and not exact and not _is_surely_ascii(sheet)):
            stream.write("\ufeff".encode())  # without it, Excel and browsers assume a local code page
        stream.writelines(map(str.encode, TEXT_FORMATS[format](sheet, exact)))


def _is_surely_ascii(sheet: Sheet) -> bool:
    if len(sheet.rows) >= 2000:  # too long to read twice
        return False
    for cell in chain(_titled_header(sheet), chain.from_iterable(_rows(sheet))):
        if isinstance(cell, str) and not cell.isascii():
            return False
        if cell in (-math.inf, math.inf):
            return False
    return True


def _workbook(sheet: Sheet, name: str) -> bytes:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if len(sheet.rows) >= _XLSX_ROWS or len(sheet.header) > _XLSX_COLUMNS:
        raise FileError(name, "the table is larger than a workbook can be; save it as CSV")
    packed = io.BytesIO()
    # XlsxWriter works in temporary files, and leaves them behind if it fails.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        try:
            _fill_workbook(book, sheet, name)
            book.close()
        except FileCreateError as error:
            (cause,) = error.args  # an OSError, such as a full disk
            traceback.clear_frames(cause.__traceback__)  # or the half-made archive complains at exit
            raise cause from None
        finally:
            for page in book.worksheets():
                with suppress(OSError):
                    page.row_data_fh.close()
    return packed.getvalue()


def _fill_workbook(book: Any, sheet: Sheet, name: str) -> None:
    title = notation.visible(sheet.title)
    book.set_properties({"title": title})
    page = book.add_worksheet(_tab_name(title))
    page.freeze_panes(1, 1)
    page.set_column(0, 0, 24)
    bold = book.add_format({"bold": True})
    rate = book.add_format({"num_format": "0.00%"})

    def write_text(row: int, column: int, cell: Cell, look: Any = None) -> None:
        text = readable_cell(cell)
        if len(text.encode("utf-16-le")) > 2 * _XLSX_CELL_LENGTH:  # Excel counts UTF-16 units
            raise FileError(
                name,
                f"row {row + 1}, column {column + 1} is longer than the {_XLSX_CELL_LENGTH:,} characters "
                "that a workbook's cell can hold; save the table as CSV",
            )
        page.write_string(row, column, text, look)

    for column, heading in enumerate(_titled_header(sheet)):
        write_text(0, column, heading, bold)
    for row, cells in enumerate(_rows(sheet), 1):
        for column, cell in enumerate(cells):
            if cell is None or cell == "":
                continue
            if isinstance(cell, str | BeyondFloat) or math.isinf(cell):
                write_text(row, column, cell)
            elif math.isnan(cell):
                continue
            elif sheet.header[column] in sheet.rates:
                page.write_number(row, column, cell, rate)
            else:
                page.write_number(row, column, cell)


def _tab_name(title: str) -> str:
    """Excel allows 31 characters, and forbids some signs and the name History."""
    name = " ".join(re.sub(r"[\[\]:*?/\\']", " ", title).split())
    if name.lower() in ("", "history"):
        return "Table"
    return notation.shortened(name, 30)
