"""Runs the whole workflow in the real window, with no display, and saves a picture of each panel."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QEvent
from PySide6.QtWidgets import QApplication

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import atomic_write, naming_errors
from hmmstudio.gui.application import application, keep_responsive, open_first
from hmmstudio.gui.panels.panel import sentence_state
from hmmstudio.gui.window import Window

_ITERATIONS = 15
_TYPICAL_LENGTH = 7


def settle(window: Window, seconds: float = 0.0) -> None:
    """Until no work is left, and for at least this long."""
    quiet, until = 0, time.monotonic() + seconds
    while quiet < 3 or time.monotonic() < until:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        quiet = 0 if window.workspace.jobs.is_running() else quiet + 1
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
    window, troubles = Window(), list[str]()
    keep_responsive(window)
    window.workspace.opened.disconnect()  # this is not the user's list of recent files
    window.workspace.modified.disconnect()
    window.workspace.troubled.disconnect()
    window.workspace.troubled.connect(lambda why, _: troubles.append(why))
    window.resize(*size)
    window.show()
    try:
        open_first(window, corpora, options, edits)
        settle(window)
        if any(troubles):
            raise StudioError(next(filter(None, troubles)))
        for name, state in _tour(window):
            window.stage.show_panel(name, state)
            settle(window)
            settle(window, 0.3)
            yield _save(window, Path(folder, f"{name}.png"))
    finally:
        window.workspace.jobs.shut_down()
        window.hide()


def _tour(window: Window) -> list[tuple[str, dict[str, object]]]:
    dataset, decode = window.workspace.dataset, dict[str, object]()
    if dataset is not None and not window.workspace.sentence:
        text = dataset.split.held_out if len(dataset.split.held_out) else dataset.corpus
        decode = sentence_state(
            text, int(text.offsets[np.abs(np.diff(text.offsets) - _TYPICAL_LENGTH).argmin()])
        )
    setup = window.stage.learn.setup
    learn: dict[str, object] = {
        "start": setup.start,
        "states": setup.options.states,
        "iterations": _ITERATIONS,
        "iteration": _ITERATIONS,
    }
    return [("corpus", {}), ("model", {}), ("decode", decode), ("learn", learn), ("evaluate", {})]


def _save(window: Window, path: Path) -> Path:
    buffer = QBuffer()
    window.grab().save(buffer, "PNG")
    with atomic_write(path) as stream:
        stream.write(buffer.data().data())
    return path
