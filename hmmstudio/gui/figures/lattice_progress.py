"""How much of a lattice is on show, while it is stepped through or filled in by hand."""

from dataclasses import dataclass, field

from hmmstudio.core.arrays import Ints
from hmmstudio.core.explain.marking import Mark, Standing
from hmmstudio.core.explain.scene import Cell, Stage


@dataclass
class Progress:
    """The default shows everything."""

    pending: set[Cell] = field(default_factory=set)  # not filled in yet
    active: Stage | None = None
    traced_to: int | None = 0  # the best path shows from this position on; None hides it
    wrong: set[Cell] = field(default_factory=set)
    asking: bool = False
    marks: dict[Cell, Mark] = field(default_factory=dict)  # a student's own trellis

    def standing(self, cell: Cell) -> Standing | None:
        """How the student's own value of the cell was marked, if they gave one."""
        if cell in self.marks:
            return self.marks[cell].standing
        return None

    def is_active(self, cell: Cell) -> bool:
        """Whether the present step works on the cell."""
        return self.active is not None and cell in self.active.cells

    def shows_on_path(self, cell: Cell, path: Ints | None) -> bool:
        """Whether the cell lies on the part of the best path that has been traced back."""
        if path is None or self.traced_to is None or cell.t < self.traced_to:
            return False
        return cell.t == len(path) or path[cell.t] == cell.tag
