"""Other paths through a decoded sentence: the k best, greedy, posterior, and the user's own."""

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.explain.cells import explain_cell, path_score, path_terms
from hmmstudio.core.explanation import Explanation, Term, Working
from hmmstudio.core.lattice.trellis import Trellis, ties_with
from hmmstudio.core.models.tagger import Decoding

_START = _END = 0  # the one candidate before the sentence, and the one after it


@dataclass(frozen=True)
class Path:
    """One tagging of the sentence."""

    ids: Ints  # (T,)
    tags: list[str]
    score: float  # log
    share: float  # of the probability of all paths

    @classmethod
    def of(cls, decoding: Decoding, ids: Ints, score: float | None = None) -> "Path":
        """The score is worked out if it is not given."""
        trellis = decoding.unpinned.trellis
        if score is None:
            score = float(trellis.path_factors(ids).sum())
        share = 0.0
        if score > -math.inf:
            share = min(math.exp(score - trellis.total), 1.0)
        return cls(ids, [decoding.model.tags[tag] for tag in ids.tolist()], score, share)


class _Detour(NamedTuple):
    """A path that follows a better one from the end backwards, and then turns off. They sort best first."""

    negated_score: float
    tie_breaker: int
    parent: list[int]  # the better path's candidates, from the end backwards
    shared: int  # how many of those it keeps
    turn: int  # its own candidate after them


def best_paths(decoding: Decoding, k: int) -> list[Path]:
    """Lawler's method: each next path leaves a better one at one point, and is the best way back from there."""
    trellis = decoding.trellis
    if decoding.path is None:
        return []
    if k == 1:
        return [Path.of(decoding, decoding.path, trellis.best_score)]
    order = count()
    waiting = [_Detour(-trellis.best_score, next(order), parent=[], shared=0, turn=_END)]
    found: list[Path] = []
    while waiting and len(found) < k:
        detour = heapq.heappop(waiting)
        chosen = [*detour.parent[: detour.shared], detour.turn]
        while len(chosen) <= len(trellis):
            scores = _ways_back(trellis, chosen)
            best, *others = np.argsort(-scores, kind="stable")[: k - len(found)].tolist()
            for other in others:
                if scores[other] > -np.inf:
                    negated_score = detour.negated_score + float(scores[best] - scores[other])
                    heapq.heappush(waiting, _Detour(negated_score, next(order), chosen, len(chosen), other))
            chosen.append(best)
        found.append(Path.of(decoding, _tag_ids(trellis, reversed(chosen[1:])), -detour.negated_score))
    return found


def _tag_ids(trellis: Trellis, candidates: Iterable[int]) -> Ints:
    """From a candidate for each position."""
    return np.array([trellis.candidates(t)[j] for t, j in enumerate(candidates)])


def _ways_back(trellis: Trellis, chosen: list[int]) -> Floats:
    """The best score through each candidate of the position before those chosen, up to a constant.

    `chosen` holds candidates from the end backwards.
    """
    t = len(trellis) - len(chosen)
    earlier = np.arange(len(trellis.candidates(t)))
    if not trellis.is_second_order:
        return trellis.column("viterbi", t) + sum(trellis.factors(t + 1, 0, earlier, chosen[-1]))
    scores = trellis.cells("viterbi", t + 1)[:, chosen[-1]]
    if len(chosen) == 1:
        return scores
    return scores + trellis.factors(t + 2, earlier, chosen[-1], chosen[-2]).transition


def tied_position(decoding: Decoding) -> int | None:
    """The last word at which another path, exactly as good as the best, has another tag."""
    if decoding.path is None:
        return None
    trellis = decoding.trellis
    chosen = [_END]
    for t in reversed(range(len(trellis))):
        if len(trellis.candidates(t)) > 1:
            scores = _ways_back(trellis, chosen)
            if ties_with(scores, float(scores.max())).sum() > 1:
                return t
        chosen.append(trellis.index_of(t, int(decoding.path[t])) or 0)
    return None


def greedy_path(decoding: Decoding) -> Path | None:
    """Left to right, the best next tag given those already chosen. None if it walks into a dead end."""
    trellis = decoding.trellis
    chosen = [_START, _START]
    for t in range(len(trellis)):
        candidates = np.arange(len(trellis.candidates(t)))
        scores = np.sum(trellis.factors(t, chosen[-2], chosen[-1], candidates), axis=0)
        if not np.isfinite(scores).any():
            return None
        chosen.append(int(scores.argmax()))
    return Path.of(decoding, _tag_ids(trellis, chosen[2:]))


def posterior_path(decoding: Decoding) -> Path | None:
    """Each word's likeliest tag. Together they can make an impossible path."""
    if decoding.path is None:
        return None
    trellis = decoding.trellis
    likeliest = [int(trellis.column("posterior", t).argmax()) for t in range(len(trellis))]
    return Path.of(decoding, _tag_ids(trellis, likeliest))


def compare_paths(decoding: Decoding, ours: Ints, theirs: Ints, names: tuple[str, str]) -> Explanation:
    """Factor by factor, leaving out the factors that both paths share."""
    our_name, their_name = names
    our_steps = path_terms(decoding, ours, theirs)
    their_steps = path_terms(decoding, theirs, ours)
    our_terms = _unshared(our_steps, their_steps)
    their_terms = _unshared(their_steps, our_steps)
    our_product = path_score(decoding, our_name, sum(term.value for term in our_terms))
    their_product = path_score(decoding, their_name, sum(term.value for term in their_terms))
    products = (
        Working("product", our_terms, our_product, f"Only in {our_name}"),
        Working("product", their_terms, their_product, f"Only in {their_name}"),
    )
    if their_product.value == -math.inf:  # a ratio of 0 says more than one of infinity
        result = Term.log(f"{their_name} / {our_name}", -math.inf)
    elif our_product.is_score:
        result = Term.score(f"lead of {our_name}", our_product.value - their_product.value)
    else:
        result = Term.log(f"{our_name} / {their_name}", our_product.value - their_product.value)
    if not our_terms and not their_terms:
        return Explanation(result, notes=("The two paths are the same.",))
    for term in (*our_terms, *their_terms):
        if term.value == -math.inf:
            return Explanation(result, workings=products, notes=(f"Impossible, because {term.label} = 0.",))
    quotient = Working("ratio", (our_product, their_product), result)
    return Explanation(result, "the factors that both paths share cancel out", (*products, quotient))


def explain_cell_and_choice(decoding: Decoding, view: str, t: int, tag: int) -> Explanation:
    """`explain_cell`. In a model with features, a tag that lost also leads to why it lost."""
    explanation = explain_cell(decoding, view, t, tag)
    path = decoding.path
    if decoding.model.generative or path is None or t >= len(path) or path[t] == tag or t in decoding.pins:
        return explanation
    tags = decoding.model.tags
    question = (f"Why {tags[path[t]]}, and not {tags[tag]}?", partial(why_not, decoding, t, tag))
    return replace(explanation, links=(question, *explanation.links))


def why_not(decoding: Decoding, t: int, tag: int) -> Explanation:
    """The best path, against the best of those that have this tag at t."""
    tags = decoding.model.tags
    pins = {at: tags[pinned] for at, pinned in decoding.pins.items()} | {t: tags[tag]}
    asked = decoding.model.decode(decoding.text, pins)
    if decoding.path is None or asked.path is None:
        return Explanation(
            Term.log(f"the best path with {tags[tag]}", -math.inf), notes=(str(asked.dead_end),)
        )
    names = (f"the path with {tags[decoding.path[t]]}", f"the path with {tags[tag]}")
    return compare_paths(asked, decoding.path, asked.path, names)


def _unshared(steps: list[list[Term]], other_steps: list[list[Term]]) -> tuple[Term, ...]:
    """The factors of one path that the other does not have at the same position."""
    terms: list[Term] = []
    for step, other_step in zip(steps, other_steps, strict=True):
        shared = {term.factor for term in other_step}
        terms.extend(term for term in step if term.factor not in shared)
    return tuple(terms)
