"""Opening and saving what the File menu offers."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import QObject, QSettings, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.doubt import DoubtfulReading
from hmmstudio.core.corpus.io.selection import SeveralCorpora
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.errors import StudioError
from hmmstudio.core.learning.file_tagging import tag_file
from hmmstudio.core.storage.models import is_model_file, save_model
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.import_options import ImportOptions
from hmmstudio.gui.dialogs.typed_corpus import TypedCorpus
from hmmstudio.gui.exporting import ask_files, ask_path
from hmmstudio.gui.shell.corpus_saver import CONLLU, CORPUS_FILTERS, SLASH, CorpusSaver
from hmmstudio.gui.shell.lesson_bar import LessonBar
from hmmstudio.gui.shell.project_keeper import ProjectKeeper
from hmmstudio.gui.widgets.controls import Choice, Notice, label
from hmmstudio.gui.widgets.options_form import Dialog
from hmmstudio.workspace.corpus_request import CorpusRequest
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.projects import is_project_file

_RECENT = 10
_MODEL_AS_TEXT = "A and B as text, without counts or unknown words (*.hmm)"
_MODEL_FILTERS = ("HMM Studio model (*.model)", _MODEL_AS_TEXT, "A and B of a bigram HMM, as JSON (*.json)")


def recent() -> list[list[str]]:
    return [line.split("\t") for line in str(QSettings().value("recent", "")).split("\n") if line]


class FileActions(QObject):
    """What is saved is what was chosen when the user asked, whatever finishes while they pick a name."""

    def __init__(
        self,
        window: QWidget,
        controller: Controller,
        notice: Notice,
        keeper: ProjectKeeper,
        lessons: LessonBar,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._controller = controller
        self._workspace = controller.workspace
        self._notice = notice
        self._keeper = keeper
        self._lessons = lessons
        self._corpus_saver = CorpusSaver(window, controller)
        controller.failed.connect(self._show_failure)
        controller.work_started.connect(notice.say)
        controller.files_used.connect(self.remember)

    def remember(self, paths: list[str]) -> None:
        paths = [os.path.abspath(path) for path in paths]
        listed = [paths, *(each for each in recent() if each != paths)][:_RECENT]
        QSettings().setValue("recent", "\n".join(map("\t".join, listed)))

    def ask_open(self, folder: bool = False) -> None:
        ask_files(self._window, "Open a corpus, model, lesson or project", self.open, folder=folder)

    def open(self, paths: Sequence[str], options: ReadOptions | None = None, edits: TagMap = ()) -> None:
        """A project opens first, and the rest is added to it. All that is not a model or a lesson is one corpus."""
        projects = [path for path in paths if is_project_file(path)]
        if len(projects) > 1:
            self._notice.say("A window holds one project. Open these one at a time.")
            return
        if projects:
            others = [path for path in paths if path not in projects]
            self._keeper.open(projects[0], then=partial(self.open, others, options, edits))
            return
        corpora = []
        for path in paths:
            if path.lower().endswith(".toml"):
                self._lessons.open(path)
            elif is_model_file(path):
                self._controller.open_model(path)
            else:
                corpora.append(path)
        if corpora:
            self._controller.open_corpus(CorpusRequest(tuple(corpora), options or ReadOptions(), edits))

    def ask_typed(self, text: str = "") -> None:
        TypedCorpus(self._window, self._controller, CorpusRequest(text=text))

    def _show_failure(self, error: StudioError, request: CorpusRequest | None) -> None:
        if request is None or isinstance(error.__cause__, OSError):
            self._notice.say(str(error))
        elif isinstance(error, SeveralCorpora):
            self._choose_corpus(error, request)
        elif isinstance(error, DoubtfulReading):
            ImportOptions(self._window, self._controller, request, error)
        else:
            adjust = partial(ImportOptions, self._window, self._controller, request)
            self._notice.say(str(error), [("Import options…", adjust)])

    def _choose_corpus(self, error: SeveralCorpora, request: CorpusRequest) -> None:
        names = {choice: choice.removeprefix(error.container + "/") for choice in error.choices}
        choice = Choice("Corpus", {**names, None: "All of them, as one corpus"})
        choice.set_value(error.choices[0])

        def accept() -> None:
            if choice.value is None:
                self._controller.open_corpus(replace(request, options=replace(request.options, merge=True)))
            else:
                self._controller.open_corpus(replace(request, paths=(choice.value,)))

        hint = label(f"{PurePath(error.container).name} holds several corpora.", wrap=True)
        Dialog(self._window, "Choose a corpus", "Open").fill(hint, choice, accept=accept)

    def ask_save_model(self) -> None:
        if (named := self._workspace.named_model) is None:
            return

        def save(path: str, filter: str) -> None:
            self._controller.save(
                path, lambda: save_model(named.with_segmenter().model, path, filter == _MODEL_AS_TEXT)
            )

        ask_path(self._window, "Save the model", named.name, _MODEL_FILTERS, save)

    def ask_save_corpus(self) -> None:
        if dataset := self._workspace.dataset:
            self._corpus_saver.ask(dataset)

    def ask_tag_text(self) -> None:
        if (named := self._workspace.named_model) is None:
            return

        def ask_target(paths: list[str]) -> None:
            source = PurePath(paths[0])
            first = CONLLU if source.suffix == ".conllu" else SLASH
            ask_path(
                self._window,
                "Save the tagged text",
                f"{source.stem} tagged",
                list(dict.fromkeys([first, *CORPUS_FILTERS])),
                lambda path, _: self.tag_text(named, paths[0], path),
            )

        ask_files(self._window, "Text to tag", ask_target)

    def tag_text(
        self, named: NamedModel, source: str, target: str, options: ReadOptions | None = None
    ) -> None:
        """If it is not clear how to read the source, this asks and starts again."""
        name = PurePath(source).name

        def write() -> list[str] | DoubtfulReading:
            try:
                return tag_file(named.with_segmenter().model, source, target, options)
            except DoubtfulReading as doubt:
                return doubt

        def again(request: CorpusRequest) -> None:
            self.tag_text(named, source, target, request.options)

        def done(outcome: list[str] | DoubtfulReading) -> None:
            if isinstance(outcome, DoubtfulReading):
                request = CorpusRequest((source,), options or ReadOptions())
                ImportOptions(self._window, self._controller, request, outcome, chosen=again)
            else:
                announce(outcome)

        def announce(remarks: list[str]) -> None:
            message = " ".join([f"{name} is tagged, and saved as {os.path.abspath(target)}.", *remarks])
            folder = QUrl.fromLocalFile(os.path.dirname(os.path.abspath(target)))
            self._notice.say(message, [("Show the folder", partial(QDesktopServices.openUrl, folder))])

        self._controller.save(target, write, done, f"Tagging {name}", also_read=[source])
