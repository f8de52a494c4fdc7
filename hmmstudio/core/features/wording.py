"""Features in plain words, for the inspector."""

from collections.abc import Sequence

from hmmstudio.core.features.templates import COLUMN, LONGEST, NO_USUAL_TAGS, USUAL_TAGS, Template
from hmmstudio.core.features.vectors import WordVectors
from hmmstudio.core.notation import plural

_WHO = {-2: "word two back", -1: "previous word", 0: "", 1: "next word", 2: "word two ahead"}
_SAYINGS = {
    "word": "is written “{}”",
    "lower": "is “{}”",
    "suffix": "ends in “{}”",
    "prefix": "starts with “{}”",
}
_SHAPES = {
    "x": "has no capitals",
    "X": "is one capital",
    "XX": "is all capitals",
    "Xx": "is capitalised",
    "d": "is one digit",
    "dd": "is all digits",
    "x-x": "has a hyphen",
}
_EXAMPLE_LETTERS = str.maketrans("Xxd", "Aa9")
VECTOR_PLACES = (0, -1, 1)  # the offsets that `VectorFeatures` has weights for


def in_words(template: Template, values: Sequence[str | None]) -> str:
    """Such as: previous word is “to”, and this one ends in “ing”. A value of None is outside the sentence."""
    parts = []
    for (view, offset), value in zip(template, values, strict=True):
        who = _WHO[offset]
        if not who and any(other for _, other in template):
            who = "this one"
        if value is None:
            parts.append(f"no {who}")
        else:
            parts.append(f"{who} {_saying(view, value)}".lstrip())
    return ", and ".join(parts)


def _saying(view: str, value: str) -> str:
    if view.startswith(COLUMN):
        return f"has {view.removeprefix(COLUMN)} “{value}”"
    if view == "bias":
        return "any word (the tag's head start)"
    if view == "shape":
        return _SHAPES.get(value, f"is shaped like “{value.translate(_EXAMPLE_LETTERS)}”")
    if view == "length":
        return _length(value)
    if view == USUAL_TAGS:
        return _usual_tags(value)
    kind, _, size = view.partition(" ")
    if size.isdecimal() and len(value) < int(size):
        return f"is “{value}” (as a {kind} of up to {size})"
    return _SAYINGS[kind].format(value)


def _length(value: str) -> str:
    if value == str(LONGEST):
        return f"has {value} characters or more"
    return f"has {plural(int(value), 'character')}"


def _usual_tags(value: str) -> str:
    if value == NO_USUAL_TAGS:
        return "is rare or new"
    return f"is usually {value.replace('|', ' or ')}"


def usage_in_words(vectors: WordVectors, word: str, offset: int) -> str | None:
    """Such as: next word is used like quickly, slowly, badly. None for a word that the raw text lacks."""
    alike = vectors.used_like(word)
    if not alike:
        return None
    return f"{_WHO[offset]} is used like {', '.join(alike)}".removeprefix(" is ")
