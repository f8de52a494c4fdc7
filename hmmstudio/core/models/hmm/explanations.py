"""Where the numbers of a bigram HMM come from."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hmmstudio.core.models.explanation import (
    EXPECTED,
    GIVEN,
    Explanation,
    Link,
    ShowEntry,
    ShowSentences,
    Term,
    Working,
    smoothed_ratio,
)
from hmmstudio.core.models.hmm import suffixes
from hmmstudio.core.notation import quoted
from hmmstudio.core.table import END, START, UNKNOWN

if TYPE_CHECKING:
    from hmmstudio.core.models.hmm.model import Hmm

_TRANSITION_FORMULAS = {
    "none": "C(previous, tag) / C(previous)",
    "add-k": "(C(previous, tag) + k) / (C(previous) + k × outcomes)",
    "pseudo-counts": "(C(previous, tag) + k) / (C(previous) + k × outcomes)",
    "deleted": "(λ₂ × C(previous, tag) / C(previous) + λ₁ × P(tag)) / (λ₁ + λ₂)",
    "interpolation": "(C(previous, tag) + n × P(tag)) / (C(previous) + n)",
}
_EMISSION_FORMULAS = {
    "none": ("C(tag, word) / C(tag)", ""),
    "add-k": ("(C(tag, word) + k) / (C(tag) + k × (words + 1))", "k × (words + 1 for unknown words)"),
    "pseudo-counts": ("(C(tag, word) + k) / (C(tag) + k × words)", "k × words"),
    "interpolation": ("C(tag, word) / (C(tag) + n)", "n: different words seen with it"),
}


def _is_expected(model: "Hmm") -> bool:
    return model.origin.induced or "iterations" in model.origin.options


def _count(model: "Hmm", name: str, value: float, sentences: ShowSentences) -> Term:
    return Term(f"E[{name}]", value) if _is_expected(model) else Term(f"C({name})", value, sentences)


def transition_term(model: "Hmm", previous: int, tag: int, score: float) -> Term:
    label = f"P({model.tag_name(tag, END)} | {model.tag_name(previous, START)})"
    return Term.log(label, score, partial(explain_transition, model, previous, tag))


def emission_term(model: "Hmm", word: str, tag: int, score: float) -> Term:
    name = "P" if model.is_probability([word]) else "guess"
    return Term.log(f"{name}({word} | {model.tags[tag]})", score, partial(explain_emission, model, word, tag))


def explain_transition(model: "Hmm", previous: int, tag: int) -> Explanation:
    table, size = model.transitions, len(model.tags)
    before, after = model.tag_name(previous, START), model.tag_name(tag, END)
    result = Term.probability(f"P({after} | {before})", table.probabilities[previous, tag])
    links: tuple[tuple[str, Link], ...] = (
        ("Show in A", ShowEntry("transition", (previous + 1) % (size + 1), tag)),
    )
    if table.counts is None:
        return Explanation(result, notes=(GIVEN,), links=links)

    first = [(None, before)] if previous < size else []
    pair = ShowSentences.of(
        *first, *([(None, after)] if tag < size else []), start=not first, end=tag == size
    )
    row = ShowSentences.of(*first, *([] if first and table.has_end else [(None, None)]), start=not first)
    parts = [_count(model, f"{before}, {after}", table.counts[previous, tag], pair)]
    wholes = [_count(model, before, table.counts[previous].sum(), row)]
    notes = [EXPECTED] * _is_expected(model)
    if table.added is not None:
        names = (f"n × P({after})", f"n: different tags seen after {before}")
        others = (
            (f"C({before}) × λ₁ / λ₂ × P({after})", f"C({before}) × λ₁ / λ₂")
            if table.smoothing == "deleted"
            else ("k", "k × outcomes")
        )
        names = names if table.smoothing == "interpolation" else others
        parts.append(Term(names[0], table.added[previous, tag]))
        wholes.append(Term(names[1], table.added[previous].sum()))
    if table.smoothing == "interpolation":
        share = wholes[0].value / (wholes[0].value + wholes[1].value)
        notes.append(
            f"Witten-Bell interpolation: {share:.2%} from this row's counts, the rest from how common the tag is."
        )
    if not sum(term.value for term in wholes):
        notes.append(f"Nothing ever follows {before}, so its row cannot be estimated.")
    if not _is_expected(model):
        links = (("Show the sentences", pair), *links)
    formula = _TRANSITION_FORMULAS.get(table.smoothing, "")
    return Explanation(result, formula, smoothed_ratio(result, parts, wholes), tuple(notes), links)


def _denominator(model: "Hmm", tag: int) -> list[Term]:
    table, name = model.emissions, model.tags[tag]
    if not table.has_counts:
        return [Term(f"C({name}), before editing", table.denominators[tag])]
    count = float(table.weights.values[table.weights.columns == tag].sum())
    terms = [_count(model, name, count, ShowSentences.of((None, name)))]
    if extra := _EMISSION_FORMULAS[table.smoothing][1]:
        terms.append(Term(extra, table.denominators[tag] - count))
    return terms


def explain_emission(model: "Hmm", word: str | None, tag: int) -> Explanation:
    """With no word, the probability that is kept for all unknown words together."""
    table, name = model.emissions, model.tags[tag]
    if word is None or word not in model.vocabulary.index:
        return (
            _explain_guess(model, word, tag) if word and model.guesses else _explain_reserve(model, word, tag)
        )
    row = model.vocabulary.index[word]
    result = Term.probability(f"P({word} | {name})", table.rows(np.array([row])).at(0, tag))
    links: tuple[tuple[str, Link], ...] = (("Show in B", ShowEntry("emission", row, tag)),)
    if not table.has_counts:
        return Explanation(result, notes=(GIVEN,), links=links)
    sentences = ShowSentences.of((word, None if _is_expected(model) else name))
    parts = [_count(model, f"{name}, {word}", table.weights.at(row, tag), sentences)]
    if table.added and result.value > -np.inf:
        parts.append(Term("k", table.added))
    notes = [EXPECTED] * _is_expected(model)
    if table.smoothing == "interpolation":
        notes.append(
            "Witten-Bell: the n in the denominator keeps a share for words not yet seen with this tag."
        )
    workings = smoothed_ratio(result, parts, _denominator(model, tag))
    formula = _EMISSION_FORMULAS[table.smoothing][0]
    return Explanation(result, formula, workings, tuple(notes), (("Show the sentences", sentences), *links))


def _explain_reserve(model: "Hmm", word: str | None, tag: int) -> Explanation:
    table = model.emissions
    result = Term.probability(f"P({word or UNKNOWN} | {model.tags[tag]})", table.unknown[tag])
    if not table.unknown[tag]:
        return Explanation(
            result, notes=("The model keeps no probability for words that it has never seen.",)
        )
    if not table.has_counts:
        return Explanation(result, notes=(GIVEN,))
    kept = Term("kept for unknown words", table.unknown[tag] * table.denominators[tag])
    note = "What smoothing keeps for all the words that the model has never seen, together."
    return Explanation(result, "", smoothed_ratio(result, [kept], _denominator(model, tag)), (note,))


def suffix_workings(model: "Hmm", word: str, tag: int) -> tuple[Working, ...]:
    name, guesser = model.tags[tag], model.guesser
    votes = (
        Term(f"rare words tagged {name}", guesser.rare_counts[tag]),
        Term("rare words", guesser.rare_counts.sum()),
    )
    guess = Term(f"share of {name}", guesser.prior[tag])
    workings = [Working("ratio", votes, guess, "Among all rare words")]
    for level in guesser.levels([word]):
        part = Term(
            f"{level.counts[0, tag]:.4g} tagged {name} + {level.weight:g} × share so far",
            level.counts[0, tag] + level.weight * guess.value,
        )
        whole = Term(
            f"{level.counts[0].sum():,.4g} in all + {level.weight:g}", level.counts[0].sum() + level.weight
        )
        guess = Term(f"share of {name}", level.guess[0, tag])
        workings.append(Working("ratio", (part, whole), guess, _level_title(word, level.depth)))
    return tuple(workings)


def _explain_guess(model: "Hmm", word: str, tag: int) -> Explanation:
    name, workings = model.tags[tag], suffix_workings(model, word, tag)
    guess = workings[-1].result
    assert guess is not None
    result = Term.probability(f"guess({word} | {name})", model.unknown_scores([word])[0, tag])
    note = (
        f"{quoted(word)} is not in the training text. It counts as seen once, shared among the tags as its "
        "spelling suggests. That is a score, not a probability: it does not sum to 1 over all possible words."
    )
    workings += smoothed_ratio(result, [guess], _denominator(model, tag))
    return Explanation(
        result, "share of the tag, by spelling / the tag's denominator in B", tuple(workings), (note,)
    )


def _level_title(word: str, depth: int) -> str:
    if depth < 0:
        return "The same word in another letter case"
    return (
        f"…that end in {quoted(word[-depth:].lower())}"
        if depth
        else f"Rare words {suffixes.SHAPES[suffixes.shape_of(word)]}"
    )
