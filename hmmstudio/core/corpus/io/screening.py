"""Chooses the tag column, and sets aside the sentences that cannot be used with it."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import UNTAGGED, Corpus
from hmmstudio.core.corpus.limits import MAX_PROBLEMS, MAX_TAGS
from hmmstudio.core.corpus.report import Problem
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import plural, quoted

_SPREADSHEETS = ("csv", "xlsx")
_MOST_SLIPS = 2  # so few empty cells, or so small a share of them, are taken for slips
_MOST_SLIPS_SHARE = 0.05


def is_blank(column: Column) -> bool:
    return set(column.labels) <= {"", UNTAGGED}


def without_malformed(corpus: Corpus, problems: dict[int, Problem]) -> Corpus:
    return _set_aside(corpus, _positions_of(corpus.words, ""), list(problems.values()))


def choose_tags(corpus: Corpus, column: str | None) -> Corpus:
    """`corpus` is as it was loaded, before any column was chosen."""
    if column is None:
        return corpus
    if _is_unfinished_sheet(corpus, column):
        corpus = _with_blanks_untagged(corpus, column)
    if is_blank(corpus.columns[column]) and not _awaits_labels(corpus, column):
        raise FileError(corpus.name, f"the column {column!r} holds no tags; choose another")
    missing = _positions_of(corpus.columns[column], "")
    problems = [
        Problem(*corpus.place(at), f"the word {quoted(corpus.words.values(at, at + 1)[0])} has no tag")
        for at in missing[:MAX_PROBLEMS].tolist()
    ]
    corpus = _set_aside(corpus, missing, problems)
    tags = corpus.columns[column]
    if len(tags.labels) > MAX_TAGS:
        raise FileError(
            corpus.name,
            f"the column {column!r} has {len(tags.labels):,} different tags, such as "
            f"{', '.join(map(quoted, tags.labels[:3]))}, and the limit is {MAX_TAGS:,}. A tagger picks from "
            "a fixed set, so it cannot learn lemmas or glosses. Choose a column such as the part of speech.",
        )
    return corpus.with_tag_column(column, tags.by_frequency())


def _is_unfinished_sheet(corpus: Corpus, column: str) -> bool:
    """Whoever tags in a spreadsheet leaves the cells empty until they get to them."""
    blanks = len(_positions_of(corpus.columns[column], ""))
    return corpus.report.format in _SPREADSHEETS and blanks > max(
        _MOST_SLIPS, _MOST_SLIPS_SHARE * corpus.tokens
    )


def _with_blanks_untagged(corpus: Corpus, column: str) -> Corpus:
    """It counts as a change, so a saved file has `_` there, and reads the same however few are left."""
    tags = corpus.columns[column]
    note = f"{plural(len(_positions_of(tags, '')), 'empty cell')} in the column {column!r} count as not tagged yet."
    filled = corpus.with_tags(tags.relabelled(label or UNTAGGED for label in tags.labels), column)
    return replace(filled, report=replace(corpus.report, notes=(*corpus.report.notes, note)))


def _awaits_labels(corpus: Corpus, column: str) -> bool:
    """A column of `_` is there to be filled in, unless it was asked for in place of a treebank's real tags."""
    if UNTAGGED not in corpus.columns[column].labels:
        return False
    return corpus.report.format != "conllu" or all(map(is_blank, corpus.columns.values()))


def _positions_of(column: Column, label: str) -> Ints:
    if label not in column.labels:
        return np.arange(0)
    return np.flatnonzero(column.ids == column.labels.index(label))


def _set_aside(corpus: Corpus, positions: Ints, problems: list[Problem]) -> Corpus:
    if not len(positions):
        return corpus
    bad = np.zeros(len(corpus), bool)
    bad[corpus.sentence_of(positions)] = True
    if bad.sum() > len(corpus) / 2:
        first = problems[0]
        verb = "are"
        if bad.sum() == 1:
            verb = "is"
        raise FileError(
            first.file,
            f"{first.message}. Read as {corpus.report.format}, {bad.sum():,} of {plural(len(corpus), 'sentence')} "
            f"{verb} malformed, so the format or the tag column is probably another. "
            f"A word that is not tagged yet needs the tag {UNTAGGED}",
            first.line,
        )
    report = corpus.report
    listed = sorted([*report.problems, *problems], key=lambda each: (each.file, each.line))
    report = replace(report, problems=tuple(listed), set_aside=report.set_aside + int(bad.sum()))
    return replace(corpus.take(np.flatnonzero(~bad)), report=report, excerpt=None)  # it is still the whole
