"""The columns of a CoNLL-U file that were not parsed when it was read. Each is fetched when it is wanted."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.treebank import (
    EMPTY,
    FEATURE_PREFIX,
    GUESSED,
    NO_FEATURE,
    STANDARD_COLUMNS,
    Treebank,
    features_of,
    is_feature,
    is_treebank,
    treebank_sentences,
)
from hmmstudio.core.errors import FileError


def _values_by_column(corpus: Corpus) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for source in corpus.report.sources:
        if source.original is None or not is_treebank(source):
            continue
        text = source.original.text()
        columns = Treebank(text[:2000].splitlines()).columns
        rows = (line.split("\t") for line in re.split("[\r\n]+", text) if not line.startswith("#"))
        full_rows = [row for row in rows if len(row) == len(columns)]
        for place, name in enumerate(columns):
            if name not in ("id", "form"):
                values.setdefault(name, set()).update(row[place] for row in full_rows)
    return {name: found for name, found in values.items() if not found <= {"", EMPTY}}


def filled_columns(corpus: Corpus) -> list[str]:
    """The columns of its CoNLL-U files that hold anything, beside the words and their numbers."""
    return list(_values_by_column(corpus))


def tag_columns(corpus: Corpus) -> list[str]:
    """All that can be the tag column: those that are loaded, the other kept ones, then each feature."""
    values = _values_by_column(corpus)
    features = {name for feats in values.get("feats", ()) for name in features_of(feats)}
    names = [*corpus.columns, *values, *(FEATURE_PREFIX + name for name in sorted(features))]
    return list(dict.fromkeys(names))


def feature_named(wanted: str, texts: Sequence[str]) -> str | None:
    """`case` or `feats:Case` as the column `feats:Case`, spelled as in the files. None if it is no feature."""
    name = wanted.strip()
    if is_feature(name.casefold()):
        name = name[len(FEATURE_PREFIX) :]
    elif name.isdigit() or name.casefold() in STANDARD_COLUMNS:
        return None
    pattern = re.compile(rf"[\t| ]({re.escape(name)})=", re.IGNORECASE)
    for text in texts:
        if found := pattern.search(text):
            return FEATURE_PREFIX + found[1]
    if is_feature(wanted):
        return wanted
    return None


def with_column(corpus: Corpus, name: str) -> Corpus:
    """The corpus with this among its `columns`. Raises FileError if its files do not have it."""
    if name in corpus.columns:
        return corpus
    column = Column.of(_fetched(corpus, name))
    if is_feature(name) and column.labels == (NO_FEATURE,):
        known = ", ".join(filter(is_feature, tag_columns(corpus))) or "none"
        raise FileError(corpus.name, f"no word has the feature {name!r}; there are: {known}")
    return replace(corpus, columns={**corpus.columns, name: column})


def without_guesses(corpus: Corpus) -> Corpus:
    """The corpus with `_` in place of each tag that its CoNLL-U files mark as a guess."""
    columns = {name: column.values() for name, column in corpus.columns.items()}
    for start, (treebank, word_lines) in zip(
        corpus.offsets.tolist(), treebank_sentences(corpus), strict=False
    ):
        for token, number in enumerate(word_lines, start):
            if treebank is not None and GUESSED in treebank.lines[number - 1]:
                for name in filter(treebank.has, columns):
                    columns[name][token] = treebank.value(number, name)
    return replace(corpus, columns={name: Column.of(values) for name, values in columns.items()})


def _fetched(corpus: Corpus, name: str) -> list[str]:
    values: list[str] = []
    for treebank, word_lines in treebank_sentences(corpus):
        if treebank is None or not treebank.has(name):
            raise FileError(corpus.name, f"there is no column {name!r}")
        values += [treebank.value(number, name) for number in word_lines]
    return values
