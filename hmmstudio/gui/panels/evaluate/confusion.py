"""The confusion matrix and the per-tag bars. A cell or a bar opens its tokens."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.explanations import explain_confusion, explain_scores
from hmmstudio.core.evaluation.scoring import SLICES
from hmmstudio.core.notation import parse_number, percent, plural
from hmmstudio.gui.exporting import Exportable, matrix_export
from hmmstudio.gui.panels.evaluate.errors import ErrorList
from hmmstudio.gui.panels.evaluate.page import Scored, ScoredPage
from hmmstudio.gui.panels.panel import State
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, IconButton, Segments, add_action, add_choices, menu_button
from hmmstudio.gui.widgets.layouts import card, column, splitter, toolbar
from hmmstudio.gui.widgets.list_figures import scores_figure
from hmmstudio.gui.widgets.matrix_figure import HEADER, Entry, MatrixStyle
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.options_form import ask_text
from hmmstudio.gui.workspace import Workspace

_ORDERS = {"common": "Commonest tags first", "together": "Confused tags together"}


class ConfusionPage(ScoredPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "confusion")
        self.confusion: Confusion | None = None
        self._given: Confusion | None = None  # a lesson's, in place of the model's
        self._wanted_tag: str | None = None
        self._order, self._beta, self._wanted_cell = "common", 1.0, None
        self.shares = Segments(
            "Numbers", {"counts": "Counts", "rows": "Row shares", "columns": "Column shares"}
        )
        self.part = Choice("Words", {part: f"{part.capitalize()} words" for part in SLICES})
        self.matrix, self.bars, self.errors = (
            MatrixView("Confusion matrix"),
            Canvas("Scores per tag"),
            ErrorList(workspace),
        )
        self.errors.header.addWidget(IconButton("close", "Close the list", self.errors.hide))
        self.errors.hide()
        self.shares.chosen.connect(self.invalidate)
        self.part.chosen.connect(self.invalidate)
        self.matrix.selected.connect(self._cell_chosen)
        self.bars.selected.connect(self._bar_chosen)
        self.options = menu_button("Options", self._fill_options)
        body = splitter(
            (splitter((card(self.matrix), 5), (card(self.bars), 2)), 3), (self.errors, 2), vertical=True
        )
        self.setLayout(
            column(
                toolbar(self.shares, self.part, self.options, None, self.matrix.zoom_buttons()),
                self.notice,
                body,
                grow=body,
            )
        )

    def _fill_options(self, menu: QMenu) -> None:
        add_choices(menu, _ORDERS, self._order, lambda order: self.restore({"order": order}))
        add_action(
            menu,
            "Set β of the F score…",
            partial(
                ask_text,
                self,
                "Set β",
                "Recall counts β times as much as precision",
                lambda text: self.restore({"beta": parse_number(text)}),
                f"{self._beta:g}",
            ),
        )

    def clear(self, message: str) -> None:
        self.confusion = None
        self.matrix.show_message(message)
        self.bars.show_message("")
        self.errors.hide()

    def refresh(self) -> None:
        self.part.setEnabled(self._given is None)
        if self._given is None:
            return super().refresh()
        self.notice.say(
            f"This is the lesson's matrix (accuracy {percent(self._given.accuracy, 2)}), not the current model's."
        )
        return self._show(self._given)

    def present(self, scored: Scored) -> None:
        part, order = self.part.value, self._order

        def work() -> Confusion:
            confusion = scored.evaluation.confusion_on(part)
            return confusion.reordered(confusion.confused_together()) if order == "together" else confusion

        self.compute(work, self._show)

    def _show(self, confusion: Confusion) -> None:
        if not confusion.labels:
            return self.clear(f"There are no {self.part.value} words here.")
        self.confusion = confusion
        self.errors.hide()
        self.matrix.show_table(confusion.table(self.shares.value), MatrixStyle(diagonal=True))
        self.matrix.select(None)
        self.bars.show_figure(scores_figure(confusion, self._beta))
        wanted, self._wanted_cell = self._wanted_cell, None
        if wanted and all(tag in confusion.labels for tag in wanted):
            self.matrix.select(tuple(map(confusion.labels.index, wanted)), announce=True)
        if self._wanted_tag in confusion.labels:
            self.bars.select(confusion.labels.index(self._wanted_tag), announce=True)
        return None

    def _cell_chosen(self, entry: Entry) -> None:
        if self.confusion is None or HEADER in entry:
            return
        self.workspace.explain(explain_confusion(self.confusion, *entry))
        if self.scored and self._given is None:
            gold, predicted = (self.confusion.labels[n] for n in entry)
            positions = self.scored.evaluation.errors(gold, predicted, self.part.value)
            self.errors.show_tokens(
                f"{plural(len(positions), 'token')} with the gold tag {gold}, tagged {predicted}",
                self.scored.evaluation,
                positions,
            )
            self.errors.show()

    def _bar_chosen(self, row: int) -> None:
        if self.confusion is None:
            return
        self.workspace.explain(explain_scores(self.confusion, row, self._beta))
        if self.scored and self._given is None:
            tag = self.confusion.labels[row]
            positions = self.scored.evaluation.errors(tag, None, self.part.value)
            self.errors.show_tokens(
                f"{plural(len(positions), 'token')} of {tag} that got another tag",
                self.scored.evaluation,
                positions,
            )
            self.errors.show()

    def state(self) -> dict[str, Any]:
        state = {
            "shares": self.shares.value,
            "part": self.part.value,
            "order": self._order,
            "beta": self._beta,
        }
        if (
            self.confusion
            and self.matrix.matrix
            and isinstance(selected := self.matrix.matrix.selected, tuple)
        ):
            state["cell"] = [self.confusion.labels[n] for n in selected]
        return state

    def restore(self, state: State) -> None:
        self._given = Confusion.given(state["labels"], state["counts"]) if "counts" in state else None
        self._wanted_tag, state = state.get("tag"), {**self.state(), "cell": None, **state}
        self.shares.set_value(state["shares"])
        self.part.set_value(state["part"])
        self._order, self._beta, self._wanted_cell = (
            state["order"],
            min(float(state["beta"]), 1e6),
            state.get("cell"),
        )
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if (confusion := self.confusion) is None:
            return []
        scores = Exportable(
            "per-tag scores",
            partial(confusion.sheet, self._beta),
            partial(scores_figure, confusion, self._beta),
        )
        sheets = self.scored.evaluation.sheets(self._beta) if self.scored and self._given is None else []
        spans = [Exportable("span scores", lambda: sheets[1])] * (len(sheets) > 1)
        return [*matrix_export("confusion matrix", self.matrix), scores, *spans]
