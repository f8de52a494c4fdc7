"""Dialogs that make a model: by training, or from nothing."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.models.editing import new_model
from hmmstudio.core.notation import plural
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.core.training.kinds import DEFAULT_KIND, KINDS
from hmmstudio.gui.widgets.controls import Choice, label
from hmmstudio.gui.widgets.layouts import column
from hmmstudio.gui.widgets.options_form import Dialog, OptionsForm, form
from hmmstudio.gui.workspace import Workspace


class TrainDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Train a model", "Train")
        self._workspace, model, dataset = workspace, workspace.model, workspace.dataset
        self.kind = Choice("Kind of model", {name: kind.title for name, kind in KINDS.items()})
        self.kind.set_value(model.kind if model and model.kind in KINDS else DEFAULT_KIND)
        self._summary, self.forms = label(role="muted", wrap=True), dict[str, OptionsForm]()
        for name, kind in KINDS.items():
            last = workspace.entry and workspace.entry.seconds is not None and model and model.kind == name
            self.forms[name] = OptionsForm(kind.options(**(model.origin.options if last and model else {})))
        self.kind.currentIndexChanged.connect(self._show_kind)
        text = dataset and dataset.split.train
        on = (
            f"On {plural(len(text), 'sentence')} of {dataset.title}; {len(dataset.split.held_out):,} are held out."
            if dataset and text
            else ""
        )
        forms = column(*self.forms.values())
        self.fill(
            form(("Model", self.kind)),
            self._summary,
            forms,
            label(on, "muted", wrap=True),
            accept=self._train,
        )
        self._show_kind()

    def _show_kind(self) -> None:
        self._summary.setText(KINDS[self.kind.value].summary)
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
