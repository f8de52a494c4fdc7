"""Cuts a model's text into its settings, and the rows of cells under each heading."""

import csv
import json
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from hmmstudio.core.errors import FileError
from hmmstudio.core.models.origin import Origin

TITLE_ENDING = r"(?:[ _](?:probabilities|probability|matrix|table))?(?: \(?[AB]\)?)?"  # as on a slide
# A spreadsheet pads a heading with its own delimiter, which tells how the rows below are split.
HEADING = re.compile(
    rf"""["\[]?(?P<name>transition|emission|arc)s?{TITLE_ENDING}["\]:]*(?P<padding>[,;]*)\s*""", re.IGNORECASE
)
NO_HEADING = ""
_SETTING = re.compile(r"(?P<name>title|credit|sentence|start)\s*:\s*(?P<value>.*)", re.IGNORECASE)
_CONDITIONAL = re.compile(r"[Pp]\(\s*(?P<to>[^\s|]+)\s*\|\s*(?P<given>[^\s|]+)\s*\)\s*=\s*(?P<value>\S+)")
_CELL = re.compile(r'"(?:\\.|[^"\\])+"(?![^ \t])|[^ \t]+')


class Row(NamedTuple):
    """The cells of one line."""

    line: int
    cells: list[str]


@dataclass
class Sections:
    """Headings are in the singular and in lower case. What comes before the first is under NO_HEADING."""

    file: str
    settings: dict[str, list[str]] = field(default_factory=dict)
    rows: dict[str, list[Row]] = field(default_factory=lambda: {NO_HEADING: []})

    @classmethod
    def of(cls, text: str, file: str) -> "Sections":
        sections = cls(file)
        name = NO_HEADING
        delimiter = ""
        for number, line in enumerate(text.split("\n"), 1):
            if heading := HEADING.fullmatch(line.strip()):
                name = heading["name"].lower()
                delimiter = heading["padding"][:1]
                if name in sections.rows:
                    raise FileError(file, "this heading comes twice", number)
                sections.rows[name] = []
            elif setting := _SETTING.fullmatch(line.strip()):
                sections.settings.setdefault(setting["name"].lower(), []).append(setting["value"].strip())
            elif not line.startswith("#") and any(cells := _cells(line, delimiter)):
                sections.rows[name].append(Row(number, cells))
        return sections

    def origin(self) -> Origin:
        """The title, the credit and the sentences."""
        return Origin(
            title=" ".join(self.settings.get("title", [])),
            credit=" ".join(self.settings.get("credit", [])),
            sentences=tuple(self.settings.get("sentence", [])),
        )


def _cells(line: str, delimiter: str) -> list[str]:
    if conditional := _CONDITIONAL.fullmatch(line.strip()):
        return [conditional["given"], conditional["to"], conditional["value"]]
    if delimiter:
        cells = next(csv.reader([line[:100_000]], delimiter=delimiter), [])
    elif "\t" in line.strip():
        cells = line.split("\t")
    else:
        return [unquoted(cell) for cell in _CELL.findall(line)]
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def unquoted(cell: str) -> str:
    """An awkward name is written as a JSON string."""
    if len(cell) <= 2 or not cell.startswith('"'):
        return cell
    try:
        return json.loads(cell)
    except ValueError:
        return cell
