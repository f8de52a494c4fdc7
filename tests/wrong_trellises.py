"""Trellises as students make them: plain loops over A and B, with one mistake built in."""

import math

MISTAKES = (
    "SUM_FOR_MAX", "MAX_FOR_SUM", "TRANSPOSED", "NO_EMISSION", "EARLIER_EMISSION", "NO_START", "NO_END", "GREEDY",
    "MIXED_BASES", "EARLY_ROUNDING",
)  # fmt: skip


def trellis(model, words, view, mistake=None, carry=float):
    """A column of probabilities for each word, and the final value. `carry` rounds each cell before it is used."""
    tags = range(len(model.tags))
    table = model.transitions.probabilities.tolist()
    emissions = model.emissions.rows().dense().tolist()
    combine = max if (view == "viterbi") != (mistake in ("SUM_FOR_MAX", "MAX_FOR_SUM")) else sum
    if mistake == "EARLY_ROUNDING":
        carry = lambda value: round(value, 2)  # noqa: E731

    def a(i, j):
        return table[j][i] if mistake == "TRANSPOSED" else table[i][j]

    def b(j, t):
        word = words[max(t - 1, 0) if mistake == "EARLIER_EMISSION" else t]
        value = emissions[model.vocabulary.index[word]][j]
        if mistake == "MIXED_BASES":  # log10 B among natural logs
            return value ** (1 / math.log(10))
        return 1 if mistake == "NO_EMISSION" else value

    start = [1 if mistake == "NO_START" else table[-1][j] for j in tags]
    end = [table[i][-1] if model.has_end and mistake != "NO_END" else 1 for i in tags]
    if view == "backward":
        columns = [[carry(each) for each in end]]
        for t in range(len(words) - 1, 0, -1):
            columns.insert(0, [carry(combine(a(i, j) * b(j, t) * columns[0][j] for j in tags)) for i in tags])
        return columns, carry(combine(start[j] * b(j, 0) * columns[0][j] for j in tags))
    columns = [[carry(start[j] * b(j, 0)) for j in tags]]
    for t in range(1, len(words)):
        before = columns[-1]
        sources = [before.index(max(before))] if mistake == "GREEDY" else tags
        columns.append([carry(combine(before[i] * a(i, j) * b(j, t) for i in sources)) for j in tags])
    return columns, carry(combine(columns[-1][i] * end[i] for i in tags))


def printed(model, words, columns, total=None, base=None, style=".4g"):
    """With the tags down, as a spreadsheet copies it."""

    def number(value):
        if base is not None:
            value = math.log(value, base) if value else -math.inf
        return format(value, style)

    lines = ["\t".join(["", *words])]
    lines += [
        "\t".join([tag, *(number(column[j]) for column in columns)]) for j, tag in enumerate(model.tags)
    ]
    if total is not None:
        lines.append(f"total\t{number(total)}")
    return "\n".join(lines)
