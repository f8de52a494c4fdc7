"""The same sentence with other numbers for each student: easy to multiply, and with something to learn."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.worksheets.problem import Problem

_ATTEMPTS = 400  # for one variant
_NEARLY = 0.99  # a rival with more than this share of the best could win by rounding
_ROUNDING = 0.005  # a printed row that is this close to 1 is a whole distribution


def variants_of(problem: Problem, count: int, seed: int) -> list[Problem]:
    """All different. Variant n depends on the seed, but not on how many follow it."""
    if len(problem.words) < 2 or len(problem.states) < 2:
        raise StudioError(
            "Variants need a choice for greedy decoding to get wrong. "
            "Choose a sentence of at least two words, with at least two tags between them."
        )
    rng = Random(seed)
    found: dict[bytes, Problem] = {}
    # The model's zeros stay for as long as they leave room for new variants.
    for keeps_zeros in (True, False):
        while len(found) < count:
            progress.report("Making variants", len(found) / count)
            fresh = (each for each in _drawn(problem, rng, keeps_zeros) if _numbers(each) not in found)
            variant = next(filter(_is_instructive, fresh), None)
            if variant is None:
                break
            found[_numbers(variant)] = variant
    if len(found) < count:
        raise StudioError(
            f"This sentence gave only {len(found)} variants that have no ties and mislead greedy decoding. "
            "Choose a sentence in which more words can have several tags."
        )
    return list(found.values())


def _numbers(problem: Problem) -> bytes:
    return b"".join(table.values.tobytes() for table in problem.tables)


def _drawn(problem: Problem, rng: Random, keeps_zeros: bool) -> Iterator[Problem]:
    used = [np.zeros(table.values.shape, bool) for table in problem.tables]
    for entries in problem.moves.values():
        for table, row, column in entries:
            used[table][row, column] = not keeps_zeros
    for _ in range(_ATTEMPTS):
        tables = []
        for given, opened in zip(problem.tables, used, strict=True):
            rows = [_friendly_row(rng, *pair) for pair in zip(given.values, opened, strict=True)]
            tables.append(given._replace(values=np.array(rows)))
        yield replace(problem, tables=tables)


def _friendly_row(rng: Random, row: Floats, opened: np.ndarray) -> Floats:
    """Tenths, or in a long row twentieths or hundredths. It sums to 1 if the model's does, and else to less."""
    places = ((row > 0) | opened).nonzero()[0]
    shares = len(places)
    if abs(row.sum() - 1) > _ROUNDING:
        shares += 1  # for what the table leaves out
    units = next(each for each in (10, 20, 100) if each >= 2 * shares)
    cuts = sorted(rng.sample(range(1, units), shares - 1))
    friendly = np.zeros(len(row))
    for place, (low, high) in zip(places, pairwise([0, *cuts, units]), strict=False):
        friendly[place] = (high - low) / units
    return friendly


def _is_instructive(problem: Problem) -> bool:
    greedy = _greedy_path(problem)
    if greedy is None or problem.trellis.path is None or greedy == problem.trellis.path.tolist():
        return False
    before = np.roll(problem.cells("viterbi"), 1, axis=0)[:-1]
    incoming = before[:, :, None] * problem.steps
    return not _has_tie(incoming.transpose(0, 2, 1))


def _greedy_path(problem: Problem) -> list[int] | None:
    """None if it meets a tie or a dead end, since students would then disagree about it."""
    path = [problem.boundary]
    for step in problem.steps[:-1]:
        scores = step[path[-1]]
        if not scores.any() or _has_tie(scores):
            return None
        path.append(int(scores.argmax()))
    return path[1:]


def _has_tie(scores: Floats) -> bool:
    """Whether, along the last axis, the two highest are ever too close to tell apart."""
    ranked = np.sort(scores)
    return bool((ranked[..., -2] > _NEARLY * ranked[..., -1]).any())
