"""Segments a text of any length a part at a time, so that memory stays constant."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.errors import FileError
from hmmstudio.core.segmenting.passages import code_points, find_passages
from hmmstudio.core.segmenting.segmentation import Segmentation
from hmmstudio.core.segmenting.segmenter import Segmenter

LONGEST_PART = 1 << 18  # characters of one line or paragraph, before it is cut short
_LOOKAHEAD = 200  # a cut this near the end of what has been read is made again, with what follows
_PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True)
class Part:
    """Some whole sentences. The parts' texts, joined, are the whole text."""

    cut: Segmentation
    first_line: int
    is_cut_short: bool  # its last line goes on in the next part

    def lines(self) -> Ints:
        """(words,): each word's line, counted from 1 at the start of the part."""
        breaks = np.flatnonzero(code_points(self.cut.text) == ord("\n"))
        return np.repeat(np.searchsorted(breaks, self.cut.starts) + 1, np.diff(self.cut.word_offsets))


def pieces_of(text: str) -> Iterator[str]:
    """A text that is all at hand, for `in_parts`."""
    return (text[start : start + LONGEST_PART] for start in range(0, len(text), LONGEST_PART))


def in_parts(pieces: Iterable[str], segmenter: Segmenter, wrapped: bool, name: str) -> Iterator[Part]:
    """The pieces may end anywhere. `wrapped` is as for `Segmenter.segment`, and `name` is for errors."""
    line = 1
    gap = _PARAGRAPH_BREAK  # the white space since the last token
    for cut, is_cut_short in _segmented(pieces, segmenter, wrapped):
        if is_cut_short and not cut.text:
            raise FileError(name, f"a token may have at most {LONGEST_PART:,} characters", line)
        if len(cut):
            starts_paragraph = cut.starts_paragraph.copy()
            starts_paragraph[0] = _ends_paragraph(gap + cut.text[: cut.starts[0]])
            cut = replace(cut, starts_paragraph=starts_paragraph)
            gap = cut.text[cut.stops[-1] :]
        else:
            gap = (gap + cut.text)[:LONGEST_PART]
        yield Part(cut, line, is_cut_short)
        line += cut.text.count("\n")


def _ends_paragraph(gap: str) -> bool:
    return bool(find_passages(gap, wrapped=True).paragraphs[-1])


def _segmented(
    pieces: Iterable[str], segmenter: Segmenter, wrapped: bool
) -> Iterator[tuple[Segmentation, bool]]:
    """Each part, and whether it is cut short."""
    ending = "\n"
    if wrapped:
        ending = _PARAGRAPH_BREAK
    pending = ""
    for piece in pieces:
        done, found, pending = (pending + piece).rpartition(ending)
        if found:
            yield segmenter.segment(done + found, wrapped=wrapped), False
        while len(pending) > LONGEST_PART:
            settled = _settled(segmenter.segment(pending[:LONGEST_PART], wrapped=wrapped))
            yield settled, True
            pending = pending[len(settled.text) :]
    if pending:
        yield segmenter.segment(pending, wrapped=wrapped), False


def _settled(cut: Segmentation) -> Segmentation:
    """All but the last sentences, which may go on. A sentence that fills the whole text has to end somewhere."""
    if not len(cut):
        return cut
    token = max(int(np.searchsorted(cut.starts, len(cut.text) - _LOOKAHEAD)) - 1, 0)
    sentence = int(np.searchsorted(cut.sentence_offsets, token, side="right")) - 1
    if sentence > 0:
        token = int(cut.sentence_offsets[sentence])
    elif token > 0:
        sentence = 1
    elif cut.stops[0] < len(cut.text) and cut.starts[0] == 0:
        token = 1
        sentence = 1
    return Segmentation(
        cut.text[: np.append(cut.starts, len(cut.text))[token]],
        cut.starts[:token],
        cut.stops[:token],
        cut.words.take(slice(cut.word_offsets[token])),
        cut.word_offsets[: token + 1],
        np.append(cut.sentence_offsets[:sentence], token),
        cut.starts_paragraph[:sentence],
    )
