"""What the panels, and the pages inside them, share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.gui import exporting
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.jobs import CANCELLED
from hmmstudio.gui.widgets.controls import Notice, add_choices, menu_button
from hmmstudio.gui.widgets.transport import Transport
from hmmstudio.gui.workspace import Workspace

State = Mapping[str, Any]
NO_MODEL = "There is no model yet. Open a tagged corpus or a model, or pick a lesson."
NO_CORPUS = "There is no corpus yet. Drop a file here, press Open, or choose File › Get a corpus."


def sentence_state(corpus: Corpus, position: int) -> dict[str, Any]:
    """What Decode needs to show the sentence around this token, with its gold path."""
    sentence = int(corpus.sentence_of(np.array(position)))
    given = {
        name: column.values(*corpus.offsets[sentence : sentence + 2])
        for name, column in corpus.columns.items()
    }
    return {
        "words": corpus.sentence(sentence),
        "gold": corpus.tagging(sentence) if corpus.is_tagged else None,
        "columns": given,
        "focus": position - int(corpus.offsets[sentence]),
        "practice": False,
    }


def fill_numbers_menu(menu: QMenu, workspace: Workspace) -> None:
    logs = {base: f"Logs, {name}" for name, base in LOG_BASES.items()}
    add_choices(menu, {None: "Probabilities", **logs}, workspace.base, workspace.set_base)


class Panel(QWidget):
    """A hidden panel does no work: it is marked stale, and catches up when it is shown."""

    transport: Transport | None = None

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self.workspace, self.name, self._stale = workspace, name, True
        self.channel = f"view {name}"
        self.setAccessibleName(name.capitalize())
        self.notice = Notice()

    def invalidate(self) -> None:
        self.workspace.jobs.drop(self.channel)
        self._stale = not self.isVisible()
        if not self._stale:
            self.notice.say()
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.invalidate()

    def refresh(self) -> None:
        raise NotImplementedError

    def compute(self, work: Callable[[], Any], done: Callable[[Any], object], message: str = "") -> None:
        self.workspace.jobs.start(self.channel, work, done, self.show_failure, message)

    def show_failure(self, why: str) -> None:
        self.clear("")
        self.notice.say(why, [("Try again", self.invalidate)] if why == CANCELLED else [])

    def clear(self, message: str) -> None:
        """Show nothing but the message."""

    def state(self) -> dict[str, Any]:
        """Plain data, for going back, for lessons and for projects."""
        return {}

    def restore(self, state: State) -> None:
        """Whatever `state` leaves out stays as it is."""

    def undo(self, redo: bool) -> None:
        self.workspace.announced.emit(f"There is nothing to {'redo' if redo else 'undo'} here.")

    def exports(self) -> list[Exportable]:
        return []

    def fill_export_menu(self, menu: QMenu) -> None:
        exporting.fill_menu(menu, self, self.workspace, self.exports())

    def export_button(self) -> QToolButton:
        self.export = menu_button("Export", self.fill_export_menu)
        return self.export
