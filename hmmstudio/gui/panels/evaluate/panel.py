"""The Evaluate panel: the current model on the held-out data."""

from typing import Any

from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.evaluation.scoring import evaluate
from hmmstudio.core.notation import plural
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.evaluate.confusion import ConfusionPage
from hmmstudio.gui.panels.evaluate.page import Scored, ScoredPage
from hmmstudio.gui.panels.paged import Pages
from hmmstudio.gui.panels.panel import NO_CORPUS, NO_MODEL, Panel, State
from hmmstudio.gui.widgets.controls import label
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
    kind = "Training data" if evaluation.is_training_data else "Held-out data"
    return Scored(
        evaluation, dataset, entry, f"{kind}: {what} ({plural(len(evaluation.corpus), 'sentence')})"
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
        self.pages = Pages("View of the evaluation", {"confusion": ("Confusion", self.confusion)})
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
        self.notice.say(" ".join(scored.evaluation.warnings) if scored else "")
        listed = scored.evaluation.headlines() if scored else []
        for n, (figure, caption) in enumerate(self.headlines):
            name, text = listed[n] if n < len(listed) else ("", "")
            value, _, of = text.partition(" of ")
            held_out = "held-out " * (
                n == 0 and bool(scored) and not (scored and scored.evaluation.is_training_data)
            )
            figure.setText(value)
            caption.setText(
                f"{held_out}{name.lower()}"
                if n == 0 or not of
                else f"{of} {name.lower().removesuffix(' words')}"
            )
            self._figures[n].setVisible(n < max(len(listed), 1))
        for page in self.pages.pages.values():
            assert isinstance(page, ScoredPage)
            page.show_scored(scored, waiting)

    def state(self) -> dict[str, Any]:
        return self.pages.state()

    def restore(self, state: State) -> None:
        self.pages.restore(state)

    def exports(self) -> list[Exportable]:
        return self.pages.exports()
