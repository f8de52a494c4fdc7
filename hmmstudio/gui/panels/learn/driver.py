"""Makes and advances Baum-Welch runs in the background."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module

from PySide6.QtCore import QObject, Signal

from hmmstudio.core import progress
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.gui.panels.learn.setup import Setup
from hmmstudio.gui.workspace import Workspace

CHANNEL = "learn"
_REDRAW_SECONDS = 0.5  # at full speed, drawing every iteration would take longer than computing it


def _to_the_end(run: Run) -> Iterator[Run]:
    shown = time.monotonic()
    while run.stopped is None:
        with progress.stage(
            f"Baum-Welch, iteration {len(run.frames)}",
            len(run.frames) / (run.training.options.iterations + 1),
        ):
            run.advance()
        if run.stopped or time.monotonic() - shown > _REDRAW_SECONDS:
            shown = time.monotonic()
            yield run


class Driver(QObject):
    started = Signal(object)
    grew = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        for signal in (self.started, self.grew):
            signal.connect(lambda: None if workspace.in_lesson else workspace.modified.emit())

    @property
    def is_busy(self) -> bool:
        return self._workspace.jobs.is_running(CHANNEL)

    def stop(self) -> None:
        self._workspace.jobs.drop(CHANNEL)

    def _maker(self, setup: Setup, model: Tagger | None = None, name: str = "") -> Callable[[], Run]:
        workspace, entry = self._workspace, self._workspace.entry
        offset = entry.iteration if entry and setup.start == "model" and model is None else 0
        arguments = (
            workspace.dataset,
            model or workspace.model,
            name or (entry.name if entry else ""),
            workspace.sentence,
            offset,
        )

        def make() -> Run:
            import_module("pyqtgraph")  # here, so that the window need not stall for it
            return setup.run(*arguments)

        return make

    def start(self, setup: Setup, model: Tagger | None = None, name: str = "") -> None:
        self._workspace.jobs.start(
            CHANNEL, self._maker(setup, model, name), self._add, self.failed.emit, "Making the first model"
        )

    def _add(self, run: Run) -> None:
        for each in self._workspace.runs:
            each.release()
        self._workspace.runs.append(run)
        self.started.emit(run)

    def advance(self, run: Run, to_the_end: bool = False) -> None:
        def once() -> Run:
            run.advance()
            return run

        if not self.is_busy and run.stopped is None:
            work = (lambda: _to_the_end(run)) if to_the_end else once
            slow = to_the_end or run.training.text.tokens > 100_000
            self._workspace.jobs.start(CHANNEL, work, self.grew.emit, self.failed.emit, "Baum-Welch" * slow)

    def restarts(self, setup: Setup, count: int) -> None:
        """More runs from other seeds, each to its end."""
        seed = max([setup.options.seed, *(run.training.options.seed for run in self._workspace.runs)])
        start = setup.start if setup.start == "clusters" else "random"
        makers = [
            self._maker(replace(setup, start=start, options=replace(setup.options, seed=seed + n)))
            for n in range(1, count + 1)
        ]

        def work() -> Iterator[Run]:
            for make in makers:
                yield (run := make())
                yield from _to_the_end(run)

        def arrived(run: Run) -> None:
            if run not in self._workspace.runs:
                self._add(run)
            self.grew.emit(run)

        self._workspace.jobs.start(CHANNEL, work, arrived, self.failed.emit, "Restarting Baum-Welch")
