"""What a page shows, as a value. A link, a history entry, a lesson's step and a saved view are all one of these.

A field that is None leaves that setting as it is. Projects store these, so their fields are part of the format.
"""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from msgspec import Meta, Struct, structs

from hmmstudio.core.corpus.corpus import Corpus

PanelName = Literal["corpus", "model", "decode", "learn", "evaluate"]
Algorithm = Literal["viterbi", "forward", "backward", "posterior"]
Start = Literal["clusters", "random", "uniform", "dictionary", "labelled", "model"]
Text = Literal["corpus", "sentence"]
Speed = Literal["slow", "steady", "full"]
CutName = Literal["none", "split", "token", "sentence"]
Form = Literal["counts", "probabilities", "logs"]
CorpusPart = Literal["all", "train", "held_out", "model"]
Shares = Literal["counts", "rows", "columns"]
Order = Literal["common", "together"]
MOST_BETA = 1_000_000
Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]


class View(
    Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="shows"
):
    panel: ClassVar[PanelName]

    @classmethod
    def page_name(cls) -> str:
        return str(cls.__struct_config__.tag)

    def over(self, present: Self) -> Self:
        """The present view, with the settings that this one has."""
        given = {name: value for name, value in structs.asdict(self).items() if value is not None}
        return structs.replace(present, **given)


class SentencesView(View, frozen=True, tag="sentences"):
    panel: ClassVar[PanelName] = "corpus"
    search: str | None = None
    part: CorpusPart | None = None
    match_case: bool | None = None


class LabelView(View, frozen=True, tag="label"):
    panel: ClassVar[PanelName] = "corpus"


class LexiconView(View, frozen=True, tag="lexicon"):
    panel: ClassVar[PanelName] = "corpus"
    search: str | None = None


class ChecksView(View, frozen=True, tag="checks"):
    panel: ClassVar[PanelName] = "corpus"


class ProblemsView(View, frozen=True, tag="problems"):
    panel: ClassVar[PanelName] = "corpus"


class TableView(View, frozen=True, tag="table"):
    panel: ClassVar[PanelName] = "model"
    table: str | None = None
    form: Form | None = None
    search: str | None = None
    sort: Literal["model", "name"] | None = None
    group: str | None = None  # of rows; empty for all
    tags_as_rows: bool | None = None  # in B
    entry: tuple[int | str, int | str] | None = None  # to select, by numbers or by labels


class DiagramView(View, frozen=True, tag="diagram"):
    panel: ClassVar[PanelName] = "model"
    focus: str | None = None  # the tag in the middle


class SamplesView(View, frozen=True, tag="samples"):
    panel: ClassVar[PanelName] = "model"
    seed: Count | None = None


class StructureView(View, frozen=True, tag="structure"):
    panel: ClassVar[PanelName] = "model"


class WordView(View, frozen=True, tag="word"):
    panel: ClassVar[PanelName] = "model"
    sentence: str | None = None
    position: Annotated[int, Meta(ge=1)] | None = None  # the word's number, from 1


class LatticeCell(Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    position: Annotated[int, Meta(ge=1)]  # the word's number, from 1
    tag: str


class DecodeView(View, frozen=True, tag="decode"):
    panel: ClassVar[PanelName] = "decode"
    sentence: str | None = None
    words: list[str] | None = None  # for a sentence from a corpus: its exact tokens, tags and other columns
    gold: list[str] | None = None
    columns: dict[str, list[str]] | None = None
    view: Algorithm | None = None
    by_column: bool | None = None
    show_all: bool | None = None
    prune: bool | None = None
    tokenised: bool | None = None
    practice: bool | None = None
    normalised: bool | None = None  # forward values, each column divided by its sum
    trellis: str | None = None  # a student's own, to mark; empty for none
    own_tags: list[str] | None = None  # with `words`, the path of a student's own decoder
    paths: bool | None = None
    cuts: bool | Literal["if learned"] | None = None
    cut: Count | None = None  # to select, by how many characters come before it
    moved_cuts: list[tuple[Count, CutName]] | None = None
    path: str | None = None  # the listed path to draw
    rival: str | None = None  # a second model, by name or kind; empty for none
    cell: LatticeCell | None = None
    focus: Count | None = None  # the position to scroll to
    step: Count | None = None
    play: bool = False
    quiet: bool = False  # leave the inspector alone

    @classmethod
    def of_token(cls, corpus: Corpus, position: int, rival: str | None = None) -> "DecodeView":
        """The sentence around this token, with its gold path."""
        sentence = int(corpus.sentence_of(np.array(position)))
        start, stop = corpus.offsets[sentence : sentence + 2].tolist()
        gold = None
        if corpus.is_tagged:
            gold = corpus.tagging(sentence)
        return cls(
            words=corpus.sentence(sentence),
            gold=gold,
            columns={name: column.values(start, stop) for name, column in corpus.columns.items()},
            focus=position - start,
            practice=False,
            rival=rival,
        )


class NewRun(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    start: Start
    learn_from: Text | None = None  # by default, whichever suits the model
    tagged: Count = 50
    options: dict[str, Any] = {}  # fields of `EmOptions`


class LearnView(View, frozen=True, tag="learn"):
    panel: ClassVar[PanelName] = "learn"
    page: Literal["tables", "posteriors", "states", "paths"] | None = None
    speed: Speed | None = None
    run: Count | None = None  # its place among the open runs
    new_run: NewRun | None = None
    iteration: Count | None = None  # computed first, if the run has not got there
    e_step: bool = False
    restarts: Count = 0
    play: bool = False


class ConfusionView(View, frozen=True, tag="confusion"):
    panel: ClassVar[PanelName] = "evaluate"
    shares: Shares | None = None
    part: Literal["all", "known", "unknown", "ambiguous"] | None = None
    order: Order | None = None
    beta: Annotated[float, Meta(ge=0, le=MOST_BETA)] | None = None
    cell: tuple[str, str] | None = None  # gold and predicted
    tag: str | None = None  # the bar to select
    labels: list[str] | None = None  # with `counts`, a matrix to show in place of the model's
    counts: list[list[float]] | None = None


class MistakesView(View, frozen=True, tag="mistakes"):
    panel: ClassVar[PanelName] = "evaluate"
    view: Literal["pairs", "words", "all", "curve"] | None = None
    surest: bool | None = None
    tag: str | None = None
    pair: tuple[str, str] | None = None
    merge: bool = False


class FromTextView(View, frozen=True, tag="from-text"):
    panel: ClassVar[PanelName] = "evaluate"


class CompareView(View, frozen=True, tag="compare"):
    panel: ClassVar[PanelName] = "evaluate"
    other: str | None = None  # a model, by name or kind


class ExperimentsView(View, frozen=True, tag="experiments"):
    panel: ClassVar[PanelName] = "evaluate"
    experiment: Literal["folds", "curve", "sweep"] | None = None
    option: str | None = None
    run: bool = False


class InformationView(View, frozen=True, tag="information"):
    panel: ClassVar[PanelName] = "evaluate"
    view: Literal["surprisal", "entropy", "perplexity", "chain"] | None = None
    sentence: str | None = None
    source: Literal["model", "chain"] | None = None
    of: Literal["transition", "emission"] | None = None
    show: Literal["table", "diagram", "samples"] | None = None
    order: Literal[1, 2, 3] | None = None
    smoothing: Literal["none", "add-k", "interpolation", "back-off"] | None = None
    end_state: bool | None = None


AnyView = (
    SentencesView
    | LabelView
    | LexiconView
    | ChecksView
    | ProblemsView
    | TableView
    | DiagramView
    | SamplesView
    | StructureView
    | WordView
    | DecodeView
    | LearnView
    | ConfusionView
    | MistakesView
    | FromTextView
    | CompareView
    | ExperimentsView
    | InformationView
)


class Layout(Struct, frozen=True, forbid_unknown_fields=True):
    """The whole window. Of a panel's views, the last is that of its open page."""

    current: PanelName = "decode"
    beside: PanelName | None = None
    views: tuple[AnyView, ...] = ()
