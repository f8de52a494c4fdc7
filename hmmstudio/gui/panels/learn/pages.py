"""What Learn shows of one iteration, beside its curves."""

from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSpinBox

from hmmstudio.core import notation
from hmmstudio.core.evaluation import em_views
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.explain.cells import explain_cell
from hmmstudio.core.explanation import Explanation, ShowEntry
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.table import Sheet, Table
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, matrix_export, sheet_export
from hmmstudio.gui.figures.colour_scale import ColourScale
from hmmstudio.gui.figures.matrix_figure import HEADER, Entry, MatrixStyle
from hmmstudio.gui.panels.learn.player import Moment, Still
from hmmstudio.gui.panels.learn.tables import table_figures
from hmmstudio.gui.panels.panel import Pane
from hmmstudio.gui.widgets.controls import label, named, tip
from hmmstudio.gui.widgets.layouts import card, column, row, splitter
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView

Worked = TypeVar("Worked")
_LONGEST_SENTENCE = 400
_FEW_ROWS = 6
_SHARES = {
    False: [1000, 1000],
    True: [1150, 850],
}  # of A and B, by whether A's rows have words in their names
_NOTHING = Sheet("", (), [])
_POSTERIORS_HINT = (
    "How likely each state is at each word. The E-step adds these up, to get the expected counts."
)
_SCORES_HINT = (
    "Many-to-one is the accuracy if each state stands for its commonest gold tag; in one-to-one, no two states "
    "share a tag. V-measure is 100% when the states and the tags tell all about each other."
)
_PATHS_HINT = "Counting along every path gives exactly what forward-backward gives without listing any."


class RunPage(Pane):
    moment: Moment | None = None

    def show_moment(self, moment: Moment | None) -> None:
        """While a slow view is being worked out, later moments wait for it and do not restart it."""
        is_same_run = moment is not None and self.moment is not None and moment.run is self.moment.run
        self.moment = moment
        if not is_same_run or not self.controller.jobs.is_running(self.channel):
            self.invalidate()

    def catch_up(self, shown: Moment) -> None:
        if self.moment != shown:
            self.invalidate()

    def refresh(self) -> None:
        if self.moment is None:
            self.clear("")
        else:
            self.present(self.moment)

    def present(self, moment: Moment) -> None:
        raise NotImplementedError


def _explain(moment: Moment, name: str, entry: Entry) -> Explanation:
    run = moment.run
    model = run.model_at(moment.iteration)
    cell = ShowEntry(name, *run.shown.entry_in(model, name, *entry))
    counts = run.shown.counts(run.picture_at(moment.iteration), name)
    if moment.expecting and counts is not None:
        return em_views.explain_expected(
            model, run.training.text, cell, counts.at(*entry), run.training.options.hard
        )
    return replace(model.explain_entry(name, cell.row, cell.column), links=())


class TablesPage(RunPage):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "run tables")
        self.a = MatrixView("A")
        self.b = MatrixView("B")
        self._names: dict[MatrixView, str] = {}  # of the table in each
        self._shown: Moment | None = None
        self._has_names = False
        for view in (self.a, self.b):
            view.selected.connect(partial(self._clicked, view))
        self._b_card = card(self.b)
        self._splitter = splitter((card(self.a), 1), (self._b_card, 1))
        self.setLayout(column(self.notice, self._splitter, grow=self._splitter))

    def clear(self, message: str) -> None:
        self._names = {}
        self._shown = None
        for view in (self.a, self.b):
            view.show_message(message)

    def present(self, moment: Moment) -> None:
        if (still := Still.at_hand(moment)) is not None:
            self._show(still)
        else:
            self.compute(partial(Still.recomputed, moment), self._show, "Recomputing the iteration")

    def _show(self, still: Still) -> None:
        run = still.moment.run
        templates = run.shown.templates
        self._shown = still.moment
        self._names = dict(zip((self.a, self.b), templates, strict=False))
        self._b_card.setVisible(self.b in self._names)
        if all(len(each.row_labels) <= _FEW_ROWS for each in templates.values()):
            self._splitter.setOrientation(Qt.Orientation.Vertical)
        else:
            self._splitter.setOrientation(Qt.Orientation.Horizontal)
        if run.shown.names_states != self._has_names:
            self._has_names = run.shown.names_states
            self._splitter.setSizes(_SHARES[self._has_names])
        for view, figure in zip(self._names, table_figures(still), strict=True):
            view.show_table(figure.table, figure.style, fade=not still.moment.hurried)
            if view.matrix is not None:
                view.matrix.marked = figure.marked
        self.catch_up(still.moment)

    def _clicked(self, view: MatrixView, entry: Entry) -> None:
        if self._shown is not None and HEADER not in entry:
            work = partial(_explain, self._shown, self._names[view], entry)
            self.controller.explain_later(work, "Working it out")

    def exports(self) -> list[Exportable]:
        return [each for view, name in self._names.items() for each in matrix_export(f"{name} table", view)]


class _SentencePage(RunPage, Generic[Worked]):
    """Something that is worked out from one sentence of the text."""

    def __init__(self, controller: Controller, name: str, hint: str) -> None:
        super().__init__(controller, name)
        self.number = named(QSpinBox(minimum=1), "Sentence number")
        self.number.valueChanged.connect(self.invalidate)
        self.hint = label(hint, "muted", wrap=True)
        self.chooser = row(label("Sentence"), self.number, self.hint, grow=self.hint)

    def present(self, moment: Moment) -> None:
        text = moment.run.training.text
        self.number.setMaximum(len(text))
        words = text.sentence(self.number.value() - 1)[:_LONGEST_SENTENCE]

        def work() -> Worked:
            return self.work_out(moment.run.model_at(moment.iteration).decode(words))

        def show(result: Worked) -> None:
            self.show_result(result)
            self.catch_up(moment)

        self.compute(work, show)

    def work_out(self, decoding: Decoding) -> Worked:
        raise NotImplementedError

    def show_result(self, result: Worked) -> None:
        raise NotImplementedError


class PosteriorsPage(_SentencePage[tuple[Decoding, Table]]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "posteriors", _POSTERIORS_HINT)
        self._decoding: Decoding | None = None
        self.matrix = MatrixView("Posteriors")
        self.matrix.selected.connect(self._clicked)
        shown = card(self.matrix)
        self.setLayout(column(self.chooser, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.matrix.show_message(message)

    def work_out(self, decoding: Decoding) -> tuple[Decoding, Table]:
        return decoding, em_views.posterior_table(decoding)

    def show_result(self, result: tuple[Decoding, Table]) -> None:
        self._decoding, table = result
        self.matrix.show_table(table, MatrixStyle(scale=ColourScale(0, 1), compact=True), fade=True)

    def _clicked(self, entry: Entry) -> None:
        tag, t = entry
        if self._decoding is not None and HEADER not in entry:
            self.controller.explain(explain_cell(self._decoding, "posterior", t, tag))

    def exports(self) -> list[Exportable]:
        return matrix_export("posteriors", self.matrix)


class PathsPage(_SentencePage[Sheet]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "every path", _PATHS_HINT)
        self.table = SheetView("Every path")
        shown = card(self.table)
        self.setLayout(column(self.chooser, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.table.show_sheet(_NOTHING)

    def work_out(self, decoding: Decoding) -> Sheet:
        return em_views.path_table(decoding)

    def show_result(self, result: Sheet) -> None:
        self.table.show_sheet(result)

    def exports(self) -> list[Exportable]:
        return sheet_export("paths", self.table)


class StatesPage(RunPage):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "states")
        self.table = SheetView("States")
        self.scores = label(role="heading", wrap=True)
        shown = card(self.table)
        self.scores.setToolTip(tip(_SCORES_HINT))
        self.setLayout(column(self.scores, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.table.show_sheet(_NOTHING)
        self.scores.clear()

    def present(self, moment: Moment) -> None:
        run = moment.run

        def work() -> tuple[Sheet, StateMatch | None]:
            return em_views.state_sheet(run.model_at(moment.iteration), run.training.text)

        self.compute(work, lambda result: self._show(moment, *result), "Tagging the text")

    def _show(self, moment: Moment, sheet: Sheet, match: StateMatch | None) -> None:
        self.table.show_sheet(sheet)
        self.scores.setText(f"Iteration {moment.run.offset + moment.iteration}{_scores(match)}")
        self.catch_up(moment)

    def exports(self) -> list[Exportable]:
        return sheet_export("states", self.table)


def _scores(match: StateMatch | None) -> str:
    if match is None:
        return ""
    scores = {"many-to-one": match.many_to_one, "one-to-one": match.one_to_one, "V-measure": match.v_measure}
    listed = "  ·  ".join(f"{name} {notation.percent(value)}" for name, value in scores.items())
    return f", against the gold tags:  {listed}"
