"""The Corpus panel: totals, the tag distribution, and pages to explore the text."""

from functools import partial

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.report import Report
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.import_options import ImportOptions
from hmmstudio.gui.dialogs.typed_corpus import TypedCorpus
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.figures.list_figures import BarsFigure
from hmmstudio.gui.panels.corpus.column_chooser import ColumnChooser
from hmmstudio.gui.panels.corpus.dialogs import HeldOutDialog, TagEditor
from hmmstudio.gui.panels.corpus.lists import ChecksPage, LexiconPage, ProblemsPage, reports_of
from hmmstudio.gui.panels.corpus.queue import QueuePage
from hmmstudio.gui.panels.corpus.sentences import SentencesPage
from hmmstudio.gui.panels.paged import PagedPanel, Pages
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import button, label, no_mnemonic
from hmmstudio.gui.widgets.layouts import backstage, card, column, holder, splitter, toolbar
from hmmstudio.workspace.corpus_request import CorpusRequest
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.views import ProblemsView, SentencesView

_SAMPLE_NOTE = "The sample is model-written and model-labelled."
_NO_TAGS = "This is plain text, with no tags. Label teaches a tagger its language, and Learn finds word classes in it."


class CorpusPanel(PagedPanel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "corpus")
        self.totals = label(role="heading")
        self.origin = label(_SAMPLE_NOTE, "muted")
        self.reading = button("", self._import_options, "link", "How the file was read. Click to change it.")
        self.edit_text = button("Edit the text…", self._edit_text, "link")
        self.problems = button("", partial(self.restore, ProblemsView()), "link")
        self.columns = ColumnChooser(controller)
        self.held_out = button("", self._choose_held_out, hint="What models are scored on")
        self.edit_tags = button("Edit tags…", partial(TagEditor, self, controller))
        self.distribution = Canvas("Tag distribution")
        self.distribution.selected.connect(self._find_tag)
        self.sentences = SentencesPage(controller)
        self.queue = QueuePage(controller)
        self.pages = Pages(
            "View of the corpus",
            {
                "sentences": ("Sentences", self.sentences),
                "label": ("Label", self.queue),
                "lexicon": ("Lexicon", LexiconPage(controller)),
                "checks": ("Checks", ChecksPage(controller)),
                "problems": ("Problems", ProblemsPage(controller)),
            },
        )
        self._lay_out()
        self._show_tabs()
        controller.corpus_changed.connect(self.invalidate)
        controller.corpus_changed.connect(self.pages.invalidate)

    def _lay_out(self) -> None:
        tabs = toolbar(self.pages.tabs, None, self.export_button())
        right = holder(column(tabs, self.pages, grow=self.pages))
        self._distribution_card = card(self.distribution)
        self.pages.currentChanged.connect(self._show_tabs)
        body = splitter((self._distribution_card, 1), (right, 3))
        self._header = toolbar(
            self.totals,
            self.reading,
            self.edit_text,
            self.problems,
            None,
            self.columns,
            backstage(self.edit_tags, self.held_out),
        )
        self.setLayout(column(self._header, self.origin, body, grow=body))

    def _show_tabs(self) -> None:
        """Problems is reached from its count in the header, so its tab shows only while it is open."""
        self.pages.tabs.buttons["problems"].setVisible(isinstance(self.pages.current, ProblemsPage))
        self._distribution_card.setHidden(self.pages.current is self.queue)

    def refresh(self) -> None:
        dataset = self.workspace.dataset
        self._header.setVisible(dataset is not None)
        self.origin.setVisible(dataset is not None and dataset.paths == ("example:sample",))
        if dataset is None:
            self.distribution.show_message("")
            return
        self._show_header(dataset)
        if dataset.corpus.labelled_tokens:
            self.distribution.show_figure(_distribution(dataset.corpus))
        else:
            self.distribution.show_message(_NO_TAGS)

    def _show_header(self, dataset: Dataset) -> None:
        corpus = dataset.corpus
        self.totals.setText(_totals(corpus))
        self.reading.setEnabled(not dataset.in_project)
        self.reading.setText(no_mnemonic(f"{corpus.report.format}, {corpus.report.encoding}"))
        self.reading.setVisible(dataset.text is None)
        self.edit_text.setVisible(dataset.text is not None)
        self.problems.setText(_remarks(reports_of(dataset)))
        self.problems.setVisible(bool(self.problems.text()))
        self.columns.show_dataset(dataset)
        self.edit_tags.setVisible(corpus.is_tagged)
        self.held_out.setText(f"{len(dataset.split.held_out):,} held out…")

    def _find_tag(self, row: int) -> None:
        assert isinstance(self.distribution.figure, BarsFigure)
        tag = self.distribution.figure.labels[row]
        self.restore(SentencesView(part="all", search=f"*/{escaped(tag)}"))

    def _import_options(self) -> None:
        if dataset := self.workspace.dataset:
            ImportOptions(self, self.controller, CorpusRequest.again(dataset))

    def _edit_text(self) -> None:
        if dataset := self.workspace.dataset:
            TypedCorpus(self, self.controller, CorpusRequest.again(dataset))

    def _choose_held_out(self) -> None:
        if dataset := self.workspace.dataset:
            HeldOutDialog(self, self.controller, dataset)

    def exports(self) -> list[Exportable]:
        exports = super().exports()
        dataset = self.workspace.dataset
        if dataset is not None and dataset.corpus.is_tagged:
            corpus = dataset.corpus
            exports.append(
                Exportable("tag distribution", partial(_counts, corpus), partial(_distribution, corpus))
            )
        return exports


def _distribution(corpus: Corpus) -> BarsFigure:
    counts = corpus.tag_counts
    return BarsFigure(
        "Tokens per tag", list(counts), {"tokens": np.array(list(counts.values()), float)}, notation.number
    )


def _counts(corpus: Corpus) -> Sheet:
    return Sheet("Tokens per tag", ("tag", "tokens"), list(corpus.tag_counts.items()))


def _totals(corpus: Corpus) -> str:
    sizes = [
        plural(len(corpus), "sentence"),
        plural(corpus.tokens, "token"),
        plural(len(corpus.words.labels), "word"),
    ]
    if corpus.is_tagged:
        sizes.append(plural(len(corpus.tag_counts), "tag"))
    return "  ·  ".join(sizes)


def _remarks(reports: list[Report]) -> str:
    remarks = []
    if problems := sum(len(report.problems) for report in reports):
        remarks.append(plural(problems, "problem"))
    if left_out := sum(len(report.left_out) for report in reports):
        remarks.append(f"{plural(left_out, 'file')} left out")
    if notes := sum(len(report.notes) for report in reports):
        remarks.append(plural(notes, "note"))
    return ", ".join(remarks)
