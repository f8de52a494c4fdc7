"""Rewind, step, play and scrub through numbered steps."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from hmmstudio.gui.widgets.controls import IconButton, label
from hmmstudio.gui.widgets.layouts import row


class Transport(QWidget):
    """With `open_ended`, stepping past the last step asks for more instead of stopping."""

    moved = Signal(int)
    more_wanted = Signal()
    play_toggled = Signal(bool)

    def __init__(self, name: str, interval: int) -> None:
        super().__init__()
        self.open_ended = False
        self.stride = 1  # while playing
        self.rewind = IconButton("first", "Rewind", lambda: self._jump(0))
        self.back = IconButton("previous", "Step back", lambda: self.step(-1))
        self.play = IconButton("play", "Play", self.toggle, "primary")
        self.forward = IconButton("next", "Step forward", lambda: self.step(1))
        self.finish = IconButton("last", "Go to the end", lambda: self._jump(self.slider.maximum()))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimumWidth(60)
        self.slider.setMaximum(0)
        self.slider.setAccessibleName(name)
        self.slider.valueChanged.connect(self.moved)
        self.slider.sliderPressed.connect(self.pause)
        self.caption = label(role="muted")
        self.timer = QTimer(self, interval=interval)
        self.timer.timeout.connect(lambda: self._advance(self.stride))
        buttons = row(self.rewind, self.back, self.play, self.forward, self.finish, spacing=2)
        self.setLayout(row(buttons, self.slider, self.caption, grow=self.slider))

    @property
    def position(self) -> int:
        """The number of the step on show."""
        return self.slider.value()

    @property
    def is_playing(self) -> bool:
        return self.timer.isActive()

    def set_range(self, last: int, position: int | None = None) -> None:
        """Quietly: `moved` is not emitted."""
        if position is None:
            position = self.position
        self.slider.blockSignals(True)
        self.slider.setMaximum(last)
        self.slider.setValue(position)
        self.slider.blockSignals(False)

    def toggle(self) -> None:
        """Play or pause. At the end, playing starts over."""
        if self.is_playing:
            self.pause()
            return
        if self.position == self.slider.maximum() and not self.open_ended:
            self.slider.setValue(0)
        self.timer.start()
        self.play.show_as("pause", "Pause")
        self.play_toggled.emit(True)

    def pause(self) -> None:
        if self.is_playing:
            self.timer.stop()
            self.play.show_as("play", "Play")
            self.play_toggled.emit(False)

    def step(self, by: int) -> None:
        """One step forward or back. Forward from the end starts over."""
        self.pause()
        if by > 0 and self.position == self.slider.maximum() and not self.open_ended:
            self.slider.setValue(0)
        elif by > 0:
            self._advance(1)
        else:
            self.slider.setValue(self.position + by)

    def _jump(self, position: int) -> None:
        self.pause()
        self.slider.setValue(position)

    def _advance(self, stride: int) -> None:
        following = (self.position // stride + 1) * stride
        if following <= self.slider.maximum() or not self.open_ended:
            self.slider.setValue(following)
        else:
            self.more_wanted.emit()
        if self.position == self.slider.maximum() and not self.open_ended:
            self.pause()

    def hideEvent(self, event: QHideEvent) -> None:
        if not self.open_ended:
            self.pause()
