"""What a partly tagged corpus has to teach. A token that is not tagged yet is never counted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Ints, SparseRows
from hmmstudio.core.corpus.corpus import UNTAGGED, Corpus
from hmmstudio.core.errors import StudioError

NOT_GIVEN = -1  # in place of a tag's id


@dataclass(frozen=True, eq=False)
class Labels:
    """The K tags that were given, and where. Id K is the sentence boundary."""

    corpus: Corpus  # as it was given
    text: Corpus  # the sentences that have at least one tag, whole
    tagged: Corpus  # their tagged tokens alone: for counting words, but not neighbours
    ids: Ints  # (text.tokens,): each token's tag, or NOT_GIVEN

    @classmethod
    def of(cls, corpus: Corpus) -> "Labels":
        """Raises StudioError if no token has a tag."""
        if UNTAGGED not in corpus.tags.labels:
            return cls(corpus, corpus, corpus, corpus.tags.ids)
        if not corpus.labelled_tokens:
            raise StudioError(f"{corpus.name} has no tags yet. Tag at least one word, and train again.")
        text = corpus.labelled_sentences()
        positions = np.flatnonzero(text.is_labelled)
        tagged = replace(
            text,
            words=text.words.take(positions),
            offsets=np.searchsorted(positions, text.offsets),
            columns={name: column.take(positions) for name, column in text.columns.items()},
            lines=None,
            as_read={},
        )
        ids = np.full(text.tokens, NOT_GIVEN, np.int32)
        ids[positions] = tagged.tags.ids
        return cls(corpus, text, tagged, ids)

    @property
    def tags(self) -> tuple[str, ...]:
        """Their names, by id."""
        return self.tagged.tags.labels

    @cached_property
    def positions(self) -> Ints:
        """Where the tokens of `tagged` stand in `text`."""
        return np.flatnonzero(self.ids != NOT_GIVEN)

    @cached_property
    def previous(self) -> Ints:
        """(text.tokens,): the tag before each token, the boundary, or NOT_GIVEN."""
        return self.text.previous(self.ids, len(self.tags))

    @cached_property
    def following(self) -> Ints:
        """(text.tokens,): the tag after each token, the boundary, or NOT_GIVEN."""
        return self.text.following(self.ids, len(self.tags))

    def runs(self, reach: int) -> Ints:
        """Offsets that cut `text` between sentences, and where the nearest tag gets more than `reach` words away."""
        if len(self.positions) == self.text.tokens:
            return self.text.offsets
        near = self.ids != NOT_GIVEN
        for _ in range(reach):
            near = near | self.text.previous(near, False) | self.text.following(near, False)
        return np.union1d(self.text.offsets, np.flatnonzero(np.diff(near)) + 1)

    @cached_property
    def steps(self) -> tuple[Ints, Ints, Ints]:
        """The tags h, i and j of every step h, i → j: into each token, and then into each sentence's end."""
        boundary = len(self.tags)
        offsets = self.text.offsets
        last = offsets[1:][np.diff(offsets) > 0] - 1
        history = np.append(self.text.previous(self.previous, boundary), self.previous[last])
        previous = np.append(self.previous, self.ids[last])
        return history, previous, np.append(self.ids, np.full(len(last), boundary, np.int32))


def count_given(rows: Ints, columns: Ints, shape: tuple[int, int]) -> SparseRows:
    """How often each (row, column) occurs, without the pairs in which either is NOT_GIVEN."""
    given = (rows != NOT_GIVEN) & (columns != NOT_GIVEN)
    if given.all():
        return SparseRows.count(rows, columns, shape)
    return SparseRows.count(rows[given], columns[given], shape)
