"""The running text of a corpus, with the right cuts: what a segmenter learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, pairwise

import numpy as np

from hmmstudio.core.arrays import Ints, offsets_of
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.surface import SurfaceSentence, surface
from hmmstudio.core.corpus.tokeniser import is_final
from hmmstudio.core.segmenting.passages import Passages
from hmmstudio.core.segmenting.recorded import joined_sentence, word_gap

Paragraph = list[SurfaceSentence]
_SENTENCES_RUN_TOGETHER = 12
_ONE_BARE_END_IN = 10


def paragraphs_of(corpus: Corpus) -> list[Paragraph]:
    """None at all, if the corpus does not tell how its text was written."""
    sentences = [each for each in surface(corpus) if each is not None and _is_sound(each)]
    if not any(map(_shows_spacing, sentences)):
        sentences = []
        if word_gap(corpus) == "":
            sentences = [joined_sentence(words, "") for words in corpus.sentences()]
            sentences = list(filter(_is_sound, sentences))
    starts = [n for n, sentence in enumerate(sentences) if sentence.starts_paragraph or n == 0]
    # A few huge paragraphs seldom show how a text ends, and paragraphs of one sentence show no other end.
    if not max(len(sentences) / 100, 10) < len(starts) < 0.8 * len(sentences):
        starts = list(range(0, len(sentences), _SENTENCES_RUN_TOGETHER))
    return [sentences[start:stop] for start, stop in pairwise([*starts, len(sentences)])]


def _is_sound(sentence: SurfaceSentence) -> bool:
    forms = [sentence.text[token.start : token.stop] for token in sentence.tokens]
    return bool(forms) and all(form and form == form.strip() for form in forms)


def _shows_spacing(sentence: SurfaceSentence) -> bool:
    """Some corpora give as their text only the tokens, with a space after every one."""
    return any(token.stop == following.start for token, following in pairwise(sentence.tokens))


def with_bare_ends(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Real text has sentences with no full stop. If the corpus shows few, some lose theirs before a capital."""
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
    if sum(sentence.text[-1].isalnum() for sentence in sentences) * _ONE_BARE_END_IN > len(sentences):
        return paragraphs
    turns = cycle([False] * (_ONE_BARE_END_IN - 1) + [True])
    changed = [list(paragraph) for paragraph in paragraphs]
    for paragraph in changed:
        for n, following in enumerate(paragraph[1:]):
            if following.text[0].isupper() and next(turns):
                paragraph[n] = _bare(paragraph[n])
    return changed


def _bare(sentence: SurfaceSentence) -> SurfaceSentence:
    *tokens, last = sentence.tokens
    is_full_stop = last.stop - last.start == 1 and is_final(sentence.text[last.start])
    if not (tokens and is_full_stop and _gap_after(sentence)):
        return sentence
    return replace(sentence, text=sentence.text[: tokens[-1].stop], tokens=tuple(tokens))


@dataclass(frozen=True, eq=False)
class Examples:
    """One text, in which token n is `text[starts[n]:stops[n]]` and has `words[n]`."""

    text: str
    passages: Passages
    starts: Ints
    stops: Ints
    words: list[tuple[str, ...]]
    sentence_stops: Ints  # the character at which each sentence ends

    @classmethod
    def of(cls, paragraphs: Sequence[Paragraph]) -> "Examples":
        """With a blank line after each paragraph."""
        sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        texts = []
        for paragraph in paragraphs:
            texts += [sentence.text + _gap_after(sentence) for sentence in paragraph]
            texts[-1] += "\n\n"
        origins = offsets_of(list(map(len, texts)))
        tokens = [token for sentence in sentences for token in sentence.tokens]
        sizes = [len(sentence.tokens) for sentence in sentences]
        shifts = np.repeat(origins[:-1], sizes)
        stops = np.array([token.stop for token in tokens]) + shifts
        paragraph_starts = origins[offsets_of(list(map(len, paragraphs)))[:-1]]
        return cls(
            "".join(texts),
            Passages(paragraph_starts, np.arange(len(paragraphs))),
            np.array([token.start for token in tokens]) + shifts,
            stops,
            [token.words for token in tokens],
            stops[np.cumsum(sizes) - 1],
        )

    def tokens(self) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """Each one's start, stop and words."""
        return zip(self.starts.tolist(), self.stops.tolist(), self.words, strict=True)


def _gap_after(sentence: SurfaceSentence) -> str:
    """Corpora seldom record it. In a script without spaces, none follows final punctuation."""
    has_few_spaces = sentence.text.count(" ") < (len(sentence.tokens) - 1) // 4
    if not sentence.space_after or (has_few_spaces and is_final(sentence.text[-1])):
        return ""
    return " "
