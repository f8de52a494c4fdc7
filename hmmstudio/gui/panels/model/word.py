"""One word's features, their weights and the normaliser."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explain.scene import MAX_WORDS
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, sheet_export
from hmmstudio.gui.panels.panel import Panel
from hmmstudio.gui.widgets.controls import Choice, label, named
from hmmstudio.gui.widgets.layouts import card, column, row
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.views import WordView


class WordPage(Panel[WordView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "one word")
        self._position = 1
        self.sentence = named(QLineEdit(placeholderText="Type a sentence"), "Sentence")
        self.sentence.textEdited.connect(self.invalidate)
        self.word = Choice("Word")
        self.word.chosen.connect(lambda position: self.restore(WordView(position=position)))
        self.heading = label(role="heading", wrap=True)
        self.table = SheetView("The word's features")
        shown = card(self.table)
        self.setLayout(
            column(
                row(self.sentence, self.word, grow=self.sentence),
                self.notice,
                self.heading,
                shown,
                grow=shown,
            )
        )

    def clear(self, message: str) -> None:
        self.heading.setText(message)
        self.table.show_sheet(Sheet("", (), []))

    def refresh(self) -> None:
        if not self.sentence.isModified() and not self.sentence.text():
            self.sentence.setText(self.controller.sentence)
        if (model := self.workspace.model) is not None:
            self.compute(
                partial(_worked_out, model, self.sentence.text(), self._position),
                lambda result: self._show(*result),
            )

    def _show(self, words: list[str], sheet: Sheet) -> None:
        self.word.set_choices(dict(enumerate(words, 1)), min(self._position, len(words)))
        self.heading.setText(sheet.title)
        self.table.show_sheet(sheet)

    def view(self) -> WordView:
        return WordView(sentence=self.sentence.text(), position=self._position)

    def restore(self, view: WordView) -> None:
        self._position = view.position or self._position
        if view.sentence is not None:
            self.sentence.setText(view.sentence)
        self.invalidate()

    def exports(self) -> list[Exportable]:
        return sheet_export("word's features", self.table)


def _worked_out(model: Tagger, text: str, position: int) -> tuple[list[str], Sheet]:
    words = model.tokenise(text)[:MAX_WORDS]
    if not words:
        return words, Sheet("Type a sentence above.", (), [])
    return words, model.word_sheet(Corpus.from_sentences([words]), min(position, len(words)) - 1)
