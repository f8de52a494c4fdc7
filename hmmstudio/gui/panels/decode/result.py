"""Everything that Decode shows of one sentence, worked out off the window's thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models import analysis
from hmmstudio.core.models.analysis import Path
from hmmstudio.core.models.decoding import Decoding
from hmmstudio.core.models.scene import MAX_WORDS, Scene
from hmmstudio.core.models.tagger import Tagger

BEST_PATHS = 5


@dataclass(frozen=True)
class Known:
    """A sentence that came from a corpus: its exact tokens and columns."""

    words: list[str]
    gold: list[str] | None = None
    columns: Mapping[str, list[str]] = field(default_factory=dict)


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


@dataclass(frozen=True)
class Result:
    scene: Scene
    drawn: dict[str, Ints]
    listed: dict[str, Path]
    remarks: list[str]

    @property
    def decoding(self) -> Decoding:
        return self.scene.decoding


def decode(model: Tagger, request: Request) -> Result:
    known, model = request.known, model if request.prune else model.unpruned()
    sentence = analysis.read_sentence(model, request.text, request.tokenised, known.words if known else None)
    if len(sentence.words) > MAX_WORDS:
        raise StudioError(
            f"The lattice shows up to {MAX_WORDS} words, and this is {len(sentence.words):,}. "
            "File › Tag a text takes any length."
        )
    text = Corpus.from_sentences([sentence.words])
    if known and known.words == sentence.words:
        text = replace(
            text,
            columns={
                name: Column.of(values)
                for name, values in known.columns.items()
                if name in model.input_columns
            },
        )
    decoding = model.decode(text, sentence.pins)
    listed, remarks = _other_paths(
        decoding, request, known.gold if known and known.words == sentence.words else None
    )
    drawn = {
        name: path.ids
        for name, path in listed.items()
        if name in ("gold", "best without pins", request.drawn)
    }
    return Result(
        Scene.of(decoding, request.view, list(drawn.values()), request.max_rows, request.show_all),
        drawn,
        listed,
        remarks,
    )


def _other_paths(
    decoding: Decoding, request: Request, gold: list[str] | None
) -> tuple[dict[str, Path], list[str]]:
    model, remarks, listed = decoding.model, [], {}
    if request.list_paths:
        listed = {
            f"path {rank}" if rank > 1 else "Viterbi": path
            for rank, path in enumerate(analysis.best_paths(decoding, BEST_PATHS), 1)
        }
        named = {"greedy": analysis.greedy_path(decoding), "posterior": analysis.posterior_path(decoding)}
        listed |= {name: path for name, path in named.items() if path is not None}
    if (tied := analysis.tied_position(decoding)) is not None:
        remarks.append(f"A tie: another path, which differs at word {tied + 1}, is exactly as good.")
    if decoding.pins and (free := decoding.unpinned.path) is not None:
        listed["best without pins"] = Path.of(decoding, free)
    if gold and (foreign := [tag for tag in gold if tag not in model.tag_index]):
        remarks.append(f"The gold path is not drawn, because this model has no tag {foreign[0]}.")
    elif gold:
        listed["gold"] = Path.of(decoding, np.array([model.tag_index[tag] for tag in gold]))
    return listed, remarks
