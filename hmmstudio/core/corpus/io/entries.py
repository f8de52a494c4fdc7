"""From paths to the files behind them: folders, zips, paths inside zips, .gz and examples."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from hmmstudio.core import progress
from hmmstudio.core.corpus.limits import MAX_BYTES, MAX_FILES
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import EXAMPLE_PREFIX, RESOURCES, PathLike, naming_errors

_NOT_DATA = re.compile(
    r"(^|/)(readme|licen[cs]e|copying|copyright|contents|changelog|changes|authors|contributing|citation"
    r"|manifest|makefile)([._-][^/]*)?$|(^|/)(cats\.txt|stats\.xml|thumbs\.db|desktop\.ini)$"
    r"|\.(md|rst|xsd|xsl|dtd|html?|pdf|docx?|png|jpe?g|gif|svg|py|pl|sh|log|bib|ya?ml|toml|map|hmm|model|zip)$",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"(^|/)(\.|~\$|__MACOSX/)")
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
TOO_LARGE = f"a corpus may hold at most {MAX_BYTES >> 30} GB, after decompression"


@dataclass(frozen=True)
class Entry:
    """A file that has been found, and not yet read."""

    name: str  # also a path that opens this file alone
    size: int
    open: Callable[[], IO[bytes]]
    container: str | None = None  # the folder or zip that was named; None if the file itself was

    @property
    def is_documentation(self) -> bool:
        return self.container is not None and _NOT_DATA.search(self.name) is not None

    def read(self, allowance: int) -> bytes:
        """Its bytes, unpacked. More than `allowance` of them is an error."""
        with _explaining_damage(self.name), self.open() as stream:
            data = stream.read(min(self.size or allowance, allowance) + 1)
            if data.startswith(b"\x1f\x8b"):
                with gzip.GzipFile(fileobj=io.BytesIO(data)) as unpacked:
                    if unpacked.seek(allowance + 1) > allowance:  # measures it without keeping it
                        raise FileError(self.name, TOO_LARGE)
                data = gzip.decompress(data)
        if len(data) > allowance:
            raise FileError(self.name, TOO_LARGE)
        return data


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    with naming_errors(name):
        try:
            yield
        except (*_DAMAGE, ValueError) as error:
            raise FileError(name, f"the archive is damaged, encrypted or unsupported ({error})") from error


def example_corpora() -> dict[str, Path]:
    """An example model serves as a corpus too: its sentences."""
    paths = sorted((RESOURCES / "examples").iterdir(), key=lambda path: path.suffix != ".hmm")
    return {path.stem: path for path in paths}


def _example(name: str) -> Entry:
    known = example_corpora()
    if (path := known.get(name.removeprefix(EXAMPLE_PREFIX))) is None:
        raise FileError(name, f"there is no such example corpus; there are: {', '.join(sorted(known))}")
    data = path.read_bytes()
    if path.suffix == ".hmm":
        data = b"\n".join(re.findall(rb"^sentence: (.*)", data, re.MULTILINE))
    return Entry(name, len(data), partial(io.BytesIO, data))


@contextmanager
def opened(paths: Sequence[PathLike]) -> Iterator[list[Entry]]:
    """Every file behind the paths. Archives stay open inside the `with` block."""
    with ExitStack() as archives:
        entries: dict[str, Entry] = {}
        total = 0
        for path in paths:
            for entry in _expand(os.fspath(path), archives):
                progress.report()
                entries[entry.name] = entry
                if not entry.is_documentation:
                    total += entry.size
                if total > MAX_BYTES:
                    raise FileError(str(path), TOO_LARGE)
                if len(entries) > MAX_FILES:
                    raise FileError(str(path), f"a corpus may hold at most {MAX_FILES:,} files")
        yield list(entries.values())


def _expand(name: str, archives: ExitStack) -> Iterator[Entry]:
    if name.startswith(EXAMPLE_PREFIX):
        yield _example(name)
        return
    path = Path(name)
    with _explaining_damage(name):
        holder = next(filter(Path.is_file, [path, *path.parents]), path)
        if path.is_dir():
            yield from _in_folder(path)
        elif holder.is_file() and _is_archive(holder):
            yield from _in_zip(holder, path, archives)
        else:
            yield _on_disk(name, path)


def _on_disk(name: str, path: Path, container: str | None = None) -> Entry:
    return Entry(name, path.stat().st_size, lambda: path.open("rb"), container)


def is_plain_file(name: str) -> bool:
    """Not an example, a folder, a workbook or anything packed."""
    path = Path(name)
    return path.exists() and not path.is_dir() and path.suffix.lower() not in (".zip", ".gz", ".xlsx")


def _is_archive(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" not in archive.namelist()


def _in_folder(folder: Path) -> Iterator[Entry]:
    for parent, children, files in os.walk(folder):
        children[:] = sorted(child for child in children if not _HIDDEN.search(child + "/"))
        for file in sorted(files):
            if not _HIDDEN.search(file) and (path := Path(parent, file)).is_file():
                yield _on_disk(path.as_posix(), path, folder.as_posix())


def _in_zip(file: Path, wanted: Path, archives: ExitStack) -> Iterator[Entry]:
    archive = archives.enter_context(zipfile.ZipFile(file))
    inner = "/".join(wanted.relative_to(file).parts)
    members = [
        member
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and not _HIDDEN.search(member.filename.removeprefix("./"))
        if not inner or member.filename == inner or member.filename.startswith(inner + "/")
    ]
    if inner and not members:
        raise FileError(str(file), f"the archive holds nothing called {inner}")
    if not members:
        raise FileError(str(file), "it is empty")
    outer = file.as_posix()
    folder = wanted.as_posix()
    for member in members:
        container = None
        if member.filename != inner:
            container = folder
        yield Entry(f"{outer}/{member.filename}", member.file_size, partial(archive.open, member), container)
