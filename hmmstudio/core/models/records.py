"""The stored form of what every model has. Each kind adds its own tables, in its folder's `record.py`."""

from typing import Any, Self

from hmmstudio.core.corpus.records import TagEditRecord, restored_edits, stored_edits
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.records import BoolArray, FloatArray, IntArray, Record, restored, stored
from hmmstudio.core.segmenting.record import SegmenterRecord


class VocabularyRecord(Record, frozen=True):
    words: tuple[str, ...]
    counts: FloatArray
    contractions: dict[str, str]
    ambiguous: BoolArray | None

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "VocabularyRecord":
        return cls(vocabulary.words, vocabulary.counts, dict(vocabulary.contractions), vocabulary.ambiguous)

    def restored(self) -> Vocabulary:
        return Vocabulary(self.words, self.counts, self.contractions, self.ambiguous)


class OriginRecord(Record, frozen=True):
    corpus: str
    tag_column: str | None
    tag_map: list[TagEditRecord]
    options: dict[str, Any]
    fingerprints: IntArray | None
    induced: bool
    title: str
    credit: str
    sentences: tuple[str, ...]
    tag_checksum: int | None = None

    @classmethod
    def of(cls, origin: Origin) -> "OriginRecord":
        return cls(
            corpus=origin.corpus,
            tag_column=origin.tag_column,
            tag_map=stored_edits(origin.tag_map),
            options=dict(origin.options),
            fingerprints=origin.fingerprints,
            induced=origin.induced,
            title=origin.title,
            credit=origin.credit,
            sentences=origin.sentences,
            tag_checksum=origin.tag_checksum,
        )

    def restored(self) -> Origin:
        return Origin(
            corpus=self.corpus,
            tag_column=self.tag_column,
            tag_map=restored_edits(self.tag_map),
            options=self.options,
            fingerprints=self.fingerprints,
            induced=self.induced,
            title=self.title,
            credit=self.credit,
            sentences=self.sentences,
            tag_checksum=self.tag_checksum,
        )


class ModelRecord(Record, frozen=True, kw_only=True, tag_field="kind"):
    """A subclass has its model's `kind` as its `tag`."""

    tags: tuple[str, ...]
    vocabulary: VocabularyRecord
    origin: OriginRecord
    segmenter: SegmenterRecord | None = None

    @classmethod
    def of(cls, model: Any) -> Self:
        raise NotImplementedError

    def restored(self) -> Tagger:
        raise NotImplementedError

    @staticmethod
    def stored_basics(model: Tagger) -> dict[str, Any]:
        """This class's own fields, for `of`."""
        return {
            "tags": model.tags,
            "vocabulary": VocabularyRecord.of(model.vocabulary),
            "origin": OriginRecord.of(model.origin),
            "segmenter": stored(SegmenterRecord, model.learned_segmenter),
        }

    def restored_basics(self) -> dict[str, Any]:
        """The fields of `Tagger`, for `restored`."""
        return {
            "tags": self.tags,
            "vocabulary": self.vocabulary.restored(),
            "origin": self.origin.restored(),
            "learned_segmenter": restored(self.segmenter),
        }
