r"""How word/TAG spells a character that would be misread: by its code, as in New\x{20}York/PROPN."""

import re
from collections.abc import Sequence

_ESCAPE = re.compile(r"\\x\{((?!00)[0-7][0-9a-f]|feff)\}")
_ALWAYS = r"[\x01-\x20\ufeff]|\\(?=/|x\{)"
_IN_WORD = re.compile(_ALWAYS)
_IN_TAG = re.compile(_ALWAYS + "|/")


def escaped(pattern: str | re.Pattern[str], text: str) -> str:
    """The pattern matches single characters."""
    return re.sub(pattern, lambda match: f"\\x{{{ord(match[0]):02x}}}", text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def escaped_words(words: Sequence[str]) -> Sequence[str]:
    if not _IN_WORD.search("".join(words)):  # as is usual, and one search is quicker than many
        return words
    return [escaped(_IN_WORD, word) for word in words]


def escaped_tags(tags: Sequence[str]) -> list[str]:
    return [escaped(_IN_TAG, tag) for tag in tags]
