"""All the models on the same held-out data, and the current one against another."""

from collections.abc import Iterator
from typing import Any

from hmmstudio.core import progress
from hmmstudio.core.evaluation import comparison
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.notation import plural
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.core.table import Sheet
from hmmstudio.core.training.kinds import KINDS
from hmmstudio.gui.exporting import Exportable, matrix_export, sheet_export
from hmmstudio.gui.panels.evaluate.errors import ErrorList
from hmmstudio.gui.panels.evaluate.page import Scored, ScoredPage
from hmmstudio.gui.panels.panel import State
from hmmstudio.gui.widgets.controls import button, label
from hmmstudio.gui.widgets.layouts import card, column, row, splitter
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace


class ComparePage(ScoredPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "comparison")
        self._trials: dict[Entry, Trial] = {}
        self._other: str | None = None
        self.table, self.verdict = SheetView("Models"), label(wrap=True)
        self.difference, self.disagreements = (
            MatrixView("Difference of the confusion matrices"),
            ErrorList(workspace, "this model / the other"),
        )
        self.train_rest = button("Train the other kinds", self._train_rest)
        self.table.chosen.connect(self._pair_with)
        self._pair = splitter((card(self.difference), 1), (self.disagreements, 1))
        body = splitter((card(self.table), 2), (self._pair, 3), vertical=True)
        self.setLayout(
            column(row(self.verdict, self.train_rest, grow=self.verdict), self.notice, body, grow=body)
        )

    def clear(self, message: str) -> None:
        self._trials = {}
        self.table.show_sheet(Sheet("", (), []))
        self.verdict.setText(message)
        self._pair.hide()

    def _entries(self, scored: Scored) -> list[Entry]:
        """Those that share most of their tags with the gold, and the current one."""
        gold = set(scored.evaluation.corpus.tags.labels)
        return [
            each
            for each in self.workspace.entries
            if each is scored.entry or len(gold & set(each.model.tags)) > 0.6 * len(gold)
        ]

    def present(self, scored: Scored) -> None:
        entries, held_out = self._entries(scored), scored.evaluation.corpus
        self.clear("")
        self.train_rest.setVisible(bool(self._missing_kinds(scored)))

        def work() -> tuple[dict[Entry, Trial], Sheet]:
            trials: dict[Entry, Trial] = {}
            for entry in entries:
                with progress.stage(f"Scoring {entry.name}", len(trials) / len(entries)):
                    trials[entry] = Trial.of(entry.model, held_out, entry.seconds)
            return trials, comparison.trials_sheet(
                scored.description, {entry.name: trial for entry, trial in trials.items()}
            )

        self.compute(work, lambda result: self._show(*result), "Comparing the models")

    def _show(self, trials: dict[Entry, Trial], sheet: Sheet) -> None:
        self._trials = trials
        self.table.show_sheet(sheet)
        self.verdict.setText(
            "Select a model to set it against the current one."
            if len(trials) > 1
            else "Train another model to compare it with this one."
        )
        for n, entry in enumerate(trials):
            if (
                self._other in (entry.name, entry.model.kind)
                and self.scored
                and entry is not self.scored.entry
            ):
                self.table.selectRow(n)

    def _pair_with(self, row: int) -> None:
        current, other = self.scored.entry if self.scored else None, list(self._trials)[row]
        if current is None or current is other or current not in self._trials:
            return self._pair.hide()
        self._other, ours, theirs = other.name, self._trials[current], self._trials[other]
        (first,), (second,) = ours.evaluations, theirs.evaluations

        def show(result: tuple[Any, ...]) -> None:
            self.verdict.setText(f"{current.name} against {other.name}: {result[0]}.")
            self.difference.show_table(result[1])
            self.disagreements.show_tokens(
                plural(len(result[2]), "disagreement"), first, result[2], second, other.name
            )
            self._pair.show()

        return self.compute(
            lambda: (
                comparison.paired_test(ours, theirs),
                comparison.confusion_difference(first, second),
                comparison.disagreements(first, second),
            ),
            show,
        )

    def _missing_kinds(self, scored: Scored) -> list[str]:
        trained = {each.model.kind for each in self.workspace.entries if each.dataset is scored.dataset}
        return [kind for kind in KINDS if kind not in trained]

    def _train_rest(self) -> None:
        if (scored := self.scored) is None:
            return
        kinds = self._missing_kinds(scored)

        def work() -> Iterator[Entry]:
            for kind in kinds:
                yield Entry.trained(scored.dataset, kind)

        def add(entry: Entry) -> None:
            self.workspace.add(entry)
            self.workspace.modified.emit()

        self.workspace.work("train all", "Training", work, add)

    def state(self) -> dict[str, Any]:
        return {"other": self._other}

    def restore(self, state: State) -> None:
        self._other = state.get("other", self._other)
        self.invalidate()

    def exports(self) -> list[Exportable]:
        return [
            *sheet_export("comparison", self.table),
            *matrix_export("difference", self.difference)[: self._pair.isVisible()],
        ]
