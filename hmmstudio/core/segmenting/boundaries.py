"""The first step of a learned segmenter: a CRF tags each piece with its place in a token and a sentence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import regex

from hmmstudio.core.arrays import Bools, Floats, Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.segmenting.chain import Chain, templates_of, train_chain
from hmmstudio.core.segmenting.cuts import CutKind, Pins
from hmmstudio.core.segmenting.known_tokens import KnownTokens, Matches
from hmmstudio.core.segmenting.pieces import Pieces, script_of, spans_of

LABELS = (
    "starts a token",
    "is a token",
    "is a sentence's last token",
    "is inside a token",
    "ends a token",
    "ends a sentence's last token",
)
KINDS = np.array([CutKind.NONE, CutKind.TOKEN, CutKind.SENTENCE] * 2)  # the cut after a piece with each label
_OPENS = np.arange(len(LABELS)) < 3
# A token opens exactly where one has closed. The last row and column are the passage's start and end.
_MOVES = np.append(KINDS != CutKind.NONE, True)[:, None] == np.append(_OPENS, True)

_VIEWS = {
    "bias": "bias",
    "w": "word",
    "l": "lower case",
    "x": "suffix 2",
    "n": "length",
    "s": "shape and spacing",
    "k": "script and spacing",
    "g": "spacing",
    "r": "rule",
    "e": "longest known token ending",
    "b": "longest known token starting",
    "a": "longest known token going on",
    "u": "usual case",
}
_TEMPLATES = templates_of(
    """bias@0; g@0; g@-1 g@0 g@1; r@0; r@-1 r@0; r@0 k@0 k@1; r@0 s@0 s@1; r@1 r@0;
    l@0 g@0; l@1 g@0; l@-1 g@0; l@2 g@0; l@-2; w@0; w@1 g@0; l@0 g@0 l@1; l@-1 g@-1 l@0; l@1 l@2; l@-2 l@-1; l@-1 l@1;
    l@-1 l@0 l@1; l@0 l@1 l@2;
    s@0 s@1; s@-1 s@0; s@-1 s@0 s@1; s@0 s@1 s@2; s@-2 s@-1 s@0; s@-1 s@0 s@1 s@2;
    k@0; k@0 k@1; k@-1 k@0 k@1; k@0 k@1 k@2; k@-2 k@-1 k@0 k@1; k@-1 k@0 k@1 k@2;
    l@0 g@0 k@1; k@0 l@1; k@-1 l@0; l@-1 k@0; k@-1 l@0 k@1; k@0 l@1 k@2;
    l@-1 s@0 k@1; n@0 k@0 s@1; n@-1 s@0 k@1; x@0 s@1;
    e@0 g@0; b@1 g@0; a@0 g@0; b@0; a@-1; e@0 b@1 a@0 g@0;
    e@0 k@0 k@1; b@1 k@0 k@1; a@0 k@0 k@1; b@0 e@0 a@-1 a@0; e@-1 b@0 a@-1;
    u@1 k@0; u@1 s@0; u@0 u@1 g@0; u@0 s@1 u@2; u@-1 s@0 u@1""",
    _VIEWS,
)
# What most corpora keep in one token.
_HELD_TOGETHER = regex.compile(
    r"""(?x)
      (?<![\w.]) (?:
          (?P<address> (?:https?://|www\.)[!-~]*[\w/] | [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+ )
        | \p{L}(?:\.\p{L})+\. | (?:\p{Lu}|\p{Lu}?[b-df-hj-np-tv-xz]{1,4})\.
        | \d+(?:[.,:]\d+)*[\p{Ll}\p{Lu}]* | [\p{Ll}\p{Lu}]+\d+
      )
    | \.{2,} | -{2,} | [!?]{2,} | `` | '' | [:;]-?[()]
    | \p{L}+ (*SKIP)(*FAIL)  # nothing starts inside a run of letters, so it is quicker to pass over it
    """
)
# Many languages write "3rd" as "3.", and the corpus shows whether this one does.
_BEFORE_ORDINAL_DOT = regex.compile(r"(?<![\w.,:/-])\d{1,2}(?=\.\s+\w)")
# What the rules see at a cut, and the head start that this gives to not cutting. Learning can overturn it.
_FOR_NO_CUT = {
    "a break": -4.0,
    "two letters": 0.0,
    "a space": 0.0,
    "a number, abbreviation or sign": 10.0,
    "an address": 7.0,
    "a possible ordinal": 8.0,
}
_BREAK, _LETTERS, _SPACE, _HELD, _ADDRESS, _ORDINAL = range(6)
_PASSES = 6
_COMMON = 3  # times
_FOLDS = 10
_RUN = 32  # pieces to a gradient
NO_MATCH = "none"
_LENGTHS = (NO_MATCH, "1 piece", "2 pieces", "3 pieces", "4 pieces", "5 or more pieces")


@dataclass(frozen=True, eq=False)
class Boundaries:
    """Finds where tokens and sentences end."""

    chain: Chain
    tokens: tuple[str, ...]  # the corpus's own, as written
    usual_case: dict[str, str]  # of common pieces, inside a sentence

    def __post_init__(self) -> None:
        self.chain.check(len(LABELS), _VIEWS.values())

    @cached_property
    def _known(self) -> KnownTokens:
        return KnownTokens(_folded(Column.of(self.tokens)).labels)

    @cached_property
    def _joins_across_spaces(self) -> bool:
        return any(len(token.split()) > 1 for token in self.tokens)

    def described(self, pieces: Pieces) -> Corpus:
        """The pieces, with the columns that the features read."""
        return _described(pieces, self._known.matches(pieces), self.usual_case)

    def lattice(self, pieces: Pieces, pins: Pins) -> Lattice:
        """A pin inside a piece is left to the splitter, and so is the difference between no cut and a split."""
        allowed = np.ones((len(pieces), len(LABELS)), bool)
        if not self._joins_across_spaces:
            allowed[pieces.space_after] = KINDS != CutKind.NONE
        for position, kind in pins.items():
            allowed[pieces.stops == position] = (CutKind.NONE if kind == CutKind.SPLIT else kind) == KINDS
        allowed[pieces.offsets[1:] - 1] = KINDS == CutKind.SENTENCE
        text = self.described(pieces)
        return self.chain.lattice(text, np.where(allowed, head_starts(text), -np.inf), _MOVES)


def head_starts(text: Corpus) -> Floats:
    """(pieces, labels): what is added to a label's score for agreeing with the rules."""
    by_verdict = np.outer(list(_FOR_NO_CUT.values()), KINDS == CutKind.NONE)
    return by_verdict[text.columns[_VIEWS["r"]].ids]


def token_spans(pieces: Pieces, kinds: Ints) -> tuple[Ints, Ints]:
    """Where each token starts and stops, from the cut after each piece."""
    closes = kinds != CutKind.NONE
    return pieces.starts[np.roll(closes, 1)], pieces.stops[closes]


def learn_boundaries(pieces: Pieces, kinds: Ints) -> Boundaries:
    """`kinds` has the right cut after each piece."""
    starts, stops = token_spans(pieces, kinds)
    written = spans_of(pieces.text, starts, stops)
    tokens = _folded(written)
    usual_case = _usual_case(pieces.corpus.words, np.roll(kinds == CutKind.SENTENCE, 1))
    text = _described(pieces, _known_elsewhere(pieces, tokens, starts), usual_case)
    opens = np.roll(kinds != CutKind.NONE, 1)
    labels = ((kinds[:, None] == KINDS) & (opens[:, None] == _OPENS)).argmax(axis=1)
    runs = np.append(np.arange(0, len(pieces), _RUN), len(pieces))
    chain = train_chain(text.with_tags(Column(LABELS, labels)), _TEMPLATES, runs, _PASSES, head_starts(text))
    return Boundaries(chain, written.labels, usual_case)


def _folded(tokens: Column) -> Column:
    return tokens.relabelled(" ".join(token.lower().split()) for token in tokens.labels).normalised()


def _known_elsewhere(pieces: Pieces, tokens: Column, starts: Ints) -> Iterable[Matches]:
    """In training, a token is known only if another tenth of the text has it.

    Otherwise every token would be known, and the CRF would never learn to find a new one.
    """
    tenth_at = np.arange(len(pieces.text)) * _FOLDS // len(pieces.text)
    occurs = np.zeros((len(tokens.labels), _FOLDS), bool)
    occurs[tokens.ids, tenth_at[starts]] = True
    elsewhere = occurs.sum(axis=1, keepdims=True) > occurs
    for length, firsts, found in KnownTokens(tokens.labels).matches(pieces):
        kept = elsewhere[found, tenth_at[pieces.starts[firsts]]]
        yield Matches(length, firsts[kept], found[kept])


def _usual_case(pieces: Column, starts_sentence: Bools) -> dict[str, str]:
    """A capital on a word that seldom has one is a sign that a sentence starts."""
    inside = pieces.take(np.flatnonzero(~starts_sentence))
    lower = inside.relabelled(map(str.lower, inside.labels))
    is_lower = np.array([piece.islower() for piece in inside.labels], bool)
    lower_counts = np.bincount(lower.ids, is_lower[inside.ids], len(lower.labels))
    usual = {}
    for piece, total, in_lower in zip(
        lower.labels, lower.counts.tolist(), lower_counts.tolist(), strict=True
    ):
        if total >= _COMMON and piece.islower():
            usual[piece] = "usually lower case" if in_lower > total / 2 else "usually a capital"
    return usual


def _described(pieces: Pieces, matches: Iterable[Matches], usual_case: dict[str, str]) -> Corpus:
    words = pieces.corpus.words
    scripts = [script_of(piece[0]) for piece in words.labels]
    cases = [
        f"{script}, {usual_case.get(piece.lower(), 'rare')}"
        for piece, script in zip(words.labels, scripts, strict=True)
    ]
    columns = {
        "g": Column(("no space", "space"), pieces.space_after.astype(np.int32)),
        "s": _with_spacing(words.relabelled(map(_shape, words.labels)), pieces),
        "k": _with_spacing(words.relabelled(scripts), pieces),
        "u": words.relabelled(cases),
        "r": _by_rules(pieces),
        **_longest_matches(matches, len(pieces)),
    }
    return replace(pieces.corpus, columns={_VIEWS[letter]: column for letter, column in columns.items()})


def _shape(piece: str) -> str:
    if piece.isdecimal():
        return "0" * min(len(piece), 5)
    if not piece[0].isalpha():
        return piece
    if piece.isupper():
        return "XX"[: len(piece)]
    if piece[0].isupper():
        return "Xxxx"[: len(piece)]
    if piece.islower():
        return "xxx"[: len(piece)]
    return script_of(piece[0])


def _with_spacing(column: Column, pieces: Pieces) -> Column:
    labels = tuple(label + space for label in column.labels for space in ("", "␣"))
    return Column(labels, column.ids * 2 + pieces.space_after)


def _by_rules(pieces: Pieces) -> Column:
    """What holds in most corpora, so that a small one need not show every case."""
    verdicts = np.full(len(pieces.text) + 1, _BREAK)
    words = pieces.corpus.words
    is_letter = np.array([piece[0].isalpha() for piece in words.labels], bool)[words.ids]
    verdicts[pieces.stops[is_letter & np.roll(is_letter, -1)]] = _LETTERS
    verdicts[pieces.stops[pieces.space_after]] = _SPACE
    for match in _HELD_TOGETHER.finditer(pieces.text):
        verdicts[match.start() + 1 : match.end()] = _ADDRESS if match["address"] else _HELD
    verdicts[[match.end() for match in _BEFORE_ORDINAL_DOT.finditer(pieces.text)]] = _ORDINAL
    return Column(tuple(_FOR_NO_CUT), verdicts[pieces.stops])


def _longest_matches(matches: Iterable[Matches], size: int) -> dict[str, Column]:
    """For each piece, the longest known token that starts with it, that ends with it, and that runs past it."""
    starting, ending, going_on = np.zeros((3, size), np.int32)
    for length, firsts, _ in matches:
        label = min(length, len(_LENGTHS) - 1)
        starting[firsts] = label
        ending[firsts + length - 1] = label
        for inside in range(length - 1):
            going_on[firsts + inside] = label
    return {"b": Column(_LENGTHS, starting), "e": Column(_LENGTHS, ending), "a": Column(_LENGTHS, going_on)}
