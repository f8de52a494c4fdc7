"""Cuts one line of a table into its cells."""

import csv
import re
from collections.abc import Callable

from hmmstudio.core.corpus.io.base import on_spaces

Splitter = Callable[[str], list[str]]
_METADATA = re.compile(r"#\s*[\w. -]+=\s|#[\w.]{2,}=\S|#\s*\w[\w -]*:\s|sep=.$")


def trimmed(cells: list[str]) -> list[str]:
    """Without spaces around the cells, and without empty cells at the end."""
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def on_tabs(line: str) -> list[str]:
    """At tabs, or at spaces if the line has no tab. A line of metadata has no cells."""
    if "\t" in line:
        return trimmed(line.split("\t"))
    if line.startswith("#") and _METADATA.match(line):
        return []
    return on_spaces(line)


def as_csv(delimiter: str, line: str) -> list[str]:
    """Each line is parsed alone, so that one stray quotation mark cannot swallow the rest of the file."""
    if '"' in line and len(delimiter) == 1:
        try:
            return trimmed(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)))
        except (csv.Error, ValueError):
            pass
    elif _METADATA.match(line):
        return []
    cells = line.split(delimiter)
    if len(cells) == 3 and cells[:2] == ["", ""] and cells[2]:
        return trimmed([delimiter, cells[2]])  # the row for the delimiter itself, typed without quotes
    return trimmed(cells)
