"""Choosing a tag: click it, or type its first letters and press Enter."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.notation import shortened
from hmmstudio.gui.widgets.controls import button, named, no_mnemonic, tip
from hmmstudio.gui.widgets.layouts import Toolbar

Key = Qt.Key
_MOST_SHOWN = 18
_STEPS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
_UNDO_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


class _Field(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """While nothing is typed, Undo is for the labels."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            if not self.text() and any(map(event.matches, _UNDO_KEYS)):
                return False
            if event.key() in (Key.Key_Escape, Key.Key_Space):  # a presentation has its own use for these
                event.accept()
                return True
        return super().event(event)


class TagBar(QWidget):
    """While nothing is typed, the arrow keys move among the tokens; otherwise, among the tags."""

    accepted = Signal(str, bool)  # the tag, and whether it is for every match
    cleared = Signal()
    stepped = Signal(int, int)  # across and down
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._tags: Sequence[str] = ()
        self._proposed: str | None = None
        self._shown: list[str] = []  # those that can be chosen
        self._listed: list[str] = []  # one for each button
        self._marked: int | None = None
        self._wants_new = False  # though what is typed begins an old tag
        self.field = named(_Field(placeholderText="Type a tag"), "Tag")
        self.field.setToolTip(
            "To add a tag that begins another, such as N beside NOUN, type a space after it"
        )
        self.field.setFixedWidth(7 * self.fontMetrics().height())
        self.field.textChanged.connect(self._typed)
        self.field.installEventFilter(self)
        self.buttons = [button("", partial(self._clicked, number), "chip") for number in range(_MOST_SHOWN)]
        for each in self.buttons:
            each.setCheckable(True)
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._toolbar = Toolbar(self.field, *self.buttons)
        self.setLayout(self._toolbar)
        self.setFocusProxy(self.field)

    @property
    def marked(self) -> str | None:
        """The tag that Enter would accept."""
        if self._marked is None:
            return None
        return self._shown[self._marked]

    def offer(self, tags: Sequence[str], proposed: str | None) -> None:
        """The tags keep their order, so that the mouse finds each in the same place every time."""
        self._tags = tags
        self._proposed = proposed
        self._narrow()

    def _typed(self, text: str) -> None:
        self._wants_new = text.endswith(" ")
        self._narrow()

    def _narrow(self) -> None:
        typed = self.field.text().strip()
        matching = [tag for tag in self._tags if tag.casefold().startswith(typed.casefold())]
        exact = [tag for tag in matching if tag == typed] + [
            tag for tag in matching if tag.casefold() == typed.casefold()
        ]
        likeliest = [*exact, *(tag for tag in matching if tag == self._proposed)]
        if typed:
            likeliest += matching
        self._shown = matching[: _MOST_SHOWN - 1]
        if self._wants_new and typed not in self._tags:
            likeliest = []
        if likeliest and likeliest[0] not in self._shown:
            self._shown[-1] = likeliest[0]
        if typed and typed not in self._tags and (not matching or self._wants_new):
            self._shown.append(typed)
        self._marked = next((self._shown.index(tag) for tag in likeliest), None)
        self._show()

    def _show(self) -> None:
        """A small tag set stays in place while the user types, with the tags that do not match greyed out."""
        self._listed = self._shown
        if len(self._tags) < _MOST_SHOWN:
            self._listed = list(dict.fromkeys([*self._tags, *self._shown]))
        self._toolbar.setEnabled(False)  # or each button that appears would lay out all the others again
        for each, tag in zip_longest(self.buttons, self._listed):
            each.setVisible(tag is not None)
            if tag is not None:
                self._show_on(each, tag)
        self._toolbar.setEnabled(True)

    def _show_on(self, chip: QToolButton, tag: str) -> None:
        text = shortened(tag, 20)
        if tag not in self._tags:
            text = f"New tag: {text}"
        chip.setText(no_mnemonic(text))
        chip.setToolTip(tip(meaning(tag) or ""))
        chip.setEnabled(tag in self._shown)
        chip.setChecked(tag == self.marked)

    def _clicked(self, number: int) -> None:
        self._accept(self._listed[number], for_all=False)

    def _accept(self, tag: str, for_all: bool) -> None:
        self.field.clear()
        self._narrow()
        self.accepted.emit(tag, for_all)

    def _enter(self, for_all: bool) -> None:
        if self.marked is not None:
            self._accept(self.marked, for_all)
        elif self.field.text().strip():
            self._mark(-1)  # a slip of the finger must not make a new tag: that takes a second Enter

    def _mark(self, number: int) -> None:
        if self._shown:
            self._marked = number % len(self._shown)
            self._show()

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        key = Key(event.key())
        is_typing = bool(self.field.text())
        if key in (Key.Key_Return, Key.Key_Enter):
            self._enter(for_all=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key == Key.Key_Escape and is_typing:
            self.field.clear()
        elif key == Key.Key_Escape:
            self.dismissed.emit()
        elif key in _STEPS and is_typing:
            self._mark((self._marked or 0) + sum(_STEPS[key]))
        elif key in _STEPS:
            self.stepped.emit(*_STEPS[key])
        elif key == Key.Key_Delete and not is_typing:
            self.cleared.emit()
        else:
            return False
        return True
