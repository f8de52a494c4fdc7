"""The way in: paths and options to a corpus."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePath
from typing import Any

from hmmstudio.core import progress
from hmmstudio.core.corpus import kept_columns
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import conllu, entries, sentence_rows, symbols, workbook
from hmmstudio.core.corpus.io.base import Document, Format, Reading, ReadOptions, find_column
from hmmstudio.core.corpus.io.builder import CorpusBuilder
from hmmstudio.core.corpus.io.garbling import GarbledText, StrayByte, legible_text
from hmmstudio.core.corpus.io.judging import Judge, Verdict
from hmmstudio.core.corpus.io.registry import Proposal, proposals
from hmmstudio.core.corpus.io.screening import choose_tags, is_blank, without_malformed
from hmmstudio.core.corpus.io.selection import Candidate, select
from hmmstudio.core.corpus.limits import MAX_BYTES
from hmmstudio.core.corpus.report import Source
from hmmstudio.core.corpus.treebank import GUESSED
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import EXAMPLE_PREFIX, PathLike
from hmmstudio.core.prefixes import shared_length

_EMPTY = "the file is empty (no sentences)"
_WESTERN_NOTE = (
    "Some text is not Unicode and was read as Windows-1252. If letters look wrong, choose its encoding."
)
_PREVIEW = 300  # sentences


@dataclass(frozen=True)
class Loaded:
    """A corpus with all its columns, before sentences with no tag in the chosen one are set aside."""

    everything: Corpus
    tag_column: str | None

    def corpus(self, strict: bool = False) -> Corpus:
        """With `strict`, a sentence that would be set aside is an error."""
        corpus = choose_tags(self.everything, self.tag_column)
        if strict and (problems := corpus.report.problems):
            raise FileError(problems[0].file, problems[0].message, problems[0].line)
        return corpus

    def with_column(self, name: str) -> "Loaded":
        """With its tags from any column that it keeps. Raises FileError if there is no such column."""
        return Loaded(kept_columns.with_column(self.everything, name), name)


def read_corpus(paths: PathLike | Sequence[PathLike], *more: PathLike, **options: Any) -> Corpus:
    """Read files, folders, archives or an example. The options are the fields of `ReadOptions`."""
    for name in ("word_column", "tag_column"):
        if options.get(name) is not None:
            options[name] = str(options[name])
    chosen = ReadOptions(**options)
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    return load([*paths, *more], chosen).corpus(chosen.strict)


def read_text(text: str, name: str = "text", **options: Any) -> Corpus:
    """Read a corpus that is already in memory."""
    chosen = ReadOptions(**options)
    document = Document(name, text, "utf-8")
    return _build([Candidate(document, proposals(document, chosen), None)], name, chosen, {}).corpus()


def preview(paths: Sequence[PathLike], options: ReadOptions) -> Corpus:
    """The start of the first file, quickly."""
    with entries.opened(paths) as found:
        first = next(_candidates(found, options, {}), None)
    if first is None:
        raise FileError(str(paths[0]), "there is no corpus file in it")
    return _build([first], _name(paths), options, {}, _PREVIEW).corpus()


def load(paths: Sequence[PathLike], options: ReadOptions) -> Loaded:
    """Raises DoubtfulReading if the options leave open how a file is meant."""
    if not paths:
        raise StudioError("No corpus was named.")
    left_out: dict[str, str] = {}
    with entries.opened(paths) as found:
        candidates = select(list(_candidates(found, options, left_out)), options.merge, left_out)
    if not candidates:
        reasons = "".join(f"\n  {name}: {why}" for name, why in list(left_out.items())[:5])
        raise FileError(str(paths[0]), f"there is no corpus file in it{reasons}")
    return _build(candidates, _name(paths), options, left_out)


def _candidates(
    found: list[entries.Entry], options: ReadOptions, left_out: dict[str, str]
) -> Iterator[Candidate]:
    allowance = MAX_BYTES
    for done, entry in enumerate(found):
        progress.report("Opening the files", done / len(found))
        if entry.is_documentation:
            left_out[entry.name] = "it is not data"
            continue
        data = entry.read(allowance)
        allowance -= len(data)
        try:
            for document in _documents(data, entry.name, options):
                yield Candidate(document, _proposals(document, options), entry.container)
        except FileError as error:
            if isinstance(error, GarbledText | StrayByte):
                raise  # leaving it out would lose a part of the corpus
            if entry.container is None and not (error.message == _EMPTY and len(found) > 1):
                raise
            left_out[entry.name] = getattr(error, "cause", error.message)


def _proposals(document: Document, options: ReadOptions) -> list[Proposal]:
    if document.encoding != workbook.ENCODING:
        return proposals(document, options)
    if sentence_rows.FORMAT.offers(document) and options.format in (None, sentence_rows.FORMAT.name):
        return proposals(document, replace(options, format=sentence_rows.FORMAT.name))
    if options.format in (None, "symbols") and symbols.FORMAT.offers(document):
        return proposals(document, options)
    return proposals(document, replace(options, format="csv", separator=","))


def _documents(data: bytes, name: str, options: ReadOptions) -> list[Document]:
    if workbook.is_workbook(data):
        documents = workbook.sheets_of(data, name)
    else:
        documents = [Document(name, *legible_text(data, name, options), data)]
    if not any(re.search(r"\S", document.text) for document in documents):
        raise FileError(name, _EMPTY)
    return documents


def _build(
    candidates: list[Candidate],
    name: str,
    options: ReadOptions,
    left_out: dict[str, str],
    limit: int | None = None,
) -> Loaded:
    """`limit` is the most sentences to read of each file."""
    if feature := _feature_asked_for(candidates, options):
        plain = replace(options, tag_column=None, preferred_column=None)
        candidates = [replace(each, proposals=proposals(each.document, plain)) for each in candidates]
        return _build(candidates, name, plain, left_out, limit).with_column(feature)
    judge = Judge(options)
    total = len(candidates)
    has_guesses = any(GUESSED in candidate.document.text for candidate in candidates)
    if total > 1:  # the largest file is the best evidence for all that are like it
        largest = max(candidates, key=lambda candidate: len(candidate.document.text))
        judge.verdict(largest.document, largest.proposals)
    builder = None
    candidates.reverse()
    while candidates:  # each text is let go as soon as it is read
        candidate = candidates.pop()
        document = candidate.document
        if total > 1:
            progress.report(f"Reading {name}", 1 - len(candidates) / total)
        verdict = judge.verdict(document, candidate.proposals)
        reading = verdict.read(document)
        reading.sentences = islice(reading.sentences, limit)
        tag_column = _tag_column(reading, verdict.format, options, document.name)
        builder = builder or CorpusBuilder(reading.columns, tag_column)
        if (tag_column is None) != (builder.tag_column is None):
            raise FileError(document.name, "files with tags and files without cannot be read as one corpus")
        if document.encoding == "cp1252" and options.encoding is None:
            reading.notes.append(_WESTERN_NOTE)
        builder.add(_source(candidate, verdict, reading, options), reading, tag_column)
    assert builder is not None
    corpus = without_malformed(*builder.finish(name, left_out))
    if not len(corpus):
        raise FileError(corpus.report.sources[0].name, _EMPTY)
    if has_guesses:
        corpus = kept_columns.without_guesses(corpus)
    return _with_usable_columns(corpus, builder.tag_column, insist=options.tag_column is not None)


def _feature_asked_for(candidates: list[Candidate], options: ReadOptions) -> str | None:
    """A column such as `feats:Case`, which is fetched once the CoNLL-U files have been read."""
    if options.no_tags or not all(each.proposals[0].format.name.startswith("conllu") for each in candidates):
        return None
    wanted = options.tag_column or options.preferred_column
    if wanted is None:
        return None
    return kept_columns.feature_named(wanted, [each.document.text for each in candidates])


def _source(candidate: Candidate, verdict: Verdict, reading: Reading, options: ReadOptions) -> Source:
    document = candidate.document
    source = Source(document.name, verdict.format.name, document.encoding)
    if document.encoding == workbook.ENCODING:
        source = Source(document.name, "xlsx", "utf-8")
    source = replace(source, original=document.original(verdict.options, reading.cuts))
    if options.merge:
        return source
    return replace(source, role=candidate.role)


def _tag_column(reading: Reading, format: Format, options: ReadOptions, file: str) -> str | None:
    if options.no_tags:
        return None
    if options.tag_column is None:
        preferred = (options.preferred_column or "").casefold()
        return next((name for name in reading.columns if name.casefold() == preferred), reading.default)
    if format is conllu.FORMAT:
        return conllu.column_name(options.tag_column, file)
    return find_column(options.tag_column, reading.columns, file)


def _with_usable_columns(corpus: Corpus, tag_column: str | None, insist: bool) -> Loaded:
    usable = {name: column for name, column in corpus.columns.items() if not is_blank(column)}
    if tag_column not in usable and tag_column is not None:
        if insist or corpus.report.format != "conllu":
            return Loaded(corpus, tag_column)
        tag_column = next(iter(usable), None)
    return Loaded(replace(corpus, columns=usable), tag_column)


def _name(paths: Sequence[PathLike]) -> str:
    names = [PurePath(os.path.abspath(path)).name.removeprefix(EXAMPLE_PREFIX) for path in paths]
    stems = [PurePath(name.removesuffix(".gz")).stem for name in names]
    shared = stems[0][: shared_length(*stems)]
    if len(set(stems)) > 1:
        shared = re.sub(r"[-_. ][^-_. ]*$", "", shared)
    if len(shared) > 2 or len(stems) == 1:
        return shared
    return f"{stems[0]} and {len(stems) - 1} more"
