"""Experiments that retrain the current model: cross-validation, a learning curve, a sweep."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QSpinBox

from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation import experiments
from hmmstudio.core.evaluation.comparison import Trial, trials_sheet
from hmmstudio.core.evaluation.experiments import Recipe
from hmmstudio.core.table import Sheet
from hmmstudio.core.training.kinds import KINDS
from hmmstudio.gui.exporting import Exportable, sheet_export
from hmmstudio.gui.panels.evaluate.page import Scored, ScoredPage
from hmmstudio.gui.panels.panel import State
from hmmstudio.gui.widgets.controls import Choice, Segments, button, named
from hmmstudio.gui.widgets.curves import Chart, Charts, ChartsFigure, Curves, Line
from hmmstudio.gui.widgets.layouts import card, column, splitter, toolbar
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace

_EXPERIMENTS = {"folds": "Cross-validation", "curve": "Learning curve", "sweep": "Sweep an option"}
_HINTS = {
    "folds": "Each part of the corpus is held out in turn, and the model is trained anew on the rest.",
    "curve": "The model is trained on ever more of the training text. Is more tagging worth the work?",
    "sweep": "The model is trained with several values of one option. Choose on dev data, not on test data.",
}


def _run(name: str, dataset: Dataset, recipe: Recipe, folds: int, option: str | None) -> tuple[Sheet, Charts]:
    if name == "folds":
        whole = experiments.cross_validate(
            dataset.without_test_files(), recipe.kind, folds, **{"seed": dataset.seed, **recipe.options}
        )
        trials = {
            str(n): Trial((each,), whole.training_seconds, whole.tagging_seconds / folds)
            for n, each in enumerate(whole.evaluations, 1)
        }
        return trials_sheet(
            f"{folds}-fold cross-validation", {"all folds": whole, **trials}, first="fold"
        ), _charts("fold", trials)
    if name == "curve":
        trials = {
            f"{size:,}": each
            for size, each in experiments.learning_curve(dataset.split, recipe, dataset.seed).items()
        }
        return trials_sheet("Learning curve", trials, first="training tokens"), _charts(
            "training tokens", trials
        )
    if option is None:
        raise StudioError("This kind of model has no option to sweep.")
    trials = experiments.sweep(dataset.split, recipe, option, experiments.sweep_values(recipe.kind, option))
    return trials_sheet(f"Sweep of {option}", trials, first=option), _charts(option, trials)


def _charts(axis: str, trials: dict[str, Trial]) -> Charts:
    x, charts = np.arange(float(len(trials))), []
    for colour, part in ((None, "all"), (0, "unknown")):
        y = np.array(
            [np.nan if (value := each.accuracy_on(part)) is None else 100 * value for each in trials.values()]
        )
        charts.append(Chart(f"{part} words, %", [Line("", x, y, colour)]))
    return Charts(
        axis,
        charts,
        span=(-0.3, len(x) - 0.7),
        ticks=[name.rpartition("+")[1] + name.rpartition("+")[2] for name in trials],
    )


class ExperimentsPage(ScoredPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "experiments")
        self._wanted: dict[str, Any] = {}
        self.experiment, self.option = Segments("Experiment", _EXPERIMENTS), Choice("Option to sweep")
        self.folds = named(QSpinBox(minimum=2, maximum=20, value=5, suffix=" folds"), "Folds")
        self.start = button("Run", self._start, "primary")
        self.table, self.curves = SheetView("Results"), Curves("Accuracy")
        self.experiment.chosen.connect(self.invalidate)
        self._table_card = card(self.table)
        body = splitter((card(self.curves), 1), (self._table_card, 1))
        self.setLayout(
            column(
                toolbar(self.experiment, self.folds, self.option, self.start), self.notice, body, grow=body
            )
        )

    def clear(self, message: str) -> None:
        self.table.show_sheet(Sheet("", (), []))
        self._table_card.hide()
        self.curves.show_message(message)

    def present(self, scored: Scored) -> None:
        name, wanted, kind = (
            self.experiment.value,
            self._wanted,
            KINDS.get(scored.entry.model.kind) if scored.entry else None,
        )
        self._wanted = {}
        options = (
            {
                each: spec.label
                for each, default, spec in kind.options.described()
                if default != () and each != "seed"
            }
            if kind
            else {}
        )
        self.option.set_choices(options, wanted.get("option", self.option.value))
        self.option.setVisible(name == "sweep")
        self.folds.setVisible(name == "folds")
        self.clear(_HINTS[name])
        if wanted.get("run"):
            self._start()

    def _start(self) -> None:
        if (scored := self.scored) is not None and (entry := scored.entry) is not None:
            name, folds, option = self.experiment.value, self.folds.value(), self.option.value
            self.notice.say()
            self.compute(
                lambda: _run(name, scored.dataset, Recipe.of(entry.model), folds, option),
                lambda result: self._show(*result),
                "Training",
            )

    def _show(self, sheet: Sheet, charts: Charts) -> None:
        self.table.show_sheet(sheet)
        self._table_card.show()
        self.curves.show_charts(charts)

    def state(self) -> dict[str, Any]:
        return {"experiment": self.experiment.value, "option": self.option.value}

    def restore(self, state: State) -> None:
        self.experiment.set_value(state.get("experiment", self.experiment.value))
        self._wanted = dict(state)
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if (charts := self.curves.charts) is None:
            return []
        return [
            *sheet_export("results", self.table),
            Exportable("chart", figure=lambda: ChartsFigure("Accuracy", charts), on_window_thread=True),
        ]
