"""A and B as bare matrices beside lists of their labels, as a slide or a program has them."""

import re
from dataclasses import dataclass, field

from hmmstudio.core.errors import FileError
from hmmstudio.core.models.pasting import is_number
from hmmstudio.core.storage.model_forms.named import Entry, NamedTables, probability_in
from hmmstudio.core.storage.model_forms.sections import TITLE_ENDING

_NAMES = {
    "states": "states|tags",
    "words": "words|symbols|observations|vocabulary",
    "start": "start|initial|pi|π",
    "end": "end|stop|final",
    "transitions": "transitions?|a",
    "emissions": "emissions?|b",
    "other": "title|credit|sentence",
}
_PARTS = {
    part: re.compile(rf"(?:{names}){TITLE_ENDING}\s*(?:[:=]|\t|$)(.*)", re.IGNORECASE)
    for part, names in _NAMES.items()
}
_CODE = re.compile(r"(?:np\.|numpy\.)?array\(")
_ROW_END = re.compile(r"\]|;")
_QUOTED_OR_PLAIN = re.compile(r""""([^"]+)"|'([^']+)'|([^\s,()\[\]{}]+)""")


@dataclass
class _Part:
    line: int
    rows: list[list[str]] = field(default_factory=list)

    @property
    def cells(self) -> list[str]:
        return [cell for row in self.rows for cell in row]


def _parts(text: str) -> dict[str, _Part]:
    parts: dict[str, _Part] = {}
    part = _Part(0)
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if line.startswith("#"):
            continue
        for name, pattern in _PARTS.items():
            if name not in parts and (found := pattern.fullmatch(line)):
                part = _Part(number)
                line = found[1]
                if name != "other":
                    parts[name] = part
                break
        for piece in _ROW_END.split(_CODE.sub("", line)):
            if cells := ["".join(groups) for groups in _QUOTED_OR_PLAIN.findall(piece)]:
                part.rows.append(cells)
    if "states" in parts:
        _drop_row_labels(parts)
    return parts


def _drop_row_labels(parts: dict[str, _Part]) -> None:
    """A matrix may have each state's name before its row, in the order of the list."""
    states = parts["states"].cells
    for name in ("transitions", "emissions"):
        if (
            name in parts
            and [row[0] for row in parts[name].rows] == states
            and not all(map(is_number, states))
        ):
            parts[name].rows = [row[1:] for row in parts[name].rows]


def is_bare(text: str) -> bool:
    """Whether the states are listed, and the transitions are nothing but numbers."""
    parts = _parts(text)
    if "states" not in parts or "transitions" not in parts:
        return False
    return all(map(is_number, parts["transitions"].cells[:1])) and "start" not in parts["transitions"].cells


def read_bare(text: str, file: str) -> NamedTables:
    """A may have the start as its first row, and the end as its last column."""
    parts = _parts(text)
    for needed in ("words", "emissions"):
        if needed not in parts:
            raise FileError(file, f'the model needs a line that begins with "{needed}:"')
    states = parts["states"].cells
    tables = NamedTables(file, states)
    sources: list[str | None] = list(states)
    targets: list[str | None] = list(states)
    a = parts["transitions"]
    if "start" in parts:
        tables.transitions += _entries(file, parts["start"], [None], targets)
    elif len(a.rows) > len(states):
        sources.insert(0, None)
    if "end" in parts:
        tables.transitions += _entries(file, parts["end"], list(states), [None])
    elif a.rows and len(a.rows[0]) == len(states) + 1:
        targets.append(None)
    tables.transitions += _entries(file, a, sources, targets)

    words = parts["words"].cells
    b = parts["emissions"]
    if len(b.rows) == len(words) != len(states) and all(len(row) == len(states) for row in b.rows):
        b.rows = [list(column) for column in zip(*b.rows, strict=True)]  # the words went down
    tables.emissions = _entries(file, b, list(states), list(words))
    return tables


def _entries(file: str, part: _Part, sources: list[str | None], targets: list[str | None]) -> list[Entry]:
    """The numbers, row by row."""
    if len(part.cells) != len(sources) * len(targets):
        message = f"there are {len(part.cells)} numbers here, and the labels call for {len(sources)} × {len(targets)}"
        raise FileError(file, message, part.line)
    cells = iter(part.cells)
    return [
        Entry(source, target, probability_in(file, next(cells), part.line), part.line)
        for source in sources
        for target in targets
    ]
