"""Where the numbers of an evaluation come from."""

from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.models.explanation import Explanation, Term, Working


def _share(name: str, part: Term, whole: Term, title: str) -> tuple[Working, ...]:
    return (
        (Working("ratio", (part, whole), Term(name, part.value / whole.value), title),) if whole.value else ()
    )


def _totals(confusion: Confusion, row: int, column: int) -> tuple[Term, Term]:
    return (
        Term(f"all with gold tag {confusion.labels[row]}", confusion.counts[row].sum()),
        Term(f"all tagged {confusion.labels[column]}", confusion.counts[:, column].sum()),
    )


def explain_confusion(confusion: Confusion, row: int, column: int) -> Explanation:
    count = Term(
        f"gold {confusion.labels[row]}, tagged {confusion.labels[column]}", confusion.counts[row, column]
    )
    gold, tagged = _totals(confusion, row, column)
    names = ("recall", "precision") if row == column else ("row share", "column share")
    return Explanation(
        count,
        "tokens",
        (
            *_share(names[0], count, gold, names[0].capitalize()),
            *_share(names[1], count, tagged, names[1].capitalize()),
        ),
    )


def explain_scores(confusion: Confusion, tag: int, beta: float) -> Explanation:
    name = confusion.labels[tag]
    right, (gold, tagged) = (
        Term(f"rightly tagged {name}", confusion.counts[tag, tag]),
        _totals(confusion, tag, tag),
    )
    result = Term(f"F{beta:g} of {name}", float(confusion.scores(beta).f[tag]))
    parts = (
        Term("(1 + β²) × right", (1 + beta**2) * right.value),
        Term("β² × gold + tagged", beta**2 * gold.value + tagged.value),
    )
    workings = (
        *_share("precision", right, tagged, "Precision"),
        *_share("recall", right, gold, "Recall"),
        *_share(f"F{beta:g}", *parts, "Both together"),
    )
    notes = [f"Precision is undefined: nothing was tagged {name}."] * (not tagged.value) + [
        f"Recall is undefined: no gold tag is {name}."
    ] * (not gold.value)
    return Explanation(
        result, "(1 + β²) × precision × recall / (β² × precision + recall)", workings, tuple(notes)
    )
