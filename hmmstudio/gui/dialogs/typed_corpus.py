"""Typing or pasting a small corpus, and editing it later."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.errors import StudioError
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.questions import Question
from hmmstudio.gui.dialogs.reading_preview import ReadingPreview
from hmmstudio.gui.widgets.controls import named
from hmmstudio.gui.widgets.layouts import card
from hmmstudio.gui.widgets.options_form import Dialog, form
from hmmstudio.workspace.corpus_request import TYPED_NAME, CorpusRequest

MOST_CHARACTERS = 200_000
_EXAMPLE = """One sentence a line, as in

Mary/N will/M see/V Spot/N
Spot/N can/M run/V

Columns from a spreadsheet work too."""


class TypedCorpus(Dialog):
    def __init__(self, parent: QWidget, controller: Controller, request: CorpusRequest) -> None:
        super().__init__(parent, "Type or paste a corpus", "Use it")
        self._controller = controller
        self._request = request
        self.name = QLineEdit(request.name)
        self.text = named(QPlainTextEdit(placeholderText=_EXAMPLE, tabChangesFocus=True), "The corpus")
        self.text.setPlainText(request.text or "")
        self.text.document().setModified(False)
        self.text.setMinimumHeight(160)
        self.setMinimumWidth(720)
        self.text.textChanged.connect(self._preview)
        self.preview = ReadingPreview(controller)
        self.finished.connect(self.preview.stop)
        typed = card(self.text)
        self.fill(typed, self.preview, form(("Name", self.name)), grow=typed, accept=self._use)
        self.text.setFocus()
        self._preview()

    def _typed(self) -> CorpusRequest:
        # The raw text, because toPlainText would turn a no-break space inside a word into a plain one.
        text = self.text.document().toRawText().replace("\u2029", "\n")
        if len(text) > MOST_CHARACTERS:
            raise StudioError(
                f"Up to {MOST_CHARACTERS:,} characters can be typed. Save this as a file, and open that."
            )
        if not text.strip():
            raise StudioError("The sentences will show here as you type them.")
        options = self._request.options
        if text != self._request.text:
            options = ReadOptions()  # a reading that was picked for other text may not fit this
        return replace(self._request, text=text, options=options, name=self.name.text().strip() or TYPED_NAME)

    def _preview(self) -> None:
        try:
            self.preview.show_request(self._typed())
        except StudioError as error:
            self.preview.show_message(str(error))

    def _use(self) -> None:
        request = replace(self._typed(), options=self.preview.options)
        request.preview()  # what cannot be read keeps the dialog open, with the text still in it
        self._controller.open_corpus(request)

    def reject(self) -> None:
        if not self.text.document().isModified() or not self.text.toPlainText().strip():
            super().reject()
            return
        discard = super().reject
        Question(
            self,
            "Typed text",
            "What you have typed is not in use yet.",
            ("Keep typing", lambda: None),
            ("Discard it", discard),
        )
