"""Edits to a tag set. They are kept as rules, so that they also apply to text that is read later."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import PathLike, read_text_file
from hmmstudio.core.notation import quoted

_BROWN_AFFIXES = re.compile(r"^fw-(?=.)|(?<=.)(-(tl|hl|nc))+$|(?<=.)-tl(?=\+)", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class TagEdit:
    title: str
    renames: Mapping[str, str] = field(default_factory=dict)
    covers_all: bool = False  # a map file: letter case may differ, and tags that it lacks are listed
    strips_brown: bool = False

    def __repr__(self) -> str:
        return f"<TagEdit {self.title}>"

    @cached_property
    def _folded(self) -> dict[str, str]:
        if not self.covers_all:
            return {}
        return {old.casefold(): new for old, new in self.renames.items()}

    def __call__(self, tag: str) -> str:
        if self.strips_brown:
            return _BROWN_AFFIXES.sub("", tag)
        return self.renames.get(tag) or self._folded.get(tag.casefold(), tag)

    def misses(self, tag: str) -> bool:
        return self.covers_all and tag.casefold() not in self._folded


TagMap = tuple[TagEdit, ...]
STRIP_BROWN = TagEdit("Strip Brown's -TL, -HL, -NC and FW-", strips_brown=True)


def rename(tags: Sequence[str], name: str) -> TagEdit:
    if not (name := name.strip()):
        raise StudioError("A tag needs a name.")
    verb = "Rename"
    if len(tags) > 1:
        verb = "Merge"
    title = f"{verb} {', '.join(tags)} → {name}"
    return TagEdit(title, dict.fromkeys(tags, name))


def mapped(tags: Iterable[str], edits: TagMap) -> list[str]:
    for edit in edits:
        tags = map(edit, tags)
    return list(tags)


def unmapped(tags: Iterable[str], edits: TagMap) -> list[str]:
    current = list(tags)
    missed: list[str] = []
    for edit in edits:
        missed += filter(edit.misses, current)
        current = list(dict.fromkeys(map(edit, current)))
    return missed


def read_map(path: PathLike) -> TagEdit:
    """A line per tag: the old tag and the new, split by a tab, spaces, a comma or a semicolon."""
    renames: dict[str, str] = {}
    for number, line in enumerate(read_text_file(path).split("\n"), 1):
        if not (line := line.strip(" \t")):
            continue
        splits = (re.split(pattern, line) for pattern in (r" *\t[ \t]*", " +", "(?<=.);", "(?<=.),"))
        pair = next((cells for cells in splits if len(cells) == 2 and all(cells)), None)
        if pair is None and line.startswith("#"):
            continue
        if pair is None:
            raise FileError(str(path), f"{quoted(line)} should be an old tag and a new one", number)
        if renames.setdefault(pair[0], pair[1]) != pair[1]:
            raise FileError(str(path), f"{quoted(pair[0])} is mapped to two different tags", number)
    if not renames:
        raise FileError(str(path), "the tag map is empty")
    return TagEdit(f"Map by {Path(path).name}", renames, covers_all=True)
