"""Tables to CSV, TSV, xlsx, Markdown, LaTeX and HTML. In each of them, users' text stays text."""

import csv
import html
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from hmmstudio.core import notation, progress
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import PathLike, atomic_write
from hmmstudio.core.table import BeyondFloat, Cell, Sheet

_XLSX_ROWS, _XLSX_COLUMNS = 1 << 20, 1 << 14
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
    "\n": " ",
}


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
        return cell
    if isinstance(cell, BeyondFloat):
        return notation.probability(cell.log_value)
    return (
        notation.UNDEFINED if cell is None else notation.percent(cell, 2) if rate else notation.number(cell)
    )


def _delimited(delimiter: str, sheet: Sheet, exact: bool) -> Iterator[str]:
    def written(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return "'" + cell if not exact and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
        if isinstance(cell, BeyondFloat):
            return notation.probability(cell.log_value, 12)
        if cell is None or math.isnan(cell):
            return ""
        return ("-inf" if exact else "−∞") if math.isinf(cell) else int(cell) if cell == int(cell) else cell

    line = io.StringIO()
    writer = csv.writer(line, delimiter=delimiter, lineterminator="\n")
    for row in chain([sheet.header], _rows(sheet)):
        line.seek(0)
        line.truncate()
        writer.writerow([written(cell) for cell in row])
        yield line.getvalue()


def _markdown(sheet: Sheet, exact: bool) -> Iterator[str]:
    def row_of(cells: Sequence[str]) -> str:
        escaped = (re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", cell).replace("\n", " ") for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    yield (
        row_of(sheet.header)
        + "|"
        + "".join(" ---: |" if right else " :--- |" for right in _numeric(sheet))
        + "\n"
    )
    yield from map(row_of, readable(sheet))


def _numeric(sheet: Sheet) -> list[bool]:
    return [not isinstance(cell, str) for cell in next(iter(sheet.rows), sheet.header)]


def _latex(sheet: Sheet, exact: bool) -> Iterator[str]:
    def row_of(cells: Sequence[str]) -> str:
        return " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in cells) + " \\\\\n"

    yield f"% {' '.join(sheet.title.splitlines())}\n"
    yield "% Needs \\usepackage[T1]{fontenc}; other scripts need LuaLaTeX or XeLaTeX and a font that has them.\n"
    yield "\\begin{tabular}{" + "".join("r" if right else "l" for right in _numeric(sheet)) + "}\n\\hline\n"
    yield row_of(sheet.header) + "\\hline\n"
    yield from map(row_of, readable(sheet))
    yield "\\hline\n\\end{tabular}\n"


def _html(sheet: Sheet, exact: bool) -> Iterator[str]:
    sides = [
        ' style="text-align:right"' if right else ' style="text-align:left"' for right in _numeric(sheet)
    ]

    def row_of(cells: Sequence[str], tag: str = "td") -> str:
        return (
            "<tr>"
            + "".join(
                f"<{tag}{side}><bdi>{html.escape(cell)}</bdi></{tag}>"
                for cell, side in zip(cells, sides, strict=True)
            )
            + "</tr>\n"
        )

    yield f"<table>\n<caption>{html.escape(sheet.title)}</caption>\n" + row_of(sheet.header, "th")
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
    if format == "xlsx":
        return _export_workbook(sheet, path)
    with atomic_write(path) as stream:
        if format == "html" or (format in ("csv", "tsv") and not exact and not _labels_are_ascii(sheet)):
            stream.write("\ufeff".encode())  # without it, Excel and browsers assume a local code page
        stream.writelines(map(str.encode, TEXT_FORMATS[format](sheet, exact)))
    return None


def _labels_are_ascii(sheet: Sheet) -> bool:
    cells = chain(sheet.header, chain.from_iterable(_rows(sheet)))
    return len(sheet.rows) < 2000 and all(
        cell.isascii() if isinstance(cell, str) else cell != -math.inf for cell in cells
    )


def _export_workbook(sheet: Sheet, path: PathLike) -> None:
    import xlsxwriter

    if len(sheet.rows) >= _XLSX_ROWS or len(sheet.header) > _XLSX_COLUMNS:
        raise FileError(str(path), "the table is larger than a workbook can be; save it as CSV")
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"constant_memory": True}) as book:
        page, bold, rate = (
            book.add_worksheet(),
            book.add_format({"bold": True}),
            book.add_format({"num_format": "0.00%"}),
        )
        book.set_properties({"title": sheet.title})
        page.freeze_panes(1, 1)
        page.set_column(0, 0, 24)
        for r, row in enumerate(chain([sheet.header], _rows(sheet))):
            for c, cell in enumerate(row):
                if isinstance(cell, str | BeyondFloat) or cell is None or not math.isfinite(cell):
                    page.write_string(r, c, readable_cell(cell), bold if r == 0 else None)
                else:
                    page.write_number(r, c, cell, rate if sheet.header[c] in sheet.rates else None)
    with atomic_write(path) as stream:
        stream.write(packed.getbuffer())
