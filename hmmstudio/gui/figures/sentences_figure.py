"""Sentences with their tags, or a concordance. One token may have the cursor, for labelling."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import UNTAGGED, Corpus
from hmmstudio.core.evaluation.spans import are_span_tags, spans_of
from hmmstudio.gui.figures.drawing import Type, is_right_to_left, pen, rounded
from hmmstudio.gui.figures.list_figures import PAD, ListFigure, bracket
from hmmstudio.gui.theme import Theme


class Tagging(NamedTuple):
    label: str | None  # None for a token that is not tagged yet
    guess: str | None = None


class _Token(NamedTuple):
    word: str
    tag: str
    is_match: bool
    is_guess: bool


class _Row(NamedTuple):
    start: int  # the position of its first token
    tokens: list[_Token]
    edges: Floats  # (tokens + 1,); they fall in a right-to-left sentence


class SentencesFigure(ListFigure):
    """Each word with its tag beneath. With `matches`, a concordance: a row a match, aligned on it."""

    _REACH = 40  # tokens to each side; more never fit

    def __init__(
        self,
        corpus: Corpus,
        matches: Ints | None = None,
        match_length: int = 1,
        predicted: Sequence[Column] = (),
        with_tags: bool = False,
    ) -> None:
        """`matches` are token positions in the corpus. `predicted` tags show where they are not gold.

        `with_tags` leaves room for tags, though the corpus has none yet.
        """
        self.cursor: int | None = None  # a token's position, in the selected row
        self.live_tags: Callable[[int, int], list[Tagging] | None] = lambda start, stop: (
            None
        )  # newer than the corpus's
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
        if corpus.is_tagged or with_tags:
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
        return f"{text}\n\n{file}, line {line}\nClick a tag to change it. Double-click for the lattice"

    @property
    def selected_row(self) -> int | None:
        return cast(int | None, self.selected)

    def _bounds(self, row: int) -> range:
        """The positions of the row's sentence."""
        sentence = self.sentence_of(row)
        return range(self.corpus.offsets[sentence], self.corpus.offsets[sentence + 1])

    def has_cursor(self, row: int) -> bool:
        """Whether the cursor is in the row's sentence."""
        return self.cursor in self._bounds(row)

    def step_from_cursor(self, across: int, down: int) -> tuple[int, int] | None:
        """The row and the position that an arrow key leads to."""
        row = self.selected_row
        if row is None or self.cursor is None:
            return None
        if down:
            return self._start_of(row + down)
        bounds = self._bounds(row)
        if is_right_to_left(self.corpus.words.values(bounds.start, bounds.stop)):
            across = -across
        if self.cursor + across in bounds:
            return row, self.cursor + across
        return None

    def after_cursor(self) -> tuple[int, int] | None:
        """The next token to label: in a concordance, the next match."""
        row = self.selected_row
        if row is None or self.cursor is None:
            return None
        if self.matches is None and self.cursor + 1 in self._bounds(row):
            return row, self.cursor + 1
        return self._start_of(row + 1)

    def _start_of(self, row: int) -> tuple[int, int] | None:
        if not 0 <= row < self.length:
            return None
        return row, self.position_of(row)

    def tag_at(self, row: int, point: QPointF) -> int | None:
        """The position of the token whose tag is under the point."""
        if point.y() < self.box_of(row).top() + 1.8 * self._em and self.cursor is None:
            return None
        start, _, edges = self._row(row)
        beyond = (edges > point.x()).astype(int)
        return next((start + int(n) for n in np.flatnonzero(np.diff(beyond))), None)

    def _taggings(self, start: int, stop: int) -> list[Tagging]:
        if (live := self.live_tags(start, stop)) is not None:
            return live
        if not self.corpus.is_tagged:
            return [Tagging(None)] * (stop - start)
        known: dict[str, str | None] = {UNTAGGED: None}
        return [Tagging(known.get(tag, tag)) for tag in self.corpus.tags.values(start, stop)]

    def _tag_text(self, tagging: Tagging, position: int) -> str:
        """Brackets mark a guess, so that it differs from a label in more than its colour."""
        if tagging.label is None and tagging.guess is not None:
            return f"({tagging.guess})"
        predictions = [column.labels[column.ids[position]] for column in self._predicted]
        if set(predictions) <= {tagging.label}:
            return tagging.label or ""
        return f"{tagging.label or UNTAGGED} → {' / '.join(predictions)}"

    def _tokens(self, start: int, stop: int, anchor: int) -> list[_Token]:
        words = self.corpus.words.values(start, stop)
        tokens = []
        for position, word, tagging in zip(
            range(start, stop), words, self._taggings(start, stop), strict=True
        ):
            is_match = self.matches is not None and anchor <= position < anchor + self.match_length
            tokens.append(_Token(word, self._tag_text(tagging, position), is_match, tagging.label is None))
        return tokens

    def _type_of(self, token: _Token) -> Type:
        if token.is_match:
            return self._bold
        return self._word

    def _width_of(self, token: _Token) -> float:
        width = max(self._type_of(token).width(token.word), self._tag.width(token.tag))
        return min(width, 16 * self._em) + 0.6 * self._em

    def _row(self, row: int) -> _Row:
        anchor = self.position_of(row)
        centre = anchor
        if row == self.selected and self.cursor is not None and self.has_cursor(row):
            centre = self.cursor
        bounds = self._bounds(row)
        start = max(bounds.start, centre - self._REACH)
        tokens = self._tokens(start, min(bounds.stop, centre + self._REACH), anchor)
        edges = np.concatenate(([0], np.cumsum([self._width_of(token) for token in tokens])))
        if self.matches is None:
            edges += PAD
        else:
            edges += 0.42 * self.width - edges[np.clip(anchor - start, 0, len(tokens))]
        if centre != anchor:  # the row slides, so that the cursor stays in view
            edges -= max(edges[centre - start + 1] - 0.8 * self.width, 0)
            edges += max(PAD - edges[centre - start], 0)
        if is_right_to_left(token.word for token in tokens):
            edges = self.width - edges
        return _Row(start, tokens, edges)

    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        start, tokens, edges = self._row(row)
        for n, token in enumerate(tokens):
            place = QRectF(min(edges[n], edges[n + 1]), box.top(), abs(edges[n + 1] - edges[n]), box.height())
            if row == self.selected and start + n == self.cursor:
                rounded(painter, place.adjusted(0, 3, 0, -3), theme.surface, pen(theme.accent, 1.6))
            if place.left() >= 0 and place.right() <= self.width:
                self._paint_token(painter, token, place, theme)
            else:
                self._paint_ellipsis(painter, place, theme)
        if self._has_spans:
            tags = self.corpus.tags
            spans = spans_of(tags.ids[start : start + len(tokens)], tags.labels, np.array([0, len(tokens)]))
            for first, last in zip(spans.starts, spans.stops, strict=True):
                bracket(painter, edges[first], edges[last], box.top() + 3.05 * self._em, theme.second)
        painter.fillRect(QRectF(PAD, box.bottom() - 0.5, self.width - 2 * PAD, 0.5), QColor(theme.line))

    def _paint_token(self, painter: QPainter, token: _Token, box: QRectF, theme: Theme) -> None:
        em = self._em
        word_colour = theme.text
        tag_colour = theme.muted
        if token.is_match:
            word_colour = theme.accent
            tag_colour = theme.accent
        if token.is_guess:
            tag_colour = theme.second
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
