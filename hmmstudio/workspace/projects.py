"""A project file: the corpora, models, Baum-Welch runs and the open view, with nothing left outside it."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.reading import Loaded
from hmmstudio.core.corpus.records import CorpusRecord, restored_edits, stored_edits
from hmmstudio.core.files import PathLike
from hmmstudio.core.learning.baum_welch import Training
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage import archive
from hmmstudio.core.storage.models import any_model_record, record_of
from hmmstudio.workspace import project_records as records
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.history import History, Measure
from hmmstudio.workspace.labels import Labels
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.numbering import Numbering, item_at
from hmmstudio.workspace.project_migrations import version_1_to_2
from hmmstudio.workspace.run import Run
from hmmstudio.workspace.run_pictures import Picture
from hmmstudio.workspace.views import Layout
from hmmstudio.workspace.workspace import Workspace

FORMAT = archive.FileFormat("project", [version_1_to_2])
EXTENSION = ".hmmstudio"


@dataclass(frozen=True, eq=False)
class Project:
    datasets: list[Dataset]
    models: list[NamedModel]
    runs: list[Run]
    dataset: Dataset | None = None  # the chosen ones
    model: NamedModel | None = None
    base: float | None = None
    layout: Layout = field(default_factory=Layout)

    @classmethod
    def of(cls, workspace: Workspace, base: float | None, layout: Layout) -> "Project":
        """The user's own work, without what a lesson has lent."""
        datasets = [each for each in workspace.datasets if not workspace.is_lent(each)]
        models = [each for each in workspace.models if not workspace.is_lent(each)]
        runs = [each for each in workspace.runs if not workspace.is_lent(each)]
        dataset = next((each for each in datasets if each is workspace.dataset), None)
        model = next((each for each in models if each is workspace.named_model), None)
        return cls(datasets, models, runs, dataset, model, base, layout)


def is_project_file(path: PathLike) -> bool:
    return str(path).lower().endswith(EXTENSION) or archive.is_of_format(path, FORMAT)


def save_project(project: Project, path: PathLike) -> None:
    archive.write(path, FORMAT, _Saver().project(project))


def load_project(path: PathLike) -> Project:
    with archive.reading(path, FORMAT) as opened:
        generic: Any = records.ProjectRecord
        return _Loader(opened.record(generic[any_model_record()])).project()


class _Saver:
    def __init__(self) -> None:
        self._corpora = Numbering[Corpus]()
        self._taggers = Numbering[Tagger]()
        self._datasets = Numbering[Dataset]()

    def project(self, project: Project) -> records.ProjectRecord[Any]:
        open_datasets = [self._datasets.place(each) for each in project.datasets]
        models = [self._model(each) for each in project.models]
        runs = [self._run(each) for each in project.runs]
        datasets = [self._dataset(each) for each in self._datasets.items]
        return records.ProjectRecord(
            corpora=[CorpusRecord.of(each) for each in self._corpora.items],
            taggers=[record_of(each) for each in self._taggers.items],
            datasets=datasets,
            open_datasets=open_datasets,
            models=models,
            runs=runs,
            chosen_dataset=self._datasets.place_if_any(project.dataset),
            chosen_model=next((n for n, each in enumerate(project.models) if each is project.model), None),
            base=project.base,
            layout=project.layout,
        )

    def _loaded(self, loaded: Loaded) -> records.LoadedRecord:
        return records.LoadedRecord(self._corpora.place(loaded.everything), loaded.tag_column)

    def _dataset(self, dataset: Dataset) -> records.DatasetRecord:
        other = None
        if dataset.other is not None:
            other = self._loaded(dataset.other)
        return records.DatasetRecord(
            loaded=self._loaded(dataset.loaded),
            paths=tuple(PurePath(path).name for path in dataset.paths),
            options=records.ReadOptionsRecord.of(dataset.options),
            edits=stored_edits(dataset.edits),
            share=dataset.share,
            seed=dataset.seed,
            role=dataset.role,
            other=other,
            key=dataset.key,
            text=dataset.text,
            labels={
                name: records.LabelsRecord(each.positions.tolist(), each.tags)
                for name, each in dataset.labels_by_column.items()
            },
            tag_set=dataset.tag_set,
            checks_asked=dataset.checks_asked,
        )

    def _model(self, named: NamedModel) -> records.NamedModelRecord:
        return records.NamedModelRecord(
            name=named.name,
            model=self._taggers.place(named.model),
            dataset=self._datasets.place_if_any(named.dataset),
            automatic=named.automatic,
            editable=named.editable,
            seconds=named.seconds,
            passes=named.passes,
            iteration=named.iteration,
            awaits_segmenter=named.awaits_segmenter,
        )

    def _run(self, run: Run) -> records.RunRecord:
        stopped = run.stopped  # read before the figures, which may still be growing
        figures = run.history.figures
        training = run.training
        return records.RunRecord(
            name=run.name,
            text=self._corpora.place(training.text),
            options=records.EmOptionsRecord.of(training.options),
            first=self._taggers.place(training.first),
            labelled=self._corpora.place_if_any(training.labelled),
            held_out=self._corpora.place_if_any(run.held_out),
            offset=run.offset,
            figures=[figures],
            pictures=[
                records.PictureRecord(iteration, each.probabilities, each.counts, each.typical)
                for iteration, each in run.pictures.items()
                if iteration < len(figures)
            ],
            stopped=stopped,
            notes=tuple(training.notes),
        )


class _Loader:
    def __init__(self, record: records.ProjectRecord[Any]) -> None:
        self._record = record
        self._corpora = [each.restored() for each in record.corpora]
        self._taggers: list[Tagger] = [each.restored() for each in record.taggers]
        self._datasets = [self._dataset(each) for each in record.datasets]

    def project(self) -> Project:
        record = self._record
        models = [self._model(each) for each in record.models]
        return Project(
            datasets=[self._datasets[place] for place in record.open_datasets],
            models=models,
            runs=[self._run(each) for each in record.runs],
            dataset=item_at(self._datasets, record.chosen_dataset),
            model=item_at(models, record.chosen_model),
            base=record.base,
            layout=record.layout,
        )

    def _loaded(self, record: records.LoadedRecord) -> Loaded:
        everything = self._corpora[record.everything]
        if record.tag_column not in (None, *everything.columns):
            raise ValueError("a tag column is missing")
        return Loaded(everything, record.tag_column)

    def _dataset(self, record: records.DatasetRecord) -> Dataset:
        other = None
        if record.other is not None:
            other = self._loaded(record.other)
        return Dataset(
            loaded=self._loaded(record.loaded),
            paths=record.paths,
            options=record.options.restored(),
            edits=restored_edits(record.edits),
            share=record.share,
            seed=record.seed,
            role=record.role,
            other=other,
            in_project=True,
            key=record.key,
            text=record.text,
            labels_by_column={
                name: Labels(np.array(each.positions, np.int64), each.tags)
                for name, each in record.labels.items()
            },
            tag_set=record.tag_set,
            checks_asked=record.checks_asked,
        )

    def _model(self, record: records.NamedModelRecord) -> NamedModel:
        return NamedModel(
            name=record.name,
            model=self._taggers[record.model],
            dataset=item_at(self._datasets, record.dataset),
            automatic=record.automatic,
            editable=record.editable,
            seconds=record.seconds,
            passes=record.passes,
            iteration=record.iteration,
            awaits_segmenter=record.awaits_segmenter,
        )

    def _run(self, record: records.RunRecord) -> Run:
        training = Training(
            self._corpora[record.text],
            record.options.restored(),
            self._taggers[record.first],
            labelled=item_at(self._corpora, record.labelled),
            resumed=True,
        )
        training.notes = list(record.notes)
        run = Run(record.name, training, item_at(self._corpora, record.held_out), record.offset)
        history = History()
        for row in np.vstack(record.figures).tolist():
            history.append(dict(zip(Measure, row, strict=False)))  # version 0.1.0 had no held-out accuracy
        pictures = {
            each.iteration: Picture(each.probabilities, each.counts, each.typical) for each in record.pictures
        }
        run.resume(history, pictures, record.stopped)
        return run
