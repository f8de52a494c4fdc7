"""Cuts text into tokens the way a training corpus does, going by that corpus's word counts alone."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from hmmstudio.core.corpus.column import normalised

_SPACE = re.compile(r"[ \t\n\r\f\v\u3000]+")  # no-break spaces belong to their word
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\w\u00a0\u202f]--[{UNSPACED}]]"
_PIECE = regex.compile(
    rf"""(?V1x)
      (?:https?://|www\.)\S*[\w/] | \w[\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)+
    | (?P<unspaced>[{UNSPACED}][{UNSPACED}\p{{M}}]*)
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
    finished = False
    quoting = False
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


class SizedToken(NamedTuple):
    """A token's words, and how many characters of the text it takes up, white space aside."""

    size: int
    words: tuple[str, ...]


def _plain(word: str) -> SizedToken:
    return SizedToken(len(word), (word,))


def _resized(tokens: list[SizedToken], chunk: str) -> list[SizedToken]:
    """From sizes in the normalised chunk to sizes in the chunk as it was written, without its white space."""
    clusters = regex.findall(r"\X", chunk)
    normal_ends = list(accumulate(len(normalised(cluster)) for cluster in clusters))
    written_ends = list(accumulate(len("".join(cluster.split())) for cluster in clusters))
    resized: list[SizedToken] = []
    start = 0
    for token, end in zip(tokens, accumulate(token.size for token in tokens), strict=True):
        stop = written_ends[min(bisect_left(normal_ends, end), len(clusters) - 1)]
        if stop > start and not token.words[0].isspace():
            resized.append(SizedToken(stop - start, token.words))
            start = stop
    if start < written_ends[-1]:
        resized.append(SizedToken(written_ends[-1] - start, ("".join(chunk.split())[start:],)))
    return resized


class Tokeniser:
    """`counts` are the corpus's words, and `contractions` its tokens of several words, joined by tabs."""

    def __init__(
        self, counts: Mapping[str, float] | None = None, contractions: Mapping[str, str] | None = None
    ) -> None:
        self._counts = counts or {}
        self._contractions = contractions or {}
        self._is_alphabet = bool(self._counts) and all(len(word) == 1 for word in self._counts)
        self._cut = lru_cache(maxsize=1 << 16)(self._cut_chunk)

    def __call__(self, text: str) -> list[str]:
        """The words of a sentence."""
        return [word for token in self.tokens(text) for word in token.words]

    def tokens(self, text: str) -> list[SizedToken]:
        """The tokens of a sentence, which between them take up all of it but the white space."""
        tokens = [token for chunk in _SPACE.split(text) for token in self._cut(chunk)]
        if tokens and self._swallowed_full_stop(tokens[-1]):
            size, (word,) = tokens.pop()
            tokens += [SizedToken(size - 1, (word[:-1],)), _plain(".")]
        if self._has_phrases:
            return self._join_phrases(tokens)
        return tokens

    def _count(self, word: str) -> float:
        return self._counts.get(word) or self._counts.get(word.lower(), 0)

    def _swallowed_full_stop(self, token: SizedToken) -> bool:
        """At the very end, "no." is a word and a full stop even if the corpus also abbreviates with it."""
        last = " ".join(token.words)
        return last.endswith(".") and last[:-1].isalpha() and self._count(last[:-1]) > self._count(last)

    def _cut_chunk(self, chunk: str) -> tuple[SizedToken, ...]:
        normal = normalised(chunk)
        tokens = self._cut_normalised(normal)
        if normal != chunk or not chunk.isprintable():
            tokens = _resized(tokens, chunk)
        return tuple(tokens)

    def _cut_normalised(self, chunk: str) -> list[SizedToken]:
        if self._is_alphabet:  # every symbol is one character, as in DNA or coin tosses
            return list(map(_plain, chunk))
        matches = list(_PIECE.finditer(chunk))
        pieces = [match[0] for match in matches]
        tokens: list[SizedToken] = []
        at = 0
        while at < len(pieces):
            stop = next(
                (n for n in range(min(at + 6, len(pieces)), at + 1, -1) if self._bind(pieces[at:n])), 0
            )
            if stop:
                tokens.append(_plain("".join(pieces[at:stop])))
            elif matches[at]["unspaced"]:
                tokens += map(_plain, self._segment(pieces[at]))
            elif matches[at]["word"]:
                tokens += self._cut_word(pieces[at])
            else:
                word = self.respell(pieces[at], opens=at == 0 and len(pieces) > 1)
                tokens.append(SizedToken(len(pieces[at]), (word,)))
            at = stop or at + 1
        return tokens

    def _bind(self, pieces: list[str]) -> bool:
        """Whether neighbouring pieces, such as "Mr" and ".", or "$" and "5", are one token."""
        joined = "".join(pieces)
        if len(pieces) == 2 and pieces[1] == "." and pieces[0][-1].isalnum():
            if self._count(joined) or self._count(pieces[0]):
                return self._counts.get(joined, 0) >= max(self._counts.get(pieces[0], 0), 1e-9)
            return _ABBREVIATION.fullmatch(pieces[0]) is not None
        if joined in self._counts:
            return True
        if len(pieces) != 2:
            return False
        sign, amount = sorted(pieces, key=lambda piece: piece[0].isdigit())
        return amount[0].isdigit() and sign in "$€£¥%" and not self._stands_alone(sign)

    def _cut_word(self, word: str) -> list[SizedToken]:
        word = self.respell(word)
        if not self._counts.get(word) and (parts := self._contraction(word)):
            return [SizedToken(len(word), tuple(parts))]
        if word.isalnum():
            return [_plain(word)]
        if parts := self._split_clitic(word):
            return self._cut_parts(parts, whole=[part in self._counts for part in parts])
        if self._count(word) or not self._counts or not any(map(str.isalpha, word)):
            return [_plain(word)]
        parts = _JOINER.split(word)
        if len(parts) > 1 and all(map(self._stands_alone, set(parts[1::2]))):
            return self._cut_parts(parts, whole=[len(part) <= 1 for part in parts])
        return [_plain(word)]

    def _cut_parts(self, parts: list[str], whole: list[bool]) -> list[SizedToken]:
        tokens = []
        for part, stays_whole in zip(parts, whole, strict=True):
            if stays_whole:
                tokens.append(_plain(part))
            else:
                tokens += self._cut_word(part)
        return tokens

    def _contraction(self, word: str) -> list[str]:
        if word in self._contractions:
            return self._contractions[word].split("\t")
        parts = self._contractions.get(word.lower(), "")
        if parts and word.istitle():
            return (parts[0].upper() + parts[1:]).split("\t")
        return []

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
        if count > self._counts.get(word, 0):
            return [word[:at], word[at:]]
        return []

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

    def respell(self, piece: str, opens: bool = False) -> str:
        """Typed quotation marks, apostrophes and brackets become the ones that the corpus has."""
        if piece in self._counts or not self._counts:
            return piece
        options = _RESPELLINGS.get(piece, ())
        if piece == '"' and opens:
            options = ("``",)
        elif piece == '"':
            options = ("''",)
        if known := [option for option in options if option in self._counts]:
            return known[0]
        return _APOSTROPHE.sub(self._apostrophe, piece)

    @cached_property
    def _apostrophe(self) -> str:
        return max("'’", key=lambda mark: sum(count for word, count in self._counts.items() if mark in word))

    def _segment(self, run: str) -> list[str]:
        """In a script without spaces, the likeliest sequence of known words."""
        marks = regex.findall(r"\X", run)
        if not self._counts:
            return marks
        best = [0.0]  # for each place, the log probability of the likeliest words up to it
        last_start = [0]  # and where the last of those words starts
        for stop in range(1, len(marks) + 1):
            starts = range(max(stop - _LONGEST_UNSPACED_WORD, 0), stop)
            score, start = max((best[n] + self._log_chance(marks[n:stop]), n) for n in starts)
            best.append(score)
            last_start.append(start)
        words = []
        stop = len(marks)
        while stop:
            words.append("".join(marks[last_start[stop] : stop]))
            stop = last_start[stop]
        return words[::-1]

    def _log_chance(self, marks: list[str]) -> float:
        if count := self._counts.get("".join(marks)):
            return math.log(count / self._total)
        if len(marks) == 1:  # an unknown character can always stand alone
            return math.log(0.1 / self._total)
        return -math.inf

    @cached_property
    def _total(self) -> float:
        return sum(self._counts.values()) + 1

    @cached_property
    def _has_phrases(self) -> bool:
        return any(" " in word for word in self._counts)

    def _join_phrases(self, tokens: list[SizedToken]) -> list[SizedToken]:
        """Some corpora have words with spaces in them."""
        words = ["\t".join(token.words) for token in tokens]
        joined = []
        at = 0
        while at < len(tokens):
            stops = range(min(at + _LONGEST_PHRASE, len(tokens)), at + 1, -1)
            stop = next((n for n in stops if " ".join(words[at:n]) in self._counts), at + 1)
            size = sum(token.size for token in tokens[at:stop])
            joined.append(SizedToken(size, tuple(" ".join(words[at:stop]).split("\t"))))
            at = stop
        return joined
