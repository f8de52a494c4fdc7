"""Adding probabilities that are held as logs, without underflow."""

import math

from hmmstudio.core.arrays import Floats
from hmmstudio.core.compiled import inlined
from hmmstudio.core.lattice.layout import LOG_ZERO


@inlined
def _largest(terms: Floats) -> float:
    peak = LOG_ZERO
    for n in range(len(terms)):
        peak = max(peak, terms[n])
    return peak


@inlined
def log_sum(terms: Floats) -> float:
    """log of the sum of exp(terms). Taking out the largest term first keeps the exponentials in range."""
    peak = _largest(terms)
    if len(terms) == 1 or peak == LOG_ZERO:
        return peak
    mass = 0.0
    for n in range(len(terms)):
        if terms[n] > LOG_ZERO:
            mass += math.exp(terms[n] - peak)
    return peak + math.log(mass)


@inlined
def normalise(terms: Floats) -> float:
    """Return `log_sum(terms)`, and turn each term into its share of that sum, unless the sum is log zero."""
    peak = _largest(terms)
    if len(terms) == 1 or peak == LOG_ZERO:
        terms[:] = 1.0
        return peak
    mass = 0.0
    for n in range(len(terms)):
        terms[n] = math.exp(terms[n] - peak)
        mass += terms[n]
    for n in range(len(terms)):
        terms[n] /= mass
    return peak + math.log(mass)
