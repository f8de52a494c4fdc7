"""Saves and opens projects, and asks before any work is lost."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hmmstudio.core.files import check_output
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.gui.controller import CHANGES, Controller
from hmmstudio.gui.dialogs.questions import Question, StillWorking
from hmmstudio.gui.exporting import ask_path
from hmmstudio.gui.shell.lesson_bar import LessonBar
from hmmstudio.gui.shell.recovery import Recovery
from hmmstudio.gui.shell.stage import Stage
from hmmstudio.workspace.projects import EXTENSION, Project, load_project, save_project
from hmmstudio.workspace.workspace import Snapshot

Then = Callable[[], object]
_SAVING = "project"


def _nothing() -> None:
    pass


class Stamp(NamedTuple):
    """Tells one save of a file from the next. Every save makes a new file, with a new number."""

    number: int
    size: int
    modified: int

    @classmethod
    def of(cls, path: str) -> "Stamp | None":
        try:
            status = os.stat(path)
        except OSError:
            return None
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


class Opened(NamedTuple):
    project: Project
    stamp: Stamp | None


def _opened(path: str) -> Opened:
    stamp = Stamp.of(path)
    project = load_project(path)
    if project.dataset is not None:
        project.dataset.warm()
    if project.model is not None:
        project.model.warmed()
    return Opened(project, stamp)


class ProjectKeeper(QObject):
    def __init__(self, window: QWidget, controller: Controller, stage: Stage, lessons: LessonBar) -> None:
        super().__init__(window)
        self._window = window
        self._controller = controller
        self._workspace = controller.workspace
        self._stage = stage
        self._lessons = lessons
        self._stamp: Stamp | None = None  # of the project's file, as this window last saw it
        self.recovery = Recovery(self, controller, self._project)
        self.recovery.wanted.connect(partial(self.open, recovering=True))
        controller.modified.connect(self._show_state)

    def _show_state(self) -> None:
        self._window.setWindowModified(self._workspace.is_unsaved)

    def _project(self) -> Project:
        place = self._lessons.own_place()
        return Project.of(self._workspace, place.base, place.layout)

    def _belongs_to(self, path: str | None, stamp: Stamp | None) -> None:
        self._controller.project_path = path
        self._stamp = stamp
        if path is None:
            self._window.setWindowTitle("HMM Studio[*]")
        else:
            self._window.setWindowTitle(f"{Path(path).stem}[*] – HMM Studio")
            self._controller.files_used.emit([path])

    def save(self, then: Then = _nothing) -> None:
        if self._controller.project_path is None:
            self.ask_save(then)
        else:
            self.save_to(self._controller.project_path, then)

    def ask_save(self, then: Then = _nothing) -> None:
        name = "project"
        if self._controller.project_path is not None:
            name = Path(self._controller.project_path).stem
        elif self._workspace.dataset is not None:
            name = self._workspace.dataset.name
        filters = [f"HMM Studio project (*{EXTENSION})"]
        ask_path(self._window, "Save the project", name, filters, lambda path, _: self.save_to(path, then))

    def save_to(self, path: str, then: Then = _nothing) -> None:
        """With every change that was asked for before."""
        write = partial(self._write, path, then)
        self._controller.in_turn(CHANGES, partial(self._controller.jobs.in_turn, _SAVING, write))

    def _write(self, path: str, then: Then) -> None:
        if self._was_changed_elsewhere(path):
            self._ask_about_conflict(path, then)
            return
        snapshot = self._workspace.snapshot()
        project = self._project()
        inputs = self._workspace.input_files()

        def work() -> Stamp | None:
            check_output(path, inputs)
            save_project(project, path)
            return Stamp.of(path)

        def done(stamp: Stamp | None) -> None:
            self._belongs_to(path, stamp)
            self._workspace.mark_saved(snapshot)
            self._controller.announced.emit(f"Saved {path}")
            then()

        self._controller.work(_SAVING, "Saving the project", work, done)

    def _was_changed_elsewhere(self, path: str) -> bool:
        own = self._controller.project_path
        if own is None or os.path.realpath(own) != os.path.realpath(path):
            return False
        return Stamp.of(path) not in (None, self._stamp)

    def _ask_about_conflict(self, path: str, then: Then) -> None:
        def replace_it() -> None:
            self._stamp = Stamp.of(path)
            self.save_to(path, then)

        Question(
            self._window,
            "The project has changed",
            f"Another window or program has saved {Path(path).name} since this one read it. "
            "Replacing it would lose what was saved there.",
            safe=("Save under another name…", partial(self.ask_save, then)),
            drastic=("Replace it", replace_it),
        )

    @property
    def is_safe(self) -> bool:
        return not self._workspace.is_unsaved and not self._controller.jobs.unfinished

    def once_safe(self, then: Then) -> None:
        """Straight away if nothing can be lost; otherwise once the user has kept it or let it go."""
        self._controller.rest_wanted.emit()
        again = partial(self.once_safe, then)
        if self._controller.jobs.unfinished:
            StillWorking(self._window, self._controller.jobs, again)
        elif self._workspace.is_unsaved:
            Question(
                self._window,
                "Unsaved work",
                "Your corpora, models or runs have changed. Save them as a project?",
                safe=("Save…", partial(self.save, again)),
                drastic=("Don't save", then),
            )
        else:
            then()

    def open(self, path: str, then: Then = _nothing, recovering: bool = False) -> None:
        def done(given_up: Snapshot, opened: Opened) -> None:
            if self._workspace.snapshot() != given_up or self._controller.jobs.unfinished:
                self.open(path, then, recovering)  # more was done while it was being read
                return
            self._show(opened)
            if recovering:
                self._belongs_to(None, None)
                self.recovery.take_over(Path(path))
            else:
                self._belongs_to(path, opened.stamp)
            then()

        def read() -> None:
            show = partial(done, self._workspace.snapshot())
            self._controller.queue(CHANGES, "Opening the project", partial(_opened, path), show)

        self.once_safe(read)

    def _show(self, opened: Opened) -> None:
        project = opened.project
        self._lessons.finish()
        self._controller.jobs.drop_views()
        self._workspace.reset(
            [*project.datasets, *project.models, *project.runs], project.dataset, project.model
        )
        self._controller.set_base(project.base if project.base in LOG_BASES.values() else None)
        self._stage.restore(project.layout)
