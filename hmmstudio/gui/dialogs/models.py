"""Dialogs that make a model: by training, or from nothing."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.models.blank import new_model
from hmmstudio.core.models.registry import DEFAULT_KIND, KINDS
from hmmstudio.core.notation import plural
from hmmstudio.core.storage.model_text import parse_model
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.structure_figure import StructureFigure
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, Segments, check_box, label, named
from hmmstudio.gui.widgets.layouts import card, column, holder, row
from hmmstudio.gui.widgets.options_form import Dialog, OptionsForm, form
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import TableView

_WAYS = {"blank": "Fill in tables", "pasted": "Paste a whole model"}
_EXAMPLE = """Labelled tables, JSON, lines such as P(C | H) = .4, or bare matrices:

states: H C
words: 1 2 3
start: .8 .2
A = [[.6, .4], [.5, .5]]
B = [[.2, .4, .4], [.5, .4, .1]]"""


class TrainDialog(Dialog):
    """Each kind opens with the options that the user last gave it here, never with a lesson's."""

    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent, "Train a model", "Train")
        self._controller = controller
        model = controller.workspace.model
        self.kind = Choice("Kind of model", {name: kind.title for name, kind in KINDS.items()})
        self.kind.set_value(DEFAULT_KIND)
        if model is not None and model.kind in KINDS:
            self.kind.set_value(model.kind)
        self.kind.currentIndexChanged.connect(self._show_kind)
        self._summary = label(role="muted", wrap=True)
        self._structure = Canvas("What it conditions on", scales=(0.6, 1.0))
        self._structure.setFixedHeight(8 * self.fontMetrics().height())
        data = label(role="muted", wrap=True)
        columns: tuple[str, ...] = ()
        if (dataset := controller.workspace.dataset) is not None:
            columns = tuple(name for name in dataset.corpus.columns if name != dataset.corpus.tag_column)
            data.setText(
                f"On {plural(len(dataset.split.train), 'sentence')} of {dataset.title}; "
                f"{len(dataset.split.held_out):,} are held out."
            )
        self.forms = {
            name: OptionsForm(kind.options(**controller.last_options.get(name, {})), open_choices=columns)
            for name, kind in KINDS.items()
        }
        self._options = holder(column(*self.forms.values(), spacing=0))
        self._picture = card(self._structure)
        self.more = check_box("Options", bool(controller.last_options))
        self.more.toggled.connect(self._show_kind)
        self.setMinimumWidth(30 * self.fontMetrics().height())
        self.fill(
            form(("Model", self.kind)),
            self._summary,
            self._picture,
            self.more,
            self._options,
            data,
            accept=self._train,
        )
        self._show_kind()

    def _show_kind(self) -> None:
        kind = KINDS[self.kind.value]
        self._summary.setText(kind.summary)
        self._structure.show_figure(StructureFigure(kind.model.structure))
        for name, each in self.forms.items():
            each.setVisible(name == self.kind.value)
        # The options take the picture's place, so that the dialog fits a small screen.
        self.more.setVisible(bool(kind.options.described()))
        self._options.setVisible(self.more.isChecked())
        self._picture.setVisible(not self.more.isChecked() or self.more.isHidden())
        self.shrink_to_fit()

    def _train(self) -> None:
        options = self.forms[self.kind.value].values()
        self._controller.train(self.kind.value, options)
        self._controller.last_options[self.kind.value] = options


class NewModelDialog(Dialog):
    """A model with even tables to type into, or one that is pasted in any readable form."""

    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent, "New model", "Create")
        self._controller = controller
        self.states = QLineEdit("N V")
        self.words = QLineEdit("fish swim")
        self.end_state = QCheckBox("With an end state")
        self.on_arcs = QCheckBox("Emit words on arcs, not in states")
        self.on_arcs.toggled.connect(self.end_state.setDisabled)
        hint = "Put spaces between the names. Then type or paste the probabilities into the tables."
        fields = form(
            ("States", self.states), ("Words", self.words), ("", self.end_state), ("", self.on_arcs)
        )
        self._blank = holder(column(fields, label(hint, "muted", wrap=True), None))
        self.text = named(QPlainTextEdit(placeholderText=_EXAMPLE, tabChangesFocus=True), "The model")
        self._pasted = card(self.text)
        self.way = Segments("Way to enter it", _WAYS)
        self.way.chosen.connect(self._show_way)
        self.setMinimumWidth(32 * self.fontMetrics().height())
        self.fill(row(self.way, None), self._blank, self._pasted, grow=self._pasted, accept=self._create)
        self._show_way()

    def _show_way(self) -> None:
        """The focus moves first, or a button would take it on the way and stop being the default."""
        if self.way.value == "pasted":
            self._pasted.show()
            self.text.setFocus()
            self._blank.hide()
        else:
            self._blank.show()
            self.states.setFocus()
            self._pasted.hide()
            self.shrink_to_fit()

    def _create(self) -> None:
        if self.way.value == "pasted":
            model = parse_model(self.text.toPlainText(), "Pasted model")
        else:
            model = new_model(
                _names(self.states), _names(self.words), self.end_state.isChecked(), self.on_arcs.isChecked()
            )
        self._controller.add_model(NamedModel(model.origin.title or "My model", model, editable=True))
        self._controller.view_wanted.emit(TableView(table="transition"))


def _names(field: QLineEdit) -> list[str]:
    return [name.rstrip(",") or name for name in split_on_spaces(field.text())]
