"""What the panels, and the pages inside them, share."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.gui import exporting
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.jobs import JobCancelled
from hmmstudio.gui.widgets.controls import Notice, add_choices, menu_button
from hmmstudio.gui.widgets.layouts import backstage
from hmmstudio.gui.widgets.transport import Transport
from hmmstudio.workspace.views import AnyView

Shown = TypeVar("Shown", bound=AnyView)
Result = TypeVar("Result")

NO_MODEL = "There is no model yet. Open a tagged corpus or a model, or pick a lesson."
NO_CORPUS = "There is no corpus yet. Drop a file here, press Open, or choose Get a corpus in the corpus list."


def fill_numbers_menu(controller: Controller, menu: QMenu) -> None:
    logs = {base: f"Logs, {name}" for name, base in LOG_BASES.items()}
    add_choices(menu, {None: "Probabilities", **logs}, controller.base, controller.set_base)


class Pane(QWidget):
    """A hidden pane does no work: it is marked stale, and catches up when it is shown."""

    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__()
        self.controller = controller
        self.workspace = controller.workspace
        self.name = name
        self.channel = f"view {name}"
        self.notice = Notice()
        self._is_stale = True
        self.setAccessibleName(name.capitalize())

    def invalidate(self) -> None:
        self.controller.jobs.drop(self.channel)
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.notice.say()
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.invalidate()

    def refresh(self) -> None:
        raise NotImplementedError

    def compute(self, work: Callable[[], Result], done: Callable[[Result], object], title: str = "") -> None:
        """In the background, in place of whatever this pane was working out."""
        self.controller.jobs.start(self.channel, work, done, self.show_failure, title)

    def show_failure(self, error: StudioError) -> None:
        self.clear("")
        if isinstance(error, JobCancelled):
            self.notice.say(str(error), [("Try again", self.invalidate)])
        else:
            self.notice.say(str(error))

    def clear(self, message: str) -> None:
        """Show nothing but the message."""

    def exports(self) -> list[Exportable]:
        return []


class Panel(Pane, Generic[Shown]):
    """A pane that a link, a lesson or a project can set: one of the five, or a page of one."""

    transport: Transport | None = None

    def view(self) -> Shown:
        """What it shows now."""
        raise NotImplementedError

    def views(self) -> list[Any]:
        """Of each of its pages, the open one last."""
        return [self.view()]

    def restore(self, view: Shown) -> None:
        """Whatever the view leaves out stays as it is."""

    def fill_export_menu(self, menu: QMenu) -> None:
        exporting.fill_menu(menu, self, self.controller, self.exports())

    def export_button(self) -> QWidget:
        self.export = menu_button("Export", self.fill_export_menu)
        return backstage(self.export)
