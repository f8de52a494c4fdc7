"""The word vectors that go with a training corpus. They are kept, so that new labels do not mean new vectors."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

import numpy as np

from hmmstudio.core.arrays import offsets_of
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.vectors import WordVectors

FEWEST_RAW_WORDS = 1000
RAW_WORDS_PER_LABEL = 1  # with fewer, the labels already say what the vectors would


@dataclass(frozen=True)
class _Texts:
    """Equal to any others that have the same words, whatever their tags."""

    digest: bytes
    corpora: Sequence[Corpus] = field(compare=False)

    @classmethod
    def of(cls, corpora: Sequence[Corpus]) -> "_Texts":
        digest = hashlib.sha1(usedforsecurity=False)
        for corpus in corpora:
            digest.update("\0".join(corpus.words.labels).encode(errors="replace"))
            digest.update(corpus.words.ids.data)
            digest.update(corpus.offsets.data)
        return cls(digest.digest(), corpora)

    def joined(self) -> Corpus:
        firsts = offsets_of([len(corpus.words.labels) for corpus in self.corpora])
        ids = [corpus.words.ids + first for corpus, first in zip(self.corpora, firsts, strict=False)]
        labels = tuple(chain.from_iterable(corpus.words.labels for corpus in self.corpora))
        words = Column(labels, np.concatenate(ids)).relabelled(labels).take(slice(None))
        return Corpus(words, offsets_of(np.concatenate([np.diff(each.offsets) for each in self.corpora])))


def vectors_for(corpus: Corpus, raw_text: Sequence[Corpus]) -> WordVectors | None:
    """From the words of the corpus and of the raw text; None if too few of them are untagged to help."""
    labels = int(corpus.is_labelled.sum())
    raw_words = corpus.tokens - labels + sum(text.tokens for text in raw_text)
    if raw_words < max(FEWEST_RAW_WORDS, RAW_WORDS_PER_LABEL * labels):
        return None
    return _vectors_of(_Texts.of([corpus, *raw_text]))


@lru_cache(maxsize=2)
def _vectors_of(texts: _Texts) -> WordVectors:
    from hmmstudio.core.features.raw_text import learn_vectors  # it imports scipy

    return learn_vectors(texts.joined())
