"""What Learn shows of one iteration, beside its curves."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSpinBox

from hmmstudio.core import notation
from hmmstudio.core.evaluation import em_views
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.models.cell_explanations import explain_cell
from hmmstudio.core.models.decoding import Decoding
from hmmstudio.core.models.explanation import Explanation, ShowEntry
from hmmstudio.core.table import Sheet
from hmmstudio.gui.exporting import Exportable, matrix_export, sheet_export
from hmmstudio.gui.panels.learn.charts import steady_scale
from hmmstudio.gui.panels.panel import Panel
from hmmstudio.gui.widgets.colour_scale import ColourScale
from hmmstudio.gui.widgets.controls import label, named
from hmmstudio.gui.widgets.layouts import card, column, row, splitter
from hmmstudio.gui.widgets.matrix_figure import HEADER, Entry, MatrixStyle
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace

_LONGEST_SENTENCE = 400


@dataclass(frozen=True)
class Moment:
    run: Run
    iteration: int
    expecting: bool = False  # at the E-step that follows this iteration's model
    hurried: bool = False  # at full speed, fading would take processor time from the run


class RunPage(Panel):
    moment: Moment | None = None

    def show_moment(self, moment: Moment | None) -> None:
        """While a slow view is being worked out, later moments wait for it and do not restart it."""
        before, self.moment = self.moment, moment
        if not (
            moment and before and before.run is moment.run and self.workspace.jobs.is_running(self.channel)
        ):
            self.invalidate()

    def catch_up(self, shown: Moment) -> None:
        if self.moment != shown:
            self.invalidate()


def _explain(moment: Moment, name: str, entry: Entry) -> Explanation:
    run = moment.run
    model = run.model_at(moment.iteration)
    explanation = replace(model.explain_entry(name, *run.entry_in(model, name, *entry)), links=())
    if not moment.expecting or (counts := run.table(name, moment.iteration, counts=True)) is None:
        return explanation
    cell = ShowEntry(name, *run.entry_in(model, name, *entry))
    return em_views.explain_expected(
        model, run.training.text, cell, counts.at(*entry), run.training.options.hard
    )


class TablesPage(RunPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "run tables")
        self.views = MatrixView("A"), MatrixView("B")
        self._cards = [card(view) for view in self.views]
        self._names: list[str] = []
        for n, view in enumerate(self.views):
            view.selected.connect(partial(self._clicked, n))
        self._splitter = splitter((self._cards[0], 1), (self._cards[1], 1))
        self.setLayout(column(self._splitter))

    def refresh(self) -> None:
        if (moment := self.moment) is None:
            for view in self.views:
                view.show_message("")
            return
        run, self._names = moment.run, list(moment.run.templates)
        self._cards[1].setVisible(len(self._names) > 1)
        few = len(run.training.first.tags) <= 5 and run.templates[self._names[-1]].shape[0] <= 6
        self._splitter.setOrientation(Qt.Orientation.Vertical if few else Qt.Orientation.Horizontal)
        moves = run.moved_most(moment.iteration) if moment.iteration and not moment.expecting else []
        for name, view in zip(self._names, self.views, strict=False):
            table = (moment.expecting and run.table(name, moment.iteration, counts=True)) or run.table(
                name, moment.iteration
            )
            assert table is not None
            view.show_table(
                table, MatrixStyle(scale=steady_scale(run, table), compact=True), fade=not moment.hurried
            )
            if view.matrix is not None:
                view.matrix.marked = {(move.row, move.column) for move in moves if move.table == name}

    def _clicked(self, n: int, entry: Entry) -> None:
        if (moment := self.moment) and HEADER not in entry:
            self.workspace.explain_later(partial(_explain, moment, self._names[n], entry), "Working it out")

    def exports(self) -> list[Exportable]:
        return [
            each
            for name, view in zip(self._names, self.views, strict=False)
            for each in matrix_export(f"{name} table", view)
        ]


class _SentencePage(RunPage):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.number = named(QSpinBox(minimum=1), "Sentence number")
        self.number.valueChanged.connect(self.invalidate)
        self.hint = label(role="muted", wrap=True)
        self.chooser = row(label("Sentence"), self.number, self.hint, grow=self.hint)

    def refresh(self) -> None:
        if (moment := self.moment) is None:
            return self.clear("")
        text = moment.run.training.text
        self.number.setMaximum(len(text))
        words = text.sentence(self.number.value() - 1)[:_LONGEST_SENTENCE]
        return self.compute(
            lambda: self.work_out(moment.run.model_at(moment.iteration).decode(words)),
            partial(self._show, moment),
        )

    def _show(self, moment: Moment, result: object) -> None:
        self.show_result(result)
        self.catch_up(moment)

    def work_out(self, decoding: Decoding) -> object:
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError


class PosteriorsPage(_SentencePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "posteriors")
        self.view, self._decoding = MatrixView("Posteriors"), None
        self.view.selected.connect(self._clicked)
        self.hint.setText("The E-step adds these up over the whole text, to get the expected counts.")
        shown = card(self.view)
        self.setLayout(column(self.chooser, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.view.show_message(message)

    def work_out(self, decoding: Decoding) -> object:
        return decoding, em_views.posterior_table(decoding)

    def show_result(self, result: Any) -> None:
        self._decoding = result[0]
        self.view.show_table(result[1], MatrixStyle(scale=ColourScale(0, 1), compact=True), fade=True)

    def _clicked(self, entry: Entry) -> None:
        if self._decoding is not None:
            self.workspace.explain(explain_cell(self._decoding, "posterior", entry[1], entry[0]))

    def exports(self) -> list[Exportable]:
        return matrix_export("posteriors", self.view)


class PathsPage(_SentencePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "every path")
        self.table = SheetView("Every path")
        self.hint.setText(
            "Counting along every path gives exactly what forward-backward gives without listing any."
        )
        shown = card(self.table)
        self.setLayout(column(self.chooser, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.table.show_sheet(Sheet("", (), []))

    def work_out(self, decoding: Decoding) -> object:
        return em_views.path_table(decoding)

    def show_result(self, result: Any) -> None:
        self.table.show_sheet(result)

    def exports(self) -> list[Exportable]:
        return sheet_export("paths", self.table)


class StatesPage(RunPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "states")
        self.table, self.scores = SheetView("States"), label(role="heading", wrap=True)
        shown = card(self.table)
        self.setLayout(column(self.scores, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.table.show_sheet(Sheet("", (), []))
        self.scores.clear()

    def refresh(self) -> None:
        if (moment := self.moment) is None:
            return self.clear("")

        def work() -> tuple[Sheet, str]:
            sheet, match = em_views.state_sheet(
                moment.run.model_at(moment.iteration), moment.run.training.text
            )
            return sheet, _scores(match)

        return self.compute(work, lambda result: self._show(moment, *result), "Tagging the text")

    def _show(self, moment: Moment, sheet: Sheet, scores: str) -> None:
        self.table.show_sheet(sheet)
        self.scores.setText(f"Iteration {moment.run.offset + moment.iteration}{scores}")
        self.catch_up(moment)

    def exports(self) -> list[Exportable]:
        return sheet_export("states", self.table)


def _scores(match: StateMatch | None) -> str:
    if match is None:
        return ""
    scores = {"many-to-one": match.many_to_one, "one-to-one": match.one_to_one, "V-measure": match.v_measure}
    return ", against the gold tags:  " + "  ·  ".join(
        f"{name} {notation.percent(value)}" for name, value in scores.items()
    )
