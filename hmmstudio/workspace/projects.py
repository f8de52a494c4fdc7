"""A project file: the corpora, models, Baum-Welch runs and the open view, with nothing left outside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import PathLike
from hmmstudio.core.learning.baum_welch import Training
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage import archive
from hmmstudio.core.storage.models import MODEL_CLASSES
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.run import Frame, Run
from hmmstudio.workspace.settings import keys_of, page_named, pages_of, view_from
from hmmstudio.workspace.views import Layout
from hmmstudio.workspace.workspace import Workspace

FORMAT_VERSION = 1
EXTENSION = ".hmmstudio"


@dataclass(frozen=True, eq=False)
class SavedRun:
    """The inputs and the pictures. Any iteration's model is recomputed from the first when it is wanted."""

    name: str
    text: Corpus
    options: EmOptions
    first: Tagger
    labelled: Corpus | None
    held_out: Corpus | None
    offset: int
    frames: tuple[Frame, ...]
    stopped: str | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, run: Run) -> "SavedRun":
        training, stopped = run.training, run.stopped  # read before the frames, which may still be growing
        inputs = training.text, training.options, training.first, training.labelled, run.held_out
        return cls(run.name, *inputs, run.offset, tuple(run.frames), stopped, tuple(training.notes))

    def resumed(self) -> Run:
        run = Run(
            self.name,
            Training(self.text, self.options, self.first, labelled=self.labelled, resumed=True),
            self.held_out,
            self.offset,
        )
        shapes = [table.shape for table in run.templates.values()]
        if not self.frames or not all(frame.fits(shapes) for frame in self.frames):
            raise StudioError(f"The run {self.name!r} in this project is damaged.")
        run.frames, run.stopped, run.training.notes = list(self.frames), self.stopped, list(self.notes)
        return run


@dataclass(frozen=True, eq=False)
class Project:
    datasets: tuple[Dataset, ...] = ()
    entries: tuple[NamedModel, ...] = ()
    runs: tuple[SavedRun, ...] = ()
    dataset: Dataset | None = None
    entry: NamedModel | None = None
    base: float | None = None
    view: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, workspace: Workspace, base: float | None, layout: Layout) -> "Project":
        """The user's own work, without what a lesson has lent."""
        datasets = tuple(each for each in workspace.datasets if not workspace.is_lent(each))
        models = tuple(each for each in workspace.models if not workspace.is_lent(each))
        runs = tuple(SavedRun.of(each) for each in workspace.runs if not workspace.is_lent(each))
        dataset = next((each for each in datasets if each is workspace.dataset), None)
        model = next((each for each in models if each is workspace.named_model), None)
        return cls(datasets, models, runs, dataset, model, base, msgspec.to_builtins(layout))

    @property
    def layout(self) -> Layout:
        if "panels" not in self.view:
            return msgspec.convert(self.view, Layout)
        views = []
        for panel, state in self.view["panels"].items():
            page = page_named(panel, state) or next(iter(pages_of(panel).values()))
            settings = {key: state[key] for key in keys_of(page) if state.get(key) is not None}
            if "position" in state:
                settings |= {"iteration": state["position"] // 2, "e_step": bool(state["position"] % 2)}
            views.append(view_from(page, settings))
        return Layout(self.view["current"], self.view["beside"], tuple(views))


def is_project_file(path: PathLike) -> bool:
    return str(path).lower().endswith(EXTENSION) or archive.kind_of(path) == "project"


def save_project(project: Project, path: PathLike) -> None:
    archive.write(path, "project", FORMAT_VERSION, project)


def load_project(path: PathLike) -> Project:
    return archive.read(path, "project", FORMAT_VERSION, Project, MODEL_CLASSES)
