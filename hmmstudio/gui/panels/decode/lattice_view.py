"""The lattice on a canvas, with stepping and practice."""

from PySide6.QtCore import Signal

from hmmstudio.core.errors import StudioError
from hmmstudio.core.models import practice
from hmmstudio.core.models.scene import Cell, Stage
from hmmstudio.gui.panels.decode.result import Result
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.lattice_figure import WORD, LatticeFigure, Progress


class LatticeView(Canvas):
    marked = Signal(object, str)  # in practice: the cell if it was right, and what to tell the student

    def __init__(self, name: str) -> None:
        super().__init__(name, scales=(0.88, 1.5))
        self.result: Result | None = None
        self.typed.connect(self._ask)
        self.activated.connect(self._ask)

    @property
    def lattice(self) -> LatticeFigure | None:
        return self.figure if isinstance(self.figure, LatticeFigure) else None

    def show_result(self, result: Result, base: float | None, practising: bool = False) -> None:
        before, figure = self.lattice, LatticeFigure(result.scene, base, result.drawn)
        self.result, self.takes_typing = result, practising
        if practising:
            blank = {Cell(t, tag) for t, column in enumerate(result.scene.columns) for tag in column}
            same = before and before.progress.asking and _same_exercise(before, figure)
            figure.progress = Progress(
                blank & before.progress.pending if before and same else blank, traced_to=None, asking=True
            )
        self.show_figure(figure, keep_place=True)

    def show_message(self, message: str) -> None:
        self.result = None
        super().show_message(message)

    def show_stage(self, stages: list[Stage], done: int) -> None:
        """After `done` of the stages. One more than there are shows the finished lattice."""
        if (figure := self.lattice) is None or figure.progress.asking:
            return
        active = stages[done - 1] if 0 < done <= len(stages) else None
        pending = {cell for stage in stages[done:] if stage.phase != "backtrace" for cell in stage.cells}
        traced_to = (
            0 if done > len(stages) else active.cells[0].t if active and active.phase == "backtrace" else None
        )
        figure.progress = Progress(pending, active, traced_to)
        self.viewport().update()

    def is_blank(self, cell: Cell) -> bool:
        return self.lattice is not None and cell in self.lattice.progress.pending

    def _ask(self, cell: Cell, key: str = "") -> None:
        if self.takes_typing and cell.tag != WORD and self.is_blank(cell):
            self.edit(cell, key, lambda text: self.answer(cell, text))

    def answer(self, cell: Cell, text: str) -> None:
        if (figure := self.lattice) is None:
            return None
        try:
            verdict = practice.mark(figure.decoding, figure.scene.view, *cell, text, figure.base)
        except StudioError as error:
            verdict = practice.Verdict(False, str(error))
        if verdict.right:
            return self.fill_in(cell, "Right.")
        figure.progress.wrong.add(cell)
        self.viewport().update()
        return self.marked.emit(None, f"You typed {text.strip()[:40]}. {verdict.message}")

    def fill_in(self, cell: Cell, message: str = "") -> None:
        if (figure := self.lattice) is None:
            return
        progress = figure.progress
        progress.pending.discard(cell)
        progress.wrong.discard(cell)
        waiting = [
            each
            for stage in figure.scene.stages(by_column=False)
            for each in stage.cells
            if each in progress.pending
        ]
        progress.traced_to = None if waiting else 0
        self.select(waiting[0] if waiting else cell)
        self.marked.emit(
            cell,
            f"{message} {len(progress.pending)} to go.".strip()
            if waiting
            else f"{message} The lattice is complete.".strip(),
        )


def _same_exercise(one: LatticeFigure, other: LatticeFigure) -> bool:
    ours, theirs = one.decoding, other.decoding
    return ours.model is theirs.model and (ours.words, ours.pins, one.scene.view) == (
        theirs.words,
        theirs.pins,
        other.scene.view,
    )
