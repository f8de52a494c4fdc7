"""Where the number in a lattice cell comes from, for any model.

h, i and j index the candidates of positions t − 2, t − 1 and t. Position T is the end of the sentence.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.explanation import Explanation, Link, Term, Working
from hmmstudio.core.lattice.trellis import ties_with
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import plural

_LISTED = 8
_FORMULAS = {
    "viterbi": r"$v_t(j) = \max_i \, v_{t-1}(i) \times \mathrm{step}(i, j)$"
    "\nthe best over the previous tags i",
    "forward": r"$\alpha_t(j) = \sum_i \alpha_{t-1}(i) \times \mathrm{step}(i, j)$"
    "\nthe sum over the previous tags i",
    "backward": r"$\beta_t(i) = \sum_j \mathrm{step}(i, j) \times \beta_{t+1}(j)$"
    "\nthe sum over the next tags j",
    "posterior": r"$\gamma_t(j) = \dfrac{\alpha_t(j) \, \beta_t(j)}{\sum_i \alpha_t(i) \, \beta_t(i)}$"
    "\nforward × backward, over the total of all paths",
}

_FORMULAS_OF_SCORES = {
    "viterbi": "the best, over the previous tags, of viterbi[previous] + this step's score",
    "forward": "log Σ exp, over the previous tags, of forward[previous] + this step's score",
    "backward": "log Σ exp, over the next tags, of that step's score + backward[next]",
    "posterior": "exp(forward + backward − the total of all paths)",
}


class _Route(NamedTuple):
    """One way into or out of a cell."""

    name: str
    terms: tuple[Term, ...]


class _Combining(NamedTuple):
    """How a recurrence combines its routes, and the words for that."""

    operation: str
    reduce: Callable[[Floats], float]
    strongest: str
    rest: str


_BY_MAX = _Combining("max", np.max, "The best", "at most")
_BY_SUM = _Combining("sum", np.logaddexp.reduce, "The largest", "together")


def path_score(decoding: Decoding, label: str, log_value: float, link: Link | None = None) -> Term:
    """The value of some paths, in the form that the model's own terms have."""
    if decoding.model.adds_scores:
        return Term.score(label, log_value, link)
    return Term.log(label, log_value, link)


def _formula(decoding: Decoding, view: str) -> str:
    if decoding.model.adds_scores:
        return _FORMULAS_OF_SCORES[view]
    return _FORMULAS[view]


def view_at(decoding: Decoding, view: str, t: int) -> str:
    """The end has only a best path and a total, and the total is forward's."""
    if t == len(decoding.words) and view != "viterbi":
        return "forward"
    return view


def explain_cell(decoding: Decoding, view: str, t: int, tag: int) -> Explanation:
    """The recurrence at one cell, with its numbers. The one tag of position T is the boundary."""
    j = decoding.trellis.index_of(t, tag)
    if j is None or _is_pinned_out(decoding, t, tag):
        return _explain_absent(decoding, view, t, tag)
    view = view_at(decoding, view, t)
    result = replace(_cell(decoding, view, t, j), link=None)
    if view == "posterior":
        return _explain_posterior(decoding, result, t, j)
    if view != "backward":
        return _explain_incoming(decoding, view, result, t, j)
    if decoding.trellis.is_second_order:
        return _explain_mean_backward(decoding, result, t, j)
    return _explain_backward(decoding, result, t, j)


def _explain_incoming(decoding: Decoding, view: str, result: Term, t: int, j: int) -> Explanation:
    """Viterbi or forward: a route for each cell of t − 1."""
    before, factors = decoding.trellis.incoming(view, t, j)

    def route(n: int) -> _Route:
        h, i = divmod(n, before.shape[1])
        terms = _step_terms(decoding, t, h, i, j)
        origin = _candidate_name(decoding, t - 1, i)
        if t > 0:
            terms.insert(0, _history_cell(decoding, view, t - 1, h, i))
        if t > 0 and decoding.trellis.is_second_order:
            origin = f"{_candidate_name(decoding, t - 2, h)} {origin}"
        return _Route(f"from {origin}", tuple(terms))

    return _combined(decoding, view, t, result, (before + sum(factors)).ravel(), route)


def _explain_backward(decoding: Decoding, result: Term, t: int, i: int) -> Explanation:
    """A route for each cell of t + 1."""
    trellis = decoding.trellis
    following = np.arange(len(trellis.candidates(t + 1)))
    scores = sum(trellis.factors(t + 1, 0, i, following)) + trellis.column("backward", t + 1)

    def route(j: int) -> _Route:
        terms = _step_terms(decoding, t + 1, 0, i, j)
        if t + 1 < len(trellis):
            terms.append(_cell(decoding, "backward", t + 1, j))
        return _Route(f"to {_candidate_name(decoding, t + 1, j)}", tuple(terms))

    return _combined(decoding, "backward", t, result, scores, route)


def _explain_mean_backward(decoding: Decoding, result: Term, t: int, j: int) -> Explanation:
    """A second-order lattice has a backward value for each previous tag, and the cell shows their mean."""
    trellis = decoding.trellis
    shares = trellis.cells("forward", t)[:, j] - max(trellis.column("forward", t)[j], -1e300)
    scores = shares + trellis.cells("backward", t)[:, j]

    def route(i: int) -> _Route:
        name = f"after {_candidate_name(decoding, t - 1, i)}"
        share = Term.log(f"share of paths {name}", shares[i])
        return _Route(name, (share, _history_cell(decoding, "backward", t, i, j)))

    mean = _combined(decoding, "backward", t, result, scores, route)
    return replace(mean, formula="the mean, over the previous tags, of backward[previous tag, tag]")


def _explain_posterior(decoding: Decoding, result: Term, t: int, j: int) -> Explanation:
    total = _total(decoding)
    workings = []
    if total.value > -np.inf:
        terms = (_cell(decoding, "forward", t, j), _cell(decoding, "backward", t, j), total)
        workings.append(Working("ratio", terms, result))
    return Explanation(result, _formula(decoding, "posterior"), tuple(workings), _dead_end_notes(decoding, t))


def _explain_absent(decoding: Decoding, view: str, t: int, tag: int) -> Explanation:
    model = decoding.model
    result = Term.log(_label(decoding, view, t, tag), -np.inf)
    if _is_pinned_out(decoding, t, tag):
        return Explanation(result, notes=(f"This word is pinned to {model.tags[decoding.pins[t]]}.",))
    boundary = len(model.tags)
    step = PathStep(decoding.text, t, boundary, boundary, tag, transition=0.0, node=-np.inf, edge=0.0)
    zeros = tuple(term for term in model.step_terms(step) if term.value == -np.inf)
    note = f"{model.tags[tag]} is not a candidate for this word, so no path passes here."
    return Explanation(result, workings=(Working("product", zeros, result),), notes=(note,))


def _combined(
    decoding: Decoding, view: str, t: int, result: Term, scores: Floats, route: Callable[[int], _Route]
) -> Explanation:
    """The strongest route in full, then all the routes side by side. `scores` has the log of each."""
    notes = list(_dead_end_notes(decoding, t))
    if not len(scores):
        return Explanation(result, _formula(decoding, view), notes=tuple(notes))
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    routes = [route(n) for n in order[:_LISTED].tolist()]
    combining = _BY_SUM
    winners = 0
    if view == "viterbi":
        combining = _BY_MAX
        winners = int((ties_with(ranked, ranked[0]) & (ranked > -np.inf)).sum())
    if winners > 1:
        notes.append(
            f"A tie: {plural(winners, 'route')} are equally good, and the decoder takes one of them."
        )
    if not routes[0].terms:
        notes.append("The model has no end state, so stopping costs nothing.")
    workings = _route_workings(result, routes, ranked, combining, winners)
    return Explanation(result, _formula(decoding, view), workings, tuple(notes))


def _route_workings(
    result: Term, routes: list[_Route], ranked: Floats, combining: _Combining, winners: int
) -> tuple[Working, ...]:
    """`ranked` holds the scores of `routes`, and then those of the routes that are not listed."""
    strongest = routes[0]
    if len(ranked) == 1:
        return (Working("product", strongest.terms, result),)
    rivals = []
    for rank, route in enumerate(routes):
        link = partial(_explain_route, route, result.alike(route.name, ranked[rank]))
        rivals.append(result.alike(route.name, ranked[rank], link, marked=rank < winners))
    rest = ranked[len(routes) :]
    if len(rest):
        rivals.append(result.alike(f"{len(rest):,} more, {combining.rest}", combining.reduce(rest)))
    title = f"{combining.strongest}: {strongest.name}"
    return (
        Working("product", strongest.terms, result.alike(strongest.name, ranked[0]), title),
        Working(combining.operation, tuple(rivals), result, f"All {len(ranked):,} routes"),
    )


def _explain_route(route: _Route, result: Term) -> Explanation:
    return Explanation(result, workings=(Working("product", route.terms, result),))


def _dead_end_notes(decoding: Decoding, t: int) -> tuple[str, ...]:
    dead = decoding.trellis.dead_end
    if dead is None or t < dead:
        return ()
    return (str(decoding.dead_end),)


def _is_pinned_out(decoding: Decoding, t: int, tag: int) -> bool:
    return decoding.pins.get(t, tag) != tag


def _candidate(decoding: Decoding, t: int, j: int) -> int:
    return int(decoding.trellis.candidates(t)[j])


def _candidate_name(decoding: Decoding, t: int, j: int) -> str:
    return decoding.tag_name(_candidate(decoding, t, j), t)


def _label(decoding: Decoding, view: str, t: int, *tags: int) -> str:
    """The last of `tags` is that of position t."""
    if t == len(decoding.words):
        if view == "viterbi":
            return "best path"
        return "total of all paths"
    positions = range(t + 1 - len(tags), t + 1)
    names = " ".join(map(decoding.tag_name, tags, positions))
    word = decoding.words[t]
    if word.isdigit() or decoding.words.count(word) > 1:  # it would read as a position, or name two
        return f"{view}[{names}, t={t + 1}]"
    return f"{view}[{names}, {decoding.model.word_name(word)}]"


def _cell(decoding: Decoding, view: str, t: int, j: int) -> Term:
    tag = _candidate(decoding, t, j)
    link = partial(explain_cell, decoding, view, t, tag)
    label = _label(decoding, view, t, tag)
    value = decoding.trellis.column(view, t)[j]
    if view == "posterior":
        return Term.log(label, value, link)
    return path_score(decoding, label, value, link)


def _total(decoding: Decoding) -> Term:
    return _cell(decoding, "forward", len(decoding.words), 0)


def _history_cell(decoding: Decoding, view: str, t: int, i: int, j: int) -> Term:
    """In a second-order lattice, the cell for one pair of tags."""
    if not decoding.trellis.is_second_order:
        return _cell(decoding, view, t, j)
    tag = _candidate(decoding, t, j)
    label = _label(decoding, view, t, _candidate(decoding, t - 1, i), tag)
    link = partial(explain_cell, decoding, view, t, tag)
    return Term.log(label, decoding.trellis.cells(view, t)[i, j], link)


def _step_terms(decoding: Decoding, t: int, h: int, i: int, j: int) -> list[Term]:
    trellis = decoding.trellis
    history = trellis.lattice.boundary
    if trellis.is_second_order:
        history = _candidate(decoding, t - 2, h)
    previous = _candidate(decoding, t - 1, i)
    tag = _candidate(decoding, t, j)
    transition, node, edge = map(float, trellis.factors(t, h, i, j))
    step = PathStep(decoding.text, t, history, previous, tag, transition, node, edge)
    return decoding.model.step_terms(_against(step, decoding.path))


def _against(step: PathStep, other: Ints | None) -> PathStep:
    """The step, to be set against another path's tag where the two differ."""
    if other is None or step.is_end or other[step.t] == step.tag:
        return step
    return step._replace(rival=int(other[step.t]))


def path_terms(decoding: Decoding, path: Ints, other: Ints | None = None) -> list[list[Term]]:
    """The factors of each step of any tagging, the end included. They explain themselves against `other`."""
    boundary = len(decoding.model.tags)
    tags = [boundary, boundary, *path.tolist(), boundary]
    steps = []
    for t, scores in enumerate(decoding.unpinned.trellis.path_factors(path).tolist()):
        history, previous, tag = tags[t : t + 3]
        step = PathStep(decoding.text, t, history, previous, tag, *scores)
        steps.append(decoding.model.step_terms(_against(step, other)))
    return steps


def explain_path(decoding: Decoding, path: Ints, name: str = "best path") -> Explanation:
    """A path's score as the product of its factors, and its share of all paths."""
    terms = tuple(term for step in path_terms(decoding, path) for term in step)
    result = path_score(decoding, name, sum(term.value for term in terms))
    workings = [Working("product", terms, result)]
    total = decoding.unpinned.trellis.total
    if total > -np.inf:
        share = Term.log("P(tags | words)", result.value - total)
        workings.append(Working("ratio", (result, _total(decoding.unpinned)), share, "Its share"))
    if result.is_score:
        return Explanation(result, "the sum of every score along the path", tuple(workings))
    return Explanation(result, "the product of every factor along the path", tuple(workings))
