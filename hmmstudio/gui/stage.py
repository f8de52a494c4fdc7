"""The rail and the panels: which are in view, and the way back through followed links."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QWidget

from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.explanation import Explanation
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.panels.corpus.panel import CorpusPanel
from hmmstudio.gui.panels.decode.panel import DecodePanel
from hmmstudio.gui.panels.evaluate.panel import EvaluatePanel
from hmmstudio.gui.panels.learn.panel import LearnPanel
from hmmstudio.gui.panels.model.panel import ModelPanel
from hmmstudio.gui.panels.panel import Panel, State
from hmmstudio.gui.widgets.controls import IconButton
from hmmstudio.gui.widgets.layouts import column, holder, splitter
from hmmstudio.gui.workspace import Workspace

_HISTORY = 100


class Visit(NamedTuple):
    panel: str
    state: dict[str, Any]
    entry: Entry | None
    explanation: Explanation | None


class Stage(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.history = workspace, list[Visit]()
        self.corpus, self.model, self.decode = (
            CorpusPanel(workspace),
            ModelPanel(workspace),
            DecodePanel(workspace),
        )
        self.learn, self.evaluate = LearnPanel(workspace), EvaluatePanel(workspace)
        self.panels: dict[str, Panel] = {
            each.name: each for each in (self.corpus, self.model, self.decode, self.learn, self.evaluate)
        }
        self.current = "decode"
        self.beside: str | None = None
        self._splitter = splitter(*((panel, 1) for panel in self.panels.values()))
        self._splitter.setHandleWidth(16)
        self.setLayout(column(self._splitter))
        self.buttons, group = {name: self._rail_button(name) for name in self.panels}, QButtonGroup(self)
        for each in self.buttons.values():
            group.addButton(each)
        self.rail = holder(column(*self.buttons.values(), None, spacing=4))
        self._arrange()
        workspace.view_wanted.connect(self.show_panel)
        workspace.leaving.connect(self.remember)

    def _rail_button(self, name: str) -> IconButton:
        button = IconButton(name, name.capitalize(), partial(self.show_panel, name), "rail")
        button.setText(name.capitalize())
        button.setCheckable(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        return button

    @property
    def panel(self) -> Panel:
        """The one that has the keyboard, in a split view."""
        focus, other = self.window().focusWidget(), self.panels.get(self.beside or "")
        return other if other and focus and other.isAncestorOf(focus) else self.panels[self.current]

    def show_panel(self, name: str, state: State | None = None) -> None:
        if state:
            self.panels[name].restore(state)
        if name == self.beside:
            self.beside = self.current
        self.current = name
        self._arrange()

    def split_with(self, name: str | None) -> None:
        self.beside = None if name == self.current else name
        self._arrange()

    def _arrange(self) -> None:
        shown = [name in (self.current, self.beside) for name in self.panels]
        if shown != [not panel.isHidden() for panel in self.panels.values()] or not self.isVisible():
            for wanted, panel in sorted(
                zip(shown, self.panels.values(), strict=True), key=lambda pair: pair[0]
            ):
                panel.setVisible(wanted)
            self._splitter.setSizes([10_000 * each for each in shown])
        self.buttons[self.current].setChecked(True)
        self.changed.emit()

    def remember(self) -> None:
        visit = Visit(self.panel.name, self.panel.state(), self._workspace.entry, self._workspace.explanation)
        self.history = [*self.history[-_HISTORY:], visit]
        self.changed.emit()

    def go_back(self) -> None:
        if not self.history:
            return
        visit = self.history.pop()
        same_model = visit.entry is self._workspace.entry and not (visit.entry and visit.entry.editable)
        moved = visit.state != self.panels[visit.panel].state()
        self.show_panel(visit.panel, {**visit.state, "quiet": same_model} if moved else None)
        if same_model:
            self._workspace.explain(visit.explanation)

    def state(self) -> dict[str, Any]:
        return {
            "current": self.current,
            "beside": self.beside,
            "panels": {name: panel.state() for name, panel in self.panels.items()},
        }

    def restore(self, state: State) -> None:
        self.history.clear()
        self.evaluate.confusion.restore({})
        for name, panel in self.panels.items():
            with suppress(
                StudioError, ValueError, TypeError, KeyError, AttributeError
            ):  # a view is never worth an error
                panel.restore(state.get("panels", {}).get(name, {}))
        self.beside = None
        self.show_panel(state["current"] if state.get("current") in self.panels else "decode")
        self.split_with(state["beside"] if state.get("beside") in self.panels else None)
