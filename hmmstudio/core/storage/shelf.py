"""A model as it sits in the studio: with a name, and the corpus that it came from."""

import time
from dataclasses import dataclass, field
from typing import Any

from hmmstudio.core import progress
from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.training.kinds import DEFAULT_KIND, KINDS, train


@dataclass(eq=False)
class Entry:
    name: str
    model: Tagger
    dataset: Dataset | None = None  # exactly as it was at the time of training
    automatic: bool = False  # trained unasked, and replaced when its corpus changes
    editable: bool = False
    seconds: float | None = None
    source: str = ""  # the file or example that it was loaded from
    iteration: int = 0  # for a model kept from a Baum-Welch run
    run: Run | None = field(default=None, compare=False)
    undone: list[Tagger] = field(default_factory=list, compare=False)
    earlier: list[Tagger] = field(default_factory=list, compare=False)

    @classmethod
    def trained(
        cls, dataset: Dataset, kind: str = DEFAULT_KIND, automatic: bool = False, **options: Any
    ) -> "Entry":
        text, began = dataset.split.train, time.perf_counter()
        model = train(text, kind, **options)
        seconds = time.perf_counter() - began
        defaults = {name: default for name, default, _ in KINDS[kind].options.described()}
        unusual = [
            _setting(name, value)
            for name, value in model.origin.options.items()
            if value != defaults.get(name)
        ]
        name = KINDS[kind].title + (f" ({', '.join(unusual)})" if unusual else "")
        return cls(f"{name} · {dataset.title}", model, dataset, automatic, seconds=seconds).warmed()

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
        return f"{len(value)} {name}"
    return f"no {name}" if value == "none" else value if isinstance(value, str) else f"{name} {value:g}"
