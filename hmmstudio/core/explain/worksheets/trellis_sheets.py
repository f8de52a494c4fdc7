"""Sheets and keys for Viterbi, forward and backward."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, log
from hmmstudio.core.document import Blanks, Block, Grid, Grids, Listing, Paragraph, Text, joined, text
from hmmstudio.core.explain.worksheets import writing
from hmmstudio.core.explain.worksheets.posing import END, START
from hmmstudio.core.explain.worksheets.problem import Given, Move, Problem
from hmmstudio.core.explain.worksheets.writing import heading, number
from hmmstudio.core.lattice.trellis import ties_with

SYMBOLS = {"viterbi": "v", "forward": "α", "backward": "β"}
_MEANINGS = {
    "viterbi": "the {score} of the best path that reaches {state} j at word t",
    "forward": "the total {score} of the paths that reach {state} j at word t",
    "backward": "the total {score} of all that follows {state} i at word t",
}
_BOXES_HEIGHT = 76  # millimetres, shared among the rows of a blank trellis


class Term(NamedTuple):
    """One way into a cell, or for backward, out of it."""

    neighbour: Text
    factors: list[Text]
    value: float


def sheet(problem: Problem, view: str) -> list[Block]:
    """The tables, the question and a blank trellis."""
    wording = problem.wording
    task = f"Fill in the {view} trellis for "
    goal = f". Then give the total {wording.score} of the sentence. "
    prompts = [text(f"Total {wording.score}")]
    if view == "viterbi":
        task = "Fill in the Viterbi trellis for "
        goal = f", and note in each cell the {wording.state} that its best path comes from. "
        goal += f"Then give the best path and its {wording.score}. "
        prompts = [text("Best path"), text(f"Its {wording.score}")]
    box = 34, min(max(_BOXES_HEIGHT // len(problem.states), 7), 18)
    return [
        heading("The model"),
        *writing.givens(problem),
        heading("Your task"),
        Paragraph(text(task, writing.sentence(problem.words), goal, writing.ROUNDING)),
        Grids([writing.blank(trellis(problem, view), box)]),
        Blanks(prompts),
    ]


def key(problem: Problem, view: str) -> list[Block]:
    """The answer, the filled trellis, and each cell worked out."""
    grid = writing.filled(trellis(problem, view))
    answer = total(problem)
    if view == "viterbi":
        grid = _with_best_path(problem, grid)
        answer = _best_path(problem)
    return [
        Paragraph(answer),
        Grids([grid]),
        heading("The model"),
        *writing.givens(problem),
        heading("Each cell worked out"),
        *working(problem, view),
        Paragraph(text("Terms that are 0 are left out. ", writing.KEY_ROUNDING), "note"),
    ]


def trellis(problem: Problem, view: str) -> Given:
    """The cells of the words, with what they mean."""
    meaning = _MEANINGS[view].format(score=problem.wording.score, state=problem.wording.state)
    index = "j"
    if view == "backward":
        index = "i"
    symbol = f"{SYMBOLS[view]}_{{t}}({index})"
    return writing.trellis_table(problem, symbol, meaning, problem.cells(view)[:-2, :-1])


def total(problem: Problem) -> Text:
    """Says what all paths add up to."""
    value = number(np.exp(problem.trellis.total))
    return text(f"The total {problem.wording.score} of ", writing.sentence(problem.words), " is ", value, ".")


def _path(problem: Problem) -> list[int]:
    assert problem.trellis.path is not None
    return problem.trellis.path.tolist()


def _best_path(problem: Problem) -> Text:
    path = _path(problem)
    answer = text(
        "The best path for ",
        writing.sentence(problem.words),
        " is ",
        joined(" → ", (problem.states[state] for state in path)),
        f", with {problem.wording.score} ",
        number(np.exp(problem.trellis.best_score)),
        ". Its cells are marked.",
    )
    cells = problem.cells("viterbi")
    for t, state in enumerate([*path, problem.boundary]):
        if len(_winners(_terms_into(problem, cells, t, state))) > 1:
            return text(answer, " Another path ties with it: see the working.")
    return answer


def _with_best_path(problem: Problem, grid: Grid) -> Grid:
    return replace(grid, marked=frozenset((state, t) for t, state in enumerate(_path(problem), 1)))


def working(problem: Problem, view: str) -> list[Block]:
    """The recurrence, and its terms in each cell, in the order in which the cells are filled."""
    cells = problem.cells(view)
    length = len(problem.words)
    places = [(t, state) for t in range(length) for state in range(problem.boundary)]
    header = ["Cell", "From", f"Earlier cell × {problem.wording.factors}", "Product", "Value"]
    terms_of: Callable[[Problem, Floats, int, int], list[Term]] = _terms_into
    if view == "backward":
        places.sort(key=lambda place: -place[0])
        places.append((-1, problem.boundary))
        header = ["Cell", "To", f"{problem.wording.factors.capitalize()} × later cell", "Product", "Value"]
        terms_of = _terms_out_of
    else:
        places.append((length, problem.boundary))
    groups = [
        _rows(_cell_name(problem, view, t, state), terms_of(problem, cells, t, state), cells[t, state], view)
        for t, state in places
        if cells[t, state] > 0
    ]
    return [Paragraph(_recurrence(problem, view), "formula"), Listing(list(map(text, header)), groups)]


def _recurrence(problem: Problem, view: str) -> Text:
    wording = problem.wording
    length = len(problem.words)
    symbol = SYMBOLS[view]
    if view == "backward":
        last = wording.last or "1"
        return text(f"β_{{{length}}}(i) = {last},  and  β_{{t}}(i) = Σ_{{j}} {wording.out_of} × β_{{t+1}}(j)")
    over = "Σ"
    if view == "viterbi":
        over = "max"
    first = f"{symbol}_{{1}}(j) = {wording.first}"
    return text(f"{first},  and  {symbol}_{{t}}(j) = {over}_{{i}} {symbol}_{{t−1}}(i) × {wording.into}")


def _cell_name(problem: Problem, view: str, t: int, state: int) -> Text:
    if state < problem.boundary:
        return text(f"{SYMBOLS[view]}_{{{t + 1}}}(", problem.states[state], ")")
    if view == "viterbi":
        return text("Best path")
    return text("Total")


def step_factors(problem: Problem, move: Move) -> list[Text]:
    """As the tables print them."""
    return [writing.given_number(factor) for factor in problem.factors(move)]


def _terms_into(problem: Problem, cells: Floats, t: int, j: int) -> list[Term]:
    terms = []
    for i, neighbour in enumerate([*problem.states, START]):
        value = cells[t - 1, i] * problem.steps[t, i, j]
        if value > 0:
            factors = step_factors(problem, Move(t, i, j))
            if t > 0:
                factors.insert(0, number(cells[t - 1, i]))
            terms.append(Term(neighbour, factors, value))
    return terms


def _terms_out_of(problem: Problem, cells: Floats, t: int, i: int) -> list[Term]:
    terms = []
    for j, neighbour in enumerate([*problem.states, END]):
        value = problem.steps[t + 1, i, j] * cells[t + 1, j]
        if value > 0:
            factors = step_factors(problem, Move(t + 1, i, j))
            if j < problem.boundary:
                factors.append(number(cells[t + 1, j]))
            terms.append(Term(neighbour, factors, value))
    return terms


def _winners(terms: list[Term]) -> list[Text]:
    scores = log(np.array([term.value for term in terms]))
    return [terms[n].neighbour for n in np.flatnonzero(ties_with(scores, scores.max()))]


def _rows(cell: Text, terms: list[Term], value: float, view: str) -> list[list[Text]]:
    """A row for each term. The first names the cell, and the last has its value."""
    rows = [[(), term.neighbour, writing.product(term.factors), number(term.value), ()] for term in terms]
    result = number(value)
    if len(terms) > 1 and view == "viterbi":
        result = text(result, "  (max, from ", joined(" or ", _winners(terms)), ")")
    elif len(terms) > 1:
        result = text(result, "  (sum)")
    rows[0][0] = cell
    rows[-1][-1] = result
    return rows
