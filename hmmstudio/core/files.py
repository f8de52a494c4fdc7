"""Bundled resources, checked and atomic saves, and bytes to text."""

import math
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from hmmstudio.core.drafts import removed_afterwards
from hmmstudio.core.errors import FileError

PathLike = str | os.PathLike[str]
EXAMPLE_PREFIX = "example:"
MAX_SMALL_FILE = 64 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the resources inside the package; a checkout holds them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


@contextmanager
def naming_errors(name: PathLike, doing: str = "read") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(str(name), f"cannot be {doing}: {error.strerror or error}") from error


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Raises FileError if `path` cannot be written, or if writing it would destroy one of the inputs."""
    with naming_errors(path, "written"):
        for source in inputs:
            if _is_read_through(path, source):
                raise FileError(
                    str(path), f"writing it would destroy the input {source}; choose another name"
                )
        obstacle = _obstacle_to_writing(path)
    if obstacle is not None:
        raise FileError(str(path), f"cannot be written: {obstacle}")


def is_stream(path: PathLike) -> bool:
    """A pipe or a device, such as /dev/null: writing to it replaces nothing."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """By any spelling or link. The files need not exist yet."""
    if os.path.exists(first) and os.path.exists(second):
        return os.path.samefile(first, second)
    return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


def _is_read_through(path: PathLike, source: PathLike) -> bool:
    target = os.path.realpath(path)
    if not os.path.isfile(target):
        return False
    return any(is_same_file(target, file) for file in _files_behind(source))


def _files_behind(source: PathLike) -> Iterator[Path]:
    """The file itself, the zip that holds it, or every file of a folder."""
    if os.fspath(source).startswith(EXAMPLE_PREFIX):
        name = os.fspath(source).removeprefix(EXAMPLE_PREFIX)
        yield from (file for file in (RESOURCES / "examples").iterdir() if file.stem == name)
        return
    path = Path(source)
    yield from filter(os.path.isfile, [path, *path.parents])
    for folder, _, names in os.walk(path):
        for name in names:
            yield Path(folder, name)


def _obstacle_to_writing(path: PathLike) -> str | None:
    if is_stream(path):
        return None
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        return "it is a folder"
    if not target.parent.is_dir():
        return "its folder does not exist"
    if target.exists() and _is_read_only(target):
        return "it is read-only"
    if _is_read_only(target.parent):
        return "its folder is read-only"
    return None


def _is_read_only(path: Path) -> bool:
    # The system lets an administrator write anything, so the mode is asked as well.
    if not os.access(path, os.W_OK):
        return True
    if os.name == "nt" and path.is_dir():  # there, a folder's read-only mark protects nothing
        return False
    return not path.stat().st_mode & _WRITE_BITS


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Whatever happens, `path` ends up with either its old content or all of the new."""
    check_output(path)
    with naming_errors(path, "written"):
        if is_stream(path):
            with open(path, "wb") as device:  # a pipe or a device must not be replaced by a file
                yield device
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.part")
        with removed_afterwards(draft):
            with open(draft, "xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(draft, target)


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as stream:
        stream.write(text.encode())


def read_text_file(path: PathLike) -> str:
    """For small files: models, lessons, tag maps and word lists."""
    with naming_errors(path), open(path, "rb") as stream:
        data = stream.read(MAX_SMALL_FILE + 1)
    if len(data) > MAX_SMALL_FILE:
        raise FileError(str(path), f"a file of this kind may hold at most {MAX_SMALL_FILE >> 20} MB")
    return decode_text(data, str(path))[0]


def decode_text(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, with every line ending as a line feed, and its encoding."""
    if encoding is None:
        # Of the three that fit, the first wins: ranking them by how natural they look misreads short files.
        fitting = charset_normalizer.from_bytes(
            data, 1, 64, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        match = min(fitting, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
        if match is None:
            raise FileError(
                name,
                "this is not a text file in UTF-8, UTF-16 or Windows-1252; if it is text, name its encoding",
            )
        text, encoding = str(match), match.encoding.replace("_", "-")
    else:
        text = _decode_as(data, name, encoding)
    if b"\0" in data and "\0" in text:  # bytes are far quicker to search
        raise FileError(name, "this is not a text file, or its encoding must be named (it holds NUL bytes)")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff"), encoding


def _decode_as(data: bytes, name: str, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except LookupError:
        raise FileError(name, f"there is no encoding called {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(name, f"this is not {encoding} text; choose another encoding", line) from None
