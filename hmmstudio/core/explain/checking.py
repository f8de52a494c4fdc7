"""Checks another decoder's tagging against the model, sentence by sentence."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.analysis import Path, greedy_path
from hmmstudio.core.explain.cells import path_terms
from hmmstudio.core.lattice.trellis import ties_with
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.notation import probability, quoted, shortened
from hmmstudio.core.table import Sheet

Outcome = Literal["same", "tied", "worse", "impossible"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class Finding(NamedTuple):
    """How one sentence's tagging compares with the best path."""

    sentence: int  # from 0
    outcome: Outcome
    position: int = 0  # of the first word at which they part
    reason: str = ""


@dataclass(frozen=True)
class Check:
    """A finding for each sentence of `output`."""

    output: Corpus
    findings: list[Finding]

    def counts(self) -> dict[Outcome, int]:
        return {name: sum(each.outcome == name for each in self.findings) for name in OUTCOMES}

    def worst_first(self) -> list[Finding]:
        return sorted(self.findings, key=lambda each: -OUTCOMES.index(each.outcome))

    def sheet(self, findings: list[Finding]) -> Sheet:
        """A row for each of these findings."""
        rows = []
        for each in findings:
            words = shortened(" ".join(self.output.sentence(each.sentence)), 36)
            rows.append((each.sentence + 1, each.outcome, words, each.reason))
        return Sheet(f"Sentences of {self.output.name}", ("sentence", "result", "words", "why"), rows)


def check(model: Tagger, output: Corpus) -> Check:
    """Same as the best path; tied with it; worse than it; or impossible, with probability zero."""
    if not output.is_tagged:
        raise StudioError(f"{output.name} has no tags. Write each word with its tag, as in race/VB.")
    best = model.predict(output)
    given = output.tags.ids_in(model.tag_index)[output.tags.ids]
    differing = set(output.sentence_of(np.flatnonzero((best != given) | (best < 0))).tolist())
    findings = []
    for number in range(len(output)):
        if number in differing:
            progress.report(f"Checking {output.name}", number / len(output))
            findings.append(_finding(model, output, number))
        else:
            findings.append(Finding(number, "same"))
    return Check(output, findings)


def _finding(model: Tagger, output: Corpus, number: int) -> Finding:
    tags = output.tagging(number)
    for t, tag in enumerate(tags):
        if tag not in model.tag_index:
            return Finding(number, "impossible", t, f"The model has no tag {quoted(tag)}.")
    ids = np.array([model.tag_index[tag] for tag in tags])
    text = output.take(np.array([number]))
    decoding = model.decode(text)
    score = Path.of(decoding, ids).score
    if score == -math.inf and model.is_pruned:
        decoding = model.unpruned().decode(text)
        score = Path.of(decoding, ids).score
    if score == -math.inf or decoding.path is None:
        return _impossible(decoding, ids, number)

    t = int(np.argmax(ids != decoding.path))
    if ids[t] == decoding.path[t]:  # pruning had lost the best path
        return Finding(number, "same")
    parting = f"{tags[t]} for {model.tags[decoding.path[t]]} at word {t + 1}, {quoted(decoding.words[t])}"
    best_score = decoding.trellis.best_score
    if ties_with(np.array([score]), best_score).all():
        return Finding(number, "tied", t, f"{parting}: exactly as good.")
    reason = f"{parting}: {probability(best_score - score)}× less likely."
    greedy = greedy_path(decoding)
    if greedy is not None and greedy.tags == tags:
        reason += " It is the path of greedy decoding."
    return Finding(number, "worse", t, reason)


def _impossible(decoding: Decoding, ids: Ints, number: int) -> Finding:
    for t, terms in enumerate(path_terms(decoding, ids)):
        for term in terms:
            if term.value == -math.inf:
                reason = f"{term.label} = 0."
                if decoding.path is None:
                    reason += " The model has no path at all for these words."
                return Finding(number, "impossible", min(t, len(ids) - 1), reason)
    return Finding(number, "impossible", 0, "The model gives this path probability zero.")
