"""The Evaluate panel: the chosen model on the held-out data."""

from functools import partial

from PySide6.QtWidgets import QMenu

from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.outputs import WhichColumn
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import ask_path
from hmmstudio.gui.figures.report import save_report
from hmmstudio.gui.jobs import JobCancelled
from hmmstudio.gui.panels.evaluate.compare import ComparePage
from hmmstudio.gui.panels.evaluate.confusion import ConfusionPage
from hmmstudio.gui.panels.evaluate.experiments import ExperimentsPage
from hmmstudio.gui.panels.evaluate.from_text import FromTextPage
from hmmstudio.gui.panels.evaluate.gold_dialog import ColumnDialog, GoldDialog
from hmmstudio.gui.panels.evaluate.headlines import (
    Headlines,
    headline_of_lesson,
    headlines_from_text,
    headlines_of,
)
from hmmstudio.gui.panels.evaluate.information import InformationPage
from hmmstudio.gui.panels.evaluate.mistakes import MistakesPage
from hmmstudio.gui.panels.evaluate.page import ScoredPage
from hmmstudio.gui.panels.paged import PagedPanel, Pages
from hmmstudio.gui.panels.panel import NO_CORPUS, NO_MODEL
from hmmstudio.gui.widgets.controls import add_action, label
from hmmstudio.gui.widgets.layouts import column, toolbar
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.scores import Gold, Scored, golds_on_offer

_PARTLY_TAGGED = (
    "Only labelled tokens are scored, and those that you picked yourself may be easier or harder than the rest. "
    "Corpus › Label estimates the accuracy from random ones."
)


class EvaluatePanel(PagedPanel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "evaluate")
        self.scored: Scored | None = None
        self.description = label(role="muted", wrap=True)
        self.headlines = Headlines()
        self.confusion = ConfusionPage(controller)
        self.from_text = FromTextPage(controller)
        self.pages = Pages(
            "View of the evaluation",
            {
                "confusion": ("Confusion", self.confusion),
                "mistakes": ("Mistakes", MistakesPage(controller)),
                "from-text": ("From text", self.from_text),
                "compare": ("Compare", ComparePage(controller)),
                "experiments": ("Experiments", ExperimentsPage(controller)),
                "information": ("Information", InformationPage(controller)),
            },
        )
        bar = toolbar(*self.headlines.widgets, None, self.pages.tabs, self.export_button())
        self.setLayout(column(bar, self.notice, self.pages, self.description, grow=self.pages))
        self.pages.currentChanged.connect(self._show_heading)
        self.confusion.given_changed.connect(self._show_heading)
        self.from_text.result_changed.connect(self._show_heading)
        controller.corpus_changed.connect(self.invalidate)
        controller.model_changed.connect(self.invalidate)

    def refresh(self) -> None:
        if (dataset := self.workspace.dataset) is None:
            self.clear(NO_CORPUS)
        elif (named := self.workspace.named_model) is None:
            self.clear(NO_MODEL)
        else:
            self.clear("Tagging the held-out sentences…")
            self.compute(partial(Scored.of_model, named, dataset), self._show_scored, "Evaluating")

    def clear(self, message: str) -> None:
        self._show_scored(None, message)

    def show_failure(self, error: StudioError) -> None:
        if isinstance(error, JobCancelled):
            super().show_failure(error)
        else:
            self.clear(str(error))

    def _show_scored(self, scored: Scored | None, why_none: str = "") -> None:
        self.scored = scored
        self._show_heading()
        for page in self.pages.pages.values():
            if isinstance(page, ScoredPage):
                page.show_scored(scored, why_none)

    def _show_heading(self) -> None:
        """The figures, the warnings and the description, all of them about what the open page shows."""
        self.headlines.show([])
        self.description.clear()
        self.notice.say()
        if self.pages.current is self.confusion and self.confusion.given is not None:
            self.headlines.show([headline_of_lesson(self.confusion.given)])
            self.description.setText("This matrix is the lesson's own, not the chosen model's.")
        elif (scored := self.scored) is not None:
            self._show_scores(scored)

    def _show_scores(self, scored: Scored) -> None:
        self.description.setText(scored.description)
        warnings = list(scored.evaluation.warnings)
        if self.pages.current is not self.from_text:
            self.headlines.show(headlines_of(scored))
        elif self.from_text.result is not None:
            self.headlines.show(headlines_from_text(self.from_text.result))
            warnings = list(self.from_text.result.warnings)
        if scored.dataset is not None and scored.dataset.is_partly_tagged:
            warnings.append(_PARTLY_TAGGED)
        if scored.named is None:
            self.notice.say(
                " ".join([*warnings, scored.description]), [("Back to the model", self.invalidate)]
            )
        elif isinstance(self.pages.current, ScoredPage):
            self.notice.say(" ".join(warnings))

    def ask_gold(self, paths: list[str]) -> None:
        """For a file of another tagger's output. The chosen corpus is offered first."""
        datasets = sorted(self.workspace.datasets, key=lambda each: each is not self.workspace.dataset)
        GoldDialog(self.window(), paths[0], golds_on_offer(datasets), partial(self._score_file, paths))

    def _score_file(self, paths: list[str], gold: Gold, column: str | None = None) -> None:
        def failed(error: StudioError) -> None:
            self.clear("")
            choose_gold = ("Choose other gold tags…", partial(self.ask_gold, paths))
            self.notice.say(str(error), [choose_gold, ("Back to the model", self.invalidate)])
            if isinstance(error, WhichColumn):
                ColumnDialog(self.window(), error.choices, partial(self._score_file, paths, gold))

        def done(scored: Scored) -> None:
            self._show_scored(scored)
            if scored.is_cut_otherwise:
                self.pages.turn_to("from-text")

        self.controller.panel_wanted.emit("evaluate")
        self.pages.turn_to("confusion")
        self.confusion.give(None)
        self.clear("Scoring the file…")
        score = partial(Scored.of_file, paths, gold, column)
        self.controller.jobs.start(self.channel, score, done, failed, "Scoring the file")

    def fill_export_menu(self, menu: QMenu) -> None:
        super().fill_export_menu(menu)
        if self.scored is not None and self.scored.named is not None:
            add_action(menu, "Save a report…", partial(self._ask_report, self.scored, self.scored.named))

    def _ask_report(self, scored: Scored, named: NamedModel) -> None:
        def save(path: str, _filter: str) -> None:
            write = partial(save_report, path, named.name, named.model, scored.evaluation, scored.description)
            self.controller.save(path, write)

        ask_path(self, "Save a report", "report", ["Web page (*.html)"], save)
