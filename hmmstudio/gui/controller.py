"""Joins the workspace to the window: makes its changes in the background, in turn, and signals them."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal

from hmmstudio.core import progress
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.tagmap import TagEdit, TagMap
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.typed import suits, written
from hmmstudio.core.explanation import Explanation, Link, ShowEntry, ShowSentences
from hmmstudio.core.files import EXAMPLE_PREFIX, check_output
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.gui.jobs import JobCancelled, Jobs, Stake
from hmmstudio.gui.retrainer import Retrainer
from hmmstudio.workspace.corpus_request import CorpusRequest
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.undo import Change
from hmmstudio.workspace.views import AnyView, DecodeView, SentencesView, TableView
from hmmstudio.workspace.workspace import Item, Prepared, Workspace, prepare

# Trainings queue by themselves, so that a long one does not hold up an edit.
CHANGES = "changes"
TRAINING = "training"
_SEGMENTING = "segmenter"
_OFFERED_WORDS = 5


def _differ_only_in_labels(one: object, other: object) -> bool:
    if isinstance(one, Dataset) and isinstance(other, Dataset):
        return one.differs_only_in_labels(other)
    return one is other


class Controller(QObject):
    corpus_changed = Signal()
    labels_changed = Signal()  # and nothing else; `corpus_changed` follows once the model has caught up
    model_changed = Signal()
    runs_changed = Signal()
    base_changed = Signal()
    modified = Signal()  # after any change, so that it can be asked whether work is unsaved
    explained = Signal()
    link_followed = Signal()  # just before, so that the present view can go into the history
    view_wanted = Signal(object)
    panel_wanted = Signal(str)
    rest_wanted = Signal()  # whatever is playing must stop, so that the work can be saved whole
    work_started = Signal()
    lesson_ended = Signal()
    failed = Signal(object, object)  # the error, and the `CorpusRequest` that could not be read, if any
    announced = Signal(str)
    files_used = Signal(object)
    pass_finished = Signal(object)  # from the training thread: the passes so far

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = Workspace(self._signal_changes)
        self.jobs = Jobs(self)
        self.retrainer = Retrainer(self, self.workspace, self.jobs)
        self.retrainer.published.connect(self.corpus_changed)
        self.retrainer.failed.connect(lambda error: self.announced.emit(str(error)))
        self.labels_changed.connect(self.retrainer.catch_up)
        self.model_changed.connect(self._learn_segmenters)
        self.sentence = ""  # as typed in Decode
        self.base: float | None = None  # of the logs that are shown; None for probabilities
        self.in_lesson = False
        self.project_path: str | None = None
        self.last_options: dict[str, dict[str, Any]] = {}  # by kind, those that the user last trained with
        self.explanation: Explanation | None = None
        self.epoch = 0  # rises whenever what an explanation was about may be gone
        self._corpora: list[Dataset | None] = [None]
        self._models: list[NamedModel | None] = [None]
        self._runs = self.workspace.runs
        self._has_rules: WeakSet[NamedModel] = WeakSet()

    def _signal_changes(self) -> None:
        workspace = self.workspace
        corpora = [workspace.dataset, *workspace.datasets]
        models = [workspace.named_model, *workspace.models]
        runs = workspace.runs
        signals = []
        if models != self._models:
            signals.append(self.model_changed)
        only_labels = len(corpora) == len(self._corpora) and all(
            map(_differ_only_in_labels, corpora, self._corpora)
        )
        if not only_labels:
            signals.append(self.corpus_changed)
        if signals or not set(self._runs) <= set(runs):
            self.epoch += 1
            self.explain(None)
        if only_labels and corpora != self._corpora:
            signals.append(self.labels_changed)
        if runs != self._runs:
            signals.append(self.runs_changed)
        self._corpora = corpora
        self._models = models
        self._runs = runs
        for signal in (*signals, self.modified):
            signal.emit()

    def _learn_segmenters(self) -> None:
        """After a corpus's automatic model is on show, so that opening the corpus need not wait."""
        waiting = (
            each for each in self.workspace.models if each.awaits_segmenter and each not in self._has_rules
        )
        if self.jobs.is_running(_SEGMENTING) or (named := next(waiting, None)) is None:
            return

        def done(completed: NamedModel) -> None:
            if completed.model is named.model:
                self._has_rules.add(named)  # nothing changes, so nothing need be drawn again
            else:
                self.workspace.complete(named, completed)
            self._learn_segmenters()

        self.jobs.start(
            _SEGMENTING, named.with_segmenter, done, lambda error: self.announced.emit(str(error))
        )

    def work(
        self,
        channel: str,
        title: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        stake: Stake = Stake.WORK,
        request: CorpusRequest | None = None,
    ) -> None:
        """Start a job now, whose failure goes to the top of the window."""

        def failed(error: StudioError) -> None:
            if isinstance(error, JobCancelled):
                self.announced.emit(str(error))
            else:
                self.failed.emit(error, request)
            if channel == CHANGES:
                self.corpus_changed.emit()  # so that controls go back to what is really open

        self.jobs.start(channel, work, done, failed, title, stake)

    def in_turn(self, channel: str, begin: Callable[[], object]) -> None:
        self.work_started.emit()
        self.jobs.in_turn(channel, begin)

    def queue(self, channel: str, title: str, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        self.in_turn(channel, partial(self.work, channel, title, work, done))

    def open_corpus(self, request: CorpusRequest) -> None:
        """A corpus that is open already is refreshed, which can be undone."""

        def done(earlier: Dataset | None, prepared: Prepared) -> None:
            if earlier is None:
                self.workspace.add(*prepared)
            else:
                self.workspace.change(f"Read {earlier.name} again", *prepared)
                self.announced.emit(f"Read {earlier.name} again. Edit › Undo brings back what it was.")
            if earlier is not None and prepared.item is not self.workspace.dataset:
                self.workspace.choose(prepared.item)
            if files := [path for path in request.paths if not path.startswith(EXAMPLE_PREFIX)]:
                self.files_used.emit(files)
            if request.text is not None and earlier is None and prepared.automatic is not None:
                assert isinstance(prepared.item, Dataset)
                self._decode_or_offer(prepared.automatic.model, prepared.item.corpus.sentence(0))
            if files or request.text is not None:
                self.panel_wanted.emit("corpus")

        def begin() -> None:
            own = [
                each for each in self.workspace.datasets if request.key or not self.workspace.is_lent(each)
            ]
            earlier = next(filter(request.is_source_of, own), None)
            model = self.workspace.model
            title = f"Reading {PurePath(next(iter(request.paths), request.name)).name}"
            self.work(
                CHANGES,
                title,
                lambda: prepare(request.read(model, earlier)),
                partial(done, earlier),
                request=request,
            )

        self.in_turn(CHANGES, begin)

    def open_sample(self, options: ReadOptions, edits: TagMap) -> None:
        """The first screen. The user did not ask for it, so it is no work of theirs."""

        def read() -> Prepared:
            return prepare(Dataset.read([f"{EXAMPLE_PREFIX}sample"], options, edits))

        def done(prepared: Prepared) -> None:
            self.workspace.add(*prepared)
            self.workspace.mark_saved(self.workspace.snapshot())

        self.work(CHANGES, "Reading the sample", read, done, Stake.VIEW)

    def add_model(self, named: NamedModel) -> None:
        """And show it in Decode, on a sentence that it has words for."""
        self.workspace.add(named)
        model = named.model
        if model.origin.sentences:
            self.view_wanted.emit(DecodeView(sentence=model.origin.sentences[0]))
        else:
            self._decode_or_offer(model, list(model.vocabulary.words[:_OFFERED_WORDS]))

    def _decode_or_offer(self, model: Tagger, words: list[str]) -> None:
        """The sentence in Decode stays if it suits the model."""
        if suits(model, self.sentence):
            self.view_wanted.emit(DecodeView())
        else:
            self.view_wanted.emit(DecodeView(sentence=written(words, {})))

    def open_model(self, path: str) -> None:
        def done(named: NamedModel) -> None:
            self.add_model(named)
            if not path.startswith(EXAMPLE_PREFIX):
                self.files_used.emit([path])

        self.queue(CHANGES, "Opening the model", partial(NamedModel.opened, path), done)

    def revise(self, dataset: Dataset | None, title: str, change: Callable[[Dataset], Dataset]) -> None:
        """Change a corpus's tag column, tags or split, as it stands after the changes before this one."""

        def done(prepared: Prepared) -> None:
            self.workspace.change(title, *prepared)

        def begin() -> None:
            if dataset is not None and (latest := self.workspace.find_dataset(dataset.key)):
                self.work(CHANGES, "Updating the corpus", lambda: prepare(change(latest)), done)

        self.in_turn(CHANGES, begin)

    def edit_tags(self, edit: TagEdit) -> None:
        self.revise(self.workspace.dataset, edit.title, lambda dataset: dataset.with_edit(edit))

    def label(self, positions: Sequence[int], tag: str, check: int | None = None) -> None:
        """Tag these tokens of the chosen corpus at once; its model catches up in the background."""
        asked = self.workspace.dataset

        def begin() -> None:
            dataset = asked and self.workspace.find_dataset(asked.key)
            if dataset is None or asked is None or dataset.loaded is not asked.loaded:
                self.announced.emit(
                    "That label was not kept, because its corpus has been closed or read again."
                )
                return
            dataset = dataset.with_labels(dataset.labels.with_tag(positions, tag))
            if check is not None:
                dataset = replace(dataset, checks_asked=max(dataset.checks_asked, check + 1))
            title = f"Tag {plural(len(positions), 'token')} as {tag}"
            self.workspace.change(title, dataset, self.workspace.automatic_model(dataset.key))

        self.in_turn(CHANGES, begin)

    def close(self, item: Item | None) -> None:
        def begin() -> None:
            if item is not None:
                self.workspace.close(item)
                self.announced.emit(f"Closed {item.name}. Edit › Undo brings it back.")

        self.in_turn(CHANGES, begin)

    def undo(self) -> None:
        self.in_turn(CHANGES, lambda: self._take_back("undo", self.workspace.history.next_undo()))

    def redo(self) -> None:
        self.in_turn(CHANGES, lambda: self._take_back("redo", self.workspace.history.next_redo()))

    def _take_back(self, verb: str, change: Change[Item] | None) -> None:
        if change is None:
            self.announced.emit(f"There is nothing to {verb}.")
            return

        def done(before: Prepared | None) -> None:
            self.workspace.take_back(change, before)
            self.announced.emit(f"{verb.capitalize()}: {change.title}")

        if change.before is not None and _differ_only_in_labels(change.before, self.workspace.dataset):
            done(Prepared(change.before, self.workspace.automatic_model(change.key)))
        elif isinstance(change.before, Dataset):
            self.work(CHANGES, "Updating the corpus", partial(prepare, replace(change.before)), done)
        elif change.before is None:
            done(None)
        else:
            done(Prepared(change.before))

    def train(self, kind: str, options: dict[str, Any], exactly: Dataset | None = None) -> None:
        """On the chosen corpus, with every edit that was asked for before; or on `exactly` this one."""
        if (asked := exactly or self.workspace.dataset) is None:
            raise StudioError("Open a tagged corpus first.")
        _ = asked.corpus.tags

        def done(named: NamedModel) -> None:
            self.workspace.add(named)
            self.announced.emit(f"Trained {named.name} in {named.seconds:.2g} s.")

        def begin(dataset: Dataset) -> None:
            work = partial(NamedModel.trained, dataset, kind, on_pass=self.pass_finished.emit, **options)
            self.work(TRAINING, f"Training {KINDS[kind].title}", work, done)
            if "passes" in options:
                self.pass_finished.emit(())
                self.panel_wanted.emit("learn")

        def after_edits() -> None:
            self.jobs.in_turn(
                TRAINING, partial(begin, exactly or self.workspace.find_dataset(asked.key) or asked)
            )

        self.in_turn(CHANGES, after_edits)

    def save(
        self,
        path: str,
        write: Callable[[], Any],
        done: Callable[[Any], object] | None = None,
        title: str = "",
        also_read: Iterable[str] = (),
    ) -> None:
        """Every file but the project is written through here, so none replaces something that is open."""
        inputs = [*self.inputs(), *also_read]

        def work() -> object:
            check_output(path, inputs)
            return write()

        def announce(_: object) -> None:
            self.announced.emit(f"Saved {path}")

        self.queue(f"save {path}", title or f"Saving {PurePath(path).name}", work, done or announce)

    def inputs(self) -> list[str]:
        return [*self.workspace.input_files(), *filter(None, [self.project_path])]

    def set_base(self, base: float | None) -> None:
        self.base = base
        self.base_changed.emit()

    def explain(self, explanation: Explanation | None) -> None:
        self.jobs.drop("explain")
        self.explanation = explanation
        self.explained.emit()

    def explain_later(self, work: Callable[[], Explanation], title: str = "", pause: float = 0) -> None:
        """With a pause, only once that many seconds have passed without another request."""

        def wait_and_work() -> Explanation:
            time.sleep(pause)
            progress.report()
            return work()

        def failed(error: StudioError) -> None:
            self.announced.emit(str(error))

        self.jobs.start("explain", wait_and_work, self.explain, failed, title)

    def go_to(self, view: AnyView) -> None:
        self.link_followed.emit()
        self.view_wanted.emit(view)

    def follow(self, link: Link) -> None:
        if isinstance(link, ShowSentences):
            self.go_to(SentencesView(part="model", search=link.pattern, match_case=link.match_case))
        elif isinstance(link, ShowEntry):
            self.go_to(TableView(table=link.table, entry=(link.row, link.column), search=""))
        else:
            self.link_followed.emit()
            self.explain(link())
