"""Every guess about a corpus file, open to change, with a live preview."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import preview
from hmmstudio.core.corpus.io.registry import FORMATS
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, check_box, label
from hmmstudio.gui.widgets.layouts import card, row
from hmmstudio.gui.widgets.list_figures import SentencesFigure
from hmmstudio.gui.widgets.options_form import Dialog, form
from hmmstudio.gui.workspace import Workspace

_AUTOMATIC = "automatic"
_ENCODINGS = (
    "utf-8 utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 "
    + "iso-8859-2 koi8-r mac-roman gb18030 big5 shift_jis euc-kr"
)


class ImportOptions(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        paths: Sequence[str],
        options: ReadOptions,
        key: str | None,
    ) -> None:
        super().__init__(parent, "Import options", "Open")
        self._workspace, self._paths, self._options, self._key = workspace, list(paths), options, key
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
        self.finished.connect(lambda: workspace.jobs.drop("preview"))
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
            self._options,
            format=self.format.value,
            encoding=None if encoding in ("", _AUTOMATIC) else encoding,
            word_column=self.word_column.text().strip() or None,
            tag_column=self.tag_column.text().strip() or None,
            strict=self.strict.isChecked(),
            merge=self.merge.isChecked(),
        )

    def _preview(self) -> None:
        paths, options = self._paths, self._chosen()
        self._workspace.jobs.start("preview", lambda: preview(paths, options), self._show, self._show_failure)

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

    def _show_failure(self, why: str) -> None:
        self.summary.clear()
        self.preview.show_message(why)

    def _open(self) -> None:
        before = next((each for each in self._workspace.datasets if each.key == self._key), None)
        same_column = before is not None and self._chosen().tag_column == self._options.tag_column
        self._workspace.open_corpus(
            self._paths, self._chosen(), before.edits if before and same_column else (), self._key
        )
