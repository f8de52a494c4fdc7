"""The main window: the choice of corpus and model, the panels, the inspector and the status bar."""

from functools import partial
from typing import cast

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QPaintEvent, QShortcut
from PySide6.QtWidgets import QLineEdit, QMainWindow, QMenu

from hmmstudio.gui import theme
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.get_corpus import GetCorpus
from hmmstudio.gui.dialogs.models import NewModelDialog, TrainDialog
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.panels.panel import Pane, fill_numbers_menu
from hmmstudio.gui.shell import menus
from hmmstudio.gui.shell.file_actions import FileActions
from hmmstudio.gui.shell.lesson_bar import LessonBar
from hmmstudio.gui.shell.lesson_writer import LessonWriter
from hmmstudio.gui.shell.menus import Command, Group, MenuItem, Submenu
from hmmstudio.gui.shell.project_keeper import ProjectKeeper
from hmmstudio.gui.shell.stage import HELP, Stage
from hmmstudio.gui.shell.status_bar import StatusBar
from hmmstudio.gui.widgets.controls import (
    Choice,
    Handler,
    IconButton,
    Notice,
    add_action,
    button,
    key_name,
    label,
    menu_button,
)
from hmmstudio.gui.widgets.inspector import Inspector
from hmmstudio.gui.widgets.layouts import Backstage, card, column, holder, row, splitter
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import LabelView

Key = QKeySequence.StandardKey
_TYPE_A_CORPUS = "Type or paste a corpus…"
_GET_A_CORPUS = "Get a corpus…"
_NEW_MODEL = "New model by hand…"
_PRESENTING = "Page Down and Page Up step, Space plays, F4 lists the lessons, Esc leaves."
_INSPECTOR_WIDTH = 250  # the least, in ordinary type


class Window(QMainWindow):
    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("HMM Studio[*]")
        self.setAcceptDrops(True)
        self.controller = controller = Controller(self)
        self.workspace = controller.workspace
        self.stage = Stage(controller)
        self.status = StatusBar(controller.jobs)
        self.notice = Notice(closable=True)
        self.lessons = LessonBar(controller, self.stage)
        self.writer = LessonWriter(controller, self.stage)
        self.keeper = ProjectKeeper(self, controller, self.stage, self.lessons)
        self.files = FileActions(self, controller, self.notice, self.keeper, self.lessons)
        self.inspector = Inspector()
        self.back = IconButton("back", f"Back ({key_name('Alt+Left')})", self.stage.go_back)
        self.corpora = Choice("Corpus")
        self.models = Choice("Model")
        self.presenting = False
        self._inspector_wanted = {False: True, True: False}  # by whether two panels are in view
        self._explained_in = ""
        self._may_close = False
        self._lay_out()
        self.actions_by_name = menus.build(self, self._menus())
        self._connect()
        self._show_choices()
        self._show_explanation()
        self._show_help()

    def _lay_out(self) -> None:
        hint = "A corpus, a model, a lesson or a project. You can also drop it on the window."
        self.open_button = button("Open…", self.files.ask_open, hint=hint)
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
        split_button = menu_button("Side by side", partial(menus.fill_split, self.stage))
        self.lessons_button = menu_button("Lessons", self._fill_lessons)
        self._top = holder(row(choices, None, split_button, self.lessons_button))
        self._inspector_card = card(self.inspector)
        self._inspector_card.setMinimumWidth(_INSPECTOR_WIDTH)
        body = splitter((self.stage, 3), (self._inspector_card, 1))
        work = column(self.keeper.recovery.offer, self.notice, self.writer, self.lessons, body, grow=body)
        middle = row(self.stage.rail, work, grow=work)
        whole = column(self._top, middle, grow=middle, spacing=12)
        layout = column(whole, self.status, grow=whole, spacing=0)
        layout.setContentsMargins(8, 4, 8, 0)
        self.setCentralWidget(holder(layout))

    def _fill_lessons(self, menu: QMenu) -> None:
        menus.fill_lessons(self.files, menu)
        add_action(menu, "Write a lesson…", self.writer.open)

    def choose_lesson(self) -> None:
        """From the keyboard, and while presenting, when the button is hidden."""
        menu = self.lessons_button.menu()
        menu.popup(self.mapToGlobal(self.rect().center()) - menu.rect().center())

    def _menus(self) -> dict[str, list[MenuItem]]:
        controller = self.controller
        files = self.files
        stage = self.stage
        panels = [
            Command(name.capitalize(), partial(stage.show_panel, name), f"Ctrl+{number}")
            for number, name in enumerate(stage.panels, 1)
        ]
        other_sources: list[MenuItem] = [
            Command("Open a folder…", partial(files.ask_open, folder=True), "Ctrl+Shift+O"),
            Submenu("Open an example", partial(menus.fill_examples, files)),
            Command(_TYPE_A_CORPUS, files.ask_typed, "Ctrl+Shift+V"),
            Command(_GET_A_CORPUS, partial(GetCorpus, self, controller)),
        ]
        return {
            "&File": [
                Command("Open…", files.ask_open, Key.Open),
                Submenu("Open recent", partial(menus.fill_recent, files)),
                Group("Other sources", other_sources),
                None,
                Command("Train a model…", self.ask_train, "Ctrl+T"),
                Command(_NEW_MODEL, partial(NewModelDialog, self, controller), Key.New),
                Command("Tag a text…", files.ask_tag_text),
                Command(
                    "Score another tagger's output…",
                    partial(ask_files, self, "Tagged output", stage.evaluate.ask_gold),
                ),
                None,
                Command("Save the project", self.keeper.save, Key.Save),
                Command("Save the project as…", self.keeper.ask_save, "Ctrl+Shift+S"),
                Command("Save the model…", files.ask_save_model),
                Command("Save the corpus…", files.ask_save_corpus),
                Command("Export…", lambda: stage.panel.export.showMenu(), "Ctrl+E"),
                None,
                Command("Close the model", lambda: controller.close(self.workspace.named_model)),
                Command("Close the corpus", lambda: controller.close(self.workspace.dataset)),
                Command("Quit", self.close, "Ctrl+Q"),
            ],
            "&Edit": [
                Command("Undo", controller.undo, Key.Undo),
                Command("Redo", controller.redo, Key.Redo),
                None,
                Command("Label tokens", self.start_labelling, "Ctrl+L"),
                Command("Type or search", self.focus_text, Key.Find),
                Command("Cancel the running job", self.status.cancel_job, "Ctrl+."),
            ],
            "&View": [
                *panels,
                None,
                Command("Back", stage.go_back, "Alt+Left; Ctrl+["),
                Command("Show or hide the inspector", self.toggle_inspector, "Ctrl+I"),
                Command("Light or dark", self.toggle_theme, "Ctrl+D"),
                Command("Presentation mode", self.toggle_presentation, "F5"),
                None,
                Submenu("Side by side with", partial(menus.fill_split, stage)),
                Submenu("Numbers", partial(fill_numbers_menu, controller)),
            ],
            "&Play": [
                Command("Play or pause", partial(self.drive, "play"), "Ctrl+R; Ctrl+Space"),
                Command("Step forward", partial(self.drive, "forward"), "F8"),
                Command("Step back", partial(self.drive, "back"), "F7"),
                Command("Rewind", partial(self.drive, "rewind"), "F6"),
                Command("Go to the end", partial(self.drive, "finish"), "F9"),
                None,
                Command("Choose a lesson…", self.choose_lesson, "F4"),
                Command("Next step of the lesson", partial(self._step_lesson, 1), "Ctrl+PgDown"),
                Command("Previous step of the lesson", partial(self._step_lesson, -1), "Ctrl+PgUp"),
            ],
            "&Help": [
                Command("Keys", lambda: menus.show_keys(self, self.actions_by_name), "F1"),
                Command("About", partial(menus.show_about, self)),
            ],
        }

    def _connect(self) -> None:
        controller = self.controller
        for changed in (controller.corpus_changed, controller.model_changed):
            changed.connect(self._show_choices)
            changed.connect(self._close_menus)
        controller.runs_changed.connect(self._close_menus)
        controller.explained.connect(self._show_explanation)
        controller.base_changed.connect(self._show_explanation)
        controller.announced.connect(self.status.say)
        self.stage.changed.connect(self._place_inspector)
        self.stage.changed.connect(self._show_help)
        self.inspector.followed.connect(controller.follow)
        self.corpora.chosen.connect(self._choose)
        self.models.chosen.connect(self._choose)
        keys = {
            "PgDown": partial(self._page, 1),
            "PgUp": partial(self._page, -1),
            "Space": partial(self.drive, "play"),
            "Esc": self.toggle_presentation,
        }
        self._presenting_keys = [
            QShortcut(key, self, cast(Handler, handler), enabled=False) for key, handler in keys.items()
        ]

    def _show_help(self) -> None:
        if self.presenting:
            self.status.set_help("")
        else:
            self.status.set_help(HELP[self.stage.current])

    def _close_menus(self) -> None:
        """A panel's open menu is about what the panel showed, and must not act on what it shows next."""
        for menu in self.stage.findChildren(QMenu):
            if menu.isVisible():
                menu.close()

    def _choose(self, choice: Dataset | NamedModel | str | None) -> None:
        """Each list ends with commands that add to it."""
        if isinstance(choice, Dataset | NamedModel):
            self.workspace.choose(choice)
        elif choice is not None:
            self._show_choices()
            self.actions_by_name[choice].trigger()

    def _show_choices(self) -> None:
        workspace = self.workspace
        corpora: dict[object, str] = {each: each.title for each in workspace.datasets} or {None: "none"}
        commands = {name: name for name in (_TYPE_A_CORPUS, _GET_A_CORPUS)}
        self.corpora.set_choices(corpora | commands, workspace.dataset)
        models: dict[object, str] = {each: each.name for each in workspace.models} or {None: "none"}
        self.models.set_choices(models | {_NEW_MODEL: _NEW_MODEL}, workspace.named_model)

    def _show_explanation(self) -> None:
        self.inspector.show_explanation(self.controller.explanation, self.controller.base)
        if self.controller.explanation is not None:
            self._explained_in = self.stage.current
        self._place_inspector()

    @property
    def _is_split(self) -> bool:
        return self.stage.beside is not None

    def _place_inspector(self) -> None:
        """The wide panels keep their room until one of their own numbers is clicked."""
        useful = self.stage.current in ("decode", self._explained_in) or self._is_split
        self._inspector_card.setVisible(useful and self._inspector_wanted[self._is_split])
        self.back.setEnabled(bool(self.stage.history))

    def toggle_inspector(self) -> None:
        self._inspector_wanted[self._is_split] = self._inspector_card.isHidden()
        self._explained_in = self.stage.current
        self._place_inspector()

    def ask_train(self) -> None:
        TrainDialog(self, self.controller)

    def start_labelling(self) -> None:
        self.stage.show_view(LabelView())
        self.stage.corpus.queue.take_keyboard()

    def focus_text(self) -> None:
        fields = self.stage.panel.findChildren(QLineEdit)
        if field := next((each for each in fields if each.isVisible()), None):
            field.setFocus()
            field.selectAll()

    def drive(self, control: str) -> None:
        """Press one of the play buttons of whichever panel in view has them."""
        shown = (self.stage.panel, *(each for each in self.stage.panels.values() if each.isVisible()))
        if transport := next((each.transport for each in shown if each.transport), None):
            getattr(transport, control).click()

    def _step_lesson(self, by: int) -> None:
        self.lessons.go_to(self.lessons.step + by)

    def _page(self, by: int) -> None:
        """What a presenter's clicker sends. One press too many must not close the lesson."""
        if (lesson := self.lessons.lesson) is None:
            self.drive("forward" if by > 0 else "back")
        elif self.lessons.step + by < len(lesson.steps):
            self._step_lesson(by)

    def toggle_theme(self) -> None:
        name = "dark" if theme.current().name == "light" else "light"
        QSettings().setValue("theme", name)
        self._restyle(name)

    def toggle_presentation(self) -> None:
        self.presenting = not self.presenting
        for each in (self._top, self.menuBar(), self.stage.rail, *self.findChildren(Backstage)):
            each.setVisible(not self.presenting)
        self.writer.setVisible(self.writer.is_open and not self.presenting)
        for shortcut in self._presenting_keys:
            shortcut.setEnabled(self.presenting)
        self._restyle(theme.current().name)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.stage.setFocus()
        self._show_help()
        self.status.say(_PRESENTING if self.presenting else "")

    def _restyle(self, name: str) -> None:
        scale = 1.0
        if self.presenting:
            scale = theme.presentation_scale(self.screen().size())
        theme.apply(name, scale)
        self._inspector_card.setMinimumWidth(round(_INSPECTOR_WIDTH * scale))
        for pane in self.findChildren(Pane):
            pane.invalidate()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.controller.rest_wanted.emit()
        if not self._may_close and self.writer.is_unsaved:
            event.ignore()
            self.writer.once_safe(self.close)
            return
        if not self._may_close and not self.keeper.is_safe:
            event.ignore()
            self.keeper.once_safe(self.close_without_saving)
            return
        self.hide()  # a kernel that is compiling cannot be interrupted, and need not be watched
        self.controller.jobs.shut_down()
        self.keeper.recovery.discard()
        self.keeper.recovery.release()

    def close_without_saving(self) -> None:
        self._may_close = True
        self.close()
