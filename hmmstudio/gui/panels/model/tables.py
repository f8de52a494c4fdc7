"""A model's tables, as heat maps."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.core.table import END, START, UNKNOWN, Table
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, matrix_export
from hmmstudio.gui.figures.matrix_figure import HEADER, Entry, MatrixStyle
from hmmstudio.gui.panels.model.editor import Editor
from hmmstudio.gui.panels.model.matrix import ModelMatrix
from hmmstudio.gui.panels.panel import NO_MODEL, Panel
from hmmstudio.gui.widgets.controls import Choice, Segments, check_box, search_field
from hmmstudio.gui.widgets.layouts import card, column, toolbar
from hmmstudio.gui.widgets.tag_limit import TagLimit
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import Form, TableView

_FORMS = {"counts": "Counts", "probabilities": "Probabilities", "logs": "Logs"}
_SORTS = {"model": "Commonest first", "name": "By name"}
_MOST_TURNED = 3_000_000  # cells: a turned table stores its zeros too
_TOO_LARGE = "This B is too large to turn, so its words stay in the rows."
_FIRST_OR_LAST = {START: -1, END: 1, UNKNOWN: 1}


class Arranged(NamedTuple):
    name: str
    table: Table
    rows: Ints  # in the order to show them
    columns: Ints
    is_turned: bool = False  # its rows are the columns of the model's own table


def _arranged(model: Tagger, name: str, form: Form, base: float, sort: str) -> Arranged:
    if form == "counts":
        table = model.tables()[f"{name}-counts"]()
    else:
        table = model.tables()[name]()
    if form == "logs":
        table = table.as_logs(base)
    _ = table.extent  # slow, so it is worked out here
    if sort == "name":
        return Arranged(name, table, _by_name(table.row_labels), _by_name(table.column_labels))
    height, width = table.shape
    rows = np.arange(height)
    if table.row_title == "word":
        counts = model.vocabulary.counts
        rows[: len(counts)] = np.argsort(-counts, kind="stable")
    return Arranged(name, table, rows, np.arange(width))


def _with_tags_as_rows(arrange: Callable[[], Arranged]) -> Arranged:
    """Only B has them as columns."""
    arranged = arrange()
    table = arranged.table
    if not table.by_column or math.prod(table.shape) > _MOST_TURNED:
        return arranged
    turned = table.transposed()
    _ = turned.extent
    return Arranged(arranged.name, turned, arranged.columns, arranged.rows, is_turned=True)


def _by_name(labels: Sequence[str]) -> Ints:
    keys = [(_FIRST_OR_LAST.get(label, 0), label.casefold()) for label in labels]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def _located(table: Table, wanted: tuple[int | str, int | str] | None) -> Entry | None:
    """A cell named by its row's and column's numbers, or by their labels."""
    height, width = table.shape
    match wanted:
        case (int(down), int(across)) if 0 <= down < height and 0 <= across < width:
            return down, across
        case (str(row), str(column)) if row in table.row_labels and column in table.column_labels:
            return table.row_labels.index(row), table.column_labels.index(column)
    return None


class TablesPage(Panel[TableView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "tables")
        self.table_name = "transition"
        self.shown: Tagger | None = None
        self.tags_as_rows = False
        self._shown_name = ""
        self._wanted_form: Form = "probabilities"
        self._wanted_group = ""
        self._wanted_entry: tuple[int | str, int | str] | None = None
        self.form = Segments("Numbers", _FORMS)
        self.form.chosen.connect(lambda form: self.restore(TableView(form=form)))
        self.sort = Choice("Order", _SORTS)
        self.sort.chosen.connect(self.invalidate)
        self.turn = check_box("Tags as rows", False)
        self.turn.clicked.connect(lambda turned: self.restore(TableView(tags_as_rows=turned)))
        self.group = Choice("Rows")
        self.group.chosen.connect(lambda group: self.restore(TableView(group=group)))
        self.matrix = ModelMatrix("Table")
        self.matrix.selected.connect(self._explain)
        self.limit = TagLimit(self.matrix)
        self.search = search_field("Find tags or words", lambda: self.matrix.narrow(self.search.text()))
        self.editor = Editor(controller, self.matrix, self.notice)
        controller.base_changed.connect(self.invalidate)
        shown = card(self.matrix)
        bar = toolbar(
            self.form,
            self.search,
            self.turn,
            self.limit,
            self.group,
            self.sort,
            self.matrix.zoom_buttons(),
            grow=self.search,
        )
        self.setLayout(column(bar, self.editor, self.notice, shown, grow=shown))
        self.turn.hide()

    def clear(self, message: str) -> None:
        self.matrix.show_message(message)

    def refresh(self) -> None:
        named = self.workspace.named_model
        self.turn.setChecked(self.tags_as_rows)
        self.editor.setVisible(named is not None and named.editable)
        if named is None:
            self.clear(NO_MODEL)
            return
        if self.table_name not in named.model.tables():
            self.table_name = next(iter(named.model.tables()))
        self._offer_forms(named.model)
        self.matrix.takes_typing = named.editable and self.form.value == "probabilities"
        self.editor.setEnabled(self.matrix.takes_typing)
        base = self.controller.base or LOG_BASES["ln"]
        arrange = partial(_arranged, named.model, self.table_name, self.form.value, base, self.sort.value)
        if self.tags_as_rows:
            arrange = partial(_with_tags_as_rows, arrange)
        self.compute(arrange, partial(self._show, named))

    def _offer_forms(self, model: Tagger) -> None:
        are_weights = self.table_name.endswith("weights")
        titles = dict(_FORMS)
        if are_weights:
            titles["probabilities"] = "Weights"
        self.form.set_choices(titles, self._wanted_form)
        self.form.buttons["counts"].setEnabled(f"{self.table_name}-counts" in model.tables())
        self.form.buttons["logs"].setEnabled(not are_weights)
        if not self.form.buttons[self._wanted_form].isEnabledTo(self.form):
            self.form.set_value("probabilities")

    def _show(self, named: NamedModel, arranged: Arranged) -> None:
        is_edit = self.shown is not named.model and self.matrix.hasFocus()
        self.shown = named.model
        self._shown_name = arranged.name
        self.editor.follow(named.key, arranged.name, arranged.is_turned)
        table = arranged.table
        self.turn.setVisible(arranged.is_turned or table.by_column)
        if self.tags_as_rows and table.by_column:
            self.notice.say(_TOO_LARGE)
        style = MatrixStyle(check_sums=table.unit == "probability")
        self.limit.offer(named.model.tags)
        self.matrix.show_table(table, style, self._in_group(table, arranged.rows), arranged.columns)
        wanted = self._wanted_entry
        if wanted is not None and arranged.is_turned:
            wanted = wanted[::-1]
        if entry := _located(table, wanted):
            self.matrix.select(entry, announce=True)
        elif is_edit and self.matrix.matrix and (selected := self.matrix.matrix.selected):
            self.matrix.select(selected)
        self._wanted_entry = None

    def _in_group(self, table: Table, rows: Ints) -> Ints:
        groups = table.groups
        self.group.setVisible(groups is not None)
        self.sort.setVisible(groups is None)
        if groups is None:
            return rows
        used = [groups.labels[number] for number in np.unique(groups.of_row).tolist()]
        self.group.set_choices(
            {"": f"Any {groups.title}"} | {name: f"{groups.title}: {name}" for name in used}
        )
        if self._wanted_entry is None:
            self.group.set_value(self._wanted_group)
        if not self.group.value:
            return rows
        return rows[groups.of_row[rows] == list(groups.labels).index(self.group.value)]

    def _explain(self, entry: Entry) -> None:
        if self.shown is not None and self.shown is self.workspace.model and HEADER not in entry:
            self.controller.explain(self.shown.explain_entry(self._shown_name, *self.editor.in_model(entry)))

    def _selected_entry(self) -> Entry | None:
        figure = self.matrix.matrix
        if figure is None or self._shown_name != self.table_name or not isinstance(figure.selected, tuple):
            return None
        return self.editor.in_model(figure.selected)

    def view(self) -> TableView:
        return TableView(
            table=self.table_name,
            form=self._wanted_form,
            search=self.search.text(),
            sort=self.sort.value,
            group=self._wanted_group,
            tags_as_rows=self.tags_as_rows,
            entry=self._selected_entry(),
        )

    def restore(self, view: TableView) -> None:
        self._wanted_entry = view.entry
        view = view.over(self.view())
        self._wanted_form = view.form or "probabilities"
        self._wanted_group = view.group or ""
        self.tags_as_rows = bool(view.tags_as_rows)
        self.sort.set_value(view.sort)
        self.search.setText(view.search or "")
        self.invalidate()

    def exports(self) -> list[Exportable]:
        return matrix_export(f"{self._shown_name} table", self.matrix)
