"""The line under a run that says what has just happened."""

import math

from hmmstudio.core import notation
from hmmstudio.core.learning.baum_welch import CANCELLED, CONVERGED
from hmmstudio.gui.panels.learn.player import Moment, Still
from hmmstudio.workspace.history import Measure
from hmmstudio.workspace.named_model import Passes
from hmmstudio.workspace.run_pictures import Move

_SHORT_TEXT = 100  # tokens; up to here, a probability can still be read
_SEPARATOR = "   ·   "
_E_STEP = (
    "E-step: forward-backward has counted how often each transition and each word is expected to be used."
)


def caption_of(moment: Moment) -> str:
    caption = f"Iteration {moment.run.offset + moment.iteration}"
    if moment.expecting:
        caption += ", E-step"
    return caption


def status_of(moment: Moment, cancelled: bool) -> str:
    run = moment.run
    is_last = moment.iteration == run.last
    if moment.expecting:
        return _E_STEP
    if is_last and run.stopped == CONVERGED:
        return f"Converged: the last iterations gained almost nothing. In all, {_fit_since(moment, 0)}."
    if is_last and (run.stopped or cancelled):
        return f"Stopped: {run.stopped or CANCELLED}. In all, {_fit_since(moment, 0)}."
    if not moment.iteration:
        return f"The starting model: {_fit_since(moment, 0)}. Press play, and each iteration re-estimates it."
    status = f"M-step: counts became probabilities, and {_fit_since(moment, moment.iteration - 1)}."
    if (still := Still.at_hand(moment)) is not None and still.moves:
        status += f" {still.moves[0].label} moved most, {_change(still.moves[0])}."
    return status


def _fit_since(moment: Moment, earlier: int) -> str:
    """What has become of the likelihood since that iteration."""
    training = moment.run.training
    curve = moment.run.curve(Measure.LOG_LIKELIHOOD)
    before = float(curve[earlier])
    now = float(curve[moment.iteration])
    name = "the log likelihood"
    value = _rounded(now)
    if training.text.tokens <= _SHORT_TEXT:
        name = "P(text)"
        value = notation.probability(now)
    if earlier == moment.iteration:
        return f"{name} is {value}"
    if math.isclose(before, now, rel_tol=1e-12):
        return f"{name} stayed at {value}"
    if now < before:
        return f"{name} fell to {value}{_why_it_can_fall(moment)}"
    if training.text.tokens <= _SHORT_TEXT:
        return f"{name} rose to {value}"
    return f"{name} rose by {_rounded(now - before)} to {value}"


def _rounded(value: float) -> str:
    if abs(value) < 100:
        return notation.number(value, 3)
    return notation.number(round(value))


def _why_it_can_fall(moment: Moment) -> str:
    training = moment.run.training
    if training.options.hard:
        return ", as hard EM improves only the best paths"
    if training.labelled is not None:
        return ", as the tagged sentences count too"
    if training.options.pseudo_count:
        return ", which is the price of smoothing"
    return ""


def _change(move: Move) -> str:
    """With as many digits as it takes for the two values to differ."""
    for digits in range(3, 13):
        before = notation.number(move.before, digits)
        after = notation.number(move.after, digits)
        if before != after:
            break
    return f"{before} → {after}"


def training_status(name: str, passes: Passes) -> str:
    loss, accuracy = passes[-1]
    status = f"{name}{_SEPARATOR}pass {len(passes)}: loss {loss:.3g} per token"
    if accuracy >= 0:
        status += f", held-out accuracy {notation.percent(accuracy)}"
    return status
