"""A block of cells copied from a spreadsheet, into a model's table."""

from collections.abc import Sequence

from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.editing import Entries, LabelledCell, Model, with_entries
from hmmstudio.core.notation import parse_number, quoted
from hmmstudio.core.table import END, START, Table

START_NAMES = ("start", START, "<s>", "^", "π", "pi", "initial", "init", "bos")
END_NAMES = ("end", END, "</s>", "$", "stop", "eos")
_TOTAL_NAMES = ("(total)", "total", "sum")

Grid = list[list[str]]


def paste(
    model: Model, table: str, text: str, rows: Sequence[int], columns: Sequence[int], turned: bool = False
) -> Model:
    """Bare numbers go to `rows` and `columns`, from the selected cell on. A block with labels goes by them.

    With `turned`, the table is on show with its rows as columns.
    """
    grid = _grid(text)
    if not grid:
        raise StudioError("There is nothing on the clipboard to paste.")
    shown = model.tables()[table]()
    if turned:
        shown = shown.transposed()
    grid = _with_missing_labels(grid, shown, rows, columns)
    if _has_labels(grid):
        model, cells = model.making_room(table, _labelled_cells(grid))
        return _by_labels(model, table, cells)
    entries = _by_place(grid, rows, columns)
    if turned:
        entries = {(column, row): value for (row, column), value in entries.items()}
    return with_entries(model, table, entries)


def _grid(text: str) -> Grid:
    lines = [line for line in text.replace("\r", "").split("\n") if line.strip()]
    if "\t" in text:
        return [[cell.strip() for cell in line.split("\t")] for line in lines]
    return [line.split() for line in lines]


def _value(cell: str) -> float:
    return parse_number(cell or "0")


def is_number(cell: str) -> bool:
    """Whether it can be read as a probability. An empty cell is zero."""
    try:
        _value(cell)
    except StudioError:
        return False
    return True


def _has_labels(grid: Grid) -> bool:
    """Whether the corner is empty, or the first column holds anything but numbers."""
    if len(grid) < 2:
        return False
    first_column = [line[0] for line in grid]
    return not first_column[0] or not all(map(is_number, first_column))


def _with_missing_labels(grid: Grid, shown: Table, rows: Sequence[int], columns: Sequence[int]) -> Grid:
    """A block with labels on one side alone takes the others from the table, from the selected cell on."""
    first, *rest = grid
    has_header = not all(map(is_number, first[1:]))
    if has_header and rest and all(is_number(line[0]) and len(line) == len(first) for line in rest):
        if first[0] and len(rest) <= len(rows) and set(first) <= set(shown.column_labels):
            return [first, *([shown.row_labels[row], *line] for row, line in zip(rows, rest, strict=False))]
    elif not has_header and all(line[0] in shown.row_labels and not is_number(line[0]) for line in grid):
        width = max(map(len, grid)) - 1
        if width <= len(columns):
            return [["", *(shown.column_labels[column] for column in columns[:width])], *grid]
    return grid


def _by_place(grid: Grid, rows: Sequence[int], columns: Sequence[int]) -> Entries:
    width = max(map(len, grid))
    if len(grid) > len(rows) or width > len(columns):
        raise StudioError(
            f"{len(grid)} × {width} cells do not fit from the selected cell on. "
            "Copy their labels too, and they will be placed by name."
        )
    entries = {}
    for row, line in zip(rows, grid, strict=False):
        for column, cell in zip(columns, line, strict=False):
            entries[row, column] = _value(cell)
    return entries


def _labelled_cells(grid: Grid) -> list[LabelledCell]:
    """Without the totals."""
    header, *body = grid
    if len(header) >= max(map(len, body)):
        header = header[1:]  # the corner
    cells = []
    for row, *line in body:
        for column, text in zip(header, line, strict=False):
            if row.lower() not in _TOTAL_NAMES and column.lower() not in _TOTAL_NAMES:
                cells.append(LabelledCell(row, column, text))
    return cells


def _by_labels(model: Model, table: str, cells: list[LabelledCell]) -> Model:
    shown = model.tables()[table]()
    rows = {label: row for row, label in enumerate(shown.row_labels)}
    columns = {label: column for column, label in enumerate(shown.column_labels)}
    entries = {}
    for cell in cells:
        if cell.row not in rows or cell.column not in columns:
            raise StudioError(f"The table has no cell for {quoted(cell.row)} and {quoted(cell.column)}.")
        entries[rows[cell.row], columns[cell.column]] = _value(cell.text)
    return with_entries(model, table, entries)
