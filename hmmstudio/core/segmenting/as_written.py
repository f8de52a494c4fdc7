"""Gives words the user's own characters back: a tagger reads `n't`, where the text has `n’t`."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.segmenting.segmentation import Segmentation

_BREAKING_SPACE = re.compile(r"\s{2,}|[\t-\r\x1c-\x1f\x85\u2028\u2029]")
_APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")


def on_one_line(text: str) -> str:
    """A tab, a line break or a run of white space becomes one space."""
    if text.isprintable() and "  " not in text:  # as is usual, and much quicker to see
        return text
    return _BREAKING_SPACE.sub(" ", text)


def written_sentences(cut: Segmentation) -> list[str]:
    """Each sentence's characters, on one line."""
    starts = cut.starts[cut.sentence_offsets[:-1]].tolist()
    stops = cut.stops[cut.sentence_offsets[1:] - 1].tolist()
    return [on_one_line(cut.text[start:stop]) for start, stop in zip(starts, stops, strict=True)]


def written_forms(cut: Segmentation) -> list[str]:
    """Each token's characters, on one line."""
    forms = cut.forms()
    together = "|".join(forms)
    if on_one_line(together) == together:
        return forms
    return list(map(on_one_line, forms))


def written_words(cut: Segmentation, forms: list[str]) -> list[str]:
    """Each word, from the `written_forms`. Only words that the text does not spell out keep the corpus's spelling."""
    read = cut.words.values()
    tokens = np.flatnonzero(np.diff(cut.word_offsets) > 1)
    firsts = cut.word_offsets[tokens].tolist()
    stops = cut.word_offsets[tokens + 1].tolist()
    words: list[str] = []
    done = 0
    for token, first, stop in zip(tokens.tolist(), firsts, stops, strict=True):
        words += forms[done:token]
        words += _parts(forms[token], tuple(read[first:stop]))
        done = token + 1
    return words + forms[done:]


def as_written(cut: Segmentation) -> Segmentation:
    """The same cuts, with the `written_words`."""
    return replace(cut, words=Column.of(written_words(cut, written_forms(cut))))


def _parts(form: str, words: tuple[str, ...]) -> tuple[str, ...]:
    """`don’t` is `do` and `n’t`, but no parts of `im` are `in` and `dem`."""
    spelled = "".join(words)
    if spelled == form or _folded(spelled) != _folded(form):
        return words
    parts = []
    start = 0
    for word in words:
        stop = start + 1
        while stop < len(form) and len(_folded(form[start:stop])) < len(_folded(word)):
            stop += 1
        parts.append(form[start:stop])
        start = stop
    if not all(parts):
        return words
    return tuple(parts)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFD", text).translate(_APOSTROPHES)
