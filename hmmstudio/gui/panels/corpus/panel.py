"""The Corpus panel: totals, the tag distribution, and pages to explore the text."""

from typing import Any

from hmmstudio.core import notation
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Sheet
from hmmstudio.gui.dialogs.import_options import ImportOptions
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.corpus.dialogs import HeldOutDialog, TagEditor
from hmmstudio.gui.panels.corpus.lists import ChecksPage, LexiconPage, ProblemsPage
from hmmstudio.gui.panels.corpus.sentences import SentencesPage
from hmmstudio.gui.panels.paged import Pages
from hmmstudio.gui.panels.panel import Panel, State
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Segments, button, label, no_mnemonic
from hmmstudio.gui.widgets.layouts import card, column, holder, splitter, toolbar
from hmmstudio.gui.widgets.list_figures import BarsFigure
from hmmstudio.gui.workspace import Workspace

_SAMPLE_NOTE = "The sample is model-written and model-labelled."
_MOST_COLUMNS = 8


def _distribution(corpus: Corpus) -> BarsFigure:
    return BarsFigure(
        "Tokens per tag", corpus.tags.labels, {"tokens": corpus.tags.counts.astype(float)}, notation.number
    )


class CorpusPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "corpus")
        self.totals, self.origin = label(role="heading"), label(role="muted")
        self.reading = button("", self._import_options, "link", "How the file was read. Click to change it.")
        self.problems = button("", lambda: self.pages.turn_to("problems"), "link")
        self.columns = Segments("Tag column")
        self.columns.chosen.connect(lambda name: workspace.revise(lambda dataset: dataset.with_column(name)))
        self.held_out = button("", self._choose_held_out, hint="What models are scored on")
        self.edit_tags = button("Edit tags…", lambda: TagEditor(self, workspace))
        self.sentences, self.distribution = SentencesPage(workspace), Canvas("Tag distribution")
        self.distribution.selected.connect(self._find_tag)
        self.pages = Pages("View of the corpus", {
            "sentences": ("Sentences", self.sentences),
            "lexicon": ("Lexicon", LexiconPage(workspace)),
            "checks": ("Checks", ChecksPage(workspace)),
            "problems": ("Problems", ProblemsPage(workspace)),
        })  # fmt: skip
        right = holder(
            column(toolbar(self.pages.tabs, None, self.export_button()), self.pages, grow=self.pages)
        )
        body = splitter((card(self.distribution), 1), (right, 3))
        self._header = toolbar(
            self.totals, self.reading, self.problems, None, self.columns, self.edit_tags, self.held_out
        )
        self.setLayout(column(self._header, self.origin, body, grow=body))
        workspace.corpus_changed.connect(self.invalidate)
        workspace.corpus_changed.connect(self.pages.invalidate)

    def refresh(self) -> None:
        dataset = self.workspace.dataset
        self._header.setVisible(dataset is not None)
        self.origin.setVisible(dataset is not None and dataset.paths == ("example:sample",))
        self.origin.setText(_SAMPLE_NOTE)
        if dataset is None:
            return self.distribution.show_message("")
        corpus, report, names = dataset.corpus, dataset.corpus.report, list(dataset.loaded.everything.columns)
        sizes = [
            plural(len(corpus), "sentence"),
            plural(corpus.tokens, "token"),
            plural(len(corpus.words.labels), "word"),
        ]
        self.totals.setText(
            "  ·  ".join(sizes + ([plural(len(corpus.tags.labels), "tag")] if corpus.is_tagged else []))
        )
        self.reading.setEnabled(not dataset.in_project)
        self.reading.setText(no_mnemonic(f"{report.format}, {report.encoding}"))
        counts = (
            (len(report.problems), "problem"),
            (len(report.left_out), "file"),
            (len(report.notes), "note"),
        )
        remarks = [plural(count, noun) + " left out" * (noun == "file") for count, noun in counts if count]
        self.problems.setText(", ".join(remarks))
        self.problems.setVisible(bool(remarks))
        shown = list(dict.fromkeys([*names[:_MOST_COLUMNS], *filter(None, [corpus.tag_column])]))
        self.columns.set_choices(
            {name: f"column {name}" if name.isdigit() else name[:16] for name in shown}, corpus.tag_column
        )
        self.columns.setVisible(len(names) > 1)
        self.edit_tags.setVisible(corpus.is_tagged)
        self.held_out.setText(f"{len(dataset.split.held_out):,} held out…")
        if not corpus.is_tagged:
            return self.distribution.show_message(
                "This is plain text, with no tags. A model can tag it, and Learn can find word classes in it."
            )
        return self.distribution.show_figure(_distribution(corpus))

    def _find_tag(self, row: int) -> None:
        assert isinstance(self.distribution.figure, BarsFigure)
        self.pages.restore(
            {
                "page": "sentences",
                "part": "all",
                "search": f"*/{escaped(self.distribution.figure.labels[row])}",
            }
        )

    def _import_options(self) -> None:
        if dataset := self.workspace.dataset:
            ImportOptions(self, self.workspace, dataset.paths, dataset.options, dataset.key)

    def _choose_held_out(self) -> None:
        if dataset := self.workspace.dataset:
            HeldOutDialog(self, self.workspace, dataset)

    def undo(self, redo: bool) -> None:
        if self.workspace.can_undo_revision(redo):
            return self.workspace.undo_revision(redo)
        return super().undo(redo)

    def state(self) -> dict[str, Any]:
        return self.pages.state()

    def restore(self, state: State) -> None:
        self.pages.restore(state)

    def exports(self) -> list[Exportable]:
        corpus = self.workspace.dataset and self.workspace.dataset.corpus
        if not corpus or not corpus.is_tagged:
            return self.pages.exports()
        rows = list(zip(corpus.tags.labels, corpus.tags.counts.tolist(), strict=True))
        return [
            *self.pages.exports(),
            Exportable(
                "tag distribution",
                lambda: Sheet("Tokens per tag", ("tag", "tokens"), rows),
                lambda: _distribution(corpus),
            ),
        ]
