"""What to draw of a decoded sentence: the cells that matter, the links between them, and the order of work."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.structure import StepNotation
from hmmstudio.core.models.tagger import Decoding

MAX_WORDS = 500
_PER_COLUMN = 6
_WORTH_SHOWING = np.log(1e-4)  # a candidate's posterior, beside the best one's
_MOST_LINKS = 150  # between two columns; past this only back pointers are drawn


def _recurrence(view: str, step: StepNotation, has_end: bool) -> dict[str, str]:
    """The line for each phase of the algorithm."""
    stopping = "1"
    times_stopping = ""
    if has_end:
        stopping = "P(end | i)"
        times_stopping = f" × {stopping}"
    recurrences = {
        "viterbi": {
            "initialisation": f"v[1, j] = {step.first}",
            "recursion": f"v[t, j] = maxᵢ v[t−1, i] × {step.into}",
            "termination": f"best = maxᵢ v[T, i]{times_stopping}",
            "backtrace": "follow the back pointers from the end",
        },
        "forward": {
            "initialisation": f"α[1, j] = {step.first}",
            "recursion": f"α[t, j] = Σᵢ α[t−1, i] × {step.into}",
            "termination": f"total = Σᵢ α[T, i]{times_stopping}",
        },
        "backward": {
            "initialisation": f"β[T, i] = {stopping}",
            "recursion": f"β[t, i] = Σⱼ {step.out_of} × β[t+1, j]",
            "termination": f"total = Σⱼ {step.first} × β[1, j]",
        },
        "posterior": {"combination": "γ[t, j] = α[t, j] × β[t, j] / total"},
    }
    return recurrences[view]


class Cell(NamedTuple):
    t: int  # T is the end
    tag: int


class Link(NamedTuple):
    previous: int
    tag: int
    weight: float  # for Viterbi, 1 on a back pointer and 0 elsewhere; otherwise the link's posterior


class Stage(NamedTuple):
    phase: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True, eq=False)
class Scene:
    decoding: Decoding
    view: str
    columns: list[dict[int, float]]  # per position and the end: the shown tags' log values, best first
    hidden: list[int]
    links: list[list[Link]]  # into each column
    rows: list[int] | None  # one shared row per tag, if there are few enough; otherwise columns are packed

    @property
    def pruned(self) -> list[int]:
        """Per position, how many tags a pruning model left out or never considered."""
        model, trellis = self.decoding.model, self.decoding.trellis
        return [(len(model.tags) - len(trellis.candidates(t))) * model.is_pruned for t in range(len(trellis))]

    @classmethod
    def of(
        cls,
        decoding: Decoding,
        view: str,
        paths: Sequence[Ints] = (),
        max_rows: int = 12,
        show_all: bool = False,
    ) -> "Scene":
        """The tags on `paths` are always shown, even where they are impossible."""
        trellis, size = decoding.trellis, len(decoding.model.tags)
        paths = [*paths, *([] if decoding.path is None else [decoding.path])]
        live = [_live(decoding, t) for t in range(len(trellis))]
        chosen = [
            {
                *(live[t] if show_all else _notable(trellis, t, live[t])).tolist(),
                *(int(path[t]) for path in paths),
            }
            for t in range(len(trellis))
        ]
        rows = list(range(size)) if size <= min(max_rows, 8) else sorted(set().union(*chosen))
        on_grid = len(rows) <= max_rows or show_all
        if on_grid:
            chosen = [tags | (set(rows) & set(live[t].tolist())) for t, tags in enumerate(chosen)]
        columns = [_values(trellis, view, t, tags) for t, tags in enumerate(chosen)]
        columns.append({size: trellis.best_score if view == "viterbi" else trellis.total})
        hidden = [len(set(live[t].tolist()) - tags) for t, tags in enumerate(chosen)]
        shown = [
            np.flatnonzero(_among(trellis.candidates(t), column, size))
            for t, column in enumerate([{size: 0.0}, *columns], -1)
        ]
        links = [_links(trellis, view, t, shown[t], shown[t + 1]) for t in range(len(columns))]
        return cls(decoding, view, columns, hidden, links, rows if on_grid else None)

    def algorithm(self) -> dict[str, str]:
        """The lines of the recurrence, as they apply to this model."""
        model = self.decoding.model
        return _recurrence(self.view, model.structure.step, model.has_end)

    def stages(self, by_column: bool) -> list[Stage]:
        length, order = len(self.columns) - 1, (lambda tags: sorted(tags)) if self.rows else list
        positions = range(length - 1, -1, -1) if self.view == "backward" else range(length)
        stages = []
        for n, t in enumerate(positions):
            phase = "combination" if self.view == "posterior" else "recursion" if n else "initialisation"
            cells = tuple(Cell(t, tag) for tag in order(self.columns[t]))
            stages += (
                [Stage(phase, cells)] if by_column and cells else [Stage(phase, (cell,)) for cell in cells]
            )
        if self.view != "posterior":
            stages.append(Stage("termination", (Cell(length, len(self.decoding.model.tags)),)))
        if self.view == "viterbi" and (path := self.decoding.path) is not None:
            stages += [Stage("backtrace", (Cell(t, int(path[t])),)) for t in range(length - 1, -1, -1)]
        return stages


def _among(tags: Ints, column: dict[int, float], size: int) -> np.ndarray:
    wanted = np.zeros(size + 1, bool)
    wanted[list(column)] = True
    return wanted[tags]


def _live(decoding: Decoding, t: int) -> Ints:
    tags, scores = decoding.lattice.nodes.row(decoding.lattice.rows[t])
    return tags[scores > -np.inf]


def _notable(trellis: Trellis, t: int, live: Ints) -> Ints:
    """The likeliest candidates, and the one that looks best from the left alone."""
    if len(live) <= 4:
        return live
    viterbi = trellis.column("viterbi", t)
    weights = trellis.column("posterior", t) if trellis.path is not None else viterbi
    best = np.argsort(-weights, kind="stable")[:_PER_COLUMN]
    best = best[weights[best] >= weights[best[0]] + _WORTH_SHOWING]
    return trellis.candidates(t)[np.append(best, viterbi.argmax())]


def _values(trellis: Trellis, view: str, t: int, tags: set[int]) -> dict[int, float]:
    known = dict(zip(trellis.candidates(t).tolist(), trellis.column(view, t).tolist(), strict=True))
    return dict(sorted(((tag, known.get(tag, -np.inf)) for tag in sorted(tags)), key=lambda pair: -pair[1]))


def _links(trellis: Trellis, view: str, t: int, earlier: Ints, later: Ints) -> list[Link]:
    if not len(earlier) or not len(later):
        return []
    before = trellis.cells("viterbi" if view == "viterbi" else "forward", t - 1)
    if view == "viterbi":
        earlier_all = np.arange(before.shape[1])
        steps = _steps(trellis, t, len(before), earlier_all, later)
        arriving = (before[:, :, None] + steps).max(axis=0)
        weights = ((earlier_all[:, None] == arriving.argmax(axis=0)) & (arriving > -np.inf))[earlier] * 1.0
        steps = steps[:, earlier]
    else:
        steps, after = _steps(trellis, t, len(before), earlier, later), trellis.cells("backward", t)
        after = after[earlier if trellis.is_second_order else slice(None)][:, later]
        weights = np.exp(before[:, earlier, None] + steps + after - max(trellis.total, -1e300)).sum(axis=0)
    drawn = (steps > -np.inf).any(axis=0) if len(earlier) * len(later) <= _MOST_LINKS else weights > 0.01
    i, j = np.nonzero(drawn)
    ends = trellis.candidates(t - 1)[earlier[i]].tolist(), trellis.candidates(t)[later[j]].tolist()
    return list(map(Link, *ends, weights[i, j].tolist()))


def _steps(trellis: Trellis, t: int, depth: int, earlier: Ints, later: Ints) -> np.ndarray:
    transition, node, edge = trellis.factors(
        t, np.arange(depth)[:, None, None], earlier[None, :, None], later[None, None]
    )
    return transition + node + edge
