"""Where a trigram HMM's transitions and emissions come from."""

import math
from dataclasses import replace
from functools import partial

from hmmstudio.core.explanation import (
    PRUNED,
    Explanation,
    ShowEntry,
    ShowSentences,
    Term,
    Working,
    smoothed_ratio,
)
from hmmstudio.core.features.fired import FiredFeatures
from hmmstudio.core.models.hmm import explanations as hmm_explanations
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.trigram import brants_explanations
from hmmstudio.core.models.trigram.speller import Speller
from hmmstudio.core.models.trigram.tables import TrigramTables
from hmmstudio.core.table import END, START


def from_bigrams(explanation: Explanation) -> Explanation:
    """An explanation by the bigram HMM, whose table A has another name here."""
    links = []
    for text, link in explanation.links:
        if isinstance(link, ShowEntry) and link.table == "transition":
            text = "Show in the bigram table"
            link = replace(link, table="bigram")
        links.append((text, link))
    return replace(explanation, links=tuple(links))


def count_term(model: TrigramTables, value: float, *tokens: tuple[str | None, int]) -> Term:
    """The count of a run of (word or None, tag). The boundary may stand at either end."""
    names = []
    boundary = START
    for word, tag in tokens:
        name = model.tag_name(tag, boundary)
        if word:
            name += f" {word}"
        names.append(name)
        if tag < len(model.tags) or len(names) == 2:  # no more than two starts stand before a sentence
            boundary = END
    label = f"C({', '.join(names)})"
    if not value:
        return Term(label, 0.0)
    if all(tag == len(model.tags) for _, tag in tokens):
        return Term(label, float(value), ShowSentences.of(start=True))
    return Term(label, float(value), ShowSentences.of_tags(model.tags, *tokens))


def bigram_term(model: TrigramTables, previous: int, tag: int) -> Term:
    """P(tag | previous tag)."""
    bigram_hmm = model.bigram_hmm

    def explain() -> Explanation:
        return from_bigrams(hmm_explanations.explain_transition(bigram_hmm, previous, tag))

    score = model.bigrams.log_weights[previous, tag]
    return replace(hmm_explanations.transition_term(bigram_hmm, previous, tag, score), link=explain)


def transition_term(model: TrigramTables, step: PathStep) -> Term:
    """P(tag | the two tags before it)."""
    tags = (step.history, step.previous, step.tag)
    term = Term.log(
        _transition_name(model, *tags), step.transition, partial(explain_transition, model, *tags)
    )
    return term.as_factor("transition", *tags)


def _transition_name(model: TrigramTables, history: int, previous: int, tag: int) -> str:
    pair = f"{model.tag_name(history, START)} {model.tag_name(previous, START)}"
    return f"P({model.tag_name(tag, END)} | {pair})"


def explain_transition(model: TrigramTables, history: int, previous: int, tag: int) -> Explanation:
    """One cell of A, as a mixture of the trigram counts and the bigram table."""
    row = int(model.context_rows[history, previous])
    result = Term.probability(_transition_name(model, history, previous, tag), model.probabilities[row, tag])
    fallback = bigram_term(model, previous, tag)
    pair = row - (len(model.tags) + 1)  # the rows of the pairs follow those of the bigrams
    if pair < 0:
        note = "The model has no counts for this pair of tags, so only the previous tag is used."
        return Explanation(result, workings=(Working("product", (fallback,), result),), notes=(note,))

    share = float(model.shares[pair])
    _, counts = model.trigrams.row(pair)
    part = count_term(model, model.trigrams.at(pair, tag), (None, history), (None, previous), (None, tag))
    whole = count_term(model, counts.sum(), (None, history), (None, previous))
    own = Term("from the trigram counts", share * part.value / whole.value)
    rest = Term("from the bigram table", (1 - share) * math.exp(fallback.value))
    workings = (
        Working("ratio", (Term("λ", share), part, whole), own),
        Working("product", (Term("1 − λ", 1 - share), fallback), rest),
        Working("sum", (own, rest), result),
    )
    rule = "λ comes from deleted interpolation."
    if model.bigrams.smoothing == "interpolation":
        rule = "Witten-Bell: λ is high where the pair is frequent and few different tags follow it."
    formula = "λ × C(two before, tag) / C(two before) + (1 − λ) × P(tag | previous tag)"
    links = (("Show in A", ShowEntry("transition", pair, tag)),)
    return Explanation(result, formula, workings, (rule,), links)


def emission_term(model: TrigramTables, step: PathStep) -> Term:
    """P(word | tag), or a score where the spelling has a say."""
    name = "score" if _spelling_weight(model, step.word) else "P"
    result = Term.log(f"{name}({model.word_name(step.word)} | {model.tags[step.tag]})", step.node)
    link = partial(_explain_emission, model, step.word, step.tag, result)
    return replace(result, link=link).as_factor("word", step.tag)


def _spelling_weight(model: TrigramTables, word: str) -> float:
    return float(model.spelling_weights(model.vocabulary.ids_of([word]))[0])


def _explain_emission(model: TrigramTables, word: str, tag: int, result: Term) -> Explanation:
    if result.value == -math.inf:
        unpruned, _ = model.unpruned().emission_rows([word])
        if unpruned.at(0, tag):
            return Explanation(result, notes=(PRUNED,))
    if _spelling_weight(model, word):
        return _explain_mixture(model, word, tag, result)
    return hmm_explanations.explain_emission(model.bigram_hmm, word, tag)


def _explain_mixture(model: TrigramTables, word: str, tag: int, result: Term) -> Explanation:
    """A rare or unknown word: its counts, if any, and its spelling."""
    count = 0.0
    standing = "not in"
    if word in model.vocabulary.index:
        count = model.lexicon.at(model.vocabulary.index[word], tag)
        standing = "rare in"
    guesses = model.guess([word])
    guess = Term(f"P({model.tags[tag]} | spelling)", float(guesses.values[0, guesses.tags == tag].sum()))
    guess = replace(guess, link=partial(_explain_spelling, model, word, tag, guess))
    weight = Term("weight of the spelling", _spelling_weight(model, word))
    lent = Term("from the spelling", weight.value * guess.value)
    total = count_term(model, model.bigram_hmm.emissions.denominators[tag], (None, tag))
    workings = (
        Working("product", (weight, guess), lent),
        *smoothed_ratio(result, [count_term(model, count, (word, tag)), lent], [total]),
    )
    note = (
        f"The word is {standing} the training text, so its spelling has a say. "
        "The result is a score, not a probability."
    )
    return Explanation(result, "(C(tag, word) + weight × P(tag | spelling)) / C(tag)", workings, (note,))


def _explain_spelling(model: TrigramTables, word: str, tag: int, result: Term) -> Explanation:
    if model.brants_suffixes:
        return brants_explanations.explain_guess(model.brants_guesser, word, tag, model.tags[tag], result)
    if model.speller is not None:
        return _explain_speller(model, model.speller, word, tag, result)
    _, workings = hmm_explanations.suffix_workings(model.bigram_hmm, word, tag)
    return Explanation(result, workings=workings)


def _explain_speller(
    model: TrigramTables, speller: Speller, word: str, tag: int, result: Term
) -> Explanation:
    open_tags = speller.open_tags.tolist()
    if tag not in open_tags:
        note = f"Hardly any rare word has the tag {model.tags[tag]}, so it is never guessed."
        return Explanation(result, notes=(note,))
    described = model.relatives.described([word])
    (features,) = speller.index.features(described)
    fired = FiredFeatures.of(speller.index, speller.weights, features).with_vectors(
        speller.vectors, described, 0
    )
    names = tuple(model.tags[each] for each in open_tags)
    _, workings = fired.weighed(names, open_tags.index(tag), result.label)
    note = "The weights were learned from the rare words of the training text."
    return Explanation(result, "exp(sum of the weights) / Z", workings, (note,))
