"""Choosing the held-out data, and editing the tag set."""

from dataclasses import replace

from PySide6.QtWidgets import QAbstractItemView, QDoubleSpinBox, QLineEdit, QSpinBox, QWidget

from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.splits import roles
from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Sheet
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.widgets.controls import Choice, IconButton, button, label
from hmmstudio.gui.widgets.layouts import card, row
from hmmstudio.gui.widgets.options_form import Dialog, form
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace


class HeldOutDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, dataset: Dataset) -> None:
        super().__init__(parent, "Held-out data", "Apply")
        self._workspace = workspace
        self.share = QDoubleSpinBox(suffix=" %", maximum=90, decimals=1, value=100 * dataset.share)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setValue(dataset.seed)
        parts = list(roles(dataset.corpus))[1:]
        self.role = Choice("Held-out part", {role: f"The {role} file" for role in reversed(parts)})
        self.role.set_value(dataset.role)
        fields = (
            form(("Hold out", self.role)) if parts else form(("Hold out", self.share), ("Seed", self.seed))
        )
        hint = label(
            "Models are trained on the rest, and scored on this. With 0%, the tables count every sentence.",
            "muted",
            wrap=True,
        )
        other = button(
            "Use another file instead…", lambda: ask_files(self, "Held-out corpus", self.use_files)
        )
        self.fill(fields, hint, row(other, None), accept=self._apply)

    def _apply(self) -> None:
        share, seed, role = self.share.value() / 100, self.seed.value(), self.role.value
        self._workspace.revise(
            lambda dataset: replace(dataset, share=share, seed=seed, role=role, other=None)
        )

    def use_files(self, paths: list[str]) -> None:
        def change(dataset: Dataset) -> Dataset:
            return replace(
                dataset, other=load(paths, ReadOptions(preferred_column=dataset.loaded.tag_column))
            )

        self._workspace.revise(change, "Reading the held-out corpus")
        self.accept()


class TagEditor(Dialog):
    """Each edit takes effect at once, and can be undone."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Edit the tag set", None)
        self._workspace, self._labels = workspace, tuple[str, ...]()
        self.tags = SheetView("Tags")
        self.tags.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.tags.setMinimumSize(560, 260)
        self.new_name = QLineEdit(placeholderText="New name for the selected tags")
        self.new_name.returnPressed.connect(self._rename)
        self.tags.chosen.connect(self._suggest_name)
        self.rename = button("Merge or rename", self._rename)
        self.strip = button(
            "Strip Brown's suffixes",
            lambda: self._workspace.edit_tags(tagmap.STRIP_BROWN),
            hint=tagmap.STRIP_BROWN.title,
        )
        self.back = IconButton("undo", "Undo", workspace.undo_revision)
        self.again = IconButton("redo", "Redo", lambda: workspace.undo_revision(redo=True))
        load_map = button(
            "Load a .map file…", lambda: ask_files(self, "Tag map", lambda paths: self.load_map(paths[0]))
        )
        self.history, listed = label(role="muted", wrap=True), card(self.tags)
        workspace.corpus_changed.connect(self._show)
        self.fill(
            listed,
            row(self.new_name, self.rename, grow=self.new_name),
            row(load_map, self.strip, None, self.back, self.again),
            self.history,
            grow=listed,
        )
        self._show()

    def _show(self) -> None:
        dataset = self._workspace.dataset
        if dataset is None or not dataset.corpus.is_tagged:
            return self.reject()
        tags = dataset.corpus.tags
        self._labels = tags.labels
        self.tags.show_sheet(
            Sheet(
                "Tags",
                ("tag", "tokens", "meaning"),
                [[tag, int(n), meaning(tag) or ""] for tag, n in zip(tags.labels, tags.counts, strict=True)],
            )
        )
        self.back.setEnabled(self._workspace.can_undo_revision())
        self.again.setEnabled(self._workspace.can_undo_revision(redo=True))
        done = "; ".join(edit.title[:80] for edit in dataset.edits[-4:])
        self.history.setText(
            f"{plural(len(tags.labels), 'tag')}. "
            + (
                f"Edits, which travel with each model trained from here: {done}"
                if done
                else "Select one tag to rename it, or several to merge them."
            )
        )
        missed = tagmap.unmapped(dataset.unedited.tags.labels, dataset.edits)
        return self.notice.say(
            f"Not in the map, and left as they are ({len(missed)}): {'  '.join(missed)}" if missed else ""
        )

    def _suggest_name(self) -> None:
        """A merge usually keeps one of the names; a single tag needs a new one."""
        rows = self.tags.selected_rows()
        self.new_name.setText(self._labels[min(rows)] if len(rows) > 1 else "")

    def _rename(self) -> None:
        if (
            not (chosen := [self._labels[n] for n in sorted(self.tags.selected_rows())])
            or not self.new_name.text().strip()
        ):
            return self.notice.say("Select one or more tags, and type their new name.")
        name = self.new_name.text().strip()
        joined = [name] * (name in self._labels and name not in chosen)
        return self._workspace.edit_tags(tagmap.rename([*chosen, *joined], name))

    def load_map(self, path: str) -> None:
        try:
            self._workspace.edit_tags(tagmap.read_map(path))
        except StudioError as error:
            self.notice.say(str(error))
