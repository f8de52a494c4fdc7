"""Saves and opens projects, asks before unsaved work is lost, and keeps a copy in case of a crash."""

import os
import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.files import naming_errors
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.core.storage.projects import EXTENSION, Project, SavedRun, load_project, save_project
from hmmstudio.gui.exporting import ask_path
from hmmstudio.gui.stage import Stage
from hmmstudio.gui.widgets.controls import Notice, label
from hmmstudio.gui.widgets.options_form import Dialog
from hmmstudio.gui.workspace import Workspace

Then = Callable[[], object]
_RECOVERY_DELAY = 3000  # milliseconds after a change


def recovery_folder() -> Path:
    return Path(
        os.environ.get("HMMSTUDIO_RECOVERY")
        or Path(
            QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), "recovery"
        )
    )


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


def _opened(path: str) -> tuple[Project, list[Run]]:
    project = load_project(path)
    if project.dataset is not None:
        _ = project.dataset.split
    if project.entry is not None:
        project.entry.warmed()
    return project, [saved.resumed() for saved in project.runs]


class ProjectKeeper(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._workspace, self._stage = window, workspace, stage
        self.path: str | None = None
        self.offer = Notice(closable=True)
        self._changes = 0
        self._copy = recovery_folder() / f"{secrets.token_hex(6)}{EXTENSION}"
        self._lock: QLockFile | None = None
        self.recovery_timer = QTimer(self, singleShot=True, interval=_RECOVERY_DELAY)
        self.recovery_timer.timeout.connect(self._keep_copy)
        workspace.modified.connect(self._changed)

    def _changed(self) -> None:
        self._changes += 1
        self._window.setWindowModified(True)
        if not self.recovery_timer.isActive():
            self.recovery_timer.start()

    def _project(self) -> Project:
        workspace = self._workspace
        copies = {
            entry: replace(entry) for entry in workspace.entries
        }  # editing goes on while this is written
        runs, current = (
            tuple(map(SavedRun.of, workspace.runs)),
            copies[workspace.entry] if workspace.entry else None,
        )
        return Project(
            tuple(workspace.datasets),
            tuple(copies.values()),
            runs,
            workspace.dataset,
            current,
            workspace.base,
            self._stage.state(),
        )

    def save(self, then: Then = lambda: None) -> None:
        return self.save_to(self.path, then) if self.path else self.ask_save(then)

    def ask_save(self, then: Then = lambda: None) -> None:
        name = (
            Path(self.path).stem
            if self.path
            else self._workspace.dataset.name
            if self._workspace.dataset
            else "project"
        )
        ask_path(
            self._window,
            "Save the project",
            name,
            [f"HMM Studio project (*{EXTENSION})"],
            lambda path, _: self.save_to(path, then),
        )

    def save_to(self, path: str, then: Then = lambda: None) -> None:
        changes = self._changes

        def done(_: None) -> None:
            self._name_window(path)
            self._workspace.opened.emit([path])
            self._workspace.announced.emit(f"Saved {path}")
            if changes == self._changes:
                self.forget_changes()
                then()

        self._workspace.work(
            f"save {path}", "Saving the project", partial(save_project, self._project(), path), done
        )

    def _name_window(self, path: str | None) -> None:
        self.path = path
        self._window.setWindowTitle(f"{Path(path).stem}[*] – HMM Studio" if path else "HMM Studio[*]")

    def forget_changes(self) -> None:
        self._window.setWindowModified(False)
        self.recovery_timer.stop()
        self._workspace.jobs.drop("recovery", wait=True)
        if self._lock is not None:
            self._copy.unlink(missing_ok=True)

    def release(self) -> None:
        if self._lock is not None:
            self._lock.unlock()

    def once_safe(self, then: Then) -> None:
        """Straight away if nothing is unsaved; otherwise once the user has saved it or let it go."""
        if not self._window.isWindowModified():
            then()
            return
        dialog = Dialog(self._window, "Unsaved work", "Save…")
        discard = dialog.buttons.addButton("Don't save", QDialogButtonBox.ButtonRole.DestructiveRole)
        discard.setAutoDefault(False)
        discard.clicked.connect(dialog.reject)
        discard.clicked.connect(then)
        dialog.fill(
            label("Your models, runs and tag edits have changed. Save them as a project?", wrap=True),
            accept=partial(self.save, then),
        )

    def open(self, path: str, recovering: bool = False) -> None:
        def done(opened: tuple[Project, list[Run]]) -> None:
            project, runs = opened
            self.forget_changes()
            self._workspace.reset(project.datasets, project.entries, runs, project.dataset, project.entry)
            self._workspace.set_base(project.base if project.base in LOG_BASES.values() else None)
            self._stage.restore(project.view)
            self._name_window(None if recovering else path)
            if recovering:
                self._take_over(Path(path))
            else:
                self._workspace.opened.emit([path])

        self.once_safe(
            lambda: self._workspace.work("corpus", "Opening the project", partial(_opened, path), done)
        )

    def _hold_lock(self) -> None:
        if self._lock is None:
            with naming_errors(self._copy.parent, "written"):
                self._copy.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._lock = _lock_of(self._copy)
            self._lock.tryLock(0)

    def _keep_copy(self) -> None:
        def failed(why: str) -> None:
            self._workspace.announced.emit(f"No copy for crash recovery could be kept. {why}")

        if self._workspace.jobs.is_running("recovery"):
            return self.recovery_timer.start()
        try:
            self._hold_lock()
        except StudioError as error:
            return failed(str(error))
        return self._workspace.jobs.start(
            "recovery", partial(save_project, self._project(), self._copy), lambda _: None, failed
        )

    def _take_over(self, copy: Path) -> None:
        self._hold_lock()
        copy.replace(self._copy)
        self._window.setWindowModified(True)
        self.offer_recovery()

    def offer_recovery(self) -> None:
        """A copy whose lock is free belongs to a studio that never closed properly."""
        copies = sorted(recovery_folder().glob(f"*{EXTENSION}"), key=os.path.getmtime, reverse=True)
        orphan = next((copy for copy in copies if copy != self._copy and _lock_of(copy).tryLock(0)), None)
        if orphan is None:
            return self.offer.say()

        def discard() -> None:
            orphan.unlink(missing_ok=True)
            self.offer_recovery()

        remedies: list[tuple[str, Then]] = [
            ("Recover it", partial(self.open, str(orphan), recovering=True)),
            ("Discard it", discard),
        ]
        return self.offer.say(
            "HMM Studio did not close properly last time, and there was unsaved work.", remedies
        )
