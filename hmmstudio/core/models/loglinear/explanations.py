"""Which features fired, what they weigh, and how the sum becomes a probability."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.weights import log_normaliser
from hmmstudio.core.models.explanation import Explanation, ShowSentences, Term, Working
from hmmstudio.core.table import END, START

if TYPE_CHECKING:
    from hmmstudio.core.models.loglinear.model import LogLinear

_LISTED = 10
_LEARNED = "Weights are learned: each was nudged towards the gold tag wherever its feature fired in training."
PRUNED = "This tag was pruned: too many others fit the word better. Options › Prune turns that off."


def fired(index: FeatureIndex, weights: SparseRows, features: Ints) -> tuple[list[str], Floats]:
    """The names of one token's features, and their weights as (features, tags)."""
    features = features[features >= 0]
    return index.names(features), weights.take(features).dense()


def _largest(names: list[str], values: Floats) -> tuple[Term, ...]:
    order = np.argsort(-np.abs(values), kind="stable")
    terms = [Term(names[n], float(values[n])) for n in order[:_LISTED].tolist() if values[n]]
    rest = order[len(terms) :]
    return (
        *terms,
        *[Term(f"{len(rest)} smaller ones", float(values[rest].sum()))] * bool(len(rest) or not terms),
    )


def weighed(
    names: list[str], table: Floats, tags: tuple[str, ...], tag: int, normalised: str | None
) -> tuple[Term, tuple[Working, ...]]:
    """A tag's exponentiated score or, given a name for it, its probability; then the case against the runner-up."""
    scores = table.sum(axis=0)
    result = own = Term.log(f"exp score({tags[tag]})", scores[tag])
    workings = [Working("exp", _largest(names, table[:, tag]), own, f"The features' weights for {tags[tag]}")]
    if normalised is not None:
        total = Term.log("Z: the same, summed over all tags", log_normaliser(scores[None])[0, 0])
        result = Term.log(normalised, own.value - total.value)
        workings.append(Working("ratio", (own, total), result, "Normalised"))
    if rivals := [n for n in np.argsort(-scores, kind="stable")[:2].tolist() if n != tag]:
        lead = Term(f"lead over {tags[rivals[0]]}", float(scores[tag] - scores[rivals[0]]))
        title = f"For {tags[tag]} (+) and for {tags[rivals[0]]} (−)"
        workings.append(Working("sum", _largest(names, table[:, tag] - table[:, rivals[0]]), lead, title))
    return result, tuple(workings)


def _word(text: Corpus, t: int) -> str:
    return text.words.values(t, t + 1)[0]


def _explain_token(
    model: "LogLinear", text: Corpus, t: int, previous: int | None, tag: int, name: str | None, pruned: bool
) -> Explanation:
    names, table = fired(model.index, model.weights, model.features(text)[t])
    if previous is not None:
        names, table = (
            [*names, f"{model.tag_name(previous, START)}  [previous tag]"],
            np.vstack((table, model.transition[previous, :-1])),
        )
    result, workings = weighed(names, table, model.tags, tag, name)
    notes = [PRUNED] * bool(pruned) + [
        "A CRF does not normalise here. It divides once, by the total of all paths."
    ] * (name is None)
    notes += [
        f"The input column {column} is {model.with_inputs(text).columns[column].values(t, t + 1)[0]} here."
        for column in model.input_columns
    ]
    links = (("Show the word's sentences", ShowSentences.of((_word(text, t), None))),)
    return Explanation(
        result, "exp(sum of the weights)" + " / Z" * (name is not None), workings, tuple(notes), links
    )


def local_term(
    model: "LogLinear", text: Corpus, t: int, previous: int | None, tag: int, score: float
) -> Term:
    given = "" if previous is None else f"{model.tag_name(previous, START)}, "
    name = f"P({model.tags[tag]} | {given}{_word(text, t)})"
    return Term.log(
        name, score, partial(_explain_token, model, text, t, previous, tag, name, score == -np.inf)
    )


def score_term(model: "LogLinear", text: Corpus, t: int, tag: int, score: float) -> Term:
    link = partial(_explain_token, model, text, t, None, tag, None, score == -np.inf)
    return Term.log(f"exp features({model.tags[tag]}, {_word(text, t)})", score, link)


def explain_move(model: "LogLinear", previous: int, tag: int, as_factor: bool = False) -> Explanation:
    before, after, size = model.tag_name(previous, START), model.tag_name(tag, END), len(model.tags)
    weight = Term(f"weight({before} → {after})", float(model.transition[previous, tag]))
    tokens = [(None, name) for name, each in ((before, previous), (after, tag)) if each < size]
    links = (("Show the sentences", ShowSentences.of(*tokens, start=previous == size, end=tag == size)),)
    if not as_factor:
        return Explanation(weight, notes=(_LEARNED,), links=links)
    factor = Term.log(f"exp {weight.label}", weight.value)
    return Explanation(factor, "", (Working("exp", (weight,), factor),), (_LEARNED,), links)


def explain_feature(model: "LogLinear", feature: int, tag: int) -> Explanation:
    (name,), (weights,) = fired(model.index, model.weights, np.array([feature]))
    strongest = Working("list", _largest(list(model.tags), weights), title="Its strongest weights")
    pattern = model.index.pattern(feature)
    links = () if pattern is None else (("Show where it fires", ShowSentences(pattern, match_case=False)),)
    return Explanation(
        Term(f"{name} for {model.tags[tag]}", float(weights[tag])), "", (strongest,), (_LEARNED,), links
    )
