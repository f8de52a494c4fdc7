"""Panels made of pages."""

from typing import Any, Generic, TypeVar

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedWidget

from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.panel import Pane, Panel
from hmmstudio.gui.widgets.controls import Segments
from hmmstudio.workspace.views import AnyView

Page = TypeVar("Page", bound=Pane)


class Pages(QStackedWidget, Generic[Page]):
    """`pages` gives each page's title and pane, by its name."""

    def __init__(self, name: str, pages: dict[str, tuple[str, Page]]) -> None:
        super().__init__()
        self.pages = {key: page for key, (_, page) in pages.items()}
        self.tabs = Segments(name, {key: title for key, (title, _) in pages.items()})
        self.tabs.chosen.connect(self.turn_to)
        for page in self.pages.values():
            self.addWidget(page)

    @property
    def current(self) -> Page:
        return self.pages[self.tabs.value]

    def turn_to(self, key: str) -> None:
        self.tabs.set_value(key)
        self.setCurrentWidget(self.current)

    def minimumSizeHint(self) -> QSize:
        return self.current.minimumSizeHint()

    def invalidate(self) -> None:
        for page in self.pages.values():
            page.invalidate()


class PagedPanel(Panel[AnyView]):
    """Each page has a kind of view of its own, and is named after it."""

    pages: Pages[Panel[Any]]

    def view(self) -> AnyView:
        return self.pages.current.view()

    def views(self) -> list[AnyView]:
        hidden = [page for page in self.pages.pages.values() if page is not self.pages.current]
        return [page.view() for page in (*hidden, self.pages.current)]

    def restore(self, view: AnyView) -> None:
        self.pages.pages[view.page_name()].restore(view)
        self.pages.turn_to(view.page_name())

    def exports(self) -> list[Exportable]:
        return self.pages.current.exports()
