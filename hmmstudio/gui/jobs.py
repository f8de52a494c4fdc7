"""Background work with progress and Cancel. For a view the latest request wins; changes take turns."""

import threading
import time
import traceback
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from inspect import isgenerator
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from hmmstudio.core import progress
from hmmstudio.core.errors import StudioError

_REPORT_INTERVAL = 0.08  # seconds


class JobCancelled(StudioError):
    """What a job's `failed` gets when the user presses Cancel."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Stake(Enum):
    """What is lost if a job never finishes."""

    VIEW = auto()  # nothing: it can be worked out again
    WORK = auto()  # a change, a training or a file, which the user is counting on


@dataclass(eq=False)
class Job:
    channel: str
    done: Callable[[Any], object]
    failed: Callable[[StudioError], object]
    title: str  # empty for work too quick to announce
    stake: Stake
    message: str = ""  # the latest report
    fraction: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    reported: float = 0.0


class Jobs(QObject):
    """Work runs on its own thread, and must not touch Qt. Callbacks run on the window's thread."""

    changed = Signal()
    _arrived = Signal(object, object)  # a job, and what the window's thread is to do for it

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: dict[str, Job] = {}
        self._waiting: dict[str, deque[Callable[[], object]]] = defaultdict(deque)
        self._threads: list[tuple[Job, threading.Thread]] = []
        self._closed = False
        self.failures = 0  # of work that the user was counting on
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        channel: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[StudioError], object],
        title: str = "",
        stake: Stake = Stake.VIEW,
    ) -> None:
        """In place of the channel's job, if it has one. If `work` is a generator, `done` gets each item."""
        self.drop(channel)
        if self._closed:
            return
        job = Job(channel, done, failed, title, stake, message=title)
        self._current[channel] = job
        thread = threading.Thread(
            target=self._run, args=(job, work), name=f"hmmstudio-{channel}", daemon=True
        )
        self._threads = [(each, its) for each, its in self._threads if its.is_alive()]
        self._threads.append((job, thread))
        thread.start()
        self.changed.emit()

    def in_turn(self, channel: str, begin: Callable[[], object]) -> None:
        """Call `begin` once the channel has finished all that it was given before. It may `start` a job there."""
        self._waiting[channel].append(begin)
        self._take_turns(channel)

    def _take_turns(self, channel: str) -> None:
        waiting = self._waiting[channel]
        while waiting and channel not in self._current:
            begin = waiting.popleft()
            begin()

    def drop(self, channel: str, wait: bool = False) -> Job | None:
        """Stop the channel's job, and never hear from it again."""
        if job := self._current.pop(channel, None):
            job.stop.set()
            self.changed.emit()
        if wait:
            for each, thread in self._threads:
                if each.channel == channel:
                    thread.join()
        return job

    def drop_views(self) -> None:
        for job in list(self._current.values()):
            if job.stake is Stake.VIEW:
                self.drop(job.channel)

    def cancel(self, channel: str) -> None:
        if job := self.drop(channel):
            job.failed(JobCancelled())
            self._take_turns(channel)

    def cancel_unfinished(self) -> None:
        for waiting in self._waiting.values():
            waiting.clear()
        for job in self.unfinished:
            self.cancel(job.channel)

    def is_running(self, channel: str | None = None) -> bool:
        if channel is None:
            return bool(self._current)
        return channel in self._current

    @property
    def unfinished(self) -> list[Job]:
        """The jobs that the user is counting on."""
        return [job for job in self._current.values() if job.stake is Stake.WORK]

    def waiting_behind(self, job: Job) -> int:
        return len(self._waiting[job.channel])

    @property
    def announced(self) -> Job | None:
        return next((job for job in reversed(self._current.values()) if job.title), None)

    def shut_down(self) -> None:
        self._closed = True
        self._waiting.clear()
        for channel in list(self._current):
            self.drop(channel)
        for _, thread in self._threads:
            thread.join()

    def _run(self, job: Job, work: Callable[[], Any]) -> None:
        try:
            with progress.listening(partial(self._report, job)):
                ending = self._carry_out(job, work)
        except progress.Cancelled:
            return
        except StudioError as error:
            ending = partial(self._fail, job, error)
        except MemoryError:
            ending = partial(self._fail, job, StudioError("There is not enough memory for this."))
        except Exception as error:
            ending = partial(self._own_fault, job, error)
        self._arrived.emit(job, partial(self._finish, job, ending))

    def _carry_out(self, job: Job, work: Callable[[], Any]) -> Callable[[], object]:
        """Returns what is left for the window's thread to do."""
        result = work()
        if not isgenerator(result):
            return partial(job.done, result)
        for item in result:
            self._arrived.emit(job, partial(job.done, item))
            progress.report()
        return lambda: None

    def _report(self, job: Job, message: str, fraction: float | None) -> None:
        if job.stop.is_set():
            raise progress.Cancelled
        if message and job.title and time.monotonic() - job.reported > _REPORT_INTERVAL:
            job.reported = time.monotonic()
            self._arrived.emit(job, partial(self._show_progress, job, message, fraction))

    def _deliver(self, job: Job, action: Callable[[], object]) -> None:
        if self._current.get(job.channel) is job:  # a dropped job's news may already be on its way
            action()

    def _show_progress(self, job: Job, message: str, fraction: float | None) -> None:
        job.message = message
        job.fraction = fraction
        self.changed.emit()

    def _finish(self, job: Job, ending: Callable[[], object]) -> None:
        del self._current[job.channel]
        try:
            ending()
        finally:
            self._take_turns(job.channel)
            self.changed.emit()

    def _fail(self, job: Job, error: StudioError) -> None:
        if job.stake is Stake.WORK:
            self.failures += 1
        job.failed(error)

    def _own_fault(self, job: Job, error: Exception) -> None:
        summary = traceback.format_exception_only(error)[-1].strip()
        self._fail(job, StudioError(f"HMM Studio hit a fault of its own: {summary}"))
        raise error
