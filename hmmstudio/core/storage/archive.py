"""Frozen dataclasses in and out of a zip of JSON and .npy arrays. Nothing in it is ever executed.

The classes to build come from our own type annotations and from a fixed table, never from the file.
"""

import json
import math
import types
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, NoReturn, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.lib import format as npy

from hmmstudio.core import progress
from hmmstudio.core.arrays import frozen
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import PathLike, atomic_write, naming_errors

HEADER = "header.json"
MAX_UNPACKED = 8 << 30
_MAX_HEADER = 512 << 20
_hints = cache(get_type_hints)


def write(path: PathLike, kind: str, version: int, content: object) -> None:
    encoder = _Encoder()
    arrays = encoder.arrays
    header = {"format": f"hmmstudio-{kind}", "version": version, "content": encoder.encode(content)}
    with (
        atomic_write(path) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(HEADER, "w", force_zip64=True) as member:
            member.write(json.dumps(header, allow_nan=False).encode())
        for done, (name, array) in enumerate(arrays.values()):
            progress.report("Saving", done / len(arrays))
            # Learned numbers hardly shrink, and compressing them would take most of the time.
            archive.compression = (
                zipfile.ZIP_STORED
                if array.dtype.kind == "f" and array.size > 200_000
                else zipfile.ZIP_DEFLATED
            )
            with archive.open(name, "w", force_zip64=True) as member:
                npy.write_array(member, array, allow_pickle=False)


class _Encoder:
    """An object that is reached twice is written once, and then referred to by its number."""

    def __init__(self) -> None:
        self.arrays: dict[int, tuple[str, np.ndarray]] = {}
        self._numbers: dict[int, tuple[int, object]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self.arrays.setdefault(id(value), (f"{len(self.arrays)}.npy", value))[0]
        if is_dataclass(value):
            return self._instance(value)
        if isinstance(value, Mapping):
            return {key: self.encode(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return value if value and isinstance(value[0], str) else [self.encode(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    def _instance(self, value: Any) -> dict[str, Any]:
        if id(value) in self._numbers:
            return {"same as": self._numbers[id(value)][0]}
        stored = value.portable() if hasattr(value, "portable") else value
        encoded = {"kind": kind} if (kind := getattr(type(value), "kind", None)) else {}
        encoded |= {
            each.name: self.encode(getattr(stored, each.name)) for each in fields(stored) if each.compare
        }
        self._numbers[id(value)] = len(self._numbers), value
        return encoded


def kind_of(path: PathLike) -> str | None:
    """ "model" or "project", or None for any other file."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(HEADER) as member:
            opening = member.read(40)
    except Exception:  # whatever is wrong with it, its reader will say
        return None
    return next((kind for kind in ("model", "project") if f'"hmmstudio-{kind}"'.encode() in opening), None)


def read(path: PathLike, kind: str, version: int, expected: Any, kinds: Mapping[str, type]) -> Any:
    with naming_errors(path), open(path, "rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                header = _header(archive, str(path), kind, version)
                return _Decoder(archive, kinds).decode(header["content"], expected)
        except (FileError, progress.Cancelled):
            raise
        except Exception as error:  # zip, zlib, JSON and numpy each have their own ways to refuse
            reason = error if isinstance(error, StudioError) else f"{type(error).__name__}: {error}"
            raise FileError(str(path), f"this {kind} file is damaged or incomplete ({reason})") from error


def _header(archive: zipfile.ZipFile, name: str, kind: str, version: int) -> dict[str, Any]:
    if HEADER not in archive.namelist():
        raise FileError(name, f"this is not an HMM Studio {kind}")
    if (
        sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED
        or archive.getinfo(HEADER).file_size > _MAX_HEADER
    ):
        raise FileError(name, f"a {kind} may hold at most {MAX_UNPACKED >> 30} GB")
    header = json.loads(archive.read(HEADER), parse_constant=_refuse)
    if header["format"] != f"hmmstudio-{kind}":
        raise FileError(name, f"this is not an HMM Studio {kind}")
    if header["version"] > version:
        raise FileError(
            name,
            f"a newer HMM Studio wrote this (format {header['version']}; this one reads {version}). Upgrade to open it",
        )
    return header


def _refuse(value: object) -> NoReturn:
    raise ValueError(f"unexpected {value!r:.40}")


class _Decoder:
    def __init__(self, archive: zipfile.ZipFile, kinds: Mapping[str, type]) -> None:
        self._archive, self._kinds = archive, kinds
        self._built: list[object] = []

    def decode(self, value: Any, hint: Any) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin in (Union, types.UnionType):
            return None if value is None and type(None) in arguments else self.decode(value, arguments[0])
        if np.ndarray in (
            origin,
            getattr(origin, "__value__", None),
            get_origin(getattr(origin, "__value__", None)),
        ):
            return self._array(value, str(hint))
        if origin in (tuple, list):
            if not isinstance(value, list):
                _refuse(value)
            if arguments[0] is str and set(map(type, value)) <= {str}:
                return origin(value)
            return origin(self.decode(item, arguments[0]) for item in value)
        if origin is not None and issubclass(origin, Mapping):
            return {key: self.decode(item, arguments[1]) for key, item in value.items()}
        if isinstance(hint, type) and is_dataclass(hint):
            return self._instance(value, hint)
        if hint is not Any and not isinstance(value, (int, float) if hint is float else hint):
            _refuse(value)
        return value

    def _instance(self, value: dict[str, Any], cls: type) -> Any:
        if "same as" in value:
            return known if isinstance(known := self._built[value["same as"]], cls) else _refuse(value)
        given = dict(value)
        if "kind" in given and "kind" not in {each.name for each in fields(cls)}:
            if (named := self._kinds.get(given.pop("kind"))) is None:
                raise StudioError(f"this version of HMM Studio has no model of the kind {value['kind']!r}")
            cls = named if issubclass(named, cls) else cls
        instance = cls(**{name: self.decode(item, _hints(cls)[name]) for name, item in given.items()})
        if hasattr(instance, "validate"):
            instance.validate()
        self._built.append(instance)
        return instance

    def _array(self, name: str, hint: str) -> np.ndarray:
        progress.report()
        with self._archive.open(name) as member:
            version = npy.read_magic(member)
            read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
            shape, fortran, dtype = read_header(member)
            data = member.read()  # to the end, which is where the checksum is tested
        wanted = "f" if "floating" in hint else "b" if "bool" in hint else "iu"
        if dtype.kind not in wanted or len(data) != math.prod(shape) * dtype.itemsize:
            _refuse(name)
        array = np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C")
        return frozen(array, dtype.newbyteorder("="))
