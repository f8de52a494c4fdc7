"""A view says something about one token, such as its last three letters. A template joins views of nearby tokens."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple
from unicodedata import category

Template = tuple[tuple[str, int], ...]  # each a view, and an offset from the token that is being tagged
USUAL_TAGS = "usual tags"  # the one view that comes from the training corpus's tags
COLUMN = "column "  # followed by its name
NO_USUAL_TAGS = "?"
LONGEST = 12  # any longer word has this length
_RUNS = re.compile(r"(.)\1+", re.DOTALL)


def _kind_of(letter: str) -> str:
    if letter.isupper():
        return "X"
    if letter.isdigit():
        return "d"
    if letter.isalpha() or category(letter).startswith("M"):  # a mark, such as a vowel sign
        return "x"
    return letter


class _Kinds(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _kind_of(chr(code)))


_KINDS = _Kinds()


def shape(word: str) -> str:
    """Letter case, digits and punctuation, with runs shortened: "McCoy-2" is "XxXx-d"."""
    if word.isalpha() and word.islower():
        return "x"
    return _shortened(word.translate(_KINDS)[:100], word.isupper() or word.isdigit())


@lru_cache(maxsize=1 << 14)
def _shortened(kinds: str, keep_pairs: bool) -> str:
    if keep_pairs:
        return _RUNS.sub(r"\1\1", kinds)[:8]
    return _RUNS.sub(r"\1", kinds)[:8]


class View(NamedTuple):
    """Reads the word in lower case, unless it keeps the case."""

    read: Callable[[str], str]
    keeps_case: bool = False


VIEWS = {
    "bias": View(lambda _: "always"),
    "word": View(str, keeps_case=True),
    "lower case": View(str),
    "shape": View(shape, keeps_case=True),
    "length": View(lambda word: str(len(word[:LONGEST])), keeps_case=True),
    **{f"suffix {n}": View(itemgetter(slice(-n, None))) for n in range(1, 7)},
    **{f"prefix {n}": View(itemgetter(slice(n))) for n in range(1, 5)},
}

_SHORT = {"w": "lower case", "u": USUAL_TAGS}
# Templates are split by semicolons. "w@-1 + shape@0" is the previous word in lower case, with this word's shape.
_GROUPS = {
    "word": "word@0; w@0",
    "affixes": "; ".join([*(f"suffix {n}@0" for n in range(1, 6)), *(f"prefix {n}@0" for n in range(1, 5))]),
    "shape": "shape@0; length@0",
    "neighbours": "w@-1; w@1; w@-2; w@2; suffix 3@-1; suffix 3@1; shape@-1 + shape@0; shape@0 + shape@1",
    "word-pairs": "w@-1 + w@0; w@0 + w@1",
    "usual-tags": "u@0; u@1; u@-1; u@2; u@0 + shape@0; u@0 + u@1; u@-1 + w@0; w@0 + u@1",
}
GROUPS = tuple(_GROUPS)
_OF_A_COLUMN = (
    "c@0; c@-1; c@1; c@-2; c@2; c@-1 + c@0; c@0 + c@1; c@-2 + c@-1; c@1 + c@2; "
    "c@-2 + c@-1 + c@0; c@-1 + c@0 + c@1; c@0 + c@1 + c@2; w@-1 + c@0; w@0 + c@1; c@-1 + w@0; c@0 + w@1; "
    "w@0 + c@0; c@-1 + c@1; w@-1 + c@-1; w@1 + c@1; c@-1 + w@0 + c@1; w@-2 + w@-1; w@1 + w@2; w@-1 + w@1"
)


def _parse_templates(text: str, full_names: dict[str, str]) -> list[Template]:
    templates = []
    for written in text.split("; "):
        parts = [part.rpartition("@") for part in written.split(" + ")]
        templates.append(tuple((full_names.get(view, view), int(offset)) for view, _, offset in parts))
    return templates


def templates_for(groups: Sequence[str], columns: Sequence[str] = ()) -> list[Template]:
    """The bias, the templates of these `GROUPS`, and those that read these columns of the corpus."""
    templates = _parse_templates("bias@0", _SHORT)
    for group in dict.fromkeys(groups):
        templates += _parse_templates(_GROUPS[group], _SHORT)
    for name in columns:
        templates += _parse_templates(_OF_A_COLUMN, {**_SHORT, "c": COLUMN + name})
    return list(dict.fromkeys(templates))


def template_name(template: Template) -> str:
    """For people: "shape −1, shape"."""
    return ", ".join(_part_name(view, offset) for view, offset in template)


def _part_name(view: str, offset: int) -> str:
    if offset == 0:
        return view
    return view + f" {offset:+}".replace("-", "−")
