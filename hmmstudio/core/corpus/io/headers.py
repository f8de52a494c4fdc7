"""The names that people give to columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

_WORD_NAMES = frozenset(
    """word words token tokens form forms wordform orth surface wort wortform mot forme palabra palavra forma
    parola woord ord sana słowo slovo szó kelime sözcük слово словоформа токен λέξη शब्द كلمة מילה
    単語 表層形 词 词语 단어""".split()
)
_TAG_NAMES = (  # the likelier tag columns first
    "tag tags label labels gold goldtag".split(),
    "upos upostag upostags universalpos".split(),
    """pos postag postags partofspeech wortart etiqueta étiquette etichetta etiket woordsoort ordklass
    sanaluokka catégorie categoría categoria тег частьречи टैग 品詞 词性 품사""".split(),
    "xpos xpostag penn ner nertag nertags entity chunk chunks chunktag chunktags category class".split(),
)
_LEMMA_NAMES = frozenset("lemma lemmas lemme lema лемма".split())
_DOCUMENT_NAME = re.compile(r"(doc|document|file)(id|no|name)?|textid")
_SENTENCE_NAME = re.compile(
    r"(sentence|sent|satz|phrase|frase|utterance)(id|no|nr|num|number|idx|index)?|sid"
)


@lru_cache(maxsize=1 << 12)
def _plain(name: str) -> str:
    return re.sub(r"[\s_.:#-]", "", name).casefold()


def is_word_name(name: str) -> bool:
    """Whether a column of this name holds the words."""
    return _plain(name) in _WORD_NAMES


def is_sentence_name(name: str) -> bool:
    """Whether a column of this name says which sentence a word is in."""
    return _SENTENCE_NAME.fullmatch(_plain(name)) is not None


def is_document_name(name: str) -> bool:
    """Whether a column of this name says which text a word is in. A text has many sentences."""
    return _DOCUMENT_NAME.fullmatch(_plain(name)) is not None


def likeliest_tag_column(names: Sequence[str]) -> str | None:
    """The name that most plainly says "tags", if any does."""
    return next((name for group in _TAG_NAMES for name in names if _plain(name) in group), None)


def is_known_name(name: str) -> bool:
    """Whether this names words, sentences, lemmas or tags."""
    if is_word_name(name) or is_sentence_name(name) or _plain(name) in _LEMMA_NAMES:
        return True
    return likeliest_tag_column([name]) is not None


def is_header(cells: Sequence[str]) -> bool:
    """Whether the row names a column of words, and another kind of column."""
    names = set(map(_plain, cells))
    if "text" not in names and not names & _WORD_NAMES:
        return False
    has_tags = likeliest_tag_column(cells) is not None
    if names & _WORD_NAMES:
        others = names - _WORD_NAMES
        has_lemmas = bool(others & _LEMMA_NAMES) and len(others) > 1
        return has_tags or has_lemmas or others in ({"id"}, {"index"}) or any(map(is_sentence_name, cells))
    return has_tags
