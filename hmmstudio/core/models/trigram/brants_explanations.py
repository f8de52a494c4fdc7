"""Where a guess of TnT's suffix model comes from."""

from hmmstudio.core.explanation import Explanation, ShowSentences, Term, Working
from hmmstudio.core.models.trigram.brants import LONGEST_SUFFIX, RARE, BrantsGuesser, is_capitalised
from hmmstudio.core.notation import number, quoted

_FORMULA = "(C(tag, suffix) / C(suffix) + θ × P(tag | suffix one letter shorter)) / (1 + θ)"


def explain_guess(guesser: BrantsGuesser, word: str, tag: int, name: str, result: Term) -> Explanation:
    """P(tag | spelling), one letter of suffix at a time. `name` is the tag's."""
    guess = Term(f"P({name})", guesser.prior[tag])
    tagged = Term(f"C({name})", guesser.tag_counts[tag], ShowSentences.of((None, name)))
    tokens = Term("tokens", guesser.tag_counts.sum())
    workings = [Working("ratio", (tagged, tokens), guess, "In the whole training text")]
    theta = Term("θ", guesser.theta)
    for level in guesser.levels(word):
        suffix = word[-level.depth :]
        part = Term(f"C({name}, -{suffix})", level.counts[tag])
        whole = Term(f"C(-{suffix})", level.counts.sum())
        observed = Term(f"share of {name}", part.value / whole.value)
        workings.append(Working("ratio", (part, whole), observed, f"Rare words that end in {quoted(suffix)}"))
        mixed = Term(f"that share + θ × {guess.label}", observed.value + theta.value * guess.value)
        guess = Term(f"P({name} | -{suffix})", level.guess[tag])
        workings.append(Working("ratio", (mixed, Term("1 + θ", 1 + theta.value)), guess))
    letter_case = "with" if is_capitalised(word) else "without"
    notes = (
        f"Brants's suffix model counts the tokens of words seen at most {RARE} times, here those {letter_case} "
        f"a capital first. It stops at the longest suffix that they share, up to {LONGEST_SUFFIX} letters.",
        f"θ = {number(theta.value, 5)} is the standard deviation of the tags' probabilities in the training text.",
    )
    return Explanation(result, _FORMULA, tuple(workings), notes)
