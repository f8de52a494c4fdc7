"""Where the numbers of an evaluation come from."""

from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.explanation import Explanation, Term, Working, fraction


def _share(name: str, part: Term, whole: Term, title: str) -> list[Working]:
    """part / whole, or nothing where that is undefined."""
    if not whole.value:
        return []
    return [Working("ratio", (part, whole), Term(name, part.value / whole.value), title)]


def _all_gold(confusion: Confusion, tag: int) -> Term:
    return Term(f"all with gold tag {confusion.labels[tag]}", confusion.counts[tag].sum())


def _all_tagged(confusion: Confusion, tag: int) -> Term:
    return Term(f"all tagged {confusion.labels[tag]}", confusion.counts[:, tag].sum())


def explain_confusion(confusion: Confusion, row: int, column: int) -> Explanation:
    """A cell's count, as a share of its row and of its column."""
    label = f"gold {confusion.labels[row]}, tagged {confusion.labels[column]}"
    count = Term(label, confusion.counts[row, column])
    of_row = "row share"
    of_column = "column share"
    if row == column:
        of_row = "recall"
        of_column = "precision"
    workings = _share(of_row, count, _all_gold(confusion, row), of_row.capitalize())
    workings += _share(of_column, count, _all_tagged(confusion, column), of_column.capitalize())
    return Explanation(count, "tokens", tuple(workings))


def explain_scores(confusion: Confusion, tag: int, beta: float) -> Explanation:
    """A tag's precision, recall and F."""
    name = confusion.labels[tag]
    right = Term(f"rightly tagged {name}", confusion.counts[tag, tag])
    gold = _all_gold(confusion, tag)
    tagged = _all_tagged(confusion, tag)
    numerator = Term("(1 + β²) × right", (1 + beta**2) * right.value)
    denominator = Term("β² × gold + tagged", beta**2 * gold.value + tagged.value)
    workings = _share("precision", right, tagged, "Precision")
    workings += _share("recall", right, gold, "Recall")
    workings += _share(f"F{beta:g}", numerator, denominator, "Both together")

    notes = []
    if not tagged.value:
        notes.append(f"Precision is undefined: nothing was tagged {name}.")
    if not gold.value:
        notes.append(f"Recall is undefined: no gold tag is {name}.")
    result = Term(f"F{beta:g} of {name}", float(confusion.scores(beta).f[tag]))
    formula = fraction(r"(1 + \beta^2) \, P \, R", r"\beta^2 P + R") + "\nP is precision, and R recall"
    return Explanation(result, formula, tuple(workings), tuple(notes))
