"""A form made from an options dataclass, and the dialog that holds forms."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import parse_number
from hmmstudio.core.options import Option, Options
from hmmstudio.gui.theme import GRID
from hmmstudio.gui.widgets.controls import Choice, Notice, check_box, tip
from hmmstudio.gui.widgets.layouts import column


def form(*rows: tuple[str, QWidget]) -> QFormLayout:
    """Each row is a label and its field."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GRID)
    for name, field in rows:
        layout.addRow(name, field)
    return layout


class _Ticks(QWidget):
    def __init__(self, choices: tuple[str, ...], ticked: Collection[str]) -> None:
        super().__init__()
        self.boxes = {name: check_box(name, name in ticked) for name in choices}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for n, box in enumerate(self.boxes.values()):
            grid.addWidget(box, *divmod(n, 3))


class OptionsForm(QWidget):
    """A field for each option, of the kind that suits its value."""

    def __init__(
        self, options: Options, skip: Collection[str] = (), open_choices: tuple[str, ...] = ()
    ) -> None:
        """`open_choices` are offered for a list that has no fixed ones: the corpus's other columns."""
        super().__init__()
        self._open_choices = open_choices
        self._options = options
        self.fields: dict[str, QWidget] = {}
        self._specs = {name: spec for name, _, spec in options.described() if name not in skip}
        self._form = form()
        self.setLayout(self._form)
        if options.presets:
            self.preset = Choice("Preset", {None: "Default", **{name: name for name in options.presets}})
            self.preset.chosen.connect(
                lambda name: self._fill(type(options)(**options.presets.get(name, {})))
            )
            self._form.addRow("Preset", self.preset)
        for name, spec in self._specs.items():
            field = self.fields[name] = self._field(getattr(options, name), spec)
            field.setToolTip(tip(spec.help))
            field.setAccessibleName(spec.label)
            if isinstance(field, QCheckBox):  # it has its own label
                self._form.addRow("", field)
            else:
                self._form.addRow(spec.label, field)
            self.show_field(name, not isinstance(field, _Ticks) or bool(field.boxes))
        self._show_what_matters()

    def _fill(self, options: Options) -> None:
        for name, field in self.fields.items():
            if isinstance(field, QCheckBox):
                field.setChecked(getattr(options, name))
            elif isinstance(field, Choice):
                field.set_value(getattr(options, name))

    def _field(self, value: Any, spec: Option) -> QWidget:
        if isinstance(value, bool):
            return check_box(spec.label, value)
        if isinstance(value, tuple):
            return _Ticks(spec.choices or self._open_choices, value)
        if isinstance(value, str):
            choice = Choice(spec.label, {each: each for each in spec.choices})
            choice.set_value(value)
            choice.currentIndexChanged.connect(self._show_what_matters)
            return choice
        if isinstance(value, int):
            box = QSpinBox(minimum=int(spec.low), maximum=int(spec.high))
            box.setValue(value)
            return box
        return QLineEdit(f"{value:g}")

    def _value(self, name: str) -> Any:
        field = self.fields[name]
        if isinstance(field, _Ticks):
            return tuple(each for each, box in field.boxes.items() if box.isChecked())
        if isinstance(field, QLineEdit):
            return parse_number(field.text())
        if isinstance(field, QCheckBox):
            return field.isChecked()
        if isinstance(field, QSpinBox):
            return field.value()
        return field.value  # type: ignore[attr-defined]

    def _show_what_matters(self) -> None:
        for name, spec in self._specs.items():
            if spec.only_when:
                other, wanted = spec.only_when
                if other in self.fields:
                    self.show_field(name, self._value(other) == wanted)

    def show_field(self, name: str, shown: bool) -> None:
        """Show or hide it, with its label."""
        self._form.setRowVisible(self.fields[name], shown)

    def values(self) -> dict[str, Any]:
        """Every option by name. A bad value raises a StudioError."""
        values = asdict(self._options) | {name: self._value(name) for name in self.fields}
        return asdict(type(self._options)(**values))


class Dialog(QDialog):
    """Never blocks. If `accept` raises a StudioError, the dialog stays open and shows it."""

    def __init__(self, parent: QWidget, title: str, verb: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(26 * self.fontMetrics().height())
        self.notice = Notice()
        self.buttons = QDialogButtonBox()
        dismiss = self.buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        dismiss.setAutoDefault(False)
        if verb:
            dismiss.setText("Cancel")
            self.confirm = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
            self.confirm.setDefault(True)
            # The style sheet draws it in bold, but measures it in the plain font.
            self.confirm.setMinimumWidth(self.confirm.sizeHint().width() + len(verb))
        self.buttons.accepted.connect(self._try)
        self.buttons.rejected.connect(self.reject)

    def fill(
        self,
        *parts: QWidget | QLayout | None,
        grow: QWidget | None = None,
        accept: Callable[[], object] = lambda: None,
    ) -> None:
        """Lay the parts out above the buttons, and open the dialog."""
        self._accept = accept
        self.setLayout(column(*parts, self.notice, self.buttons, grow=grow, margin=2 * GRID, spacing=12))
        self.open()

    def shrink_to_fit(self) -> None:
        """After fields were shown or hidden."""
        QTimer.singleShot(
            0,
            self,
            lambda: self.resize(
                self.width(), max(self.heightForWidth(self.width()), self.minimumSizeHint().height())
            ),
        )

    def _try(self) -> None:
        try:
            self._accept()
        except StudioError as error:
            self.notice.say(str(error))
        else:
            self.accept()


def ask_text(
    parent: QWidget, title: str, prompt: str, accept: Callable[[str], object], text: str = ""
) -> None:
    """A dialog with one field."""
    field = QLineEdit(text)
    field.selectAll()
    Dialog(parent, title, title).fill(form((prompt, field)), accept=lambda: accept(field.text()))
    field.setFocus()
