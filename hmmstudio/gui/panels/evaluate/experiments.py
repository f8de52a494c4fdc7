"""Experiments that retrain the chosen model: cross-validation, a learning curve, a sweep."""

import numpy as np
from PySide6.QtWidgets import QSpinBox

from hmmstudio.core.evaluation.comparison import trials_sheet
from hmmstudio.core.evaluation.experiments import Recipe
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, charts_export, sheet_export
from hmmstudio.gui.panels.evaluate.page import ScoredPage
from hmmstudio.gui.widgets.controls import Choice, Segments, button, named
from hmmstudio.gui.widgets.curves import Chart, Charts, Curves, Line
from hmmstudio.gui.widgets.layouts import card, column, splitter, toolbar
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.experiments import (
    CrossValidation,
    Experiment,
    LearningCurve,
    Material,
    Results,
    Sweep,
)
from hmmstudio.workspace.scores import Scored
from hmmstudio.workspace.views import ExperimentsView

_EXPERIMENTS = {"folds": "Cross-validation", "curve": "Learning curve", "sweep": "Sweep an option"}
_HINTS = {
    "folds": "Each part of the corpus is held out in turn, and the model is trained anew on the rest.",
    "curve": "The model is trained on ever more of the training text. Is more tagging worth the work?",
    "sweep": "The model is trained with several values of one option. Choose on dev data, not on test data.",
}
_COLOURS = {"all": None, "unknown": 0}


def _sheet(results: Results) -> Sheet:
    trials = {point.name: point.trial for point in results.points}
    if results.overall is not None:
        trials = {"all folds": results.overall, **trials}
    return trials_sheet(results.title, trials, first=results.axis, timed=False)


def _charts(results: Results) -> Charts:
    x = np.arange(float(len(results.points)))
    charts = []
    for part, colour in _COLOURS.items():
        accuracies = np.array([point.trial.accuracy_on(part) for point in results.points], float)
        charts.append(Chart(f"{part} words, %", [Line("", x, 100 * accuracies, colour)]))
    return Charts(
        results.axis, charts, span=(-0.3, len(x) - 0.7), ticks=[point.tick for point in results.points]
    )


def _sweepable(scored: Scored) -> dict[str, str]:
    """The labels of the model's options, by name."""
    if scored.named is None or scored.named.model.kind not in KINDS:
        return {}
    options = KINDS[scored.named.model.kind].options.described()
    return {name: spec.label for name, default, spec in options if default != () and name != "seed"}


class ExperimentsPage(ScoredPage[ExperimentsView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "experiments")
        self._wanted = ExperimentsView()
        self.experiment = Segments("Experiment", _EXPERIMENTS)
        self.experiment.chosen.connect(self.invalidate)
        self.option = Choice("Option to sweep")
        self.folds = named(QSpinBox(minimum=2, maximum=20, value=5, suffix=" folds"), "Folds")
        self.start = button("Run", self._start, "primary")
        self.table = SheetView("Results")
        self.curves = Curves("Accuracy")
        self._table_card = card(self.table)
        body = splitter((card(self.curves), 1), (self._table_card, 1))
        bar = toolbar(self.experiment, self.folds, self.option, self.start)
        self.setLayout(column(bar, self.notice, body, grow=body))

    def clear(self, message: str) -> None:
        self.table.show_sheet(Sheet("", (), []))
        self._table_card.hide()
        self.curves.show_message(message)

    def present(self, scored: Scored) -> None:
        name = self.experiment.value
        wanted = self._wanted
        self._wanted = ExperimentsView()
        self.option.set_choices(_sweepable(scored), wanted.option or self.option.value)
        self.option.setVisible(name == "sweep")
        self.folds.setVisible(name == "folds")
        self.clear(_HINTS[name])
        if wanted.run:
            self._start()

    def _chosen(self) -> Experiment | None:
        if self.experiment.value == "folds":
            return CrossValidation(self.folds.value())
        if self.experiment.value == "curve":
            return LearningCurve()
        if self.option.value is None:
            return None
        return Sweep(self.option.value)

    def _start(self) -> None:
        if self.scored is None or self.scored.named is None or self.scored.dataset is None:
            return
        if (experiment := self._chosen()) is None:
            self.notice.say("This kind of model has no option to sweep.")
            return
        model = self.scored.named.model
        dataset = self.scored.dataset

        def work() -> tuple[Sheet, Charts]:
            results = experiment.run(
                Recipe.of(model), Material(dataset.without_test_files(), dataset.split, dataset.seed)
            )
            return _sheet(results), _charts(results)

        self.notice.say()
        self.compute(work, lambda result: self._show(*result), "Training")

    def _show(self, sheet: Sheet, charts: Charts) -> None:
        self.table.show_sheet(sheet)
        self._table_card.show()
        self.curves.show_charts(charts)

    def view(self) -> ExperimentsView:
        return ExperimentsView(experiment=self.experiment.value, option=self.option.value)

    def restore(self, view: ExperimentsView) -> None:
        self.experiment.set_value(view.experiment or self.experiment.value)
        self._wanted = view
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if (charts := self.curves.charts) is None:
            return []
        return [*sheet_export("results", self.table), charts_export("chart", "Accuracy", charts)]
