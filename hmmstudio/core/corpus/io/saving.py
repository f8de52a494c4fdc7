"""What saving a corpus would write, and what that would lose. Nothing is written until it is asked for."""

import io
import os
import warnings
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import cut_text
from hmmstudio.core.corpus.io.losses import plain_losses
from hmmstudio.core.corpus.io.own_format import OwnFile, joined, own_files, reads_back
from hmmstudio.core.corpus.io.writing import EXTENSIONS, corpus_text, format_for
from hmmstudio.core.corpus.report import Source, shared_folder_length
from hmmstudio.core.corpus.treebank import is_treebank
from hmmstudio.core.errors import FileError, StudioError, StudioWarning
from hmmstudio.core.files import PathLike, atomic_write, check_output, naming_errors
from hmmstudio.core.notation import plural

SAME = "same"  # the format that the corpus was read in
ZIP = "zip"  # each of its files in its own format, in one archive
_TABLES = ("columns", "csv", "xlsx")
_SUFFIXES = {"conllu": ".conllu", "columns": ".tsv", "csv": ".csv", "xlsx": ".csv", "jsonl": ".jsonl"}
_NO_PLACE = "cannot be written in its own format with these tags or sentences; choose another format"


@dataclass(frozen=True)
class Output:
    """The content of a file, and a phrase for each thing of the corpus's that it does not hold."""

    data: bytes
    losses: tuple[str, ...] = ()

    @property
    def warning(self) -> str:
        return f"This format leaves out {'; '.join(self.losses)}."

    def write(self, path: PathLike) -> None:
        with atomic_write(path) as stream:
            stream.write(self.data)


def save_corpus(corpus: Corpus, path: PathLike) -> None:
    """The extension chooses the format. What that cannot hold is named in a StudioWarning, before writing."""
    output = output_for(corpus, path)
    if output.losses:
        warnings.warn(output.warning, StudioWarning, stacklevel=2)
    output.write(path)


def own_suffix(corpus: Corpus) -> str | None:
    """The extension of a file that holds the corpus as it was read, or None if no such file can."""
    sources = corpus.report.sources
    if not sources or any(source.original is None for source in sources):
        return None
    if corpus.labelled_tokens and any(source.format == "text" for source in sources):
        return None  # plain text has no place for labels
    if len(sources) > 1:
        return ".zip"
    return _suffix(sources[0])


def _suffix(source: Source) -> str:
    suffix = PurePath(source.name.removesuffix(".gz")).suffix.lower()
    if not suffix or source.format == "xlsx":
        return _SUFFIXES.get(source.format, ".txt")
    return suffix


def output_for(corpus: Corpus, path: PathLike) -> Output:
    """The extension chooses the format, and the corpus's own extension stands for its own format."""
    suffix = Path(path).suffix.lower()
    if suffix == ".zip" and own_suffix(corpus) is not None:
        return _archive(corpus)
    if {suffix} == set(map(_suffix, corpus.report.sources)):
        if suffix not in EXTENSIONS:
            return output_of(corpus, SAME)
        if output := _in_own_format(corpus, SAME):
            return output
    return output_of(corpus, format_for(path))


def output_of(corpus: Corpus, to: str, plain: bool = False) -> Output:
    """`to` is SAME, ZIP or one of the writers. With `plain`, only words and tags are written."""
    if to == ZIP:
        return _archive(corpus)
    if to == SAME or not plain:
        if output := _in_own_format(corpus, to):
            return output
        if to == SAME:
            raise StudioError(f"{corpus.name} {_NO_PLACE}.")
    if to == "conllu" and not plain and (text := cut_text.as_conllu(corpus)):
        return Output(text.encode(errors="replace"), _division(corpus))
    text = corpus_text(corpus, to)
    written = [corpus.tag_column or ""]
    if to == "conllu" and "xpos" in corpus.columns:
        written.append("xpos")
    return Output(text.encode(errors="replace"), (*plain_losses(corpus, written), *_division(corpus)))


def _is_written_as(source: Source, to: str) -> bool:
    if to == "tsv":
        return source.format in _TABLES
    if to == "conllu":
        return is_treebank(source)
    return to in (SAME, source.format)


def _in_own_format(corpus: Corpus, to: str) -> Output | None:
    if not all(_is_written_as(source, to) for source in corpus.report.sources):
        return None
    files = own_files(corpus)
    if not files:
        return None
    if to == "tsv":
        files = [file.with_tabs() for file in files]
    text = joined(corpus, files)
    if text is None:
        return None
    if to == "tsv" and not reads_back(text, corpus, files[0]):
        return None
    if len(files) == 1 and (to == SAME or files[0].original.codec == "utf-8"):
        return _encoded(files[0], text)
    return Output(text.encode(errors="replace"), (*_workbook(files), *_division(corpus)))


def _encoded(file: OwnFile, text: str) -> Output:
    """In the file's own encoding, if that can spell the new tags."""
    original = file.original
    if text == original.text():
        return Output(original.data, _workbook([file]))
    try:
        return Output((original.mark + text).encode(original.codec), _workbook([file]))
    except UnicodeEncodeError:
        loss = f"the encoding {original.encoding}, which cannot spell a new tag (UTF-8 is used)"
        return Output(text.encode(errors="replace"), (loss,))


def _workbook(files: list[OwnFile]) -> tuple[str, ...]:
    if any(file.source.format == "xlsx" for file in files):
        return ("the workbook's formatting, formulas and other sheets (its cells are kept)",)
    return ()


def _division(corpus: Corpus) -> tuple[str, ...]:
    if corpus.source_ids is not None and (count := len(set(corpus.source_ids.tolist()))) > 1:
        return (f"the division into {plural(count, 'file')}",)
    return ()


def _separate(corpus: Corpus) -> list[tuple[OwnFile, Output]]:
    files = own_files(corpus)
    if not files:
        raise StudioError(f"{corpus.name} {_NO_PLACE}.")
    return [(file, _encoded(file, file.text)) for file in files]


def _archive(corpus: Corpus) -> Output:
    cut = shared_folder_length([source.name for source in corpus.report.sources])
    losses: dict[str, None] = {}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, output in _separate(corpus):
            parts = file.source.name[cut:].removesuffix(".gz").replace("\\", "/").split("/")
            name = "/".join(part for part in parts if part not in ("", ".", ".."))
            if file.source.format == "xlsx":
                name += ".csv"
            archive.writestr(name, output.data)
            losses.update(dict.fromkeys(output.losses))
    return Output(packed.getvalue(), tuple(losses))


def replacements(corpus: Corpus, saved: Mapping[str, bytes]) -> dict[str, Output]:
    """The new content of each of the corpus's own files, by path, where it differs from what is there.

    Raises FileError if anything would be lost, or if a file holds neither what was read from it nor what
    `saved` says was last written to it.
    """
    outputs = {}
    for file, output in _separate(corpus):
        path = file.source.name
        if output.losses or not file.is_whole or not os.path.isfile(path) or path.endswith(".gz"):
            raise FileError(path, "saving over it would lose some of what it holds; choose another name")
        with naming_errors(path):
            on_disk = Path(path).read_bytes()
        if on_disk not in (file.original.data, saved.get(path)):
            raise FileError(path, "it has changed on disk since it was opened; choose another name")
        if on_disk != output.data:
            check_output(path)
            outputs[path] = output
    return outputs
