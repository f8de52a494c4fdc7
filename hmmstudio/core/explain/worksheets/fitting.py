"""Whether a sheet fits on a page. This is an estimate, made before any format is chosen."""

from collections.abc import Sequence

from hmmstudio.core.document import PAGE_HEIGHT, PAGE_WIDTH, Block, Grid, Grids, Paragraph, Text, length

MOST_WORDS = 8
MOST_TAGS = 9
_SHRINKING = 0.8  # the least that a page or a table is scaled by

# In millimetres, at the size of the body text.
_LETTER = 1.7
_LINE = 5
_PADDING = 4
_GAP = 8
_LEAST_BOX = 11
_TITLE = 28


def fits(blocks: Sequence[Block]) -> bool:
    """With type no smaller than four fifths of its size."""
    grids = [grid for block in blocks if isinstance(block, Grids) for grid in block.grids]
    if any(_width(grid, _LEAST_BOX) * _SHRINKING > PAGE_WIDTH for grid in grids):
        return False
    return (_TITLE + sum(map(_height, blocks))) * _SHRINKING <= PAGE_HEIGHT


def _length(text: Text) -> float:
    return _LETTER * length(text)


def _width(grid: Grid, box: int) -> float:
    widths = [max(map(_length, column)) + _PADDING for column in zip(grid.header, *grid.rows, strict=True)]
    if grid.box:
        widths[1:] = [max(width, box) for width in widths[1:]]
    return sum(widths)


def _height(block: Block) -> float:
    if isinstance(block, Paragraph):
        return _LINE * (1.5 + _length(block.text) // PAGE_WIDTH)
    if not isinstance(block, Grids):
        return 2 * _LINE
    shelves = [0.0]
    used = 0.0
    for grid in block.grids:
        box_width, row_height = grid.box or (0, _LINE)
        width = _width(grid, box_width)
        if used and used + width > PAGE_WIDTH:
            shelves.append(0)
            used = 0
        used += width + _GAP
        shelves[-1] = max(shelves[-1], 3 * _LINE + row_height * len(grid.rows))
    return sum(shelves)
