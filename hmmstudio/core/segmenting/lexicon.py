"""What the corpus's words say about the places inside a token: the features of the splitter's CRF."""

from collections.abc import Mapping, Sequence

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.segmenting.chain import templates_of
from hmmstudio.core.segmenting.spelling import Analysis, words_of
from hmmstudio.core.segmenting.substrings import Substrings, Tally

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
    "A": "rest seen",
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
LONG_AFFIX = "(long)"  # stands for any longer one
_FAMILIARITY = ("unknown", "known", "common")
_PLACES = ("nowhere", "after a split", "alone", "alone and after a split")
_STEMS = (
    "unknown",
    "known",
    "known less 1 character",
    "known less 0 or 1",
    "known less 2 characters",
    "known less 0 or 2",
    "known less 1 or 2",
    "known less 0, 1 or 2",
)
_LEFT = (*"01234567", "8 or more")
_SHORTEST_STEM = 3


class Lexicon:
    """The corpus's tokens, their words, and the stems of those: a word less up to two characters."""

    def __init__(self, analyses: Mapping[str, Analysis]) -> None:
        self._numbers = {token: number for number, token in enumerate(analyses)}
        tokens = Substrings(list(analyses))
        self._tokens = Tally(tokens.hashes(tokens.offsets[:-1], tokens.offsets[1:]), np.arange(len(analyses)))
        by_token = list(map(words_of, analyses.values()))
        words = Substrings([word for own in by_token for word in own])
        owners = np.repeat(np.arange(len(analyses)), list(map(len, by_token)))
        starts = words.offsets[:-1]
        whole = words.hashes(starts, words.offsets[1:])
        is_later = np.diff(owners, prepend=-1) == 0
        self._words = Tally(whole, owners)
        self._later_words = Tally(whole[is_later], owners[is_later])
        stops = words.offsets[1:] - np.arange(3)[:, None]  # (3, words)
        dropped, chosen = np.nonzero(stops - starts >= _SHORTEST_STEM)
        self._stems = Tally(words.hashes(starts[chosen], stops[dropped, chosen]), owners[chosen])

    def described(self, tokens: Sequence[str], training: bool = False) -> Corpus:
        """With a character for each word and a token for each sentence, and the columns that the features read.

        In `training`, a token's own words do not count as known, so that it looks as a new token will.
        """
        parts = Substrings(tokens)
        lengths = np.diff(parts.offsets)
        starts = np.repeat(parts.offsets[:-1], lengths)
        stops = np.repeat(parts.offsets[1:], lengths)
        cuts = np.arange(len(starts)) + 1
        numbers = None
        owners = None
        if training:
            numbers = np.array([self._numbers[token] for token in tokens])
            owners = np.repeat(numbers, lengths)
        whole = self._as_stems(parts, parts.offsets[:-1], parts.offsets[1:], numbers)
        endings = _affixes(parts, np.maximum(parts.offsets[1:] - 2, parts.offsets[:-1]), parts.offsets[1:])
        tails = parts.hashes(cuts, stops)
        places = (self._later_words.counts(tails, owners) > 0) + 2 * (self._tokens.counts(tails) > 0)
        columns = {
            "h": _affixes(parts, starts, cuts),
            "t": _affixes(parts, cuts, stops),
            "z": Column(endings.labels, np.repeat(endings.ids, lengths)),
            "n": Column(_LEFT, np.minimum(stops - cuts, len(_LEFT) - 1)),
            "H": Column(_FAMILIARITY, np.minimum(self._words.counts(parts.hashes(starts, cuts), owners), 2)),
            "T": Column(_FAMILIARITY, np.minimum(self._words.counts(tails, owners), 2)),
            "A": Column(_PLACES, places),
            "V": self._as_stems(parts, cuts, stops, owners),
            "W": Column(_STEMS, np.repeat(whole.ids, lengths)),
        }
        named = {VIEWS[letter]: column for letter, column in columns.items()}
        return Corpus(Column.of("".join(tokens)), parts.offsets, named)

    def _as_stems(self, parts: Substrings, starts: Ints, stops: Ints, owners: Ints | None) -> Column:
        kinds = np.zeros(len(starts), np.int32)
        for dropped in range(3):
            kinds += (self._stems.counts(parts.hashes(starts, stops - dropped), owners) > 0) * 2**dropped
        return Column(_STEMS, kinds)


def _affixes(parts: Substrings, starts: Ints, stops: Ints) -> Column:
    short = np.flatnonzero(stops - starts <= _LONGEST_AFFIX)
    _, firsts, ids = np.unique(
        parts.hashes(starts[short], stops[short]), return_index=True, return_inverse=True
    )
    spans = zip(starts[short[firsts]].tolist(), stops[short[firsts]].tolist(), strict=True)
    labels = (*[parts.text[start:stop] for start, stop in spans], LONG_AFFIX)
    every_id = np.full(len(starts), len(firsts))
    every_id[short] = ids
    return Column(labels, every_id)
