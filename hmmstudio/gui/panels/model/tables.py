"""A model's tables, as heat maps."""

from typing import Any

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.core.table import Table
from hmmstudio.gui.exporting import Exportable, matrix_export
from hmmstudio.gui.panels.model.editor import Editor
from hmmstudio.gui.panels.panel import NO_MODEL, Panel, State
from hmmstudio.gui.widgets.controls import Choice, Segments, search_field
from hmmstudio.gui.widgets.layouts import card, column, toolbar
from hmmstudio.gui.widgets.matrix_figure import HEADER, Entry, MatrixStyle
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.workspace import Workspace

_FORMS = {"counts": "Counts", "probabilities": "Probabilities", "logs": "Logs"}
_SORTS = {"model": "Commonest first", "name": "By name"}


def _prepared(model: Tagger, name: str, form: str, base: float, sort: str) -> tuple[Table, Ints, Ints]:
    table = model.tables()[f"{name}-counts" if form == "counts" else name]()
    rows, columns = (
        _by_name(labels) if sort == "name" else np.arange(len(labels))
        for labels in (table.row_labels, table.column_labels)
    )
    if table.row_title == "word" and sort == "model":
        counts = model.vocabulary.counts
        rows = np.append(np.argsort(-counts, kind="stable"), np.arange(len(counts), table.shape[0]))
    table = table.as_logs(base) if form == "logs" else table
    _ = table.extent
    return table, rows, columns


def _by_name(labels: Any) -> Ints:
    keys = [
        ({"(start)": 0, "(end)": 2, "(unknown word)": 2}.get(label, 1), label.casefold()) for label in labels
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def _located(table: Table, wanted: Any) -> Entry | None:
    """A cell named by its row's and column's numbers, or by their labels."""
    match wanted:
        case [int(down), int(across)] if 0 <= down < table.shape[0] and 0 <= across < table.shape[1]:
            return down, across
        case [str(row), str(column)] if row in table.row_labels and column in table.column_labels:
            return table.row_labels.index(row), table.column_labels.index(column)
    return None


class TablesPage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "tables")
        self.table_name, self._wanted_form = "transition", "probabilities"
        self._wanted_entry: Any = None
        self._shown: Tagger | None = None
        self.form, self.sort = Segments("Numbers", _FORMS), Choice("Order", _SORTS)
        self.form.chosen.connect(lambda form: self.restore({"form": form}))
        self.sort.chosen.connect(self.invalidate)
        self.group, self._wanted_group = Choice("Rows"), None
        self.group.chosen.connect(lambda group: self.restore({"group": group}))
        self.matrix = MatrixView("Table")
        self.search = search_field("Find tags or words", lambda: self.matrix.narrow(self.search.text()))
        self.editor = Editor(workspace, self.matrix, self.notice, lambda: self.table_name)
        self.matrix.selected.connect(self._explain)
        workspace.base_changed.connect(self.invalidate)
        shown = card(self.matrix)
        bar = toolbar(
            self.form, self.search, self.group, self.sort, self.matrix.zoom_buttons(), grow=self.search
        )
        self.setLayout(column(bar, self.editor, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.matrix.show_message(message)

    def refresh(self) -> None:
        entry = self.workspace.entry
        self.editor.setVisible(bool(entry and entry.editable))
        if entry is None:
            return self.clear(NO_MODEL)
        self.editor.follow_model()
        if self.table_name not in entry.model.tables():
            self.table_name = next(iter(entry.model.tables()))
        model, name, has_logs = entry.model, self.table_name, not self.table_name.endswith("weights")
        offered = {"counts": f"{name}-counts" in model.tables(), "probabilities": True, "logs": has_logs}
        self.form.set_choices({**_FORMS, "probabilities": "Probabilities" if has_logs else "Weights"})
        for each, available in offered.items():
            self.form.buttons[each].setEnabled(available)
        self.form.set_value(self._wanted_form if offered.get(self._wanted_form) else "probabilities")
        self.matrix.takes_typing = entry.editable and self.form.value == "probabilities"
        self.editor.setEnabled(self.matrix.takes_typing)
        settings = self.form.value, self.workspace.base or LOG_BASES["ln"], self.sort.value
        return self.compute(
            lambda: _prepared(model, name, *settings), lambda result: self._show(model, *result)
        )

    def _show(self, model: Tagger, table: Table, rows: Ints, columns: Ints) -> None:
        is_edit, self._shown = self._shown is not model and self.matrix.hasFocus(), model
        rows = self._in_group(table, rows)
        self.matrix.show_table(table, MatrixStyle(check_sums=table.unit == "probability"), rows, columns)
        wanted, self._wanted_entry = self._wanted_entry, None
        if entry := _located(table, wanted):
            self.matrix.select(entry, announce=True)
        elif is_edit and self.matrix.matrix and (selected := self.matrix.matrix.selected):
            self.matrix.select(selected)

    def _in_group(self, table: Table, rows: Ints) -> Ints:
        self.group.setVisible((groups := table.groups) is not None)
        self.sort.setVisible(groups is None)
        if groups is None:
            return rows
        choices = {
            groups.labels[n]: f"{groups.title}: {groups.labels[n]}" for n in np.unique(groups.of_row).tolist()
        }
        self.group.set_choices(
            {None: f"Any {groups.title}", **choices}, None if self._wanted_entry else self._wanted_group
        )
        return (
            rows
            if self.group.value is None
            else rows[groups.of_row[rows] == list(groups.labels).index(self.group.value)]
        )

    def _explain(self, entry: Entry) -> None:
        if (model := self._shown) is not None and HEADER not in entry and model is self.workspace.model:
            self.workspace.explain(model.explain_entry(self.table_name, *entry))

    def state(self) -> dict[str, Any]:
        return {
            "form": self._wanted_form,
            "search": self.search.text(),
            "sort": self.sort.value,
            "group": self._wanted_group,
        }

    def restore(self, state: State) -> None:
        state = {**self.state(), **state}
        self._wanted_form, self._wanted_group = state["form"], state["group"]
        self._wanted_entry = state.get("entry")
        self.sort.set_value(state["sort"])
        self.search.setText(str(state["search"]))
        self.invalidate()

    def exports(self) -> list[Exportable]:
        return matrix_export(f"{self.table_name} table", self.matrix)
