"""The Evaluate panel: the current model on the held-out data."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.evaluation.outputs import score
from hmmstudio.core.evaluation.scoring import evaluate
from hmmstudio.core.notation import plural
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.exporting import Exportable, ask_path, save_in_background
from hmmstudio.gui.jobs import CANCELLED
from hmmstudio.gui.panels.evaluate.compare import ComparePage
from hmmstudio.gui.panels.evaluate.confusion import ConfusionPage
from hmmstudio.gui.panels.evaluate.experiments import ExperimentsPage
from hmmstudio.gui.panels.evaluate.information import InformationPage
from hmmstudio.gui.panels.evaluate.mistakes import MistakesPage
from hmmstudio.gui.panels.evaluate.page import Scored, ScoredPage
from hmmstudio.gui.panels.paged import Pages
from hmmstudio.gui.panels.panel import NO_CORPUS, NO_MODEL, Panel, State
from hmmstudio.gui.report import save_report
from hmmstudio.gui.widgets.controls import add_action, label
from hmmstudio.gui.widgets.layouts import column, holder, toolbar
from hmmstudio.gui.workspace import Workspace

_MOST_HEADLINES = 5


def _score(entry: Entry, dataset: Dataset) -> Scored:
    dataset = dataset.for_column(entry.model.origin.tag_column)
    split = dataset.split
    evaluation = evaluate(entry.model, split.held_out if len(split.held_out) else split.train)
    what = (
        split.description if len(split.held_out) else f"all of {dataset.name}, of which nothing is held out"
    )
    kind = "Data that overlaps the training text" if evaluation.is_training_data else "Held-out data"
    return Scored(
        evaluation, dataset, entry, f"{kind}: {what} ({plural(len(evaluation.corpus), 'sentence')})"
    )


def _score_file(paths: list[str], dataset: Dataset) -> Scored:
    """Against the held-out part if it is that long, and otherwise against the whole corpus."""
    predicted = (
        load(paths, ReadOptions(preferred_column=dataset.corpus.tag_column)).corpus().edited(*dataset.edits)
    )
    held_out = dataset.split.held_out
    nearer = len(held_out) and abs(held_out.tokens - predicted.tokens) < abs(
        dataset.corpus.tokens - predicted.tokens
    )
    against = dataset.split.description if nearer else dataset.name
    return Scored(
        score(predicted, held_out if nearer else dataset.corpus),
        dataset,
        None,
        f"The tags in {predicted.name}, against {against}.",
    )


class EvaluatePanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "evaluate")
        self.scored: Scored | None = None
        self.description = label(role="muted", wrap=True)
        self.headlines = [(label(role="figure"), label(role="caption")) for _ in range(_MOST_HEADLINES)]
        self._figures = [holder(column(*pair, spacing=0)) for pair in self.headlines]
        for each in self._figures:
            each.setContentsMargins(0, 0, 12, 0)
        self.confusion = ConfusionPage(workspace)
        self.pages = Pages("View of the evaluation", {
            "confusion": ("Confusion", self.confusion),
            "mistakes": ("Mistakes", MistakesPage(workspace)),
            "compare": ("Compare", ComparePage(workspace)),
            "experiments": ("Experiments", ExperimentsPage(workspace)),
            "information": ("Information", InformationPage(workspace)),
        })  # fmt: skip
        self.pages.currentChanged.connect(self._show_warnings)
        bar = toolbar(*self._figures, None, self.pages.tabs, self.export_button())
        self.setLayout(column(bar, self.notice, self.pages, self.description, grow=self.pages))
        workspace.corpus_changed.connect(self.invalidate)
        workspace.model_changed.connect(self.invalidate)

    def refresh(self) -> None:
        entry, dataset = self.workspace.entry, self.workspace.dataset
        if entry is None or dataset is None:
            return self.clear(NO_CORPUS if dataset is None else NO_MODEL)
        self.clear("Tagging the held-out sentences…")
        return self.compute(lambda: _score(entry, dataset), self.show_scored, "Evaluating")

    def clear(self, message: str) -> None:
        self.show_scored(None, message)

    def show_scored(self, scored: Scored | None, waiting: str = "") -> None:
        self.scored = scored
        self.description.setText(scored.description if scored else "")
        self._show_warnings()
        listed = scored.evaluation.headlines() if scored else []
        for n, (figure, caption) in enumerate(self.headlines):
            name, text = listed[n] if n < len(listed) else ("", "")
            value, _, of = text.partition(" of ")
            held_out = "held-out " * (
                n == 0
                and bool(scored and scored.entry)
                and not (scored and scored.evaluation.is_training_data)
            )
            figure.setText(value)
            caption.setText(
                f"{held_out}{name.lower()}"
                if n == 0 or not of
                else f"{of} {name.lower().removesuffix(' words')}"
            )
            self._figures[n].setVisible(n < max(len(listed), 1))
        for page in self.pages.pages.values():
            if isinstance(page, ScoredPage):
                page.show_scored(scored, waiting)

    def _show_warnings(self) -> None:
        about_scores = self.scored is not None and isinstance(self.pages.current, ScoredPage)
        remedies = [("Back to the model", self.invalidate)] * bool(self.scored and self.scored.entry is None)
        warnings = (
            [*self.scored.evaluation.warnings, *[self.scored.description] * len(remedies)]
            if self.scored
            else []
        )
        self.notice.say(" ".join(warnings) * about_scores, remedies)

    def show_failure(self, why: str) -> None:
        if why == CANCELLED:
            return super().show_failure(why)
        return self.clear(why)

    def score_file(self, paths: list[str]) -> None:
        if (dataset := self.workspace.dataset) is not None:
            self.workspace.jobs.start(
                self.channel,
                partial(_score_file, paths, dataset),
                self.show_scored,
                self.notice.say,
                "Scoring the file",
            )

    def fill_export_menu(self, menu: QMenu) -> None:
        super().fill_export_menu(menu)
        if self.scored is not None and self.scored.entry is not None:
            add_action(
                menu,
                "Save a report…",
                partial(ask_path, self, "Save a report", "report", ["Web page (*.html)"], self.save_report),
            )

    def save_report(self, path: str, _filter: str = "") -> None:
        if (scored := self.scored) is not None and (entry := scored.entry) is not None:
            save_in_background(
                self.workspace,
                path,
                partial(save_report, path, entry.name, entry.model, scored.evaluation, scored.description),
            )

    def state(self) -> dict[str, Any]:
        return self.pages.state()

    def restore(self, state: State) -> None:
        self.pages.restore(state)

    def exports(self) -> list[Exportable]:
        return self.pages.exports()
