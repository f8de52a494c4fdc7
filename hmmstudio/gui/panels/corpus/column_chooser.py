"""Chooses the tag column. The usual ones are in view, and the rest are in a menu."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from hmmstudio.core import notation
from hmmstudio.core.corpus.kept_columns import tag_columns
from hmmstudio.core.corpus.treebank import FEATURE_PREFIX, is_feature, is_treebank
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.widgets.controls import Segments, add_action, button
from hmmstudio.gui.widgets.layouts import row
from hmmstudio.workspace.dataset import Dataset

_MOST_IN_VIEW = 4


class ColumnChooser(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.usual = Segments("Tag column")
        self.usual.chosen.connect(self._choose)
        self.more = button(
            "More…", self._list_columns, "link", "Take the tags from another column or a feature"
        )
        self.menu = QMenu(self)
        self._features = QMenu("One feature", self)
        self.setLayout(row(self.usual, self.more))

    def show_dataset(self, dataset: Dataset) -> None:
        everything = dataset.loaded.everything
        chosen = dataset.loaded.tag_column
        names = list(everything.columns)
        usual = names[:_MOST_IN_VIEW]
        keeps_more = any(map(is_treebank, everything.report.sources))
        if keeps_more:
            usual = [name for name in names if name in ("upos", "xpos")]
        self.usual.set_choices({name: _title(name) for name in [*usual, chosen] if name}, chosen)
        self.usual.setVisible(bool(self.usual.buttons))
        self.more.setVisible(keeps_more or len(names) > len(usual))
        self.setVisible(keeps_more or len(names) > 1)

    def _list_columns(self) -> None:
        """A large treebank takes a moment to look through, so the menu opens when that is done."""
        if dataset := self._controller.workspace.dataset:
            work = partial(tag_columns, dataset.loaded.everything)
            self._controller.work("columns", "Looking for columns", work, self._open_menu)

    def _open_menu(self, names: list[str]) -> None:
        self.menu.clear()
        self._features.clear()
        for name in names:
            menu = self.menu
            if is_feature(name):
                menu = self._features
            add_action(menu, _title(name), partial(self._choose, name), checked=name == self.usual.value)
        if not self._features.isEmpty():
            self.menu.addMenu(self._features)
        self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def _choose(self, name: str) -> None:
        dataset = self._controller.workspace.dataset
        self._controller.revise(
            dataset, f"Take the tags from {name}", lambda latest: latest.with_column(name)
        )


def _title(name: str) -> str:
    if name.isdigit():
        return f"column {name}"
    return notation.shortened(name.removeprefix(FEATURE_PREFIX), 16)
