"""Where the number in a lattice cell comes from, for any model."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.lattice.trellis import ties_with
from hmmstudio.core.models.explanation import Explanation, Term, Working
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import plural

_LISTED = 8
_FORMULAS = {
    "viterbi": "the best, over the previous tags, of viterbi[previous] × this step",
    "forward": "the sum, over the previous tags, of forward[previous] × this step",
    "backward": "the sum, over the next tags, of that step × backward[next]",
    "posterior": "forward × backward / the total of all paths",
}


def explain_cell(decoding: Decoding, view: str, t: int, tag: int) -> Explanation:
    """Position T is the end of the sentence, whose one tag is the boundary."""
    trellis = decoding.trellis
    if (j := trellis.index_of(t, tag)) is None or _is_pinned_out(decoding, t, tag):
        return _explain_absent(decoding, view, t, tag)
    view = "forward" if t == len(trellis) and view != "viterbi" else view
    result = _cell(decoding, view, t, j, linked=False)
    if view == "posterior":
        total = _cell(decoding, "forward", len(trellis), 0)
        terms = _cell(decoding, "forward", t, j), _cell(decoding, "backward", t, j), total
        workings = (Working("ratio", terms, result),) if total.value > -np.inf else ()
        return Explanation(result, _FORMULAS[view], workings, _notes(decoding, t))
    if view == "backward":
        return _explain_backward(decoding, result, t, j)
    before, factors = trellis.incoming(view, t, j)
    scores = (before + sum(factors)).ravel()

    def route(n: int) -> tuple[str, Working]:
        h, i = divmod(n, before.shape[1])
        return _route_in(decoding, view, t, h, i, j, scores[n])

    return _combined(decoding, view, t, result, scores, route)


def _is_pinned_out(decoding: Decoding, t: int, tag: int) -> bool:
    return decoding.pins.get(t, tag) != tag


def _label(decoding: Decoding, view: str, t: int, *tags: int) -> str:
    if t == len(decoding.words):
        return "best path" if view == "viterbi" else "total of all paths"
    names = " ".join(decoding.tag_name(tag, t - len(tags) + 1 + n) for n, tag in enumerate(tags))
    word = decoding.words[t]
    unclear = word.isdigit() or decoding.words.count(word) > 1  # it would read as a position, or name two
    return f"{view}[{names}, t={t + 1}]" if unclear else f"{view}[{names}, {word}]"


def _cell(decoding: Decoding, view: str, t: int, j: int, linked: bool = True) -> Term:
    tag = int(decoding.trellis.candidates(t)[j])
    link = partial(explain_cell, decoding, view, t, tag) if linked else None
    return Term.log(_label(decoding, view, t, tag), decoding.trellis.column(view, t)[j], link)


def _history_cell(decoding: Decoding, view: str, t: int, i: int, j: int) -> Term:
    """In a second-order lattice, the cell for one pair of tags."""
    trellis = decoding.trellis
    if not trellis.is_second_order:
        return _cell(decoding, view, t, j)
    tags = int(trellis.candidates(t - 1)[i]), int(trellis.candidates(t)[j])
    link = partial(explain_cell, decoding, view, t, tags[1])
    return Term.log(_label(decoding, view, t, *tags), trellis.cells(view, t)[i, j], link)


def step_terms(decoding: Decoding, t: int, h: int, i: int, j: int) -> list[Term]:
    trellis = decoding.trellis
    history = int(trellis.candidates(t - 2)[h]) if trellis.is_second_order else trellis.lattice.boundary
    tags = history, int(trellis.candidates(t - 1)[i]), int(trellis.candidates(t)[j])
    return decoding.model.step_terms(decoding.text, t, tags, np.array(trellis.factors(t, h, i, j)))


def _route_in(
    decoding: Decoding, view: str, t: int, h: int, i: int, j: int, score: float
) -> tuple[str, Working]:
    trellis = decoding.trellis
    names = [decoding.tag_name(trellis.candidates(t - 2)[h], t - 2)] if trellis.is_second_order and t else []
    name = "from " + " ".join([*names, decoding.tag_name(trellis.candidates(t - 1)[i], t - 1)])
    earlier = [_history_cell(decoding, view, t - 1, h, i)] if t else []
    return name, Working("product", (*earlier, *step_terms(decoding, t, h, i, j)), Term.log(name, score))


def _explain_backward(decoding: Decoding, result: Term, t: int, i: int) -> Explanation:
    trellis = decoding.trellis
    if trellis.is_second_order:
        return _explain_mean_backward(decoding, result, t, i)
    following = np.arange(len(trellis.candidates(t + 1)))
    scores = sum(trellis.factors(t + 1, 0, i, following)) + trellis.cells("backward", t + 1)[0]

    def route(j: int) -> tuple[str, Working]:
        name = f"to {decoding.tag_name(trellis.candidates(t + 1)[j], t + 1)}"
        later = [_cell(decoding, "backward", t + 1, j)] if t + 1 < len(trellis) else []
        return name, Working(
            "product", (*step_terms(decoding, t + 1, 0, i, j), *later), Term.log(name, scores[j])
        )

    return _combined(decoding, "backward", t, result, scores, route)


def _explain_mean_backward(decoding: Decoding, result: Term, t: int, j: int) -> Explanation:
    trellis = decoding.trellis
    forward = trellis.cells("forward", t)[:, j]
    shares = forward - max(trellis.column("forward", t)[j], -1e300)
    scores = shares + trellis.cells("backward", t)[:, j]

    def route(i: int) -> tuple[str, Working]:
        name = f"after {decoding.tag_name(trellis.candidates(t - 1)[i], t - 1)}"
        terms = Term.log(f"share of paths {name}", shares[i]), _history_cell(decoding, "backward", t, i, j)
        return name, Working("product", terms, Term.log(name, scores[i]))

    mean = _combined(decoding, "backward", t, result, scores, route)
    formula = "the mean, over the previous tags, of backward[previous tag, tag]"
    return Explanation(result, formula, mean.workings, mean.notes)


def _combined(
    decoding: Decoding,
    view: str,
    t: int,
    result: Term,
    scores: Floats,
    route: Callable[[int], tuple[str, Working]],
) -> Explanation:
    """The strongest route in full, then all the routes side by side."""
    if not len(scores):
        return Explanation(result, _FORMULAS[view], notes=_notes(decoding, t))
    order = np.argsort(-scores, kind="stable")
    routes = [route(n) for n in order[:_LISTED].tolist()]
    best, notes = scores[order[0]], list(_notes(decoding, t))
    winners = ties_with(scores[order], best) & (view == "viterbi") & (best > -np.inf)
    rivals = [
        Term.log(name, scores[order[n]], partial(_alone, working), bool(winners[n]))
        for n, (name, working) in enumerate(routes)
    ]
    if len(rest := scores[order[_LISTED:]]):
        gathered = rest[0] if view == "viterbi" else np.logaddexp.reduce(rest)
        rivals.append(
            Term.log(f"{len(rest):,} more, {'at most' if view == 'viterbi' else 'together'}", gathered)
        )
    if winners.sum() > 1:
        notes.append(
            f"A tie: {plural(int(winners.sum()), 'route')} are equally good, and the decoder takes one of them."
        )
    name, strongest = routes[0]
    if not strongest.terms:
        notes.append("The model has no end state, so stopping costs nothing.")
    if len(scores) == 1:
        return Explanation(
            result, _FORMULAS[view], (Working("product", strongest.terms, result),), tuple(notes)
        )
    first = Working(
        "product",
        strongest.terms,
        strongest.result,
        f"The {'best' if view == 'viterbi' else 'largest'}: {name}",
    )
    every = Working(
        "max" if view == "viterbi" else "sum", tuple(rivals), result, f"All {len(scores):,} routes"
    )
    return Explanation(result, _FORMULAS[view], (first, every), tuple(notes))


def _alone(working: Working) -> Explanation:
    assert working.result is not None
    return Explanation(working.result, workings=(working,))


def _notes(decoding: Decoding, t: int) -> tuple[str, ...]:
    dead = decoding.trellis.dead_end
    return (decoding.dead_end,) if decoding.dead_end and dead is not None and t >= dead else ()


def _explain_absent(decoding: Decoding, view: str, t: int, tag: int) -> Explanation:
    result = Term.log(_label(decoding, view, t, tag), -np.inf)
    if _is_pinned_out(decoding, t, tag):
        return Explanation(
            result, notes=(f"This word is pinned to {decoding.model.tags[decoding.pins[t]]}.",)
        )
    boundary = len(decoding.model.tags)
    terms = decoding.model.step_terms(decoding.text, t, (boundary, boundary, tag), np.array([0, -np.inf, 0]))
    zeros = tuple(term for term in terms if term.value == -np.inf)
    note = f"{decoding.model.tags[tag]} is not a candidate for this word, so no path passes here."
    return Explanation(result, workings=(Working("product", zeros, result),), notes=(note,))


def path_terms(decoding: Decoding, path: Ints) -> list[list[Term]]:
    """The factors of each step of any tagging, the end included."""
    boundary, scores = len(decoding.model.tags), decoding.unpinned.trellis.path_factors(path)
    padded = [boundary, boundary, *path.tolist(), boundary]
    return [
        decoding.model.step_terms(decoding.text, t, (padded[t], padded[t + 1], padded[t + 2]), scores[t])
        for t in range(len(path) + 1)
    ]


def explain_path(decoding: Decoding, path: Ints, name: str = "best path") -> Explanation:
    terms = tuple(term for step in path_terms(decoding, path) for term in step)
    result = Term.log(name, sum(term.value for term in terms))
    workings = [Working("product", terms, result)]
    if (total := decoding.unpinned.trellis.total) > -np.inf:
        whole = _cell(decoding.unpinned, "forward", len(path), 0)
        workings.append(
            Working("ratio", (result, whole), Term.log("P(tags | words)", result.value - total), "Its share")
        )
    return Explanation(result, "the product of every factor along the path", tuple(workings))
