"""Dialogs that make a model: by training, or from nothing."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.models.editing import new_model
from hmmstudio.core.notation import plural
from hmmstudio.core.options import Options
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.core.training.kinds import DEFAULT_KIND, KINDS
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, label
from hmmstudio.gui.widgets.layouts import card, column
from hmmstudio.gui.widgets.options_form import Dialog, OptionsForm, form
from hmmstudio.gui.widgets.structure_figure import StructureFigure
from hmmstudio.gui.workspace import Workspace


class TrainDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Train a model", "Train")
        self._workspace, model, dataset = workspace, workspace.model, workspace.dataset
        self.kind = Choice("Kind of model", {name: kind.title for name, kind in KINDS.items()})
        self.kind.set_value(model.kind if model and model.kind in KINDS else DEFAULT_KIND)
        self._summary, self._structure = (
            label(role="muted", wrap=True),
            Canvas("What it conditions on", scales=(0.6, 1.0)),
        )
        self._structure.setFixedHeight(8 * self.fontMetrics().height())
        columns = (
            tuple(name for name in dataset.corpus.columns if name != dataset.corpus.tag_column)
            if dataset
            else ()
        )
        self.forms = {name: OptionsForm(self._last_options(name), open_choices=columns) for name in KINDS}
        self.kind.currentIndexChanged.connect(self._show_kind)
        on = ""
        if dataset is not None:
            on = f"On {plural(len(dataset.split.train), 'sentence')} of {dataset.title}; "
            on += f"{len(dataset.split.held_out):,} are held out."
        parts = (
            form(("Model", self.kind)),
            self._summary,
            card(self._structure),
            column(*self.forms.values(), spacing=0),
        )
        self.setMinimumWidth(30 * self.fontMetrics().height())
        self.fill(*parts, label(on, "muted", wrap=True), accept=self._train)
        self._show_kind()

    def _last_options(self, kind: str) -> Options:
        trained = [
            each.model
            for each in self._workspace.entries
            if each.seconds is not None and each.model.kind == kind
        ]
        return KINDS[kind].options(**(trained[-1].origin.options if trained else {}))

    def _show_kind(self) -> None:
        self._summary.setText(KINDS[self.kind.value].summary)
        self._structure.show_figure(StructureFigure(KINDS[self.kind.value].model.structure))
        for name, each in self.forms.items():
            each.setVisible(name == self.kind.value)
        self.shrink_to_fit()

    def _train(self) -> None:
        self._workspace.train(self.kind.value, self.forms[self.kind.value].values())


class NewModelDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "New model", "Create")
        self._workspace = workspace
        self.states, self.words = QLineEdit("N V"), QLineEdit("fish swim")
        self.end_state, self.on_arcs = (
            QCheckBox("With an end state"),
            QCheckBox("Emit words on arcs, not in states"),
        )
        self.on_arcs.toggled.connect(self.end_state.setDisabled)
        hint = label(
            "Put spaces between the names. Then type or paste the probabilities into the tables.",
            "muted",
            wrap=True,
        )
        self.fill(
            form(("States", self.states), ("Words", self.words), ("", self.end_state), ("", self.on_arcs)),
            hint,
            accept=self._create,
        )

    def _create(self) -> None:
        states, words = (split_on_spaces(each.text()) for each in (self.states, self.words))
        states, words = ([name.rstrip(",") or name for name in names] for names in (states, words))
        model = new_model(states, words, self.end_state.isChecked(), self.on_arcs.isChecked())
        self._workspace.add(Entry("My model", model, editable=True))
        self._workspace.modified.emit()
        self._workspace.view_wanted.emit("decode", {"sentence": model.origin.sentences[0]})
        self._workspace.view_wanted.emit("model", {"table": "transition"})
