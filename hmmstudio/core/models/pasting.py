"""A block of cells copied from a spreadsheet, into a model's table."""

from collections.abc import Sequence

from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models import editing
from hmmstudio.core.models.editing import Editable, Entries
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.notation import parse_number, quoted
from hmmstudio.core.table import END, START, UNKNOWN

START_NAMES = ("start", START, "<s>", "^", "π", "pi", "initial")
END_NAMES = ("end", END, "</s>", "$", "stop")
_IGNORED = ("(total)", "total", "sum")


def paste(model: Editable, table: str, text: str, rows: Sequence[int], columns: Sequence[int]) -> Editable:
    """Bare numbers go to `rows` and `columns`, from the selected cell on. A block with labels goes by them."""
    lines = [line for line in text.replace("\r", "").split("\n") if line.strip()]
    grid = [[cell.strip() for cell in line.split("\t")] if "\t" in text else line.split() for line in lines]
    if not grid:
        raise StudioError("There is nothing on the clipboard to paste.")
    if (len(grid) > 1 and not all(_is_number(line[0]) for line in grid[1:])) or (
        len(grid) > 1 and not _is_number(grid[0][0] or "x")
    ):
        return _by_labels(model, table, grid)
    if len(grid) > len(rows) or max(map(len, grid)) > len(columns):
        raise StudioError(
            f"{len(grid)} × {max(map(len, grid))} cells do not fit from the selected cell on. "
            "Copy their labels too, and they will be placed by name."
        )
    entries = {
        (rows[r], columns[c]): parse_number(cell or "0")
        for r, line in enumerate(grid)
        for c, cell in enumerate(line)
    }
    return editing.with_entries(model, table, entries)


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell or "0")
    except StudioError:
        return False
    return True


def _by_labels(model: Editable, table: str, grid: list[list[str]]) -> Editable:
    header, *body = grid
    header = header[1:] if len(header) >= max(map(len, body)) else header
    cells = [(line[0], name, cell) for line in body for name, cell in zip(header, line[1:], strict=False)]
    cells = [each for each in cells if each[0].lower() not in _IGNORED and each[1].lower() not in _IGNORED]
    if table == "emission" and isinstance(model, Hmm):
        if sum(row in model.tag_index for row, _, _ in cells) >= sum(
            name in model.tag_index for _, name, _ in cells
        ):
            cells = [
                (name, row, cell) for row, name, cell in cells
            ]  # the textbook's layout, with words across
        cells = [(normalised(word), name, cell) for word, name, cell in cells]
        model = _extended(
            model, [name for _, name, _ in cells], [word for word, _, _ in cells if word != UNKNOWN]
        )
    elif isinstance(model, Hmm):
        states = {row for row, _, _ in cells} & set(header) | set(model.tags)
        cells = [
            (_special(row, START_NAMES, START, states), _special(name, END_NAMES, END, states), cell)
            for row, name, cell in cells
        ]
        model = (
            editing.with_end_state(model, True)
            if not model.has_end and any(name == END for _, name, _ in cells)
            else model
        )
        model = _extended(
            model, [name for each in cells for name in each[:2] if name not in (START, END)], []
        )
    shown = model.tables()[table]()
    rows, columns = (
        {label: n for n, label in enumerate(labels)} for labels in (shown.row_labels, shown.column_labels)
    )
    entries: Entries = {}
    for row, name, cell in cells:
        if row not in rows or name not in columns:
            raise StudioError(f"The table has no cell for {quoted(row)} and {quoted(name)}.")
        entries[rows[row], columns[name]] = parse_number(cell or "0")
    return editing.with_entries(model, table, entries)


def _special(label: str, names: tuple[str, ...], shown: str, states: set[str]) -> str:
    return shown if label.lower() in names and label not in states else label


def _extended(model: Editable, states: list[str], words: list[str]) -> Editable:
    if new := [name for name in dict.fromkeys(states) if name not in model.tag_index]:
        model = editing.with_states(model, new)
    if new := [word for word in dict.fromkeys(words) if word not in model.vocabulary.index]:
        model = editing.with_words(model, new)
    return model
