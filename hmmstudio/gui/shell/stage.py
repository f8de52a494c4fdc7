"""The rail and the panels: which are in view, and the way back through followed links."""

from functools import partial
from typing import Any, NamedTuple

from msgspec import structs
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QWidget

from hmmstudio.core.explanation import Explanation
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.panels.corpus.panel import CorpusPanel
from hmmstudio.gui.panels.decode.panel import DecodePanel
from hmmstudio.gui.panels.evaluate.panel import EvaluatePanel
from hmmstudio.gui.panels.learn.panel import LearnPanel
from hmmstudio.gui.panels.model.panel import ModelPanel
from hmmstudio.gui.panels.panel import Panel
from hmmstudio.gui.widgets.controls import IconButton, tip
from hmmstudio.gui.widgets.layouts import column, holder, splitter
from hmmstudio.workspace.views import AnyView, DecodeView, Layout, PanelName

_HISTORY = 100
HELP: dict[PanelName, str] = {
    "corpus": "The text that models learn from. Click a tag to change it, or double-click a sentence to decode it.",
    "model": "What the model has learned. Click any cell to see the counts behind it.",
    "decode": "Each cell is one tag for one word. In Viterbi, orange is the best path. Click a cell for its working.",
    "learn": "Baum-Welch learns A and B from words alone, without their tags. Play it, or step through it.",
    "evaluate": "How often the model is right on sentences that it has not seen. Click a cell for its mistakes.",
}


class Visit(NamedTuple):
    view: AnyView
    explanation: Explanation | None
    epoch: int  # the controller's, so that nothing is explained once it is gone


class Stage(QWidget):
    changed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.history: list[Visit] = []
        self.corpus = CorpusPanel(controller)
        self.model = ModelPanel(controller)
        self.decode = DecodePanel(controller)
        self.learn = LearnPanel(controller)
        self.evaluate = EvaluatePanel(controller)
        self.panels: dict[PanelName, Panel[Any]] = {
            "corpus": self.corpus,
            "model": self.model,
            "decode": self.decode,
            "learn": self.learn,
            "evaluate": self.evaluate,
        }
        self.current: PanelName = "decode"
        self.beside: PanelName | None = None
        self._splitter = splitter(*((panel, 1) for panel in self.panels.values()))
        self._splitter.setHandleWidth(16)
        self.setLayout(column(self._splitter))
        self.buttons = {name: self._rail_button(name) for name in self.panels}
        group = QButtonGroup(self)
        for each in self.buttons.values():
            group.addButton(each)
        self.rail = holder(column(*self.buttons.values(), None, spacing=4))
        self._arrange()
        controller.view_wanted.connect(self.show_view)
        controller.panel_wanted.connect(self.show_panel)
        controller.link_followed.connect(self.remember)

    def _rail_button(self, name: PanelName) -> IconButton:
        button = IconButton(name, name.capitalize(), partial(self.show_panel, name), "rail")
        button.setText(name.capitalize())
        button.setToolTip(tip(HELP[name]))
        button.setCheckable(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        return button

    @property
    def panel(self) -> Panel[Any]:
        """The one that has the keyboard, in a split view."""
        focus = self.window().focusWidget()
        if self.beside is not None and focus and self.panels[self.beside].isAncestorOf(focus):
            return self.panels[self.beside]
        return self.panels[self.current]

    def show_view(self, view: AnyView) -> None:
        self.panels[view.panel].restore(view)
        self.show_panel(view.panel)

    def show_panel(self, name: PanelName) -> None:
        if name == self.beside:
            self.beside = self.current
        self.current = name
        self._arrange()

    def split_with(self, name: PanelName | None) -> None:
        self.beside = name
        if name == self.current:
            self.beside = None
        self._arrange()

    def _arrange(self) -> None:
        wanted = [panel for name, panel in self.panels.items() if name in (self.current, self.beside)]
        shown = [panel for panel in self.panels.values() if not panel.isHidden()]
        if wanted != shown or not self.isVisible():
            for panel in self.panels.values():
                if panel not in wanted:
                    panel.hide()
            for panel in wanted:
                panel.show()
            self._splitter.setSizes([10_000 * int(panel in wanted) for panel in self.panels.values()])
        self.buttons[self.current].setChecked(True)
        self.changed.emit()

    def remember(self) -> None:
        visit = Visit(self.panel.view(), self._controller.explanation, self._controller.epoch)
        self.history = [*self.history[-_HISTORY:], visit]
        self.changed.emit()

    def go_back(self) -> None:
        if not self.history:
            return
        view, explanation, epoch = self.history.pop()
        still_holds = epoch == self._controller.epoch
        if view == self.panels[view.panel].view():
            self.show_panel(view.panel)
        elif isinstance(view, DecodeView):
            self.show_view(structs.replace(view, quiet=still_holds))
        else:
            self.show_view(view)
        if still_holds:
            self._controller.explain(explanation)

    def whole_view(self) -> Layout:
        views = tuple(view for panel in self.panels.values() for view in panel.views())
        return Layout(self.current, self.beside, views)

    def restore(self, layout: Layout) -> None:
        self.history.clear()
        for view in layout.views:
            self.panels[view.panel].restore(view)
        self.beside = None
        self.show_panel(layout.current)
        self.split_with(layout.beside)
