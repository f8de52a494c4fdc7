"""One E-step and M-step, for a bigram HMM.

The E-step counts how often each transition and emission is expected to be used, given the text and the model.
The M-step divides those counts by their totals:

    P(j | i) = E[i → j] / E[i → anything]        P(w | t) = E[t emits w] / E[t emits anything]

With K tags, a table of transitions is (K + 1, K + 1): the start is its last row and the end its last column.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, log, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import NOT_GIVEN
from hmmstudio.core.errors import StudioError
from hmmstudio.core.lattice.dense import DenseBatch
from hmmstudio.core.lattice.inference import best_paths, expected_counts, log_likelihoods
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.fitting import run_vocabulary
from hmmstudio.core.models.hmm.tables import HmmTables
from hmmstudio.core.models.hmm.transitions import Transitions, allowed_transitions, transition_counts
from hmmstudio.core.models.learnable import Update, impossible_sentences, sum_of_possible, weighted_log
from hmmstudio.core.models.origin import Origin


class Counts(NamedTuple):
    """How often each parameter of a bigram HMM is used."""

    transitions: Floats  # (K + 1, K + 1)
    emissions: Floats  # one for each stored cell of B


class Expectation(NamedTuple):
    """The result of an E-step."""

    counts: Counts
    log_likelihood: float
    log_score: float  # of the paths that were counted: all of them, or in hard EM the best ones
    impossible: Ints


class HmmLearner:
    """Zeros stay zeros in EM, so the cells of B that the first model allows are the only ones stored."""

    def __init__(
        self, text: Corpus, first: HmmTables, origin: Origin, options: EmOptions, labelled: Corpus | None
    ) -> None:
        self._text = text
        self._origin = origin
        self._options = options
        self._vocabulary = run_vocabulary(text, first, labelled)
        self._word_ids = text.words.ids
        if self._vocabulary.words != text.words.labels:
            self._word_ids = text.words.ids_in(self._vocabulary.index)[text.words.ids]
        self._first_emissions = first.emissions
        self._first_cells = self._cells_above_zero(first)
        self._allowed = allowed_transitions(len(first.tags), first.has_end)
        self._pseudo_transitions = (
            options.pseudo_count * self._allowed * (first.transitions.probabilities > 0)
        )
        self._labelled: Counts | None = None
        if labelled is not None:
            self._labelled = self._count_labelled(labelled, first)
        self._dense: DenseBatch | None = None
        if self._dense_is_faster():
            self._dense = DenseBatch(text.offsets, self._word_ids, (len(self._vocabulary), len(first.tags)))

    def update(self, model: HmmTables) -> Update:
        """One E-step and M-step, from the first model or one that this learner made."""
        expectation = self._expect(model)
        counts = expectation.counts
        transitions = counts.transitions * self._allowed
        emissions = counts.emissions
        if self._labelled is not None:
            transitions = transitions + self._labelled.transitions
            emissions = emissions + self._labelled.emissions
        following = self._maximise(model, Counts(transitions, emissions))
        objective = expectation.log_score + self._log_prior(model)
        return Update(expectation.log_likelihood, objective, following, expectation.impossible)

    def _expect(self, model: HmmTables) -> Expectation:
        if self._dense is not None:
            return self._expect_densely(model, self._dense)
        cells = self._cells(model)
        nodes = cells.with_values(log(cells.values))
        lattice = Lattice(self._text.offsets, self._word_ids, nodes, model.transitions.log_weights)
        if self._options.hard:
            return self._count_best_paths(lattice)
        expected = expected_counts(lattice)
        total = sum_of_possible(expected.log_likelihoods)
        counts = Counts(expected.transition, expected.nodes)
        return Expectation(counts, total, total, impossible_sentences(expected.log_likelihoods))

    def _expect_densely(self, model: HmmTables, batch: DenseBatch) -> Expectation:
        emissions = model.emissions
        is_plain = emissions is not self._first_emissions and not emissions.added
        if is_plain and emissions.denominators.min() > 1e-300:
            # Handing over the counts and their factors saves a pass over B.
            cells = emissions.weights
            factors = 1 / emissions.denominators
        else:
            cells = self._cells(model)
            factors = None
        total, pairs, table, impossible = batch.expect(model.transitions.weights, cells.dense(), factors)
        emitted = table.ravel()
        if not cells.is_full:
            emitted = table[cells.rows, cells.columns]
        return Expectation(Counts(pairs, emitted), total, total, impossible)

    def _count_best_paths(self, lattice: Lattice) -> Expectation:
        cells = self._first_cells
        paths, scores = best_paths(lattice)
        paths = np.maximum(paths, 0)  # sentences with no path are dropped, and the step is taken again
        places = np.maximum(_places(cells, self._word_ids, paths), 0)
        counts = Counts(
            transition_counts(self._text, paths, cells.width), sums_by(places, None, len(cells.values))
        )
        likelihood = sum_of_possible(log_likelihoods(lattice))
        return Expectation(counts, likelihood, sum_of_possible(scores), impossible_sentences(scores))

    def _maximise(self, model: HmmTables, counts: Counts) -> HmmTables:
        """The M-step. A state that is never left keeps its row of A."""
        options = self._options
        rule = "pseudo-counts" if options.pseudo_count else "none"
        following = replace(model, origin=self._origin)
        if options.freeze != "A":
            transitions = Transitions.estimated(
                counts.transitions,
                self._pseudo_transitions,
                model.has_end,
                rule,
                fallback=model.transitions.probabilities,
            )
            following = replace(following, transitions=transitions)
        if options.freeze != "B":
            emitted = self._first_cells.with_values(counts.emissions)
            emissions = Emissions.smoothed(emitted, rule, options.pseudo_count)
            following = replace(following, vocabulary=self._vocabulary, emissions=emissions, guesses=True)
        return following

    def _log_prior(self, model: HmmTables) -> float:
        """What tagged sentences and pseudo-counts add to the objective: Σ count × log probability."""
        options = self._options
        total = 0.0
        if self._labelled is not None:
            total += weighted_log(self._labelled.transitions, model.transitions.probabilities)
            total += weighted_log(self._labelled.emissions, self._cells(model).values)
        if options.pseudo_count and options.freeze != "A":
            total += weighted_log(self._pseudo_transitions, model.transitions.probabilities)
        if options.pseudo_count and options.freeze != "B":
            total += options.pseudo_count * float(log(self._cells(model).values).sum())
        return total

    def _cells(self, model: HmmTables) -> SparseRows:
        """P(word | tag), as (words, K) with the same stored cells at every iteration."""
        if model.emissions is self._first_emissions:
            return self._first_cells
        return model.emissions.stored()

    def _cells_above_zero(self, first: HmmTables) -> SparseRows:
        if first.vocabulary.words == self._vocabulary.words:
            cells = first.emissions.rows()
        else:
            rows, row_of = first.emission_rows(self._vocabulary.words)
            cells = rows.take(row_of)
        if cells.values.all():
            return cells
        return cells.where(cells.values > 0)

    def _count_labelled(self, labelled: Corpus, first: HmmTables) -> Counts:
        positions = np.flatnonzero(labelled.is_labelled)
        tags = labelled.tags.ids_in(first.tag_index)[labelled.tags.ids]
        tags[~labelled.is_labelled] = NOT_GIVEN
        words = labelled.words.ids_in(self._vocabulary.index)[labelled.words.ids]
        places = _places(self._first_cells, words[positions], tags[positions])
        refused = positions[(tags[positions] < 0) | (places < 0)]
        if len(refused):
            file, line = labelled.place(int(refused[0]))
            raise StudioError(f"{file}, line {line}: the starting model does not allow this word its tag.")
        weight = self._options.labelled_weight
        transitions = transition_counts(labelled, tags, len(first.tags)) * self._allowed
        emissions = sums_by(places, None, len(self._first_cells.values))
        return Counts(weight * transitions, weight * emissions)

    def _dense_is_faster(self) -> bool:
        """An edge costs some hundred times less in a matrix product than in log space."""
        cells = self._first_cells
        if self._options.hard:
            return False
        if cells.is_full:
            return True
        candidates = np.diff(cells.starts)[self._word_ids]
        sparse_edges = float(np.mean(candidates * np.roll(candidates, 1) + 3 * candidates))
        return 100 * sparse_edges > cells.width * (cells.width + 60)


def _places(cells: SparseRows, words: Ints, tags: Ints) -> Ints:
    """Where each (word, tag) is stored, or -1."""
    wanted = words.astype(np.int64) * cells.width + tags
    if cells.is_full:
        return wanted
    keys = np.append(cells.rows.astype(np.int64) * cells.width + cells.columns, np.iinfo(np.int64).max)
    found = np.searchsorted(keys, wanted)
    return np.where(keys[found] == wanted, found, -1)
