"""A panel made of pages, each a small panel of its own."""

from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.panel import Panel, State
from hmmstudio.gui.widgets.controls import Segments


class Pages(QStackedWidget):
    def __init__(self, name: str, pages: dict[str, tuple[str, Panel]]) -> None:
        super().__init__()
        self.pages = {key: page for key, (_, page) in pages.items()}
        self.tabs = Segments(name, {key: title for key, (title, _) in pages.items()})
        self.tabs.chosen.connect(self.turn_to)
        for page in self.pages.values():
            self.addWidget(page)

    @property
    def current(self) -> Panel:
        return self.pages[self.tabs.value]

    def turn_to(self, key: str) -> None:
        self.tabs.set_value(key)
        self.setCurrentWidget(self.current)

    def minimumSizeHint(self) -> Any:
        page: QWidget = self.current
        return page.minimumSizeHint()

    def invalidate(self) -> None:
        for page in self.pages.values():
            page.invalidate()

    def state(self) -> dict[str, Any]:
        return {"page": self.tabs.value, **self.current.state()}

    def restore(self, state: State) -> None:
        self.pages.get(state.get("page", ""), self.current).restore(state)
        self.turn_to(state.get("page", self.tabs.value))

    def exports(self) -> list[Exportable]:
        return self.current.exports()
