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


def is_blank(column: Column) -> bool:
    return set(column.labels) <= {"", UNTAGGED}


def without_malformed(corpus: Corpus, problems: dict[int, Problem]) -> Corpus:
    return _set_aside(corpus, _positions_of(corpus.words, ""), list(problems.values()))


def choose_tags(corpus: Corpus, column: str | None) -> Corpus:
    """`corpus` is as it was loaded, before any column was chosen."""
    if column is None:
        return corpus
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
            f"the column {column!r} has {len(tags.labels):,} different tags, and the limit is {MAX_TAGS:,}. "
            "Is it the right column?",
        )
    return corpus.with_tag_column(column, tags.by_frequency())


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
            f"{verb} malformed, so the format or the tag column is probably another",
            first.line,
        )
    report = corpus.report
    listed = sorted([*report.problems, *problems], key=lambda each: (each.file, each.line))
    report = replace(report, problems=tuple(listed), set_aside=report.set_aside + int(bad.sum()))
    return replace(corpus.take(np.flatnonzero(~bad)), report=report, excerpt=None)  # it is still the whole
