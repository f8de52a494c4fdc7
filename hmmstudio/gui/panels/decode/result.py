"""Everything that Decode shows of one sentence, worked out off the window's thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import UNTAGGED, Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain import analysis
from hmmstudio.core.explain.analysis import Path
from hmmstudio.core.explain.factors import tables_for
from hmmstudio.core.explain.marking import Marking, mark_trellis
from hmmstudio.core.explain.scene import MAX_WORDS, Scene
from hmmstudio.core.explain.typed import Sentence, read_sentence
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.segmenting.cuts import Cut, Pins
from hmmstudio.core.table import Table
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import DecodeView

BEST_PATHS = 5
GOLD = "gold"
OWN = "your decoder"
UNPINNED = "best without pins"


@dataclass(frozen=True)
class Known:
    """A sentence that came from a corpus: its exact tokens and columns."""

    words: list[str]
    gold: list[str] | None = None
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    own_tags: list[str] | None = None  # from a student's decoder

    @classmethod
    def of(cls, view: DecodeView) -> "Known":
        return cls(view.words or [], view.gold, view.columns or {}, view.own_tags)

    def as_view(self) -> DecodeView:
        return DecodeView(
            words=self.words, gold=self.gold, columns=dict(self.columns), own_tags=self.own_tags
        )

    @property
    def paths(self) -> dict[str, list[str]]:
        """The taggings that came with it, by name."""
        return {name: tags for name, tags in ((GOLD, self.gold), (OWN, self.own_tags)) if tags}


@dataclass(frozen=True)
class Request:
    text: str
    view: str = "viterbi"
    tokenised: bool = False
    show_all: bool = False
    max_rows: int = 12
    known: Known | None = None
    list_paths: bool = False
    drawn: str | None = None  # the listed path that is drawn beside the best
    prune: bool = True
    normalised: bool = False
    practice: bool = False
    trellis: str = ""  # a student's own, to mark
    show_cuts: bool = False
    cut_pins: Pins = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    model: Tagger  # as chosen; the decoding may have used an unpruned copy
    scene: Scene
    drawn: dict[str, Ints]
    listed: dict[str, Path]
    remarks: list[str]
    cuts: list[Cut] | None = None  # None where the words were given
    marking: Marking | None = None
    factors: list[Table] = field(default_factory=list)  # A and B, in practice

    @property
    def decoding(self) -> Decoding:
        return self.scene.decoding

    def base_for(self, chosen: float | None) -> float | None:
        """The base of the lattice's numbers, given the user's choice."""
        if self.marking is not None:
            return self.marking.form.base
        return self.decoding.base_for(self.scene.view, chosen)

    def is_same_sentence(self, other: "Result | None") -> bool:
        return other is not None and other.decoding.words == self.decoding.words


def decode_with(models: list[NamedModel], request: Request) -> dict[NamedModel, Result]:
    """Only the first lists its paths, is practised on, or marks a trellis."""
    results = {}
    for each in models:
        results[each] = decode(each.model, request)
        request = replace(request, list_paths=False, practice=False, trellis="")
    return results


def decode(model: Tagger, request: Request) -> Result:
    known = request.known or Known([])
    sentence = read_sentence(model, request.text, request.tokenised, known.words or None)
    is_running_text = not (request.tokenised or sentence.pins or known.words == sentence.words)
    cuts = None
    if request.show_cuts and is_running_text and len(sentence.words) <= MAX_WORDS:
        cuts = model.segmenter.cuts(request.text, pins=request.cut_pins)
        if request.cut_pins:
            moved = model.segmenter.segment(request.text, pins=request.cut_pins)
            sentence = Sentence(moved.words.values(), {})
    if len(sentence.words) > MAX_WORDS:
        raise StudioError(
            f"The lattice shows up to {MAX_WORDS} words, and this is {len(sentence.words):,}. "
            "File › Tag a text takes any length."
        )
    if known.words != sentence.words:
        known = Known(sentence.words)
    decoder = model
    if not request.prune:
        decoder = model.unpruned()
    decoding = decoder.decode(_text_of(known, model), sentence.pins)

    listed = _other_paths(decoding, request.list_paths, known)
    drawn = {name: path.ids for name, path in listed.items() if name in (GOLD, OWN, UNPINNED, request.drawn)}
    remarks = _remarks(decoding, request.view, known)
    marking = None
    if request.trellis and not request.practice:
        try:
            marking = mark_trellis(decoding, request.view, request.trellis)
        except StudioError as error:
            remarks = [f"Your trellis is not marked. {error}"]
    scene = _scene(decoding, request, list(drawn.values()), marking)
    factors = []
    if request.practice:
        factors = tables_for(scene)
    return Result(model, scene, drawn, listed, remarks, cuts, marking, factors)


def _scene(decoding: Decoding, request: Request, paths: list[Ints], marking: Marking | None) -> Scene:
    """A marked trellis is shown in its own form, with every cell that is not right."""
    normalised = request.normalised
    faulty = []
    if marking is not None:
        normalised = marking.form.is_normalised
        faulty = [*marking.cells("wrong"), *marking.cells("inherited")]
    return Scene.of(decoding, request.view, paths, request.max_rows, request.show_all, normalised, faulty)


def _text_of(known: Known, model: Tagger) -> Corpus:
    columns = {
        name: Column.of(values) for name, values in known.columns.items() if name in model.input_columns
    }
    return replace(Corpus.from_sentences([known.words]), columns=columns)


def _other_paths(decoding: Decoding, list_all: bool, known: Known) -> dict[str, Path]:
    listed = {}
    if list_all:
        names = ["Viterbi", *(f"path {rank}" for rank in range(2, BEST_PATHS + 1))]
        listed = dict(zip(names, analysis.best_paths(decoding, BEST_PATHS), strict=False))
        named = {"greedy": analysis.greedy_path(decoding), "posterior": analysis.posterior_path(decoding)}
        listed |= {name: path for name, path in named.items() if path is not None}
    if decoding.pins and (free := decoding.unpinned.path) is not None:
        listed[UNPINNED] = Path.of(decoding, free)
    tag_index = decoding.model.tag_index
    for name, tags in known.paths.items():
        if len(tags) == len(decoding.words) and all(tag in tag_index for tag in tags):
            listed[name] = Path.of(decoding, np.array([tag_index[tag] for tag in tags]))
    return listed


def _remarks(decoding: Decoding, view: str, known: Known) -> list[str]:
    remarks = []
    if decoding.dead_end:
        remarks.append(decoding.dead_end)
    if view == "viterbi" and (tied := analysis.tied_position(decoding)) is not None:
        remarks.append(f"A tie: another path, which differs at word {tied + 1}, is exactly as good.")
    for name, tags in (("The gold path", known.gold), ("Your decoder's path", known.own_tags)):
        foreign = [tag for tag in tags or () if tag not in decoding.model.tag_index]
        if foreign and UNTAGGED not in foreign:  # a sentence that is not wholly tagged has no path
            remarks.append(f"{name} is not drawn, because this model has no tag {foreign[0]}.")
    return remarks
