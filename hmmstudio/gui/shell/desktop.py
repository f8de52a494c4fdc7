"""What the desktop knows of the studio: its name and icon, and the files that are opened with it."""

import ctypes
import os
import sys

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from hmmstudio.gui import theme

WINDOWS_ID = "HMMStudio.Studio"


class Application(QApplication):
    """On macOS, files from Finder or the Dock come as events, one each. This gathers them."""

    files_opened = Signal(list)

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self._files: list[str] = []
        self._has_started = False

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        if event.file():
            self._files.append(event.file())
            QTimer.singleShot(0, self, self._hand_over)
        return True

    def take_first_files(self) -> list[str]:
        """Those that came before the window was ready. Later ones go to `files_opened`."""
        # macOS also sends the command line as events, the launcher's own script included.
        arguments = {os.path.realpath(argument) for argument in sys.orig_argv}
        files = [file for file in self._files if os.path.realpath(file) not in arguments]
        self._files = []
        self._has_started = True
        return files

    def _hand_over(self) -> None:
        if self._has_started and self._files:
            files = self._files
            self._files = []
            self.files_opened.emit(files)


def introduce(application: QApplication) -> None:
    """Without this, the task bar shows the window under Python's name and icon."""
    application.setWindowIcon(theme.icon("studio", ""))
    application.setDesktopFileName("hmmstudio")
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(WINDOWS_ID)
