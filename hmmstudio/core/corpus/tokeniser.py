"""Cuts text into tokens the way a training corpus does, going by that corpus's word counts alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

import regex

from hmmstudio.core.corpus.corpus import normalised

_SPACE = re.compile(r"[ \t\n\r\f\v\u3000]+")  # no-break spaces belong to their word
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\w\u00a0\u202f]--[{_UNSPACED}]]"
_PIECE = regex.compile(
    rf"""(?V1x)
      (?:https?://|www\.)\S*[\w/] | \w[\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)+
    | (?P<unspaced>[{_UNSPACED}][{_UNSPACED}\p{{M}}]*)
    | \p{{L}}(?:\.\p{{L}})+\.(?!\w)
    | (?P<word>(?:[#@](?=\p{{L}}))?{_LETTER}+(?:(?:['’·&.\-/]|(?<=\d)[,:](?=\d)){_LETTER}+)*)
    | \.{{2,}} | -{{2,}} | [!?]{{2,}} | `` | '' | \X
    """
)
_JOINER = re.compile(r"([-/])")
_APOSTROPHE = re.compile("['’]")
_ABBREVIATION = regex.compile(r"\p{Lu}|\p{Lu}[b-df-hj-np-tv-xz]{1,3}")
_FINAL = regex.compile(r"[\p{Sentence_Terminal}…৷]+")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}]|''|-RRB-")
_RESPELLINGS = {
    "(": ("-LRB-",),
    ")": ("-RRB-",),
    "“": ('"', "``"),
    "”": ('"', "''"),
    "‘": ("'", "`"),
    "—": ("--",),
    "–": ("--", "-"),
    "…": ("...",),
}
_LONGEST_UNSPACED_WORD = 16
_LONGEST_PHRASE = 4


def split_on_spaces(text: str) -> list[str]:
    return [chunk for chunk in _SPACE.split(normalised(text)) if chunk]


def is_final(token: str) -> bool:
    return _FINAL.fullmatch(token) is not None


def sentence_ends(tokens: Sequence[str], cased: bool = True) -> Iterator[int]:
    """After final punctuation and its closing marks; if `cased`, not before a lower-case word."""
    finished, quoting = False, False
    for position, token in enumerate(tokens):
        closes = _CLOSING.fullmatch(token) or (token == '"' and quoting)
        if finished and not closes and not is_final(token):
            finished = False
            if not (cased and (token[0].islower() or token == ",")):
                yield position
        quoting ^= token == '"'
        finished = finished or (not token.isalnum() and is_final(token))
    if tokens:
        yield len(tokens)


def into_sentences(tokens: list[str]) -> list[list[str]]:
    ends = list(sentence_ends(tokens))
    return [tokens[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


class Tokeniser:
    def __init__(
        self, counts: Mapping[str, float] | None = None, contractions: Mapping[str, str] | None = None
    ) -> None:
        self._counts = counts or {}
        self._contractions = contractions or {}
        self._cut = lru_cache(maxsize=1 << 16)(self._cut_chunk)

    def __call__(self, text: str) -> list[str]:
        chunks = split_on_spaces(text)
        tokens = [token for chunk in chunks for token in self._cut(chunk)]
        if tokens and self._swallowed_full_stop(tokens[-1]):
            tokens[-1:] = [tokens[-1][:-1], "."]
        return self._join_phrases(tokens) if self._has_phrases else tokens

    def _count(self, word: str) -> float:
        return self._counts.get(word) or self._counts.get(word.lower(), 0)

    def _swallowed_full_stop(self, last: str) -> bool:
        """At the very end, "no." is a word and a full stop even if the corpus also abbreviates with it."""
        return last[-1] == "." and last[:-1].isalpha() and self._count(last[:-1]) > self._count(last)

    def _cut_chunk(self, chunk: str) -> tuple[str, ...]:
        matches = list(_PIECE.finditer(chunk))
        pieces = [match[0] for match in matches]
        tokens: list[str] = []
        at = 0
        while at < len(pieces):
            stop = next(
                (n for n in range(min(at + 6, len(pieces)), at + 1, -1) if self._bind(pieces[at:n])), 0
            )
            if stop:
                tokens.append("".join(pieces[at:stop]))
            elif matches[at]["unspaced"]:
                tokens += self._segment(pieces[at])
            elif matches[at]["word"]:
                tokens += self._cut_word(pieces[at])
            else:
                tokens.append(self._respell(pieces[at], opens=at == 0 and len(pieces) > 1))
            at = stop or at + 1
        return tuple(tokens)

    def _bind(self, pieces: list[str]) -> bool:
        """Whether neighbouring pieces, such as "Mr" and ".", or "$" and "5", are one token."""
        joined = "".join(pieces)
        if len(pieces) == 2 and pieces[1] == "." and pieces[0][-1].isalnum():
            if self._count(joined) or self._count(pieces[0]):
                return self._counts.get(joined, 0) >= max(self._counts.get(pieces[0], 0), 1e-9)
            return _ABBREVIATION.fullmatch(pieces[0]) is not None
        if joined in self._counts:
            return True
        sign, amount = sorted(pieces, key=lambda piece: piece[0].isdigit()) if len(pieces) == 2 else "  "
        return amount[0].isdigit() and sign in "$€£¥%" and not self._stands_alone(sign)

    def _cut_word(self, word: str) -> list[str]:
        word = self._respell(word)
        if not self._counts.get(word) and (parts := self._contraction(word)):
            return parts
        if word.isalnum():
            return [word]
        if parts := self._split_clitic(word):
            return [
                token
                for part in parts
                for token in ([part] if part in self._counts else self._cut_word(part))
            ]
        if self._count(word) or not self._counts or not any(map(str.isalpha, word)):
            return [word]
        parts = _JOINER.split(word)
        if len(parts) > 1 and all(map(self._stands_alone, set(parts[1::2]))):
            return [token for part in parts for token in (self._cut_word(part) if len(part) > 1 else [part])]
        return [word]

    def _contraction(self, word: str) -> list[str]:
        if word in self._contractions:
            return self._contractions[word].split("\t")
        parts = self._contractions.get(word.lower(), "")
        return (parts[0].upper() + parts[1:]).split("\t") if parts and word.istitle() else []

    def _split_clitic(self, word: str) -> list[str]:
        """Cut beside an apostrophe where the corpus does: do + n't, John + 's, l' + eau."""
        marks = [match.start() for match in _APOSTROPHE.finditer(word)]
        if not marks or len(marks) > 4:
            return []
        cuts = [(word[at:], at) for at in (marks[-1] - 1, marks[-1])] + [(word[: marks[0] + 1], marks[0] + 1)]
        usable = [
            (self._count(clitic), at)
            for clitic, at in cuts
            if 0 < at < len(word) and self._stands_alone(clitic)
        ]
        count, at = max(usable, default=(0, 0))
        return [word[:at], word[at:]] if count > self._counts.get(word, 0) else []

    def _stands_alone(self, piece: str) -> bool:
        return self._count(piece) > self._attached[piece.lower()] or (not self._counts and len(piece) == 1)

    @cached_property
    def _attached(self) -> Counter[str]:
        """How often each joiner, sign and would-be clitic is only a part of a longer token."""
        attached: Counter[str] = Counter()
        for word, count in self._counts.items():
            if word.isalnum() or not any(map(str.isalnum, word)):
                continue
            parts = set("$€£¥%") & set(word)
            if any(map(str.isalpha, word)):
                parts |= set("-/") & set(word[1:-1])
            if mark := _APOSTROPHE.search(word):
                parts |= {word[max(mark.start() - 1, 0) :], word[mark.start() :], word[: mark.end()]}
            for part in parts - {word}:
                attached[part.lower()] += math.ceil(count)
        return attached

    def _respell(self, piece: str, opens: bool = False) -> str:
        """Typed quotation marks, apostrophes and brackets become the ones that the corpus has."""
        if piece in self._counts or not self._counts:
            return piece
        options = ("``" if opens else "''",) if piece == '"' else _RESPELLINGS.get(piece, ())
        if known := [option for option in options if option in self._counts]:
            return known[0]
        return _APOSTROPHE.sub(self._apostrophe, piece)

    @cached_property
    def _apostrophe(self) -> str:
        return max("'’", key=lambda mark: sum(count for word, count in self._counts.items() if mark in word))

    def _segment(self, run: str) -> list[str]:
        """In a script without spaces, the likeliest sequence of known words."""
        marks = regex.findall(r"\X", run)
        best = [(0.0, 0)]
        for stop in range(1, len(marks) + 1):
            starts = range(max(stop - _LONGEST_UNSPACED_WORD, 0), stop)
            best.append(max((best[n][0] + self._log_chance(marks[n:stop]), n) for n in starts))
        words, stop = [], len(marks)
        while stop:
            words.append("".join(marks[best[stop][1] : stop]))
            stop = best[stop][1]
        return words[::-1]

    def _log_chance(self, marks: list[str]) -> float:
        count = self._counts.get("".join(marks)) or (0.1 if len(marks) == 1 else 0)
        return math.log(count / self._total) if count else -math.inf

    @cached_property
    def _total(self) -> float:
        return sum(self._counts.values()) + 1

    @cached_property
    def _has_phrases(self) -> bool:
        return any(" " in word for word in self._counts)

    def _join_phrases(self, tokens: list[str]) -> list[str]:
        """Some corpora have words with spaces in them."""
        joined, at = [], 0
        while at < len(tokens):
            stops = range(min(at + _LONGEST_PHRASE, len(tokens)), at + 1, -1)
            stop = next((n for n in stops if " ".join(tokens[at:n]) in self._counts), at + 1)
            joined.append(" ".join(tokens[at:stop]))
            at = stop
        return joined
