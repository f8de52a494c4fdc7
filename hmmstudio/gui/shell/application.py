"""Starts Qt, and opens the window."""

import gc
import signal
import sys
import traceback
from collections.abc import Sequence

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.storage.models import SAMPLE_SENTENCE
from hmmstudio.gui import theme
from hmmstudio.gui.shell.desktop import Application, introduce
from hmmstudio.gui.shell.warmer import Warmer
from hmmstudio.gui.shell.window import Window
from hmmstudio.workspace.views import DecodeView


def application(theme_name: str | None = None, qt_flags: Sequence[str] = ()) -> QApplication:
    """Qt's application, in the theme. If there is none yet, this makes one for drawing with no window."""
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        QApplication.setDesktopSettingsAware(False)  # a picture does not take after the desktop's colours
        app = QApplication(["hmmstudio", *qt_flags])
    app.setOrganizationName("hmmstudio")
    app.setApplicationName("HMM Studio")
    system = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    theme.apply(
        next(name for name in (theme_name, QSettings().value("theme"), system) if name in theme.THEMES)
    )
    return app


def keep_responsive(window: Window) -> None:
    """Threads hand over quickly, and garbage is collected only here: a worker must never delete a Qt object."""
    sys.setswitchinterval(0.0005)
    gc.disable()

    def collect() -> None:
        young, middle, _ = gc.get_count()
        if young > 700:
            gc.collect(1 if middle > 10 else 0)
        elif middle > 3 and not window.controller.jobs.is_running():
            gc.collect(1)

    timer = QTimer(window, interval=200)
    timer.timeout.connect(collect)
    timer.start()


def open_first(window: Window, paths: Sequence[str], options: ReadOptions, edits: TagMap) -> None:
    if paths:
        window.files.open(paths, options, edits)
    else:
        window.stage.decode.restore(DecodeView(sentence=SAMPLE_SENTENCE))
        window.controller.open_sample(options, edits)


def run(paths: Sequence[str], options: ReadOptions, edits: TagMap, theme_name: str | None) -> int:
    app = Application(["hmmstudio"])
    application(theme_name)
    introduce(app)
    with theme.suspended():
        window = Window()
    keep_responsive(window)
    warmer = Warmer(window.controller.jobs)

    def report(*details: object) -> None:
        traceback.print_exception(*details)  # type: ignore[call-overload]
        window.notice.say(f"HMM Studio hit a fault of its own; your work is untouched. {details[1]!r}")

    sys.excepthook = report
    signal.signal(signal.SIGINT, lambda *_: app.exit(130))
    room = app.primaryScreen().availableSize()
    window.resize(min(1360, room.width()), min(820, room.height()))
    window.show()
    window.stage.decode.setFocus()
    app.files_opened.connect(window.files.open)

    def begin() -> None:
        open_first(window, [*paths, *app.take_first_files()], options, edits)
        window.keeper.recovery.offer_orphan()

    # Reading and training would hold the first paint back, so work starts only after it.
    window.painted.connect(
        lambda: QTimer.singleShot(0, window, begin), Qt.ConnectionType.SingleShotConnection
    )
    status = app.exec()
    warmer.stop()
    window.controller.jobs.shut_down()
    return status
