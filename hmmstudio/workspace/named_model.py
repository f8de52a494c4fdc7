"""A model as it sits in the studio: with a name, and the corpus that it came from."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.scoring import evaluate
from hmmstudio.core.models.loglinear.training import watching
from hmmstudio.core.models.registry import DEFAULT_KIND, KINDS, train
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.models import load_model
from hmmstudio.workspace import segmenters
from hmmstudio.workspace.dataset import Dataset, new_key

Passes = tuple[tuple[float, float], ...]
_WATCHED_SENTENCES = 500
_MOSTLY = 0.9


class _Watch:
    """Scores a sample of the held-out data after each pass of gradient training."""

    def __init__(self, held_out: Corpus, on_pass: Callable[[Passes], object] | None) -> None:
        self._held_out = held_out.labelled_sentences()
        self._on_pass = on_pass
        self.passes: Passes = ()
        self.seconds = 0.0

    def __call__(self, loss: float, model: Callable[[], Tagger]) -> None:
        began = time.perf_counter()
        accuracy = -1.0
        if size := len(self._held_out):
            sample = self._held_out.take(range(0, size, size // _WATCHED_SENTENCES + 1))
            with progress.stage(""):
                accuracy = evaluate(model(), sample).accuracy
        self.passes += ((loss, accuracy),)
        if self._on_pass:
            self._on_pass(self.passes)
        self.seconds += time.perf_counter() - began


@dataclass(frozen=True, eq=False)
class NamedModel:
    name: str
    model: Tagger
    dataset: Dataset | None = None  # exactly as it was at the time of training
    automatic: bool = False  # trained unasked, and replaced when its corpus changes
    editable: bool = False
    seconds: float | None = None
    passes: Passes = ()  # of gradient training: loss per token, held-out accuracy (or −1)
    iteration: int = 0  # for a model kept from a Baum-Welch run
    awaits_segmenter: bool = False  # an automatic model is in use before its corpus's has been learned
    run_key: str | None = None  # and that run
    path: str | None = None  # the file that it was opened from
    key: str = field(default_factory=new_key)  # the same through every edit

    @classmethod
    def opened(cls, path: str) -> "NamedModel":
        model = load_model(path)
        return cls(model.origin.title or PurePath(path).stem, model, path=path).warmed()

    @classmethod
    def trained(
        cls,
        dataset: Dataset,
        kind: str = DEFAULT_KIND,
        automatic: bool = False,
        on_pass: Callable[[Passes], object] | None = None,
        **options: Any,
    ) -> "NamedModel":
        text = dataset.split.train.uncounted()
        watch = _Watch(dataset.split.held_out, on_pass)
        began = time.perf_counter()
        with watching(None if automatic else watch):
            model = train(text, kind, segmenter=False, **options)
        seconds = time.perf_counter() - began - watch.seconds
        name = f"{_described(model)} · {dataset.title}"
        named = cls(
            name, model, dataset, automatic, seconds=seconds, passes=watch.passes, awaits_segmenter=True
        )
        if not automatic or segmenters.is_learned(dataset):
            named = named.with_segmenter()
        return named.warmed()

    def with_segmenter(self) -> "NamedModel":
        """Slow, if its corpus's is still to be learned."""
        if not self.awaits_segmenter or self.dataset is None:
            return self
        model = self.model
        if (segmenter := segmenters.segmenter_of(self.dataset)) is not None:
            model = model.with_segmenter(segmenter)
        return replace(self, model=model, awaits_segmenter=False)

    @classmethod
    def automatic_for(cls, dataset: Dataset) -> "NamedModel | None":
        """The textbook tagger or, where labels are scarce, the one that makes the most of them."""
        train = dataset.split.train
        if not train.labelled_tokens:
            return None
        if train.is_labelled.mean() > _MOSTLY:
            return cls.trained(dataset, automatic=True)
        return cls.trained(dataset, "crf", automatic=True)

    def is_of(self, dataset: Dataset) -> bool:
        """Whether it was trained on this corpus, in any of its revisions."""
        return self.dataset is not None and self.dataset.key == dataset.key

    def warmed(self) -> "NamedModel":
        """Does the model's one-time work now, so that the first keystroke need not."""
        progress.report("Preparing the decoder")
        trellis = self.model.decode(self.model.tokenise("x-y’s $1")).trellis
        trellis.cells("posterior", 0)
        return self


def _described(model: Tagger) -> str:
    """Its kind, with its preset or whichever options are not the defaults."""
    kind = KINDS[model.kind]
    options = model.origin.options
    defaults = {name: default for name, default, _ in kind.options.described()}
    for preset, values in kind.options.presets.items():
        if options == defaults | values:
            return f"{kind.title} ({preset})"
    unusual = [_setting(name, value) for name, value in options.items() if value != defaults.get(name)]
    if unusual:
        return f"{kind.title} ({', '.join(unusual)})"
    return kind.title


def _setting(option: str, value: Any) -> str:
    name = option.replace("_", " ")
    match value:
        case True:
            return name
        case False | "none" | []:
            return f"no {name}"
        case [*columns] if option == "feature_columns":
            return f"with {', '.join(columns)}"
        case [*groups]:
            return "+".join(groups)
        case str():
            return value
    return f"{name} {value:g}"
