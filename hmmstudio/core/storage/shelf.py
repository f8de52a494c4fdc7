"""A model as it sits in the studio: with a name, and the corpus that it came from."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.evaluation.scoring import evaluate
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.training.kinds import DEFAULT_KIND, KINDS, train
from hmmstudio.core.training.log_linear import watching

Passes = tuple[tuple[float, ...], ...]
_WATCHED_SENTENCES = 500


class _Watch:
    def __init__(self, held_out: Corpus, on_pass: Callable[[Passes], object] | None) -> None:
        self._held_out, self._on_pass = held_out, on_pass
        self.passes: Passes = ()
        self.seconds = 0.0

    def __call__(self, loss: float, model: Callable[[], Tagger]) -> None:
        began, size = time.perf_counter(), len(self._held_out)
        with progress.stage(""):
            accuracy = (
                evaluate(
                    model(), self._held_out.take(range(0, size, size // _WATCHED_SENTENCES + 1))
                ).accuracy
                if size
                else -1.0
            )
        self.passes += ((loss, accuracy),)
        if self._on_pass:
            self._on_pass(self.passes)
        self.seconds += time.perf_counter() - began


@dataclass(eq=False)
class Entry:
    name: str
    model: Tagger
    dataset: Dataset | None = None  # exactly as it was at the time of training
    automatic: bool = False  # trained unasked, and replaced when its corpus changes
    editable: bool = False
    seconds: float | None = None
    passes: Passes = ()  # of gradient training: loss per token, held-out accuracy (or −1)
    iteration: int = 0  # for a model kept from a Baum-Welch run
    run: Run | None = field(default=None, compare=False)
    undone: list[Tagger] = field(default_factory=list, compare=False)
    earlier: list[Tagger] = field(default_factory=list, compare=False)

    @classmethod
    def trained(
        cls,
        dataset: Dataset,
        kind: str = DEFAULT_KIND,
        automatic: bool = False,
        on_pass: Callable[[Passes], object] | None = None,
        **options: Any,
    ) -> "Entry":
        text, began = dataset.split.train.uncounted(), time.perf_counter()
        watch = _Watch(dataset.split.held_out, on_pass)
        with watching(watch):
            model = train(text, kind, **options)
        seconds = time.perf_counter() - began - watch.seconds
        defaults = {name: default for name, default, _ in KINDS[kind].options.described()}
        unusual = [
            _setting(name, value)
            for name, value in model.origin.options.items()
            if value != defaults.get(name)
        ]
        presets = KINDS[kind].options.presets
        unusual = next(
            ([name] for name, values in presets.items() if model.origin.options == defaults | values), unusual
        )
        name = KINDS[kind].title + (f" ({', '.join(unusual)})" if unusual else "")
        return cls(
            f"{name} · {dataset.title}", model, dataset, automatic, seconds=seconds, passes=watch.passes
        ).warmed()

    def warmed(self) -> "Entry":
        """Does the model's one-time work now, so that the first keystroke need not."""
        progress.report("Preparing the decoder (slow only the first time that it is ever used)")
        trellis = self.model.decode(self.model.tokenise("x-y’s $1")).trellis
        trellis.cells("posterior", 0)
        return self


def _setting(name: str, value: object) -> str:
    name = name.replace("_", " ")
    if isinstance(value, bool):
        return name if value else f"no {name}"
    if isinstance(value, tuple | list):
        return f"with {', '.join(value)}" if name == "feature columns" else "+".join(value) or f"no {name}"
    return f"no {name}" if value == "none" else value if isinstance(value, str) else f"{name} {value:g}"
