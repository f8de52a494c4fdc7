"""Figures that are long lists: bars, and sentences with their tags. Items are row numbers."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.spans import are_span_tags, spans_of
from hmmstudio.core.notation import percent
from hmmstudio.gui.figures.drawing import LEFT, RIGHT, Figure, Type, is_right_to_left, pen, rounded
from hmmstudio.gui.theme import Theme

_PAD = 8
_EXPORT_WIDTH = 560.0


class ListFigure(Figure):
    """`length` rows of equal height, beneath a header of height `top`."""

    length: int
    row_height: float
    top = 0.0
    width = _EXPORT_WIDTH

    def fit(self, room: QSizeF | None) -> None:
        self.width = _EXPORT_WIDTH
        if room is not None:
            self.width = room.width()

    def size(self) -> QSizeF:
        return QSizeF(self.width, self.top + self.length * self.row_height + 4)

    def sticky(self) -> QSizeF:
        return QSizeF(0, self.top)

    def box_of(self, item: Hashable) -> QRectF:
        return QRectF(0, self.top + cast(int, item) * self.row_height, self.width, self.row_height)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        row = int((point.y() - self.top) // self.row_height)
        if point.y() < view.top() + self.top or row >= self.length:
            return None
        return row

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        if not down or not self.length:
            return None
        if item is None:
            return 0
        return min(max(cast(int, item) + down, 0), self.length - 1)

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        first = int(view.top() // self.row_height)
        last = int((view.bottom() - self.top) // self.row_height)
        painter.save()
        painter.setClipRect(view.adjusted(0, self.top, 0, 0))
        for row in range(first, min(last + 1, self.length)):
            if row == self.selected:
                rounded(painter, self.box_of(row), theme.soft)
            self.paint_row(painter, row, self.box_of(row), theme)
        painter.restore()

    @abstractmethod
    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        """Paint one row into its box."""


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
        """Each series is (labels,). `text` writes a value, and `full` is the value of a full-length bar."""
        self.title = title
        self.labels = labels
        self.series = series
        self.length = len(labels)
        self._text = text
        self._type = Type(0.92)
        self._small = Type(0.85)
        self._bold = Type(bold=True)
        self._main = list(series.values())[-1]
        self._full = full or float(self._main[np.isfinite(self._main)].max(initial=0)) or 1.0

        em = self._type.size
        if len(series) == 1:
            self.row_height = 1.9 * em
            self.top = 2.4 * em
            self._thicknesses = [0.9 * em]
        else:
            self.row_height = 2.3 * em
            self.top = 4.1 * em
            self._thicknesses = [0.22 * em] * (len(series) - 1) + [0.7 * em]
        self._label_width = min(self._type.widest(sorted(labels, key=len)[-10:]) + 2, 7 * em)
        texts = [text(value) for value in self._main[:2000].tolist()]
        self._value_width = self._small.widest([text(self._full), *sorted(texts, key=len)[-10:]]) + 2

    def _colours(self, theme: Theme) -> list[str]:
        """One for each series."""
        thin = [theme.text, theme.faint] * len(self.series)
        return [*thin[: len(self.series) - 1], theme.ramp[1]]

    def describe(self, item: Hashable) -> str:
        row = cast(int, item)
        lines = [self.labels[row], meaning(self.labels[row])]
        for name, values in self.series.items():
            lines.append(f"{name}: {self._text(float(values[row]))}")
        return "\n".join(filter(None, lines))

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        super().paint(painter, view, theme)
        box = QRectF(_PAD, view.top(), self.width - 2 * _PAD, 2.4 * self._type.size)
        self._bold.draw(painter, box, self.title, theme.text, LEFT)
        if len(self.series) > 1:
            self._paint_key(painter, view.top(), theme)

    def _paint_key(self, painter: QPainter, top: float, theme: Theme) -> None:
        em = self._type.size
        x = float(_PAD)
        for name, colour, bar in zip(self.series, self._colours(theme), self._thicknesses, strict=True):
            thickness = min(bar, 0.6 * em)
            rounded(painter, QRectF(x, top + 3 * em - thickness / 2, em, thickness), colour, radius=1)
            self._small.draw(
                painter, QRectF(x + em + 4, top + 2.3 * em, 8 * em, 1.4 * em), name, theme.muted, LEFT
            )
            x += 1.8 * em + self._small.width(name)

    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        place = QRectF(_PAD, box.top(), self._label_width, box.height())
        self._type.draw(painter, place, self.labels[row], theme.text, RIGHT)

        left = 2 * _PAD + self._label_width
        right = self.width - 1.5 * _PAD - self._value_width
        y = box.center().y() - (sum(self._thicknesses) + 2 * (len(self.series) - 1)) / 2
        bars = zip(self.series.values(), self._colours(theme), self._thicknesses, strict=True)
        for values, colour, thickness in bars:
            if values[row] > 0:
                length = max((right - left) * min(values[row] / self._full, 1), 1.5)
                rounded(painter, QRectF(left, y, length, thickness), colour, radius=1.5)
            y += thickness + 2

        place = QRectF(right, box.top(), self.width - right - _PAD, box.height())
        self._small.draw(painter, place, self._text(float(self._main[row])), theme.muted, RIGHT)


def scores_figure(confusion: Confusion, beta: float = 1.0, limit: int | None = None) -> BarsFigure:
    """Precision, recall and F of the first `limit` tags."""
    scores = confusion.scores(beta)
    series = {"precision": scores.precision, "recall": scores.recall, f"F{beta:g}": scores.f}
    return BarsFigure("Scores per tag", confusion.labels[:limit], series, percent, full=1.0)


class _Token(NamedTuple):
    word: str
    tag: str
    is_match: bool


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
        """`matches` are token positions in the corpus. `predicted` tags show where they are not gold."""
        self.corpus = corpus
        self.matches = matches
        self.match_length = match_length
        self._predicted = predicted
        self._word = Type()
        self._bold = Type(bold=True)
        self._tag = Type(0.78)
        self._em = self._word.size
        self._has_spans = corpus.is_tagged and are_span_tags(corpus.tags.labels)
        self.length = len(corpus)
        if matches is not None:
            self.length = len(matches)
        self.row_height = 2.2 * self._em
        if corpus.is_tagged:
            self.row_height = 3.4 * self._em

    def position_of(self, row: int) -> int:
        """Where in the corpus the row's match, or else its sentence, starts."""
        if self.matches is None:
            return int(self.corpus.offsets[row])
        return int(self.matches[row])

    def sentence_of(self, row: int) -> int:
        """The number of the row's sentence in the corpus."""
        return int(self.corpus.sentence_of(np.array(self.position_of(row))))

    def describe(self, item: Hashable) -> str:
        row = cast(int, item)
        file, line = self.corpus.place(self.position_of(row))
        text = " ".join(self.corpus.sentence(self.sentence_of(row))[:120])
        return f"{text}\n\n{file}, line {line}\nDouble-click to see its lattice"

    def _tags(self, start: int, stop: int) -> list[str]:
        if not self.corpus.is_tagged:
            return [""] * (stop - start)
        predictions = [column.values(start, stop) for column in self._predicted]
        texts = []
        for gold, *guesses in zip(self.corpus.tags.values(start, stop), *predictions, strict=True):
            if set(guesses) <= {gold}:
                texts.append(gold)
            else:
                texts.append(f"{gold} → {' / '.join(guesses)}")
        return texts

    def _tokens(self, start: int, stop: int, anchor: int) -> list[_Token]:
        words = self.corpus.words.values(start, stop)
        tokens = []
        for position, word, tag in zip(range(start, stop), words, self._tags(start, stop), strict=True):
            is_match = self.matches is not None and anchor <= position < anchor + self.match_length
            tokens.append(_Token(word, tag, is_match))
        return tokens

    def _type_of(self, token: _Token) -> Type:
        if token.is_match:
            return self._bold
        return self._word

    def _width_of(self, token: _Token) -> float:
        width = max(self._type_of(token).width(token.word), self._tag.width(token.tag))
        return min(width, 16 * self._em) + 0.6 * self._em

    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        corpus = self.corpus
        anchor = self.position_of(row)
        sentence = self.sentence_of(row)
        start = max(int(corpus.offsets[sentence]), anchor - self._REACH)
        stop = min(int(corpus.offsets[sentence + 1]), anchor + self._REACH)
        tokens = self._tokens(start, stop, anchor)

        widths = [self._width_of(token) for token in tokens]
        edges = np.concatenate(([0], np.cumsum(widths)))
        if self.matches is None:
            edges += _PAD
        else:
            edges += 0.42 * self.width - edges[anchor - start]
        if is_right_to_left(token.word for token in tokens):
            edges = self.width - edges

        for n, token in enumerate(tokens):
            place = QRectF(min(edges[n], edges[n + 1]), box.top(), widths[n], box.height())
            if place.left() >= 0 and place.right() <= self.width:
                self._paint_token(painter, token, place, theme)
            else:
                self._paint_ellipsis(painter, place, theme)
        if self._has_spans:
            spans = spans_of(corpus.tags.ids[start:stop], corpus.tags.labels, np.array([0, stop - start]))
            for first, last in zip(spans.starts, spans.stops, strict=True):
                bracket(painter, edges[first], edges[last], box.top() + 3.05 * self._em, theme.second)
        painter.fillRect(QRectF(_PAD, box.bottom() - 0.5, self.width - 2 * _PAD, 0.5), QColor(theme.line))

    def _paint_token(self, painter: QPainter, token: _Token, box: QRectF, theme: Theme) -> None:
        em = self._em
        word_colour = theme.text
        tag_colour = theme.muted
        if token.is_match:
            word_colour = theme.accent
            tag_colour = theme.accent
        place = QRectF(box.left(), box.top() + 0.3 * em, box.width(), 1.6 * em)
        self._type_of(token).draw(painter, place, token.word, word_colour)
        place = QRectF(box.left(), box.top() + 1.8 * em, box.width(), 1.1 * em)
        self._tag.draw(painter, place, token.tag, tag_colour)

    def _paint_ellipsis(self, painter: QPainter, box: QRectF, theme: Theme) -> None:
        """In place of a token that an edge would cut, if there is room."""
        em = self._em
        if min(box.right(), self.width - box.left()) <= em:
            return
        x = self.width - em
        if box.left() < 0:
            x = 0
        self._word.draw(painter, QRectF(x, box.top() + 0.3 * em, em, 1.6 * em), "…", theme.muted)


def bracket(painter: QPainter, one: float, other: float, y: float, colour: str) -> None:
    """Underlines a span between two x coordinates, in either order."""
    left = min(one, other) + 2
    right = max(one, other) - 2
    painter.setPen(pen(colour, 1.2))
    painter.drawLines(
        [QLineF(left, y - 4, left, y), QLineF(left, y, right, y), QLineF(right, y, right, y - 4)]
    )
