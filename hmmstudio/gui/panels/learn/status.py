"""The lines under a run that say what this moment of it shows."""

from hmmstudio.core import notation
from hmmstudio.core.learning.baum_welch import CANCELLED
from hmmstudio.gui.panels.learn.player import Moment
from hmmstudio.workspace.history import Measure
from hmmstudio.workspace.named_model import Passes
from hmmstudio.workspace.run import Move

_SHORT_TEXT = 100  # tokens; up to here, a probability can still be read
_SEPARATOR = "   ·   "


def caption_of(moment: Moment) -> str:
    caption = f"Iteration {moment.run.offset + moment.iteration}"
    if moment.expecting:
        caption += ", E-step"
    return caption


def status_of(moment: Moment, cancelled: bool) -> str:
    run = moment.run
    parts = []
    if moment.iteration == len(run.frames) - 1 and (run.stopped or cancelled):
        parts.append(f"Stopped: {run.stopped or CANCELLED}")
    likelihood = float(run.frames[moment.iteration].figures[Measure.LOG_LIKELIHOOD])
    if run.training.text.tokens <= _SHORT_TEXT:
        parts.append(f"P(text) = {notation.probability(likelihood)}")
    else:
        parts.append(f"Log likelihood {notation.number(likelihood, 6)}")
    if moment.expecting:
        parts.append("E-step: how often each transition and emission is expected to be used")
    elif moment.iteration and (moves := run.moved_most(moment.iteration)):
        parts.append(f"M-step: counts became probabilities; {moves[0].label} moved most, {_change(moves[0])}")
    return _SEPARATOR.join(parts)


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
