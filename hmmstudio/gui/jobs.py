"""Background work with progress and Cancel. On each channel the latest request wins."""

import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import isgenerator
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from hmmstudio.core import progress
from hmmstudio.core.errors import StudioError

CANCELLED = "Cancelled."
_REPORT_INTERVAL = 0.08


@dataclass(eq=False)
class Job:
    channel: str
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    message: str  # empty for work too quick to announce
    fraction: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    reported: float = 0.0


class Jobs(QObject):
    """Work runs on its own thread, and must not touch Qt. Callbacks run on the window's thread."""

    changed = Signal()
    _arrived = Signal(object, str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: dict[str, Job] = {}
        self._threads: list[threading.Thread] = []
        self._closed = False
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        channel: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object],
        message: str = "",
    ) -> None:
        """If `work` is a generator, `done` gets each item. `failed` gets a message, or `CANCELLED`."""
        self.drop(channel)
        if self._closed:
            return
        job = self._current[channel] = Job(channel, done, failed, message)
        thread = threading.Thread(
            target=self._run, args=(job, work), name=f"hmmstudio-{channel}", daemon=True
        )
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()
        self.changed.emit()

    def drop(self, channel: str, wait: bool = False) -> Job | None:
        """Stop the channel's job, and never hear from it again."""
        if job := self._current.pop(channel, None):
            job.stop.set()
            self.changed.emit()
        for thread in self._threads if wait else ():
            if thread.name == f"hmmstudio-{channel}":
                thread.join()
        return job

    def drop_all(self) -> None:
        """Except for saves, which the user is counting on."""
        for channel in list(self._current):
            if not channel.startswith("save "):
                self.drop(channel)

    def cancel(self, channel: str) -> None:
        if job := self.drop(channel):
            job.failed(CANCELLED)

    def is_running(self, channel: str | None = None) -> bool:
        return bool(self._current) if channel is None else channel in self._current

    @property
    def announced(self) -> Job | None:
        return next((job for job in reversed(self._current.values()) if job.message), None)

    def shut_down(self) -> None:
        self._closed = True
        self.drop_all()
        for thread in self._threads:
            thread.join()

    def _run(self, job: Job, work: Callable[[], Any]) -> None:
        try:
            with progress.listening(lambda message, fraction: self._report(job, message, fraction)):
                result = work()
                if isgenerator(result):
                    for item in result:
                        self._arrived.emit(job, "item", item)
                        progress.report()
                self._arrived.emit(job, *(("end", None) if isgenerator(result) else ("result", result)))
        except progress.Cancelled:
            pass
        except StudioError as error:
            self._arrived.emit(job, "error", error)
        except MemoryError:
            self._arrived.emit(job, "error", StudioError("There is not enough memory for this."))
        except Exception as error:
            self._arrived.emit(job, "fault", error)

    def _report(self, job: Job, message: str, fraction: float | None) -> None:
        if job.stop.is_set():
            raise progress.Cancelled
        if message and job.message and time.monotonic() - job.reported > _REPORT_INTERVAL:
            job.reported = time.monotonic()
            self._arrived.emit(job, "progress", (message, fraction))

    def _deliver(self, job: Job, what: str, value: Any) -> None:
        if self._current.get(job.channel) is not job:
            return
        if what == "progress":
            job.message, job.fraction = value
        elif what != "item":
            del self._current[job.channel]
        if what in ("item", "result"):
            job.done(value)
        elif what == "error":
            job.failed(Failure(value))
        elif what == "fault":
            job.failed(
                f"HMM Studio hit a fault of its own: {traceback.format_exception_only(value)[-1].strip()}"
            )
            raise value
        if what != "item":
            self.changed.emit()


class Failure(str):
    """A message that still carries its error, for callers that can offer a remedy."""

    error: StudioError

    def __new__(cls, error: StudioError) -> "Failure":
        message = super().__new__(cls, str(error))
        message.error = error
        return message
