"""Numbers, tables and sentences, as every kind of sheet prints them."""

from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from hmmstudio.core.arrays import Floats
from hmmstudio.core.document import Block, Grid, Grids, Paragraph, Text, joined, name, text
from hmmstudio.core.explain.worksheets.problem import Given, Problem

DIGITS = 4
ROUNDING = f"Keep full precision as you go, and write each answer to {DIGITS} significant digits."
KEY_ROUNDING = (
    f"Results are computed in full from the printed tables, and shown to {DIGITS} significant digits."
)
_LEAST_PLAIN = Decimal("0.0001")
_GREATEST_PLAIN = 100_000


@lru_cache(maxsize=4096)
def number(value: float, digits: int = DIGITS) -> Text:
    """Halves round up, as they do by hand, whichever side of the half the float fell on."""
    rounded = Context(digits, ROUND_HALF_UP).create_decimal(f"{value:.11e}").normalize()
    if not rounded or _LEAST_PLAIN <= rounded < _GREATEST_PLAIN:
        return text(f"{rounded:f}")
    exponent = rounded.adjusted()
    return text(f"{rounded.scaleb(-exponent)}×10^{{{exponent}}}".replace("-", "−"))


def given_number(value: float) -> Text:
    """With every digit that the key uses."""
    return number(value, 10)


def product(factors: Iterable[Text]) -> Text:
    """a × b × c, or with no factors, 1."""
    return joined(" × ", factors) or text("1")


def heading(*parts: str | Text) -> Paragraph:
    """Of a section of a page."""
    return Paragraph(text(*parts), "heading")


def filled(table: Given, write: Callable[[float], Text] = number) -> Grid:
    """The table with its numbers."""
    rows = [[label, *map(write, row)] for label, row in zip(table.rows, table.values.tolist(), strict=True)]
    return Grid(text(table.symbol, ": ", table.caption), [text(table.corner), *table.columns], rows)


def blank(table: Given, box: tuple[int, int]) -> Grid:
    """The table with a box in place of each number."""
    grid = filled(table, lambda _: ())
    return Grid(grid.caption, grid.header, grid.rows, box=box)


def trellis_table(problem: Problem, symbol: str, caption: str, cells: Floats) -> Given:
    """From (T, K) cells: a row for each state, and a column for each word."""
    columns = [text(f"w_{{{t}}}: ", name(word)) for t, word in enumerate(problem.words, 1)]
    return Given(symbol, text(caption), "", problem.states, columns, cells.T)


def sentence(words: Sequence[str]) -> Text:
    """In quotation marks."""
    return text("“", joined(" ", map(name, words)), "”")


def givens(problem: Problem) -> list[Block]:
    """The tables that a student works from."""
    blocks: list[Block] = [Grids([filled(table, given_number) for table in problem.tables])]
    notes = [problem.note]
    is_partial = any(abs(table.values.sum(axis=1) - 1).max() > 1e-9 for table in problem.tables)
    if is_partial and problem.wording.score == "probability":
        notes.append(text("Rows need not sum to 1: use the numbers as they are printed."))
    if not problem.wording.last:
        notes.append(text("There is no end state."))
    if any(notes):
        blocks.append(Paragraph(joined(" ", filter(None, notes)), "note"))
    return blocks
