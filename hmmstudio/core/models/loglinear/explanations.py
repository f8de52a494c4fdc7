"""Which features fired, what they weigh, and how the sum becomes a probability."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.weights import log_normaliser
from hmmstudio.core.models.explanation import PRUNED, Explanation, Links, ShowSentences, Term, Working
from hmmstudio.core.models.loglinear.tables import LogLinearTables
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.table import END, START

_LISTED = 10
_LEARNED = "Weights are learned: each was nudged towards the gold tag wherever its feature fired in training."
_NOT_NORMALISED = "A CRF does not normalise here. It divides once, by the total of all paths."


class FiredFeatures(NamedTuple):
    """The features of one token."""

    names: list[str]
    weights: Floats  # (features, tags)

    @classmethod
    def of(cls, index: FeatureIndex, weights: SparseRows, features: Ints) -> "FiredFeatures":
        """`features` has an id for each template, or -1."""
        features = features[features >= 0]
        return cls(index.names(features), weights.take(features).dense())

    def weighed(
        self, tags: tuple[str, ...], tag: int, probability_name: str | None
    ) -> tuple[Term, tuple[Working, ...]]:
        """A tag's exponentiated score or, given a name for it, its probability; with the working."""
        scores = self.weights.sum(axis=0)
        own = Term.log(f"exp score({tags[tag]})", scores[tag])
        title = f"The features' weights for {tags[tag]}"
        workings = [Working("exp", _largest(self.names, self.weights[:, tag]), own, title)]
        result = own
        if probability_name is not None:
            total = Term.log("Z: the same, summed over all tags", log_normaliser(scores[None])[0, 0])
            result = Term.log(probability_name, own.value - total.value)
            workings.append(Working("ratio", (own, total), result, "Normalised"))
        if len(tags) > 1:
            workings.append(self._against_best_rival(tags, tag, scores))
        return result, tuple(workings)

    def _against_best_rival(self, tags: tuple[str, ...], tag: int, scores: Floats) -> Working:
        rival = next(other for other in np.argsort(-scores, kind="stable").tolist() if other != tag)
        lead = Term(f"lead over {tags[rival]}", float(scores[tag] - scores[rival]))
        differences = self.weights[:, tag] - self.weights[:, rival]
        title = f"For {tags[tag]} (+) and for {tags[rival]} (−)"
        return Working("sum", _largest(self.names, differences), lead, title)


def _largest(names: list[str], values: Floats) -> tuple[Term, ...]:
    """A term for each of the largest values, and one for all the rest."""
    order = np.argsort(-np.abs(values), kind="stable")
    terms = [Term(names[n], float(values[n])) for n in order[:_LISTED].tolist() if values[n]]
    rest = order[len(terms) :]
    if len(rest) or not terms:
        terms.append(Term(f"{len(rest)} smaller ones", float(values[rest].sum())))
    return tuple(terms)


def word_probability(model: LogLinearTables, step: PathStep) -> Term:
    """MaxEnt's P(tag | words)."""
    name = f"P({model.tags[step.tag]} | {step.word})"
    return Term.log(name, step.score, partial(_explain_token, model, step, name)).as_factor("word", step.tag)


def step_probability(model: LogLinearTables, step: PathStep) -> Term:
    """A MEMM's P(tag | previous tag, words)."""
    name = f"P({model.tags[step.tag]} | {model.tag_name(step.previous, START)}, {step.word})"
    link = partial(_explain_token, model, step, name, with_previous_tag=True)
    return Term.log(name, step.score, link).as_factor("word", step.previous, step.tag)


def word_score(model: LogLinearTables, step: PathStep) -> Term:
    """A CRF's factor for the features of a word."""
    name = f"exp features({model.tags[step.tag]}, {step.word})"
    return Term.log(name, step.node, partial(_explain_token, model, step, None)).as_factor("word", step.tag)


def transition_score(model: LogLinearTables, step: PathStep) -> Term:
    """A CRF's factor for going from tag to tag."""
    name = f"exp {_weight_name(model, step.previous, step.tag)}"
    link = partial(_explain_transition_score, model, step.previous, step.tag)
    return Term.log(name, step.transition, link).as_factor("transition", step.previous, step.tag)


def _explain_token(
    model: LogLinearTables, step: PathStep, probability_name: str | None, with_previous_tag: bool = False
) -> Explanation:
    fired = FiredFeatures.of(model.index, model.weights, model.features(step.text)[step.t])
    if with_previous_tag:
        names = [*fired.names, f"{model.tag_name(step.previous, START)}  [previous tag]"]
        fired = FiredFeatures(names, np.vstack((fired.weights, model.transition[step.previous, :-1])))
    result, workings = fired.weighed(model.tags, step.tag, probability_name)
    formula = "exp(sum of the weights)"
    notes = []
    if step.score == -np.inf:
        notes.append(PRUNED)
    if probability_name is None:
        notes.append(_NOT_NORMALISED)
    else:
        formula += " / Z"
    for column in model.input_columns:
        (value,) = model.with_inputs(step.text).columns[column].values(step.t, step.t + 1)
        notes.append(f"The input column {column} is {value} here.")
    links = (("Show the word's sentences", ShowSentences.of((step.word, None))),)
    return Explanation(result, formula, workings, tuple(notes), links)


def _weight_name(model: LogLinearTables, previous: int, tag: int) -> str:
    return f"weight({model.tag_name(previous, START)} → {model.tag_name(tag, END)})"


def explain_transition(model: LogLinearTables, previous: int, tag: int) -> Explanation:
    """One cell of the transition weights."""
    weight = Term(_weight_name(model, previous, tag), float(model.transition[previous, tag]))
    sentences = ShowSentences.of_tags(model.tags, (None, previous), (None, tag))
    return Explanation(weight, notes=(_LEARNED,), links=(("Show the sentences", sentences),))


def _explain_transition_score(model: LogLinearTables, previous: int, tag: int) -> Explanation:
    of_weight = explain_transition(model, previous, tag)
    weight = of_weight.result
    factor = Term.log(f"exp {weight.label}", weight.value)
    return replace(of_weight, result=factor, workings=(Working("exp", (weight,), factor),))


def explain_feature(model: LogLinearTables, feature: int, tag: int) -> Explanation:
    """One cell of the feature weights, beside the feature's weights for other tags."""
    fired = FiredFeatures.of(model.index, model.weights, np.array([feature]))
    (name,) = fired.names
    (weights,) = fired.weights
    result = Term(f"{name} for {model.tags[tag]}", float(weights[tag]))
    strongest = Working("list", _largest(list(model.tags), weights), title="Its strongest weights")
    links: Links = ()
    pattern = model.index.pattern(feature)
    if pattern is not None:
        links = (("Show where it fires", ShowSentences(pattern, match_case=False)),)
    return Explanation(result, "", (strongest,), (_LEARNED,), links)
