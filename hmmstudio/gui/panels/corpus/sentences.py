"""The corpus's sentences, and the concordance of a search."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.search import Matches, concordance_sheet, search
from hmmstudio.core.notation import plural
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.figures.sentences_figure import SentencesFigure
from hmmstudio.gui.panels.panel import NO_CORPUS, Panel
from hmmstudio.gui.panels.token_list import TokenList
from hmmstudio.gui.widgets.controls import (
    add_action,
    add_choices,
    button,
    label,
    menu_button,
    search_field,
    tip,
)
from hmmstudio.gui.widgets.layouts import card, column, row, toolbar
from hmmstudio.workspace.views import CorpusPart, SentencesView

_PARTS = {
    "all": "All sentences",
    "train": "Training part",
    "held_out": "Held-out part",
    "model": "Model's training text",
}
_SYNTAX = (
    "race  finds a word\nNOUN  finds a tag\nto/TO */VB  finds a pattern\n"
    "* stands for anything, as in *ing\n(start) and (end) anchor a pattern"
)
_NO_TRAINING_TEXT = "This model's training text is not open. Open it to see these sentences."


class SentencesPage(Panel[SentencesView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "sentences")
        self._summary = ""
        self._listing: object = None  # while this is the same, the list keeps its place
        self.search = search_field("Search: a word, a tag, or to/TO */VB", self.invalidate)
        self.search.setToolTip(tip(_SYNTAX))
        self.search.setMinimumWidth(200)
        self._part: CorpusPart = "all"
        self._match_case = False
        self.options = menu_button("Options", self._fill_options)
        self.tokens = TokenList(controller, "Sentences")
        self.list = self.tokens.canvas
        self.list.selected.connect(self._describe)
        self.search.returnPressed.connect(self.tokens.start_labelling)
        self.count = label(role="muted", wrap=True)
        self.open = button("Show its lattice →", self._open_selected, "link")
        controller.model_changed.connect(self._follow_model)
        shown = card(self.tokens)
        bar = toolbar(self.search, self.options, grow=self.search)
        self.setLayout(
            column(bar, self.notice, shown, row(self.count, self.open, grow=self.count), grow=shown)
        )

    def _fill_options(self, menu: QMenu) -> None:
        add_choices(menu, _PARTS, self._part, lambda part: self.restore(SentencesView(part=part)))
        toggled = SentencesView(match_case=not self._match_case)
        add_action(menu, "Match case", partial(self.restore, toggled), checked=self._match_case)

    @property
    def _takes_tags(self) -> bool:
        return self.workspace.dataset is not None and bool(self.workspace.dataset.tag_set)

    def _follow_model(self) -> None:
        if self._part == "model":
            self.invalidate()

    def _corpus(self) -> Corpus | None:
        if self._part == "model":
            return self.workspace.training_text()
        if (dataset := self.workspace.dataset) is None:
            return None
        parts = {"all": dataset.corpus, "train": dataset.split.train, "held_out": dataset.split.held_out}
        return parts[self._part]

    def refresh(self) -> None:
        corpus = self._corpus()
        pattern = self.search.text().strip(" ")
        if corpus is None and self._part == "model":
            self.clear(_NO_TRAINING_TEXT)
        elif corpus is None:
            self.clear(NO_CORPUS)
        elif pattern:
            find = partial(search, corpus, pattern, self._match_case)
            self.compute(find, partial(self._show_matches, corpus))
        else:
            self._show(SentencesFigure(corpus, with_tags=self._takes_tags), plural(len(corpus), "sentence"))

    def clear(self, message: str) -> None:
        self.tokens.show_message(message)
        self.count.clear()
        self.open.hide()

    def _show_matches(self, corpus: Corpus, matches: Matches) -> None:
        sentences = int(np.count_nonzero(np.diff(corpus.sentence_of(matches.positions), prepend=-1)))
        summary = f"{plural(len(matches.positions), 'match')} in {plural(sentences, 'sentence')}"
        self._show(
            SentencesFigure(corpus, matches.positions, matches.length, with_tags=self._takes_tags), summary
        )

    def _show(self, figure: SentencesFigure, summary: str) -> None:
        if not len(figure.corpus):
            self.clear("This part has no sentences.")
        elif not figure.length:
            self.clear("Nothing matches.")
        else:
            listing = self.view(), figure.corpus.name, len(figure.corpus)
            self.tokens.show_figure(figure, keep_place=listing == self._listing)
            self._listing = listing
            self.open.hide()
        remarks = [summary]
        if self._part != "all":
            remarks.append(_PARTS[self._part])
        if self._match_case and figure.matches is not None:
            remarks.append("Matching case")
        self._summary = "  ·  ".join(remarks)
        self.count.setText(self._summary)

    def _describe(self, row: int) -> None:
        if (figure := self.tokens.figure) is not None:
            file, line = figure.corpus.place(figure.position_of(row))
            self.count.setText(f"{self._summary}  ·  {file.rpartition('/')[2]}, line {line:,}")
            self.open.show()

    def _open_selected(self) -> None:
        if (figure := self.tokens.figure) is not None and figure.selected_row is not None:
            self.tokens.open_lattice(figure.selected_row)

    def view(self) -> SentencesView:
        return SentencesView(search=self.search.text(), part=self._part, match_case=self._match_case)

    def restore(self, view: SentencesView) -> None:
        view = view.over(self.view())
        self._part = view.part or "all"
        self._match_case = bool(view.match_case)
        self.search.setText(view.search or "")
        self.invalidate()

    def exports(self) -> list[Exportable]:
        figure = self.tokens.figure
        if figure is None or figure.matches is None:
            return []
        matches = Matches(figure.matches, figure.match_length)
        return [Exportable("concordance", partial(concordance_sheet, figure.corpus, matches))]
