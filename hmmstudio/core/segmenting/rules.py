"""Segmenting by the tokeniser's rules, for a model that has learned no segmenter."""

from functools import partial
from itertools import chain, pairwise

import numpy as np
import regex

from hmmstudio.core import progress
from hmmstudio.core.arrays import offsets_of
from hmmstudio.core.corpus.column import Column, normalised
from hmmstudio.core.corpus.tokeniser import SizedToken, Tokeniser, sentence_ends
from hmmstudio.core.explanation import Explanation, Term
from hmmstudio.core.segmenting.cuts import PINNED, Cut, CutKind, in_context
from hmmstudio.core.segmenting.passages import code_points, is_space
from hmmstudio.core.segmenting.segmentation import Segmentation, Token
from hmmstudio.core.segmenting.segmenter import Request, Segmenter

_RUN = regex.compile(r"\w+|\S")
_BY_RULE = "This model has learned no segmenter. It cuts by rules, and by the words of its corpus."
_REASONS = {
    CutKind.NONE: "The two sides make one word of the corpus, or a number, an address or an abbreviation.",
    CutKind.SPLIT: "The corpus splits this token into several words.",
    CutKind.TOKEN: "A token ends at a space, beside punctuation, and where the corpus's own words do.",
    CutKind.SENTENCE: "A sentence ends with its paragraph or line, and after final punctuation unless a "
    "lower-case word follows.",
}


class RuleSegmenter(Segmenter):
    """Cuts tokens as the `tokeniser` does, and sentences at final punctuation."""

    def __init__(self, tokeniser: Tokeniser) -> None:
        self._tokeniser = tokeniser

    def words(self, text: str) -> list[str]:
        """The words of a text that is taken as one sentence."""
        return self._tokeniser(text)

    def _segment(self, request: Request) -> Segmentation:
        cut = self._by_rules(request)
        if request.pins:
            return _with_pins(cut, request)
        return cut

    def _by_rules(self, request: Request) -> Segmentation:
        text = request.text
        tokens: list[SizedToken] = []
        sentence_offsets = [0]
        for start, stop in pairwise([*request.passages.starts.tolist(), len(text)]):
            progress.report()
            found = self._tokeniser.tokens(text[start:stop])
            ends = sentence_ends([token.words[0] for token in found])
            sentence_offsets += [len(tokens) + end for end in ends]
            tokens += found
        if request.one_sentence:
            del sentence_offsets[1:-1]
        visible = np.flatnonzero(~is_space(code_points(text)))
        edges = offsets_of([token.size for token in tokens])
        starts = visible[edges[:-1]]
        words = [token.words for token in tokens]
        return Segmentation(
            text,
            starts,
            visible[edges[1:] - 1] + 1,
            Column.of(chain.from_iterable(words)),
            offsets_of(list(map(len, words))),
            np.array(sentence_offsets),
            request.passages.paragraph_starts(starts[sentence_offsets[:-1]]),
        )

    def _cuts(self, request: Request) -> list[Cut]:
        text = request.text
        kinds = {run.end(): CutKind.NONE for run in _RUN.finditer(text) if not run[0].isspace()}
        kinds |= _kinds(self._by_rules(request))
        kinds |= request.pins
        cuts = []
        for position, kind in sorted(kinds.items())[:-1]:
            pinned = position in request.pins
            cuts.append(Cut(position, kind, {}, partial(_explain, text, position, kind, pinned), pinned))
        return cuts


def _kinds(cut: Segmentation) -> dict[int, CutKind]:
    """By position. A split is put where the words before it would end, if they were spelled as written."""
    kinds = {}
    for start, stop, words in map(cut.token, range(len(cut.starts))):
        for length in np.cumsum(list(map(len, words[:-1]))).tolist():
            kinds[max(min(start + length, stop - 1), start + 1)] = CutKind.SPLIT
        kinds[stop] = CutKind.TOKEN
    for stop in cut.stops[cut.sentence_offsets[1:] - 1].tolist():
        kinds[stop] = CutKind.SENTENCE
    return kinds


def _with_pins(cut: Segmentation, request: Request) -> Segmentation:
    """A token that a pin has changed is read just as it is written."""
    text = cut.text
    ruled = _kinds(cut)
    moved = [position for position, kind in request.pins.items() if kind != ruled.get(position, CutKind.NONE)]
    before = {(token.start, token.stop): token for token in map(cut.token, range(len(cut.starts)))}
    tokens: list[Token] = []
    sentence_offsets = [0]
    edges = [int(cut.starts[0])]
    for position, kind in sorted({**ruled, **request.pins}.items()):
        if kind != CutKind.NONE:
            edges.append(position)
        if kind >= CutKind.TOKEN:
            token = before.get((edges[0], position))
            if token is None or any(token.start < place < token.stop for place in moved):
                words = tuple(" ".join(normalised(text[a:b]).split()) for a, b in pairwise(edges))
                token = Token(edges[0], position, words)
            tokens.append(token)
            edges = [len(text) - len(text[position:].lstrip())]
        if kind == CutKind.SENTENCE:
            sentence_offsets.append(len(tokens))
    starts = np.array([token.start for token in tokens])
    return Segmentation(
        text,
        starts,
        np.array([token.stop for token in tokens]),
        Column.of(word for token in tokens for word in token.words),
        offsets_of([len(token.words) for token in tokens]),
        np.array(sentence_offsets),
        request.passages.paragraph_starts(starts[sentence_offsets[:-1]]),
    )


def _explain(text: str, position: int, kind: CutKind, pinned: bool) -> Explanation:
    result = Term.probability(f"{kind.label.capitalize()} at {in_context(text, position)}", 1.0)
    if pinned:
        return Explanation(result, notes=(PINNED,))
    return Explanation(result, notes=(_REASONS[kind], _BY_RULE))
