"""What it costs to spell out a word that a language model does not know."""

import math
import sys
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hmmstudio.core.arrays import Floats, log, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.chain import Chain, ChainOptions
from hmmstudio.core.models.vocabulary import Vocabulary

_NEW_LETTER_BITS = math.log2(sys.maxunicode + 1)  # a letter that no known word has may be any character


def _as_letters(words: Sequence[str]) -> Corpus:
    return Corpus.from_sentences(map(list, words))


@lru_cache(maxsize=2)
def _letter_chain(words: tuple[str, ...]) -> Chain:
    """Each word counts once, since new words look more like rare ones than like common ones."""
    return Chain(_as_letters(words), ChainOptions(order=3, smoothing="interpolation"))


def spelling_bits(vocabulary: Vocabulary, words: Sequence[str]) -> Floats:
    """Per word, −log₂ P(its letters, then its end), by a trigram chain of the known words' letters.

    A known word costs nothing here.
    """
    bits = np.zeros(len(words))
    unknown = [place for place, word in enumerate(words) if word and word not in vocabulary.index]
    if not unknown:
        return bits
    chain = _letter_chain(vocabulary.words)
    letters = _as_letters([words[place] for place in unknown])
    contexts, outcomes = chain.events(letters)
    costs = -log(chain.probabilities(contexts, outcomes)) / math.log(2)
    costs[outcomes > chain.boundary] += _NEW_LETTER_BITS
    word_of_event = np.repeat(np.arange(len(letters)), np.diff(letters.offsets) + 1)
    bits[unknown] = sums_by(word_of_event, costs)
    return bits
