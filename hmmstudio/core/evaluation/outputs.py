"""Scores what another tagger wrote."""

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import FileError
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.notation import quoted


def score(predicted: Corpus, gold: Corpus) -> Evaluation:
    """The tokens must be the same, in the same order. Where sentences end may differ."""
    for problem in predicted.report.problems[:1]:
        raise FileError(
            problem.file, f"{problem.message}, so the file cannot be lined up with the gold", problem.line
        )
    shared = min(predicted.tokens, gold.tokens)
    differing = np.flatnonzero(
        predicted.words.ids_in(gold.words.index)[predicted.words.ids[:shared]] != gold.words.ids[:shared]
    )
    if len(differing) or predicted.tokens != gold.tokens:
        at = int(differing[0]) if len(differing) else shared
        ours, theirs = (
            quoted(each.words.values(at, at + 1)[0]) if at < each.tokens else "no more tokens"
            for each in (predicted, gold)
        )
        (file, line), (gold_file, gold_line) = (
            each.place(min(at, each.tokens - 1)) for each in (predicted, gold)
        )
        raise FileError(
            file, f"it has {ours} where the gold has {theirs} ({gold_file}, line {gold_line})", line
        )
    return Evaluation.of(gold, predicted.tags)
