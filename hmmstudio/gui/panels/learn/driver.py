"""Makes and advances Baum-Welch runs in the background."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, Signal

from hmmstudio.core import progress
from hmmstudio.gui.controller import Controller
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.run import Run
from hmmstudio.workspace.run_setup import Setup

CHANNEL = "learn"
_REDRAW_SECONDS = 0.5  # at full speed, drawing every iteration would take longer than computing it
_SLOW_TOKENS = 100_000  # above this, a single step gets a progress bar


def _one_step(run: Run) -> Run:
    run.advance()
    return run


def _to_the_end(run: Run) -> Iterator[Run]:
    shown = time.monotonic()
    while run.stopped is None:
        done = len(run.history)
        with progress.stage(f"Baum-Welch, iteration {done}", done / (run.training.options.iterations + 1)):
            run.advance()
        if run.stopped or time.monotonic() - shown > _REDRAW_SECONDS:
            shown = time.monotonic()
            yield run


def _each_to_its_end(makers: list[Callable[[], Run]]) -> Iterator[Run]:
    for make in makers:
        run = make()
        yield run
        yield from _to_the_end(run)


class Driver(QObject):
    """A run that is `lent` belongs to the open lesson, and is not the user's work.

    Nor is the `untouched` one, which only shows its iteration 0. It joins the workspace when it is advanced.
    """

    started = Signal(object)
    grew = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject, controller: Controller) -> None:
        super().__init__(parent)
        self._controller = controller
        self._workspace = controller.workspace
        self._jobs = controller.jobs
        self.untouched: Run | None = None
        self.grew.connect(lambda: controller.modified.emit())

    @property
    def is_busy(self) -> bool:
        return self._jobs.is_running(CHANNEL)

    def stop(self, wait: bool = False) -> None:
        if self._jobs.drop(CHANNEL, wait) is not None or wait:
            self._controller.modified.emit()  # the run may have grown since it was last heard from

    def _maker(self, setup: Setup, first: NamedModel | None = None) -> Callable[[], Run]:
        dataset = self._workspace.dataset
        named = first or self._workspace.named_model
        sentence = self._controller.sentence

        def make() -> Run:
            import_module("pyqtgraph")  # here, so that the window need not stall for it
            return setup.run(dataset, named, sentence)

        return make

    def start(self, setup: Setup, first: NamedModel | None = None, lent: bool = False) -> None:
        """A start from a model is from `first`, or else from the chosen one."""
        add = partial(self._add, lent)
        self._jobs.start(CHANNEL, self._maker(setup, first), add, self.failed.emit, "Making the first model")

    def preview(self, setup: Setup) -> None:
        """Make the untouched run."""

        def made(run: Run) -> None:
            self.untouched = run
            self.started.emit(run)

        self._jobs.start(CHANNEL, self._maker(setup), made, self.failed.emit, "Making the first model")

    def adopt(self, lent: bool = False) -> None:
        """Put the untouched run, if there is one, into the workspace."""
        if self.untouched is not None:
            self._list(self.untouched, lent)

    def _add(self, lent: bool, run: Run) -> None:
        self._list(run, lent)
        self.started.emit(run)

    def _list(self, run: Run, lent: bool) -> None:
        self.untouched = None
        for each in self._workspace.runs:
            each.release()
        self._workspace.add(run, lent=lent)

    def advance(self, run: Run, to_the_end: bool = False) -> None:
        if self.is_busy or run.stopped is not None:
            return
        self.adopt()
        title = ""
        if to_the_end or run.training.text.tokens > _SLOW_TOKENS:
            title = "Baum-Welch"
        work: Callable[[Run], object] = _one_step
        if to_the_end:
            work = _to_the_end
        self._jobs.start(CHANNEL, partial(work, run), self.grew.emit, self.failed.emit, title)

    def restarts(self, setup: Setup, count: int, lent: bool = False) -> None:
        """More runs from other seeds, each to its end."""
        if setup.start != "clusters":
            setup = replace(setup, start="random")
        highest = max([setup.options.seed, *(run.training.options.seed for run in self._workspace.runs)])
        seeds = range(highest + 1, highest + 1 + count)
        makers = [self._maker(replace(setup, options=replace(setup.options, seed=seed))) for seed in seeds]
        added: set[Run] = set()

        def arrived(run: Run) -> None:
            if run not in added:
                added.add(run)
                self._add(lent, run)
            self.grew.emit(run)

        work = partial(_each_to_its_end, makers)
        self._jobs.start(CHANNEL, work, arrived, self.failed.emit, "Restarting Baum-Welch")
