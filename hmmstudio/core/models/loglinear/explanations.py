"""Which features fired, what they weigh, and how the sum becomes a probability."""

from dataclasses import replace
from functools import partial

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import PRUNED, Explanation, Link, Links, ShowSentences, Term, Working
from hmmstudio.core.features.fired import FiredFeatures, largest_terms
from hmmstudio.core.models.loglinear.tables import LogLinearTables
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.table import END, START

_OTHER_RIVALS = 3
_LEARNED = "Weights are learned: each was nudged towards the gold tag wherever its feature fired in training."
_NOT_NORMALISED = "A CRF adds scores along a path, and only then turns whole paths into probabilities."
_USED_LIKE = "“Used like” names the words that keep the most similar company in the raw text."


def features_of_word(model: LogLinearTables, sentence: Corpus, t: int) -> FiredFeatures:
    """Everything that adds to the scores of word t, its vectors too."""
    fired = FiredFeatures.of(model.index, model.weights, model.features(sentence)[t])
    return fired.with_vectors(model.vectors, sentence, t)


def word_probability(model: LogLinearTables, step: PathStep) -> Term:
    """MaxEnt's P(tag | words)."""
    name = f"P({model.tags[step.tag]} | {model.word_name(step.word)})"
    return Term.log(name, step.score, partial(_explain_token, model, step, name)).as_factor("word", step.tag)


def step_probability(model: LogLinearTables, step: PathStep) -> Term:
    """A MEMM's P(tag | previous tag, words)."""
    name = f"P({model.tags[step.tag]} | {model.tag_name(step.previous, START)}, {model.word_name(step.word)})"
    link = partial(_explain_token, model, step, name, with_previous_tag=True)
    return Term.log(name, step.score, link).as_factor("word", step.previous, step.tag)


def word_score(model: LogLinearTables, step: PathStep) -> Term:
    """A CRF's score for the features of a word."""
    name = f"features({model.tags[step.tag]}, {model.word_name(step.word)})"
    return Term.score(name, step.node, partial(_explain_token, model, step, None)).as_factor("word", step.tag)


def transition_score(model: LogLinearTables, step: PathStep) -> Term:
    """A CRF's score for going from tag to tag."""
    name = _weight_name(model, step.previous, step.tag)
    explanation = partial(explain_transition, model, step.previous, step.tag)
    score = Term.score(name, step.transition)
    return replace(score, link=lambda: replace(explanation(), result=score)).as_factor(
        "transition", step.previous, step.tag
    )


def _explain_token(
    model: LogLinearTables, step: PathStep, probability_name: str | None, with_previous_tag: bool = False
) -> Explanation:
    fired = features_of_word(model, step.text, step.t)
    if with_previous_tag:
        name = f"previous tag is {model.tag_name(step.previous, START)}"
        fired = fired.with_feature(name, model.transition[step.previous, :-1])
    result, workings = fired.weighed(model.tags, step.tag, probability_name, step.rival)
    formula = "exp(sum of the weights) / Z"
    if probability_name is None:
        formula = "the sum of the weights"
    if len(model.tags) > 1:  # the contrast comes first, since it is what decides
        workings = (workings[-1], *workings[:-1])
    links: list[tuple[str, Link]] = []
    rivals = fired.rivals(step.tag)
    for rival in rivals[: _OTHER_RIVALS + 1]:
        if rival != (rivals[0] if step.rival is None else step.rival):
            against = partial(
                _explain_token, model, step._replace(rival=rival), probability_name, with_previous_tag
            )
            links.append((f"Set it against {model.tags[rival]}", against))
    links.append(("Show the word's sentences", ShowSentences.of((step.word, None))))
    return Explanation(result, formula, workings, _token_notes(model, step), tuple(links))


def _token_notes(model: LogLinearTables, step: PathStep) -> tuple[str, ...]:
    notes = []
    if step.score == -np.inf:
        notes.append(PRUNED)
    if model.vectors is not None:
        notes.append(_USED_LIKE)
    if model.adds_scores:
        notes.append(_NOT_NORMALISED)
    for column in model.input_columns:
        (value,) = model.with_inputs(step.text).columns[column].values(step.t, step.t + 1)
        notes.append(f"The input column {column} is {value} here.")
    return tuple(notes)


def _weight_name(model: LogLinearTables, previous: int, tag: int) -> str:
    return f"weight({model.tag_name(previous, START)} → {model.tag_name(tag, END)})"


def explain_transition(model: LogLinearTables, previous: int, tag: int) -> Explanation:
    """One cell of the transition weights."""
    weight = Term(_weight_name(model, previous, tag), float(model.transition[previous, tag]))
    sentences = ShowSentences.of_tags(model.tags, (None, previous), (None, tag))
    return Explanation(weight, notes=(_LEARNED,), links=(("Show the sentences", sentences),))


def explain_feature(model: LogLinearTables, feature: int, tag: int) -> Explanation:
    """One cell of the feature weights, beside the feature's weights for other tags."""
    fired = FiredFeatures.of(model.index, model.weights, np.array([feature]))
    (name,) = fired.names
    (weights,) = fired.weights
    result = Term(f"weight for {model.tags[tag]}: {name}", float(weights[tag]))
    strongest = Working("list", largest_terms(list(model.tags), weights), title="Its strongest weights")
    links: Links = ()
    pattern = model.index.pattern(feature)
    if pattern is not None:
        links = (("Show where it fires", ShowSentences(pattern, match_case=False)),)
    return Explanation(result, "", (strongest,), (_LEARNED,), links)
