"""The stored form of a project. What can be shared stands once in a list, and is named by its place there."""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.records import CorpusRecord, TagEditRecord
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.records import FloatArray, Record
from hmmstudio.workspace.views import Layout

Place = Annotated[int, Meta(ge=0)]
AnyModel = TypeVar("AnyModel", bound=ModelRecord)


class ReadOptionsRecord(Record, frozen=True):
    format: str | None
    encoding: str | None
    word_column: str | None
    tag_column: str | None
    preferred_column: str | None
    strict: bool
    merge: bool
    feature_columns: tuple[str, ...]
    separator: str | None = None
    cut: str | None = None
    no_tags: bool = False

    @classmethod
    def of(cls, options: ReadOptions) -> "ReadOptionsRecord":
        return cls(**{name: getattr(options, name) for name in cls.__struct_fields__})

    def restored(self) -> ReadOptions:
        return ReadOptions(**{name: getattr(self, name) for name in self.__struct_fields__})


class EmOptionsRecord(Record, frozen=True):
    states: int
    start: str
    iterations: int
    tolerance: float
    seed: int
    end_state: bool
    hard: bool
    pseudo_count: float
    freeze: str
    labelled_weight: float

    @classmethod
    def of(cls, options: EmOptions) -> "EmOptionsRecord":
        return cls(**{name: getattr(options, name) for name in cls.__struct_fields__})

    def restored(self) -> EmOptions:
        return EmOptions(**{name: getattr(self, name) for name in self.__struct_fields__})


class LoadedRecord(Record, frozen=True):
    everything: Place  # among the corpora
    tag_column: str | None


class LabelsRecord(Record, frozen=True):
    positions: list[Place]  # among the tokens of the sentences that have a value in that column
    tags: tuple[str, ...]


class DatasetRecord(Record, frozen=True):
    loaded: LoadedRecord
    paths: tuple[str, ...]  # without their folders
    options: ReadOptionsRecord
    edits: list[TagEditRecord]
    share: Annotated[float, Meta(ge=0, lt=1)]
    seed: int
    role: str | None
    other: LoadedRecord | None
    key: str
    text: str | None = None
    labels: dict[str, LabelsRecord] = {}  # by column
    tag_set: tuple[str, ...] = ()
    checks_asked: Place = 0


class NamedModelRecord(Record, frozen=True):
    name: str
    model: Place  # among the taggers
    dataset: Place | None
    automatic: bool
    editable: bool
    seconds: float | None
    passes: tuple[tuple[float, float], ...]
    iteration: int
    awaits_segmenter: bool = False


class PictureRecord(Record, frozen=True):
    iteration: Place
    probabilities: tuple[FloatArray, ...]
    counts: tuple[FloatArray, ...]
    typical: tuple[tuple[str, ...], ...] = ()


class RunRecord(Record, frozen=True):
    """The inputs, every figure and some pictures. The rest is recomputed from the first model when it is wanted."""

    name: str
    text: Place  # among the corpora, as are `labelled` and `held_out`
    options: EmOptionsRecord
    first: Place  # among the taggers
    labelled: Place | None
    held_out: Place | None
    offset: int
    figures: list[FloatArray]  # stacked, they give a row an iteration and a column for each `Measure`
    pictures: list[PictureRecord]
    stopped: str | None
    notes: tuple[str, ...]


class ProjectRecord(Record, Generic[AnyModel], frozen=True):
    corpora: list[CorpusRecord]
    taggers: list[AnyModel]
    datasets: list[DatasetRecord]  # also the earlier revisions that models were trained on
    open_datasets: list[Place]
    models: list[NamedModelRecord]
    runs: list[RunRecord]
    chosen_dataset: Place | None
    chosen_model: Place | None
    base: float | None
    layout: Layout
