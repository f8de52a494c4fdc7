"""What stands around the nodes of a lattice: the words, the tags, the counts and the key."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from hmmstudio.core.evaluation.spans import are_span_tags, spans_of
from hmmstudio.core.explain.scene import Cell
from hmmstudio.gui.figures.drawing import LEFT, RIGHT
from hmmstudio.gui.figures.lattice_geometry import PAD, LatticeGeometry
from hmmstudio.gui.figures.lattice_lines import best_path_pen, other_path_pen
from hmmstudio.gui.figures.lattice_progress import Progress
from hmmstudio.gui.figures.list_figures import bracket
from hmmstudio.gui.theme import Theme


class LatticeLabels:
    """Paints the labels of one view. They stick to its edges."""

    def __init__(self, geometry: LatticeGeometry, painter: QPainter, view: QRectF, theme: Theme) -> None:
        self._geometry = geometry
        self._scene = geometry.scene
        self._decoding = geometry.scene.decoding
        self._tags = self._decoding.model.tags
        self._painter = painter
        self._view = view
        self._theme = theme
        self._em = geometry.em
        self._words_top = view.top() + geometry.top - 4.2 * geometry.em

    def paint_columns(self, progress: Progress) -> None:
        """Each word with its best tag, and beneath its column what is not shown."""
        geometry = self._geometry
        painter = self._painter
        view = self._view
        painter.fillRect(
            QRectF(view.left(), view.top(), view.width(), geometry.top), QColor(self._theme.surface)
        )
        painter.save()
        painter.setClipRect(geometry.uncovered(view))
        for t in geometry.positions_in(view):
            if t == geometry.length:
                self._paint_end()
            else:
                self._paint_word(t)
                self._paint_remarks(t, progress)
                self._paint_counts(t)
        if progress.traced_to == 0:
            self._paint_spans()
        painter.restore()

    def _in_column(self, t: int, top: float, height: float) -> QRectF:
        edges = self._geometry.edges
        return QRectF(edges[t], top, edges[t + 1] - edges[t], height)

    def _paint_end(self) -> None:
        text = "all paths"
        if self._scene.view == "viterbi":
            text = "best path"
        box = self._in_column(self._geometry.length, self._words_top + 0.6 * self._em, 1.7 * self._em)
        self._geometry.small.draw(self._painter, box, text, self._theme.muted)

    def _paint_word(self, t: int) -> None:
        colour = self._theme.text
        if t == self._decoding.trellis.dead_end:
            colour = self._theme.accent
        box = self._in_column(t, self._words_top + 0.5 * self._em, 1.7 * self._em).adjusted(2, 0, -2, 0)
        self._geometry.word.draw(self._painter, box, self._decoding.words[t], colour)

    def _paint_remarks(self, t: int, progress: Progress) -> None:
        path = self._decoding.path
        remarks = []
        if path is not None and progress.shows_on_path(Cell(t, path[t]), path):
            remarks.append(self._tags[path[t]])
        if t in self._decoding.pins:
            remarks.append("pinned")
        elif self._decoding.unknown[t]:
            remarks.append("unknown")
        type_ = self._geometry.bold
        if len(remarks) > 1:
            type_ = self._geometry.small
        box = self._in_column(t, self._words_top + 2.2 * self._em, 1.3 * self._em)
        type_.draw(self._painter, box, " · ".join(remarks), self._theme.accent)

    def _paint_counts(self, t: int) -> None:
        geometry = self._geometry
        counts = {"hidden": self._scene.hidden[t], "ruled out": geometry.pruned[t]}
        texts = [f"{count:,} {what}" for what, count in counts.items() if count]
        below = geometry.top + len(geometry.row_of[t]) * geometry.pitch
        for line, text in enumerate(texts):
            box = self._in_column(t, below + (line - 0.1) * self._em, 1.3 * self._em)
            geometry.small.draw(self._painter, box, text, self._theme.muted)

    def _paint_spans(self) -> None:
        path = self._decoding.path
        if path is None or not are_span_tags(self._tags):
            return
        edges = self._geometry.edges
        y = self._words_top + 3.8 * self._em
        spans = spans_of(path, self._tags, np.array([0, len(path)]))
        for start, stop in zip(spans.starts, spans.stops, strict=True):
            bracket(self._painter, edges[start] + 4, edges[stop] - 4, y, self._theme.accent)

    def paint_rows(self, tags: Sequence[int]) -> None:
        """The tag of each row of the grid."""
        geometry = self._geometry
        painter = self._painter
        view = self._view
        theme = self._theme
        painter.fillRect(QRectF(view.left(), view.top(), geometry.left, view.height()), QColor(theme.surface))
        left = view.left() + PAD + 1.2 * self._em
        width = geometry.left - 2 * PAD - 1.2 * self._em + 2
        for row in geometry.rows_in(view):
            box = QRectF(left, geometry.top + row * geometry.pitch, width, geometry.pitch)
            if tags and box.center().y() > view.top() + geometry.top:
                geometry.bold.draw(painter, box, self._tags[tags[row]], theme.muted, RIGHT)
        height = min(view.height(), geometry.size().height()) - geometry.top - geometry.bottom
        box = QRectF(view.left() + 4, view.top() + geometry.top, self._em, height)
        geometry.small.draw_upright(painter, box, "tag", theme.muted)

    def paint_title(self, title: str) -> None:
        """Above the words."""
        box = QRectF(PAD, 0.3 * self._em, self._view.width(), 1.7 * self._em)
        self._geometry.bold.draw(self._painter, box, title, self._theme.text, LEFT)

    def paint_key(self, other_paths: Sequence[str]) -> None:
        """Which line is which path."""
        best = "best path"
        if self._decoding.pins:
            best = "your path"
        entries = [(best, best_path_pen(self._theme))]
        for number, name in enumerate(other_paths):
            entries.append((name, other_path_pen(number, self._theme)))

        em = self._em
        small = self._geometry.small
        x = self._view.left() + self._geometry.left + PAD
        y = min(self._view.bottom(), self._geometry.size().height()) - em
        for name, stroke in entries:
            self._painter.setPen(stroke)
            self._painter.drawLine(QLineF(x, y, x + 2 * em, y))
            box = QRectF(x + 2.4 * em, y - em, 20 * em, 2 * em)
            small.draw(self._painter, box, name, self._theme.muted, LEFT)
            x += 3.8 * em + small.width(name)
