"""Runs the whole workflow in the real window, with no display, and saves a picture of each panel."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QEvent, Qt
from PySide6.QtWidgets import QApplication

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import atomic_write, naming_errors
from hmmstudio.gui.shell.application import application, keep_responsive, open_first
from hmmstudio.gui.shell.window import Window
from hmmstudio.gui.theme import suspended
from hmmstudio.workspace.views import DecodeView, LearnView, NewRun

_TYPICAL_LENGTH = 7


def settle(window: Window, seconds: float = 0.0) -> None:
    """Until no work is left, and for at least this long."""
    quiet = 0
    until = time.monotonic() + seconds
    while quiet < 3 or time.monotonic() < until:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        quiet = 0 if window.controller.jobs.is_running() else quiet + 1
        time.sleep(0.001)


def snapshot(
    folder: str,
    corpora: Sequence[str],
    options: ReadOptions,
    edits: TagMap,
    theme: str,
    size: tuple[int, int],
) -> Iterator[Path]:
    with naming_errors(folder, "written"):
        Path(folder).mkdir(parents=True, exist_ok=True)
    application(theme)
    with suspended():
        window = Window()
    errors: list[StudioError] = []
    keep_responsive(window)
    window.controller.files_used.disconnect()  # this is not the user's list of recent files
    window.controller.modified.disconnect()  # nor their unsaved work
    window.controller.failed.disconnect()
    window.controller.failed.connect(lambda error, _: errors.append(error))
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)  # on Windows there is a real screen
    window.resize(*size)
    window.show()
    try:
        open_first(window, corpora, options, edits)
        settle(window)
        if errors:
            raise errors[0]
        views = {view.panel: view for view in (_decode_view(window), _learn_view(window))}
        for name in window.stage.panels:
            if name in views:
                window.stage.show_view(views[name])
            window.stage.show_panel(name)
            settle(window)
            settle(window, 0.3)
            yield _save(window, Path(folder, f"{name}.png"))
    finally:
        window.controller.jobs.shut_down()
        window.hide()


def _decode_view(window: Window) -> DecodeView:
    """A held-out sentence of a typical length, unless one is typed already."""
    dataset = window.workspace.dataset
    if dataset is None or window.controller.sentence:
        return DecodeView()
    text = dataset.split.held_out
    if not len(text):
        text = dataset.corpus
    sentence = np.abs(np.diff(text.offsets) - _TYPICAL_LENGTH).argmin()
    return DecodeView.of_token(text, int(text.offsets[sentence]))


def _learn_view(window: Window) -> LearnView:
    setup = window.stage.learn.setup
    new_run = NewRun(start=setup.start, options=asdict(setup.options))
    return LearnView(new_run=new_run, iteration=setup.options.iterations)


def _save(window: Window, path: Path) -> Path:
    buffer = QBuffer()
    window.grab().save(buffer, "PNG")
    with atomic_write(path) as stream:
        stream.write(buffer.data().data())
    return path
