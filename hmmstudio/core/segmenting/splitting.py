"""The second step of a learned segmenter: the words inside a token.

A token that the corpus has is split as it most often is there. For any other, a CRF tags each character.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.lattice.inference import best_paths
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.segmenting.chain import Chain, train_chain
from hmmstudio.core.segmenting.lexicon import TEMPLATES, VIEWS, Lexicon
from hmmstudio.core.segmenting.pieces import is_mark
from hmmstudio.core.segmenting.spelling import Analysis, Join, Spellings, joins_of, unsplit

LABELS = tuple(join.label for join in Join)
KINDS = np.array([join.kind for join in Join])
_LONGEST_SPLIT = 40  # characters
_FEWEST_SPLIT_TOKENS = 20  # fewer are a closed list, not a pattern
_PASSES = 4


@dataclass(frozen=True, eq=False)
class Splitter:
    """`seen` counts the analyses of each token of the corpus. There is no `chain` if few of them are split."""

    seen: Mapping[str, Mapping[Analysis, int]]
    chain: Chain | None

    def __post_init__(self) -> None:
        if self.chain is not None:
            self.chain.check(len(LABELS), VIEWS.values())

    @cached_property
    def usual(self) -> dict[str, Analysis]:
        """Each token's most frequent analysis."""
        return {token: max(counts, key=counts.__getitem__) for token, counts in self.seen.items()}

    @cached_property
    def spellings(self) -> Spellings:
        """How the words of split tokens differ from what is written."""
        return Spellings(self.usual)

    @cached_property
    def lexicon(self) -> Lexicon:
        """For the CRF's features."""
        return Lexicon(self.usual)

    def seen_as(self, token: str) -> str | None:
        """The token, or the same in lower case, if the corpus has it."""
        if token in self.seen:
            return token
        lower = token.lower()
        if lower in self.seen and len(lower) == len(token):
            return lower
        return None

    def weighs(self, token: str) -> bool:
        """Whether the CRF decides this token's words."""
        return self.chain is not None and self.seen_as(token) is None and _can_split(token)

    def lattice(self, tokens: Sequence[str]) -> Lattice:
        """With a position for each character, for tokens that it `weighs`."""
        assert self.chain is not None
        text = self.lexicon.described(tokens)
        before_mark = np.roll(np.array(list(map(is_mark, text.words.labels)))[text.words.ids], -1)
        given = np.zeros((text.tokens, len(LABELS)))
        given[before_mark, 1:] = -np.inf
        given[text.offsets[1:] - 1, 1:] = -np.inf
        return self.chain.lattice(text, given)

    def analyses(self, tokens: Sequence[str]) -> list[Analysis]:
        """One for each token."""
        new = [token for token in tokens if token not in self.seen and self.weighs(token)]
        found = dict(zip(new, self._by_chain(new), strict=True))
        return [self.usual.get(token) or found.get(token) or self._like_lower_case(token) for token in tokens]

    def _by_chain(self, tokens: Sequence[str]) -> list[Analysis]:
        if not tokens:
            return []
        lattice = self.lattice(tokens)
        path, _ = best_paths(lattice)
        joins = path.tolist()
        spans = zip(tokens, pairwise(lattice.offsets.tolist()), strict=True)
        return [self.spellings.analysis(token, joins[start:stop]) for token, (start, stop) in spans]

    def _like_lower_case(self, token: str) -> Analysis:
        form = self.seen_as(token)
        if form is None or self.usual[form] == unsplit(form):
            return unsplit(token)
        return self.spellings.analysis(token, joins_of(form, self.usual[form]))


def _can_split(token: str) -> bool:
    return 1 < len(token) <= _LONGEST_SPLIT and len(token.split()) == 1


def learn_splitter(seen: Mapping[str, Mapping[Analysis, int]]) -> Splitter:
    """Each distinct token is one example, as new tokens are more like rare ones than like common ones."""
    by_counts = Splitter(seen, None)
    tokens = list(filter(_can_split, seen))
    if sum(by_counts.usual[token] != unsplit(token) for token in tokens) < _FEWEST_SPLIT_TOKENS:
        return by_counts
    joins = [join for token in tokens for join in joins_of(token, by_counts.usual[token])]
    text = by_counts.lexicon.described(tokens, training=True).with_tags(Column(LABELS, np.array(joins)))
    no_head_start = np.zeros((text.tokens, len(LABELS)))
    return Splitter(seen, train_chain(text, TEMPLATES, text.offsets, _PASSES, no_head_start))
