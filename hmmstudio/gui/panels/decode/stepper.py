"""Plays the algorithm on the lattice, a stage at a time."""

from PySide6.QtCore import QObject, Signal

from hmmstudio.core.explain.scene import Stage
from hmmstudio.gui.panels.decode.footer import Algorithm
from hmmstudio.gui.panels.decode.lattice_view import LatticeView
from hmmstudio.gui.widgets.transport import Transport

_MILLISECONDS_A_STEP = 550


class Stepper(QObject):
    """The transport's position is the number of stages done. Its last, one more, is the finished lattice."""

    finished = Signal(bool)  # whether the whole lattice is on show

    def __init__(self, lattice: LatticeView) -> None:
        super().__init__(lattice)
        self._lattice = lattice
        self._stages: list[Stage] = []
        self.transport = Transport("Step of the algorithm", _MILLISECONDS_A_STEP)
        self.transport.moved.connect(self.show_position)
        self.algorithm = Algorithm()

    def clear(self) -> None:
        self._stages = []
        self.transport.set_range(0)
        self.algorithm.hide()

    def set_stages(self, stages: list[Stage], position: int | None) -> None:
        """With no position, go to the end."""
        self._stages = stages
        end = len(stages) + 1
        if position is None:
            position = end
        self.transport.set_range(end, position)

    def finish(self) -> None:
        """Show the whole lattice."""
        self.transport.pause()
        self.transport.slider.setValue(self.transport.slider.maximum())

    def show_position(self) -> None:
        if (result := self._lattice.result) is None:
            return
        done = self.transport.position
        is_finished = done > len(self._stages)
        self._lattice.show_stage(self._stages, done)
        self.algorithm.setVisible(not is_finished)
        self.finished.emit(is_finished)
        if is_finished:
            self.transport.caption.setText("Play the algorithm, or step through it")
            return
        self.transport.caption.setText(f"Step {done} of {len(self._stages)}")
        if done == 0:
            self.algorithm.show_lines(result.scene.algorithm(), None)
            self._lattice.select(None, announce=True)
        else:
            active = self._stages[done - 1]
            self.algorithm.show_lines(result.scene.algorithm(), active.phase)
            self._lattice.select(active.cells[-1], announce=True)
