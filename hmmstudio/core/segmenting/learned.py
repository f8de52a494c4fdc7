"""A segmenter that was learned from a corpus: `boundaries` finds the tokens, and `splitter` their words."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints, gather_rows, offsets_of
from hmmstudio.core.corpus.column import Column, normalised
from hmmstudio.core.lattice.inference import best_paths
from hmmstudio.core.segmenting.boundaries import KINDS, Boundaries, token_spans
from hmmstudio.core.segmenting.cuts import Cut, CutKind
from hmmstudio.core.segmenting.explanations import Weighing, after_pieces, inside_token
from hmmstudio.core.segmenting.pieces import Pieces, spans_of
from hmmstudio.core.segmenting.segmentation import Segmentation
from hmmstudio.core.segmenting.segmenter import Request, Segmenter
from hmmstudio.core.segmenting.spelling import Analysis, Join, joins_of, words_of
from hmmstudio.core.segmenting.splitting import Splitter

_NOT_WEIGHED = Weighing({}, ())
_LOOK_ALIKES = ("'’‘", '"“”„', "-–—")


class _Spans(NamedTuple):
    """The tokens that the first step found: span n starts at `starts[n]` and has `analyses[ids[n]]`."""

    starts: Ints
    stops: Ints
    ids: Ints
    analyses: list[Analysis]
    sentence_stops: Ints


@dataclass(frozen=True, eq=False, repr=False)
class LearnedSegmenter(Segmenter):
    """Cuts text as its corpus was cut."""

    boundaries: Boundaries
    splitter: Splitter

    is_learned = True

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        """A quotation mark or a dash that the corpus lacks is read as one that it has."""
        characters = set("".join(self.splitter.seen))
        stand_ins: dict[str, str] = {}
        for group in _LOOK_ALIKES:
            if present := [character for character in group if character in characters]:
                stand_ins |= {character: present[0] for character in group if character not in present}
        return stand_ins

    def _pieces(self, request: Request) -> Pieces:
        text = request.text
        for character, stand_in in self._stand_ins.items():
            text = text.replace(character, stand_in)
        token_ends = [position for position, kind in request.pins.items() if kind >= CutKind.TOKEN]
        return Pieces.of(text, request.passages, token_ends)

    def _spans(self, request: Request, pieces: Pieces) -> _Spans:
        labels, _ = best_paths(self.boundaries.lattice(pieces, request.pins))
        kinds = KINDS[labels]
        if request.one_sentence:
            kinds[:-1] = np.minimum(kinds[:-1], CutKind.TOKEN)
        starts, stops = token_spans(pieces, kinds)
        forms = spans_of(pieces.text, starts, stops)
        analyses = self._analyses(forms.labels)
        ids = forms.ids.copy()
        for position, kind in request.pins.items():
            for n in np.flatnonzero((starts < position) & (position < stops)).tolist():
                form = forms.labels[forms.ids[n]]
                analyses.append(self._pinned(form, analyses[ids[n]], position - starts[n], kind))
                ids[n] = len(analyses) - 1
        return _Spans(starts, stops, ids, analyses, pieces.stops[kinds == CutKind.SENTENCE])

    def _analyses(self, forms: tuple[str, ...]) -> list[Analysis]:
        """A form with other white space or accents than the corpus's has its words, but is one token."""
        plain = [form if form in self.splitter.seen else " ".join(normalised(form).split()) for form in forms]
        analyses = self.splitter.analyses(plain)
        for n, (form, read) in enumerate(zip(forms, plain, strict=True)):
            if form != read:
                analyses[n] = ((len(form), tuple(words_of(analyses[n]))),)
        return analyses

    def _pinned(self, form: str, analysis: Analysis, at: int, kind: CutKind) -> Analysis:
        joins = joins_of(form, analysis)
        if joins[at - 1].kind == kind:
            return analysis
        joins[at - 1] = Join.WORD if kind == CutKind.SPLIT else Join.NONE
        return self.splitter.spellings.analysis(form, joins)

    def _segment(self, request: Request) -> Segmentation:
        return _assembled(request, self._spans(request, self._pieces(request)))

    def _cuts(self, request: Request) -> list[Cut]:
        kinds, weighings = self._weighed(request)
        if request.pins:  # a pinned cut keeps the probabilities that it had before
            _, free = self._weighed(replace(request, pins={}))
            weighings |= {position: free.get(position, _NOT_WEIGHED) for position in request.pins}
        cuts = []
        for position in sorted({*kinds, *weighings})[:-1]:
            weighing = weighings.get(position, _NOT_WEIGHED)
            kind = kinds.get(position, CutKind.NONE)
            cuts.append(weighing.cut(request.text, position, kind, position in request.pins))
        return cuts

    def _weighed(self, request: Request) -> tuple[dict[int, CutKind], dict[int, Weighing]]:
        """By position, the cuts that are made, and all that are weighed."""
        pieces = self._pieces(request)
        spans = self._spans(request, pieces)
        weighings = after_pieces(self.boundaries, pieces, request)
        kinds = dict.fromkeys(spans.stops.tolist(), CutKind.TOKEN)
        kinds |= dict.fromkeys(spans.sentence_stops.tolist(), CutKind.SENTENCE)
        for start, stop, chosen in zip(spans.starts.tolist(), spans.stops.tolist(), spans.ids, strict=True):
            form = pieces.text[start:stop]
            for position, join in enumerate(joins_of(form, spans.analyses[chosen]), start + 1):
                if join != Join.NONE:
                    kinds[position] = join.kind
            for at, inside in inside_token(self.splitter, form).items():
                weighings[start + at] = inside.given(weighings.get(start + at))
        return kinds, weighings


def _assembled(request: Request, spans: _Spans) -> Segmentation:
    """Each part of a span's analysis becomes a token."""
    parts = [part for analysis in spans.analyses for part in analysis]
    first_parts = offsets_of(list(map(len, spans.analyses)))
    chosen, first_tokens = gather_rows(first_parts, spans.ids)
    edges = offsets_of([size for size, _ in parts])
    origins = np.repeat(spans.starts - edges[first_parts[spans.ids]], np.diff(first_tokens))
    starts = origins + edges[chosen]
    stops = origins + edges[chosen + 1]
    words = Column.of(word for _, own in parts for word in own).normalised()
    positions, word_offsets = gather_rows(offsets_of([len(own) for _, own in parts]), chosen)
    sentence_offsets = np.append(0, np.searchsorted(stops, spans.sentence_stops) + 1)
    starts_paragraph = request.passages.paragraph_starts(starts[sentence_offsets[:-1]])
    return Segmentation(
        request.text, starts, stops, words.take(positions), word_offsets, sentence_offsets, starts_paragraph
    )
