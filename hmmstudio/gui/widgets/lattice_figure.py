"""The lattice: a column a word, a node a candidate tag, and the paths through them."""

from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import pairwise
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from hmmstudio.core import notation
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.evaluation.spans import are_span_tags, spans_of
from hmmstudio.core.models.scene import Cell, Scene, Stage
from hmmstudio.core.table import END, Sheet, cell_in_base
from hmmstudio.gui.theme import Theme
from hmmstudio.gui.widgets.drawing import LEFT, RIGHT, Figure, Type, faded, isolated, pen, rounded
from hmmstudio.gui.widgets.list_figures import bracket

WORD = -1  # as an item's tag: the word above the column
_PAD = 8
_DASHES = (Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


@dataclass
class Progress:
    """How much of the lattice is on show."""

    pending: set[Cell] = field(default_factory=set)  # not filled in yet
    active: Stage | None = None
    traced_to: int | None = 0  # the best path shows from this position on; None hides it
    wrong: set[Cell] = field(default_factory=set)
    asking: bool = False


def rows_that_fit(height: float) -> int:
    return max(int((height / Type().size - 5.5) // 1.95), 4)


class LatticeFigure(Figure):
    """Items are cells."""

    def __init__(
        self, scene: Scene, base: float | None = None, others: Mapping[str, Ints] | None = None
    ) -> None:
        self.scene, self.base, self.others, self.progress = scene, base, others or {}, Progress()
        self.decoding, self.tags = scene.decoding, scene.decoding.model.tags
        self.title = f"{scene.view.capitalize()} lattice"
        self._word, self._value, self._bold, self._small = (
            Type(1.08, bold=True),
            Type(0.88),
            Type(0.88, bold=True),
            Type(0.78),
        )
        self._length, self._on_grid = len(self.decoding.words), scene.rows is not None
        self._places = [
            {tag: n for n, tag in enumerate(scene.rows or column)} for column in scene.columns[:-1]
        ]
        self._pruned = scene.pruned
        values = np.array([value for column in scene.columns for value in column.values()])
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        self._extremes = [-sizes.min(initial=1), -sizes.max(initial=1)]  # these have the longest exponents
        self._depth = max(*map(len, self._places), 1)
        self.fit(None)

    def as_shown(self) -> "LatticeFigure":
        """A copy for export, filled in exactly as far as this one is."""
        copy = LatticeFigure(self.scene, self.base, dict(self.others))
        copy.progress = deepcopy(self.progress)
        return copy

    def sheet(self) -> Sheet:
        """The numbers on show: a row a tag, a column a word, and the end last."""
        scene = self.scene
        tags = scene.rows or sorted(set().union(*scene.columns[:-1]))
        names = {tag: self.tags[tag] for tag in tags}
        names[len(self.tags)] = END
        rows = []
        for tag, name in names.items():
            cells = [self._exported(Cell(t, tag)) for t in range(len(scene.columns))]
            rows.append([name, *cells])
        header = ["tag \\ word", *self.decoding.words, END]
        return Sheet(self.decoding.table_title(scene.view, self.base), header, rows, is_matrix=True)

    def _exported(self, cell: Cell) -> float | str:
        column = self.scene.columns[cell.t]
        if cell.tag not in column or cell in self.progress.pending or cell in self.progress.wrong:
            return ""
        return cell_in_base(column[cell.tag], self.base)

    def fit(self, room: QSizeF | None) -> None:
        em, scene = self._word.size / 1.08, self.scene
        self._em, self._for_export = em, room is None
        tag_width = min(
            self._bold.widest(
                self.tags[tag]
                for tag in {tag for column in scene.columns[:-1] for tag in column} | set(scene.rows or ())
            ),
            8 * em,
        )
        longest = self._number_width()
        self._node = (
            QSizeF(longest + 0.5 * em, 1.55 * em)
            if self._on_grid
            else QSizeF(max(longest, tag_width) + 0.7 * em, 2.6 * em)
        )
        self._left = 2 * _PAD + tag_width + 1.2 * em if self._on_grid else _PAD
        self._top = (6.0 if self._for_export else 4.2) * em
        self._bottom = (1.6 + any(self._pruned) + 1.5 * bool(self.others)) * em
        widths = np.array(
            [
                min(max(self._node.width() + 2.3 * em, self._word.width(word) + em), 14 * em)
                for word in [*self.decoding.words, ""]
            ]
        )
        self._pitch = self._node.height() + (0.4 if room else 0.9) * em
        if room is not None:
            growth = min(
                room.width() / (self._left + 2 * em + widths.sum()),
                room.height() / (self._top + self._bottom + self._depth * self._pitch),
                1.5,
            )
            room = room / max(growth, 1)  # the canvas will enlarge the figure by this much
            widths += np.clip(
                (room.width() - self._left - 2 * em - widths.sum() - 1) / len(widths), 0, 4 * em
            )
            self._pitch = float(
                np.clip((room.height() - self._top - self._bottom - 1) / self._depth, self._pitch, 4.4 * em)
            )
        self._edges = self._left + 2 * em + np.concatenate(([0], np.cumsum(widths)))

    def _number_width(self) -> float:
        """Room for the longest number, with all its digits."""
        mantissa = "8.888"
        if self.base is not None:
            mantissa = "−8.8888"
        samples = ["8.888e-88"]
        for value in self._extremes:
            _, _, exponent = notation.in_base(value, self.base).partition("e")
            if exponent:
                samples.append(f"{mantissa}e{exponent}")
        return self._value.widest(samples)

    def size(self) -> QSizeF:
        return QSizeF(float(self._edges[-1]), self._top + self._depth * self._pitch + self._bottom)

    def sticky(self) -> QSizeF:
        return QSizeF(self._left, self._top)

    def _centre(self, t: int, tag: int) -> QPointF:
        inside = 0 <= t < self._length
        x = self._left + 0.9 * self._em if t < 0 else (self._edges[t] + self._edges[t + 1]) / 2
        middle = (min(self._depth, 12) - 1) / 2 if self._on_grid else 0
        return QPointF(x, self._top + ((self._places[t][tag] if inside else middle) + 0.5) * self._pitch)

    def box_of(self, item: Hashable) -> QRectF | None:
        t, tag = cast(Cell, item)
        if t > self._length or (tag not in self._places[t] if t < self._length else tag != len(self.tags)):
            return None
        return QRectF(self._centre(t, tag) - QPointF(self._node.width(), self._node.height()) / 2, self._node)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        t = int(np.searchsorted(self._edges, point.x())) - 1
        if not 0 <= t <= self._length or point.x() < view.left() + self._left:
            return None
        if point.y() < view.top() + self._top:
            return Cell(t, WORD) if t < self._length else None
        cells = (Cell(t, tag) for tag in (self._places[t] if t < self._length else [len(self.tags)]))
        return next(
            (
                cell
                for cell in cells
                if (box := self.box_of(cell)) and box.adjusted(-4, -3, 4, 3).contains(point)
            ),
            None,
        )

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        columns = self.scene.columns
        if item is None or self.box_of(item) is None:
            return Cell(0, next(iter(columns[0]))) if columns[0] else None
        t, tag = cast(Cell, item)
        y, t = self._centre(t, tag).y(), min(max(t + across, 0), self._length)
        gaps = {other: self._centre(t, other).y() - y for other in columns[t]}
        options = [other for other, gap in gaps.items() if not down or gap * down > 0]
        return Cell(t, min(options, key=lambda other: abs(gaps[other]))) if options else item

    def text_of(self, cell: Cell) -> str:
        if cell in self.progress.pending:
            return "?" * self.progress.asking
        return notation.in_base(self.scene.columns[cell.t].get(cell.tag, -np.inf), self.base)

    def describe(self, item: Hashable) -> str:
        cell = cast(Cell, item)
        if cell.t == self._length:
            return f"{'The best path' if self.scene.view == 'viterbi' else 'All paths together'}: {self.text_of(cell)}"
        word = self.decoding.words[cell.t] + " (not in the training text)" * self.decoding.unknown[cell.t]
        if cell.tag == WORD:
            return f"{word}\nClick to pin it to a tag"
        name = self.tags[cell.tag]
        return "\n".join(
            filter(
                None,
                (
                    isolated(f"{word} as {name}: {self.text_of(cell)}"),
                    meaning(name),
                    "Double-click to pin it",
                ),
            )
        )

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        first, last = np.searchsorted(self._edges, [view.left(), view.right()]).tolist()
        positions = range(max(first - 1, 0), min(last + 1, self._length + 1))
        if self._on_grid:
            painter.setPen(pen(faded(theme.line, 0.7), 1, Qt.PenStyle.DotLine))
            ys = (self._top + (n + 0.5) * self._pitch for n in self._rows_in(view))
            painter.drawLines([QLineF(self._edges[0], y, self._edges[-2], y) for y in ys])
        self._paint_links(painter, positions, theme)
        for n, path in enumerate(self.others.values()):
            self._paint_path(painter, path, positions, 0, pen(theme.second, 2, _DASHES[n % 3]), 3.5 + 2.5 * n)
        if self.decoding.path is not None and self.progress.traced_to is not None:
            self._paint_path(
                painter, self.decoding.path, positions, self.progress.traced_to, pen(theme.accent, 2.6)
            )
        rounded(painter, QRectF(self._centre(-1, 0) - QPointF(4, 4), QSizeF(8, 8)), theme.muted)
        painter.save()
        painter.setClipRect(view.adjusted(self._covered(), 0, 0, 0))
        for t in positions:
            for tag in self.scene.columns[t]:
                if (box := self.box_of(Cell(t, tag))) and box.intersects(view):
                    self._paint_node(painter, Cell(t, tag), box, theme)
        painter.restore()
        if self.selected is not None and (box := self.box_of(self.selected)):
            rounded(painter, box.adjusted(-3, -3, 3, 3), None, pen(theme.text, 1.5), 8)
        self._paint_margins(painter, positions, view, theme)

    def _covered(self) -> float:
        """The width that the row labels hide."""
        if self._on_grid:
            return self._left
        return 0.0

    def _rows_in(self, view: QRectF) -> range:
        return range(int(view.top() // self._pitch), min(int(view.bottom() // self._pitch) + 1, self._depth))

    def _curve(self, t: int, previous: int, tag: int, shift: float = 0) -> QPainterPath:
        reach = QPointF(self._node.width() / 2, 0)
        start = self._centre(t - 1, previous) + reach * (t > 0) + QPointF(0, shift)
        stop = self._centre(t, tag) - reach + QPointF(0, shift)
        bend, path = QPointF((stop.x() - start.x()) / 2, 0), QPainterPath(start)
        path.cubicTo(start + bend, stop - bend, stop)
        return path

    def _paint_links(self, painter: QPainter, positions: range, theme: Theme) -> None:
        pending, backward = self.progress.pending, self.scene.view == "backward"
        focus = {
            *(
                self.progress.active.cells
                if self.progress.active and self.progress.active.phase != "backtrace"
                else ()
            ),
            self.selected,
        }
        for t in positions:
            for previous, tag, weight in self.scene.links[t]:
                owner = (
                    (Cell(t - 1, previous) if t else Cell(self._length, len(self.tags)))
                    if backward
                    else Cell(t, tag)
                )
                weight = 0.0 if owner in pending else weight
                if owner in focus:
                    stroke = pen(theme.text if weight > 0.5 else theme.muted, 1 + weight)
                elif owner in pending or (weight < 0.01 and len(self.scene.links[t]) > 40):
                    continue
                else:
                    stroke = pen(
                        faded(theme.muted, 0.16 + 0.55 * weight**0.5),
                        1 + (0.3 if self.scene.view == "viterbi" else 3) * weight,
                    )
                painter.strokePath(self._curve(t, previous, tag), stroke)

    def _paint_path(
        self, painter: QPainter, path: Ints, positions: range, start: int, stroke: QPen, shift: float = 0
    ) -> None:
        steps = list(pairwise([len(self.tags), *path.tolist(), len(self.tags)]))
        for t in positions:
            if t > start or start == 0:
                painter.strokePath(self._curve(t, *steps[t], shift), stroke)

    def _is_best(self, cell: Cell) -> bool:
        path, traced_to = self.decoding.path, self.progress.traced_to
        return (
            path is not None
            and traced_to is not None
            and cell.t >= traced_to
            and (cell.t == self._length or path[cell.t] == cell.tag)
        )

    def _paint_node(self, painter: QPainter, cell: Cell, box: QRectF, theme: Theme) -> None:
        progress, best = self.progress, self._is_best(cell)
        active = progress.active is not None and cell in progress.active.cells
        dead = self.scene.columns[cell.t][cell.tag] == -np.inf and cell not in progress.pending
        if cell in progress.wrong:
            outline = pen(theme.accent, 1.6, Qt.PenStyle.DotLine)
        elif cell in progress.pending or dead:
            outline = pen(theme.faint, 1, Qt.PenStyle.DashLine)
        else:
            outline = pen(
                theme.accent if best else theme.text if active else theme.faint, 1.8 if best or active else 1
            )
        rounded(painter, box, theme.soft if best else theme.surface, outline, 6)
        colour = theme.muted if dead or cell in progress.pending else theme.text
        if not self._on_grid and cell.t < self._length:
            self._bold.draw(
                painter,
                box.adjusted(2, 2, -2, -box.height() / 2),
                self.tags[cell.tag],
                theme.accent if best else colour,
            )
            box = box.adjusted(0, box.height() / 2 - 2, 0, -2)
        self._value.draw(painter, box, "✗" if cell in progress.wrong else self.text_of(cell), colour)

    def _paint_margins(self, painter: QPainter, positions: range, view: QRectF, theme: Theme) -> None:
        em, surface, decoding = self._em, QColor(theme.surface), self.decoding
        top = view.top() + self._top - 4.2 * em
        painter.fillRect(QRectF(view.left(), view.top(), view.width(), self._top), surface)
        painter.save()
        painter.setClipRect(view.adjusted(self._covered(), 0, 0, 0))
        for t in positions:
            left, width = self._edges[t], self._edges[t + 1] - self._edges[t]
            if t == self._length:
                self._small.draw(
                    painter,
                    QRectF(left, top + 0.6 * em, width, 1.7 * em),
                    "best path" if self.scene.view == "viterbi" else "all paths",
                    theme.muted,
                )
                continue
            self._word.draw(
                painter,
                QRectF(left + 2, top + 0.5 * em, width - 4, 1.7 * em),
                decoding.words[t],
                theme.accent if t == decoding.trellis.dead_end else theme.text,
            )
            remarks = (
                [self.tags[decoding.path[t]]]
                if decoding.path is not None and self._is_best(Cell(t, decoding.path[t]))
                else []
            )
            remarks += ["pinned"] * (t in decoding.pins) + ["unknown"] * (
                decoding.unknown[t] and t not in decoding.pins
            )
            (self._bold if len(remarks) < 2 else self._small).draw(
                painter, QRectF(left, top + 2.2 * em, width, 1.3 * em), " · ".join(remarks), theme.accent
            )
            counts = (self.scene.hidden[t], "hidden"), (self._pruned[t], "ruled out")
            for line, text in enumerate(f"{count:,} {what}" for count, what in counts if count):
                below = self._top + (self._depth if self._on_grid else len(self._places[t])) * self._pitch
                self._small.draw(
                    painter,
                    QRectF(left, below + (line - 0.1) * em, width, 1.3 * em),
                    text,
                    theme.muted,
                )
        if decoding.path is not None and self.progress.traced_to == 0 and are_span_tags(self.tags):
            spans = spans_of(decoding.path, self.tags, np.array([0, self._length]))
            for start, stop in zip(spans.starts, spans.stops, strict=True):
                bracket(painter, self._edges[start] + 4, self._edges[stop] - 4, top + 3.8 * em, theme.accent)
        painter.restore()
        if self._on_grid:
            self._paint_row_labels(painter, view, theme)
        if self._for_export:
            self._bold.draw(
                painter,
                QRectF(_PAD, 0.3 * em, view.width(), 1.7 * em),
                decoding.table_title(self.scene.view, self.base),
                theme.text,
                LEFT,
            )
        self._paint_key(painter, view, list(self.others), theme)

    def _paint_row_labels(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        painter.fillRect(QRectF(view.left(), view.top(), self._left, view.height()), QColor(theme.surface))
        left = view.left() + _PAD + 1.2 * self._em
        for n in self._rows_in(view):
            if (
                y := self._top + n * self._pitch
            ) + self._pitch / 2 > view.top() + self._top and self.scene.rows:
                self._bold.draw(
                    painter,
                    QRectF(left, y, self._left - 2 * _PAD - 1.2 * self._em + 2, self._pitch),
                    self.tags[self.scene.rows[n]],
                    theme.muted,
                    RIGHT,
                )
        height = min(view.height(), self.size().height()) - self._top - self._bottom
        self._small.draw_upright(
            painter, QRectF(view.left() + 4, view.top() + self._top, self._em, height), "tag", theme.muted
        )

    def _paint_key(self, painter: QPainter, view: QRectF, names: Sequence[str], theme: Theme) -> None:
        em, x, y = (
            self._em,
            view.left() + self._left + _PAD,
            min(view.bottom(), self.size().height()) - self._em,
        )
        entries = [
            ("your path" if self.decoding.pins else "best path", pen(theme.accent, 2.6)),
            *((name, pen(theme.second, 2, _DASHES[n % 3])) for n, name in enumerate(names)),
        ]
        for name, stroke in entries if names else ():
            painter.setPen(stroke)
            painter.drawLine(QLineF(x, y, x + 2 * em, y))
            self._small.draw(painter, QRectF(x + 2.4 * em, y - em, 20 * em, 2 * em), name, theme.muted, LEFT)
            x += 3.8 * em + self._small.width(name)
