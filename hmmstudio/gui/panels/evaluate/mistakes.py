"""The most confused pairs and words, the model's surest errors, and precision against recall."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from hmmstudio.core.arrays import Ints
from hmmstudio.core.evaluation.confidence import Confidence, Curve
from hmmstudio.core.evaluation.experiments import merging
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.notation import plural, quoted
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, charts_export, sheet_export
from hmmstudio.gui.panels.evaluate.errors import ErrorList
from hmmstudio.gui.panels.evaluate.page import ScoredPage
from hmmstudio.gui.widgets.controls import Choice, Segments, button, check_box
from hmmstudio.gui.widgets.curves import Chart, Charts, Curves, Line
from hmmstudio.gui.widgets.layouts import card, column, splitter, toolbar
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.scores import Scored
from hmmstudio.workspace.views import MistakesView

Weighed = TypeVar("Weighed")
_LISTS = {
    "pairs": "Confused pairs",
    "words": "Confused words",
    "all": "Every error",
    "curve": "Precision and recall",
}
_MOST_POINTS = 400


class MistakesPage(ScoredPage[MistakesView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "mistakes")
        self._confidence: Confidence | None = None
        self._curve: Curve | None = None
        self._wanted = MistakesView()
        self._pairs: list[tuple[str, str]] = []  # one for each row of the table, when it lists pairs
        self._words: list[str] = []  # and when it lists words
        self.lists = Segments("List", _LISTS)
        self.lists.chosen.connect(self.invalidate)
        self.tag = Choice("Tag")
        self.tag.chosen.connect(self.invalidate)
        self.surest = check_box("Surest first", False)
        self.surest.setToolTip("Where the model is sure and the corpus disagrees, the corpus is often wrong")
        self.surest.clicked.connect(self._list_errors)
        self.merge = button("What if these two were one?", self._merge)
        self.table = SheetView("Most confused")
        self.table.chosen.connect(self._list_errors)
        self.errors = ErrorList(controller)
        self.curves = Curves("Precision against recall")
        self._table_card = card(self.table)
        self._stack = QStackedWidget()
        self._stack.addWidget(splitter((self._table_card, 1), (self.errors, 2)))
        self._stack.addWidget(card(self.curves))
        bar = toolbar(self.lists, self.tag, self.surest, None, self.merge)
        self.setLayout(column(bar, self.notice, self._stack, grow=self._stack))

    def clear(self, message: str) -> None:
        self.table.show_sheet(Sheet("", (), []))
        self.errors.clear(message)
        self.curves.show_message(message)

    def present(self, scored: Scored) -> None:
        listed = self.lists.value
        wanted = self._wanted
        self._wanted = MistakesView()
        self._stack.setCurrentIndex(int(listed == "curve"))
        self.tag.set_choices(
            {tag: tag for tag in scored.evaluation.corpus.tag_counts}, wanted.tag or self.tag.value
        )
        self.tag.setVisible(listed == "curve")
        self.surest.setVisible(listed != "curve" and scored.named is not None)
        self.merge.setVisible(listed == "pairs" and scored.named is not None)
        self._table_card.setVisible(listed in ("pairs", "words"))
        if listed == "curve":
            tag = self.tag.value
            self._with_confidence(lambda confidence: confidence.curve(tag), self._show_curve)
            return
        self._show_table(scored.evaluation, wanted.pair)
        if wanted.merge:
            self._merge()

    def _show_table(self, evaluation: Evaluation, wanted_pair: tuple[str, str] | None) -> None:
        self._pairs = []
        self._words = []
        if self.lists.value == "words":
            sheet = evaluation.words_sheet()
            self._words = [str(word) for word, *_ in sheet.rows]
        else:
            sheet = evaluation.pairs_sheet()
            self._pairs = [(str(gold), str(predicted)) for gold, predicted, _ in sheet.rows]
        self.table.show_sheet(sheet)
        if not len(sheet.rows):
            self.errors.clear("There are no errors.")
        elif wanted_pair in self._pairs:
            self.table.selectRow(self._pairs.index(wanted_pair))
        else:
            self.table.selectRow(0)

    def _with_confidence(
        self, work: Callable[[Confidence], Weighed], done: Callable[[Weighed], object]
    ) -> None:
        scored = self.scored
        if scored is None or (named := scored.named) is None:
            self.curves.show_message("A file of tags has no posteriors, so there is no curve.")
            return
        known = self._confidence
        title = ""
        if known is None or known.evaluation is not scored.evaluation:
            known = None
            title = "Weighing every tag"

        def weigh() -> tuple[Confidence, Weighed]:
            confidence = known or Confidence.of(named.model, scored.evaluation)
            return confidence, work(confidence)

        def keep(result: tuple[Confidence, Weighed]) -> None:
            self._confidence, weighed = result
            done(weighed)

        self.compute(weigh, keep, title)

    @property
    def _pair(self) -> tuple[str, str] | None:
        if self.lists.value != "pairs" or not self._pairs:
            return None
        return next((self._pairs[row] for row in self.table.selected_rows()), None)

    def _selected_errors(self, evaluation: Evaluation, row: int) -> tuple[Ints, str]:
        """Their positions, and what they have in common."""
        if self._pair is not None:
            gold, predicted = self._pair
            return evaluation.errors(gold, predicted), f" of {gold} tagged {predicted}"
        positions = evaluation.errors()
        if not self._words:
            return positions, ""
        words = evaluation.corpus.words
        word = self._words[row]
        return positions[words.ids[positions] == words.index[word]], f" on {quoted(word)}"

    def _list_errors(self) -> None:
        if self.scored is None or not (rows := self.table.selected_rows()):
            return
        evaluation = self.scored.evaluation
        positions, description = self._selected_errors(evaluation, rows[0])
        show = partial(self.errors.show_tokens, plural(len(positions), "error") + description, evaluation)
        if self.surest.isChecked() and self.scored.named is not None:
            self._with_confidence(lambda confidence: confidence.surest_first(positions), show)
        else:
            self.controller.jobs.drop(self.channel)
            show(positions)

    def _show_curve(self, curve: Curve) -> None:
        self._curve = curve
        shown = np.unique(np.linspace(0, len(curve.thresholds) - 1, _MOST_POINTS).astype(int))
        if len(shown) > 1 and curve.thresholds[0] > 0:
            shown = shown[curve.thresholds[shown] > 0]
        recall = 100 * np.nan_to_num(curve.recall[shown])
        charts = [
            Chart(f"precision of {self.tag.value} %", [Line("", recall, 100 * curve.precision[shown])]),
            Chart("posterior threshold", [Line("", recall, curve.thresholds[shown], 0)]),
        ]
        self.curves.show_charts(Charts("recall %", charts, span=(0, 100), whole_numbers=False))

    def _merge(self) -> None:
        scored = self.scored
        if scored is None or scored.named is None or (pair := self._pair) is None:
            self.notice.say("Select a pair of tags first.")
        elif (text := self.workspace.training_text()) is None:
            self.notice.say("This needs the model's training text, which is not open.")
        else:
            work = partial(merging, scored.named.model, text, scored.evaluation, pair)
            self.compute(
                work, lambda result: self.notice.say(str(result)), "Retraining with the two tags merged"
            )

    def view(self) -> MistakesView:
        return MistakesView(
            view=self.lists.value, surest=self.surest.isChecked(), tag=self.tag.value, pair=self._pair
        )

    def restore(self, view: MistakesView) -> None:
        self.lists.set_value(view.view or self.lists.value)
        if view.surest is not None:
            self.surest.setChecked(view.surest)
        self._wanted = view
        self._pairs = []
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if self.lists.value != "curve":
            return sheet_export("most confused", self.table)
        if (charts := self.curves.charts) is None or self._curve is None:
            return []
        return [
            charts_export("curve", "Precision and recall", charts, partial(self._curve.sheet, self.tag.value))
        ]
