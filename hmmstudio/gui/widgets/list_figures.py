"""Figures that are long lists: bars, and sentences with their tags. Items are row numbers."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.spans import are_span_tags, spans_of
from hmmstudio.core.notation import percent
from hmmstudio.gui.theme import Theme
from hmmstudio.gui.widgets.drawing import LEFT, RIGHT, Figure, Type, is_right_to_left, pen, rounded

_PAD = 8


class ListFigure(Figure):
    length: int
    row_height: float
    top = 0.0
    width = 560.0

    def fit(self, room: QSizeF | None) -> None:
        self.width = 560.0 if room is None else room.width()

    def size(self) -> QSizeF:
        return QSizeF(self.width, self.top + self.length * self.row_height + 4)

    def sticky(self) -> QSizeF:
        return QSizeF(0, self.top)

    def box_of(self, item: Hashable) -> QRectF:
        return QRectF(0, self.top + cast(int, item) * self.row_height, self.width, self.row_height)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        row = int((point.y() - self.top) // self.row_height)
        return row if point.y() >= view.top() + self.top and row < self.length else None

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        return (
            (0 if item is None else min(max(cast(int, item) + down, 0), self.length - 1))
            if down and self.length
            else None
        )

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        painter.save()
        painter.setClipRect(view.adjusted(0, self.top, 0, 0))
        for row in range(
            int(view.top() // self.row_height),
            min(int((view.bottom() - self.top) // self.row_height) + 1, self.length),
        ):
            if row == self.selected:
                rounded(painter, self.box_of(row), theme.soft)
            self.paint_row(painter, row, self.box_of(row), theme)
        painter.restore()

    @abstractmethod
    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None: ...


class BarsFigure(ListFigure):
    """The last series is the main one: its bar is thickest, and its values are written out."""

    def __init__(
        self,
        title: str,
        labels: Sequence[str],
        series: dict[str, Floats],
        text: Callable[[float], str],
        full: float | None = None,
    ) -> None:
        self.title, self.labels, self.series, self._text, self.length = (
            title,
            labels,
            series,
            text,
            len(labels),
        )
        self._type, self._small, self._bold = Type(0.92), Type(0.85), Type(bold=True)
        self._main = list(series.values())[-1]
        self._full = full or float(self._main[np.isfinite(self._main)].max(initial=0)) or 1.0
        em = self._type.size
        self.row_height, self.top = (
            (1.9 if len(series) == 1 else 2.3) * em,
            (2.4 if len(series) == 1 else 4.1) * em,
        )
        self._label_width = min(self._type.widest(sorted(labels, key=len)[-10:]) + 2, 7 * em)
        texts = [text(value) for value in self._main[:2000].tolist()]
        self._value_width = self._small.widest([text(self._full), *sorted(texts, key=len)[-10:]]) + 2

    def _colour(self, n: int, theme: Theme) -> str:
        return theme.ramp[1] if n == len(self.series) - 1 else (theme.text, theme.faint)[n % 2]

    def describe(self, item: Hashable) -> str:
        name = self.labels[cast(int, item)]
        values = (
            f"{series}: {self._text(float(each[cast(int, item)]))}" for series, each in self.series.items()
        )
        return "\n".join(filter(None, (name, meaning(name), *values)))

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        super().paint(painter, view, theme)
        em, x = self._type.size, float(_PAD)
        self._bold.draw(
            painter, QRectF(x, view.top(), self.width - 2 * x, 2.4 * em), self.title, theme.text, LEFT
        )
        for n, name in enumerate(self.series if len(self.series) > 1 else ()):
            thickness = 0.6 * em if n == len(self.series) - 1 else 0.22 * em
            rounded(
                painter,
                QRectF(x, view.top() + 3 * em - thickness / 2, em, thickness),
                self._colour(n, theme),
                radius=1,
            )
            self._small.draw(
                painter, QRectF(x + em + 4, view.top() + 2.3 * em, 8 * em, 1.4 * em), name, theme.muted, LEFT
            )
            x += 1.8 * em + self._small.width(name)

    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        em = self._type.size
        self._type.draw(
            painter,
            QRectF(_PAD, box.top(), self._label_width, box.height()),
            self.labels[row],
            theme.text,
            RIGHT,
        )
        left, right = 2 * _PAD + self._label_width, self.width - 1.5 * _PAD - self._value_width
        thicknesses = [0.22 * em] * (len(self.series) - 1) + [(0.9 if len(self.series) == 1 else 0.7) * em]
        y = box.center().y() - (sum(thicknesses) + 2 * (len(thicknesses) - 1)) / 2
        for n, (values, thickness) in enumerate(zip(self.series.values(), thicknesses, strict=True)):
            if values[row] > 0:
                rounded(
                    painter,
                    QRectF(left, y, max((right - left) * min(values[row] / self._full, 1), 1.5), thickness),
                    self._colour(n, theme),
                    radius=1.5,
                )
            y += thickness + 2
        self._small.draw(
            painter,
            QRectF(right, box.top(), self.width - right - _PAD, box.height()),
            self._text(float(self._main[row])),
            theme.muted,
            RIGHT,
        )


def scores_figure(confusion: Confusion, beta: float = 1.0, limit: int | None = None) -> BarsFigure:
    scores = confusion.scores(beta)
    series = {"precision": scores.precision, "recall": scores.recall, f"F{beta:g}": scores.f}
    return BarsFigure("Scores per tag", confusion.labels[:limit], series, percent, full=1.0)


class SentencesFigure(ListFigure):
    """Each word with its tag beneath. With `matches`, a concordance: a row a match, aligned on it."""

    _REACH = 40  # tokens to each side; more never fit

    def __init__(
        self,
        corpus: Corpus,
        matches: Ints | None = None,
        match_length: int = 1,
        predicted: Sequence[Column] = (),
    ) -> None:
        self.corpus, self.matches, self.match_length, self._predicted = (
            corpus,
            matches,
            match_length,
            predicted,
        )
        self.length = len(corpus) if matches is None else len(matches)
        self._word, self._bold, self._tag = Type(), Type(bold=True), Type(0.78)
        self._spans = corpus.is_tagged and are_span_tags(corpus.tags.labels)
        self.row_height = (3.4 if corpus.is_tagged else 2.2) * self._word.size

    def position_of(self, row: int) -> int:
        return int(self.corpus.offsets[row] if self.matches is None else self.matches[row])

    def sentence_of(self, row: int) -> int:
        return int(self.corpus.sentence_of(np.array(self.position_of(row))))

    def describe(self, item: Hashable) -> str:
        file, line = self.corpus.place(self.position_of(cast(int, item)))
        text = " ".join(self.corpus.sentence(self.sentence_of(cast(int, item)))[:120])
        return f"{text}\n\n{file}, line {line}\nDouble-click to see its lattice"

    def _tags(self, start: int, stop: int) -> list[str]:
        if not self.corpus.is_tagged:
            return [""] * (stop - start)
        gold = self.corpus.tags.values(start, stop)
        rows = zip(gold, *(each.values(start, stop) for each in self._predicted), strict=True)
        return [tag if set(guesses) <= {tag} else f"{tag} → {' / '.join(guesses)}" for tag, *guesses in rows]

    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        corpus, em, anchor, sentence = (
            self.corpus,
            self._word.size,
            self.position_of(row),
            self.sentence_of(row),
        )
        start, stop = (
            max(int(corpus.offsets[sentence]), anchor - self._REACH),
            min(int(corpus.offsets[sentence + 1]), anchor + self._REACH),
        )
        words, tags = corpus.words.values(start, stop), self._tags(start, stop)
        matched = range(anchor - start, anchor - start + (0 if self.matches is None else self.match_length))
        types = [self._bold if n in matched else self._word for n in range(len(words))]
        widths = [
            min(max(type_.width(word), self._tag.width(tag)), 16 * em) + 0.6 * em
            for type_, word, tag in zip(types, words, tags, strict=True)
        ]
        edges = np.concatenate(([0], np.cumsum(widths)))
        edges += _PAD if self.matches is None else 0.42 * self.width - edges[matched.start]
        if is_right_to_left(words):
            edges = self.width - edges
        for n, (word, tag) in enumerate(zip(words, tags, strict=True)):
            x = min(edges[n], edges[n + 1])
            if x + widths[n] < 0 or x > self.width:
                continue
            if x < 0 or x + widths[n] > self.width:
                self._word.draw(
                    painter,
                    QRectF(0 if x < 0 else self.width - em, box.top() + 0.3 * em, em, 1.6 * em),
                    "…" * bool(min(x + widths[n], self.width - x) > em),
                    theme.muted,
                )
                continue
            types[n].draw(
                painter,
                QRectF(x, box.top() + 0.3 * em, widths[n], 1.6 * em),
                word,
                theme.accent if n in matched else theme.text,
            )
            self._tag.draw(
                painter,
                QRectF(x, box.top() + 1.8 * em, widths[n], 1.1 * em),
                tag,
                theme.accent if n in matched else theme.muted,
            )
        if self._spans:
            spans = spans_of(corpus.tags.ids[start:stop], corpus.tags.labels, np.array([0, stop - start]))
            for first, last in zip(spans.starts, spans.stops, strict=True):
                bracket(painter, edges[first], edges[last], box.top() + 3.05 * em, theme.second)
        painter.fillRect(QRectF(_PAD, box.bottom() - 0.5, self.width - 2 * _PAD, 0.5), QColor(theme.line))


def bracket(painter: QPainter, one: float, other: float, y: float, colour: str) -> None:
    left, right = min(one, other) + 2, max(one, other) - 2
    painter.setPen(pen(colour, 1.2))
    painter.drawLines(
        [QLineF(left, y - 4, left, y), QLineF(left, y, right, y), QLineF(right, y, right, y - 4)]
    )
