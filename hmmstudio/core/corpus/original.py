"""What a corpus keeps of its files, so that it can give them back."""

import codecs
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Ints

_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")
SETTLING_OPTIONS = ("format", "word_column", "separator", "cut")
BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True, eq=False)
class Original:
    """A file's bytes. They are parsed again only to write the file, or to fetch a further column."""

    data: bytes = field(repr=False)
    encoding: str
    options: Mapping[str, str] = field(default_factory=dict)  # those that settled how to read it
    cuts: bytes = field(default=b"", repr=False)  # where plain text was cut, as CoNLL-U with no tags

    @cached_property
    def array(self) -> np.ndarray:
        """The same bytes, as a project stores them."""
        return np.frombuffer(self.data, np.uint8)

    @property
    def codec(self) -> str:
        """One that neither drops nor adds a byte order mark, so that the text encodes to the same bytes."""
        name = codecs.lookup(self.encoding).name.removesuffix("-sig")
        if name not in ("utf-16", "utf-32"):
            return name
        if self.data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
            return f"{name}-be"
        return f"{name}-le"

    @property
    def mark(self) -> str:
        """The byte order mark, if the file starts with one."""
        if self.data[:4].decode(self.codec, "ignore").startswith(BYTE_ORDER_MARK):
            return BYTE_ORDER_MARK
        return ""

    def text(self) -> str:
        """With the file's own line endings."""
        return self.data.decode(self.codec, "replace").removeprefix(BYTE_ORDER_MARK)

    def lines(self) -> list[str]:
        """Line n of the file, with its ending, is `lines()[n - 1]`."""
        text = self.text()
        if "\r\r\n" in text:
            return _LINE.findall(text)
        return io.StringIO(text, newline="").readlines()


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Which sentences of a corpus were taken. The other arrays have an entry per sentence of the whole."""

    taken: Ints
    source_ids: Ints
    first_lines: Ints
    last_lines: Ints

    def take(self, sentences: Ints) -> "Excerpt":
        return replace(self, taken=self.taken[sentences])

    def validate(self, size: int) -> None:
        """For one that comes from a project file, with a corpus of `size` sentences."""
        aligned = self.source_ids.shape == self.first_lines.shape == self.last_lines.shape
        inside = (self.taken >= 0) & (self.taken < len(self.source_ids))
        if not aligned or self.taken.shape != (size,) or not inside.all():
            raise ValueError("a part of a corpus does not line up with the whole")


def without_ending(line: str) -> str:
    return line.rstrip("\r\n")


def ending_of(line: str) -> str:
    return line[len(without_ending(line)) :]
