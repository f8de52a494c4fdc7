"""Cuts a table into cells, as a spreadsheet, a program or a person printed it."""

import csv
import re

Grid = list[list[str]]

_RULE = re.compile(r"[-=+|:_\s]*[-=_]{3}[-=+|:_\s]*|\\(hline|toprule|midrule|bottomrule|begin|end)\b.*")
_WRAPPED_NUMBER = re.compile(r"(?:np\.float\d+|Decimal|tensor)\('?([^()\[\]']*)'?\)")
_INNERMOST_LIST = re.compile(r"""(?:["']?([^\s"',{\[\]]+)["']?\s*[:=]?[ \t]*)?\[([^\[\]]*)\]""")
_INNERMOST_DICTIONARY = re.compile(r"\{([^{}]*)\}")
_NAMED_VALUE = re.compile(
    r"""["']?([^\s"':=,]+|[,:])["']?\s*[:=]\s*([-−+]?(?:[\d.]+(?:[eE][-+]?\d+)?|inf))"""
)
_DECIMAL_COMMA = re.compile(r"[-−]?\d+,\d+(?:[eE][-+]?\d+)?")
_TOKEN = re.compile(r"\S+")


def grid_of(text: str) -> Grid:
    """Rows of cells, without rules and empty lines. The rows need not be of one length."""
    text = _WRAPPED_NUMBER.sub(r"\1", text.replace("\r", ""))
    if re.search(r"\[[-+\s]*(\d|\.\d|inf)[^\[\]]*[\s,][^\[\]]*\]", text):
        return _lists(text)
    lines = [line for line in text.split("\n") if line.strip() and not _RULE.fullmatch(line.strip())]
    if "{" in text and "&" not in text:
        return _named_values(_INNERMOST_DICTIONARY.findall(text))
    counts = [len(_NAMED_VALUE.findall(line)) for line in lines]
    if lines and min(counts) > 0 and max(counts) > 1 and "\t" not in text:
        return _named_values(lines)
    return _delimited(lines)


def _lists(text: str) -> Grid:
    """Python's or numpy's lists, each perhaps after its name. A long one may run over several lines."""
    rows = []
    for name, values in _INNERMOST_LIST.findall(text):
        cells = values.replace(",", " ").replace("'", " ").split()
        if name and not name.endswith("("):
            cells.insert(0, name.rstrip(":="))
        rows.append(cells)
    return rows


def _named_values(records: list[str]) -> Grid:
    """A record such as `C: 0.1, H: 0.2` for each row. The names become the header."""
    rows = [dict(_NAMED_VALUE.findall(record)) for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [names, *([row.get(name, "") for name in names] for row in rows)]


def _delimited(lines: list[str]) -> Grid:
    delimiter = _delimiter(lines)
    if delimiter is None:
        return _spaced(lines)
    if delimiter == "|":
        lines = [line.strip().removeprefix("|").removesuffix("|") for line in lines]
    if delimiter == "&":
        lines = [line.replace("$", "").strip().removesuffix("\\\\") for line in lines]
    quoting: int = csv.QUOTE_NONE
    if delimiter in ",;":
        quoting = csv.QUOTE_MINIMAL
    rows = csv.reader([line[:100_000] for line in lines], delimiter=delimiter, quoting=quoting)  # type: ignore[arg-type]
    return [[cell.strip() for cell in row] for row in rows]


def _delimiter(lines: list[str]) -> str | None:
    """The mark that most lines have. None for spaces."""
    for mark in "\t|&;,":
        if 2 * sum(mark in line for line in lines) > len(lines):
            if mark == "," and _has_decimal_commas(lines):
                return None
            return mark
    return None


def _has_decimal_commas(lines: list[str]) -> bool:
    tokens = [token for line in lines if len(line.split()) > 1 for token in line.split() if "," in token]
    return bool(tokens) and all(map(_DECIMAL_COMMA.fullmatch, tokens))


def _spaced(lines: list[str]) -> Grid:
    """Where the cells stand under one another, their places show which are blank."""
    plain = [line.split() for line in lines]
    if len({len(row) for row in plain}) <= 1:
        return plain
    width = max(map(len, lines))
    ink = [" "] * width
    for line in lines:
        for token in _TOKEN.finditer(line):
            ink[token.start() : token.end()] = "#" * len(token.group())
    columns = [found.span() for found in _TOKEN.finditer("".join(ink))]
    aligned = [[line[start:stop].strip() for start, stop in columns] for line in lines]
    if any(" " in cell for row in aligned for cell in row):
        return plain
    return aligned
