"""Plays a lesson in the real panels. What it opens is added to the workspace; nothing is replaced."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame

from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import PathLike
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.core.storage.lessons import Lesson, LessonStep, read_lesson
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.stage import Stage
from hmmstudio.gui.widgets.controls import IconButton, button, label, with_role
from hmmstudio.gui.widgets.layouts import column, row
from hmmstudio.gui.workspace import Workspace, loaded_entry

_BASES = {"log2": LOG_BASES["log₂"], "ln": LOG_BASES["ln"], "log10": LOG_BASES["log₁₀"]}
_PLAIN_DECODE = {
    "practice": False,
    "paths": False,
    "show_all": False,
    "by_column": False,
    "view": "viterbi",
    "rival": None,
    "prune": True,
}


class LessonBar(QFrame):
    def __init__(self, workspace: Workspace, stage: Stage) -> None:
        super().__init__()
        self._workspace, self._stage = workspace, stage
        self.lesson: Lesson | None = None
        self.step = 0
        self._made: dict[str, Any] = {}  # what lessons have loaded, so that it is loaded once
        self._before: tuple[Any, ...] | None = None
        self.title, self.credit, self.text = (
            label(role="heading"),
            label(role="caption", wrap=True),
            label(wrap=True),
        )
        self.back = button("Back", lambda: self.go_to(self.step - 1))
        self.next = button("Next", lambda: self.go_to(self.step + 1), "primary")
        top = row(
            self.title,
            self.credit,
            self.back,
            self.next,
            IconButton("close", "Close the lesson", self.finish),
            grow=self.credit,
        )
        layout = column(top, self.text, spacing=2)
        layout.setContentsMargins(12, 6, 8, 8)
        with_role(self, "card").setLayout(layout)
        self.hide()

    def open(self, path: PathLike) -> None:
        try:
            self.lesson = read_lesson(path)
        except StudioError as error:
            return self._workspace.troubled.emit(str(error), None)
        workspace = self._workspace
        self._before = self._before or (
            workspace.dataset,
            workspace.entry,
            workspace.base,
            self._stage.state(),
        )
        workspace.in_lesson = True
        self.show()
        return self.go_to(0)

    def go_to(self, number: int) -> None:
        if self.lesson is None or number < 0:
            return None
        if number == len(self.lesson.steps):
            return self.finish()
        self.step, step = number, self.lesson.steps[number]
        self.title.setText(f"{self.lesson.title[:80]}  ·  {number + 1} of {len(self.lesson.steps)}")
        self.credit.setText(self.lesson.credit)
        self.text.setText(step.text)
        self.back.setEnabled(number > 0)
        self.next.setText("Finish" if number == len(self.lesson.steps) - 1 else "Next")
        made = {
            key: each
            for key, each in self._made.items()
            if each in (*self._workspace.datasets, *self._workspace.entries)
        }
        return self._workspace.work(
            "lesson",
            "Preparing the lesson",
            lambda: _load(step, made),
            lambda loaded: self._apply(step, *loaded),
        )

    def _apply(
        self, step: LessonStep, dataset: Dataset | None, entries: list[Entry], made: dict[str, Any]
    ) -> None:
        workspace, self._made = self._workspace, made
        if dataset is not None and dataset is not workspace.dataset:
            workspace.adopt(dataset, None)
        for entry in entries:
            if entry not in workspace.entries:
                workspace.add(entry)
        if entries and workspace.entry is not entries[-1]:
            workspace.choose_entry(entries[-1])
        if (base := _BASES.get(step.numbers or "")) != workspace.base:
            workspace.set_base(base)
        own = (
            {"sentence": entries[-1].model.origin.sentences[0]}
            if entries and entries[-1].model.origin.sentences
            else {}
        )
        try:
            self._stage.decode.restore(
                _PLAIN_DECODE | own | ({"sentence": step.view["sentence"]} if "sentence" in step.view else {})
            )
            self._stage.split_with(None)
            self._stage.show_panel(step.panel, {"search": "", **step.view})
            self._stage.split_with(step.beside)
        except (StudioError, ValueError, TypeError, KeyError) as error:
            workspace.troubled.emit(
                f"Step {self.step + 1} of the lesson has a setting that cannot be used: {error}", None
            )

    def finish(self) -> None:
        """Puts back the corpus, model and view from before the lesson."""
        self._workspace.jobs.drop("lesson")
        before, self._before, self.lesson = self._before, None, None
        self._workspace.in_lesson = False
        self.hide()
        if before is not None:
            dataset, entry, base, view = before
            if dataset := next(
                (each for each in self._workspace.datasets if dataset and each.key == dataset.key), None
            ):
                self._workspace.choose_dataset(dataset)
            if entry in self._workspace.entries:
                self._workspace.choose_entry(entry)
            self._workspace.set_base(base)
            self._stage.restore(view)


def _load(step: LessonStep, made: dict[str, Any]) -> tuple[Dataset | None, list[Entry], dict[str, Any]]:
    def once(make: Any, *key: object) -> Any:
        if (name := json.dumps(key, default=str)) not in made:
            made[name] = make()
        return made[name]

    def read(path: str) -> Dataset:
        dataset = Dataset.read([path], ReadOptions(tag_column=step.tag_column))
        dataset = dataset if step.held_out is None else replace(dataset, share=step.held_out)
        _ = dataset.split
        return dataset

    source = step.corpus, step.tag_column, step.held_out
    dataset = once(partial(read, step.corpus), *source) if step.corpus else None
    entries = [once(partial(loaded_entry, step.model), step.model)] if step.model else []
    entries += [
        once(partial(Entry.trained, dataset, **options), *source, options)
        for options in step.train
        if dataset
    ]
    return dataset, entries, made
