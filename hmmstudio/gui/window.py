"""The main window: the choice of corpus and model, the panels, the inspector and the status bar."""

from functools import partial
from typing import cast

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent, QShortcut
from PySide6.QtWidgets import QLineEdit, QMainWindow

from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.gui import menus, theme
from hmmstudio.gui.dialogs.get_corpus import GetCorpus
from hmmstudio.gui.dialogs.models import TrainDialog
from hmmstudio.gui.file_actions import FileActions
from hmmstudio.gui.lesson_bar import LessonBar
from hmmstudio.gui.panels.panel import Panel
from hmmstudio.gui.project_keeper import ProjectKeeper
from hmmstudio.gui.stage import Stage
from hmmstudio.gui.status_bar import StatusBar
from hmmstudio.gui.widgets.controls import Choice, Handler, IconButton, Notice, button, label, menu_button
from hmmstudio.gui.widgets.inspector import Inspector
from hmmstudio.gui.widgets.layouts import card, column, holder, row, splitter
from hmmstudio.gui.workspace import Workspace


class Window(QMainWindow):
    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("HMM Studio[*]")
        self.setAcceptDrops(True)
        self.workspace = workspace = Workspace(self)
        self.stage, self.status, self.notice = (
            Stage(workspace),
            StatusBar(workspace.jobs),
            Notice(closable=True),
        )
        self.lessons, self.files = LessonBar(workspace, self.stage), FileActions(self, workspace, self.notice)
        self.keeper = ProjectKeeper(self, workspace, self.stage)
        self.inspector, self.back = Inspector(), IconButton("back", "Back (Alt+Left)", self.stage.go_back)
        self.corpora, self.models = Choice("Corpus"), Choice("Model")
        self.actions_by_name: dict[str, QAction] = {}
        self.presenting = False
        self._inspector_wanted: dict[bool, bool] = {
            False: True,
            True: False,
        }  # by whether the view is crowded
        self._explained_in = ""
        self._lay_out()
        menus.build(self)
        self._connect()
        self._show_choices()
        self._show_explanation()

    def _lay_out(self) -> None:
        self.open_button = button(
            "Open…",
            self.files.ask_open,
            hint="A corpus, a model or a project. You can also drop it on the window.",
        )
        self.train_button = button("Train…", self.ask_train)
        choices = row(
            self.back,
            label("Corpus", "muted"),
            self.corpora,
            self.open_button,
            label("  Model", "muted"),
            self.models,
            self.train_button,
        )
        for each in (self.corpora, self.models):
            each.setMinimumWidth(130)
        self.lessons_button = menu_button("Lessons", partial(menus.fill_lessons, self))
        self._top = holder(
            row(
                choices,
                None,
                menu_button("Side by side", partial(menus.fill_split, self)),
                self.lessons_button,
            )
        )
        self._inspector_card = card(self.inspector)
        self._inspector_card.setMinimumWidth(200)
        self._body = splitter((self.stage, 3), (self._inspector_card, 1))
        work = column(self.keeper.offer, self.notice, self.lessons, self._body, grow=self._body)
        middle = row(self.stage.rail, work, grow=work)
        whole = column(self._top, middle, grow=middle, spacing=12)
        layout = column(whole, self.status, grow=whole, spacing=0)
        layout.setContentsMargins(8, 4, 8, 0)
        self.setCentralWidget(holder(layout))

    def _connect(self) -> None:
        workspace = self.workspace
        workspace.corpus_changed.connect(self._show_choices)
        workspace.model_changed.connect(self._show_choices)
        workspace.explained.connect(self._show_explanation)
        workspace.base_changed.connect(self._show_explanation)
        workspace.announced.connect(self.status.say)
        self.stage.changed.connect(self._place_inspector)
        self.inspector.followed.connect(workspace.follow)
        self.corpora.chosen.connect(self._choose_corpus)
        self.models.chosen.connect(workspace.choose_entry)
        self.files.project_wanted.connect(self.keeper.open)
        self.files.lesson_wanted.connect(self.lessons.open)
        keys = {
            "PgDown": partial(self._page, 1),
            "PgUp": partial(self._page, -1),
            "Space": partial(self.drive, "play"),
            "Esc": self.toggle_presentation,
        }
        self._presenting_keys = [
            QShortcut(key, self, cast(Handler, handler), enabled=False) for key, handler in keys.items()
        ]

    def _choose_corpus(self, choice: Dataset | str | None) -> None:
        if isinstance(choice, Dataset):
            self.workspace.choose_dataset(choice)
        elif choice is not None:
            self._show_choices()
            GetCorpus(self, self.workspace)

    def _show_choices(self) -> None:
        workspace = self.workspace
        corpora: dict[object, str] = {each: each.title for each in workspace.datasets} or {None: "none"}
        self.corpora.set_choices({**corpora, "get": "Get a corpus…"}, workspace.dataset)
        self.models.set_choices(
            {each: each.name for each in workspace.entries} or {None: "none"}, workspace.entry
        )
        self.models.setEnabled(bool(workspace.entries))

    def _show_explanation(self) -> None:
        self.inspector.show_explanation(self.workspace.explanation, self.workspace.base)
        self._explained_in = self.stage.current if self.workspace.explanation else self._explained_in
        self._place_inspector()

    @property
    def _crowded(self) -> bool:
        return self.stage.beside is not None

    def _place_inspector(self) -> None:
        """The wide panels keep their room until one of their own numbers is clicked."""
        useful = self.stage.current in ("decode", self._explained_in) or self._crowded
        self._inspector_card.setVisible(useful and self._inspector_wanted[self._crowded])
        self.back.setEnabled(bool(self.stage.history))

    def toggle_inspector(self) -> None:
        shown = self._inspector_card.isHidden()
        self._inspector_wanted[self._crowded] = shown
        self._explained_in = self.stage.current
        self._place_inspector()

    def ask_train(self) -> None:
        TrainDialog(self, self.workspace)

    def focus_text(self) -> None:
        if field := next(
            (each for each in self.stage.panel.findChildren(QLineEdit) if each.isVisible()), None
        ):
            field.setFocus()
            field.selectAll()

    def drive(self, control: str) -> None:
        """Press one of the play buttons of whichever panel in view has them."""
        shown = (self.stage.panel, *(each for each in self.stage.panels.values() if each.isVisible()))
        if transport := next((each.transport for each in shown if each.transport), None):
            getattr(transport, control).click()

    def _page(self, by: int) -> None:
        """What a presenter's clicker sends. One press too many must not close the lesson."""
        if (lesson := self.lessons.lesson) is not None:
            if self.lessons.step + by < len(lesson.steps):
                self.lessons.go_to(self.lessons.step + by)
        else:
            self.drive("forward" if by > 0 else "back")

    def toggle_theme(self) -> None:
        name = "dark" if theme.current().name == "light" else "light"
        QSettings().setValue("theme", name)
        self._restyle(name)

    def toggle_presentation(self) -> None:
        self.presenting = not self.presenting
        for each in (self._top, self.menuBar(), self.stage.rail):
            each.setVisible(not self.presenting)
        for shortcut in self._presenting_keys:
            shortcut.setEnabled(self.presenting)
        self._restyle(theme.current().name)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.stage.setFocus()
        self.status.say(
            "Page Down and Page Up step, Space plays, Ctrl+1 to 5 choose a panel, Ctrl+F types, Esc leaves."
            * self.presenting
        )

    def _restyle(self, name: str) -> None:
        theme.apply(name, theme.PRESENTATION_SCALE if self.presenting else 1.0)
        for panel in self.findChildren(Panel):
            panel.invalidate()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isWindowModified():
            event.ignore()
            return self.keeper.once_safe(self.close_without_saving)
        self.hide()  # a kernel that is compiling cannot be interrupted, and need not be watched
        self.stage.learn.transport.pause()
        self.workspace.jobs.shut_down()
        return self.keeper.release()

    def close_without_saving(self) -> None:
        self.keeper.forget_changes()
        self.close()
