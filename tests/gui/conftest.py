import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMenu, QPushButton

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.gui import theme
from hmmstudio.gui.shell.application import application, open_first
from hmmstudio.gui.shell.snapshot import settle
from hmmstudio.gui.shell.window import Window


class User:
    """Works the window with the mouse and the keyboard, and waits for it."""

    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.stage = window.stage
        self.workspace = window.workspace
        self.controller = window.controller

    def command(self, name):
        self.window.actions_by_name[name].trigger()
        self.wait()

    def view(self, view):
        self.stage.show_view(view)
        self.wait()
        return self.stage.panels[view.panel]

    def wait(self):
        settle(self.window)

    def wait_for_recovery_copy(self):
        self.wait()
        timer = self.window.keeper.recovery.timer
        if timer.isActive():
            timer.start(0)
            self.wait()

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.wait()

    def show(self, name):
        self.click(self.stage.buttons[name])
        return self.stage.panels[name]

    def click_item(self, canvas, item, double=False):
        canvas.reveal(item)
        press = self.qtbot.mouseDClick if double else self.qtbot.mouseClick
        press(canvas.viewport(), Qt.MouseButton.LeftButton, pos=canvas.box_on_screen(item).center().toPoint())
        self.wait()

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.wait()

    def press(self, widget, key, *modifiers):
        self.qtbot.keyClick(widget, key, *modifiers)
        self.wait()

    def enter(self, canvas, item, text):
        self.click_item(canvas, item)
        self.qtbot.keyClicks(canvas, text[0])
        self.qtbot.keyClicks(canvas.editor, text[1:])
        self.press(canvas.editor, Qt.Key.Key_Return)

    def choose(self, button, text):
        menu = button.menu()
        menu.aboutToShow.emit()
        submenus = [each for each in menu.findChildren(QMenu) if each.menuAction() in menu.actions()]
        actions = [action for each in (menu, *submenus) for action in each.actions()]
        next(action for action in actions if action.text().startswith(text)).trigger()
        self.wait()

    def follow(self, text):
        inspector = self.window.inspector
        found = inspector.document().find(text)
        while not found.isNull() and not found.charFormat().isAnchor():
            found = inspector.document().find(text, found)
        assert not found.isNull(), inspector.toPlainText()
        found.setPosition(found.selectionStart() + 1)
        inspector.setTextCursor(found)
        self.qtbot.mouseClick(
            inspector.viewport(), Qt.MouseButton.LeftButton, pos=inspector.cursorRect().center()
        )
        self.wait()

    def open(self, *paths):
        self.window.files.open([str(path) for path in paths])
        self.wait()

    @property
    def dialog(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]

    def answer(self, text):
        self.click(next(each for each in self.dialog.findChildren(QPushButton) if each.text() == text))

    def pick_file(self, path, file_type=None):
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        if file_type is not None:
            dialog.selectNameFilter(file_type)
        dialog.findChild(QLineEdit).setText(str(path))
        dialog.accept()
        self.wait()

    @property
    def explained(self):
        return self.window.inspector.toPlainText()


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("HMMSTUDIO_RECOVERY", str(tmp_path / "recovery"))
    QSettings.setDefaultFormat(
        QSettings.Format.IniFormat
    )  # Windows' registry and macOS's lists cannot be moved
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    application("light")
    gc.disable()  # as in the application: a worker must never collect a Qt object
    with theme.suspended():
        window = Window()
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    open_first(window, [], ReadOptions(), ())
    settle(window)
    yield User(qtbot, window)
    window.close_without_saving()
    assert not [
        thread
        for thread in threading.enumerate()
        if thread.name.startswith("hmmstudio-") and "kernel" not in thread.name
    ]
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect(1)


@pytest.fixture
def second_window(user):
    window = Window()
    window.show()
    yield User(user.qtbot, window)
    window.close_without_saving()
    window.deleteLater()
