"""A corpus as running text, cut as the corpus cuts it. This is the gold standard for a segmenter."""

from collections.abc import Sequence

import numpy as np
import regex

from hmmstudio.core.arrays import offsets_of
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.surface import SurfaceSentence, SurfaceToken
from hmmstudio.core.segmenting.segmentation import Segmentation

# Unicode's line-breaking classes for the scripts that put no spaces between their words.
_UNSPACED = regex.compile(r"[\p{Line_Break=ID}\p{Line_Break=CJ}\p{Line_Break=SA}]")


def word_gap(corpus: Corpus) -> str:
    """What stands between two of its words in running text: a space, or in some scripts nothing."""
    letters = "".join(filter(str.isalpha, "".join(corpus.words.labels)))
    if len(_UNSPACED.findall(letters)) > len(letters) / 2:
        return ""
    return " "


def running_text(
    corpus: Corpus, recorded: Sequence[SurfaceSentence | None] = (), gap: str = " "
) -> Segmentation:
    """`recorded` is the corpus's `surface`. A sentence that has none is its words, joined by `gap`."""
    pieces: list[str] = []
    length = 0
    separator = ""
    tokens: list[SurfaceToken] = []
    sentence_starts = []
    sizes = []
    starts_paragraph = []
    for words, sentence in zip(corpus.sentences(), recorded or [None] * len(corpus), strict=True):
        sentence = sentence or joined_sentence(words, gap)
        if pieces and sentence.starts_paragraph:
            separator = "\n\n"
        starts_paragraph.append(sentence.starts_paragraph)
        pieces += [separator, sentence.text]
        sentence_starts.append(length + len(separator))
        length += len(separator) + len(sentence.text)
        tokens += sentence.tokens
        sizes.append(len(sentence.tokens))
        separator = ""
        if sentence.space_after:
            separator = " "
    shifts = np.repeat(np.array(sentence_starts, np.int64), sizes)
    return Segmentation(
        "".join(pieces),
        shifts + np.array([token.start for token in tokens], np.int64),
        shifts + np.array([token.stop for token in tokens], np.int64),
        corpus.words,
        offsets_of([len(token.words) for token in tokens]),
        offsets_of(sizes),
        np.array(starts_paragraph, bool),
    )


def joined_sentence(words: list[str], gap: str) -> SurfaceSentence:
    """For a sentence whose text is not recorded."""
    tokens = []
    start = 0
    for word in words:
        tokens.append(SurfaceToken(start, start + len(word), (word,)))
        start += len(word) + len(gap)
    return SurfaceSentence(gap.join(words), tuple(tokens), False, False, space_after=bool(gap))
