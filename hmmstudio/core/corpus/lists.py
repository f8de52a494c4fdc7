"""Python's own lists as a corpus: sentences of (word, tag), of words, or of symbols such as numbers."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError

Symbol = str | int
Sentences = Corpus | Iterable[Sequence[tuple[Symbol, str | None]]] | Iterable[Sequence[Symbol]] | np.ndarray

_EXPECTED = 'a corpus, or a list of sentences such as [[("cats", "NOUN"), ("sleep", "VERB")]] or [[3, 1, 3]]'


def as_corpus(value: object, argument: str = "corpus") -> Corpus:
    """`argument` names the value in an error."""
    if isinstance(value, Corpus):
        return value
    if isinstance(value, str | os.PathLike):
        raise StudioError(
            f"{argument} must be {_EXPECTED}. To read a file, use read_corpus({str(value)!r:.80})."
        )
    if not isinstance(value, Iterable) or hasattr(value, "keys"):
        raise StudioError(f"{argument} must be {_EXPECTED}, not a {type(value).__name__}.")
    sentences = [_tokens(sentence, argument) for sentence in value]
    first = next((sentence[0] for sentence in sentences if sentence), "")
    if isinstance(first, tuple | list):
        return _tagged(sentences, argument)
    corpus = Corpus.from_sentences(sentences)
    if isinstance(first, Integral) and all(word.isdecimal() for word in corpus.words.labels):
        return replace(corpus, words=_in_numerical_order(corpus.words))
    return corpus


def _tokens(sentence: object, argument: str) -> list[Any]:
    if isinstance(sentence, np.ndarray) and sentence.shape[1:] in ((), (1,)):
        return sentence.ravel().tolist()  # hmmlearn keeps a sequence as a column
    if isinstance(sentence, str) or not isinstance(sentence, Iterable):
        raise StudioError(
            f"{argument} must be {_EXPECTED}, but it has {sentence!r:.40} where a sentence should be. "
            "A sentence is a list of words; for one sentence, write [sentence]."
        )
    return list(sentence)


def _tagged(sentences: list[list[Any]], argument: str) -> Corpus:
    for number, sentence in enumerate(sentences):
        for token in sentence:
            if not isinstance(token, tuple | list) or len(token) != 2:
                raise StudioError(f"{argument}[{number}] has {token!r:.60} where a (word, tag) should be.")
    words = [[word for word, _ in sentence] for sentence in sentences]
    corpus = Corpus.from_sentences(words, [[tag for _, tag in sentence] for sentence in sentences])
    if corpus.labelled_tokens:
        return corpus
    return Corpus.from_sentences(words)


def _in_numerical_order(symbols: Column) -> Column:
    """So that symbol n is column n of a learned B, as in other libraries."""
    ordered = Column(tuple(sorted(symbols.labels, key=int)), symbols.ids)
    return Column(ordered.labels, symbols.ids_in(ordered.index)[symbols.ids])
