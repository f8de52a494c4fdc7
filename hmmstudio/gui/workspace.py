"""The open corpora, models and runs, and what is selected. It is the window's only shared state."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from PySide6.QtCore import QObject, Signal

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.tagmap import TagEdit, TagMap
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.files import EXAMPLE_PREFIX
from hmmstudio.core.models.explanation import Explanation, Link, ShowEntry, ShowSentences
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.models import load_model
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.jobs import CANCELLED, Jobs

_UNDO_DEPTH = 100


def prepared(dataset: Dataset) -> tuple[Dataset, Entry | None]:
    """Runs in the background: everything that the panels will ask of a corpus straight away."""
    train = dataset.split.train
    _ = dataset.corpus.words.counts
    return dataset, Entry.trained(dataset, automatic=True) if train.is_tagged else None


def loaded_entry(path: str) -> Entry:
    model = load_model(path)
    return Entry(model.origin.title or PurePath(path).stem, model).warmed()


class Workspace(QObject):
    corpus_changed = Signal()
    model_changed = Signal()
    base_changed = Signal()
    modified = Signal()  # something worth saving
    explained = Signal()
    leaving = Signal()  # a link is about to be followed, so the present view goes into the history
    view_wanted = Signal(str, object)
    troubled = Signal(object, object)  # a message, and the (paths, options) that could not be read, if any
    announced = Signal(str)
    opened = Signal(object)
    passed = Signal(object)  # from the training thread: the passes so far

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.datasets: list[Dataset] = []
        self.entries: list[Entry] = []
        self.runs: list[Run] = []
        self.dataset: Dataset | None = None
        self.entry: Entry | None = None
        self.sentence = ""  # as typed in Decode
        self.base: float | None = None  # of the logs that are shown; None for probabilities
        self.in_lesson = False  # what a lesson runs is not unsaved work
        self.explanation: Explanation | None = None
        self._revisions: dict[str, tuple[list[Dataset], list[Dataset]]] = {}

    @property
    def model(self) -> Tagger | None:
        return self.entry.model if self.entry else None

    def work(
        self,
        channel: str,
        message: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        reading: object = None,
    ) -> None:
        def failed(why: str) -> None:
            if why == CANCELLED:
                self.announced.emit(why)
            else:
                self.troubled.emit(why, reading)
            if channel == "corpus":
                self.corpus_changed.emit()  # so that controls go back to what is really open

        self.troubled.emit("", None)
        self.jobs.start(channel, work, done, failed, message)

    def open_corpus(
        self,
        paths: Sequence[str],
        options: ReadOptions | None = None,
        edits: TagMap = (),
        key: str | None = None,
    ) -> None:
        """With a `key`, the corpus takes the place of the one that has it."""
        chosen, model = options or ReadOptions(), self.model

        def read() -> tuple[Dataset, Entry | None]:
            with_tokeniser = replace(chosen, tokeniser=model.tokenise) if model else chosen
            dataset = replace(Dataset.read(paths, with_tokeniser, edits), options=chosen)
            return prepared(dataset if key is None else replace(dataset, key=key))

        def done(result: tuple[Dataset, Entry | None]) -> None:
            self.adopt(*result)
            if not paths[0].startswith(EXAMPLE_PREFIX):
                self.opened.emit(list(paths))
                self.view_wanted.emit("corpus", {})

        self.work("corpus", f"Reading {PurePath(paths[0]).name}", read, done, (list(paths), chosen, key))

    def adopt(self, dataset: Dataset, entry: Entry | None) -> None:
        keys = [each.key for each in self.datasets]
        if dataset.key in keys:
            self.datasets[keys.index(dataset.key)] = dataset
        else:
            self.datasets.append(dataset)
        self.dataset = dataset
        self.entries = [
            each
            for each in self.entries
            if not (each.automatic and each.dataset and each.dataset.key == dataset.key)
        ]
        if entry is not None:
            self.entries.append(entry)
        self._select(
            entry or (self.entry if self.entry in self.entries else next(reversed(self.entries), None))
        )
        self.corpus_changed.emit()

    def revise(self, change: Callable[[Dataset], Dataset], message: str = "Updating the corpus") -> None:
        """Change the current corpus's tag column, tags or split. It can be undone."""
        if (before := self.dataset) is None:
            return

        def done(result: tuple[Dataset, Entry | None]) -> None:
            earlier, undone = self._revisions.setdefault(before.key, ([], []))
            earlier.append(replace(before))  # a copy without its caches
            undone.clear()
            self.adopt(*result)
            self.modified.emit()

        self.work("corpus", message, lambda: prepared(change(before)), done)

    def edit_tags(self, edit: TagEdit) -> None:
        self.revise(lambda dataset: replace(dataset, edits=(*dataset.edits, edit)), "Editing the tags")

    def can_undo_revision(self, redo: bool = False) -> bool:
        return self.dataset is not None and bool(self._revisions.get(self.dataset.key, ((), ()))[redo])

    def undo_revision(self, redo: bool = False) -> None:
        if (present := self.dataset) is None or not self.can_undo_revision(redo):
            return
        source, target = self._revisions[present.key][redo], self._revisions[present.key][not redo]
        wanted = source[-1]

        def done(result: tuple[Dataset, Entry | None]) -> None:
            source.pop()
            target.append(replace(present))
            self.adopt(*result)
            self.modified.emit()

        self.work("corpus", "Updating the corpus", lambda: prepared(wanted), done)

    def choose_dataset(self, dataset: Dataset) -> None:
        """Its latest model comes with it."""
        self.jobs.drop("corpus")
        self.dataset = dataset
        if own := [each for each in self.entries if each.dataset and each.dataset.key == dataset.key]:
            self._select(own[-1])
        self.corpus_changed.emit()

    def close_dataset(self) -> None:
        if (closing := self.dataset) is None:
            return
        self.jobs.drop("corpus")
        self._revisions.pop(closing.key, None)
        self.datasets.remove(closing)
        self.entries = [
            each
            for each in self.entries
            if not (each.automatic and each.dataset and each.dataset.key == closing.key)
        ]
        self.dataset = next(reversed(self.datasets), None)
        self._select(self.entry if self.entry in self.entries else next(reversed(self.entries), None))
        self.corpus_changed.emit()
        self.modified.emit()

    def open_model(self, path: str) -> None:
        def done(entry: Entry) -> None:
            self.add(entry)
            self.view_wanted.emit(
                "decode",
                {"sentence": entry.model.origin.sentences[0]} if entry.model.origin.sentences else {},
            )
            if not path.startswith(EXAMPLE_PREFIX):
                self.opened.emit([path])

        self.work(f"open {path}", "Opening the model", lambda: loaded_entry(path), done)

    def train(self, kind: str, options: dict[str, Any]) -> None:
        if (dataset := self.dataset) is None:
            raise StudioError("Open a tagged corpus first.")
        _ = dataset.corpus.tags

        def done(entry: Entry) -> None:
            self.add(entry)
            self.modified.emit()
            self.announced.emit(f"Trained {entry.name} in {entry.seconds:.2g} s.")

        self.work(
            "train",
            "Training",
            lambda: Entry.trained(dataset, kind, on_pass=self.passed.emit, **options),
            done,
        )
        if "passes" in options:
            self.passed.emit(())
            self.view_wanted.emit("learn", {})

    def add(self, entry: Entry) -> None:
        names, plain = {each.name for each in self.entries}, entry.name
        for number in range(2, len(names) + 3):
            if entry.name in names:
                entry.name = f"{plain} ({number})"
        self.entries.append(entry)
        self._select(entry)

    def choose_entry(self, entry: Entry) -> None:
        self._select(entry)

    def close_entry(self) -> None:
        self.entries = [each for each in self.entries if each is not self.entry]
        self._select(next(reversed(self.entries), None))
        self.modified.emit()

    def _select(self, entry: Entry | None) -> None:
        self.entry = entry
        self.explain(None)
        self.model_changed.emit()

    def edit(self, model: Tagger) -> None:
        entry = self.entry
        assert entry is not None and entry.editable
        entry.earlier[:] = [*entry.earlier[-_UNDO_DEPTH:], entry.model]
        entry.undone.clear()
        self._replace_model(entry, model)

    def undo_edit(self, redo: bool = False) -> None:
        if (entry := self.entry) is not None and (source := entry.undone if redo else entry.earlier):
            (entry.earlier if redo else entry.undone).append(entry.model)
            self._replace_model(entry, source.pop())

    def _replace_model(self, entry: Entry, model: Tagger) -> None:
        entry.model = model
        self._select(entry)
        self.modified.emit()

    def reset(
        self,
        datasets: Iterable[Dataset],
        entries: Iterable[Entry],
        runs: Iterable[Run],
        dataset: Dataset | None,
        entry: Entry | None,
    ) -> None:
        self.jobs.drop_all()
        self.datasets, self.entries, self.runs, self.dataset = (
            list(datasets),
            list(entries),
            list(runs),
            dataset,
        )
        self._revisions.clear()
        self._select(entry)
        self.corpus_changed.emit()

    def training_text(self) -> Corpus | None:
        """The current model's own; for a model from a file, any open corpus that has the same sentences."""
        if self.entry is None:
            return None
        if self.entry.dataset is not None:
            return self.entry.dataset.split.train
        origin = self.entry.model.origin
        parts = (part for each in self.datasets for part in (each.corpus, each.split.train))
        return next((part for part in parts if origin.is_from(part)), None)

    def set_base(self, base: float | None) -> None:
        self.base = base
        self.base_changed.emit()

    def explain(self, explanation: Explanation | None) -> None:
        self.jobs.drop("explain")
        self.explanation = explanation
        self.explained.emit()

    def explain_later(self, work: Callable[[], Explanation], message: str = "", pause: float = 0) -> None:
        """With a pause, only once that many seconds have passed without another request."""

        def wait_and_work() -> Explanation:
            time.sleep(pause)
            progress.report()
            return work()

        self.jobs.start("explain", wait_and_work, self.explain, self.announced.emit, message)

    def go_to(self, panel: str, **state: Any) -> None:
        self.leaving.emit()
        self.view_wanted.emit(panel, state)

    def follow(self, link: Link) -> None:
        if isinstance(link, ShowSentences):
            self.go_to(
                "corpus", page="sentences", part="model", search=link.pattern, match_case=link.match_case
            )
        elif isinstance(link, ShowEntry):
            self.go_to("model", table=link.table, entry=[link.row, link.column], search="")
        else:
            self.leaving.emit()
            self.explain(link())
