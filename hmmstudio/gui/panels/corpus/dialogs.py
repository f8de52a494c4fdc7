"""Choosing the held-out data, and editing the tag set."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QAbstractItemView, QDoubleSpinBox, QLineEdit, QSpinBox, QWidget

from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.splits import roles
from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import plural, shortened
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.widgets.controls import Choice, IconButton, button, label
from hmmstudio.gui.widgets.layouts import card, row
from hmmstudio.gui.widgets.options_form import Dialog, form
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.dataset import Dataset

_HOLDING_OUT = "Choose the held-out data"
_LISTED_EDITS = 4


class HeldOutDialog(Dialog):
    def __init__(self, parent: QWidget, controller: Controller, dataset: Dataset) -> None:
        super().__init__(parent, "Held-out data", "Apply")
        self._controller = controller
        self._dataset = dataset
        self.share = QDoubleSpinBox(suffix=" %", maximum=90, decimals=1, value=100 * dataset.share)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setValue(dataset.seed)
        parts = list(roles(dataset.corpus))[1:]
        self.role = Choice("Held-out part", {role: f"The {role} file" for role in reversed(parts)})
        self.role.set_value(dataset.role)
        if parts:
            fields = form(("Hold out", self.role))
        else:
            fields = form(("Hold out", self.share), ("Seed", self.seed))
        hint = "Models are trained on the rest, and scored on this. With 0%, the tables count every sentence."
        other = button(
            "Use another file instead…", partial(ask_files, self, "Held-out corpus", self.use_files)
        )
        self.fill(fields, label(hint, "muted", wrap=True), row(other, None), accept=self._apply)

    def _apply(self) -> None:
        share = self.share.value() / 100
        seed = self.seed.value()
        role = self.role.value

        def change(dataset: Dataset) -> Dataset:
            return replace(dataset, share=share, seed=seed, role=role, other=None)

        self._controller.revise(self._dataset, _HOLDING_OUT, change)

    def use_files(self, paths: list[str]) -> None:
        def change(dataset: Dataset) -> Dataset:
            other = load(paths, ReadOptions(preferred_column=dataset.loaded.tag_column))
            return replace(dataset, other=other)

        self._controller.revise(self._dataset, _HOLDING_OUT, change)
        self.accept()


class TagEditor(Dialog):
    """Each edit takes effect at once, and can be undone."""

    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent, "Edit the tag set", None)
        self._controller = controller
        self._labels: tuple[str, ...] = ()
        self.tags = SheetView("Tags")
        self.tags.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.tags.setMinimumSize(560, 260)
        self.tags.chosen.connect(self._suggest_name)
        self.new_name = QLineEdit(placeholderText="New name for the selected tags")
        self.new_name.returnPressed.connect(self._rename)
        self.rename = button("Merge or rename", self._rename)
        strip = partial(controller.edit_tags, tagmap.STRIP_BROWN)
        self.strip = button("Strip Brown's suffixes", strip, hint=tagmap.STRIP_BROWN.title)
        self.back = IconButton("undo", "Undo", controller.undo)
        self.again = IconButton("redo", "Redo", controller.redo)
        load_map = button("Load a .map file…", partial(ask_files, self, "Tag map", self.load_map))
        self.history = label(role="muted", wrap=True)
        controller.corpus_changed.connect(self._show)
        listed = card(self.tags)
        self.fill(
            listed,
            row(self.new_name, self.rename, grow=self.new_name),
            row(load_map, self.strip, None, self.back, self.again),
            self.history,
            grow=listed,
        )
        self._show()

    def _show(self) -> None:
        workspace = self._controller.workspace
        dataset = workspace.dataset
        if dataset is None or not dataset.corpus.is_tagged:
            self.reject()
            return
        counts = dataset.corpus.tag_counts
        self._labels = tuple(counts)
        rows = [(tag, count, meaning(tag) or "") for tag, count in counts.items()]
        self.tags.show_sheet(Sheet("Tags", ("tag", "tokens", "meaning"), rows))
        self.strip.setVisible(tuple(tagmap.mapped(self._labels, (tagmap.STRIP_BROWN,))) != self._labels)
        self.back.setEnabled(workspace.history.undoes(dataset.key))
        self.again.setEnabled(workspace.history.redoes(dataset.key))
        self.history.setText(f"{plural(len(counts), 'tag')}. {_edits_so_far(dataset)}")
        self.notice.say()
        if missed := tagmap.unmapped(dataset.unedited.tag_counts, dataset.edits):
            self.notice.say(f"Not in the map, and left as they are ({len(missed)}): {'  '.join(missed)}")

    def _suggest_name(self) -> None:
        """A merge usually keeps one of the names; a single tag needs a new one."""
        rows = self.tags.selected_rows()
        self.new_name.clear()
        if len(rows) > 1:
            self.new_name.setText(self._labels[min(rows)])

    def _rename(self) -> None:
        chosen = [self._labels[number] for number in sorted(self.tags.selected_rows())]
        name = self.new_name.text().strip()
        if not chosen or not name:
            self.notice.say("Select one or more tags, and type their new name.")
            return
        if name in self._labels and name not in chosen:
            chosen.append(name)
        self._controller.edit_tags(tagmap.rename(chosen, name))

    def load_map(self, paths: list[str]) -> None:
        try:
            self._controller.edit_tags(tagmap.read_map(paths[0]))
        except StudioError as error:
            self.notice.say(str(error))


def _edits_so_far(dataset: Dataset) -> str:
    if not dataset.edits:
        return "Select one tag to rename it, or several to merge them."
    titles = "; ".join(shortened(edit.title, 80) for edit in dataset.edits[-_LISTED_EDITS:])
    return f"Edits, which travel with each model trained from here: {titles}"
