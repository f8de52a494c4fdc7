"""All the models on the same held-out data, and the chosen one against another."""

from functools import partial
from typing import NamedTuple

from hmmstudio.core.arrays import Ints
from hmmstudio.core.evaluation import comparison
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.evaluation.significance import PairedTest
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Sheet, Table
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, matrix_export, sheet_export
from hmmstudio.gui.panels.evaluate.errors import ErrorList
from hmmstudio.gui.panels.evaluate.page import ScoredPage
from hmmstudio.gui.widgets.controls import button, label
from hmmstudio.gui.widgets.layouts import card, column, row, splitter
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.scores import Scored, trials_on_common_tags
from hmmstudio.workspace.views import CompareView

Trials = dict[NamedModel, Trial]


class Contrast(NamedTuple):
    test: PairedTest
    difference: Table
    disagreements: Ints

    @classmethod
    def of(cls, ours: Trial, theirs: Trial) -> "Contrast":
        pair = ours.evaluations[0], theirs.evaluations[0]
        test = comparison.paired_test(ours, theirs)
        return cls(test, comparison.confusion_difference(*pair), comparison.disagreements(*pair))


def _is_of_another(named: NamedModel, scored: Scored) -> bool:
    """Whether it was trained on another open corpus. A model from a file may be of any."""
    return named.dataset is not None and scored.dataset is not None and not named.is_of(scored.dataset)


class ComparePage(ScoredPage[CompareView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "comparison")
        self._trials: Trials = {}
        self._other = ""
        self.table = SheetView("Models")
        self.table.chosen.connect(self._pair_with)
        self.verdict = label(wrap=True)
        self.difference = MatrixView("Difference of the confusion matrices")
        self.disagreements = ErrorList(controller, "this model / the other")
        self.train_rest = button("Train the other kinds", self._train_rest)
        self._pair = splitter((card(self.difference), 1), (self.disagreements, 1))
        body = splitter((card(self.table), 2), (self._pair, 3), vertical=True)
        self.setLayout(
            column(row(self.verdict, self.train_rest, grow=self.verdict), self.notice, body, grow=body)
        )

    def clear(self, message: str) -> None:
        self._trials = {}
        self.table.show_sheet(Sheet("", (), []))
        self.verdict.setText(message)
        self.train_rest.hide()
        self._pair.hide()

    def present(self, scored: Scored) -> None:
        if (chosen := scored.named) is None:
            self.clear("Only the studio's own models are compared here.")
            return
        self.clear("")
        self.train_rest.setVisible(bool(self._missing_kinds(scored)))
        models = [
            each for each in self.workspace.models if each is chosen or not _is_of_another(each, scored)
        ]

        def work() -> tuple[Trials, Sheet]:
            trials = trials_on_common_tags(chosen, models, scored.evaluation.corpus)
            by_name = {named.name: trial for named, trial in trials.items()}
            return trials, comparison.trials_sheet(scored.description, by_name, timed=False)

        self.compute(work, lambda result: self._show(chosen, *result), "Comparing the models")

    def _show(self, chosen: NamedModel, trials: Trials, sheet: Sheet) -> None:
        self._trials = trials
        self.table.show_sheet(sheet)
        if len(trials) > 1:
            self.verdict.setText("Select a model to set it against the current one.")
        else:
            self.verdict.setText("Train another model to compare it with this one.")
        if any(named.model.origin.tag_map != chosen.model.origin.tag_map for named in trials):
            self.notice.say(
                "Some of these models have merged tags that others lack. All are scored with the merges."
            )
        for number, named in enumerate(trials):
            if self._other in (named.name, named.model.kind) and named is not chosen:
                self.table.selectRow(number)

    def _pair_with(self, row: int) -> None:
        chosen = self.workspace.named_model
        other = list(self._trials)[row]
        if chosen is None or chosen is other or chosen not in self._trials:
            self._pair.hide()
            return
        self._other = other.name
        ours = self._trials[chosen]
        theirs = self._trials[other]

        def show(contrast: Contrast) -> None:
            self.verdict.setText(f"{chosen.name} against {other.name}: {contrast.test}.")
            self.difference.show_table(contrast.difference)
            positions = contrast.disagreements
            title = plural(len(positions), "disagreement")
            self.disagreements.show_tokens(
                title, ours.evaluations[0], positions, theirs.evaluations[0], other.name
            )
            self._pair.show()

        self.compute(partial(Contrast.of, ours, theirs), show)

    def _missing_kinds(self, scored: Scored) -> list[str]:
        trained = {each.model.kind for each in self.workspace.models if each.dataset is scored.dataset}
        return [kind for kind in KINDS if kind not in trained]

    def _train_rest(self) -> None:
        if self.scored is not None:
            self.train_rest.hide()
            for kind in self._missing_kinds(self.scored):
                self.controller.train(kind, {}, self.scored.dataset)

    def view(self) -> CompareView:
        return CompareView(other=self._other)

    def restore(self, view: CompareView) -> None:
        self._other = view.over(self.view()).other or ""
        self.invalidate()

    def exports(self) -> list[Exportable]:
        exports = sheet_export("comparison", self.table)
        if self._pair.isVisible():
            exports += matrix_export("difference", self.difference)
        return exports
