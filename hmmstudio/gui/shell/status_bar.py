"""The strip along the bottom: what is running, how far it is, and Cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from hmmstudio.gui.jobs import Jobs
from hmmstudio.gui.widgets.controls import button, label
from hmmstudio.gui.widgets.layouts import row

_STEPS = 1000


class StatusBar(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._said = ""
        self._help = ""
        self.message = label(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(220)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.cancel = button("Cancel", self.cancel_job, "link")
        policy = self.cancel.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # so that the window does not jump when work starts
        self.cancel.setSizePolicy(policy)
        self._fading = QTimer(self, singleShot=True, interval=8000)
        self._fading.timeout.connect(self.say)
        self.setLayout(row(self.message, self.bar, self.cancel, grow=self.message))
        jobs.changed.connect(self._show)
        self._show()

    def say(self, message: str = "") -> None:
        self._said = message
        if message:
            self._fading.start()
        self._show()

    def set_help(self, line: str) -> None:
        """It stands here whenever there is nothing else to say."""
        self._help = line
        self._show()

    def cancel_job(self) -> None:
        if job := self._jobs.announced:
            self._jobs.cancel(job.channel)

    def _show(self) -> None:
        job = self._jobs.announced
        if job is None:
            self.message.setText(self._said or self._help)
        elif waiting := self._jobs.waiting_behind(job):
            self.message.setText(f"{job.message}… ({waiting} more to follow)")
        else:
            self.message.setText(f"{job.message}…")
        self.bar.setVisible(job is not None)
        self.cancel.setVisible(job is not None)
        if job is not None:
            self.bar.setRange(0, 0 if job.fraction is None else _STEPS)
            self.bar.setValue(round((job.fraction or 0) * _STEPS))
