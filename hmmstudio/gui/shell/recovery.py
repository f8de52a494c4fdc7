"""Keeps a copy of unsaved work in case of a crash, and offers back the copies that crashes have left."""

import os
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import naming_errors
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.widgets.controls import Notice
from hmmstudio.workspace.projects import EXTENSION, Project, save_project
from hmmstudio.workspace.workspace import Snapshot

_CHANNEL = "recovery"
_LEAST_DELAY = 300  # milliseconds after a change
_REST_FACTOR = 10  # after a slow copy, the next waits this many times as long as it took
_GROWTH_DELAY = 60_000  # milliseconds, when runs have only grown: their iterations can be computed again


def recovery_folder() -> Path:
    if chosen := os.environ.get("HMMSTUDIO_RECOVERY"):
        return Path(chosen)
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), "recovery"
    )


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


class Recovery(QObject):
    wanted = Signal(str)  # the user chose to recover this copy

    def __init__(self, parent: QObject, controller: Controller, project: Callable[[], Project]) -> None:
        super().__init__(parent)
        self._controller = controller
        self._project = project
        self._lock: QLockFile | None = None
        self._copied: Snapshot | None = None
        self._delay = _LEAST_DELAY
        self.copy = recovery_folder() / f"{secrets.token_hex(6)}{EXTENSION}"
        self.offer = Notice(closable=True)
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._keep_copy)
        controller.modified.connect(self._follow)

    def _follow(self) -> None:
        workspace = self._controller.workspace
        if not workspace.is_unsaved:
            self.discard()
        elif (present := workspace.snapshot()) != self._copied:
            delay = self._delay
            if self._copied is not None and dict(present).keys() == dict(self._copied).keys():
                delay = max(delay, _GROWTH_DELAY)
            if not self.timer.isActive() or self.timer.remainingTime() > delay:
                self.timer.start(delay)

    def _keep_copy(self) -> None:
        if self._controller.jobs.is_running(_CHANNEL):
            self.timer.start(self._delay)
            return
        try:
            self._hold_lock()
        except StudioError as error:
            self._failed(error)
            return
        self._copied = self._controller.workspace.snapshot()
        write = partial(save_project, self._project(), self.copy)
        began = time.monotonic()
        self._controller.jobs.start(
            _CHANNEL, write, lambda _: self._pace(time.monotonic() - began), self._failed
        )

    def _pace(self, seconds: float) -> None:
        self._delay = max(round(1000 * _REST_FACTOR * seconds), _LEAST_DELAY)

    def _failed(self, error: StudioError) -> None:
        self._copied = None
        self._controller.announced.emit(f"No copy for crash recovery could be kept. {error}")

    def _hold_lock(self) -> None:
        if self._lock is None:
            with naming_errors(self.copy.parent, "written"):
                self.copy.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._lock = _lock_of(self.copy)
            self._lock.tryLock(0)

    def discard(self) -> None:
        self.timer.stop()
        self._copied = None
        self._controller.jobs.drop(_CHANNEL, wait=True)
        if self._lock is not None:
            self.copy.unlink(missing_ok=True)

    def release(self) -> None:
        if self._lock is not None:
            self._lock.unlock()

    def take_over(self, orphan: Path) -> None:
        """Its work is open here now, and as unsaved as it was."""
        self._hold_lock()
        with naming_errors(orphan):
            orphan.replace(self.copy)
        self._controller.workspace.mark_saved(frozenset())
        self.offer_orphan()

    def offer_orphan(self) -> None:
        """A copy whose lock is free belongs to a studio that never closed properly."""
        copies = sorted(recovery_folder().glob(f"*{EXTENSION}"), key=os.path.getmtime, reverse=True)
        orphan = next((copy for copy in copies if copy != self.copy and _lock_of(copy).tryLock(0)), None)
        if orphan is None:
            self.offer.say()
            return

        def discard() -> None:
            orphan.unlink(missing_ok=True)
            self.offer_orphan()

        self.offer.say(
            "HMM Studio did not close properly last time, and there was unsaved work.",
            [("Recover it", partial(self.wanted.emit, str(orphan))), ("Discard it", discard)],
        )
