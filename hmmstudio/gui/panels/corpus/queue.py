"""The Label page: the tokens most worth labelling, one after another, and how good the tagger has become."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from hmmstudio.core.arrays import Ints
from hmmstudio.core.notation import percent, plural
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, charts_export
from hmmstudio.gui.figures.sentences_figure import SentencesFigure
from hmmstudio.gui.panels.corpus.tag_set import TagSetChooser
from hmmstudio.gui.panels.panel import NO_CORPUS, Panel
from hmmstudio.gui.panels.token_list import TokenList
from hmmstudio.gui.retrainer import Round
from hmmstudio.gui.widgets.controls import label
from hmmstudio.gui.widgets.curves import Chart, Charts, Curves, Line
from hmmstudio.gui.widgets.layouts import card, column, holder, splitter
from hmmstudio.workspace import teaching
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.teaching import Estimate, LearningCurve, Question
from hmmstudio.workspace.views import LabelView

_CURVE_CHANNEL = "view label curve"
_KEPT_AHEAD = 2  # questions that a new round leaves in place, since the user may be reading them
_KEPT_BEHIND = 50
_NO_ESTIMATE = "The tagger's accuracy shows here once you have answered a few random checks."


class _Questions(TokenList):
    """Each row is a question."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Tokens to label")
        self.questions: list[Question] = []
        self.close_button.hide()
        self.bar.dismissed.disconnect()

    @property
    def row(self) -> int:
        return (self.figure and self.figure.selected_row) or 0

    def _question_at(self, position: int) -> Question:
        return next((each for each in self.questions if each.position == position), Question(position, ""))

    @property
    def offers_every_match(self) -> bool:
        return False

    def hold(self) -> None:
        """This list keeps its place whatever else changes."""

    def guesses_from(self, start: int, stop: int) -> list[str | None]:
        """To see the guess at a check would sway the answer, and flatter the estimate."""
        guesses = super().guesses_from(start, stop)
        for question in self.questions:
            if question.check is not None and start <= question.position < stop:
                guesses[question.position - start] = None
        return guesses

    def proposal_at(self, position: int) -> str | None:
        return self._question_at(position).proposal or super().proposal_at(position)

    def explain(self) -> None:
        position = self.cursor_position
        if position is not None and self._question_at(position).check is not None:
            self._controller.explain(None)
        else:
            super().explain()

    def label(self, positions: list[int], tag: str) -> None:
        self._controller.label(positions, tag, self._question_at(positions[0]).check)


class QueuePage(Panel[LabelView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "label")
        self._asked_of: Dataset | None = None
        self._curve = LearningCurve()
        self._estimate: Estimate | None = None
        self.chooser = TagSetChooser(controller)
        self.tokens = _Questions(controller)
        self.tokens.moved.connect(self._show_reason)
        self.reason = label(wrap=True)
        self.progress = label(role="muted", wrap=True)
        self.curves = Curves("Accuracy against labels given")
        self._curve_card = card(self.curves)
        self._curve_card.setMinimumWidth(220)
        body = splitter((card(self.tokens), 3), (self._curve_card, 1))
        self._working = holder(column(self.reason, body, self.progress, grow=body))
        self._stack = QStackedWidget()
        for each in (self.chooser, self._working):
            self._stack.addWidget(each)
        self.setLayout(column(self.notice, self._stack, grow=self._stack))
        controller.retrainer.finished.connect(self._follow_round)
        controller.labels_changed.connect(self._show_progress)

    def clear(self, message: str) -> None:
        self._asked_of = None
        self._estimate = None
        self.tokens.questions = []
        self.tokens.show_message(message)
        self.curves.show_message(_NO_ESTIMATE)
        self.reason.clear()
        self._stack.setCurrentWidget(self._working)

    def refresh(self) -> None:
        if (dataset := self.workspace.dataset) is None:
            self.clear(NO_CORPUS)
            return
        if self._asked_of is None or not dataset.differs_only_in_labels(self._asked_of):
            self.clear("Choosing the tokens…")
        self._curve_card.setVisible(not dataset.is_fully_tagged)
        self._show_progress()
        if not dataset.tags_on_offer():
            self._stack.setCurrentWidget(self.chooser)
            self.chooser.setFocus()
            return
        self.controller.retrainer.catch_up()
        self._follow_round()

    def _follow_round(self) -> None:
        """Suspects take long to find, and a correction hardly changes them, so they are found once."""
        latest = self.controller.retrainer.latest
        if latest is None or not self.isVisible() or not latest.dataset.tags_on_offer():
            return
        dataset = latest.dataset
        title = ""
        if dataset.is_fully_tagged:
            title = "Looking for labels that may be wrong"
        is_new = self._asked_of is None or (dataset is not self._asked_of and not dataset.is_fully_tagged)
        if is_new and not self.controller.jobs.is_running(self.channel):
            self.compute(partial(_ask, latest), lambda found: self._show_questions(dataset, *found), title)
        jobs = self.controller.jobs
        if (
            latest.automatic is not None
            and not dataset.is_fully_tagged
            and not jobs.is_running(_CURVE_CHANNEL)
        ):
            estimate = partial(self._curve.estimate, dataset, latest.automatic)
            jobs.start(_CURVE_CHANNEL, estimate, self._show_estimate, self.show_failure)

    def _show_questions(self, asked_of: Dataset, found: list[Question], checks: Ints) -> None:
        dataset = self.workspace.dataset
        if dataset is None or not dataset.differs_only_in_labels(asked_of):
            return
        self._asked_of = asked_of
        tokens = self.tokens
        first = max(tokens.row - _KEPT_BEHIND, 0)
        kept = tokens.questions[first : tokens.row + 1 + _KEPT_AHEAD]
        row = tokens.row - first
        taken = {each.position for each in kept}
        fresh = [each for each in found if each.position not in taken]
        if not dataset.is_fully_tagged:
            fresh = [each for each in fresh if dataset.tag_at(each.position) is None]
            since_check = next(
                (n for n, each in enumerate(reversed(kept)) if each.check is not None), len(kept)
            )
            fresh = teaching.with_checks(
                fresh, dataset, np.where(np.isin(checks, list(taken)), -1, checks), since_check
            )
        self._list(dataset, kept + fresh, row)
        self._follow_round()

    def _list(self, dataset: Dataset, questions: list[Question], row: int) -> None:
        """Whatever the user has typed, and the token that they are on, stay as they are."""
        tokens = self.tokens
        if not questions:
            tokens.show_message("There is nothing to ask.")
            return
        typed = tokens.bar.field.text()
        position = tokens.cursor_position
        take_focus = position is None or tokens.bar.field.hasFocus()
        if position is None:
            position = questions[row].position
        elif row == len(tokens.questions) - 1 and dataset.tag_at(position) and row + 1 < len(questions):
            row += 1  # they had answered the last question, and were waiting for more
            position = questions[row].position
        tokens.questions = questions
        figure = SentencesFigure(
            dataset.corpus, np.array([each.position for each in questions]), with_tags=True
        )
        tokens.show_figure(figure, keep_place=True)
        tokens.put_cursor(row, position, take_focus)
        tokens.bar.field.setText(typed)

    def _show_reason(self, row: int) -> None:
        self.reason.setText(self.tokens.questions[row].reason)

    def _show_progress(self) -> None:
        if (dataset := self.workspace.dataset) is None or not self.isVisible():
            return
        if dataset.is_fully_tagged:
            self.progress.setText(
                f"Every token has a tag, so these are the likeliest wrong. {len(dataset.labels):,} settled."
            )
            return
        parts = [f"{dataset.corpus.labelled_tokens:,} of {plural(dataset.corpus.tokens, 'token')} labelled"]
        if (estimate := self._estimate) is not None:
            parts.append(
                f"about {percent(estimate.accuracies[-1], 0)} right, on {plural(estimate.checks, 'random check')}"
            )
            if estimate.interval is not None:
                low, high = estimate.interval
                parts[-1] += f" ({percent(low, 0)} to {percent(high, 0)})"
        self.progress.setText("   ·   ".join(parts))

    def _show_estimate(self, estimate: Estimate | None) -> None:
        self._estimate = estimate
        self._show_progress()
        if estimate is None:
            self.curves.show_message(_NO_ESTIMATE)
            return
        line = Line("", np.array(estimate.labels, float), 100 * np.array(estimate.accuracies))
        span = (0, 1.05 * max(estimate.labels))
        self.curves.show_charts(
            Charts("labels learned from", [Chart("% of checks right", [line])], span=span)
        )

    def take_keyboard(self) -> None:
        if self.chooser.isVisible():
            self.chooser.setFocus()
        else:
            self.tokens.bar.setFocus()

    def view(self) -> LabelView:
        return LabelView()

    def exports(self) -> list[Exportable]:
        if self._estimate is None or (charts := self.curves.charts) is None:
            return []
        title = f"Accuracy on {plural(self._estimate.checks, 'random token')}"
        rows = list(zip(self._estimate.labels, self._estimate.accuracies, strict=True))
        return [
            charts_export(
                "curve", title, charts, lambda: Sheet(title, ("labels", "accuracy"), rows, ("accuracy",))
            )
        ]


def _ask(latest: Round) -> tuple[list[Question], Ints]:
    model = None
    if latest.automatic is not None:
        model = latest.automatic.model
    return teaching.questions(latest.dataset, model), teaching.check_order(latest.dataset)
