"""The columns of a CoNLL-U file that were not parsed when it was read. Each is fetched when it is wanted."""

import re
from collections.abc import Iterator, Sequence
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


def _treebank_texts(corpus: Corpus) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each CoNLL-U file's text, and the names of its columns."""
    for source in corpus.report.sources:
        if source.original is not None and is_treebank(source):
            text = source.original.text().replace("\r", "\n")
            yield "\n" + text, Treebank(text[:2000].splitlines()).columns


def _cell_pattern(place: int, width: int) -> re.Pattern[str]:
    """Finds the cell at this place in the rows that fill it."""
    cell = r"[^\t\n]*+"
    before = rf"(?:{cell}\t){{{place}}}"
    after = rf"(?:\t{cell}){{{width - place - 1}}}"
    return re.compile(rf"\n(?!#){before}(?!{EMPTY}?(?![^\t\n]))({cell}){after}(?![^\n])")


def filled_columns(corpus: Corpus) -> list[str]:
    """The columns of its CoNLL-U files that hold anything, beside the words and their numbers."""
    filled: dict[str, bool] = {}
    for text, columns in _treebank_texts(corpus):
        for place, name in enumerate(columns):
            if name not in ("id", "form") and not filled.get(name):
                filled[name] = _cell_pattern(place, len(columns)).search(text) is not None
    return [name for name, is_filled in filled.items() if is_filled]


def _features(corpus: Corpus) -> set[str]:
    cells: set[str] = set()
    for text, columns in _treebank_texts(corpus):
        if "feats" in columns:
            cells.update(_cell_pattern(columns.index("feats"), len(columns)).findall(text))
    return {name for feats in cells for name in features_of(feats)}


def tag_columns(corpus: Corpus) -> list[str]:
    """All that can be the tag column: those that are loaded, the other kept ones, then each feature."""
    features = [FEATURE_PREFIX + name for name in sorted(_features(corpus))]
    names = [*corpus.columns, *filled_columns(corpus), *features]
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
