"""What the corpus's words say about the places inside a token: the features of the splitter's CRF."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import offsets_of
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.segmenting.chain import templates_of
from hmmstudio.core.segmenting.spelling import Analysis, words_of

VIEWS = {
    "bias": "bias",
    "c": "lower case",
    "s": "shape",
    "h": "token so far",
    "t": "rest of the token",
    "n": "characters left",
    "z": "token's ending",
    "H": "word so far",
    "T": "rest as a word",
    "A": "rest after a split",
    "V": "rest as a stem",
    "W": "whole token as a stem",
}
TEMPLATES = templates_of(
    """bias@0; c@0; c@1; c@-1 c@0; c@0 c@1; c@1 c@2; c@-1 c@0 c@1; c@0 c@1 c@2; c@-2 c@-1 c@0;
    s@0 s@1; s@-1 s@0 s@1 s@2;
    h@0; h@1; h@2; t@0; t@-1; t@-2; n@0; h@0 n@0; h@0 z@0; h@0 c@1 n@0; h@0 c@2 n@0;
    H@0; T@0; H@0 T@0; h@0 T@0; t@0 H@0; T@0 n@0; T@0 T@1; h@0 T@0 T@1; T@-1 T@0; H@0 n@0; h@0 T@-1;
    c@0 T@0; c@1 H@0; V@0; h@0 V@0; V@0 n@0; W@0 h@0; W@0 T@0; W@0 t@0; A@0; A@0 h@0""",
    VIEWS,
)
_LONGEST_AFFIX = 4
_FAMILIARITY = ("unknown", "known", "common")
_STEMS = ("unknown", "known", "known but for 1 character", "known but for 2 characters")
_LEFT = (*"01234567", "8 or more")


class _Tally:
    """How many different tokens give each string."""

    def __init__(self, words: Mapping[str, list[str]], strings: Callable[[list[str]], Iterable[str]]) -> None:
        self._own = {token: set(strings(own)) for token, own in words.items()}
        self._counts = Counter(chain.from_iterable(self._own.values()))

    def others(self, token: str, strings: list[str]) -> list[int]:
        """Leaves out the token's own strings, so that in training it looks as a new token will."""
        own = self._own.get(token, ())
        return [self._counts.get(string, 0) - (string in own) for string in strings]


def _stems(words: list[str]) -> list[str]:
    return [stem for word in words for stem in (word, word[:-1], word[:-2]) if len(stem) > 2]


class Lexicon:
    """The words of the corpus's tokens, in lower case."""

    def __init__(self, analyses: Mapping[str, Analysis]) -> None:
        words = {token: [word.lower() for word in words_of(each)] for token, each in analyses.items()}
        self._words = _Tally(words, lambda own: own)
        self._later_words = _Tally(words, lambda own: own[1:])
        self._stems = _Tally(words, _stems)

    def described(self, tokens: Sequence[str]) -> Corpus:
        """With a character for each word and a token for each sentence, and the columns that the features read."""
        heads: list[str] = []
        tails: list[str] = []
        counts: dict[str, list[int]] = {letter: [] for letter in "HTAVW"}
        for token in tokens:
            progress.report()
            lower = token.lower()
            own_heads = [lower[:n] for n in range(1, len(token) + 1)]
            own_tails = [lower[n:] for n in range(1, len(token) + 1)]
            whole, *of_tails = self._stem_kinds(token, [lower, *own_tails])
            counts["H"] += self._words.others(token, own_heads)
            counts["T"] += self._words.others(token, own_tails)
            counts["A"] += self._later_words.others(token, own_tails)
            counts["V"] += of_tails
            counts["W"].append(whole)
            heads += own_heads
            tails += own_tails
        lengths = list(map(len, tokens))
        endings = Column.of(token[-2:].lower() for token in tokens)
        columns = {
            "h": _affixes(heads),
            "t": _affixes(tails),
            "n": Column(_LEFT, np.minimum(list(map(len, tails)), len(_LEFT) - 1)),
            "z": Column(endings.labels, np.repeat(endings.ids, lengths)),
            "V": Column(_STEMS, np.array(counts["V"])),
            "W": Column(_STEMS, np.repeat(counts["W"], lengths)),
            **{letter: Column(_FAMILIARITY, np.minimum(counts[letter], 2)) for letter in "HTA"},
        }
        named = {VIEWS[letter]: column for letter, column in columns.items()}
        return Corpus(Column.of("".join(tokens)), offsets_of(lengths), named)

    def _stem_kinds(self, token: str, strings: list[str]) -> list[int]:
        """For each string, its place in `_STEMS`."""
        kinds = [0] * len(strings)
        for dropped in (2, 1, 0):
            counts = self._stems.others(token, [string[: -dropped or None] for string in strings])
            kinds = [dropped + 1 if count else kind for kind, count in zip(kinds, counts, strict=True)]
        return kinds


def _affixes(strings: list[str]) -> Column:
    return Column.of([string if len(string) <= _LONGEST_AFFIX else "(long)" for string in strings])
