"""A document as Markdown, which also reads well as plain text."""

from collections.abc import Iterator, Sequence

from hmmstudio.core.document import Blanks, Block, Document, Grid, Grids, Listing, Paragraph, Text
from hmmstudio.core.storage.export.tables import markdown_escaped

_SCRIPTS = {
    "subscript": str.maketrans("0123456789+−ijt", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₜ"),
    "superscript": str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"),
}
_PARAGRAPHS = {"body": "{}", "heading": "## {}", "formula": "> {}", "note": "{}"}
_LINE = "\\_" * 16


def markdown(document: Document) -> str:
    """Each part has a heading of the first level."""
    pieces = []
    for part in document.parts:
        pieces.append("# " + " · ".join(filter(None, [part.title, part.corner])))
        for block in part.blocks:
            pieces += _block(block)
    return "\n\n".join(pieces) + "\n"


def _inline(text: Text) -> str:
    return "".join(markdown_escaped(span.characters.translate(_SCRIPTS.get(span.style, {}))) for span in text)


def _block(block: Block) -> Iterator[str]:
    match block:
        case Paragraph():
            yield _PARAGRAPHS[block.role].format(_inline(block.text))
        case Blanks():
            yield "  ".join(f"{_inline(prompt)}: {_LINE}" for prompt in block.prompts)
        case Listing():
            rows = [list(map(_inline, row)) for group in block.groups for row in group]
            yield _table(block.header, rows)
        case Grids():
            for grid in block.grids:
                yield _inline(grid.caption)
                yield _table(grid.header, _cells(grid))


def _cells(grid: Grid) -> list[list[str]]:
    cells = [list(map(_inline, row)) for row in grid.rows]
    for row, column in grid.marked:
        cells[row][column] = f"**{cells[row][column]}**"
    return cells


def _table(header: Sequence[Text], rows: list[list[str]]) -> str:
    names = list(map(_inline, header))
    widths = [max(3, *map(len, column)) for column in zip(names, *rows, strict=True)]
    lines = [names, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
