"""The features of a cut in plain words, for the inspector: “研” + “究” | “生”, no space here."""

from collections.abc import Sequence

from hmmstudio.core.features.templates import COLUMN, Template
from hmmstudio.core.segmenting.boundaries import NO_MATCH
from hmmstudio.core.segmenting.lexicon import LONG_AFFIX

KEY = "In a feature, | marks this place, ␣ is a space, and … is any {unit}."

# These views are about a piece or a character, and are laid out in the order of the text.
_LOOKS = {
    "word": "exactly “{}”",
    "lower case": "“{}”",
    "suffix 2": "ending “{}”",
    "length": "{}-character",
    "shape": "like “{}”",
    "shape and spacing": "like “{}”",
    "script and spacing": "{}",
    "usual case": "({})",
}
# These are about the place after one.
_SAYINGS = {
    "bias": "any place",
    "spacing": "{value} {place}",
    "rule": "the rules see {value} {place}",
    "token so far": "{value} up to {place}",
    "rest of the token": "{value} from {place}",
    "characters left": "{value} left",
    "token's ending": "token ends in “{value}”",
    "word so far": "{value} word up to {place}",
    "rest as a word": "{value} word from {place}",
    "rest seen": "the rest is seen {value}",
    "rest as a stem": "the rest is {value} as a stem",
    "whole token as a stem": "the token is {value} as a stem",
}
_AFFIXES = ("token so far", "rest of the token")
_STARTING = "longest known token starting"
_MATCHES = {
    _STARTING: "starts",
    "longest known token ending": "ends",
    "longest known token going on": "crosses",
}
_PLACES = {-2: "two back", -1: "one back", 0: "here", 1: "one ahead", 2: "two ahead"}
_EDGE = "(edge)"


def cut_in_words(template: Template, values: Sequence[str | None]) -> str:
    """The place is the one after offset 0. A value of None is beyond the edge of the text or token."""
    looks: dict[int, str] = {}
    matches: list[str] = []
    sayings = []
    for (name, offset), value in zip(template, values, strict=True):
        view = name.removeprefix(COLUMN)
        if value is None:
            looks[offset] = _EDGE
        elif view in _LOOKS:
            looks[offset] = f"{looks.get(offset, '')} {_LOOKS[view].format(value)}".lstrip()
        elif view in _MATCHES:
            matches.append(_match(view, offset, value, is_first=not matches))
        else:
            sayings.append(_saying(view, offset, value))
    if looks:
        return ", ".join([_laid_out(looks), *matches, *sayings])
    return ", ".join([*matches, *sayings])


def _laid_out(looks: dict[int, str]) -> str:
    before = [looks.get(offset, "…") for offset in range(min(looks), 1)]
    after = [looks.get(offset, "…") for offset in range(1, max(looks) + 1)]
    return f"{' + '.join(before)} | {' + '.join(after)}".strip()


def _match(view: str, offset: int, length: str, is_first: bool) -> str:
    if view == _STARTING:  # at the place before its piece
        offset -= 1
    happening = f"{_MATCHES[view]} {_PLACES[offset]}"
    if length == NO_MATCH and is_first:
        return f"no known token {happening}"
    if length == NO_MATCH:
        return f"none {happening}"
    if is_first:
        return f"a known token {happening} ({length})"
    return f"one {happening} ({length})"


def _saying(view: str, offset: int, value: str) -> str:
    if view in _AFFIXES and value == LONG_AFFIX:
        value = "a long stretch"
    elif view in _AFFIXES:
        value = f"just “{value}”"
    return _SAYINGS[view].format(value=value, place=_PLACES[offset])
