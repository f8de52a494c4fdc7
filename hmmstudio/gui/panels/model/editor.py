"""The controls that edit a model's tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models import editing
from hmmstudio.core.models.editing import Editable
from hmmstudio.core.models.pasting import paste
from hmmstudio.core.notation import parse_number
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.matrix_figure import HEADER, Entry
from hmmstudio.gui.widgets.controls import IconButton, Notice, add_action, button, label, menu_button
from hmmstudio.gui.widgets.layouts import Toolbar
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.options_form import ask_text

Edit = Callable[[Any], Editable]
_NAMED_EDITS = (
    ("Add states", "Names", editing.with_states),
    ("Add words", "Words", editing.with_words),
    ("Remove states or words", "Names", editing.without),
)


class Editor(QWidget):
    """An edit goes to the model whose table was on show when it began, whichever is chosen by its end."""

    def __init__(self, controller: Controller, matrix: MatrixView, notice: Notice) -> None:
        super().__init__()
        self._workspace = controller.workspace
        self._matrix = matrix
        self._notice = notice
        self._key = ""
        self._table = ""
        self._is_turned = False
        self.normalise = button(
            "Normalise",
            self._normalise,
            hint="Divide the probabilities by their total, so that they sum to 1",
        )
        self.back = IconButton("undo", "Undo", controller.undo)
        self.again = IconButton("redo", "Redo", controller.redo)
        self.more = menu_button("Add or remove", self._fill_menu)
        hint = label("Select a cell, then type 0.25 or 1/4, or paste.", "muted")
        self.setLayout(Toolbar(self.more, self.normalise, self.back, self.again, hint))
        matrix.typed.connect(self._open)
        matrix.activated.connect(self._open)
        controller.modified.connect(self._show_history)
        keys = {QKeySequence.StandardKey.Paste: self.paste, QKeySequence.StandardKey.Delete: self._clear_cell}
        for key, handler in keys.items():
            QShortcut(key, matrix, handler).setContext(Qt.ShortcutContext.WidgetShortcut)

    def follow(self, key: str, table: str, is_turned: bool) -> None:
        """The matrix now shows this table of the model with this key, perhaps with its rows as columns."""
        self._is_turned = is_turned
        self._key = key
        self._table = table
        self._show_history()

    def in_model(self, shown: Entry) -> Entry:
        """Where a cell on show is in the model's own table."""
        row, column = map(int, shown)
        if self._is_turned:
            return column, row
        return row, column

    def _show_history(self) -> None:
        self.back.setEnabled(self._workspace.history.undoes(self._key))
        self.again.setEnabled(self._workspace.history.redoes(self._key))

    def _apply(self, key: str, title: str, edit: Edit) -> None:
        named = self._workspace.find_model(key)
        if named is not None and named.editable:
            self._workspace.change(title, replace(named, model=edit(named.model)))

    def _try(self, key: str, title: str, edit: Edit) -> None:
        try:
            if self._matrix.takes_typing:
                self._apply(key, title, edit)
        except StudioError as error:
            self._notice.say(str(error))

    def _fill_menu(self, menu: QMenu) -> None:
        for title, prompt, edit in _NAMED_EDITS:
            apply = partial(self._apply_names, self._key, title, edit)
            add_action(menu, f"{title}…", partial(ask_text, self, title, prompt, apply))
        model = self._workspace.model
        if model is not None and model.end_is_optional:
            add_action(menu, "End state", partial(self._set_end_state, not model.has_end), model.has_end)
        add_action(menu, "Paste from a spreadsheet", self.paste)

    def _apply_names(
        self, key: str, title: str, edit: Callable[[Any, list[str]], Editable], text: str
    ) -> None:
        self._apply(key, title, lambda model: edit(model, split_on_spaces(text)))

    def _set_end_state(self, wanted: bool) -> None:
        self._try(self._key, "End state", lambda model: model.with_end_state(wanted))

    def _normalise(self) -> None:
        self._try(self._key, "Normalise", lambda model: model.normalised(self._table))

    def _selected(self) -> Entry | None:
        figure = self._matrix.matrix
        if figure is None or not isinstance(figure.selected, tuple):
            return None
        return figure.selected

    def _open(self, entry: Entry, typed: str = "") -> None:
        table = self._matrix.table
        if self._matrix.takes_typing and table is not None and HEADER not in entry:
            entered = partial(self._enter, self._key, self._table, entry)
            self._matrix.edit(entry, typed or f"{table.at(*entry):.6g}", entered, replace=not typed)

    def _enter(self, key: str, table: str, entry: Entry, text: str) -> None:
        figure = self._matrix.matrix
        if figure is not None and figure.selected == entry:
            self._matrix.select(figure.following(entry))
        self._set(key, table, entry, text)

    def _clear_cell(self) -> None:
        if (entry := self._selected()) is not None:
            self._set(self._key, self._table, entry, "0")

    def _set(self, key: str, table: str, shown: Entry, text: str) -> None:
        entry = self.in_model(shown)
        self._try(
            key,
            "Type a probability",
            lambda model: editing.with_entries(model, table, {entry: parse_number(text)}),
        )

    def paste(self) -> None:
        """From the selected cell, down and to the right, in the order on show."""
        if (figure := self._matrix.matrix) is None:
            return
        rows = figure.rows.tolist()
        columns = figure.columns.tolist()
        row, column = self._selected() or (rows[0], columns[0])
        rows = rows[rows.index(row) :]
        columns = columns[columns.index(column) :]
        text = QApplication.clipboard().text()
        self._try(
            self._key, "Paste", lambda model: paste(model, self._table, text, rows, columns, self._is_turned)
        )
