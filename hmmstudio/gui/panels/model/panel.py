"""The Model panel: its tables, its diagram, and sentences drawn from it."""

from typing import Any

from PySide6.QtWidgets import QStackedWidget

from hmmstudio.core.models.editing import can_edit
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.model.pictures import DiagramPage, SamplesPage, StructurePage
from hmmstudio.gui.panels.model.tables import TablesPage
from hmmstudio.gui.panels.panel import Panel, State
from hmmstudio.gui.widgets.controls import Segments, button, label
from hmmstudio.gui.widgets.layouts import column, toolbar
from hmmstudio.gui.workspace import Workspace

_TITLES = {
    "transition": "Transitions A",
    "emission": "Emissions B",
    "arc": "Arcs",
    "bigram": "Bigram fallback",
}


class ModelPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "model")
        self.tables, self._wanted = TablesPage(workspace), "transition"
        self.pictures: dict[str, Panel] = {
            "diagram": DiagramPage(workspace),
            "samples": SamplesPage(workspace),
            "structure": StructurePage(workspace),
        }
        self._stack = QStackedWidget()
        for page in (self.tables, *self.pictures.values()):
            self._stack.addWidget(page)
        self.tabs, self.about = Segments("View of the model"), label(role="muted", wrap=True)
        self.tabs.chosen.connect(lambda name: self.restore({"table": name}))
        self.edit = button(
            "Edit a copy", self._edit_copy, hint="Type your own probabilities, and watch the lattice follow"
        )
        self.setLayout(
            column(
                toolbar(self.tabs, None, self.edit, self.export_button()),
                self._stack,
                self.about,
                grow=self._stack,
            )
        )
        workspace.model_changed.connect(self.invalidate)

    @property
    def page(self) -> Panel:
        return self.pictures.get(self.tabs.value, self.tables)

    def refresh(self) -> None:
        entry = self.workspace.entry
        names = (
            [name for name in entry.model.tables() if not name.endswith("-counts")]
            if entry
            else ["transition"]
        )
        names += list(self.pictures) if entry and can_edit(entry.model) else ["structure"] * bool(entry)
        self.tabs.set_choices(
            {name: _TITLES.get(name) or name.replace("-", " ").capitalize() for name in names}, self._wanted
        )
        if self.page is self.tables:
            self.tables.table_name = self.tabs.value
        self._stack.setCurrentWidget(self.page)
        self.page.invalidate()
        self.edit.setVisible(bool(entry and can_edit(entry.model) and not entry.editable))
        self.about.setText(_about(entry.model, entry.editable) if entry else "")

    def _edit_copy(self) -> None:
        if entry := self.workspace.entry:
            self.workspace.add(Entry(f"Copy of {entry.name}", entry.model, entry.dataset, editable=True))
            self.restore(
                {"form": "probabilities"}
                if self.page is self.tables
                else {"table": "transition", "form": "probabilities"}
            )

    def undo(self, redo: bool) -> None:
        self.workspace.undo_edit(redo)

    def state(self) -> dict[str, Any]:
        return {"table": self._wanted, **self.page.state()}

    def restore(self, state: State) -> None:
        self._wanted = str(state.get("table", self._wanted))
        self.invalidate()
        self.pictures.get(self._wanted, self.tables).restore(state)

    def exports(self) -> list[Exportable]:
        return self.page.exports()


def _about(model: Tagger, edited: bool) -> str:
    origin, parts = (
        model.origin,
        [f"{plural(len(model.tags), 'tag')}, {plural(len(model.vocabulary), 'word')}"],
    )
    if origin.corpus:
        parts.append(
            f"{'first ' * edited}trained on {plural(int(model.vocabulary.counts.sum()), 'token')} of {origin.corpus}"
        )
    if "smoothing" in origin.options:
        parts.append(f"smoothing: {origin.options['smoothing']}")
    if edited or not origin.corpus:
        parts.append("distributions marked ≠1 are used as given")
    return "  ·  ".join(parts + [f"example by {origin.credit}"] * bool(origin.credit))
