"""The sheet and key for one step of Baum-Welch on one sentence."""

from collections import defaultdict

import numpy as np

from hmmstudio.core.document import Blanks, Block, Grids, Listing, Paragraph, Text, joined, text
from hmmstudio.core.explain.worksheets import trellis_sheets, writing
from hmmstudio.core.explain.worksheets.fitting import fits
from hmmstudio.core.explain.worksheets.posing import END, START
from hmmstudio.core.explain.worksheets.problem import Entry, Given, Move, Problem
from hmmstudio.core.explain.worksheets.writing import heading, number

_BOX = 19, 7
_TERMS_IN_A_ROW = 4


def sheet(problem: Problem) -> list[Block]:
    """The tables, and blanks for α, β, the new tables and, if there is room, the expected counts."""
    trellises, counts, estimates = _results(problem)
    whole = _sheet(problem, [trellises, counts, estimates])
    if fits(whole):
        return whole
    return _sheet(problem, [trellises, estimates])


def _sheet(problem: Problem, blanks: list[list[Given]]) -> list[Block]:
    task = text(
        "Do one step of Baum-Welch on ",
        writing.sentence(problem.words),
        ". Fill in the forward and backward trellises, find how often each entry of the model is expected to "
        "be used, and divide each row of counts by its sum. ",
        writing.ROUNDING,
    )
    return [
        heading("The model"),
        *writing.givens(problem),
        heading("Your task"),
        Paragraph(task),
        *(Grids([writing.blank(table, _BOX) for table in group]) for group in blanks),
        Blanks([text("Total probability of the sentence, before the step")]),
    ]


def key(problem: Problem) -> list[Block]:
    """The filled tables, and each of their cells worked out."""
    into = problem.wording.into
    unused = "A row that is never used has no new estimate, and shows 0. "
    return [
        Paragraph(trellis_sheets.total(problem)),
        *(Grids([writing.filled(table) for table in group]) for group in _results(problem)),
        heading("The model before the step"),
        *writing.givens(problem),
        heading("Forward"),
        *trellis_sheets.working(problem, "forward"),
        heading("Backward"),
        *trellis_sheets.working(problem, "backward"),
        heading("E-step: the probability of each move"),
        Paragraph(text(f"ξ_{{t}}(i, j) = α_{{t−1}}(i) × {into} × β_{{t}}(j) / total"), "formula"),
        _moves(problem),
        heading("M-step: the new tables"),
        _estimates(problem),
        Paragraph(text("Terms that are 0 are left out. ", unused, writing.KEY_ROUNDING), "note"),
    ]


def _results(problem: Problem) -> list[list[Given]]:
    trellises = [
        trellis_sheets.trellis(problem, view)._replace(caption=text(view)) for view in ("forward", "backward")
    ]
    counts = [
        table._replace(caption=text("expected counts"), values=values)
        for table, values in zip(problem.tables, problem.expected_counts, strict=True)
    ]
    estimates = [
        table._replace(caption=text("after the step"), values=values)
        for table, values in zip(problem.tables, problem.reestimated(), strict=True)
    ]
    return [trellises, counts, estimates]


def _possible_moves(problem: Problem) -> list[Move]:
    """Those that use an entry, and lie on some path."""
    return [move for move, entries in problem.moves.items() if entries and problem.expected_moves[move] > 0]


def _moves(problem: Problem) -> Listing:
    alpha = problem.cells("forward")
    beta = problem.cells("backward")
    total = number(np.exp(problem.trellis.total))
    sources = [*problem.states, START]
    targets = [*problem.states, END]
    groups = defaultdict(list)
    for move in _possible_moves(problem):
        factors = trellis_sheets.step_factors(problem, move)
        if move.i < problem.boundary:
            factors.insert(0, number(alpha[move.t - 1, move.i]))
        if move.j < problem.boundary:
            factors.append(number(beta[move.t, move.j]))
        label = text(f"ξ_{{{move.t + 1}}}(", sources[move.i], ", ", targets[move.j], ")")
        quotient = text(writing.product(factors), " / ", total)
        groups[move.t].append([label, quotient, number(problem.expected_moves[move])])
    header = ["Move", f"α × {problem.wording.factors} × β / total", "Value"]
    return Listing(list(map(text, header)), list(groups.values()))


def _estimates(problem: Problem) -> Listing:
    shares = defaultdict(list)
    for move in _possible_moves(problem):
        for entry in problem.moves[move]:
            shares[entry].append(number(problem.expected_moves[move]))
    groups: dict[tuple[int, int], list[list[Text]]] = defaultdict(list)
    for entry in sorted(shares):
        groups[entry.table, entry.row] += _estimate(problem, entry, shares[entry])
    header = ["Entry", "Sum of ξ over the moves that use it", "Count / row's sum", "Value"]
    return Listing(list(map(text, header)), list(groups.values()))


def _estimate(problem: Problem, entry: Entry, shares: list[Text]) -> list[list[Text]]:
    """A long sum takes several rows."""
    table = problem.tables[entry.table]
    counts = problem.expected_counts[entry.table][entry.row]
    rows: list[list[Text]] = []
    for first in range(0, len(shares), _TERMS_IN_A_ROW):
        terms = joined(" + ", shares[first : first + _TERMS_IN_A_ROW])
        if rows:
            terms = text("+ ", terms)
        rows.append([(), terms, (), ()])
    rows[0][0] = text(table.symbol, ": ", table.rows[entry.row], " → ", table.columns[entry.column])
    count = counts[entry.column]
    rows[-1][2:] = text(number(count), " / ", number(counts.sum())), number(count / counts.sum())
    return rows
