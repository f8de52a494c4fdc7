"""An xlsx workbook as CSV text, one line per row, so that row numbers stay line numbers."""

import csv
import datetime
import io
import warnings
import zipfile
from typing import Any

from hmmstudio.core import progress
from hmmstudio.core.corpus.io.base import Document
from hmmstudio.core.corpus.io.entries import TOO_LARGE
from hmmstudio.core.corpus.io.headers import is_header
from hmmstudio.core.corpus.limits import MAX_BYTES, MAX_COLUMNS, MAX_SHEET_ROWS
from hmmstudio.core.errors import FileError

ENCODING = "xlsx"


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def sheets_of(data: bytes, name: str) -> list[Document]:
    """The sheets that have a header; if none has, the first with anything in it."""
    import openpyxl

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise FileError(name, TOO_LARGE)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {sheet.title: _rows(sheet, name) for sheet in book.worksheets}
    except (FileError, progress.Cancelled):
        raise
    except Exception as error:  # openpyxl passes on whatever its XML and zip parsers raise
        raise FileError(name, f"this is a damaged or unsupported workbook or archive ({error})") from error
    filled = [title for title, rows in sheets.items() if any(rows)]
    chosen = [title for title in filled if any(map(is_header, sheets[title][:30]))] or filled[:1]
    if len(filled) == 1:
        return [Document(name, _as_text(sheets[filled[0]]), ENCODING)]
    return [Document(f"{name} [{title}]", _as_text(sheets[title]), ENCODING) for title in chosen]


def _rows(sheet: Any, name: str) -> list[list[str]]:
    sheet.reset_dimensions()
    rows: list[list[str]] = []
    for row in sheet.iter_rows(values_only=True):
        if len(rows) % 2000 == 0:
            progress.report(f"Reading row {len(rows) + 1:,}")
        if len(rows) >= MAX_SHEET_ROWS:
            raise FileError(name, f"a sheet may have at most {MAX_SHEET_ROWS:,} rows")
        cells = [_shown(value) for value in row[: MAX_COLUMNS + 1]]
        if not any(cells):
            cells = []
        rows.append(cells)
    return rows


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if value is None:
        return ""
    return str(value).replace("\r", "").replace("\n", " ")


def _as_text(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
