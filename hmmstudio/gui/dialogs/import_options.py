"""Every guess about a corpus file, open to change, with a live preview."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import preview
from hmmstudio.core.corpus.io.registry import FORMATS
from hmmstudio.core.errors import StudioError
from hmmstudio.gui.controller import Controller, CorpusRequest
from hmmstudio.gui.figures.list_figures import SentencesFigure
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, check_box, label
from hmmstudio.gui.widgets.layouts import card, row
from hmmstudio.gui.widgets.options_form import Dialog, form

_AUTOMATIC = "automatic"
_ENCODINGS = (
    "utf-8 utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 "
    + "iso-8859-2 koi8-r mac-roman gb18030 big5 shift_jis euc-kr"
)


class ImportOptions(Dialog):
    def __init__(self, parent: QWidget, controller: Controller, request: CorpusRequest) -> None:
        super().__init__(parent, "Import options", "Open")
        self._controller = controller
        self._request = request
        options = request.options
        self.format = Choice(
            "Format", {None: _AUTOMATIC} | {name: each.title for name, each in FORMATS.items()}
        )
        self.format.set_value(options.format)
        self.encoding = QComboBox(editable=True)
        self.encoding.addItems([_AUTOMATIC, *_ENCODINGS.split()])
        self.encoding.setCurrentText(options.encoding or _AUTOMATIC)
        self.word_column = QLineEdit(
            options.word_column or "", placeholderText="automatic; or a name or number"
        )
        self.tag_column = QLineEdit(
            options.tag_column or "", placeholderText="automatic; or a name or number"
        )
        self.strict = check_box("Refuse the corpus if any sentence is malformed", options.strict)
        self.merge = check_box(
            "Read all the files as one corpus, with no train, dev and test roles", options.merge
        )
        self.summary, self.preview = label(role="muted", wrap=True), Canvas("Preview")
        self.preview.setMinimumSize(640, 200)
        for changed in (
            self.format.currentIndexChanged,
            self.encoding.currentTextChanged,
            self.word_column.textChanged,
            self.tag_column.textChanged,
            self.merge.toggled,
        ):
            changed.connect(self._preview)
        self.finished.connect(lambda: controller.jobs.drop("preview"))
        fields = row(
            form(("Format", self.format), ("Encoding", self.encoding)),
            form(("Words", self.word_column), ("Tags", self.tag_column)),
            spacing=24,
        )
        shown = card(self.preview)
        self.fill(fields, self.strict, self.merge, shown, self.summary, grow=shown, accept=self._open)
        self._preview()

    def _chosen(self) -> ReadOptions:
        encoding = self.encoding.currentText().strip()
        return replace(
            self._request.options,
            format=self.format.value,
            encoding=None if encoding in ("", _AUTOMATIC) else encoding,
            word_column=self.word_column.text().strip() or None,
            tag_column=self.tag_column.text().strip() or None,
            strict=self.strict.isChecked(),
            merge=self.merge.isChecked(),
        )

    def _preview(self) -> None:
        work = partial(preview, self._request.paths, self._chosen())
        self._controller.jobs.start("preview", work, self._show, self._show_failure)

    def _show(self, corpus: Corpus) -> None:
        report = corpus.report
        columns = ", ".join(
            name if name == str(n) else f"{name} ({n})" for name, n in report.column_numbers.items()
        )
        tags = f"Tags from {corpus.tag_column}; the choices are {columns}." if corpus.is_tagged else ""
        self.summary.setText(
            " ".join(
                [
                    f"The start of the corpus, read as {report.format} in {report.encoding}.",
                    tags,
                    *report.notes,
                    *map(str, report.problems[:1]),
                ]
            )
        )
        self.preview.show_figure(SentencesFigure(corpus))

    def _show_failure(self, error: StudioError) -> None:
        self.summary.clear()
        self.preview.show_message(str(error))

    def _open(self) -> None:
        paths, earlier, key = self._request
        options = self._chosen()
        before = self._controller.workspace.find_dataset(key)
        if before is not None and options.tag_column == earlier.tag_column:
            self._controller.open_corpus(paths, options, before.edits, key)
        else:
            self._controller.open_corpus(paths, options, key=key)
