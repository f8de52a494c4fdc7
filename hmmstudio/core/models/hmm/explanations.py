"""Where the numbers of a bigram HMM come from."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hmmstudio.core.explanation import (
    EXPECTED,
    GIVEN,
    Explanation,
    Links,
    ShowEntry,
    ShowSentences,
    Term,
    Working,
    fraction,
    smoothed_ratio,
)
from hmmstudio.core.models.hmm.suffixes import SHAPES, shape_of
from hmmstudio.core.models.hmm.tables import HmmTables
from hmmstudio.core.models.hmm.transitions import row_of_previous
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.notation import quoted
from hmmstudio.core.table import END, START, UNKNOWN


class _EmissionRule(NamedTuple):
    formula: str
    added_below: str = ""  # names what smoothing adds to the denominator


_PAIR = r"C(\text{previous}, \text{tag})"
_PREVIOUS = r"C(\text{previous})"
_TAGGED = r"C(\text{tag}, \text{word})"
_TAG = r"C(\text{tag})"
_PRIOR = r"P(\text{tag})"
_ADDED = fraction(f"{_PAIR} + k", rf"{_PREVIOUS} + k \times \text{{outcomes}}")
_TRANSITION_FORMULAS = {
    "none": fraction(_PAIR, _PREVIOUS),
    "add-k": _ADDED,
    "pseudo-counts": _ADDED,
    "deleted": fraction(
        rf"\lambda_2 \frac{{{_PAIR}}}{{{_PREVIOUS}}} + \lambda_1 {_PRIOR}", r"\lambda_1 + \lambda_2"
    ),
    "interpolation": fraction(rf"{_PAIR} + n \, {_PRIOR}", f"{_PREVIOUS} + n"),
}
_EMISSION_RULES = {
    "none": _EmissionRule(fraction(_TAGGED, _TAG)),
    "add-k": _EmissionRule(
        fraction(f"{_TAGGED} + k", rf"{_TAG} + k \, (\text{{words}} + 1)"),
        "k × (words + 1 for unknown words)",
    ),
    "pseudo-counts": _EmissionRule(
        fraction(f"{_TAGGED} + k", rf"{_TAG} + k \times \text{{words}}"), "k × words"
    ),
    "interpolation": _EmissionRule(fraction(_TAGGED, f"{_TAG} + n"), "n: different words seen with it"),
}


def step_terms(model: HmmTables, step: PathStep) -> list[Term]:
    """P(tag | previous tag) and P(word | tag)."""
    terms = []
    if model.has_end or not step.is_end:
        transition = transition_term(model, step.previous, step.tag, step.transition)
        terms.append(transition.as_factor("transition", step.previous, step.tag))
    if not step.is_end:
        terms.append(_emission_term(model, step.word, step.tag, step.node).as_factor("word", step.tag))
    return terms


def transition_term(model: HmmTables, previous: int, tag: int, score: float) -> Term:
    """P(tag | previous tag), whose log is `score`."""
    label = f"P({model.tag_name(tag, END)} | {model.tag_name(previous, START)})"
    return Term.log(label, score, partial(explain_transition, model, previous, tag))


def _emission_term(model: HmmTables, word: str, tag: int, score: float) -> Term:
    name = "P" if model.is_probability([word]) else "guess"
    return Term.log(
        f"{name}({model.word_name(word)} | {model.tags[tag]})",
        score,
        partial(explain_emission, model, word, tag),
    )


def _is_expected(model: HmmTables) -> bool:
    """Whether its counts come from Baum-Welch, so that no sentences show them."""
    return model.origin.induced or "iterations" in model.origin.options


def _count(model: HmmTables, name: str, value: float, sentences: ShowSentences) -> Term:
    if _is_expected(model):
        return Term(f"E[{name}]", value)
    return Term(f"C({name})", value, sentences)


def explain_transition(model: HmmTables, previous: int, tag: int) -> Explanation:
    """One cell of A, from its counts and its smoothing."""
    table = model.transitions
    before = model.tag_name(previous, START)
    after = model.tag_name(tag, END)
    result = Term.probability(f"P({after} | {before})", table.probabilities[previous, tag])
    links: Links = (("Show in A", ShowEntry("transition", row_of_previous(previous, len(model.tags)), tag)),)
    if table.counts is None:
        return Explanation(result, notes=(GIVEN,), links=links)

    pair = ShowSentences.of_tags(model.tags, (None, previous), (None, tag))
    parts = [_count(model, f"{before}, {after}", table.counts[previous, tag], pair)]
    wholes = [_count(model, before, table.counts[previous].sum(), _sentences_of_row(model, previous))]
    if table.added is not None:
        part_name, whole_name = _names_of_added(table.smoothing, before, after)
        parts.append(Term(part_name, table.added[previous, tag]))
        wholes.append(Term(whole_name, table.added[previous].sum()))
    if not _is_expected(model):
        links = (("Show the sentences", pair), *links)
    formula = _TRANSITION_FORMULAS.get(table.smoothing, "")
    notes = _transition_notes(model, before, wholes)
    return Explanation(result, formula, smoothed_ratio(result, parts, wholes), notes, links)


def _sentences_of_row(model: HmmTables, previous: int) -> ShowSentences:
    """Where the tag has something after it. With no end state, that has to be a word."""
    any_token = (None, None)
    if previous == len(model.tags):
        return ShowSentences.of(any_token, start=True)
    if model.has_end:
        return ShowSentences.of((None, model.tags[previous]))
    return ShowSentences.of((None, model.tags[previous]), any_token)


def _names_of_added(smoothing: str, before: str, after: str) -> tuple[str, str]:
    """What smoothing adds to the numerator, and to the denominator."""
    if smoothing == "interpolation":
        return f"n × P({after})", f"n: different tags seen after {before}"
    if smoothing == "deleted":
        return f"C({before}) × λ₁ / λ₂ × P({after})", f"C({before}) × λ₁ / λ₂"
    return "k", "k × outcomes"


def _transition_notes(model: HmmTables, before: str, wholes: list[Term]) -> tuple[str, ...]:
    notes = []
    total = sum(term.value for term in wholes)
    if _is_expected(model):
        notes.append(EXPECTED)
    if model.transitions.smoothing == "interpolation":
        share = wholes[0].value / total
        notes.append(
            f"Witten-Bell interpolation: {share:.2%} from this row's counts, the rest from how common the tag is."
        )
    if not total:
        notes.append(f"Nothing ever follows {before}, so its row cannot be estimated.")
    return tuple(notes)


def explain_emission(model: HmmTables, word: str | None, tag: int) -> Explanation:
    """One cell of B. With no word, the probability that is kept for all unknown words together."""
    if word is not None and word in model.vocabulary.index:
        return _explain_known(model, word, tag)
    if word and model.guesses:
        return _explain_guess(model, word, tag)
    return _explain_reserve(model, word, tag)


def _explain_known(model: HmmTables, word: str, tag: int) -> Explanation:
    table = model.emissions
    name = model.tags[tag]
    row = model.vocabulary.index[word]
    result = Term.probability(f"P({model.word_name(word)} | {name})", table.rows(np.array([row])).at(0, tag))
    links: Links = (("Show in B", ShowEntry("emission", row, tag)),)
    if not table.has_counts:
        return Explanation(result, notes=(GIVEN,), links=links)

    notes = []
    sentences = ShowSentences.of((word, name))
    if _is_expected(model):
        notes.append(EXPECTED)
        sentences = ShowSentences.of((word, None))
    if table.smoothing == "interpolation":
        notes.append(
            "Witten-Bell: the n in the denominator keeps a share for words not yet seen with this tag."
        )
    parts = [_count(model, f"{name}, {model.word_name(word)}", table.weights.at(row, tag), sentences)]
    if table.added and result.value > -np.inf:
        parts.append(Term("k", table.added))
    workings = smoothed_ratio(result, parts, _denominator(model, tag))
    formula = _EMISSION_RULES[table.smoothing].formula
    return Explanation(result, formula, workings, tuple(notes), (("Show the sentences", sentences), *links))


def _denominator(model: HmmTables, tag: int) -> list[Term]:
    table = model.emissions
    name = model.tags[tag]
    if not table.has_counts:
        return [Term(f"C({name}), before editing", table.denominators[tag])]
    count = float(table.weights.values[table.weights.columns == tag].sum())
    terms = [_count(model, name, count, ShowSentences.of((None, name)))]
    added = _EMISSION_RULES[table.smoothing].added_below
    if added:
        terms.append(Term(added, table.denominators[tag] - count))
    return terms


def _explain_reserve(model: HmmTables, word: str | None, tag: int) -> Explanation:
    table = model.emissions
    result = Term.probability(f"P({word or UNKNOWN} | {model.tags[tag]})", table.unknown[tag])
    if not table.unknown[tag]:
        note = "The model keeps no probability for words that it has never seen."
        return Explanation(result, notes=(note,))
    if not table.has_counts:
        return Explanation(result, notes=(GIVEN,))
    kept = Term("kept for unknown words", table.unknown[tag] * table.denominators[tag])
    note = "What smoothing keeps for all the words that the model has never seen, together."
    return Explanation(result, "", smoothed_ratio(result, [kept], _denominator(model, tag)), (note,))


def _explain_guess(model: HmmTables, word: str, tag: int) -> Explanation:
    guess, workings = suffix_workings(model, word, tag)
    result = Term.probability(
        f"guess({model.word_name(word)} | {model.tags[tag]})", model.unknown_scores([word])[0, tag]
    )
    note = (
        f"{quoted(word)} is not in the training text. It counts as seen once, shared among the tags as its "
        "spelling suggests. That is a score, not a probability: it does not sum to 1 over all possible words."
    )
    workings += smoothed_ratio(result, [guess], _denominator(model, tag))
    return Explanation(
        result, "share of the tag, by spelling / the tag's denominator in B", workings, (note,)
    )


def suffix_workings(model: HmmTables, word: str, tag: int) -> tuple[Term, tuple[Working, ...]]:
    """P(tag | spelling), and each refinement on the way to it."""
    name = model.tags[tag]
    guesser = model.guesser
    part = Term(f"rare words tagged {name}", guesser.rare_counts[tag])
    whole = Term("rare words", guesser.rare_counts.sum())
    guess = Term(f"share of {name}", guesser.prior[tag])
    workings = [Working("ratio", (part, whole), guess, "Among all rare words")]
    for level in guesser.levels(word):
        count = level.counts[tag]
        total = level.counts.sum()
        weight = level.weight
        part = Term(f"{count:.4g} tagged {name} + {weight:g} × share so far", count + weight * guess.value)
        whole = Term(f"{total:,.4g} in all + {weight:g}", total + weight)
        guess = Term(f"share of {name}", level.guess[tag])
        workings.append(Working("ratio", (part, whole), guess, _level_title(word, level.depth)))
    return guess, tuple(workings)


def _level_title(word: str, depth: int) -> str:
    if depth < 0:
        return "The same word in another letter case"
    if depth == 0:
        return f"Rare words {SHAPES[shape_of(word)]}"
    return f"…that end in {quoted(word[-depth:].lower())}"
