"""A and B as tables with a label on each row and column."""

from typing import NamedTuple

from hmmstudio.core.errors import FileError
from hmmstudio.core.models.editing import MAX_TEXT_CELLS
from hmmstudio.core.models.pasting import END_NAMES, START_NAMES
from hmmstudio.core.notation import quoted
from hmmstudio.core.storage.model_forms.named import Entry, NamedTables, probability_in
from hmmstudio.core.storage.model_forms.sections import Row


class _Line(NamedTuple):
    number: int
    label: str
    values: list[float]


class _Grid(NamedTuple):
    header_line: int
    header: list[str]
    lines: list[_Line]


def _grid(file: str, rows: list[Row]) -> _Grid:
    first, *body = rows
    if not body:
        raise FileError(file, "the table has labels across, but no rows", first.line)
    header = first.cells
    has_empty_corner = not header[0]  # so separators show which cells are empty
    if has_empty_corner or all(len(row.cells) == len(header) for row in body):
        header = header[1:]
    if len(header) * len(body) > MAX_TEXT_CELLS:
        raise FileError(
            file, f"a table in a text model may have at most {MAX_TEXT_CELLS:,} cells", first.line
        )
    lines = []
    for row in body:
        label, *cells = row.cells
        if has_empty_corner:
            cells += [""] * (len(header) - len(cells))
        if len(cells) != len(header):
            message = f"the row {quoted(label)} has {len(cells)} numbers under {len(header)} columns"
            raise FileError(file, message, row.line)
        lines.append(_Line(row.line, label, [probability_in(file, cell or "0", row.line) for cell in cells]))
    return _Grid(first.line, header, lines)


def read_transitions(file: str, rows: list[Row]) -> NamedTables:
    """The rows name the states. A state may itself be called start or end."""
    grid = _grid(file, rows)
    start = next((line for line in grid.lines if line.label.lower() in START_NAMES), None)
    if start is None:
        raise FileError(file, 'the transitions need a row called "start"', grid.lines[0].number)
    tables = NamedTables(file, [line.label for line in grid.lines if line is not start])
    targets: list[str | None] = list(grid.header)
    if len(targets) > len(tables.states) and grid.header[-1].lower() in END_NAMES:
        targets[-1] = None
    for line in grid.lines:
        source: str | None = line.label
        if line is start:
            source = None
        for target, value in zip(targets, line.values, strict=True):
            tables.transitions.append(Entry(source, target, value, grid.header_line))
    return tables


def read_emissions(tables: NamedTables, rows: list[Row]) -> list[Entry]:
    """The words may go across or down."""
    grid = _grid(tables.file, rows)
    states = set(tables.states)
    words_down = set(grid.header) <= states and not {line.label for line in grid.lines} <= states
    entries = []
    for line in grid.lines:
        for label, value in zip(grid.header, line.values, strict=True):
            if words_down:
                entries.append(Entry(label, line.label, value, line.number))
            else:
                entries.append(Entry(line.label, label, value, line.number))
    return entries
