"""The corpus's sentences, and the concordance of a search."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QCheckBox

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.search import Matches, concordance_sheet, search
from hmmstudio.core.notation import plural
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.panel import NO_CORPUS, Panel, State, sentence_state
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, button, label, search_field, tip
from hmmstudio.gui.widgets.layouts import card, column, row, toolbar
from hmmstudio.gui.widgets.list_figures import SentencesFigure
from hmmstudio.gui.workspace import Workspace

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


class SentencesPage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "sentences")
        self.search = search_field("Search: a word, a tag, or to/TO */VB", self.invalidate)
        self.search.setToolTip(tip(_SYNTAX))
        self.search.setMinimumWidth(200)
        self.part, self.match_case = Choice("Part of the corpus", _PARTS), QCheckBox("Match case")
        self.part.chosen.connect(self.invalidate)
        self.match_case.clicked.connect(self.invalidate)
        self.list, self.count = Canvas("Sentences"), label(role="muted", wrap=True)
        self.list.selected.connect(self._describe)
        self.list.activated.connect(self._open)
        self.open = button(
            "Show its lattice →", lambda: self._open(self.list.figure and self.list.figure.selected), "link"
        )
        self._summary = ""
        workspace.model_changed.connect(lambda: self.invalidate() if self.part.value == "model" else None)
        shown = card(self.list)
        self.setLayout(
            column(
                toolbar(self.search, self.part, self.match_case, grow=self.search),
                self.notice,
                shown,
                row(self.count, self.open, grow=self.count),
                grow=shown,
            )
        )

    def _corpus(self) -> Corpus | None:
        if self.part.value == "model":
            return self.workspace.training_text()
        dataset = self.workspace.dataset
        if dataset is None:
            return None
        return dataset.corpus if self.part.value == "all" else getattr(dataset.split, self.part.value)

    def refresh(self) -> None:
        corpus, pattern, match_case = (
            self._corpus(),
            self.search.text().strip(" "),
            self.match_case.isChecked(),
        )
        if corpus is None:
            return self.clear(
                "This model's training text is not open. Open it to see these sentences."
                if self.part.value == "model"
                else NO_CORPUS
            )
        if not pattern:
            return self._show(corpus, None)
        return self.compute(
            lambda: search(corpus, pattern, match_case), lambda matches: self._show(corpus, matches)
        )

    def clear(self, message: str) -> None:
        self.list.show_message(message)
        self.count.clear()
        self.open.hide()

    def _show(self, corpus: Corpus, matches: Matches | None) -> None:
        self.clear("Nothing matches." if len(corpus) else "This part has no sentences.")
        positions: Ints | None = None if matches is None else matches.positions
        self._summary = plural(len(corpus), "sentence")
        if positions is not None:
            sentences = np.count_nonzero(np.diff(corpus.sentence_of(positions), prepend=-1))
            self._summary = f"{plural(len(positions), 'match')} in {plural(int(sentences), 'sentence')}"
        self.count.setText(self._summary)
        if (figure := SentencesFigure(corpus, positions, matches.length if matches else 1)).length:
            self.list.show_figure(figure)

    def _describe(self, row: int) -> None:
        assert isinstance(self.list.figure, SentencesFigure)
        file, line = self.list.figure.corpus.place(self.list.figure.position_of(row))
        self.count.setText(f"{self._summary}  ·  {file.rpartition('/')[2]}, line {line:,}")
        self.open.show()

    def _open(self, row: Any) -> None:
        if isinstance(figure := self.list.figure, SentencesFigure) and row is not None:
            self.workspace.go_to("decode", **sentence_state(figure.corpus, figure.position_of(row)))

    def state(self) -> dict[str, Any]:
        return {
            "search": self.search.text(),
            "part": self.part.value,
            "match_case": self.match_case.isChecked(),
        }

    def restore(self, state: State) -> None:
        state = {**self.state(), **state}
        self.part.set_value(state["part"])
        self.match_case.setChecked(bool(state["match_case"]))
        self.search.setText(str(state["search"]))
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if not isinstance(figure := self.list.figure, SentencesFigure) or figure.matches is None:
            return []
        return [
            Exportable(
                "concordance",
                partial(concordance_sheet, figure.corpus, Matches(figure.matches, figure.match_length)),
            )
        ]
