"""Baum-Welch, as a generator that the window, the command and Python users all consume."""

import warnings
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import psutil

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import TagDictionary, dictionary_of
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.errors import NoPathError, StudioError, StudioWarning
from hmmstudio.core.models.arcs import ArcHmm
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Origin, Tagger
from hmmstudio.core.notation import plural, quoted
from hmmstudio.core.training import starts
from hmmstudio.core.training.counting import BigramOptions, train_bigram
from hmmstudio.core.training.em_options import EmOptions
from hmmstudio.core.training.learners import ArcLearner, HmmLearner, Learner, Update

CONVERGED, LIMIT, CANCELLED = "converged", "limit reached", "cancelled"
_BYTES_PER_CELL = 60  # of B: counts, probabilities and their indices, for this model and the next


@dataclass(frozen=True)
class Step:
    iteration: int  # the number of M-steps behind `model`
    model: Tagger
    log_likelihood: float  # of the text under `model`
    objective: float  # what never falls: it differs with hard EM, pseudo-counts or tagged text
    following: Tagger  # the next model, whose count tables are this step's expected counts
    stopped: str | None = None  # on the last step, why


class Training:
    """A text, a first model and options: everything that decides a run."""

    def __init__(
        self,
        text: Corpus,
        options: EmOptions,
        init: Tagger | None = None,
        dictionary: Corpus | TagDictionary | None = None,
        labelled: Corpus | None = None,
    ) -> None:
        if init is not None and dictionary is not None:
            raise StudioError("Start from a model or from a dictionary, not from both.")
        if not np.diff(text.offsets).all():
            text = text.take(np.flatnonzero(np.diff(text.offsets)))
        if not text.tokens:
            raise StudioError(f"{text.name} has no sentences to learn from.")
        self.text, self.options, self.labelled, self.notes = text, options, labelled, list[str]()
        self.first = self._first_model(init, dictionary)
        self.unseen = _unseen(text, self.first)
        self._learner = self._make_learner()
        self._first_update: Update | None = self._learner.update(self.first)
        self.impossible: Ints = self._first_update.impossible
        self._note_unseen_words()
        if len(self.impossible):
            self._drop_impossible()

    def _first_model(self, init: Tagger | None, dictionary: Corpus | TagDictionary | None) -> Tagger:
        if init is not None:
            if isinstance(init, Hmm):
                dense = init.emissions.floor.any() or init.emissions.weights.is_full
                new = len(_unseen(self.text, init))
                _check_memory(self.text, len(init.tags), len(self.text.words.labels) if dense else new)
            return init
        if dictionary is not None:
            listed = dictionary_of(dictionary) if isinstance(dictionary, Corpus) else dictionary
            size = len({tag for allowed in listed.values() for tag in allowed})
            _check_memory(self.text, size, sum(word not in listed for word in self.text.words.labels))
            return starts.from_dictionary(self.text, listed, self.options)
        if self.labelled is not None:
            return self._first_model(
                train_bigram(self.labelled, BigramOptions(end_state=self.options.end_state)), None
            )
        _check_memory(self.text, self.options.states, len(self.text.words.labels))
        progress.report("Making the first model")
        return starts.without_labels(self.text, self.options)

    def _make_learner(self) -> Learner[Any]:
        before = self.first.origin
        seen = [each.fingerprints for each in (self.text, self.labelled, before) if each is not None]
        tag_map = self.text.tag_map
        if before.fingerprints is not None:  # a trained model keeps its tags, whatever the text's edits
            tag_map = before.tag_map
        origin = replace(
            Origin.of(self.text, asdict(self.options)),
            tag_column=before.tag_column or self.text.tag_column,
            tag_map=tag_map,
            fingerprints=np.unique(np.concatenate([each for each in seen if each is not None])),
            induced=before.induced,
            sentences=before.sentences,
        )
        if isinstance(self.first, Hmm):
            return HmmLearner(self.text, self.first, origin, self.options, self.labelled)
        if isinstance(self.first, ArcHmm) and self.labelled is None:
            return ArcLearner(self.text, self.first, origin, self.options)
        raise StudioError(
            f"Baum-Welch cannot start from a model of the kind {self.first.kind} here; use a bigram HMM."
        )

    def _note_unseen_words(self) -> None:
        if self.unseen:
            how = (
                "their scores are guessed from their spelling"
                if getattr(self.first, "guesses", False)
                else "they get its probability for unknown words"
            )
            self.notes.append(
                f"The first model has never seen {plural(len(self.unseen), 'word')} of the text, "
                f"such as {quoted(self.unseen[0])}; {how}."
            )

    def _drop_impossible(self) -> None:
        text, first = self.text, int(self.impossible[0])
        file, line = text.place(int(text.offsets[first]))
        why = f"{file}, line {line}: {self.first.decode(text.sentence(first)).dead_end}"
        if len(self.impossible) == len(text):
            raise NoPathError(
                f"No sentence has a path under the first model, so there is nothing to learn from. {why}"
            )
        self.notes.append(
            f"Left out, for having no path: {plural(len(self.impossible), 'sentence')}. The first: {why}"
        )
        self.text = text.take(np.setdiff1d(np.arange(len(text)), self.impossible))
        self._learner, self._first_update = self._make_learner(), None

    def step(self, iteration: int, model: Tagger) -> Step:
        """`model` is this run's model at that iteration."""
        update, self._first_update = self._first_update if iteration == 0 else None, None
        update = update or self._learner.update(model)
        return Step(iteration, model, update.log_likelihood, update.objective, update.model)

    def stop_reason(self, objectives: list[float]) -> str | None:
        """On a plateau the gains are small but growing, so that is not taken for convergence."""
        if len(objectives) > 2 and self.options.tolerance:
            earlier, latest = np.diff(np.nan_to_num(objectives[-3:], neginf=-1e300))
            small = self.options.tolerance * abs(objectives[-1])
            if abs(earlier) <= small and latest <= max(earlier, 1e-13 * abs(objectives[-1])):
                return CONVERGED
        return LIMIT if len(objectives) > self.options.iterations else None

    def __iter__(self) -> Iterator[Step]:
        model, objectives = self.first, []
        for iteration in count():
            with progress.stage(
                f"Baum-Welch, iteration {iteration}", iteration / (self.options.iterations + 1)
            ):
                step = self.step(iteration, model)
            objectives.append(step.objective)
            stopped = self.stop_reason(objectives)
            yield replace(step, stopped=stopped)
            if stopped:
                return
            model = step.following


def _unseen(text: Corpus, model: Tagger) -> list[str]:
    words = text.words.labels
    return (
        []
        if words == model.vocabulary.words
        else [word for word in words if word not in model.vocabulary.index]
    )


def _check_memory(text: Corpus, states: int, dense_words: int) -> None:
    longest = int(np.diff(text.offsets).max())
    needed = states * (_BYTES_PER_CELL * dense_words + 32 * longest + 120 * states)
    if needed > (available := psutil.virtual_memory().available):
        raise StudioError(
            f"{plural(states, 'state')} on {plural(len(text.words.labels), 'word')} would need {needed / 1e9:.1f} GB, "
            f"and {available / 1e9:.1f} GB is free. Use fewer states, less text or a tag dictionary."
        )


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
