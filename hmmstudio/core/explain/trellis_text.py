"""The ways in which a student's table can be laid over the lattice: either way round, with or without labels."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hmmstudio.core.corpus.io import workbook
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.answers import Answer
from hmmstudio.core.explain.printed import Grid, grid_of
from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.files import MAX_SMALL_FILE, decode_text, naming_errors
from hmmstudio.core.models.pasting import END_NAMES, START_NAMES
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import plural, quoted

MOST_CHARACTERS = 1_000_000
_BLANKS = ("", "-", "–", "—", ".", "?", "x", "na", "n/a", "nan", "none", "null")
_LOG_OF_ZERO = ("#num!", "-\\infty")  # as a spreadsheet and LaTeX write it
_BACK_POINTER = re.compile(r"\s+[(\[←<].*")
_NAMED_POSITION = re.compile(r"[^\W\d]+ ?= ?\d+")  # t=1 is a label, and not a sum with its result
_TOTAL = re.compile(r"total|best|final|likelihood|prob|p\(", re.IGNORECASE)
_MOST_LABEL_COLUMNS = 2  # such as a word's number, and the word
_START = -1  # in place of a tag or a position
_END = -2

Answers = dict[Cell, Answer]


class Layout(NamedTuple):
    """One way to read the table."""

    answers: Answers  # without the blank cells
    tags_down: bool


class _Table(NamedTuple):
    """Labels are None where there are none."""

    down: list[str] | None
    across: list[str] | None
    body: Grid

    def transposed(self) -> "_Table":
        return _Table(self.across, self.down, [list(column) for column in zip(*self.body, strict=True)])


def read_trellis_file(path: str) -> str:
    """The text of a file, or the first sheet of a workbook."""
    with naming_errors(path), open(path, "rb") as stream:
        data = stream.read(MAX_SMALL_FILE)
    if workbook.is_workbook(data):
        return next((sheet.text for sheet in workbook.sheets_of(data, path)), "")
    text, _ = decode_text(data, path)
    return text


def layouts(text: str, decoding: Decoding, view: str) -> list[Layout]:
    """Every reading that fits, those with more labels first. Raises StudioError if there is none."""
    if len(text) > MOST_CHARACTERS:
        raise StudioError(f"A trellis may have up to {MOST_CHARACTERS:,} characters.")
    grid = grid_of(text)
    total = _take_total(grid, decoding)
    grid = _without_remarks(grid, decoding)
    found: list[Layout] = []
    for table in _tables(grid, decoding):
        for tags_down, turned in ((True, table), (False, table.transposed())):
            for answers in _placements(turned, decoding, view):
                if answers and all(each.answers != answers | total for each in found):
                    found.append(Layout(answers | total, tags_down))
    if not found:
        raise StudioError(_misfit(grid, decoding))
    return found


@lru_cache(maxsize=4096)
def _answer(text: str) -> Answer | None:
    if text.lower() in _LOG_OF_ZERO:
        text = "-inf"
    if _NAMED_POSITION.fullmatch(text):
        return None
    try:
        return Answer.read(_BACK_POINTER.sub("", text).lstrip("'").strip("*"))
    except StudioError:
        return None


def _is_value(text: str) -> bool:
    return text.lower() in _BLANKS or _answer(text) is not None


def _take_total(grid: Grid, decoding: Decoding) -> Answers:
    """Removes a last line such as `total = 0.0123`, which is the cell of the end."""
    for row in reversed(grid[-3:]):
        *words, last = [cell for cell in row if cell] or [""]
        is_total = _TOTAL.search(" ".join([*words, last])) and not any(map(_answer, words))
        answer = _answer(last.rpartition(":")[-1])
        if is_total and answer and row[0] not in (*decoding.model.tags, *decoding.words):
            grid.remove(row)
            return {Cell(len(decoding.words), len(decoding.model.tags)): answer}
    return {}


def _without_remarks(grid: Grid, decoding: Decoding) -> Grid:
    """Titles above the header, and lines with no number below the table, go."""
    names = {*decoding.model.tags, *decoding.words}
    numbered = [n for n, row in enumerate(grid) if any(map(_answer, row))]
    if not numbered:
        return []
    first = numbered[0]
    last = numbered[-1]
    while first > 0 and grid[first][0] in names and _is_blank_row(grid[first - 1], names):
        first -= 1
    while last + 1 < len(grid) and _is_blank_row(grid[last + 1], names):
        last += 1
    if first > 0 and sum(map(bool, grid[first - 1])) > 1:
        first -= 1  # it may be the header
    return grid[first : last + 1]


def _is_blank_row(row: list[str], names: set[str]) -> bool:
    return row[0] in names and all(cell.lower() in _BLANKS for cell in row[1:])


def _tables(grid: Grid, decoding: Decoding) -> Iterator[_Table]:
    """Words and tags can be numbers, so each split into labels and values is tried."""
    for header_rows in (2, 1, 0):
        rows = grid[header_rows:]
        if not rows or not all(_are_labels(row, decoding) for row in grid[:header_rows]):
            continue
        width = max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
        for label_columns in range(min(_MOST_LABEL_COLUMNS, width - 1), -1, -1):
            labels = [[row[n] for row in rows] for n in range(label_columns)]
            body = [row[label_columns:] for row in rows]
            if not all(_are_labels(each, decoding) for each in labels):
                continue
            if all(_is_value(cell) for row in body for cell in row):
                yield from _labelled(body, labels, grid[:header_rows])


def _labelled(body: Grid, labels: Grid, headers: Grid) -> Iterator[_Table]:
    down = None
    if labels:
        down = labels[-1]
    width = len(body[0])
    if not headers:
        yield _Table(down, None, body)
    elif len(headers[-1]) >= width:
        yield _Table(down, headers[-1][-width:], body)  # the corner may be missing


def _are_labels(cells: list[str], decoding: Decoding) -> bool:
    """The only numbers among labels are words, tags, or a count from 0 or 1."""
    numbers = [cell.rstrip(":") for cell in cells if _answer(cell.rstrip(":"))]
    if set(numbers) <= {*decoding.words, *decoding.model.tags}:
        return True
    return any(numbers == [str(n + first) for n in range(len(numbers))] for first in (0, 1))


def _placements(table: _Table, decoding: Decoding, view: str) -> Iterator[Answers]:
    """With the tags down and the words across."""
    for tags in _tag_orders(table.down, len(table.body), decoding):
        for positions in _position_orders(table.across, len(table.body[0]), decoding, view):
            yield _placed(table.body, tags, positions, decoding, view)


def _boundary(label: str) -> int | None:
    if label.lower() in (*START_NAMES, "q0"):
        return _START
    if label.lower() in (*END_NAMES, "qf", "total"):
        return _END
    return None


def _tag_named(label: str, tags: tuple[str, ...]) -> int | None:
    """By its name, in any case, in brackets as in v(H), or by the start of it as in Hot."""
    if label in tags:
        return tags.index(label)
    label = label.rstrip(":")
    if (boundary := _boundary(label)) is not None:
        return boundary
    parts = re.split(r"[\s()\[\],_=]+", label.casefold())
    names = [tag.casefold() for tag in tags]
    matching = [n for n, name in enumerate(names) if name in parts]
    if not matching and label.isalpha():
        matching = [
            n for n, name in enumerate(names) if name.startswith(parts[0]) or parts[0].startswith(name)
        ]
    if len(matching) == 1:
        return matching[0]
    return None


def _tag_orders(labels: list[str] | None, count: int, decoding: Decoding) -> Iterator[list[int]]:
    tags = decoding.model.tags
    if labels is not None:
        named = [tag for label in labels if (tag := _tag_named(label, tags)) is not None]
        if len(set(named)) == count:
            yield named
            return
        if not all(label.isdigit() or not label for label in labels):
            return
    in_order = list(range(len(tags)))
    if count == len(tags):
        yield in_order
        yield sorted(in_order, key=tags.__getitem__)
    elif count == len(tags) + 2:
        yield [_START, *in_order, _END]


def _position_orders(
    labels: list[str] | None, count: int, decoding: Decoding, view: str
) -> Iterator[list[int]]:
    """There may be a column for the start or the end, and the table may be unfinished."""
    words = decoding.words
    positions = list(range(len(words)))
    if labels is not None and set(labels) <= set(decoding.model.tags) and not set(labels) <= set(words):
        return
    if count == len(words) + 2:
        yield [_START, *positions, _END]
    elif count == len(words) + 1:
        yield [*positions, _END]
        yield [_START, *positions]
    elif count == len(words):
        yield positions
        if view == "backward" and labels != words:
            yield positions[::-1]  # printed as it was worked out
    elif count < len(words) and labels == words[:count]:
        yield positions[:count]
    elif count < len(words) and labels == words[-count:]:
        yield positions[-count:]


def _placed(body: Grid, tags: list[int], positions: list[int], decoding: Decoding, view: str) -> Answers:
    answers = {}
    totals = []
    total_places = [_END]
    if view == "backward":
        total_places.append(_START)
    for tag, row in zip(tags, body, strict=True):
        for t, text in zip(positions, row, strict=True):
            answer = _answer(text)
            if answer is None:
                continue
            if t >= 0 and tag >= 0:
                answers[Cell(t, tag)] = answer
            elif (t in total_places or tag == _END) and abs(answer.value) not in (0, 1, float("inf")):
                totals.append(answer)
    if total := _total_of(totals, view):
        answers[Cell(len(decoding.words), len(decoding.model.tags))] = total
    return answers


def _total_of(routes: list[Answer], view: str) -> Answer | None:
    """An end column may hold the final value, or each tag's route to it."""
    if len({route.value for route in routes}) == 1:
        return routes[0]
    are_probabilities = all(0 < route.value < 1 for route in routes)
    if routes and view == "viterbi" and (are_probabilities or all(route.value < 0 for route in routes)):
        return max(routes, key=lambda route: route.value)
    if routes and view == "forward" and are_probabilities:
        text = " + ".join(route.text for route in routes)
        return Answer(text, sum(route.value for route in routes), sum(route.unit for route in routes))
    return None


def _misfit(grid: Grid, decoding: Decoding) -> str:
    if not grid:
        return "There is no table of numbers in it."
    for row in grid[1:]:
        for cell in row[_MOST_LABEL_COLUMNS:]:
            if not _is_value(cell):
                return f"{quoted(cell)}, in the row that starts with {quoted(row[0])}, is not a number."
    tags = decoding.model.tags
    return (
        f"The table has {plural(len(grid), 'row')} of up to {plural(max(map(len, grid)), 'cell')}, and does not "
        f"fit {plural(len(decoding.words), 'word')} and {plural(len(tags), 'tag')} ({' '.join(tags[:12])}). "
        "Check the sentence, and label the rows or columns with the model's tags."
    )
