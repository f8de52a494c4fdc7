"""Bundled resources, atomic saves, and bytes to text."""

import math
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from hmmstudio.core.errors import FileError

PathLike = str | os.PathLike[str]
EXAMPLE_PREFIX = "example:"
MAX_SMALL_FILE = 64 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the resources inside the package; a checkout holds them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


@contextmanager
def naming_errors(name: PathLike, doing: str = "read") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(str(name), f"cannot be {doing}: {error.strerror or error}") from error


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Whatever happens, `path` ends up with either its old content or all of the new."""
    with naming_errors(path, "written"):
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:  # a pipe or a device must not be replaced by a file
                yield device
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.part")
        try:
            with open(draft, "xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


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
    if "\0" in text:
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
