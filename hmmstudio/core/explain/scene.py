"""What to draw of a decoded sentence: the cells that matter, the links between them, and the order of work."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.explain.normalised import lattice_title, normalised
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.structure import StepNotation
from hmmstudio.core.models.tagger import Decoding

MAX_WORDS = 500
_ALWAYS_SHOWN = 4  # a word with no more candidates than this shows them all
_SMALL_TAG_SET = 8  # every tag gets a row
_PER_COLUMN = 6
_LEAST_PER_COLUMN = 3
_GRID_ROW_TO_PACKED = 0.55  # a node that holds its tag is taller, and the type must not shrink to make room
_WORTH_SHOWING = np.log(1e-4)  # a candidate's posterior, beside the best one's
_MOST_LINKS = 150  # between two columns; past this only the weighty ones are drawn
_LEAST_WEIGHT = 0.01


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
    """A tag at a position."""

    t: int  # T is the end
    tag: int


class Link(NamedTuple):
    """A line into a cell from the column before it."""

    previous: int
    tag: int
    weight: float  # for Viterbi, 1 on a back pointer and 0 elsewhere; otherwise the link's posterior


class Stage(NamedTuple):
    """The cells that one step of the animation fills in."""

    phase: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True, eq=False)
class Scene:
    """One view of a decoded sentence."""

    decoding: Decoding
    view: str
    columns: list[dict[int, float]]  # per position and the end: the shown tags' log values, best first
    hidden: list[int]  # per position, how many possible tags are not shown
    links: list[list[Link]]  # into each column
    rows: list[int] | None  # one shared row per tag, if there are few enough; otherwise columns are packed
    is_normalised: bool = False  # each column of forward values is divided by its sum

    @classmethod
    def of(
        cls,
        decoding: Decoding,
        view: str,
        paths: Sequence[Ints] = (),
        max_rows: int = 12,
        show_all: bool = False,
        normalise: bool = False,
        cells: Collection[Cell] = (),
    ) -> "Scene":
        """The tags on `paths` are always shown, even where they are impossible, and so are `cells`."""
        normalise = normalise and view == "forward"
        trellis = decoding.trellis
        live = [_live(decoding, t) for t in range(len(trellis))]
        depth = min(max(int(max_rows * _GRID_ROW_TO_PACKED) - 1, _LEAST_PER_COLUMN), _PER_COLUMN)
        chosen = [_chosen(decoding, t, tags, paths, show_all, depth) for t, tags in enumerate(live)]
        for cell in cells:
            if cell.t < len(chosen):
                chosen[cell.t].add(cell.tag)
        rows = _shared_rows(chosen, len(decoding.model.tags), max_rows, show_all)
        hidden = []
        for possible, shown in zip(live, chosen, strict=True):
            if rows is not None:
                shown |= possible & set(rows)
            hidden.append(len(possible - shown))
        columns = [_values(trellis, view, t, tags, normalise) for t, tags in enumerate(chosen)]
        end = trellis.best_score if view == "viterbi" else trellis.total
        columns.append({trellis.lattice.boundary: end})
        return cls(decoding, view, columns, hidden, _all_links(trellis, view, columns), rows, normalise)

    def title(self, base: float | None) -> str:
        """Names the lattice, and says what its numbers are."""
        return lattice_title(self.decoding, self.view, base, self.is_normalised)

    @property
    def pruned(self) -> list[int]:
        """Per position, how many tags a pruning model left out or never considered."""
        model = self.decoding.model
        trellis = self.decoding.trellis
        if not model.is_pruned:
            return [0] * len(trellis)
        return [len(model.tags) - len(trellis.candidates(t)) for t in range(len(trellis))]

    def algorithm(self) -> dict[str, str]:
        """The lines of the recurrence, as they apply to this model."""
        model = self.decoding.model
        lines = _recurrence(self.view, model.structure.step, model.has_end)
        if self.is_normalised:
            lines["initialisation"] += ", then divide the column by its sum"
            lines["recursion"] += ", then divide the column by its sum"
            lines["termination"] += " × the product of those sums"
        return lines

    def stages(self, by_column: bool) -> list[Stage]:
        """The order in which the algorithm works, a cell or a column at a time."""
        length = len(self.decoding.words)
        positions = list(range(length))
        if self.view == "backward":
            positions.reverse()
        stages = []
        for t in positions:
            phase = self._phase(is_first=t == positions[0])
            cells = self._cells_down(t)
            if by_column and cells:
                stages.append(Stage(phase, cells))
            else:
                stages += [Stage(phase, (cell,)) for cell in cells]
        if self.view != "posterior":
            stages.append(Stage("termination", self._cells_down(length)))
        path = self.decoding.path
        if self.view == "viterbi" and path is not None:
            stages += [Stage("backtrace", (Cell(t, int(path[t])),)) for t in reversed(positions)]
        return stages

    def _phase(self, is_first: bool) -> str:
        if self.view == "posterior":
            return "combination"
        if is_first:
            return "initialisation"
        return "recursion"

    def _cells_down(self, t: int) -> tuple[Cell, ...]:
        """From the top of the column."""
        tags = list(self.columns[t])
        if self.rows:
            tags.sort()
        return tuple(Cell(t, tag) for tag in tags)


def _live(decoding: Decoding, t: int) -> set[int]:
    """The tags that the word can have."""
    tags, scores = decoding.lattice.nodes.row(decoding.lattice.rows[t])
    return set(tags[scores > -np.inf].tolist())


def _chosen(
    decoding: Decoding, t: int, live: set[int], paths: Sequence[Ints], show_all: bool, depth: int
) -> set[int]:
    tags = {int(path[t]) for path in paths}
    if decoding.path is not None:
        tags.add(int(decoding.path[t]))
    if show_all or len(live) <= _ALWAYS_SHOWN:
        return tags | live
    return tags | _notable(decoding.trellis, t, depth)


def _notable(trellis: Trellis, t: int, depth: int) -> set[int]:
    """The `depth` likeliest candidates, and the one that looks best from the left alone."""
    viterbi = trellis.column("viterbi", t)
    weights = viterbi
    if trellis.path is not None:
        weights = trellis.column("posterior", t)
    best = np.argsort(-weights, kind="stable")[:depth]
    best = best[weights[best] >= weights.max() + _WORTH_SHOWING]
    return set(trellis.candidates(t)[np.append(best, viterbi.argmax())].tolist())


def _shared_rows(chosen: list[set[int]], size: int, max_rows: int, show_all: bool) -> list[int] | None:
    if size <= min(max_rows, _SMALL_TAG_SET):
        return list(range(size))
    rows = sorted(set().union(*chosen))
    if show_all or len(rows) <= max_rows:
        return rows
    return None


def _values(trellis: Trellis, view: str, t: int, tags: set[int], normalise: bool) -> dict[int, float]:
    column = trellis.column(view, t)
    if normalise:
        column = normalised(column)
    known = dict(zip(trellis.candidates(t).tolist(), column.tolist(), strict=True))
    values = {tag: known.get(tag, -np.inf) for tag in sorted(tags)}
    return {tag: values[tag] for tag in sorted(values, key=lambda tag: -values[tag])}


def _all_links(trellis: Trellis, view: str, columns: list[dict[int, float]]) -> list[list[Link]]:
    links = []
    earlier: Ints = np.zeros(1, np.int64)  # the start
    for t, column in enumerate(columns):
        is_shown = np.zeros(trellis.lattice.boundary + 1, bool)
        is_shown[list(column)] = True
        later = np.flatnonzero(is_shown[trellis.candidates(t)])
        links.append(_links(trellis, view, t, earlier, later))
        earlier = later
    return links


def _links(trellis: Trellis, view: str, t: int, earlier: Ints, later: Ints) -> list[Link]:
    """`earlier` and `later` are the shown candidates of t − 1 and of t."""
    if not len(earlier) or not len(later):
        return []
    if view == "viterbi":
        weights = _back_pointers(trellis, t, later)[earlier]
    else:
        weights = _link_posteriors(trellis, t, earlier, later)
    drawn = weights > _LEAST_WEIGHT
    if len(earlier) * len(later) <= _MOST_LINKS:
        drawn = np.asarray((_steps(trellis, t, earlier, later) > -np.inf).any(axis=0))
    i, j = np.nonzero(drawn)
    previous = trellis.candidates(t - 1)[earlier[i]].tolist()
    tags = trellis.candidates(t)[later[j]].tolist()
    return list(map(Link, previous, tags, weights[i, j].tolist()))


def _back_pointers(trellis: Trellis, t: int, later: Ints) -> Floats:
    """(candidates of t − 1, later): 1 where the best path into the later one comes from, and 0 elsewhere."""
    before = trellis.cells("viterbi", t - 1)
    earlier = np.arange(before.shape[1])
    arriving = (before[:, :, None] + _steps(trellis, t, earlier, later)).max(axis=0)
    is_best = earlier[:, None] == arriving.argmax(axis=0)
    return np.where(is_best & (arriving > -np.inf), 1.0, 0.0)


def _link_posteriors(trellis: Trellis, t: int, earlier: Ints, later: Ints) -> Floats:
    """(earlier, later): forward[t − 1, i] × step(i → j) × backward[t, j] / the total of all paths."""
    forward = trellis.cells("forward", t - 1)[:, earlier, None]
    backward = trellis.cells("backward", t)[:, later]
    if trellis.is_second_order:
        backward = backward[earlier]
    joint = forward + _steps(trellis, t, earlier, later) + backward
    return np.exp(joint - max(trellis.total, -1e300)).sum(axis=0)


def _steps(trellis: Trellis, t: int, earlier: Ints, later: Ints) -> Floats:
    """The log scores of the steps into t, as (histories, earlier, later)."""
    histories = np.arange(len(trellis.cells("viterbi", t - 1)))
    step = trellis.factors(t, histories[:, None, None], earlier[None, :, None], later[None, None])
    return step.transition + step.node + step.edge
