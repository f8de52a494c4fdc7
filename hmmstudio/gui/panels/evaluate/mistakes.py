"""The most confused pairs and words, the model's surest errors, and precision against recall."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from hmmstudio.core.arrays import Ints
from hmmstudio.core.evaluation.confidence import Confidence, Curve
from hmmstudio.core.evaluation.experiments import merging
from hmmstudio.core.notation import plural, quoted
from hmmstudio.core.table import Sheet
from hmmstudio.gui.exporting import Exportable, sheet_export
from hmmstudio.gui.panels.evaluate.errors import ErrorList
from hmmstudio.gui.panels.evaluate.page import Scored, ScoredPage
from hmmstudio.gui.panels.panel import State
from hmmstudio.gui.widgets.controls import Choice, Segments, button, check_box
from hmmstudio.gui.widgets.curves import Chart, Charts, ChartsFigure, Curves, Line
from hmmstudio.gui.widgets.layouts import card, column, splitter, toolbar
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace

_VIEWS = {
    "pairs": "Confused pairs",
    "words": "Confused words",
    "all": "Every error",
    "curve": "Precision and recall",
}
_MOST_POINTS = 400


class MistakesPage(ScoredPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "mistakes")
        self._confidence: Confidence | None = None
        self._curve: Curve | None = None
        self._wanted: dict[str, Any] = {}
        self.views, self.tag = Segments("List", _VIEWS), Choice("Tag")
        self.surest = check_box("Surest first", False)
        self.surest.setToolTip("Where the model is sure and the corpus disagrees, the corpus is often wrong")
        self.merge = button("What if these two were one?", self._merge)
        self.table, self.errors, self.curves = (
            SheetView("Most confused"),
            ErrorList(workspace),
            Curves("Precision against recall"),
        )
        self._table_card, self._stack = card(self.table), QStackedWidget()
        self._stack.addWidget(splitter((self._table_card, 1), (self.errors, 2)))
        self._stack.addWidget(card(self.curves))
        for changed in (self.views.chosen, self.tag.chosen):
            changed.connect(self.invalidate)
        self.surest.clicked.connect(self._list_errors)
        self.table.chosen.connect(self._list_errors)
        self.setLayout(
            column(
                toolbar(self.views, self.tag, self.surest, None, self.merge),
                self.notice,
                self._stack,
                grow=self._stack,
            )
        )

    def clear(self, message: str) -> None:
        self.table.show_sheet(Sheet("", (), []))
        self.errors.clear(message)
        self.curves.show_message(message)

    def present(self, scored: Scored) -> None:
        view, evaluation, wanted = self.views.value, scored.evaluation, self._wanted
        self._wanted = {}
        self._stack.setCurrentIndex(view == "curve")
        self.tag.set_choices(
            {tag: tag for tag in evaluation.corpus.tags.labels}, wanted.get("tag", self.tag.value)
        )
        self.tag.setVisible(view == "curve")
        self.surest.setVisible(view != "curve" and scored.entry is not None)
        self.merge.setVisible(view == "pairs" and scored.entry is not None)
        self._table_card.setVisible(view in ("pairs", "words"))
        if view == "curve":
            tag = self.tag.value
            return self._with_confidence(lambda confidence: confidence.curve(tag), self._show_curve)
        self.table.show_sheet(evaluation.words_sheet() if view == "words" else evaluation.pairs_sheet())
        pairs = [list(row[:2]) for row in self.table.sheet.rows]
        self.table.selectRow(pairs.index(wanted["pair"]) if wanted.get("pair") in pairs else 0)
        if not pairs:
            self.errors.clear("There are no errors.")
        return self._merge() if wanted.get("merge") else None

    def _with_confidence(self, work: Any, done: Any) -> None:
        if (scored := self.scored) is None or (entry := scored.entry) is None:
            return self.curves.show_message("A file of tags has no posteriors, so there is no curve.")
        known = (
            self._confidence
            if self._confidence and self._confidence.evaluation is scored.evaluation
            else None
        )

        def weigh() -> tuple[Confidence, object]:
            confidence = known or Confidence.of(entry.model, scored.evaluation)
            return confidence, work(confidence)

        def keep(result: tuple[Confidence, object]) -> None:
            self._confidence = result[0]
            done(result[1])

        return self.compute(weigh, keep, "" if known else "Weighing every tag")

    def _selected(self) -> list[Any] | None:
        rows = self.table.selected_rows()
        return list(list(self.table.sheet.rows)[rows[0]]) if rows else None

    def _list_errors(self) -> None:
        if self.scored is None or (row := self._selected()) is None:
            return None
        evaluation, view = self.scored.evaluation, self.views.value
        positions, what = (
            evaluation.errors(*row[:2]) if view == "pairs" else evaluation.errors(),
            f" of {row[0]} tagged {row[1]}" * (view == "pairs"),
        )
        if view == "words":
            words = evaluation.corpus.words
            positions, what = positions[words.ids[positions] == words.index[row[0]]], f" on {quoted(row[0])}"

        def show(ordered: Ints) -> None:
            self.errors.show_tokens(plural(len(ordered), "error") + what, evaluation, ordered)

        if self.surest.isChecked() and self.scored.entry is not None:
            return self._with_confidence(lambda confidence: confidence.surest_first(positions), show)
        self.workspace.jobs.drop(self.channel)
        return show(positions)

    def _show_curve(self, curve: Curve) -> None:
        self._curve, shown = (
            curve,
            np.unique(np.linspace(0, len(curve.thresholds) - 1, _MOST_POINTS).astype(int)),
        )
        shown = shown[curve.thresholds[shown] > 0] if len(shown) > 1 and curve.thresholds[0] > 0 else shown
        recall = 100 * np.nan_to_num(curve.recall[shown])
        charts = [
            Chart(f"precision of {self.tag.value} %", [Line("", recall, 100 * curve.precision[shown])]),
            Chart("posterior threshold", [Line("", recall, curve.thresholds[shown], 0)]),
        ]
        self.curves.show_charts(Charts("recall %", charts, span=(0, 100), whole_numbers=False))

    def _merge(self) -> None:
        scored, row, text = self.scored, self._selected(), self.workspace.training_text()
        if scored is None or scored.entry is None or row is None:
            return self.notice.say("Select a pair of tags first.")
        if text is None:
            return self.notice.say("This needs the model's training text, which is not open.")
        work = partial(merging, scored.entry.model, text, scored.evaluation, (row[0], row[1]))
        return self.compute(
            work, lambda result: self.notice.say(str(result)), "Retraining with the two tags merged"
        )

    def state(self) -> dict[str, Any]:
        row = self._selected() if self.views.value == "pairs" else None
        return {
            "view": self.views.value,
            "surest": self.surest.isChecked(),
            "tag": self.tag.value,
            "pair": row and row[:2],
        }

    def restore(self, state: State) -> None:
        self.views.set_value(state.get("view", self.views.value))
        self.surest.setChecked(bool(state.get("surest", self.surest.isChecked())))
        self._wanted = dict(state)
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if self.views.value != "curve":
            return sheet_export("most confused", self.table)
        if (charts := self.curves.charts) is None or self._curve is None:
            return []
        return [
            Exportable(
                "curve",
                partial(self._curve.sheet, self.tag.value),
                lambda: ChartsFigure("Precision and recall", charts),
                True,
            )
        ]
