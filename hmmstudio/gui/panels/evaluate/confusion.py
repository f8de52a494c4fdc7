"""The confusion matrix and the per-tag bars. A cell or a bar opens its tokens."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.explanations import explain_confusion, explain_scores
from hmmstudio.core.evaluation.scoring import SLICES, Evaluation
from hmmstudio.core.notation import parse_number, plural
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, matrix_export
from hmmstudio.gui.figures.list_figures import scores_figure
from hmmstudio.gui.figures.matrix_figure import HEADER, Entry, MatrixStyle
from hmmstudio.gui.panels.evaluate.errors import ErrorList
from hmmstudio.gui.panels.evaluate.page import ScoredPage
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import (
    Choice,
    IconButton,
    add_action,
    add_choices,
    menu_button,
    search_field,
)
from hmmstudio.gui.widgets.layouts import card, column, splitter, toolbar
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.options_form import ask_text
from hmmstudio.gui.widgets.tag_limit import TagLimit
from hmmstudio.workspace.scores import Scored
from hmmstudio.workspace.views import MOST_BETA, ConfusionView, Order, Shares

_SHARES = {"counts": "Counts", "rows": "Row shares", "columns": "Column shares"}
_ORDERS = {"common": "Commonest tags first", "together": "Confused tags together"}


def _arranged(evaluation: Evaluation, part: str, order: Order) -> Confusion:
    confusion = evaluation.confusion_on(part)
    if order == "together":
        return confusion.reordered(confusion.confused_together())
    return confusion


class ConfusionPage(ScoredPage[ConfusionView]):
    given_changed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "confusion")
        self.confusion: Confusion | None = None
        self.given: Confusion | None = None  # a lesson's, in place of the model's
        self._wanted = ConfusionView()  # the cell or bar to select once the matrix arrives
        self._order: Order = "common"
        self._beta = 1.0
        self._shares: Shares = "counts"
        self.part = Choice("Words", {part: f"{part.capitalize()} words" for part in SLICES})
        self.part.chosen.connect(self.invalidate)
        self.options = menu_button("Options", self._fill_options)
        self.matrix = MatrixView("Confusion matrix")
        self.matrix.selected.connect(self._cell_chosen)
        self.limit = TagLimit(self.matrix)
        self.search = search_field("Find tags", lambda: self.matrix.narrow(self.search.text()))
        self.search.hide()
        self.bars = Canvas("Scores per tag")
        self.bars.selected.connect(self._bar_chosen)
        self.errors = ErrorList(controller)
        self.errors.header.addWidget(IconButton("close", "Close the list", self.errors.hide))
        self.errors.hide()
        pictures = splitter((card(self.matrix), 5), (card(self.bars), 2))
        body = splitter((pictures, 3), (self.errors, 2), vertical=True)
        bar = toolbar(self.part, self.limit, self.search, self.options, None, self.matrix.zoom_buttons())
        self.setLayout(column(bar, self.notice, body, grow=body))

    def _fill_options(self, menu: QMenu) -> None:
        add_choices(menu, _SHARES, self._shares, self._set_shares)
        add_choices(menu, _ORDERS, self._order, self._set_order)
        prompt = "Recall counts β times as much as precision"
        ask = partial(ask_text, self, "Set β", prompt, self._set_beta, f"{self._beta:g}")
        add_action(menu, "Set β of the F score…", ask)

    def _set_shares(self, shares: Shares) -> None:
        self._shares = shares
        self.invalidate()

    def _set_order(self, order: Order) -> None:
        self._order = order
        self.invalidate()

    def _set_beta(self, text: str) -> None:
        beta = parse_number(text)
        if not 0 <= beta <= MOST_BETA:
            raise StudioError(f"β must be from 0 to {MOST_BETA:,}.")
        self._beta = beta
        self.invalidate()

    def give(self, confusion: Confusion | None) -> None:
        self.given = confusion
        self.given_changed.emit()

    def clear(self, message: str) -> None:
        self.confusion = None
        self.matrix.show_message(message)
        self.bars.show_message("")
        self.errors.hide()

    def refresh(self) -> None:
        self.part.setEnabled(self.given is None)
        if self.given is None:
            super().refresh()
        else:
            self._show(self.given)

    def present(self, scored: Scored) -> None:
        self.compute(partial(_arranged, scored.evaluation, self.part.value, self._order), self._show)

    def _show(self, confusion: Confusion) -> None:
        labels = confusion.labels
        if not labels:
            self.clear(f"There are no {self.part.value} words here.")
            return
        self.confusion = confusion
        self.errors.hide()
        self.limit.offer(confusion.commonest)
        self.search.setHidden(self.limit.isHidden())
        if self.search.isHidden() or self._wanted.cell is not None:
            self.search.clear()
        self.matrix.show_table(confusion.table(self._shares), MatrixStyle(diagonal=True))
        self.matrix.select(None)
        self.bars.show_figure(scores_figure(confusion, self._beta))
        wanted = self._wanted
        if self.given is None:  # a lesson's matrix is drawn again when the model's score arrives
            self._wanted = ConfusionView()
        if wanted.cell is not None and set(wanted.cell) <= set(labels):
            self.matrix.select(tuple(map(labels.index, wanted.cell)), announce=True)
        if wanted.tag in labels:
            self.bars.select(labels.index(wanted.tag), announce=True)

    def _cell_chosen(self, entry: Entry) -> None:
        if self.confusion is not None and HEADER not in entry:
            self.controller.explain(explain_confusion(self.confusion, *entry))
            gold, predicted = (self.confusion.labels[number] for number in entry)
            self._list_tokens(gold, predicted, f"with the gold tag {gold}, tagged {predicted}")

    def _bar_chosen(self, row: int) -> None:
        if self.confusion is not None:
            self.controller.explain(explain_scores(self.confusion, row, self._beta))
            tag = self.confusion.labels[row]
            self._list_tokens(tag, None, f"of {tag} that got another tag")

    def _list_tokens(self, gold: str, predicted: str | None, description: str) -> None:
        if self.scored is None or self.given is not None:
            return
        evaluation = self.scored.evaluation
        positions = evaluation.errors(gold, predicted, self.part.value)
        self.errors.show_tokens(f"{plural(len(positions), 'token')} {description}", evaluation, positions)
        self.errors.show()

    def view(self) -> ConfusionView:
        view = ConfusionView(shares=self._shares, part=self.part.value, order=self._order, beta=self._beta)
        figure = self.matrix.matrix
        if self.confusion is not None and figure is not None and isinstance(figure.selected, tuple):
            gold, predicted = (self.confusion.labels[number] for number in figure.selected)
            view = ConfusionView(cell=(gold, predicted)).over(view)
        if self.given is not None:
            view = ConfusionView(labels=list(self.given.labels), counts=self.given.counts.tolist()).over(view)
        return view

    def restore(self, view: ConfusionView) -> None:
        self._wanted = view
        self._shares = view.shares or self._shares
        self.part.set_value(view.part or self.part.value)
        self._order = view.order or self._order
        if view.beta is not None:
            self._beta = view.beta
        if view.labels is not None and view.counts is not None:
            self.give(Confusion.given(view.labels, view.counts))
        else:
            self.give(None)
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if (confusion := self.confusion) is None:
            return []
        exports = matrix_export("confusion matrix", self.matrix)
        bars = partial(scores_figure, confusion, self._beta)
        exports.append(Exportable("per-tag scores", partial(confusion.sheet, self._beta), bars))
        if self.given is None and self.scored is not None and self.scored.evaluation.span_counts:
            _, spans = self.scored.evaluation.sheets(self._beta)
            exports.append(Exportable("span scores", lambda: spans))
        return exports
