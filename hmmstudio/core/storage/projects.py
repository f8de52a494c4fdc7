"""A project file: the corpora, models, Baum-Welch runs and the open view, with nothing left outside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.run import Frame, Run
from hmmstudio.core.files import PathLike
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage import archive
from hmmstudio.core.storage.models import MODEL_CLASSES
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.core.training.baum_welch import Training
from hmmstudio.core.training.em_options import EmOptions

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
    entries: tuple[Entry, ...] = ()
    runs: tuple[SavedRun, ...] = ()
    dataset: Dataset | None = None
    entry: Entry | None = None
    base: float | None = None
    view: Mapping[str, Any] = field(default_factory=dict)


def is_project_file(path: PathLike) -> bool:
    return str(path).lower().endswith(EXTENSION) or archive.kind_of(path) == "project"


def save_project(project: Project, path: PathLike) -> None:
    archive.write(path, "project", FORMAT_VERSION, project)


def load_project(path: PathLike) -> Project:
    return archive.read(path, "project", FORMAT_VERSION, Project, MODEL_CLASSES)
