"""The blocks of a document, measured and ready to paint. Lengths are in tenths of a millimetre."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QTextCharFormat, QTextLayout

from hmmstudio.core.document import PAGE_WIDTH, Blanks, Block, Grid, Listing, Paragraph, Part, Text, text

MM = 10
WIDTH = PAGE_WIDTH * MM
_BODY = 33  # the size of type: a little over 9 points
_SMALL = 28
_ROW = 50
_PADDING = 18
_GAP = 80
_GREY = QColor("#555555")
_SHADE = QColor("#e4e4e4")
_HEAVY = QPen(QColor("black"), 2.8)
_LIGHT = QPen(QColor("#888888"), 1.6)
_FAINT = QPen(QColor("#cccccc"), 1.2)
_ALIGNMENTS = {
    "subscript": QTextCharFormat.VerticalAlignment.AlignSubScript,
    "superscript": QTextCharFormat.VerticalAlignment.AlignSuperScript,
}

Paint = Callable[[QPainter], object]


@dataclass
class Box:
    """Something that is never cut by a page break."""

    width: float = 0
    height: float = 0
    paints: list[Paint] = field(default_factory=list)
    keeps_with_next: bool = False
    heading: "Box | None" = None  # repeated above it, if it comes first on a page

    def paint(self, painter: QPainter, x: float = 0, y: float = 0, scale: float = 1) -> None:
        """With its top left corner at (x, y)."""
        painter.save()
        painter.translate(x, y)
        painter.scale(scale, scale)
        for paint in self.paints:
            paint(painter)
        painter.restore()

    def put(self, box: "Box", x: float, y: float, scale: float = 1) -> None:
        """Adds a box inside this one, which grows to hold it."""
        self.paints.append(partial(box.paint, x=x, y=y, scale=scale))
        self.width = max(self.width, x + box.width * scale)
        self.height = max(self.height, y + box.height * scale)

    def rule(self, pen: QPen, line: QLineF) -> None:
        """Adds a line."""

        def paint(painter: QPainter) -> None:
            painter.setPen(pen)
            painter.drawLine(line)

        self.paints.append(paint)

    def shade(self, area: QRectF) -> None:
        """Adds a grey ground."""
        self.paints.append(lambda painter: painter.fillRect(area, _SHADE))


def _text(content: Text, size: int = _BODY, bold: bool = False, width: float = 100 * WIDTH) -> Box:
    font = QFont()
    font.setPixelSize(size)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    layout = _layout(content, font)
    box = Box()
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, box.height + size - line.ascent()))  # one baseline for every font
        box.height += 1.35 * size
        box.width = max(box.width, line.naturalTextWidth())
    layout.endLayout()

    def paint(painter: QPainter) -> None:
        painter.setPen(QColor("black"))
        if size <= _SMALL:
            painter.setPen(_GREY)
        layout.draw(painter, QPointF())

    box.paints.append(paint)
    return box


def _layout(content: Text, font: QFont) -> QTextLayout:
    characters = ""
    formats = []
    for span in content:
        if span.style in _ALIGNMENTS:
            script = QTextLayout.FormatRange()
            script.start = len(characters.encode("utf-16-le")) // 2  # Qt counts UTF-16 units
            script.length = len(span.characters)
            look = QTextCharFormat()
            look.setVerticalAlignment(_ALIGNMENTS[span.style])
            script.format = look
            formats.append(script)
        if span.style == "name" and not span.characters.isascii():
            characters += f"\u200e{span.characters}\u200e"  # a right-to-left word keeps its place
        else:
            characters += span.characters
    layout = QTextLayout(characters, font)
    layout.setFormats(formats)
    return layout


def boxes_of(part: Part) -> list[Box]:
    """From the top down."""
    title = Box()
    title.put(_text(text(part.title), 54, bold=True), 0, 0)
    corner = _text(text(part.corner), 38)
    title.put(corner, WIDTH - corner.width, 16)
    title.rule(_HEAVY, QLineF(0, 80, WIDTH, 80))
    title.height = 100
    return [title, *(box for block in part.blocks for box in _block(block))]


def running_head(part: Part) -> Box:
    """For the top of a part's later pages."""
    return _text(text(", ".join(filter(None, [part.title, part.corner, "continued"]))), _SMALL)


def _block(block: Block) -> Iterator[Box]:
    if isinstance(block, Paragraph):
        yield _paragraph(block)
    elif isinstance(block, Blanks):
        yield _blanks(block)
    elif isinstance(block, Listing):
        yield from _listing(block)
    else:
        yield from _shelves([_grid(grid) for grid in block.grids])


def _paragraph(paragraph: Paragraph) -> Box:
    box = Box(keeps_with_next=paragraph.role in ("heading", "formula"))
    if paragraph.role == "heading":
        box.put(_text(paragraph.text, 38, bold=True), 0, 45)
    elif paragraph.role == "formula":
        box.put(_text(paragraph.text, width=WIDTH - 50), 50, 18)
    elif paragraph.role == "note":
        box.put(_text(paragraph.text, _SMALL, width=WIDTH), 0, 22)
    else:
        box.put(_text(paragraph.text, width=WIDTH), 0, 15)
    return box


def _blanks(blanks: Blanks) -> Box:
    box = Box()
    share = (WIDTH + _GAP) / len(blanks.prompts)
    for n, prompt in enumerate(blanks.prompts):
        label = _text(prompt)
        box.put(label, n * share, 65)
        box.rule(_LIGHT, QLineF(n * share + label.width + _PADDING, 103, (n + 1) * share - _GAP, 103))
    return box


def _shelves(grids: list[Box]) -> Iterator[Box]:
    """Side by side, as far as they fit. One that is wider than the page is made smaller."""
    shelf = Box()
    x = 0.0
    for grid in grids:
        if x and x + grid.width > WIDTH:
            yield shelf
            shelf = Box()
            x = 0
        shelf.put(grid, x, 32, min(1, WIDTH / grid.width))
        x = shelf.width + _GAP
    yield shelf


def _widths(rows: Sequence[Sequence[Box]], padding: float) -> list[float]:
    return [max(cell.width for cell in column) + 2 * padding for column in zip(*rows, strict=True)]


def _grid_cells(grid: Grid) -> list[list[Box]]:
    corner, *columns = grid.header
    cells = [[_text(corner, _SMALL), *(_text(column, bold=True) for column in columns)]]
    for row, contents in enumerate(grid.rows):
        cells.append(
            [
                _text(content, bold=column == 0 or (row, column) in grid.marked)
                for column, content in enumerate(contents)
            ]
        )
    return cells


def _grid(grid: Grid) -> Box:
    cells = _grid_cells(grid)
    widths = _widths(cells, _PADDING)
    row_height = _ROW
    if grid.box:
        box_width, box_height = grid.box
        row_height = box_height * MM
        room = min(box_width * MM, (WIDTH - widths[0]) / len(widths[1:]))
        widths[1:] = [max(width - _PADDING, room) for width in widths[1:]]
    lefts = [0, *accumulate(widths)]
    tops = list(accumulate([_ROW + 4, _ROW + 6, *[row_height] * len(grid.rows)]))

    box = Box(lefts[-1], tops[-1])
    box.put(_text(grid.caption), 0, 0)
    for row, column in grid.marked:
        box.shade(QRectF(lefts[column], tops[row + 1], widths[column], row_height))
    for row, contents in enumerate(cells):
        for column, cell in enumerate(contents):
            indent: float = _PADDING
            if column:
                indent = (widths[column] - cell.width) / 2
            box.put(cell, lefts[column] + indent, (tops[row] + tops[row + 1] - cell.height) / 2)
    if grid.box:
        for x in lefts[1:]:
            box.rule(_LIGHT, QLineF(x, tops[1], x, tops[-1]))
        for y in tops[1:]:
            box.rule(_LIGHT, QLineF(lefts[1], y, lefts[-1], y))
    else:
        for pen, y in ((_HEAVY, tops[0]), (_LIGHT, tops[1]), (_HEAVY, tops[-1])):
            box.rule(pen, QLineF(0, y, lefts[-1], y))
    return box


def _listing(listing: Listing) -> Iterator[Box]:
    """A box for each group of rows."""
    size = _BODY - 3
    header = [_text(cell, size, bold=True) for cell in listing.header]
    groups = [[[_text(cell, size) for cell in row] for row in group] for group in listing.groups]
    widths = _widths([header, *(row for group in groups for row in group)], _PADDING)
    spare = max(WIDTH - sum(widths), 0) / len(widths)
    lefts = [0, *accumulate(width + spare for width in widths)]

    def ruled(rows: list[list[Box]], top: float, pen: QPen) -> Box:
        lines = Box()
        for n, row in enumerate(rows):
            for left, cell in zip(lefts, row, strict=False):
                lines.put(cell, left + _PADDING, top + n * (_ROW - 7))
        lines.height += 5
        lines.rule(pen, QLineF(0, lines.height, lefts[-1], lines.height))
        box = Box()
        box.put(lines, 0, 0, WIDTH / lefts[-1])
        return box

    heading = ruled([header], 25, _HEAVY)
    heading.keeps_with_next = True
    yield heading
    for group in groups:
        box = ruled(group, 6, _FAINT)
        box.heading = heading
        yield box
