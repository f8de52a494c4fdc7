"""Sentences, or tokens in their context, in which any token can be given a tag."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import UNTAGGED
from hmmstudio.core.notation import plural
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.sentences_figure import SentencesFigure, Tagging
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import IconButton, button, key_name, label
from hmmstudio.gui.widgets.layouts import column, holder, row
from hmmstudio.gui.widgets.tag_bar import TagBar
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.labels import same_sentences
from hmmstudio.workspace.token_explanations import explain_token
from hmmstudio.workspace.views import DecodeView

_KEYS = "Enter accepts and moves on  ·  arrows move  ·  Delete clears  ·  guesses are in (brackets)"
_NOT_HERE = "This sentence is not in the chosen corpus, or shows another of its tag columns, so it cannot be labelled here."
_EXPLAINING_PAUSE = 0.25  # seconds; a quick typist has moved on by then


class _List(Canvas):
    tag_clicked = Signal(int, int)  # the row, and the token's position
    tag_typed = Signal(str)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        row = self.item_at(event.position())
        if isinstance(self.figure, SentencesFigure) and isinstance(row, int):
            position = self.figure.tag_at(row, self.in_figure(event.position()))
            if position is not None and event.button() == Qt.MouseButton.LeftButton:
                self.tag_clicked.emit(row, position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F2 or event.text().isalpha():
            self.tag_typed.emit(event.text())
        else:
            super().keyPressEvent(event)


class TokenList(QWidget):
    """What it lists may be any part, or an older revision, of the chosen corpus. Its tags are always the latest."""

    moved = Signal(int)  # the row that the cursor is now in

    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__()
        self._controller = controller
        self._workspace = controller.workspace
        self._sentences: Ints | None = None  # for each listed one, its number in the chosen corpus
        self.rival = ""  # a model to decode beside the chosen one
        self.canvas = _List(name)
        self.canvas.tag_clicked.connect(self.put_cursor)
        self.canvas.selected.connect(self._bring_cursor)
        self.canvas.tag_typed.connect(self.start_labelling)
        self.canvas.activated.connect(self.open_lattice)
        self.bar = TagBar()
        self.bar.accepted.connect(self._accept)
        self.bar.cleared.connect(partial(self._label_cursor, UNTAGGED))
        self.bar.stepped.connect(self._step)
        self.bar.dismissed.connect(self.stop_labelling)
        self.hint = label(_KEYS, "caption", wrap=True)
        self.every_match = button(
            "", self._accept_for_all, "link", f"With the marked tag ({key_name('Shift+Return')})"
        )
        self.close_button = IconButton("close", "Stop labelling", self.stop_labelling)
        footer = row(self.hint, self.every_match, self.close_button, grow=self.hint)
        self.editor = holder(column(self.bar, footer, margin=4, spacing=2))
        self.editor.hide()
        self.setLayout(column(self.canvas, self.editor, grow=self.canvas, spacing=0))
        controller.labels_changed.connect(self._show_tags)
        controller.retrainer.finished.connect(self._show_tags)

    @property
    def figure(self) -> SentencesFigure | None:
        if isinstance(self.canvas.figure, SentencesFigure):
            return self.canvas.figure
        return None

    def show_figure(self, figure: SentencesFigure, keep_place: bool = False) -> None:
        self.stop_labelling()
        self._sentences = None
        figure.live_tags = partial(self._live_tags, figure)
        self.canvas.show_figure(figure, keep_place)
        if (dataset := self._workspace.dataset) is not None and dataset.is_partly_tagged:
            self._controller.retrainer.catch_up()

    def show_message(self, message: str) -> None:
        self.stop_labelling()
        self.canvas.show_message(message)

    def _in_corpus(self, figure: SentencesFigure, dataset: Dataset, positions: Ints) -> Ints:
        """Where these listed tokens are in the chosen corpus; -1 for one that is not."""
        if figure.corpus.tag_column not in (None, dataset.corpus.tag_column):
            return np.full(len(positions), -1)
        if self._sentences is None:
            self._sentences = same_sentences(figure.corpus, dataset.corpus)
        listed = figure.corpus.sentence_of(positions)
        there = self._sentences[listed]
        found = dataset.corpus.offsets.take(there, mode="clip") + positions - figure.corpus.offsets[listed]
        return np.where((there >= 0) & (found < dataset.corpus.tokens), found, -1)

    def _live_tags(self, figure: SentencesFigure, start: int, stop: int) -> list[Tagging] | None:
        dataset = self._workspace.dataset
        if dataset is None or not (len(dataset.labels) or dataset.is_partly_tagged):
            return None
        first, last = self._in_corpus(figure, dataset, np.array([start, stop - 1])).tolist()
        if min(first, last) < 0:
            return None
        labels = dataset.tags_from(first, last + 1)
        return list(map(Tagging, labels, self.guesses_from(first, last + 1)))

    def guesses_from(self, start: int, stop: int) -> list[str | None]:
        """The tagger's, for these tokens of the chosen corpus."""
        latest = self._controller.retrainer.latest
        if latest is None or latest.guesses is None:
            return [None] * (stop - start)
        return list(latest.guesses.tags.values(start, stop))

    def proposal_at(self, position: int) -> str | None:
        """What Enter accepts if nothing is typed."""
        dataset = self._workspace.dataset
        return (dataset and dataset.tag_at(position)) or self.guesses_from(position, position + 1)[0]

    @property
    def cursor_position(self) -> int | None:
        """In the chosen corpus."""
        figure = self.figure
        dataset = self._workspace.dataset
        if figure is None or figure.cursor is None or dataset is None:
            return None
        position = int(self._in_corpus(figure, dataset, np.array([figure.cursor]))[0])
        if position < 0:
            return None
        return position

    def start_labelling(self, typed: str = "") -> None:
        if (figure := self.figure) is not None:
            row = figure.selected_row or 0
            self.put_cursor(row, figure.position_of(row))
            self.bar.field.setText(typed)

    def put_cursor(self, row: int, position: int, take_focus: bool = True) -> None:
        if (figure := self.figure) is None:
            return
        figure.cursor = position
        if self.cursor_position is None:
            self.stop_labelling()
            self._controller.announced.emit(_NOT_HERE)
            return
        self.every_match.setText(f"Tag all {plural(figure.length, 'match')}")
        self.every_match.setVisible(self.offers_every_match)
        self.editor.show()
        self.hold()
        if take_focus:
            self.bar.setFocus()
        self._show_tags()
        self.canvas.reveal(min(row + 2, figure.length - 1))
        self.canvas.select(row, announce=True)
        self.moved.emit(row)
        self.explain()

    def _bring_cursor(self, row: int) -> None:
        """Or Enter would label a token in a row that is no longer marked."""
        figure = self.figure
        if figure is not None and figure.cursor is not None and not figure.has_cursor(row):
            self.put_cursor(row, figure.position_of(row))

    @property
    def offers_every_match(self) -> bool:
        return self.figure is not None and self.figure.matches is not None and self.figure.length > 1

    def hold(self) -> None:
        self._controller.retrainer.hold(self)

    def stop_labelling(self) -> None:
        if self.figure is not None:
            self.figure.cursor = None
        if self.bar.field.hasFocus():
            self.canvas.setFocus()
        self.bar.field.clear()
        self.editor.hide()
        self.canvas.viewport().update()
        self._controller.retrainer.release_soon(self)

    def hideEvent(self, event: QHideEvent) -> None:
        self._controller.retrainer.release_soon(self)

    def _show_tags(self) -> None:
        self.canvas.viewport().update()
        dataset = self._workspace.dataset
        if dataset is not None and (position := self.cursor_position) is not None:
            self.bar.offer(dataset.tags_on_offer(), self.proposal_at(position))

    def explain(self) -> None:
        """Why the tagger would tag the token under the cursor as it does."""
        dataset = self._workspace.dataset
        model = self._workspace.model
        if (latest := self._controller.retrainer.latest) is not None and latest.automatic is not None:
            model = latest.automatic.model
        elif dataset is not None and not dataset.corpus.labelled_tokens:
            self._controller.explain(
                None
            )  # the chosen model is of another text, and perhaps another language
            return
        if dataset is not None and model is not None and (position := self.cursor_position) is not None:
            explain = partial(explain_token, model, dataset.corpus, position)
            self._controller.explain_later(explain, pause=_EXPLAINING_PAUSE)

    def _step(self, across: int, down: int) -> None:
        figure = self.figure
        if figure is not None and (target := figure.step_from_cursor(across, down)) is not None:
            self.put_cursor(*target)

    def _label_cursor(self, tag: str) -> None:
        if (position := self.cursor_position) is not None:
            self.label([position], tag)

    def label(self, positions: list[int], tag: str) -> None:
        self._controller.label(positions, tag)

    def _accept(self, tag: str, for_all: bool) -> None:
        if for_all and self.offers_every_match:
            self._label_matches(tag)
            return
        self._label_cursor(tag)
        if self.figure is not None and (target := self.figure.after_cursor()) is not None:
            self.put_cursor(*target)

    def _accept_for_all(self) -> None:
        if (tag := self.bar.marked) is None:
            self._controller.announced.emit("Type the tag's first letters, and then tag them all.")
        else:
            self.bar.field.clear()
            self._label_matches(tag)

    def _label_matches(self, tag: str) -> None:
        """In a match of several tokens, the one in the cursor's place."""
        figure = self.figure
        dataset = self._workspace.dataset
        if figure is None or figure.matches is None or figure.cursor is None or dataset is None:
            return
        place = figure.cursor - figure.position_of(figure.selected_row or 0)
        if not 0 <= place < figure.match_length:
            self._controller.announced.emit("Move to a token of the match itself, and then tag them all.")
            return
        positions = self._in_corpus(figure, dataset, figure.matches + place)
        self.label(positions[positions >= 0].tolist(), tag)
        self._controller.announced.emit(f"Tagged {plural(int((positions >= 0).sum()), 'token')} as {tag}.")

    def open_lattice(self, row: int) -> None:
        if (figure := self.figure) is not None:
            self._controller.go_to(DecodeView.of_token(figure.corpus, figure.position_of(row), self.rival))
