"""One E-step and M-step for an HMM that emits on its arcs."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import Floats, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.lattice.inference import best_paths, expected_counts
from hmmstudio.core.models.arcs.tables import ArcTables, totals_by_state
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.learnable import Update, impossible_sentences, sum_of_possible, weighted_log
from hmmstudio.core.models.origin import Origin


class ArcLearner:
    """P(symbol, next state | state) = E[uses of that arc] / E[uses of any arc from the state]."""

    def __init__(self, text: Corpus, first: ArcTables, origin: Origin, options: EmOptions) -> None:
        if options.freeze != "none":
            raise StudioError("A model that emits on arcs has one table, so neither A nor B can be frozen.")
        self._text = text
        self._origin = origin
        self._hard = options.hard
        self._pseudo_counts = options.pseudo_count * (first.arcs > 0)

    def update(self, model: ArcTables) -> Update:
        """One E-step and M-step."""
        lattice = model.lattice(self._text)
        expected = expected_counts(lattice)
        likelihood = sum_of_possible(expected.log_likelihoods)
        scores = expected.log_likelihoods
        if self._hard:
            paths, scores = best_paths(lattice)
            pins = {t: tag for t, tag in enumerate(paths.tolist()) if tag >= 0}
            expected = expected_counts(lattice.pinned(pins))
        counts = expected.edge[: model.arcs.size].reshape(model.arcs.shape)
        objective = sum_of_possible(scores) + weighted_log(self._pseudo_counts, model.arcs)
        return Update(likelihood, objective, self._maximise(model, counts), impossible_sentences(scores))

    def _maximise(self, model: ArcTables, counts: Floats) -> ArcTables:
        """`counts` is (symbol, state, next state). A state that is never left keeps its arcs."""
        smoothed = counts + self._pseudo_counts
        totals = totals_by_state(smoothed)
        arcs = np.where(totals > 0, ratio(smoothed, totals), model.arcs)
        added = self._pseudo_counts if self._pseudo_counts.any() else None
        return replace(model, origin=self._origin, arcs=arcs, counts=counts, added=added)
