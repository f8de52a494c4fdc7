"""One E-step and M-step, for each kind of HMM."""

from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, log, ratio, sums_by
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.lattice.dense import DenseBatch
from hmmstudio.core.lattice.inference import best_paths, expected_counts, log_likelihoods
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.arcs import ArcHmm
from hmmstudio.core.models.emissions import Emissions
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Origin, Tagger, Vocabulary
from hmmstudio.core.models.transitions import Transitions, allowed_transitions
from hmmstudio.core.training.counting import transition_counts
from hmmstudio.core.training.em_options import EmOptions

Model = TypeVar("Model", bound=Tagger, contravariant=True)


class Update(NamedTuple):
    log_likelihood: float  # of the text, under the model that went in
    objective: float  # what this variant of EM climbs
    model: Tagger  # re-estimated; its count tables are the E-step's result
    impossible: Ints  # sentences with no path


class Learner(Protocol[Model]):
    def update(self, model: Model) -> Update: ...


def _alive_sum(scores: Floats) -> float:
    return float(scores[np.isfinite(scores)].sum())


def _weighted_log(weights: Floats, probabilities: Floats) -> float:
    return float(weights[weights > 0] @ log(probabilities[weights > 0]))


class HmmLearner:
    """Zeros stay zeros in EM, so the cells of B that the first model allows are the only ones stored."""

    def __init__(
        self, text: Corpus, first: Hmm, origin: Origin, options: EmOptions, labelled: Corpus | None
    ) -> None:
        self._text, self._origin, self._options = text, origin, options
        self._vocabulary = _vocabulary_for(text, first, labelled)
        same_order = self._vocabulary.words == text.words.labels
        self._ids = (
            text.words.ids if same_order else text.words.ids_in(self._vocabulary.index)[text.words.ids]
        )
        self._given: tuple[Emissions, SparseRows] | None = None
        cells = self._emission(first)
        allowed = allowed_transitions(len(first.tags), first.has_end)
        self._allowed = allowed
        self._pseudo_transitions = options.pseudo_count * allowed * (first.transitions.probabilities > 0)
        self._known: tuple[Floats, Floats] | None = None
        if labelled is not None:
            self._known = self._labelled_counts(labelled, first, cells)
        shape = len(self._vocabulary), len(first.tags)
        self._dense = DenseBatch(text.offsets, self._ids, shape) if self._dense_is_faster(cells) else None

    def _dense_is_faster(self, cells: SparseRows) -> bool:
        """An edge costs some hundred times less in a matrix product than in log space."""
        if self._options.hard or cells.is_full:
            return not self._options.hard
        sizes = np.diff(cells.starts)[self._ids]
        sparse_edges = float(np.mean(sizes * np.roll(sizes, 1) + 3 * sizes))
        return 100 * sparse_edges > cells.width * (cells.width + 60)

    def _emission(self, model: Hmm) -> SparseRows:
        if model.vocabulary is self._vocabulary and model.origin is self._origin:
            return model.emissions.stored()
        if self._given is None or self._given[0] is not model.emissions:
            rows = (
                model.emissions.rows()
                if model.vocabulary.words == self._vocabulary.words
                else SparseRows.take(*model.emission_rows(self._vocabulary.words))
            )
            self._given = model.emissions, rows if rows.values.all() else rows.where(rows.values > 0)
        return self._given[1]

    def _unscaled(self, model: Hmm) -> tuple[SparseRows, Floats | None]:
        """Plain dense EM hands over counts and their factors, and saves a pass over B."""
        b = model.emissions
        if (
            self._dense
            and model.vocabulary is self._vocabulary
            and not b.added
            and self._known is None
            and b.denominators.min() > 1e-300
        ):
            return b.weights, 1 / b.denominators
        return self._emission(model), None

    def _labelled_counts(self, labelled: Corpus, first: Hmm, cells: SparseRows) -> tuple[Floats, Floats]:
        tags = labelled.tags.ids_in(first.tag_index)[labelled.tags.ids]
        words = labelled.words.ids_in(self._vocabulary.index)[labelled.words.ids]
        entries = _entries(cells, words, tags)
        if (tags < 0).any() or (entries < 0).any():
            file, line = labelled.place(int(np.argmax((tags < 0) | (entries < 0))))
            raise StudioError(f"{file}, line {line}: the starting model does not allow this word its tag.")
        weight = self._options.labelled_weight
        transitions = transition_counts(labelled, tags, len(first.tags))
        return weight * transitions * self._allowed, weight * np.bincount(
            entries, minlength=len(cells.values)
        )

    def update(self, model: Hmm) -> Update:
        options, (emission, factors) = self._options, self._unscaled(model)
        likelihood, objective, transitions, emitted, impossible = self._expect(
            model.transitions, emission, factors
        )
        transitions = transitions * self._allowed
        if self._known is not None:
            objective += _weighted_log(self._known[0], model.transitions.probabilities)
            objective += _weighted_log(self._known[1], emission.values)
            transitions, emitted = transitions + self._known[0], emitted + self._known[1]
        rule = "pseudo-counts" if options.pseudo_count else "none"
        following = replace(model, origin=self._origin)
        if options.freeze != "A":
            old = model.transitions.probabilities
            objective += _weighted_log(self._pseudo_transitions, old)
            estimate = Transitions.estimated(transitions, self._pseudo_transitions, model.has_end, rule, old)
            following = replace(following, transitions=estimate)
        if options.freeze != "B":
            objective += options.pseudo_count and options.pseudo_count * float(log(emission.values).sum())
            emissions = Emissions.smoothed(emission.with_values(emitted), rule, options.pseudo_count)
            following = replace(following, vocabulary=self._vocabulary, emissions=emissions, guesses=True)
        return Update(likelihood, objective, following, impossible)

    def _expect(
        self, transitions: Transitions, emission: SparseRows, factors: Floats | None
    ) -> tuple[float, float, Floats, Floats, Ints]:
        if self._dense is not None:
            likelihood, pairs, table, impossible = self._dense.expect(
                transitions.weights, emission.dense(), factors
            )
            emitted = table.ravel() if emission.is_full else table[emission.rows, emission.columns]
            return likelihood, likelihood, pairs, emitted, impossible
        nodes = emission.with_values(log(emission.values))
        lattice = Lattice(self._text.offsets, self._ids, nodes, transitions.log_weights)
        if not self._options.hard:
            counts = expected_counts(lattice)
            likelihood = _alive_sum(counts.log_likelihoods)
            return (
                likelihood,
                likelihood,
                counts.transition,
                counts.nodes,
                np.flatnonzero(np.isinf(counts.log_likelihoods)),
            )
        paths, scores = best_paths(lattice)
        paths = np.maximum(paths, 0)  # sentences with no path are dropped, and the step is taken again
        emitted = sums_by(np.maximum(_entries(emission, self._ids, paths), 0), None, len(emission.values))
        pairs = transition_counts(self._text, paths, emission.width)
        likelihood = _alive_sum(log_likelihoods(lattice))
        return likelihood, _alive_sum(scores), pairs, emitted, np.flatnonzero(np.isinf(scores))


def _entries(cells: SparseRows, words: Ints, tags: Ints) -> Ints:
    """Where each (word, tag) is stored, or -1."""
    wanted = words.astype(np.int64) * cells.width + tags
    if cells.is_full:
        return wanted
    keys = np.append(cells.rows.astype(np.int64) * cells.width + cells.columns, np.iinfo(np.int64).max)
    found = np.searchsorted(keys, wanted)
    return np.where(keys[found] == wanted, found, -1)


def _vocabulary_for(text: Corpus, first: Hmm, labelled: Corpus | None) -> Vocabulary:
    """The words of the text, in the first model's order. Its other words become unknown words."""
    if labelled is None and first.vocabulary.words == text.words.labels:
        return replace(first.vocabulary, counts=text.words.counts.astype(float))
    parts = [text.words] + ([labelled.words] if labelled is not None else [])
    merged = Column.of(word for part in parts for word in part.labels)
    counts = sums_by(merged.ids, np.concatenate([part.counts for part in parts]))
    places = merged.ids_in(first.vocabulary.index)
    order = np.argsort(np.where(places < 0, len(first.vocabulary), places), kind="stable")
    contractions = {**first.vocabulary.contractions, **text.report.contractions}
    return Vocabulary(tuple(merged.labels[n] for n in order.tolist()), counts[order], contractions)


class ArcLearner:
    def __init__(self, text: Corpus, first: ArcHmm, origin: Origin, options: EmOptions) -> None:
        if options.freeze != "none":
            raise StudioError("A model that emits on arcs has one table, so neither A nor B can be frozen.")
        self._text, self._origin, self._hard = text, origin, options.hard
        self._added = options.pseudo_count * (first.arcs > 0)

    def update(self, model: ArcHmm) -> Update:
        lattice = model.lattice(self._text)
        expected = expected_counts(lattice)
        scores = expected.log_likelihoods
        if self._hard:
            paths, scores = best_paths(lattice)
            expected = expected_counts(
                lattice.pinned({t: tag for t, tag in enumerate(paths.tolist()) if tag >= 0})
            )
        counts = expected.edge[: model.arcs.size].reshape(model.arcs.shape)
        totals = (counts + self._added).sum(axis=(0, 2), keepdims=True)
        arcs = np.where(totals > 0, ratio(counts + self._added, totals), model.arcs)
        return Update(
            _alive_sum(log_likelihoods(lattice) if self._hard else scores),
            _alive_sum(scores) + _weighted_log(self._added, model.arcs),
            replace(
                model,
                origin=self._origin,
                arcs=arcs,
                counts=counts,
                added=self._added if self._added.any() else None,
            ),
            np.flatnonzero(np.isinf(scores)),
        )
