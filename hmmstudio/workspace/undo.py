"""The one undo stack. A step replaces one open item, and leaves everything else as it is by then."""

from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
DEPTH = 200


@dataclass(frozen=True, eq=False)
class Change(Generic[Item]):
    title: str
    key: str
    before: Item | None
    after: Item | None  # None once it is closed

    def reversed(self) -> "Change[Item]":
        return Change(self.title, self.key, self.after, self.before)


class UndoStack(Generic[Item]):
    def __init__(self) -> None:
        self._done: list[Change[Item]] = []
        self._undone: list[Change[Item]] = []  # reversed, so that a redo is the undoing of an undo

    def record(self, change: Change[Item]) -> None:
        self._done.append(change)
        del self._done[:-DEPTH]
        self._undone.clear()

    def next_undo(self) -> Change[Item] | None:
        return next(reversed(self._done), None)

    def next_redo(self) -> Change[Item] | None:
        return next(reversed(self._undone), None)

    def undoes(self, key: str) -> bool:
        """Whether the next undo is of this item."""
        change = self.next_undo()
        return change is not None and change.key == key

    def redoes(self, key: str) -> bool:
        change = self.next_redo()
        return change is not None and change.key == key

    def take_back(self, change: Change[Item]) -> None:
        """`change` came from `next_undo` or `next_redo`, and its `before` is in place again."""
        if change in self._done:
            self._done.remove(change)
            self._undone.append(change.reversed())
            return
        if change in self._undone:
            self._undone.remove(change)
        self._done.append(change.reversed())
