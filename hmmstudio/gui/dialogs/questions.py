"""What the studio asks before something would be lost."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QPushButton, QWidget

from hmmstudio.gui.jobs import Jobs
from hmmstudio.gui.widgets.controls import Handler, label
from hmmstudio.gui.widgets.options_form import Dialog

Answer = tuple[str, Handler]


def _add_drastic(dialog: Dialog, answer: Answer) -> QPushButton:
    text, handler = answer
    button = dialog.buttons.addButton(text, QDialogButtonBox.ButtonRole.DestructiveRole)
    button.setAutoDefault(False)
    button.clicked.connect(dialog.reject)
    button.clicked.connect(lambda: handler())
    return button


class Question(Dialog):
    """Enter takes the safe answer, and Escape neither."""

    def __init__(self, parent: QWidget, title: str, text: str, safe: Answer, drastic: Answer) -> None:
        verb, accept = safe
        super().__init__(parent, title, verb)
        self.drastic = _add_drastic(self, drastic)
        self.fill(label(text, wrap=True), accept=accept)


class StillWorking(Dialog):
    """Goes on by itself when the work finishes, unless that fails or the user cancels."""

    def __init__(self, parent: QWidget, jobs: Jobs, then: Handler) -> None:
        super().__init__(parent, "Still working", None)
        self._jobs = jobs
        self._then = then
        self._failures = jobs.failures
        self.buttons.buttons()[0].setText("Cancel")
        self.drastic = _add_drastic(self, ("Stop it", self._stop))
        self.message = label(wrap=True)
        self.fill(self.message)
        jobs.changed.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        self._follow()

    def _stop(self) -> None:
        self._jobs.cancel_unfinished()
        self._then()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        if self._jobs.failures != self._failures:
            self.reject()  # so that the reason can be read
        elif titles := [job.title for job in self._jobs.unfinished]:
            self.message.setText(f"Not finished yet: {'; '.join(titles)}. The studio will go on when it is.")
        else:
            self.accept()
            self._then()
