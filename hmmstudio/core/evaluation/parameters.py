"""Where a sentence uses each of the parameters that Baum-Welch counts."""

from collections import defaultdict

import numpy as np

from hmmstudio.core.models.learnable import Parameter, as_learnable
from hmmstudio.core.models.tagger import Decoding


def _step_parameters(decoding: Decoding, t: int, previous: int, tag: int) -> list[Parameter]:
    """Those used in going from `previous` to `tag` at position t. Position T is the end of the sentence."""
    word = None
    if t < len(decoding.words):
        word = decoding.words[t]
    return as_learnable(decoding.model).step_parameters(previous, word, tag)


def path_parameters(decoding: Decoding, path: list[int]) -> list[Parameter]:
    """Every use of a parameter along one tagging."""
    boundary = len(decoding.model.tags)
    tags = [boundary, *path, boundary]
    used = []
    for t in range(len(path) + 1):
        used += _step_parameters(decoding, t, tags[t], tags[t + 1])
    return used


def expected_uses(decoding: Decoding) -> dict[Parameter, dict[int, float]]:
    """For each parameter, the posterior probability that it is used at each position.

    P(i → j at t | words) = forward[t − 1, i] × step(i, j, t) × backward[t, j] / the total.
    """
    trellis = decoding.trellis
    uses: dict[Parameter, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for t in range(len(trellis) + 1):
        forward = trellis.cells("forward", t - 1)[0]
        backward = trellis.cells("backward", t)[0]
        rows = np.arange(len(forward))[:, None]
        columns = np.arange(len(backward))[None]
        steps = np.sum(trellis.factors(t, 0, rows, columns), axis=0)
        posteriors = np.exp(forward[:, None] + steps + backward - trellis.total)
        previous_tags = trellis.candidates(t - 1).tolist()
        tags = trellis.candidates(t).tolist()
        for i, j in np.argwhere(posteriors).tolist():
            for parameter in _step_parameters(decoding, t, previous_tags[i], tags[j]):
                uses[parameter][t] += posteriors[i, j]
    return uses
