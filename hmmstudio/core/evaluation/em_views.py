"""Ways to look inside one iteration of Baum-Welch."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.arrays import Floats, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.parameters import expected_uses, path_parameters
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.explain.analysis import best_paths
from hmmstudio.core.explanation import Explanation, ShowEntry, Term, Working
from hmmstudio.core.models.learnable import Parameter, as_learnable
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.table import Cell, Sheet, Table

MAX_PATHS = 128
_MAX_WORDS = 40
_TOO_MANY_PATHS = (
    f"This sentence has too many paths to list (over {MAX_PATHS}): hence forward-backward. Try example:ababb."
)
_TOP_WORDS = 10
_TYPICAL_WORDS = 3
_EXPLAINED_STEPS = 10_000  # tokens × tags²
_MOST_TERMS = 40  # of a longer sum, only the largest terms are listed
_LARGEST_TERMS = 12


def path_table(decoding: Decoding) -> Sheet:
    """Every path with how often it uses each parameter, above the same counts from forward-backward."""
    if len(decoding.words) > _MAX_WORDS:
        raise StudioError(_TOO_MANY_PATHS)
    paths = best_paths(decoding, MAX_PATHS + 1)
    if len(paths) > MAX_PATHS:
        raise StudioError(_TOO_MANY_PATHS)
    if not paths:
        raise StudioError(str(decoding.dead_end))

    uses = expected_uses(decoding)
    rows: list[list[Cell]] = []
    weighted = np.zeros(len(uses))
    total = 0.0
    for path in paths:
        probability = math.exp(path.score)
        used = Counter(path_parameters(decoding, path.ids.tolist()))
        counts = [used[parameter] for parameter in uses]
        rows.append([" ".join(path.tags), probability, *counts])
        weighted += probability * np.array(counts)
        total += probability
    expected = [sum(places.values()) for places in uses.values()]
    rows.append(["Weighted by P(path)", total, *weighted.tolist()])
    rows.append(["÷ total: expected count", 1, *(weighted / total).tolist()])
    rows.append(["By forward-backward", math.exp(decoding.trellis.total), *expected])
    names = [parameter.name(decoding.model) for parameter in uses]
    return Sheet("Every path, and its uses of each parameter", ("path", "P(path)", *names), rows)


def posterior_table(decoding: Decoding) -> Table:
    """States by the words of the sentence."""
    return Table.of(
        "P(state | sentence) at each word",
        ("state", "word"),
        decoding.model.tags,
        decoding.words,
        decoding.posteriors.T,
        "probability",
    )


def explain_expected(model: Tagger, text: Corpus, entry: ShowEntry, count: float, hard: bool) -> Explanation:
    """The expected count of a cell of the model's tables. A short text gets the whole sum; a long one, its start."""
    parameter = as_learnable(model).parameter_at(entry)
    result = Term(f"expected uses of {parameter.name(model)}", count)
    if hard:
        note = "Hard EM counts each sentence's best path alone."
        return Explanation(result, "how often the best paths use it", notes=(note,))

    terms = _first_uses(model, text, parameter)
    if len(terms) > _MOST_TERMS:
        terms = sorted(terms, key=lambda term: -term.value)[:_LARGEST_TERMS]
    rest = count - sum(term.value for term in terms)
    if abs(rest) > 1e-9 * count:
        where = "everywhere else"
        if not terms:
            where = f"over {notation.plural(text.tokens, 'token')}"
        terms.append(Term(where, rest))
    formula = "the sum, over every place where it could be used, of forward × its step × backward / the total"
    if not terms:
        return Explanation(result, formula)
    return Explanation(result, formula, (Working("sum", tuple(terms), result),))


def _first_uses(model: Tagger, text: Corpus, parameter: Parameter) -> list[Term]:
    """A term for each place, in as many sentences as can be worked through at once."""
    terms = []
    for sentence in range(len(text)):
        if text.offsets[sentence + 1] * len(model.tags) ** 2 > _EXPLAINED_STEPS:
            break
        decoding = model.decode(text.take([sentence]))
        for t, posterior in expected_uses(decoding).get(parameter, {}).items():
            place = "the end"
            if t < len(decoding.words):
                place = f"word {t + 1}, {decoding.words[t]}"
            if len(text) > 1:
                place = f"sentence {sentence + 1}, {place}"
            terms.append(Term(place, posterior))
    return terms


def typical_words(emissions: Floats, words: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """For each state, a few words that it emits often and other states seldom do.

    `emissions` is P(word | state), as (words, states). A word's score in a state is
    P(word | state) × P(word | state) / Σ over all states s of P(word | s).
    """
    scores = emissions * ratio(emissions, emissions.sum(axis=1, keepdims=True))
    best = np.argsort(-scores, axis=0, kind="stable")[:_TYPICAL_WORDS]
    return tuple(
        tuple(words[word] for word in chosen if scores[word, state] > 0)
        for state, chosen in enumerate(best.T.tolist())
    )


def state_sheet(model: Tagger, text: Corpus) -> tuple[Sheet, StateMatch | None]:
    """What each state has become, and how the states match the text's tags if it has any."""
    predicted = model.predict(text)
    sizes = np.bincount(predicted[predicted >= 0], minlength=len(model.tags))
    header = ["state", "share of tokens"]
    match = None
    if text.labelled_tokens:
        match = StateMatch.of(model, text, predicted)
        header += ["main gold tag", "with that tag"]

    rows: list[list[Cell]] = []
    for state, weights in enumerate(as_learnable(model).word_weights()):
        row: list[Cell] = [model.tags[state], sizes[state] / text.tokens]
        if match and match.counts[state].any():
            row += [match.best_tags[state], float(match.counts[state].max() / match.counts[state].sum())]
        elif match:
            row += ["", None]
        best = np.argsort(-weights, kind="stable")[:_TOP_WORDS].tolist()
        row.append("  ".join(model.vocabulary.words[word] for word in best if weights[word] > 0))
        rows.append(row)
    rates = ("share of tokens", "with that tag")
    sheet = Sheet("What each state has become", (*header, "likeliest words"), rows, rates)
    return sheet, match
