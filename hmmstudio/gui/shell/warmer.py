"""Has the kernels compiled in another process, while the first screen does without them."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer

from hmmstudio.gui.jobs import Jobs
from hmmstudio.workspace import warming

_QUIET = 300  # milliseconds with no job


class Warmer(QObject):
    """Starts once the window's first jobs are done. If it fails, each kernel is compiled when it is needed."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self.process = QProcess(self)
        self.process.readyReadStandardOutput.connect(self._load_decoder)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET)
        self._quiet.timeout.connect(self._start)
        jobs.changed.connect(self._wait_for_quiet)

    def _wait_for_quiet(self) -> None:
        self._quiet.start()

    def _start(self) -> None:
        if self._jobs.is_running():
            return
        self._jobs.changed.disconnect(self._wait_for_quiet)
        # It starts beside this very package: in the user's folder, a file could stand in for a module.
        self.process.setWorkingDirectory(str(Path(warming.__file__).parents[2]))
        self.process.start(sys.executable, ["-m", warming.__name__, str(os.getpid())])

    def _load_decoder(self) -> None:
        self._jobs.start("kernels", warming.load_decoder, lambda _: None, lambda _: None)

    def stop(self) -> None:
        """numba writes its cache atomically, so the process can be ended at any moment."""
        self.process.kill()
        self.process.waitForFinished()
