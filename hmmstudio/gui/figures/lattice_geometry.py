"""Where the parts of a lattice go. Position t counts words from 0; -1 is the start and T the end."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from hmmstudio.core import notation
from hmmstudio.core.explain.scene import Cell, Scene
from hmmstudio.gui.figures.drawing import Type, centred_on

PAD = 8
_WORD_SCALE = 1.08


class LatticeGeometry:
    """On a grid, each tag has a row of its own. Otherwise each column is packed with its own tags."""

    def __init__(self, scene: Scene, base: float | None) -> None:
        self.scene = scene
        self.word = Type(_WORD_SCALE, bold=True)
        self.value = Type(0.88)
        self.bold = Type(0.88, bold=True)
        self.small = Type(0.78)
        self.em = self.word.size / _WORD_SCALE
        self.length = len(scene.decoding.words)
        self.end = Cell(self.length, len(scene.decoding.model.tags))
        self.on_grid = scene.rows is not None
        self.pruned = scene.pruned
        self.row_of: list[dict[int, int]] = []  # per position, by tag
        for column in scene.columns[:-1]:
            self.row_of.append({tag: row for row, tag in enumerate(scene.rows or column)})
        self.depth = max(*map(len, self.row_of), 1)

        tag_width = self._tag_width()
        number_width = self._number_width(base)
        if self.on_grid:
            self.node = QSizeF(number_width + 0.5 * self.em, 1.55 * self.em)
            self.left = 2 * PAD + tag_width + 1.2 * self.em
        else:
            self.node = QSizeF(max(number_width, tag_width) + 0.7 * self.em, 2.6 * self.em)
            self.left = PAD

    def _tag_width(self) -> float:
        names = self.scene.decoding.model.tags
        tags = set(self.scene.rows or ()).union(*self.scene.columns[:-1])
        return min(self.bold.widest(names[tag] for tag in tags), 8 * self.em)

    def _number_width(self, base: float | None) -> float:
        """Room for the longest number, with all its digits."""
        logs = np.array([value for column in self.scene.columns for value in column.values()])
        sizes = np.abs(logs[np.isfinite(logs) & (logs != 0)])
        mantissa = "8.888"
        if base is not None:
            mantissa = "−8.8888"
        samples = ["8.888e-88"]
        for size in (sizes.min(initial=1), sizes.max(initial=1)):  # these have the longest exponents
            _, _, exponent = notation.in_base(-size, base).partition("e")
            if exponent:
                samples.append(f"{mantissa}e{exponent}")
        return self.value.widest(samples)

    def fit(self, room: QSizeF | None, has_key: bool) -> None:
        """Sets the margins, the distance between rows (`pitch`) and the columns' `edges`, (T + 2,)."""
        em = self.em
        self.has_title = room is None
        self.top = 4.2 * em
        gap = 0.4 * em
        if self.has_title:
            self.top = 6.0 * em
            gap = 0.9 * em
        self.pitch = self.node.height() + gap

        lines_below = 1.6
        if any(self.pruned):
            lines_below += 1
        if has_key:
            lines_below += 1.5
        self.bottom = lines_below * em

        start = self.left + 2 * em
        widths = np.array([self._column_width(word) for word in [*self.scene.decoding.words, ""]])
        if room is not None:
            width = start + widths.sum()
            growth = min(room.width() / width, room.height() / self._height(), 1.5)
            room = room / max(growth, 1)  # the canvas will enlarge the figure by this much
            widths += np.clip((room.width() - width - 1) / len(widths), 0, 4 * em)
            filling_pitch = (room.height() - self.top - self.bottom - 1) / self.depth
            self.pitch = float(np.clip(filling_pitch, self.pitch, 4.4 * em))
        self.edges = start + np.concatenate(([0], np.cumsum(widths)))

    def _column_width(self, word: str) -> float:
        wanted = max(self.node.width() + 2.3 * self.em, self.word.width(word) + self.em)
        return min(wanted, 14 * self.em)

    def _height(self) -> float:
        return self.top + self.depth * self.pitch + self.bottom

    def size(self) -> QSizeF:
        """Of the whole figure."""
        return QSizeF(float(self.edges[-1]), self._height())

    def centre(self, t: int, tag: int) -> QPointF:
        """Of a node, or of the start or the end, where `tag` does not matter."""
        x = self.left + 0.9 * self.em
        if t >= 0:
            x = (self.edges[t] + self.edges[t + 1]) / 2
        row: float = 0
        if 0 <= t < self.length:
            row = self.row_of[t][tag]
        elif self.on_grid:
            row = (min(self.depth, 12) - 1) / 2
        return QPointF(x, self.top + (row + 0.5) * self.pitch)

    def tags_at(self, t: int) -> list[int]:
        """The tags that have a place at a position."""
        if t < self.length:
            return list(self.row_of[t])
        if t == self.length:
            return [self.end.tag]
        return []

    def box(self, cell: Cell) -> QRectF:
        """Of a cell that has a place."""
        return centred_on(self.centre(cell.t, cell.tag), self.node)

    def positions_in(self, view: QRectF) -> range:
        """The columns that reach into the view, or whose links do."""
        first, last = np.searchsorted(self.edges, [view.left(), view.right()]).tolist()
        return range(max(first - 1, 0), min(last + 1, self.length + 1))

    def rows_in(self, view: QRectF) -> range:
        """The rows that may reach into the view."""
        return range(int(view.top() // self.pitch), min(int(view.bottom() // self.pitch) + 1, self.depth))

    def uncovered(self, view: QRectF) -> QRectF:
        """The part of the view that the row labels do not hide."""
        if self.on_grid:
            return view.adjusted(self.left, 0, 0, 0)
        return view
