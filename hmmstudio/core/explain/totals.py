"""The total of all paths, as the algorithm on show arrives at it."""

from functools import partial

import numpy as np

from hmmstudio.core.explain.cells import explain_cell
from hmmstudio.core.explanation import Explanation, Term, Working
from hmmstudio.core.models.tagger import Decoding

_LISTED = 8


def explain_total(decoding: Decoding, view: str) -> Explanation:
    """Forward sums its last column. Backward sums its first: total = Σⱼ (the step into j) × β[1, j]."""
    trellis = decoding.trellis
    forward = explain_cell(decoding, "forward", len(trellis), len(decoding.model.tags))
    if view != "backward":
        return forward
    scores = trellis.column("forward", 0) + trellis.column("backward", 0)
    order = (-scores).argsort(kind="stable")
    terms = []
    for j in order[:_LISTED]:
        tag = int(trellis.candidates(0)[j])
        link = partial(_explain_first_step, decoding, tag)
        terms.append(Term.log(f"starting with {decoding.model.tags[tag]}", scores[j], link))
    if len(rest := scores[order[_LISTED:]]):
        terms.append(Term.log(f"{len(rest):,} more, together", np.logaddexp.reduce(rest)))
    formula = "the sum, over the first word's tags, of the step from the start × backward[tag]"
    return Explanation(forward.result, formula, (Working("sum", tuple(terms), forward.result),))


def _explain_first_step(decoding: Decoding, tag: int) -> Explanation:
    """The first forward cell is the step from the start."""
    factors = []
    for view in ("forward", "backward"):
        cell = explain_cell(decoding, view, 0, tag).result
        factors.append(Term.log(cell.label, cell.value, partial(explain_cell, decoding, view, 0, tag)))
    result = Term.log(f"starting with {decoding.model.tags[tag]}", sum(term.value for term in factors))
    return Explanation(result, workings=(Working("product", tuple(factors), result),))
