"""The labels that are likeliest wrong: those that a tagger which never saw them finds hardest to believe."""

from typing import NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import gather_rows
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import fold_numbers, without_roles
from hmmstudio.core.learning.guessing import beliefs
from hmmstudio.core.models.registry import train

FOLDS = 4
KIND = "memm"  # an HMM gives probability 0 to a tag that it has not seen on a word, however plausible
PASSES = 3


class Suspect(NamedTuple):
    """A token whose label is not the tag that the rest of the corpus suggests."""

    token: int  # counted from the start of the corpus
    tag: str  # the likelier one
    probability: float  # of that tag
    given_probability: float  # of the label


def suspects(corpus: Corpus, seed: int = 0) -> list[Suspect]:
    """By rising P(label) / P(likelier tag). Each fold is judged by a model that was trained on the others."""
    folds = min(FOLDS, len(np.unique(corpus.labelled_sentences().fingerprints)))
    if folds < 2:
        return []
    numbers = fold_numbers(corpus, folds, seed)
    corpus = without_roles(corpus)
    found = []
    for fold in range(folds):
        with progress.stage(f"Checking the tags, part {fold + 1} of {folds}", fold / folds):
            model = train(
                corpus.take(np.flatnonzero(numbers != fold)), KIND, seed, segmenter=False, passes=PASSES
            )
            sentences = np.flatnonzero(numbers == fold)
            part = corpus.take(sentences)
            belief = beliefs(model, part, pinned=False)
        tokens, _ = gather_rows(corpus.offsets, sentences)
        doubted = part.is_labelled & (belief.best_probability > belief.given_probability)
        for n in np.flatnonzero(doubted).tolist():
            likelier = model.tags[belief.best[n]]
            probability = float(belief.best_probability[n])
            found.append(Suspect(int(tokens[n]), likelier, probability, float(belief.given_probability[n])))
    return sorted(found, key=lambda each: (each.given_probability / each.probability, -each.probability))
