"""What to select, scroll to and explain when a lattice arrives."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QLineEdit

from hmmstudio.core.explain.analysis import compare_paths, explain_cell_and_choice
from hmmstudio.core.explain.cells import explain_path
from hmmstudio.core.explain.normalised import explain_normalised
from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.explain.totals import explain_total
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.lattice_figure import WORD
from hmmstudio.gui.panels.decode.lattice_view import LatticeView
from hmmstudio.gui.panels.decode.result import GOLD, OWN, UNPINNED, Result
from hmmstudio.workspace.views import DecodeView, LatticeCell

_TYPING_PAUSE = 0.15  # seconds; laying out the inspector takes longer than decoding, so it waits for one


@dataclass(frozen=True)
class Wish:
    """What a link, a lesson or a click has asked of the next lattice."""

    cell: LatticeCell | None = None
    focus: int | None = None
    step: int | None = None
    play: bool = False
    quiet: bool = False
    paths: bool = False  # explain the paths, though a cell is still selected
    cut: bool = False  # explain the selected cut

    @classmethod
    def of(cls, view: DecodeView) -> "Wish":
        changes_paths = any(each is not None for each in (view.words, view.sentence, view.path))
        step = view.step
        if view.play:
            step = 0
        if view.cut is not None:
            return cls(step=step, play=view.play, quiet=True, cut=not view.quiet)
        return cls(view.cell, view.focus, step, view.play, view.quiet, changes_paths and view.cell is None)

    def cell_in(self, result: Result) -> Cell | None:
        tag_index = result.model.tag_index
        if (
            self.cell is None
            or self.cell.position > len(result.decoding.words)
            or self.cell.tag not in tag_index
        ):
            return None
        return Cell(self.cell.position - 1, tag_index[self.cell.tag])


class Attention:
    def __init__(self, controller: Controller, lattice: LatticeView, sentence: QLineEdit) -> None:
        self._controller = controller
        self._lattice = lattice
        self._sentence = sentence

    def scroll(self, result: Result, wish: Wish) -> None:
        """To the word that was asked for, or else to the one that is being typed."""
        words = result.decoding.words
        t = wish.focus
        if t is None:
            t = len(words) * self._sentence.cursorPosition() // max(len(self._sentence.text()), 1)
        t = min(t, len(words) - 1)
        self._lattice.reveal(Cell(t, next(iter(result.scene.columns[t]), 0)))

    def select(self, result: Result, wish: Wish, selected_before: Cell | None, drawn: str | None) -> None:
        cell = wish.cell_in(result) or selected_before
        if result.marking is not None and result.marking.first_wrong is not None:
            self._lattice.select(cell or result.marking.first_wrong, announce=True)
        elif self._lattice.takes_typing:
            self._controller.explain(None)
        elif cell is not None and self._lattice.box_on_screen(cell) and not wish.paths:
            self._lattice.select(cell, announce=not wish.quiet)
        elif not wish.quiet:
            self._explain_paths(result, drawn)

    def explain_cell(self, view: LatticeView, cell: Cell) -> None:
        if view.result is None or cell.tag == WORD or view.is_blank(cell):
            return
        scene = view.result.scene
        if scene.is_normalised:
            self._controller.explain(explain_normalised(scene.decoding, *cell))
        else:
            self._controller.explain(explain_cell_and_choice(scene.decoding, scene.view, *cell))

    def _explain_paths(self, result: Result, drawn: str | None) -> None:
        decoding = result.decoding
        if (best := decoding.path) is None:
            self._controller.explain(None)
            return
        name = "best path"
        if decoding.pins:
            name = "your path"
        other = next((each for each in (drawn, UNPINNED, OWN, GOLD) if each in result.drawn), None)
        if other is None and result.scene.view != "viterbi":
            explain = partial(explain_total, decoding, result.scene.view)
        elif other is None or (result.drawn[other] == best).all():
            explain = partial(explain_path, decoding, best, name)
        else:
            explain = partial(compare_paths, decoding, best, result.drawn[other], (name, other))
        if self._sentence.isModified():
            self._controller.explain_later(explain, pause=_TYPING_PAUSE)
        else:
            self._controller.explain_later(explain)
