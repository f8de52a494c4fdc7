"""The controls that edit a model's tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models import editing
from hmmstudio.core.models.editing import Editable
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.pasting import paste
from hmmstudio.core.notation import parse_number
from hmmstudio.gui.widgets.controls import IconButton, Notice, add_action, button, label, menu_button
from hmmstudio.gui.widgets.layouts import Toolbar
from hmmstudio.gui.widgets.matrix_figure import HEADER, Entry
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.options_form import ask_text
from hmmstudio.gui.workspace import Workspace


class Editor(QWidget):
    def __init__(
        self, workspace: Workspace, matrix: MatrixView, notice: Notice, table: Callable[[], str]
    ) -> None:
        super().__init__()
        self._workspace, self._matrix, self._notice, self._table = workspace, matrix, notice, table
        self.normalise = button(
            "Normalise",
            lambda: self._change(editing.normalised_table, table()),
            hint="Scale each distribution so that it sums to 1",
        )
        self.back = IconButton("undo", "Undo", workspace.undo_edit)
        self.again = IconButton("redo", "Redo", lambda: workspace.undo_edit(redo=True))
        self.more = menu_button("Add or remove", self._fill_menu)
        self.setLayout(
            Toolbar(
                self.more,
                self.normalise,
                self.back,
                self.again,
                label("Select a cell, then type 0.25 or 1/4, or paste.", "muted"),
            )
        )
        matrix.typed.connect(self._open)
        matrix.activated.connect(self._open)
        QShortcut(QKeySequence.StandardKey.Paste, matrix, self.paste).setContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        QShortcut(
            QKeySequence.StandardKey.Delete, matrix, lambda: self._set(self._selected(), "0")
        ).setContext(Qt.ShortcutContext.WidgetShortcut)

    def follow_model(self) -> None:
        entry = self._workspace.entry
        self.back.setEnabled(bool(entry and entry.earlier))
        self.again.setEnabled(bool(entry and entry.undone))

    def _fill_menu(self, menu: QMenu) -> None:
        for title, prompt, edit in (
            ("Add states", "Names", editing.with_states),
            ("Add words", "Words", editing.with_words),
            ("Remove states or words", "Names", editing.without),
        ):
            add_action(
                menu, f"{title}…", partial(ask_text, self, title, prompt, partial(self._apply_names, edit))
            )
        if isinstance(model := self._workspace.model, Hmm):
            add_action(
                menu,
                "End state",
                lambda: self._change(editing.with_end_state, not model.has_end),
                model.has_end,
            )
        add_action(menu, "Paste from a spreadsheet", self.paste)

    def _apply_names(self, edit: Callable[[Any, list[str]], Editable], text: str) -> None:
        self._workspace.edit(edit(self._workspace.model, split_on_spaces(text)))

    def _change(self, edit: Callable[..., Editable], *arguments: object) -> None:
        try:
            if self._matrix.takes_typing:
                self._workspace.edit(edit(self._workspace.model, *arguments))
        except StudioError as error:
            self._notice.say(str(error))

    def _selected(self) -> Entry | None:
        return self._matrix.matrix and self._matrix.matrix.selected  # type: ignore[return-value]

    def _open(self, entry: Entry, key: str = "") -> None:
        if self._matrix.takes_typing and self._matrix.table is not None and HEADER not in entry:
            self._matrix.edit(
                entry,
                key or f"{self._matrix.table.at(*entry):.6g}",
                partial(self._set, entry, move_on=True),
                replace=not key,
            )

    def _set(self, entry: Entry | None, text: str, move_on: bool = False) -> None:
        if entry is None or (figure := self._matrix.matrix) is None:
            return
        if move_on and figure.selected == entry:
            self._matrix.select(figure.following(entry))
        self._change(lambda model: editing.with_entries(model, self._table(), {entry: parse_number(text)}))

    def paste(self) -> None:
        if (figure := self._matrix.matrix) is not None:
            rows, columns = figure.rows.tolist(), figure.columns.tolist()
            row, column = self._selected() or (rows[0], columns[0])
            self._change(
                paste,
                self._table(),
                QApplication.clipboard().text(),
                rows[rows.index(row) :],
                columns[columns.index(column) :],
            )
