"""How sure a learned segmenter is of each cut, and why."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Explanation, Term, Working
from hmmstudio.core.features.fired import FiredFeatures
from hmmstudio.core.lattice.inference import posteriors
from hmmstudio.core.notation import quoted
from hmmstudio.core.segmenting import boundaries, splitting
from hmmstudio.core.segmenting.chain import Chain
from hmmstudio.core.segmenting.cuts import PINNED, Cut, CutKind, in_context
from hmmstudio.core.segmenting.pieces import Pieces, is_mark
from hmmstudio.core.segmenting.segmenter import Request
from hmmstudio.core.segmenting.spelling import joins_of, unsplit, words_of
from hmmstudio.core.segmenting.wording import KEY, cut_in_words

_BY_CRF = (
    "A CRF tags each {unit} with what follows it. A tag's probability is its share of all the paths, so the "
    "neighbouring cuts count too. The weights were learned from the corpus."
)
_BY_COUNTS = "The corpus has this token, so it is split as it most often is there."
_TWO_STEPS = "Tokens are found first, and then the words inside them. The two steps' probabilities multiply."

Reason = Callable[[CutKind], Explanation]


@dataclass(frozen=True)
class Weighing:
    """The probability of each kind of cut at one place, and a reason from each step that had a say."""

    probabilities: Mapping[CutKind, float]
    reasons: tuple[Reason, ...]

    def given(self, first: "Weighing | None") -> "Weighing":
        """A place inside a token is weighed only as far as the `first` step makes no cut there."""
        if first is None:
            return self
        probabilities = {**first.probabilities, CutKind.NONE: 0.0}
        for kind, probability in self.probabilities.items():
            share = first.probabilities[CutKind.NONE] * probability
            probabilities[kind] = probabilities.get(kind, 0.0) + share
        return Weighing(probabilities, (*first.reasons, *self.reasons))

    def cut(self, text: str, position: int, kind: CutKind, pinned: bool) -> Cut:
        """The cut that was made here."""
        probabilities = dict(self.probabilities)
        if probabilities:
            probabilities.setdefault(kind, 0.0)
        result = Term.probability(
            f"P({kind.label} at {in_context(text, position)})", probabilities.get(kind, 1)
        )
        return Cut(position, kind, probabilities, partial(self._explain, result, kind, pinned), pinned)

    def _explain(self, result: Term, kind: CutKind, pinned: bool) -> Explanation:
        kinds = [CutKind.NONE] * (len(self.reasons) - 1) + [kind]
        steps = [reason(asked) for reason, asked in zip(self.reasons, kinds, strict=False)]
        workings = [working for step in steps for working in step.workings]
        notes = [note for step in steps for note in step.notes]
        if len(steps) > 1:
            workings.insert(0, self._both_steps(result, kind, steps))
            notes.insert(0, _TWO_STEPS)
        if pinned:
            notes.insert(0, PINNED)
        return Explanation(result, workings=tuple(workings), notes=tuple(notes))

    def _both_steps(self, result: Term, kind: CutKind, steps: list[Explanation]) -> Working:
        factors = tuple(step.result for step in steps)
        if kind == CutKind.TOKEN:  # the first step could have made it too
            result = Term.log("P(a token boundary that the second step makes)", sum(f.value for f in factors))
        return Working("product", factors, result)


@dataclass(frozen=True, eq=False)
class _Tagging:
    """A text as one of the two CRFs sees it. Each label makes the kind of cut that `kinds` gives."""

    chain: Chain
    text: Corpus
    labels: tuple[str, ...]
    kinds: Ints
    posteriors: Floats  # (positions, labels)
    head_starts: Floats  # (positions, labels)
    unit: str

    def weighing(self, t: int) -> Weighing:
        totals = np.bincount(self.kinds, self.posteriors[t])
        probabilities = {CutKind(kind): min(float(totals[kind]), 1.0) for kind in set(self.kinds.tolist())}
        return Weighing(probabilities, (partial(self._explain, t),))

    def _explain(self, t: int, kind: CutKind) -> Explanation:
        unit = quoted(self.text.words.values(t, t + 1)[0])
        chances = self.posteriors[t]
        order = np.argsort(-chances, kind="stable").tolist()
        own = [label for label in order if self.kinds[label] == kind]
        result = Term.probability(f"P({kind.label} after the {self.unit} {unit})", chances[own].sum())
        workings = []
        if own:
            terms = tuple(Term.probability(f"P({unit}: {self.labels[n]})", chances[n]) for n in own)
            rival = next(label for label in order if label not in own)
            workings = [Working("sum", terms, result), self._features(t, own[0], rival)]
        notes = (KEY.format(unit=self.unit), _BY_CRF.format(unit=self.unit))
        return Explanation(result, workings=tuple(workings), notes=notes)

    def _features(self, t: int, label: int, rival: int) -> Working:
        features = self.chain.index.features(self.text)[t]
        features = features[features >= 0]
        names = [cut_in_words(*self.chain.index.parts(feature)) for feature in features.tolist()]
        weights = np.vstack((self.chain.weights.take(features).dense(), self.head_starts[t]))
        fired = FiredFeatures([*names, "head start from the rules"], weights[:, [label, rival]])
        _, (*_, lead) = fired.weighed((quoted(self.labels[label]), quoted(self.labels[rival])), 0, None)
        return lead


def after_pieces(step: boundaries.Boundaries, pieces: Pieces, request: Request) -> dict[int, Weighing]:
    """By position."""
    chances = posteriors(step.lattice(pieces, request.pins)).dense()
    kinds = boundaries.KINDS
    if request.one_sentence:
        kinds = np.minimum(kinds, CutKind.TOKEN)
    text = step.described(pieces)
    tagging = _Tagging(
        step.chain, text, boundaries.LABELS, kinds, chances, boundaries.head_starts(text), "piece"
    )
    return {position: tagging.weighing(t) for t, position in enumerate(pieces.stops.tolist())}


@lru_cache(maxsize=256)  # a keystroke changes one token of the sentence
def inside_token(step: splitting.Splitter, token: str) -> Mapping[int, Weighing]:
    """By the number of characters before each place. Without a CRF, only a token that is ever split has any."""
    places = [at for at in range(1, len(token)) if not (is_mark(token[at]) or token[at - 1].isspace())]
    form = step.seen_as(token)
    if form and (step.chain is not None or [*step.seen[form]] != [unsplit(form)]):
        return {at: _by_counts(step, form, at) for at in places}
    if step.chain is None or not step.weighs(token):
        return {}
    chances = posteriors(step.lattice([token])).dense()
    text = step.lexicon.described([token])
    tagging = _Tagging(step.chain, text, splitting.LABELS, splitting.KINDS, chances, 0 * chances, "character")
    return {at: tagging.weighing(at - 1) for at in places}


def _by_counts(step: splitting.Splitter, token: str, at: int) -> Weighing:
    counts: Counter[CutKind] = Counter()
    for analysis, count in step.seen[token].items():
        counts[joins_of(token, analysis)[at - 1].kind] += count

    def explain(kind: CutKind) -> Explanation:
        result = Term.probability(f"P({kind.label} | {quoted(token)})", counts[kind] / counts.total())
        ratio = (Term(f"times with {kind.label} here", counts[kind]), Term("times in all", counts.total()))
        readings = [Term(" + ".join(words_of(each)), count) for each, count in step.seen[token].items()]
        workings = (Working("ratio", ratio, result), Working("list", tuple(readings), title="In the corpus"))
        return Explanation(result, workings=workings, notes=(_BY_COUNTS,))

    return Weighing({kind: count / counts.total() for kind, count in counts.items()}, (explain,))
