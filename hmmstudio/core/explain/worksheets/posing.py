"""From a model and a sentence to a problem: the tables that the sentence needs, rounded for print."""

import math
from itertools import product

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.document import Text, joined, name, text
from hmmstudio.core.explain.worksheets.problem import Entry, Given, Move, Problem, Wording
from hmmstudio.core.models.tagger import Decoding

START = text("start")
END = text("end")
_ROUNDED_DIGITS = 3
_TYPED_DIGITS = 6

State = tuple[int, ...]  # a tag, after the one before it if the model looks that far back


def as_printed(value: float) -> float:
    """A short number, such as a textbook's, stays whole. Any other is rounded."""
    typed = float(f"{value:.{_TYPED_DIGITS}g}")
    if math.isclose(typed, value, rel_tol=1e-12):
        return typed
    return float(f"{value:.{_ROUNDED_DIGITS}g}")


def _printed(values: Floats) -> Floats:
    return np.vectorize(as_printed)(values)


def likeliest_tags(decoding: Decoding) -> list[int]:
    """The tags that some word can have: those of the best path, and then by their highest posterior."""
    trellis = decoding.trellis
    possible = np.unique(np.concatenate([_candidates(decoding, t) for t in range(len(trellis))]))
    highest = decoding.posteriors.max(axis=0)
    if decoding.path is not None:
        highest[decoding.path] += 1
    return sorted(possible.tolist(), key=lambda tag: -highest[tag])


def _candidates(decoding: Decoding, t: int) -> list[int]:
    """Without those that the word itself rules out."""
    tags = decoding.trellis.candidates(t)
    scores = decoding.trellis.factors(t, 0, 0, np.arange(len(tags)))
    return tags[scores.node > -np.inf].tolist()


def pose(decoding: Decoding, tags: list[int]) -> Problem:
    """With only these tags, in the model's order."""
    tables = decoding.model.tables()
    if decoding.model.is_learnable and "emission" in tables:
        return _with_a_and_b(decoding, sorted(tags))
    if decoding.model.is_learnable and "arc" in tables:
        return _with_arcs(decoding, sorted(tags))
    return _with_step_scores(decoding, tags)


def _with_a_and_b(decoding: Decoding, tags: list[int]) -> Problem:
    model = decoding.model
    states = [name(model.tags[tag]) for tag in tags]
    vocabulary = list(dict.fromkeys(decoding.words))
    size = len(tags)
    columns = tags
    targets = states
    last = ""
    if model.has_end:
        columns = [*tags, len(model.tags)]
        targets = [*states, END]
        last = "P(end | i)"
    a = np.exp(decoding.lattice.transition[np.ix_([len(model.tags), *tags], columns)])
    nodes = decoding.lattice.nodes.take(decoding.lattice.rows).dense(-np.inf)
    b = np.exp(nodes[np.ix_([decoding.words.index(word) for word in vocabulary], tags)]).T
    tables = [
        Given("A", text("P(next tag | tag)"), "from \\ to", [START, *states], targets, _printed(a)),
        Given("B", text("P(word | tag)"), "tag \\ word", states, list(map(name, vocabulary)), _printed(b)),
    ]

    moves: dict[Move, tuple[Entry, ...]] = {}
    for move in _every_move(len(decoding.words), size):
        transition = Entry(0, (move.i + 1) % (size + 1), move.j)
        if move.j < size:
            moves[move] = transition, Entry(1, move.j, vocabulary.index(decoding.words[move.t]))
        elif model.has_end:
            moves[move] = (transition,)
        else:
            moves[move] = ()
    wording = Wording(
        first="P(j | start) × P(w_{1} | j)",
        into="P(j | i) × P(w_{t} | j)",
        out_of="P(j | i) × P(w_{t+1} | j)",
        last=last,
        factors="transition × emission",
    )
    return Problem(decoding.words, states, tables, moves, wording)


def _every_move(length: int, size: int) -> list[Move]:
    states = range(size)
    return [
        *(Move(0, size, j) for j in states),
        *(Move(t, i, j) for t, i, j in product(range(1, length), states, states)),
        *(Move(length, i, size) for i in states),
    ]


def _with_arcs(decoding: Decoding, tags: list[int]) -> Problem:
    model = decoding.model
    start = model.step_parameters(len(model.tags), "", 0)[0].previous  # type: ignore[attr-defined]
    tags = sorted({start, *tags})
    states = [name(model.tags[tag]) for tag in tags]
    vocabulary = list(dict.fromkeys(decoding.words))
    size = len(tags)
    arcs = list(product(vocabulary, range(size)))
    columns = [model.vocabulary.index[word] * len(model.tags) + tags[j] for word, j in arcs]
    values = model.tables()["arc"]().block(np.array(tags), np.array(columns))
    labels = [text(name(word), ", ", states[j]) for word, j in arcs]
    caption = text("P(symbol, next state | state)")
    table = Given("Arcs", caption, "from \\ symbol, to", states, labels, _printed(values))

    moves: dict[Move, tuple[Entry, ...]] = {}
    rows = [*range(size), tags.index(start)]
    for move in _every_move(len(decoding.words), size):
        moves[move] = ()
        if move.j < size:
            moves[move] = (Entry(0, rows[move.i], arcs.index((decoding.words[move.t], move.j))),)
    wording = Wording("P(w_{1}, j | start)", "P(w_{t}, j | i)", "P(w_{t+1}, j | i)", "", "arc", "state")
    note = text("Symbols are emitted on the arcs, and the start is the state ", name(model.tags[start]), ".")
    return Problem(decoding.words, states, [table], moves, wording, note)


def _with_step_scores(decoding: Decoding, tags: list[int]) -> Problem:
    """Any model: a table for each word, of the score of each step into it."""
    boundary = len(decoding.model.tags)
    length = len(decoding.words)
    allowed = [[tag for tag in _candidates(decoding, t) if tag in tags] for t in range(length)]
    columns: list[list[State]] = [[(tag,) for tag in each] for each in allowed]
    if decoding.trellis.is_second_order:
        columns = [list(product(*pair)) for pair in zip([[boundary], *allowed], allowed, strict=False)]
    states = list(dict.fromkeys(state for column in columns for state in column))
    ids = {state: n for n, state in enumerate(states)}

    tables = []
    moves: dict[Move, tuple[Entry, ...]] = {}
    sources: list[list[State]] = [[(boundary, boundary)], *columns]
    for t, targets in enumerate([*allowed, [boundary]]):
        scores = np.zeros((len(sources[t]), len(targets)))
        for (row, source), (column, tag) in product(enumerate(sources[t]), enumerate(targets)):
            scores[row, column] = _step_score(decoding, t, source, tag)
            target = (source[-1], tag)[-len(states[0]) :]
            move = Move(t, ids.get(source, len(ids)), ids.get(target, len(ids)))
            moves[move] = (Entry(t, row, column),)
        tables.append(_step_table(decoding, t, sources[t], targets, scores))

    last = f"s_{{{length + 1}}}(i, end)"
    if not decoding.model.has_end:
        last = ""
        tables.pop()
        moves.update({move: () for move in moves if move.t == length})
    wording = Wording("s_{1}(start, j)", "s_{t}(i, j)", "s_{t+1}(i, j)", last, "step", "state", "score")
    note = "Each table gives the score of a step, and a path's score is the product of its steps."
    if decoding.trellis.is_second_order:
        note += " A state is a pair: the tag before, and the word's own. A step adds the column's tag."
    labels = [_state_name(decoding, state) for state in states]
    return Problem(decoding.words, labels, tables, moves, wording, text(note))


def _step_score(decoding: Decoding, t: int, source: State, tag: int) -> float:
    trellis = decoding.trellis
    history = 0
    if trellis.is_second_order:
        history = trellis.index_of(t - 2, source[0]) or 0
    previous = trellis.index_of(t - 1, source[-1]) or 0
    return math.exp(sum(trellis.factors(t, history, previous, trellis.index_of(t, tag) or 0)))


def _step_table(decoding: Decoding, t: int, sources: list[State], tags: list[int], scores: Floats) -> Given:
    rows = [_state_name(decoding, state) for state in sources]
    if t == 0:
        rows = [START]
    caption = text("into the end")
    columns = [END]
    if t < len(decoding.words):
        caption = text(f"into w_{{{t + 1}}}, “", name(decoding.words[t]), "”")
        columns = [name(decoding.model.tags[tag]) for tag in tags]
    return Given(f"s_{{{t + 1}}}", caption, "from \\ to", rows, columns, _printed(scores))


def _state_name(decoding: Decoding, state: State) -> Text:
    return joined(" ", (name(decoding.tag_name(tag, -1)) for tag in state))
