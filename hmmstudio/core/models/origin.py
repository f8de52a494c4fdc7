"""Where a model came from."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.tagmap import TagMap


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a model came from."""

    corpus: str = ""
    tag_column: str | None = None
    tag_map: TagMap = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    fingerprints: Ints | None = None  # of the training sentences, so that testing on them is noticed
    induced: bool = False  # the states were found without tags, so their names mean nothing
    title: str = ""
    credit: str = ""
    sentences: tuple[str, ...] = ()  # text to try the model on
    tag_checksum: int | None = None  # of the training text's tags; files from version 0.1.0 have none

    @classmethod
    def of(cls, corpus: Corpus, options: Mapping[str, Any]) -> "Origin":
        """Of a model that is trained on this corpus."""
        return cls(
            corpus.name,
            corpus.tag_column,
            corpus.tag_map,
            options,
            corpus.fingerprints,
            tag_checksum=_tag_checksum(corpus),
        )

    def is_from(self, corpus: Corpus) -> bool:
        """Whether this is the training text: the same sentences with the same tags, as far as is recorded."""
        if self.fingerprints is None or not np.array_equal(self.fingerprints, corpus.fingerprints):
            return False
        if self.tag_column != corpus.tag_column or self.tag_map != corpus.tag_map:
            return False
        return self.tag_checksum is None or self.tag_checksum == _tag_checksum(corpus)


def _tag_checksum(corpus: Corpus) -> int | None:
    """The same for the same sequence of tags, however they are numbered and on any machine."""
    if not corpus.is_tagged:
        return None
    codes = np.array([zlib.crc32(tag.encode(errors="replace")) for tag in corpus.tags.labels], "<u4")
    return zlib.crc32(codes[corpus.tags.ids].tobytes())
