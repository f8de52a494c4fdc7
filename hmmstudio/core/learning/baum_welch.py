"""Baum-Welch, as a generator that the window, the command and Python users all consume."""

import warnings
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import TagDictionary
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.errors import NoPathError, StudioError, StudioWarning
from hmmstudio.core.learning import starts
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.learnable import Learnable, Learner, Update
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural, quoted

CONVERGED = "converged"
LIMIT = "limit reached"
CANCELLED = "cancelled"
_ROUNDING = 1e-13  # a gain under this share of the objective is noise


@dataclass(frozen=True, repr=False)
class Step:
    """One iteration: a model, how well it fits the text, and the model re-estimated from it."""

    iteration: int  # the number of M-steps behind `model`
    model: Learnable
    log_likelihood: float  # of the text under `model`
    objective: float  # what never falls: it differs with hard EM, pseudo-counts or tagged text
    following: Learnable  # the next model, whose count tables are this step's expected counts
    stopped: str | None = None  # on the last step, why

    def __repr__(self) -> str:
        return f"<Step {self.iteration}: log-likelihood {self.log_likelihood:,.4f}>"


class Training:
    """A text, a first model and options: everything that decides a run.

    `given` is the model that the run was asked to start from. `first` is iteration 0: the same model, unless
    it had to be made a distribution over the words of the text. `notes` tell the user of any such change.
    A saved run is `resumed`: `init` is then its iteration 0, and stays as it is, to match the saved figures.
    """

    def __init__(
        self,
        text: Corpus,
        options: EmOptions,
        init: Tagger | None = None,
        dictionary: Corpus | TagDictionary | None = None,
        labelled: Corpus | None = None,
        resumed: bool = False,
    ) -> None:
        self.text = _without_empty_sentences(text)
        self.options = options
        self.labelled = labelled
        self.notes: list[str] = []
        self.given = starts.first_model(self.text, options, init, dictionary, labelled)
        self._resumed = resumed
        self._bounded = self.given
        if not resumed:
            self._bounded = self.given.summing_to_at_most_one()
        self.first = self._fitted()
        self._learner = self._make_learner()
        self._first_update: Update | None = self._learner.update(self.first)
        self.impossible: Ints = self._first_update.impossible
        self.unseen = self.given.vocabulary.unseen(self.text.words.labels)
        self._note_changes()
        if len(self.impossible):
            self._drop_impossible()

    def _fitted(self) -> Learnable:
        if self._resumed:
            return self._bounded
        return self._bounded.covering(self.text, self.labelled, keep_other_words=self.options.freeze == "B")

    def _origin(self) -> Origin:
        """Of every model after the first."""
        before = self.first.origin
        fingerprints = [self.text.fingerprints]
        if self.labelled is not None:
            fingerprints.append(self.labelled.fingerprints)
        tag_map = self.text.tag_map
        if before.fingerprints is not None:
            fingerprints.append(before.fingerprints)
            tag_map = before.tag_map  # a trained model keeps its tags, whatever the text's edits
        return replace(
            Origin.of(self.text, asdict(self.options)),
            tag_column=before.tag_column or self.text.tag_column,
            tag_map=tag_map,
            fingerprints=np.unique(np.concatenate(fingerprints)),
            induced=before.induced,
            sentences=before.sentences,
        )

    def _make_learner(self) -> Learner:
        return self.first.learner(self.text, self._origin(), self.options, self.labelled)

    def _note_changes(self) -> None:
        if self._bounded is not self.given:
            self.notes.append(
                "Some distributions of the first model sum to more than 1. Each of those is divided by its sum."
            )
        if self.unseen:
            self.notes.append(
                f"The first model has never seen {plural(len(self.unseen), 'word')} of the text, "
                f"such as {quoted(self.unseen[0])}; {self.given.fate_of_unseen_words}."
            )

    def _drop_impossible(self) -> None:
        text = self.text
        sentence = int(self.impossible[0])
        file, line = text.place(int(text.offsets[sentence]))
        why = f"{file}, line {line}: {self.given.decode(text.sentence(sentence)).dead_end}"
        if len(self.impossible) == len(text):
            raise NoPathError(
                f"No sentence has a path under the first model, so there is nothing to learn from. {why}"
            )
        self.notes.append(
            f"Left out, for having no path: {plural(len(self.impossible), 'sentence')}. The first: {why}"
        )
        self.text = text.take(np.setdiff1d(np.arange(len(text)), self.impossible))
        self.first = self._fitted()
        self._learner = self._make_learner()
        self._first_update = None

    def step(self, iteration: int, model: Learnable) -> Step:
        """One E-step and M-step. `model` is this run's model at that iteration."""
        update = self._first_update
        self._first_update = None  # it holds a whole model, so it is used once and let go
        if update is None or iteration > 0:
            update = self._learner.update(model)
        return Step(iteration, model, update.log_likelihood, update.objective, update.model)

    def stop_reason(self, objectives: list[float] | Floats) -> str | None:
        """Why the run ends after these objectives, or None if it goes on."""
        if self._has_converged(objectives):
            return CONVERGED
        if len(objectives) > self.options.iterations:
            return LIMIT
        return None

    def _has_converged(self, objectives: list[float] | Floats) -> bool:
        """On a plateau the gains are small but growing, so that is not taken for convergence."""
        if len(objectives) < 3 or not self.options.tolerance:
            return False
        earlier_gain, latest_gain = np.diff(np.nan_to_num(objectives[-3:], neginf=-1e300))
        size = abs(objectives[-1])
        is_small = abs(earlier_gain) <= self.options.tolerance * size
        is_growing = latest_gain > max(earlier_gain, _ROUNDING * size)
        return bool(is_small and not is_growing)

    def __iter__(self) -> Iterator[Step]:
        model = self.first
        objectives = []
        for iteration in count():
            share_done = iteration / (self.options.iterations + 1)
            with progress.stage(f"Baum-Welch, iteration {iteration}", share_done):
                step = self.step(iteration, model)
            objectives.append(step.objective)
            stopped = self.stop_reason(objectives)
            yield replace(step, stopped=stopped)
            if stopped:
                return
            model = step.following


def _without_empty_sentences(text: Corpus) -> Corpus:
    if not text.tokens:
        raise StudioError(f"{text.name} has no sentences to learn from.")
    lengths = np.diff(text.offsets)
    if lengths.all():
        return text
    return text.take(np.flatnonzero(lengths))


def baum_welch(
    corpus: Corpus,
    *,
    init: Tagger | None = None,
    dictionary: Corpus | TagDictionary | None = None,
    labelled: Corpus | None = None,
    **options: Any,
) -> Iterator[Step]:
    """Yields the first model as iteration 0, then one step per iteration. The corpus's tags are never used.

    The options are the fields of `EmOptions`.
    """
    settings = EmOptions.from_given(options, "baum_welch")
    training = Training(part_for(corpus, "training"), settings, init, dictionary, labelled)
    for note in training.notes:
        warnings.warn(note, StudioWarning, stacklevel=2)
    yield from training
