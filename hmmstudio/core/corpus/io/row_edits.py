"""The cells of a table's row, with their places, so that one can change and the rest stay as written."""

import re
from collections.abc import Sequence

from hmmstudio.core.corpus.original import ending_of, without_ending

_QUOTED = r'"(?:[^"]|"")+"|""'
_DELIMITERS = "\t,;| "


def _cells(line: str, delimiter: str) -> list[re.Match[str]]:
    """Group 1 of each match is the cell, with any quotes but without the spaces around it."""
    line = without_ending(line)
    if delimiter == " ":
        return list(re.finditer(r"([^ \t]+)", line))
    mark = re.escape(delimiter)
    quoted = _QUOTED
    if delimiter == "\t":
        quoted = r'"(?:[^"\t]|"")+"'  # here a lone quotation mark is a word
    return list(re.finditer(rf"(?:^|(?<={mark})) *({quoted}|[^{mark}]*?) *(?={mark}|$)", line))


def _unquoted(cell: str) -> str:
    if re.fullmatch(_QUOTED, cell):
        return cell[1:-1].replace('""', '"')
    return cell


def values_of(line: str, delimiter: str) -> list[str]:
    return [_unquoted(cell[1]) for cell in _cells(line, delimiter)]


def delimiter_of(rows: Sequence[str]) -> str:
    """The one that splits the most rows."""
    return max(_DELIMITERS, key=lambda mark: sum(len(_cells(row, mark)) > 1 for row in rows))


def with_cell(line: str, delimiter: str, number: int, old: str, new: str) -> str | None:
    """Changes cell `number` (from 1), or else the last that holds `old`. None if no cell does."""
    cells = _cells(line, delimiter)
    holding = [n for n, cell in enumerate(cells, 1) if old in (cell[1], _unquoted(cell[1]))]
    if not holding:
        return None
    if number not in holding:
        number = holding[-1]
    cell = cells[number - 1]
    needs_quotes = delimiter not in "\t " and (delimiter in new or '"' in new)
    if needs_quotes or cell[1] != old:
        new = '"' + new.replace('"', '""') + '"'
    return line[: cell.start(1)] + new + line[cell.end(1) :]


def with_tabs(line: str, delimiter: str) -> str:
    """The same row, split by tabs."""
    if delimiter == "\t" or (delimiter == " " and re.match(r"# \w.*[=:] ", line)):
        return line
    return "\t".join(values_of(line, delimiter)) + ending_of(line)
