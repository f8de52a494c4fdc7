"""The Model panel: its tables, its diagram, and sentences drawn from it."""

from typing import Any

from PySide6.QtWidgets import QStackedWidget

from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.model.pictures import DiagramPage, SamplesPage, StructurePage
from hmmstudio.gui.panels.model.tables import TablesPage
from hmmstudio.gui.panels.model.word import WordPage
from hmmstudio.gui.panels.panel import Panel
from hmmstudio.gui.widgets.controls import Segments, button, label
from hmmstudio.gui.widgets.layouts import backstage, column, toolbar
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import AnyView, TableView

_TITLES = {
    "transition": "Transitions A",
    "emission": "Emissions B",
    "arc": "Arcs",
    "word": "One word",
    "diagram": "State diagram",
    "samples": "Random sentences",
    "bigram": "Bigram fallback",
}
_EDIT_HINT = "Type your own probabilities, and watch the lattice follow"


class ModelPanel(Panel[AnyView]):
    """Each table has a tab, though one page shows them all."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "model")
        self._wanted_tab = "transition"  # kept while a model that lacks it is chosen
        self.tables = TablesPage(controller)
        self.pictures: dict[str, Panel[Any]] = {
            "diagram": DiagramPage(controller),
            "samples": SamplesPage(controller),
            "structure": StructurePage(controller),
            "word": WordPage(controller),
        }
        self._stack = QStackedWidget()
        for page in (self.tables, *self.pictures.values()):
            self._stack.addWidget(page)
        self.tabs = Segments("View of the model")
        self.tabs.chosen.connect(self._turn_to)
        self.about = label(role="muted", wrap=True)
        self.edit = button("Edit a copy", self._edit_copy, hint=_EDIT_HINT)
        bar = toolbar(self.tabs, None, backstage(self.edit), self.export_button())
        self.setLayout(column(bar, self._stack, self.about, grow=self._stack))
        controller.model_changed.connect(self.invalidate)

    @property
    def page(self) -> Panel[Any]:
        return self.pictures.get(self.tabs.value, self.tables)

    def _turn_to(self, tab: str) -> None:
        self._wanted_tab = tab
        if tab not in self.pictures:
            self.tables.table_name = tab
        self.invalidate()

    def refresh(self) -> None:
        named = self.workspace.named_model
        tabs = self._tabs_of(self.workspace.model)
        self.tabs.set_choices({name: _title(name) for name in tabs}, self._wanted_tab)
        if self.page is self.tables:
            self.tables.table_name = self.tabs.value
        self._stack.setCurrentWidget(self.page)
        self.page.invalidate()
        self.edit.setVisible(named is not None and named.model.is_editable and not named.editable)
        self.about.setText(_about(named))

    def _tabs_of(self, model: Tagger | None) -> list[str]:
        if model is None:
            return ["transition"]
        tables = [name for name in model.tables() if not name.endswith("-counts")]
        if model.is_editable:
            return [*tables, "diagram", "samples", "structure"]
        if model.has_word_sheet:
            return [*tables, "word", "structure"]
        return [*tables, "structure"]

    def _edit_copy(self) -> None:
        if (named := self.workspace.named_model) is None:
            return
        self.workspace.add(
            NamedModel(
                f"Copy of {named.name}",
                named.model,
                named.dataset,
                editable=True,
                awaits_segmenter=named.awaits_segmenter,
            )
        )
        if self.page is not self.tables:
            self._turn_to("transition")
        self.restore(TableView(form="probabilities"))

    def view(self) -> AnyView:
        return self.views()[-1]

    def views(self) -> list[AnyView]:
        wanted = self.pictures.get(self._wanted_tab, self.tables)
        others = [page for page in (self.tables, *self.pictures.values()) if page is not wanted]
        return [page.view() for page in (*others, wanted)]

    def restore(self, view: AnyView) -> None:
        if isinstance(view, TableView):
            self._turn_to(view.table or self.tables.table_name)
            self.tables.restore(view)
        else:
            self._turn_to(view.page_name())
            self.pictures[view.page_name()].restore(view)

    def exports(self) -> list[Exportable]:
        return self.page.exports()


def _title(tab: str) -> str:
    return _TITLES.get(tab) or tab.replace("-", " ").capitalize()


def _about(named: NamedModel | None) -> str:
    if named is None:
        return ""
    model = named.model
    origin = model.origin
    parts = [f"{plural(len(model.tags), 'tag')}, {plural(len(model.vocabulary), 'word')}"]
    trained = f"trained on {plural(int(model.vocabulary.counts.sum()), 'token')} of {origin.corpus}"
    if origin.corpus and named.editable:
        parts.append(f"first {trained}")
    elif origin.corpus:
        parts.append(trained)
    if "smoothing" in origin.options:
        parts.append(f"smoothing: {origin.options['smoothing']}")
    if named.editable or not origin.corpus:
        parts.append("probabilities are used as given, even where they do not sum to 1")
    if origin.credit:
        parts.append(f"example by {origin.credit}")
    return "  ·  ".join(parts)
