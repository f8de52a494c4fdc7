"""Where the factors for the previous tag and the previous word come from."""

import math
from dataclasses import replace

import numpy as np

from hmmstudio.core.explanation import Explanation, Term, Working, smoothed_ratio
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.trigram.explanations import bigram_term, count_term
from hmmstudio.core.models.trigram.lexical_context import LexicalContext, entries_of
from hmmstudio.core.models.trigram.tables import TrigramTables
from hmmstudio.core.table import END, START


def after_previous_tag(model: TrigramTables, step: PathStep, plain: Term) -> Term:
    """P(word | previous tag, tag) where the model has it, and otherwise `plain`, which is P(word | tag)."""
    context = model.context
    if context is None or not context.pairs.counts[step.previous, step.tag] or step.node == -math.inf:
        return plain
    explanation = _explain_previous_tag(model, context, step, plain)
    return _linked(explanation).as_factor("word", step.previous, step.tag)


def previous_word_term(model: TrigramTables, step: PathStep) -> Term | None:
    """The lift that the previous word gives the tag, if that word was seen with its own tag."""
    context = model.context
    if context is None or not len(context.after.values) or step.t == 0 or step.previous == len(model.tags):
        return None
    entry = _entry(model, step.previous_word, step.previous)
    if entry < 0:
        return None
    explanation = _explain_previous_word(model, context, step, entry)
    return _linked(explanation).as_factor("previous word", step.previous, step.tag)


def _entry(model: TrigramTables, word: str, tag: int) -> int:
    return int(entries_of(model.lexicon, model.vocabulary.ids_of([word]), np.array([tag]))[0])


def _linked(explanation: Explanation) -> Term:
    return replace(explanation.result, link=lambda: explanation)


def _explain_previous_tag(
    model: TrigramTables, context: LexicalContext, step: PathStep, plain: Term
) -> Explanation:
    total = context.pairs.counts[step.previous, step.tag]
    m = Term("m", context.pairs.m[step.previous, step.tag])
    entry = _entry(model, step.word, step.tag)
    seen = 0.0
    if entry >= 0:
        seen = context.before.at(entry, step.previous)
    kept = Term("m × the word's own", m.value * math.exp(plain.value))
    label = f"{plain.label.removesuffix(')')}, after {model.tag_name(step.previous, START)})"
    result = Term.probability(label, (seen + kept.value) / (total + m.value))
    parts = [count_term(model, seen, (None, step.previous), (step.word, step.tag)), kept]
    wholes = [count_term(model, total, (None, step.previous), (None, step.tag)), m]
    workings = (Working("product", (m, plain), kept), *smoothed_ratio(result, parts, wholes))
    formula = "(C(previous tag, tag word) + m × P(word | tag)) / (C(previous tag, tag) + m)"
    note = "m grows with the number of different words seen after this pair of tags."
    return Explanation(result, formula, workings, (note,))


def _explain_previous_word(
    model: TrigramTables, context: LexicalContext, step: PathStep, entry: int
) -> Explanation:
    word = step.previous_word
    name = model.tag_name(step.tag, END)
    usual = bigram_term(model, step.previous, step.tag)
    n = Term("n", float(context.n(entry)))
    seen = count_term(model, context.after.at(entry, step.tag), (word, step.previous), (None, step.tag))
    total = count_term(model, model.lexicon.values[entry], (word, step.previous))
    kept = Term("n × the usual chance", n.value * math.exp(usual.value))
    own = Term.probability(
        f"P({name} | {model.tags[step.previous]} {word})", (seen.value + kept.value) / (total.value + n.value)
    )
    log_lift = 0.0
    if usual.value > -math.inf:
        log_lift = own.value - usual.value
    result = Term.log(f"lift({name} after {word})", context.damping * log_lift)
    workings = (
        *smoothed_ratio(own, [seen, kept], [total, n]),
        Working("ratio", (own, usual), Term.log("how much likelier after this word", log_lift)),
        Working("exp", (Term(f"{context.damping:g} × its natural log", result.value),), result, "Damped"),
    )
    formula = f"(P(tag | previous tag and word) / P(tag | previous tag)) ^ {context.damping:g}"
    note = (
        "The two previous tags already say much of this, so it is damped. It is a score, not a probability."
    )
    return Explanation(result, formula, workings, (note,))
