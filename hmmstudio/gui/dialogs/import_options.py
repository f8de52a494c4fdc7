"""Every guess about a corpus file, open to change, with a live preview."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from hmmstudio.core.corpus.io.doubt import DoubtfulReading
from hmmstudio.core.corpus.io.registry import FORMATS
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.reading_preview import ReadingPreview
from hmmstudio.gui.widgets.controls import Choice, check_box
from hmmstudio.gui.widgets.layouts import row
from hmmstudio.gui.widgets.options_form import Dialog, form
from hmmstudio.workspace.corpus_request import CorpusRequest

_AUTOMATIC = "automatic"
_COLUMN_HINT = "automatic; or a name or number"
_ENCODINGS = (
    "utf-8 utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 "
    "iso-8859-2 koi8-r mac-roman gb18030 big5 shift_jis euc-kr"
)


class ImportOptions(Dialog):
    """`chosen` gets the request with its new options. By default, the corpus is then opened."""

    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        request: CorpusRequest,
        doubt: DoubtfulReading | None = None,
        chosen: Callable[[CorpusRequest], object] | None = None,
    ) -> None:
        super().__init__(parent, "Import options", "Open")
        self._request = request
        self._chosen = chosen or controller.open_corpus
        self._make_fields()
        self.preview = ReadingPreview(controller)
        self.preview.setMinimumHeight(240)
        self.setMinimumWidth(720)
        self.finished.connect(self.preview.stop)
        fields = row(
            form(("Format", self.format), ("Encoding", self.encoding)),
            form(("Words", self.word_column), ("Tags", self.tag_column)),
            spacing=24,
        )
        self.fill(self.preview, fields, self.merge, grow=self.preview, accept=self._open)
        self.preview.show_request(request, doubt)

    def _make_fields(self) -> None:
        options = self._request.options
        self.format = Choice(
            "Format", {None: _AUTOMATIC} | {name: each.title for name, each in FORMATS.items()}
        )
        self.format.set_value(options.format)
        self.encoding = QComboBox(editable=True)
        self.encoding.addItems([_AUTOMATIC, *_ENCODINGS.split()])
        self.encoding.setCurrentText(options.encoding or _AUTOMATIC)
        self.word_column = QLineEdit(options.word_column or "", placeholderText=_COLUMN_HINT)
        self.tag_column = QLineEdit(options.tag_column or "", placeholderText=_COLUMN_HINT)
        self.merge = check_box(
            "Read all the files as one corpus, with no train, dev and test roles", options.merge
        )
        for changed in (
            self.format.currentIndexChanged,
            self.encoding.currentTextChanged,
            self.word_column.textChanged,
            self.tag_column.textChanged,
            self.merge.toggled,
        ):
            changed.connect(self._preview)

    def _preview(self) -> None:
        options = replace(
            self._request.options,
            format=self.format.value,
            encoding=self.encoding.currentText().strip().removeprefix(_AUTOMATIC) or None,
            word_column=self.word_column.text().strip() or None,
            tag_column=self.tag_column.text().strip() or None,
            merge=self.merge.isChecked(),
        )
        self.preview.show_request(replace(self._request, options=options))

    def _open(self) -> None:
        self._chosen(replace(self._request, options=self.preview.options))
