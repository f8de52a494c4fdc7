"""Download a public corpus, or open one that NLTK has installed."""

from PySide6.QtWidgets import QWidget

from hmmstudio.core.corpus import catalogue
from hmmstudio.core.errors import StudioError
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.widgets.layouts import card
from hmmstudio.gui.widgets.options_form import Dialog
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.corpus_request import CorpusRequest


class GetCorpus(Dialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent, "Get a corpus", "Get and open")
        self._controller = controller
        self.list = SheetView("Corpora")
        self.list.show_sheet(catalogue.listing())
        self.list.setColumnHidden(0, True)
        self.list.setMinimumSize(min(self.list.horizontalHeader().length() + 16, 1000), 220)
        self.list.selectRow(0)
        self.list.opened.connect(self.confirm.click)
        shown = card(self.list)
        self.fill(shown, grow=shown, accept=self._get)

    def _get(self) -> None:
        if not self.list.selected_rows():
            raise StudioError("Select a corpus.")
        controller = self._controller
        name = str(list(self.list.sheet.rows)[self.list.selected_rows()[0]][0])

        def open_files(paths: list[str]) -> None:
            controller.open_corpus(CorpusRequest(tuple(paths)))

        if name in catalogue.CATALOGUE:
            controller.queue("fetch", "Downloading", lambda: catalogue.fetch(name), open_files)
        else:
            open_files([name])
