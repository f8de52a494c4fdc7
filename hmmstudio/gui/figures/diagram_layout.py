"""Where the states, arcs and labels of a diagram go. Lengths are in ems."""

import math
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.models.diagram import Diagram
from hmmstudio.core.table import END, START
from hmmstudio.gui.figures.diagram_routes import Router, boxes_around

_SIDES = {START: -1, END: 1}  # left and right of the ring
_MARGIN = 1.0
_LOOP_ROOM = 3.5
_GAP = 0.09  # between the ring and the start or the end, as a share of the width
GROWTH = 1.12
_TRIES = 7


class DiagramLayout(NamedTuple):
    """Boxes are (left, top, right, bottom). The curves and labels are in the order of the diagram's arcs."""

    size: Floats
    states: Floats  # (states, 4)
    curves: list[Floats]  # each (4, 2)
    labels: dict[int, Floats]  # by arc, for those that have one
    is_crowded: bool


def lay_out(diagram: Diagram, states: Floats, labels: Floats, size: Floats) -> DiagramLayout:
    """In this size or, if things would touch, a larger one. `states` and `labels` are their (n, 2) sizes."""
    for _ in range(_TRIES):
        layout = _within(diagram, states, labels, size)
        if not layout.is_crowded:
            break
        size = size * GROWTH
    return layout


def _within(diagram: Diagram, states: Floats, labels: Floats, size: Floats) -> DiagramLayout:
    centres = _centres(diagram, states, size)
    boxes = boxes_around(centres, states)
    router = Router(boxes, size)
    pairs = [(arc.source, arc.target) for arc in diagram.arcs]
    lengths = [np.linalg.norm(centres[source] - centres[target]) for source, target in pairs]
    shortest_first = np.argsort(lengths, kind="stable").tolist()  # they have the least choice
    curves = {}
    for n in sorted(shortest_first, key=lambda n: lengths[n] == 0):  # loops go where room is left
        source, target = pairs[n]
        curves[n] = router.route(source, target, has_return=(target, source) in pairs)
    placed = {n: router.place_label(curves[n], labels[n]) for n in shortest_first if diagram.arcs[n].label}
    return DiagramLayout(size, boxes, [curves[n] for n in range(len(pairs))], placed, router.is_crowded)


def _centres(diagram: Diagram, sizes: Floats, room: Floats) -> Floats:
    """On a ring that fills the room, with the start and the end beside it or one state in its middle."""
    sides = {}
    if diagram.centre is None:
        sides = {n: _SIDES[state.name] for n, state in enumerate(diagram.states) if state.name in _SIDES}
    ring = [n for n in range(len(diagram.states)) if n != diagram.centre and n not in sides]
    centres = np.tile(room / 2, (len(sizes), 1))
    low = np.full(2, _MARGIN)
    high = room - _MARGIN
    for n, side in sides.items():
        width = sizes[n, 0]
        centres[n, 0] += side * (room[0] / 2 - _MARGIN - width / 2)
        if side < 0:
            low[0] += width + _GAP * room[0]
        else:
            high[0] -= width + _GAP * room[0]
    if not ring:
        return centres

    directions = _directions(len(ring), stands_tall=len(sides) == 2 or diagram.centre is not None)
    radii = (high - low - sizes[ring].max(axis=0)) / 2
    if diagram.centre is None and len(sides) < 2:
        radii -= np.array([_LOOP_ROOM, 0])
    centres[ring] = (low + high) / 2 + directions * np.maximum(radii, 1)
    return centres


def _directions(count: int, stands_tall: bool) -> Floats:
    """(count, 2), stretched to span −1 to 1. Tall, none lies on the way from the start to the end."""
    if count == 1:
        return np.array([[0.0, -0.5]])
    turns = math.pi * (1 + 2 * np.arange(count) / count)
    if count > 2 or stands_tall:
        turns += math.pi / count
    directions = np.stack([np.cos(turns), np.sin(turns)], axis=1).round(6)
    directions -= (directions.max(axis=0) + directions.min(axis=0)) / 2
    return directions / np.maximum(np.abs(directions).max(axis=0), 1e-6)
