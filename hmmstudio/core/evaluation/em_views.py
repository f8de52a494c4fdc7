"""Ways to look inside one iteration of Baum-Welch."""

import math
from collections import Counter, defaultdict
from typing import cast

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.models.analysis import best_paths
from hmmstudio.core.models.arcs import ArcHmm
from hmmstudio.core.models.cell_explanations import path_terms, step_terms
from hmmstudio.core.models.decoding import Decoding
from hmmstudio.core.models.explanation import Explanation, Term, Working
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Cell, Sheet, Table

MAX_PATHS = 128
_TOP_WORDS = 10
_EXPLAINED_TOKENS = 400


def _uses(decoding: Decoding) -> dict[str, list[tuple[int, float]]]:
    """For each parameter, by its label: the posterior probability that it is used at each position."""
    trellis, uses = decoding.trellis, defaultdict(list)
    for t in range(len(trellis) + 1):
        before, after = trellis.cells("forward", t - 1)[0], trellis.cells("backward", t)[0]
        steps = np.sum(
            trellis.factors(t, 0, np.arange(len(before))[:, None], np.arange(len(after))[None]), axis=0
        )
        posteriors, here = (
            np.exp(before[:, None] + steps + after - trellis.total),
            defaultdict[str, float](float),
        )
        for i, j in zip(*np.nonzero(posteriors), strict=True):
            for term in step_terms(decoding, t, 0, int(i), int(j)):
                here[term.label] += posteriors[i, j]
        for label, posterior in here.items():
            uses[label].append((t, posterior))
    return uses


def path_table(decoding: Decoding) -> Sheet:
    """Every path with how often it uses each parameter, above the same counts from forward-backward."""
    paths = best_paths(decoding, MAX_PATHS + 1) if len(decoding.words) <= 40 else None
    if paths is None or len(paths) > MAX_PATHS:
        raise StudioError(
            f"This sentence has too many paths to list (over {MAX_PATHS}): hence forward-backward. Try example:ababb."
        )
    if not paths:
        raise StudioError(str(decoding.dead_end))
    expected = {label: sum(posterior for _, posterior in uses) for label, uses in _uses(decoding).items()}
    counts = [
        Counter(term.label for step in path_terms(decoding, path.ids) for term in step) for path in paths
    ]
    chances, total = [math.exp(path.score) for path in paths], math.exp(decoding.trellis.total)
    weighted = [
        sum(chance * count[label] for chance, count in zip(chances, counts, strict=True))
        for label in expected
    ]
    rows: list[list[Cell]] = [
        [" ".join(path.tags), chance, *(count[label] for label in expected)]
        for path, chance, count in zip(paths, chances, counts, strict=True)
    ]
    rows.append(["Weighted by P(path)", sum(chances), *weighted])
    rows.append(["÷ total: expected count", 1, *(each / sum(chances) for each in weighted)])
    rows.append(["By forward-backward", total, *expected.values()])
    return Sheet(
        "Every path, and its uses of each parameter",
        ("path", "P(path)", *(label.partition("(")[2][:-1] for label in expected)),
        rows,
    )


def posterior_table(decoding: Decoding) -> Table:
    return Table.of(
        "P(state | sentence) at each word",
        ("state", "word"),
        decoding.model.tags,
        decoding.words,
        decoding.posteriors.T,
        "probability",
    )


def explain_expected(model: Tagger, text: Corpus, label: str, count: float, hard: bool) -> Explanation:
    """`label` names a parameter as the lattice does. A short text gets the whole sum; a long one, its start."""
    result = Term(f"expected uses of {label.partition('(')[2][:-1]}", count)
    if hard:
        return Explanation(
            result,
            "how often the best paths use it",
            notes=("Hard EM counts each sentence's best path alone.",),
        )
    terms, tokens = [], 0
    for sentence in range(len(text)):
        tokens += text.offsets[sentence + 1] - text.offsets[sentence]
        if tokens * len(model.tags) ** 2 > _EXPLAINED_TOKENS * 25:
            break
        decoding = model.decode(text.take([sentence]))
        for t, posterior in _uses(decoding).get(label, []):
            place = f"word {t + 1}, {decoding.words[t]}" if t < len(decoding.words) else "the end"
            terms.append(Term(f"sentence {sentence + 1}, {place}" if len(text) > 1 else place, posterior))
    terms = sorted(terms, key=lambda term: -term.value)[:12] if len(terms) > 40 else terms
    if abs(rest := count - sum(term.value for term in terms)) > 1e-9 * count:
        terms.append(
            Term("everywhere else" if terms else f"over {notation.plural(text.tokens, 'token')}", rest)
        )
    formula = "the sum, over every place where it could be used, of forward × its step × backward / the total"
    return Explanation(result, formula, (Working("sum", tuple(terms), result),) if terms else ())


def state_sheet(model: Tagger, text: Corpus) -> tuple[Sheet, StateMatch | None]:
    """What each state has become."""
    predicted = model.predict(text)
    match = StateMatch.of(model, text, predicted) if text.is_tagged else None
    sizes = np.bincount(predicted[predicted >= 0], minlength=len(model.tags))
    table = model.tables()["emission"]() if isinstance(model, Hmm) else None
    rows: list[list[Cell]] = []
    for state, name in enumerate(model.tags):
        weights = (
            table.column(state)[: len(model.vocabulary)]
            if table
            else cast(ArcHmm, model).arcs[:, :, state].sum(axis=1)
        )
        best = np.argsort(-weights, kind="stable")[:_TOP_WORDS].tolist()
        gold: list[Cell] = [] if match is None else ["", None]
        if match is not None and sizes[state]:
            gold = [match.best_tags[state], float(match.counts[state].max() / sizes[state])]
        rows.append(
            [
                name,
                sizes[state] / text.tokens,
                *gold,
                "  ".join(model.vocabulary.words[w] for w in best if weights[w] > 0),
            ]
        )
    header = ("state", "share of tokens", *(("gold tag", "purity") if match else ()), "top words")
    return Sheet("What each state has become", header, rows, ("share of tokens", "purity")), match
