"""The names that people give to columns."""

import re
from collections.abc import Sequence

WORD_NAMES = frozenset(
    "word words token tokens form forms wordform wort mot palabra palavra parola woord слово शब्द".split()
)
_TAG_NAMES = (  # the likelier tag columns first
    "tag tags label labels gold goldtag".split(),
    "upos upostag upostags universalpos".split(),
    "pos postag postags partofspeech wortart etiqueta étiquette".split(),
    "xpos xpostag penn ner nertag nertags entity chunk chunks chunktag chunktags category class".split(),
)


def _plain(name: str) -> str:
    return re.sub(r"[\s_.:#-]", "", name).casefold()


def is_word_name(name: str) -> bool:
    return _plain(name) in WORD_NAMES


def is_sentence_name(name: str) -> bool:
    pattern = r"(sentence|sent|satz|phrase|frase|utterance)(id|no|nr|num|number|idx|index)?|sid"
    return re.fullmatch(pattern, _plain(name)) is not None


def likeliest_tag_column(names: Sequence[str]) -> str | None:
    return next((name for group in _TAG_NAMES for name in names if _plain(name) in group), None)


def is_known_name(name: str) -> bool:
    return is_word_name(name) or is_sentence_name(name) or likeliest_tag_column([name]) is not None


def is_header(cells: Sequence[str]) -> bool:
    if any(map(is_word_name, cells)):
        return likeliest_tag_column(cells) is not None or any(map(is_sentence_name, cells))
    return any(_plain(cell) == "text" for cell in cells) and likeliest_tag_column(cells) is not None
