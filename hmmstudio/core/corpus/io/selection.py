"""Which files of a folder or archive belong to the corpus, and which role each has."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from posixpath import basename, dirname
from typing import NamedTuple

from hmmstudio.core.corpus.io import text
from hmmstudio.core.corpus.io.base import UNSURE, Document, Format
from hmmstudio.core.corpus.io.registry import Proposal
from hmmstudio.core.errors import StudioError

_ROLES = {
    "train": "train",
    "training": "train",
    "dev": "dev",
    "devel": "dev",
    "development": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "testa": "dev",
    "test": "test",
    "testb": "test",
    "testing": "test",
}
_ROLE = re.compile(rf"(?<![a-z])({'|'.join(_ROLES)})(?![a-z])", re.IGNORECASE)
_LANGUAGE = re.compile(r'<\w+ [^<>]*language="(\w+)"', re.IGNORECASE)
_EAST_ASIAN = ("HIRAGANA", "KATAKANA", "HANGUL")
_STRAY_SHARE = 0.02


class SeveralCorpora(StudioError):
    """`choices` are the paths of the corpora in a folder or archive."""

    def __init__(self, container: str, choices: list[str]) -> None:
        listed = "".join(f"\n  {choice}" for choice in choices[:30])
        super().__init__(f"{container} holds several corpora. Name one of these, or merge them:{listed}")
        self.container = container
        self.choices = choices


@dataclass(frozen=True)
class Candidate:
    """A file, with the readings that the formats offer for it."""

    document: Document
    proposals: list[Proposal]
    container: str | None

    @property
    def format(self) -> Format:
        """The format whose syntax fits best. Where plain text could look the same, it is that."""
        if self.proposals[0].fit <= UNSURE:
            return text.FORMAT
        return self.proposals[0].format

    @property
    def role(self) -> str | None:
        name = self.document.name
        folder = basename(dirname(name.removeprefix(self.container or name)))
        found = _ROLE.findall(basename(name)) or _ROLE.findall(folder)
        if not found:
            return None
        return _ROLES[found[-1].lower()]


class _Family(NamedTuple):
    format: str
    script: str
    language: str
    stem: str


def select(candidates: list[Candidate], merge: bool, left_out: dict[str, str]) -> list[Candidate]:
    """Files that were named are all kept. Of those found in a container, one corpus is."""
    containers: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if candidate.container is not None:
            containers[candidate.container].append(candidate)
    for container, found in containers.items():
        _leave_out_strays(container, found, merge, left_out)
    return [candidate for candidate in candidates if candidate.document.name not in left_out]


def _leave_out_strays(container: str, found: list[Candidate], merge: bool, left_out: dict[str, str]) -> None:
    groups: dict[_Family, list[Document]] = defaultdict(list)
    for candidate in found:
        groups[_family(candidate)].append(candidate.document)
    sizes = {family: sum(len(each.text) for each in group) for family, group in groups.items()}
    tagged = {family: size for family, size in sizes.items() if family.format != "text"}
    if sum(tagged.values()) < _STRAY_SHARE * sum(sizes.values()):
        tagged = {}
    main = max(tagged or sizes, key=sizes.__getitem__)
    for family in list(groups):
        if family.format != main.format and (
            family.format == "text" or sizes[family] < _STRAY_SHARE * sizes[main]
        ):
            why = "it is not in the format of the other files"
            if family.format == "text":
                why = "it has no tags"
            left_out.update((document.name, why) for document in groups.pop(family))
    if len(groups) > 1 and not merge:
        raise SeveralCorpora(container, _choices(list(groups.values())))


def _family(candidate: Candidate) -> _Family:
    """Files of one corpus share a format, a script and, if they have roles, the name before the role."""
    head = candidate.document.text[:4000]
    language = "".join(_LANGUAGE.findall(head[:300])[:1]).lower()
    before_role, *role = _ROLE.split(basename(candidate.document.name))
    stem = ""
    if role:
        stem = re.sub(r"[\W\d_]", "", before_role.lower())
    return _Family(candidate.format.name, _script(head), language, stem)


def _script(sample: str) -> str:
    if sample.isascii():
        return "LATIN"
    scripts: Counter[str] = Counter()
    for letter, count in Counter(sample).items():
        if letter.isalpha() and not (name := unicodedata.name(letter, "LATIN")).startswith("LATIN"):
            if name.startswith(_EAST_ASIAN):
                name = "CJK"
            scripts[name.split()[0]] += count
    return next((script for script, count in scripts.most_common(1) if count > 0.02 * len(sample)), "LATIN")


def _choices(groups: list[list[Document]]) -> list[str]:
    """Folders where each holds one kind of file, and otherwise the files."""
    kinds_in = Counter(folder for group in groups for folder in {dirname(each.name) for each in group})
    names = [each.name for group in groups for each in group]
    has_subfolder = {dirname(folder) for folder in kinds_in}
    whole = {folder for folder, kinds in kinds_in.items() if kinds == 1 and folder not in has_subfolder}
    return sorted(whole | {name for name in names if dirname(name) not in whole})
