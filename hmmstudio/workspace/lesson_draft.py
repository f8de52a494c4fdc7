"""A lesson that is being written: each step is a view of the studio, with whatever that view needs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.writing import corpus_text
from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import EXAMPLE_PREFIX, check_output, naming_errors, write_text
from hmmstudio.core.storage.models import save_model
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.lessons import BASES
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.numbering import Numbering
from hmmstudio.workspace.run_setup import Setup
from hmmstudio.workspace.views import AnyView, LearnView, PanelName

Settings = dict[str, Any]


@dataclass(frozen=True, eq=False)
class DraftStep:
    text: str
    view: AnyView
    beside: PanelName | None = None
    base: float | None = None
    sentence: str = ""
    dataset: Dataset | None = None
    models: tuple[NamedModel, ...] = ()  # the chosen one last
    setup: Setup | None = None  # of the run that a view of Learn shows


@dataclass(frozen=True)
class Draft:
    title: str = ""
    steps: tuple[DraftStep, ...] = ()

    def with_step(self, place: int, step: DraftStep) -> "Draft":
        return replace(self, steps=(*self.steps[:place], step, *self.steps[place:]))

    def without_step(self, place: int) -> "Draft":
        return replace(self, steps=(*self.steps[:place], *self.steps[place + 1 :]))


def save_lesson(draft: Draft, path: str, inputs: Sequence[str] = ()) -> None:
    """Corpora and models that do not come with the studio go into a folder beside the file.

    None of `inputs` is replaced.
    """
    if not draft.steps:
        raise StudioError("The lesson has no steps yet.")
    for number, step in enumerate(draft.steps, 1):
        if not step.text.strip():
            raise StudioError(f"Step {number} of the lesson has no text yet.")
    files = _Files(Path(path), inputs)
    parts = [tomli_w.dumps({"title": draft.title.strip() or Path(path).stem})]
    for before, step in zip([None, *draft.steps], draft.steps, strict=False):
        settings = {"text": step.text.strip(), **files.material(step), **_shown(step, before)}
        parts.append(tomli_w.dumps({"step": [settings]}))
    write_text(path, "\n".join(parts))


def _shown(step: DraftStep, before: DraftStep | None) -> Settings:
    view = step.view
    settings = {key: value for key, value in msgspec.to_builtins(view).items() if key not in ("shows", "run")}
    if view.panel == "model":
        settings.setdefault("table", view.page_name())
    elif view.panel in ("corpus", "evaluate"):
        settings["page"] = view.page_name()
    elif isinstance(view, LearnView) and step.setup is not None and not _is_same_run(step, before):
        setup = step.setup
        settings |= asdict(setup.options) | {
            "start": setup.start,
            "learn_from": setup.text,
            "tagged": setup.tagged,
        }
    frame = {
        "panel": view.panel,
        "beside": step.beside,
        "numbers": next((name for name, base in BASES.items() if base == step.base), None),
        "sentence": step.sentence,
    }
    return {key: value for key, value in frame.items() if value is not None} | settings


def _is_same_run(step: DraftStep, before: DraftStep | None) -> bool:
    if before is None or not isinstance(before.view, LearnView):
        return False
    return (before.setup, before.dataset, before.models) == (step.setup, step.dataset, step.models)


class _Files:
    """Writes each corpus and model once, however many steps use it."""

    def __init__(self, lesson: Path, inputs: Sequence[str]) -> None:
        self._lesson = lesson
        self._inputs = inputs
        self._folder = Path(f"{lesson.stem} files")
        self._written: dict[int, Settings] = {}
        self._numbers = Numbering[object]()

    def material(self, step: DraftStep) -> Settings:
        settings: Settings = {}
        if (dataset := step.dataset) is not None:
            if id(dataset) not in self._written:
                self._written[id(dataset)] = self._corpus(dataset)
            settings |= self._written[id(dataset)]
        for named in step.models:
            if id(named) not in self._written:
                self._written[id(named)] = {"model": self._model(named)}
        settings["model"] = [self._written[id(named)]["model"] for named in step.models]
        return settings

    def _corpus(self, dataset: Dataset) -> Settings:
        is_example = len(dataset.paths) == 1 and dataset.paths[0].startswith(EXAMPLE_PREFIX)
        is_untouched = not (dataset.edits or dataset.labels or dataset.seed or dataset.other)
        if is_example and is_untouched and dataset.options == ReadOptions():
            return {
                "corpus": dataset.paths[0],
                "tag_column": dataset.loaded.tag_column or "",
                "held_out": dataset.share,
            }
        # Files called train and test keep the split, however it was made.
        folder = self._folder / str(self._numbers.place(dataset) + 1) / _file_name(dataset.name)
        parts: dict[str, Corpus] = {"train": dataset.split.train, "test": dataset.split.held_out}
        for role, part in parts.items():
            target = self._target(folder / f"{role}.jsonl")
            if len(part):
                write_text(target, corpus_text(part, "jsonl"))
        if not len(dataset.split.held_out):
            folder /= "train.jsonl"
        return {"corpus": folder.as_posix(), "tag_column": "", "held_out": 0}

    def _model(self, named: NamedModel) -> str:
        if named.path is not None and named.path.startswith(EXAMPLE_PREFIX):
            return named.path
        file = self._folder / f"{self._numbers.place(named) + 1}.model"
        save_model(
            replace(named.with_segmenter().model, origin=replace(named.model.origin, title=named.name)),
            self._target(file),
        )
        return file.as_posix()

    def _target(self, file: Path) -> str:
        target = self._lesson.parent / file
        with naming_errors(target, "written"):
            target.parent.mkdir(parents=True, exist_ok=True)
        check_output(str(target), self._inputs)
        return str(target)


def _file_name(name: str) -> str:
    return "".join(letter for letter in name if letter.isalnum() or letter in "-_") or "corpus"
