"""Gives each distinct object a place in a list, so that a file can hold it once."""

from typing import Generic, TypeVar

Item = TypeVar("Item")


class Numbering(Generic[Item]):
    def __init__(self) -> None:
        self.items: list[Item] = []
        self._places: dict[int, int] = {}  # by identity

    def place(self, item: Item) -> int:
        if id(item) not in self._places:
            self._places[id(item)] = len(self.items)
            self.items.append(item)
        return self._places[id(item)]

    def place_if_any(self, item: Item | None) -> int | None:
        if item is None:
            return None
        return self.place(item)


def item_at(items: list[Item], place: int | None) -> Item | None:
    if place is None:
        return None
    return items[place]
