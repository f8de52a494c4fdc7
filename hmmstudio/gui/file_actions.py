"""Opening and saving what the File menu offers."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.selection import SeveralCorpora
from hmmstudio.core.corpus.io.writing import save_corpus
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.errors import FileError
from hmmstudio.core.models.tagging import tag_file
from hmmstudio.core.storage.models import is_model_file, save_model
from hmmstudio.core.storage.projects import is_project_file
from hmmstudio.gui.dialogs.import_options import ImportOptions
from hmmstudio.gui.exporting import ask_files, ask_path, save_in_background
from hmmstudio.gui.jobs import Failure
from hmmstudio.gui.widgets.controls import Choice, Notice, label
from hmmstudio.gui.widgets.options_form import Dialog
from hmmstudio.gui.workspace import Workspace

_RECENT = 10
_CORPUS_FILTERS = ("CoNLL-U (*.conllu)", "word/TAG (*.txt)", "Columns (*.tsv)", "JSON Lines (*.jsonl)")
_MODEL_FILTERS = ("HMM Studio model (*.model)", "A and B as text, without counts or unknown words (*.hmm)")


def recent() -> list[list[str]]:
    return [line.split("\t") for line in str(QSettings().value("recent", "")).split("\n") if line]


class FileActions(QObject):
    lesson_wanted = Signal(str)
    project_wanted = Signal(str)

    def __init__(self, window: QWidget, workspace: Workspace, notice: Notice) -> None:
        super().__init__(window)
        self._window, self._workspace, self._notice = window, workspace, notice
        workspace.troubled.connect(self._show_trouble)
        workspace.opened.connect(self.remember)

    def remember(self, paths: list[str]) -> None:
        paths = [os.path.abspath(path) for path in paths]
        listed = [paths, *(each for each in recent() if each != paths)][:_RECENT]
        QSettings().setValue("recent", "\n".join(map("\t".join, listed)))

    def ask_open(self, folder: bool = False) -> None:
        ask_files(self._window, "Open a corpus, model, lesson or project", self.open, folder=folder)

    def open(self, paths: Sequence[str], options: ReadOptions | None = None, edits: TagMap = ()) -> None:
        """Projects, models and lessons open one by one; everything else is one corpus."""
        corpora = []
        for path in paths:
            if path.lower().endswith(".toml"):
                self.lesson_wanted.emit(path)
            elif is_project_file(path):
                self.project_wanted.emit(path)
            elif is_model_file(path):
                self._workspace.open_model(path)
            else:
                corpora.append(path)
        if corpora:
            self._workspace.open_corpus(corpora, options, edits)

    def _show_trouble(self, why: str, reading: tuple[list[str], ReadOptions, str | None] | None) -> None:
        error = why.error if isinstance(why, Failure) else None
        if isinstance(error, SeveralCorpora) and reading:
            return self._choose_corpus(error, reading[0], reading[1])
        can_adjust = reading is not None and not (
            isinstance(error, FileError) and error.message.startswith("cannot be read")
        )
        remedies = (
            [("Import options…", partial(ImportOptions, self._window, self._workspace, *reading))]
            if can_adjust and reading
            else []
        )
        return self._notice.say(why, remedies)

    def _choose_corpus(self, error: SeveralCorpora, paths: list[str], options: ReadOptions) -> None:
        names = {choice: choice.removeprefix(error.container + "/") for choice in error.choices}
        choice = Choice("Corpus", {**names, None: "All of them, as one corpus"})
        choice.set_value(error.choices[0])

        def accept() -> None:
            self._workspace.open_corpus(
                [choice.value] if choice.value else paths,
                replace(options, merge=options.merge or not choice.value),
            )

        Dialog(self._window, "Choose a corpus", "Open").fill(
            label(f"{PurePath(error.container).name} holds several corpora.", wrap=True),
            choice,
            accept=accept,
        )

    def ask_save_model(self) -> None:
        if entry := self._workspace.entry:
            ask_path(
                self._window,
                "Save the model",
                entry.name,
                _MODEL_FILTERS,
                lambda path, filter: self.save_model(path, filter == _MODEL_FILTERS[1]),
            )

    def save_model(self, path: str, text: bool = False) -> None:
        if (model := self._workspace.model) is not None:
            save_in_background(self._workspace, path, lambda: save_model(model, path, text))

    def ask_save_corpus(self) -> None:
        if dataset := self._workspace.dataset:
            save = partial(save_corpus, dataset.corpus)
            ask_path(
                self._window,
                "Save the corpus",
                dataset.name,
                _CORPUS_FILTERS,
                lambda path, _: save_in_background(self._workspace, path, partial(save, path)),
            )

    def ask_tag_text(self) -> None:
        def ask_target(paths: list[str]) -> None:
            filters = sorted(
                _CORPUS_FILTERS,
                key=lambda each: not each.startswith("CoNLL-U" if paths[0].endswith(".conllu") else "word"),
            )
            ask_path(
                self._window,
                "Save the tagged text",
                f"{PurePath(paths[0]).stem} tagged",
                filters,
                lambda path, _: self.tag_text(paths[0], path),
            )

        if self._workspace.model is not None:
            ask_files(self._window, "Text to tag", ask_target)

    def tag_text(self, source: str, target: str) -> None:
        def done(dead_ends: list[str]) -> None:
            self._workspace.announced.emit(f"Saved {target}")
            self._notice.say(
                f"Some sentences have no path, and got the tag _. {dead_ends[0]}" if dead_ends else ""
            )

        if (model := self._workspace.model) is not None:
            self._workspace.work(
                f"save {target}",
                f"Tagging {PurePath(source).name}",
                lambda: tag_file(model, source, target),
                done,
            )
