"""Training and held-out parts: by the files' roles, or by a seeded draw."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError, StudioWarning

ROLES = ("train", "dev", "test")


@dataclass(frozen=True)
class Split:
    train: Corpus
    held_out: Corpus
    description: str  # of the held-out part


def roles(corpus: Corpus) -> dict[str, np.ndarray]:
    """The sentences in each role, or nothing unless there are several roles. Unmarked files train."""
    if corpus.source_ids is None:
        return {}
    role_ids = np.array([ROLES.index(source.role or "train") for source in corpus.report.sources])
    found = {role: np.flatnonzero(role_ids[corpus.source_ids] == n) for n, role in enumerate(ROLES)}
    found = {role: sentences for role, sentences in found.items() if len(sentences)}
    if len(found) < 2:
        return {}
    return found


def split(corpus: Corpus, held_out: float = 0.1, seed: int = 0, role: str | None = None) -> Split:
    """Files that have roles keep them; `role` then picks the held-out one (by default, test)."""
    if parts := roles(corpus):
        first, *others = parts
        if role is None or role not in others:
            role = others[-1]
        return Split(corpus.take(parts[first]), corpus.take(parts[role]), f"the {role} part of {corpus.name}")
    if not 0 <= held_out < 1 or seed < 0:
        raise StudioError("The held-out share must be at least 0 and below 1, and the seed at least 0.")
    size = min(round(held_out * len(corpus)), len(corpus) - 1)
    chosen = np.zeros(len(corpus), bool)
    chosen[np.random.default_rng(seed).permutation(len(corpus))[:size]] = True
    train = corpus
    if size:
        train = corpus.take(np.flatnonzero(~chosen))
    return Split(
        train, corpus.take(np.flatnonzero(chosen)), f"{100 * held_out:g}% of {corpus.name}, seed {seed}"
    )


def part_for(corpus: Corpus, purpose: str) -> Corpus:
    """The part to use for "training" or "scoring" when files with several roles were read together."""
    if not (parts := roles(corpus)):
        return corpus
    role = list(parts)[-1]
    if purpose == "training":
        role = next(iter(parts))
    message = f"{corpus.name} has {' and '.join(parts)} parts. Only {role} is used for {purpose}; merge them to use all."
    warnings.warn(message, StudioWarning, stacklevel=3)
    return corpus.take(parts[role])


def fold_numbers(corpus: Corpus, folds: int, seed: int) -> Ints:
    """Copies of a sentence share a fold, or each would be trained on before it was tested.

    A sentence with no tag yet has nothing to be tested on, and is in no fold: its number is -1.
    """
    labelled = corpus.labels_per_sentence > 0
    distinct, copies = np.unique(corpus.fingerprints[labelled], return_inverse=True)
    if not 2 <= folds <= len(distinct):
        raise StudioError(
            f"The number of folds must be from 2 to the number of different tagged sentences ({len(distinct):,})."
        )
    numbers = np.full(len(corpus), -1)
    numbers[labelled] = (np.random.default_rng(seed).permutation(len(distinct)) % folds)[copies]
    return numbers


def without_roles(corpus: Corpus) -> Corpus:
    """The folds decide what is trained on and what is tested, not the files' names."""
    sources = tuple(replace(source, role=None) for source in corpus.report.sources)
    return replace(corpus, report=replace(corpus.report, sources=sources))
