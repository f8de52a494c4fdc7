"""Finds each arc a way round the states, and each label a free place on its arc.

Lengths are in ems. A box is (left, top, right, bottom), and a curve is the four points of a cubic Bézier.
Each choice is the cheapest of a few dozen candidates.
"""

from itertools import product

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, Ints

_ALONG = np.linspace(0, 1, 61)
_BEZIER = np.stack(
    [(1 - _ALONG) ** 3, 3 * _ALONG * (1 - _ALONG) ** 2, 3 * _ALONG**2 * (1 - _ALONG), _ALONG**3], 1
)
_BENDS = (0, 2.5, -2.5, 5, -5, 9, -9, 14, -14)  # to the left of the way
_LOOP_DIRECTIONS = np.radians(np.arange(0, 360, 15))
_LOOP_SPREAD = np.radians(27)
_LOOP_HEIGHT = 2.0
_LOOP_LABEL = 1.3  # how much more room a loop would like, for its label
_CLEARANCE = 0.7
_ARROW_HEAD = 0.6
_BLOCKED = 1000  # the cost of touching what must not be touched
_SHARED = 1.5  # the cost of running for one em beside another arc


def _grown(boxes: Floats, margin: float) -> Floats:
    return boxes + np.array([-margin, -margin, margin, margin])


def _inside(points: Floats, boxes: Floats) -> Bools:
    """From (..., 2) and (boxes, 4) to (..., boxes)."""
    x = points[..., :1]
    y = points[..., 1:]
    left, top, right, bottom = boxes.T
    return (x > left) & (x < right) & (y > top) & (y < bottom)


def _overlaps(some: Floats, others: Floats) -> Floats:
    """The area that each of some boxes shares with the others."""
    sides = np.minimum(some[:, None, 2:], others[:, 2:]) - np.maximum(some[:, None, :2], others[:, :2])
    return np.maximum(sides, 0).prod(axis=-1).sum(axis=-1)


def boxes_around(centres: Floats, sizes: Floats) -> Floats:
    """From (n, 2) centres, and one size or a size for each."""
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def _centre(box: Floats) -> Floats:
    return (box[:2] + box[2:]) / 2


def _unit(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), -np.sin(angles)], axis=-1)


class Router:
    """Route every arc, and then place the labels. `is_crowded` once anything had to touch something else."""

    def __init__(self, states: Floats, size: Floats) -> None:
        self._states = states
        self._size = size
        self._taken = _grown(states, 0.2)  # where no label may go
        self._traffic = np.zeros(size.astype(int) + 1)  # how many arcs cross each square em
        self.is_crowded = bool((_overlaps(_grown(states, 1), states) > _areas(states) + 1e-6).any())

    def route(self, source: int, target: int, has_return: bool) -> Floats:
        """A curve from the middle of one state to the middle of the other."""
        if source == target:
            curves, costs = self._loops(source)
        else:
            curves, costs = self._bows(source, target, has_return)
        points = _BEZIER @ curves
        shows = _inside(points, self._states[[source, target]]).sum(axis=-1) == 0
        others = _grown(np.delete(self._states, [source, target], axis=0), _CLEARANCE)
        blocked: Ints = (_inside(points, others).any(axis=-1) | self._is_outside(points, _CLEARANCE)).sum(
            axis=-1
        )
        steps = np.linalg.norm(np.gradient(points, axis=1), axis=-1) * shows
        shared = (self._traffic[self._squares(points)] * steps).sum(axis=-1)
        best = np.argmin(costs + _BLOCKED * blocked + _SHARED * shared)
        self.is_crowded |= bool(blocked[best])
        self._claim(points[best][shows[best]])
        return curves[best]

    def _bows(self, source: int, target: int, has_return: bool) -> tuple[Floats, Floats]:
        """Candidates and their costs. Two arcs between the same states both keep to their left."""
        start = _centre(self._states[source])
        way = _centre(self._states[target]) - start
        left = np.array([way[1], -way[0]]) / np.linalg.norm(way)
        first, second = np.array(list(product(_BENDS, repeat=2))).T
        unbent = np.zeros_like(first)
        sideways = np.stack([unbent, first, second, unbent], axis=1)
        curves = start + np.linspace(0, 1, 4)[:, None] * way + sideways[..., None] * left
        wanted = 0.0
        if has_return:
            wanted = 2.5
        return curves, 0.5 * (abs(first - wanted) + abs(second - wanted) + abs(first - second))

    def _loops(self, state: int) -> tuple[Floats, Floats]:
        """Candidates and their costs. A loop would rather point outwards, and upwards."""
        box = self._states[state]
        centre = _centre(box)
        directions = _unit(_LOOP_DIRECTIONS)
        to_the_edge = 1 / (np.abs(directions) / (box[2:] - centre)).max(axis=1, keepdims=True)
        reach = (to_the_edge + _LOOP_HEIGHT) / (0.75 * np.cos(_LOOP_SPREAD))
        ends = np.broadcast_to(centre, directions.shape)
        leaving = centre + reach * _unit(_LOOP_DIRECTIONS + _LOOP_SPREAD)
        returning = centre + reach * _unit(_LOOP_DIRECTIONS - _LOOP_SPREAD)
        outwards = (centre - self._size / 2) / self._size + np.array([0, -0.1])
        slant = np.abs(np.sin(2 * _LOOP_DIRECTIONS))
        label = centre + directions * (to_the_edge + _LOOP_HEIGHT + _LOOP_LABEL)
        is_cramped = self._is_outside(label, _CLEARANCE) | _inside(label, _grown(self._states, 1)).any(
            axis=-1
        )
        costs = slant - 4 * directions @ outwards + 10 * is_cramped + 2 * self._traffic[self._squares(label)]
        return np.stack([ends, leaving, returning, ends], axis=1), costs

    def _claim(self, points: Floats) -> None:
        """The part of an arc that shows. No label is to hide its head."""
        self._traffic[self._squares(points)] += 1
        self._taken = np.vstack([self._taken, boxes_around(points[-1:], np.full(2, 2 * _ARROW_HEAD))])

    def place_label(self, curve: Floats, size: Floats) -> Floats:
        """A box on the curve, near its middle and clear of other arcs. There always is one."""
        points = _BEZIER @ curve
        centres: Floats = points
        if np.array_equal(curve[0], curve[-1]):  # a loop is so small that its label would hide it
            centres = _just_beyond(points, size)
        boxes = boxes_around(centres, size)
        clashes = _overlaps(_grown(boxes, 0.1), self._taken) + self._is_outside(centres, size / 2)
        own = np.zeros_like(self._traffic)
        own[self._squares(points)] = 1
        others = np.maximum(self._traffic - own, 0)
        across = np.linspace(-0.5, 0.5, 5)
        covered = centres[:, None] + np.array(list(product(across, repeat=2))) * size
        hidden = others[self._squares(covered)].mean(axis=1)
        best = np.argmin(_BLOCKED * clashes + 3 * hidden + np.abs(_ALONG - self._middle_of(points)))
        self.is_crowded |= bool(clashes[best])
        self._taken = np.vstack([self._taken, boxes[best]])
        return boxes[best]

    def _middle_of(self, points: Floats) -> float:
        """How far along a curve the middle of its visible part is."""
        shows = ~_inside(points, self._states).any(axis=-1)
        if not shows.any():
            return 0.5
        return float(_ALONG[shows].mean())

    def _is_outside(self, points: Floats, margin: Floats | float) -> Bools:
        return np.asarray(((points < margin) | (points > self._size - margin)).any(axis=-1))

    def _squares(self, points: Floats) -> tuple[Ints, ...]:
        """An index into the traffic."""
        return tuple(np.moveaxis(np.clip(points, 0, self._size).astype(int), -1, 0))


def _just_beyond(loop: Floats, size: Floats) -> Floats:
    """For each point of a loop, the centre of a box of that size which touches it from outside."""
    way = np.gradient(loop, axis=0)
    left = np.stack([way[:, 1], -way[:, 0]], axis=1) / np.linalg.norm(way, axis=1, keepdims=True)
    return loop + left * (np.abs(left) @ size / 2)[:, None]


def _areas(boxes: Floats) -> Floats:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
