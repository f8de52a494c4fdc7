"""The one measure of whether two columns look like words and their tags.

    plausibility = word_likeness(words) × tag_likeness(tags) × fewness × (1 − resemblance)

Each factor lies between 0 and 1. Tags are few, repeat, and do not resemble their words. Words are not row
numbers, markup or whole sentences. A small sample is weak evidence, so shares are smoothed towards "fine".
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from hmmstudio.core.corpus.glossary import looks_like_tag, meaning
from hmmstudio.core.prefixes import shared_length

PLAUSIBLE = 0.2
BLANKS = frozenset(("", "_", "*"))
_KANA = "\u3040"
_MOST_SYMBOLS = 8  # more numbers than this, all in order, are row numbers
_MOST_TAGS = 150  # a sample with more different values shows no sign of a closed set
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_ID = re.compile(r"[(\[]?[A-Za-z_#:. -]*\d[\w.:,# -]*[)\]]?")
_SYMBOL = re.compile(r"[a-z]\d+")
_CODE = re.compile(r"[A-Za-z]+[\d:_+$][\w:.+$-]*|[A-Z][a-z]?[A-Z-].*|[a-z]+\.[a-z.]{2,}|[A-Z][a-z]{0,3}-+")
_GRAMMAR_TERM = re.compile(
    r"(noun|verb[eo]?|nomen|nome?|sust|subst|adj|adv|agg|avv|pron|pr[eéä]p|det|dét|[ck]on[jg]|art|num|pun[ck]t?|interj)"
    r"(\.|[aeou][ck]?ti[fv][eo]?|erb\w*|oun|om\w*|osi\w+|ermin\w+|un[ck]\w+|i[ck]\w+|eral|uation)?"
    r"|(сущ|глаг|прил|нареч|мест|предл|союз)\w*|.{1,4}[詞词]([-,].*)?|(補助)?記号.*",
    re.IGNORECASE,
)
_NOT_A_WORD = re.compile(r"""</?\w+[^<>]*>|.*\w=["'].*|[\[{(]+["'].+|[(^]\w[^)]*|.* .* .* .*""")
_LEFT_OVER = re.compile(r".+[/_\\|=^]([^\W\d_][\w$-]*)")
_PIECE_BREAK = re.compile(r"[/_\\|=^,+<]")


@lru_cache(maxsize=1 << 12)
def _shape(value: str) -> float:
    if _NUMBER.fullmatch(value):
        return 0.0
    if looks_like_tag(value) or _CODE.fullmatch(value) or _GRAMMAR_TERM.fullmatch(value):
        return 1.0
    if value.isascii() and len(value) <= 3:
        return 1 - len(value) / 4
    return 0.0


@lru_cache(maxsize=1 << 12)
def _is_familiar(value: str) -> bool:
    if len(value) == 1:
        return value in "NV"
    if _SYMBOL.fullmatch(value):
        return False
    if value.isupper() and value.isalpha():
        return meaning(value) is not None or _GRAMMAR_TERM.fullmatch(value) is not None
    return _shape(value) == 1


def tag_shape(values: Sequence[str]) -> float:
    """How far the values are spelt like tags: NN, B-PER, ncfs000, noun, or a letter or two."""
    shapes = [_shape(value) for value in values if any(map(str.isalnum, value))]
    return sum(shapes) / max(len(shapes), 1)


def _ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, rising to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


class Values:
    """One column of a sample, with a value per token."""

    def __init__(self, values: Sequence[str]) -> None:
        self.values = values
        self.filled = [value for value in values if value not in BLANKS]
        self.types = set(self.filled)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most values are numbers, as heads, offsets and confidences are."""
        return sum(_NUMBER.fullmatch(value) is not None for value in self.filled) > 0.9 * len(self.filled)

    @cached_property
    def is_numbering(self) -> bool:
        """Whether the values climb, as row numbers, ids and offsets do. They may start again."""
        ids = {value for value in self.types if _ID.fullmatch(value)}
        if len(ids) < max(3, 0.85 * len(self.types)):  # a title or a stray cell may be among them
            return False
        if len(self.types) == 3 and all(map(str.isalnum, self.types)):  # symbols such as 1, 2 and 3
            return False
        numbers = [list(map(int, re.findall(r"\d{1,15}", value))) for value in self.filled if value in ids]
        climbs = sum(before < after for before, after in pairwise(numbers))
        restarts = sum(before > after == numbers[0] for before, after in pairwise(numbers))
        steps = len(numbers) - 1
        return climbs >= 0.7 * steps or climbs + restarts == steps

    @cached_property
    def is_running_text(self) -> bool:
        """Whether the values are whole sentences."""
        return sum(value.count(" ") > 1 for value in self.filled) > max(0.6 * len(self.filled), 1)

    @cached_property
    def tag_likeness(self) -> float:
        """Either spelling or repetition can show that these are tags: 1 − (1 − shape)(1 − repetition)."""
        if self.is_numbering:
            return 0.0
        tokens = min(len(self.filled), _MOST_TAGS)
        repetition = max(tokens - len(self.types) + 3, 0) / (tokens + 5)
        return 1 - (1 - tag_shape(self.filled)) * (1 - repetition)

    @cached_property
    def familiarity(self) -> float:
        """The share of values that are well-known tags, or codes that no word is spelt like."""
        spelt = [value for value in self.filled if any(map(str.isalnum, value))]
        return sum(map(_is_familiar, spelt)) / max(len(spelt), 1)

    @property
    def word_likeness(self) -> float:
        """Row numbers are not words."""
        if self.is_numbering:
            return 0.0
        return self.cleanness

    @cached_property
    def cleanness(self) -> float:
        """Lowered by markup, by whole sentences, and by the remains of tags, as in "home_N" from home_N_NN."""
        if self.is_running_text:
            return 0.0
        endings = Counter(match[1] for match in map(_LEFT_OVER.fullmatch, self.types) if match)
        odd = sum(count for ending, count in endings.items() if count > 1 or ending.isupper())
        for mark in "/_\\|=^;":
            joined = sum(mark in word[1:-1] for word in self.types)
            if joined > 0.7 * len(self.types) and joined > 3:  # nearly every word is two fields
                odd = max(odd, joined)
        odd += sum(_NOT_A_WORD.fullmatch(word) is not None for word in self.types)
        return 1 - _ramp(odd / (len(self.types) + 3), 0.05, 0.65)


def _resembles(word: str, value: str) -> bool:
    if len(value) == 1 and value.isupper() and word != value:
        return False  # a/A
    word = word.casefold()
    for piece in _PIECE_BREAK.split(value.casefold()):
        shared = shared_length(word, piece)
        enough = 3
        if not piece.isascii():
            enough = 1 + (piece < "\u0900")  # from Devanagari on, one character is a syllable or more
        if piece == word or shared >= enough or (len(piece) > 2 and piece in word):
            return True
    return False


def resemblance(words: Values, other: Values) -> float:
    """From 0 to 1: whether the other column is spelt like its words, as lemmas are."""
    pairs = {
        (word, value)
        for word, value in zip(words.values, other.values, strict=True)
        if value not in BLANKS and any(map(str.isalpha, word))
    }
    alike = {value for word, value in pairs if _resembles(word, value)}
    alike_pairs = sum(_resembles(word, value) for word, value in pairs)
    share = min(alike_pairs / (len(pairs) + 1), len(alike) / 5)
    return _ramp(share, 0.25, 0.6)


def plausibility(words: Values, tags: Values) -> float:
    """From 0 to 1. Below `PLAUSIBLE`, the user is asked."""
    fewness = min((len(words.types) + 4) / (len(tags.types) + 4), 1) ** 2
    return words.word_likeness * tags.tag_likeness * fewness * (1 - resemblance(words, tags))


def is_ordinary(words: Values, tags: Values) -> bool:
    """Whether nothing speaks against the usual reading of two columns: words first, then their tags.

    Homework has words such as a, b, 1 and w2, with as many tags as words. That is odd, but no evidence.
    """
    could_be_symbols = len(words.types) <= _MOST_SYMBOLS and tag_shape(tags.filled) >= 0.7
    if words.is_numbering and len(words.types) > 3 and not could_be_symbols:
        return False
    if tags.is_numbering and len(tags.types) > 3:
        return False
    if words.cleanness < 0.9 or resemblance(words, tags) > 0 or _could_be_reversed(words, tags):
        return False
    return tags.is_numbering or tags.tag_likeness >= PLAUSIBLE


def _could_be_reversed(first: Values, second: Values) -> bool:
    """Whether the first column has the better-known tags, or far fewer values."""
    if first.familiarity > second.familiarity + 0.35:
        return first.familiarity > 0.7 or tag_shape(second.filled) < 0.7
    if second.is_numeric or tag_shape(second.filled) >= 0.7:
        return len(second.types) > 2 * len(first.types) + 10
    return len(second.types) > len(first.types) + 1


def lemma_evidence(column: Values, other: Values) -> int:
    """How many signs there are that `column` holds the lemmas of `other`.

    Words are more varied than their lemmas, and have capitals and endings that the lemmas lack.
    """
    if resemblance(other, column) < 0.3:
        return 0
    pairs = {
        (ours, theirs)
        for ours, theirs in zip(column.values, other.values, strict=True)
        if ours != theirs and ours[:1].casefold() == theirs[:1].casefold()
    }
    capitals = sum(theirs.istitle() - ours.istitle() for ours, theirs in pairs)
    variety = len(other.types) - len(column.types)
    if capitals or abs(variety) > 2:  # a few words with two lemmas each could make a smaller difference
        return capitals + variety
    # Endings are a weak sign, and none in Japanese, where the lemma is often the longer.
    longer = sum(theirs.startswith(ours) and theirs[-1] < _KANA for ours, theirs in pairs if theirs)
    shorter = sum(ours.startswith(theirs) for ours, theirs in pairs)
    return int(longer > 2 and not shorter)
