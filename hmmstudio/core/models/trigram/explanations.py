"""Where the numbers of a trigram HMM come from."""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.explanation import (
    Explanation,
    ShowEntry,
    ShowSentences,
    Term,
    Working,
    smoothed_ratio,
)
from hmmstudio.core.models.hmm import explanations as hmm_explanations
from hmmstudio.core.models.loglinear.explanations import PRUNED, fired, weighed
from hmmstudio.core.models.trigram import brants_explanations
from hmmstudio.core.models.trigram.lexical_context import entries_of
from hmmstudio.core.table import END, START

if TYPE_CHECKING:
    from hmmstudio.core.models.trigram.model import TrigramHmm


def from_bigrams(explanation: Explanation) -> Explanation:
    """Here the bigram table has another name."""
    links = tuple(
        ("Show in the bigram table", replace(link, table="bigram"))
        if isinstance(link, ShowEntry) and link.table == "transition"
        else (text, link)
        for text, link in explanation.links
    )
    return replace(explanation, links=links)


def _count(model: "TrigramHmm", value: float, *tokens: tuple[str | None, int]) -> Term:
    """The count of a run of tags, some with their words. The boundary may stand at either end."""
    size, last = len(model.tags), len(tokens) - 1
    names = [
        model.tag_name(tag, END if n == last and n else START) + (f" {word}" if word else "")
        for n, (word, tag) in enumerate(tokens)
    ]
    inner = [(word, model.tags[tag]) for word, tag in tokens if tag < size]
    link = ShowSentences.of(*inner, start=tokens[0][1] == size, end=bool(inner) and tokens[-1][1] == size)
    return Term(f"C({', '.join(names)})", float(value), link if value else None)


def _bigram(model: "TrigramHmm", previous: int, tag: int) -> Term:
    term = hmm_explanations.transition_term(
        model.bigram_hmm, previous, tag, model.bigrams.log_weights[previous, tag]
    )
    return replace(
        term, link=lambda: from_bigrams(hmm_explanations.explain_transition(model.bigram_hmm, previous, tag))
    )


def _transition_name(model: "TrigramHmm", history: int, previous: int, tag: int) -> str:
    return (
        f"P({model.tag_name(tag, END)} | {model.tag_name(history, START)} {model.tag_name(previous, START)})"
    )


def explain_transition(model: "TrigramHmm", history: int, previous: int, tag: int) -> Explanation:
    row, fallback = int(model.context_rows[history, previous]), _bigram(model, previous, tag)
    result = Term.probability(_transition_name(model, history, previous, tag), model.probabilities[row, tag])
    if (row := row - len(model.tags) - 1) < 0:
        note = "The model has no counts for this pair of tags, so only the previous tag is used."
        return Explanation(result, workings=(Working("product", (fallback,), result),), notes=(note,))
    share, pair = float(model.shares[row]), ((None, history), (None, previous))
    part, whole = (
        _count(model, model.trigrams.at(row, tag), *pair, (None, tag)),
        _count(model, model.trigrams.row(row)[1].sum(), *pair),
    )
    whole = (
        replace(whole, label=whole.label.replace(", end)", ", start)"))
        if previous == len(model.tags)
        else whole
    )
    own = Term("from the trigram counts", share * part.value / whole.value)
    rest = Term("from the bigram table", (1 - share) * math.exp(fallback.value))
    workings = (
        Working("ratio", (Term("λ", share), part, whole), own),
        Working("product", (Term("1 − λ", 1 - share), fallback), rest),
        Working("sum", (own, rest), result),
    )
    rule = (
        "λ comes from deleted interpolation."
        if model.bigrams.smoothing != "interpolation"
        else "Witten-Bell: λ is high where the pair is frequent and few different tags follow it."
    )
    formula = "λ × C(two before, tag) / C(two before) + (1 − λ) × P(tag | previous tag)"
    return Explanation(
        result, formula, workings, (rule,), (("Show in A", ShowEntry("transition", row, tag)),)
    )


def _explain_spelling(model: "TrigramHmm", word: str, tag: int, result: Term) -> Explanation:
    if model.brants_suffixes:
        return brants_explanations.explain_guess(model.brants_guesser, word, tag, model.tags[tag], result)
    if (speller := model.speller) is None:
        return Explanation(result, workings=hmm_explanations.suffix_workings(model.bigram_hmm, word, tag))
    if tag not in speller.open_tags:
        return Explanation(
            result, notes=(f"Hardly any rare word has the tag {model.tags[tag]}, so it is never guessed.",)
        )
    names, table = fired(
        speller.index, speller.weights, speller.index.features(model.relatives.described([word]))[0]
    )
    tags, place = tuple(model.tags[each] for each in speller.open_tags), speller.open_tags.tolist().index(tag)
    note = "The weights were learned from the rare words of the training text."
    return Explanation(
        result, "exp(sum of the weights) / Z", weighed(names, table, tags, place, result.label)[1], (note,)
    )


def _emission_term(model: "TrigramHmm", word: str, tag: int, score: float) -> Term:
    guessed = model.spelling_weights(np.array([model.vocabulary.index.get(word, -1)]))[0]
    name = f"{'score' if guessed else 'P'}({word} | {model.tags[tag]})"
    return Term.log(name, score, partial(_explain_emission, model, word, tag, Term.log(name, score)))


def _explain_emission(model: "TrigramHmm", word: str, tag: int, result: Term) -> Explanation:
    row = model.vocabulary.index.get(word, -1)
    weight, count = (
        float(model.spelling_weights(np.array([row]))[0]),
        model.lexicon.at(row, tag) if row >= 0 else 0.0,
    )
    if result.value == -math.inf and model.unpruned().emission_rows([word])[0].at(0, tag):
        return Explanation(result, notes=(PRUNED,))
    if not weight:
        return hmm_explanations.explain_emission(model.bigram_hmm, word, tag)
    guesses, tags = model.guess([word])
    guess = Term(f"P({model.tags[tag]} | spelling)", float(guesses[0, tags == tag].sum()))
    guess = replace(guess, link=partial(_explain_spelling, model, word, tag, guess))
    lent = Term("from the spelling", weight * guess.value)
    total = _count(model, model.bigram_hmm.emissions.denominators[tag], (None, tag))
    workings = (
        Working("product", (Term("weight of the spelling", weight), guess), lent),
        *smoothed_ratio(result, [_count(model, count, (word, tag)), lent], [total]),
    )
    note = f"The word is {'rare in' if row >= 0 else 'not in'} the training text, so its spelling has a say. "
    note += "The result is a score, not a probability."
    return Explanation(result, "(C(tag, word) + weight × P(tag | spelling)) / C(tag)", workings, (note,))


def _entry(model: "TrigramHmm", word: str, tag: int) -> int:
    return int(
        entries_of(model.lexicon, np.array([model.vocabulary.index.get(word, -1)]), np.array([tag]))[0]
    )


def _previous_tag(model: "TrigramHmm", word: str, previous: int, tag: int, plain: Term) -> Explanation:
    assert model.context is not None
    entry, (counts, m) = _entry(model, word, tag), (table[previous, tag] for table in model.context.pairs)
    seen = model.context.before.at(entry, previous) if entry >= 0 else 0.0
    kept = Term("m × the word's own", m * math.exp(plain.value))
    result = Term.probability(
        f"{plain.label[:-1]}, after {model.tag_name(previous, START)})", (seen + kept.value) / (counts + m)
    )
    parts = [_count(model, seen, (None, previous), (word, tag)), kept]
    wholes = [_count(model, counts, (None, previous), (None, tag)), Term("m", m)]
    note = "m grows with the number of different words seen after this pair of tags."
    workings = Working("product", (Term("m", m), plain), kept), *smoothed_ratio(result, parts, wholes)
    return Explanation(
        result,
        "(C(previous tag, tag word) + m × P(word | tag)) / (C(previous tag, tag) + m)",
        workings,
        (note,),
    )


def _previous_word(model: "TrigramHmm", word: str, previous: int, tag: int, entry: int) -> Explanation:
    context, usual = model.context, _bigram(model, previous, tag)
    assert context is not None
    n, seen, total = float(context.n(entry)), context.after.at(entry, tag), model.lexicon.values[entry]
    kept = Term("n × the usual chance", n * math.exp(usual.value))
    own = Term.probability(
        f"P({model.tag_name(tag, END)} | {model.tags[previous]} {word})", (seen + kept.value) / (total + n)
    )
    lift = Term.log(
        "how much likelier after this word", own.value - usual.value if usual.value > -math.inf else 0.0
    )
    result = Term.log(f"lift({model.tag_name(tag, END)} after {word})", context.damping * lift.value)
    workings = (
        *smoothed_ratio(
            own,
            [_count(model, seen, (word, previous), (None, tag)), kept],
            [_count(model, total, (word, previous)), Term("n", n)],
        ),
        Working("ratio", (own, usual), lift),
        Working("exp", (Term(f"{context.damping:g} × its natural log", result.value),), result, "Damped"),
    )
    note = (
        "The two previous tags already say much of this, so it is damped. It is a score, not a probability."
    )
    return Explanation(
        result,
        f"(P(tag | previous tag and word) / P(tag | previous tag)) ^ {context.damping:g}",
        workings,
        (note,),
    )


def _linked(explanation: Explanation) -> Term:
    return replace(explanation.result, link=lambda: explanation)


def step_terms(
    model: "TrigramHmm", text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats
) -> list[Term]:
    """The transition, the lift from the previous word if there is one, and the emission."""
    _, previous, tag = tags
    context = model.context
    transition = Term.log(
        _transition_name(model, *tags), scores[0], partial(explain_transition, model, *tags)
    )
    terms = [transition.as_factor("transition", *tags)]
    if context is not None and len(context.after.values) and t and previous < len(model.tags):
        word = text.words.values(t - 1, t)[0]
        entry = _entry(model, word, previous)
        if entry >= 0:
            lift = _linked(_previous_word(model, word, previous, tag, entry))
            terms.append(lift.as_factor("previous word", previous, tag))
    if t < text.tokens:
        word = text.words.values(t, t + 1)[0]
        emission = _emission_term(model, word, tag, scores[1]).as_factor("word", tag)
        if context is not None and context.pairs[0][previous, tag] and scores[1] > -np.inf:
            emission = _linked(_previous_tag(model, word, previous, tag, emission))
            emission = emission.as_factor("word", previous, tag)
        terms.append(emission)
    return terms
