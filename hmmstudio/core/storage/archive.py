"""A record in and out of a zip of JSON and .npy arrays. Nothing in it is ever executed."""

import json
import math
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

import msgspec
import numpy as np
from numpy.lib import format as npy

from hmmstudio.core import progress
from hmmstudio.core.arrays import frozen
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import PathLike, atomic_write, naming_errors
from hmmstudio.core.records import DTYPE_KINDS, Record

HEADER = "header.json"
MAX_UNPACKED = 8 << 30
_MAX_HEADER = 512 << 20
_MOST_COMPRESSED_FLOATS = (
    200_000  # learned numbers hardly shrink, and compressing them takes most of the time
)

Content = dict[str, Any]  # a record as JSON has it, with each array as the name of its member
Migration = Callable[[Content], Content]


class FileFormat(NamedTuple):
    name: str
    migrations: Sequence[Migration]  # from version 1 to 2, from 2 to 3, and so on

    @property
    def version(self) -> int:
        return len(self.migrations) + 1


def write(path: PathLike, file_format: FileFormat, record: Record) -> None:
    arrays: dict[int, tuple[str, np.ndarray]] = {}  # by identity, so that a shared one is written once

    def plain(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a {type(value).__name__} cannot be saved")
        name, _ = arrays.setdefault(id(value), (f"{len(arrays)}.npy", value))
        return name

    content = msgspec.to_builtins(record, enc_hook=plain)
    header = {"format": f"hmmstudio-{file_format.name}", "version": file_format.version, "content": content}
    with (
        atomic_write(path) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(HEADER, "w", force_zip64=True) as member:
            member.write(json.dumps(header, allow_nan=False).encode())
        for done, (name, array) in enumerate(arrays.values()):
            progress.report("Saving", done / len(arrays))
            _write_array(archive, name, array)


def _write_array(archive: zipfile.ZipFile, name: str, array: np.ndarray) -> None:
    archive.compression = zipfile.ZIP_DEFLATED
    if array.dtype.kind == "f" and array.size > _MOST_COMPRESSED_FLOATS:
        archive.compression = zipfile.ZIP_STORED
    with archive.open(name, "w", force_zip64=True) as member:
        npy.write_array(member, array, allow_pickle=False)


def is_of_format(path: PathLike, file_format: FileFormat) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(HEADER) as member:
            opening = member.read(40)
    except Exception:  # whatever is wrong with it, its reader will say
        return False
    return f'"hmmstudio-{file_format.name}"'.encode() in opening


class Opened:
    """`content` is at the present version, whichever the file has."""

    def __init__(self, archive: zipfile.ZipFile, content: Content) -> None:
        self.content = content
        self._archive = archive
        self._arrays: dict[str, np.ndarray] = {}

    def record(self, record_type: Any) -> Any:
        return msgspec.convert(self.content, record_type, dec_hook=self._array)

    def _array(self, array_type: object, name: str) -> np.ndarray:
        if name not in self._arrays:
            self._arrays[name] = _read_array(self._archive, name)
        if self._arrays[name].dtype.kind not in DTYPE_KINDS[array_type]:
            _refuse(name)
        return self._arrays[name]


@contextmanager
def reading(path: PathLike, file_format: FileFormat) -> Iterator[Opened]:
    """Whatever fails inside, while the objects are made too, is reported as damage to the file."""
    with naming_errors(path), open(path, "rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                yield Opened(archive, _content(archive, str(path), file_format))
        except (FileError, progress.Cancelled):
            raise
        except Exception as error:  # zip, zlib, JSON and numpy each have their own ways to refuse
            reason = f"{type(error).__name__}: {error}"
            if isinstance(error, StudioError | msgspec.ValidationError):
                reason = str(error)
            raise FileError(
                str(path), f"this {file_format.name} file is damaged or incomplete ({reason})"
            ) from error


def _content(archive: zipfile.ZipFile, path: str, file_format: FileFormat) -> Content:
    name = file_format.name
    if HEADER not in archive.namelist():
        raise FileError(path, f"this is not an HMM Studio {name}")
    unpacked = sum(each.file_size for each in archive.infolist())
    if unpacked > MAX_UNPACKED or archive.getinfo(HEADER).file_size > _MAX_HEADER:
        raise FileError(path, f"a {name} may hold at most {MAX_UNPACKED >> 30} GB")
    header = json.loads(archive.read(HEADER), parse_constant=_refuse)
    if header["format"] != f"hmmstudio-{name}":
        raise FileError(path, f"this is not an HMM Studio {name}")
    version = header["version"]
    if version > file_format.version:
        newer = f"a newer HMM Studio wrote this (format {version}; this one reads {file_format.version})"
        raise FileError(path, f"{newer}. Upgrade to open it")
    if version < 1:
        _refuse(version)
    content = header["content"]
    for migrate in file_format.migrations[version - 1 :]:
        content = migrate(content)
    return content


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """The size that a member claims is never allocated: only what it really holds."""
    progress.report()
    with archive.open(name) as member:
        if npy.read_magic(member) == (1, 0):
            shape, is_fortran, dtype = npy.read_array_header_1_0(member)
        else:
            shape, is_fortran, dtype = npy.read_array_header_2_0(member)
        data = member.read()  # to the end, which is where the checksum is tested
    if dtype.kind not in "fiub" or len(data) != math.prod(shape) * dtype.itemsize:
        _refuse(name)
    flat = np.frombuffer(data, dtype)
    if is_fortran:
        return frozen(flat.reshape(shape, order="F"), dtype.newbyteorder("="))
    return frozen(flat.reshape(shape), dtype.newbyteorder("="))


def _refuse(value: object) -> NoReturn:
    raise ValueError(f"unexpected {value!r:.40}")
