"""The lattice on a canvas, with stepping and practice."""

from functools import partial

from PySide6.QtCore import Signal

from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain import practice
from hmmstudio.core.explain.scene import Cell, Stage
from hmmstudio.core.notation import shortened
from hmmstudio.gui.figures.lattice_figure import WORD, LatticeFigure, Progress
from hmmstudio.gui.panels.decode.result import Result
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.workspace.views import LatticeCell


class LatticeView(Canvas):
    marked = Signal(object, str)  # in practice: the cell if it was right, and what to tell the student

    def __init__(self, name: str) -> None:
        super().__init__(name, scales=(0.88, 1.5))
        self.result: Result | None = None
        self.first_keys += "(mls"  # of max, log, ln and sum
        self.typed.connect(self._ask)
        self.activated.connect(self._ask)

    @property
    def lattice(self) -> LatticeFigure | None:
        if isinstance(self.figure, LatticeFigure):
            return self.figure
        return None

    @property
    def selected_cell(self) -> Cell | None:
        if self.lattice is not None and isinstance(self.lattice.selected, Cell):
            return self.lattice.selected
        return None

    def named_cell(self) -> LatticeCell | None:
        """The selected cell as a view names it, if it is one of a word and a tag."""
        cell = self.selected_cell
        if cell is None or self.lattice is None or not 0 <= cell.tag < len(self.lattice.tags):
            return None
        return LatticeCell(cell.t + 1, self.lattice.tags[cell.tag])

    def show_result(self, result: Result, base: float | None, practising: bool = False) -> None:
        figure = LatticeFigure(result.scene, base, result.drawn)
        if practising:
            figure.progress = Progress(self._unanswered(result), traced_to=None, asking=True)
        elif result.marking is not None:
            figure.progress = Progress(traced_to=None, marks=result.marking.marks)
        self.result = result
        self.takes_typing = practising
        self.show_figure(figure, keep_place=True)

    def _unanswered(self, result: Result) -> set[Cell]:
        """Answers stand while the exercise is the same."""
        cells = {Cell(t, tag) for t, column in enumerate(result.scene.columns) for tag in column}
        before = self.lattice
        if before is not None and before.progress.asking and _is_same_exercise(result, self.result):
            return cells & before.progress.pending
        return cells

    def show_message(self, message: str) -> None:
        self.result = None
        super().show_message(message)

    def show_stage(self, stages: list[Stage], done: int) -> None:
        """After `done` of the stages. One more than there are shows the finished lattice."""
        figure = self.lattice
        if figure is None or figure.progress.asking or figure.progress.marks:
            return
        pending = {cell for stage in stages[done:] if stage.phase != "backtrace" for cell in stage.cells}
        figure.progress = Progress(pending, None, None)
        if done > len(stages):
            figure.progress.traced_to = _finished_trace(figure)
        elif done > 0:
            active = figure.progress.active = stages[done - 1]
            if active.phase == "backtrace":
                figure.progress.traced_to = active.cells[0].t
        self.viewport().update()

    def is_blank(self, cell: Cell) -> bool:
        return self.lattice is not None and cell in self.lattice.progress.pending

    def _ask(self, cell: Cell, typed: str = "") -> None:
        if self.takes_typing and cell.tag != WORD and self.is_blank(cell):
            self.edit(cell, typed, partial(self.answer, cell))

    def answer(self, cell: Cell, text: str) -> None:
        if (figure := self.lattice) is None:
            return
        scene = figure.scene
        try:
            verdict = practice.mark(scene.decoding, scene.view, *cell, text, figure.base, scene.is_normalised)
        except StudioError as error:
            verdict = practice.Verdict(False, str(error))
        if verdict.right:
            self.fill_in(cell, "Right.")
            return
        figure.progress.wrong.add(cell)
        self.viewport().update()
        self.marked.emit(None, f"You typed {shortened(text.strip(), 40)}. {verdict.message}")

    def fill_in(self, cell: Cell, message: str = "") -> None:
        """Shows the cell's value, and moves on to the next one that the algorithm would work out."""
        if (figure := self.lattice) is None:
            return
        progress = figure.progress
        progress.pending.discard(cell)
        progress.wrong.discard(cell)
        in_order = [each for stage in figure.scene.stages(by_column=False) for each in stage.cells]
        following = next((each for each in in_order if each in progress.pending), None)
        if following is None:
            progress.traced_to = _finished_trace(figure)
            message += " The lattice is complete."
        else:
            message += f" {len(progress.pending)} to go."
        self.select(following or cell)
        self.marked.emit(cell, message.strip())


def _finished_trace(figure: LatticeFigure) -> int | None:
    """The best path is Viterbi's result. The other algorithms show it only to compare another path with."""
    if figure.scene.view == "viterbi" or figure.others:
        return 0
    return None


def _is_same_exercise(result: Result, other: Result | None) -> bool:
    if other is None or other.model is not result.model or not result.is_same_sentence(other):
        return False
    is_same_view = (other.scene.view, other.scene.is_normalised) == (
        result.scene.view,
        result.scene.is_normalised,
    )
    return is_same_view and other.decoding.pins == result.decoding.pins
