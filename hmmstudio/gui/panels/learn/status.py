"""The line under a run that says what this moment of it shows."""

from hmmstudio.core import notation
from hmmstudio.core.evaluation.run import Move
from hmmstudio.core.training.baum_welch import CANCELLED
from hmmstudio.gui.panels.learn.pages import Moment


def status_of(moment: Moment, cancelled: bool) -> str:
    run, likelihood = moment.run, float(moment.run.frames[moment.iteration].figures[0])
    parts = [
        f"P(text) = {notation.probability(likelihood)}"
        if run.training.text.tokens <= 100
        else f"Log likelihood {notation.number(likelihood, 6)}"
    ]
    if moment.expecting:
        parts.append("E-step: how often each transition and emission is expected to be used")
    elif moment.iteration and (moves := run.moved_most(moment.iteration)):
        parts.append(f"M-step: counts became probabilities; {moves[0].label} moved most, {_change(moves[0])}")
    if moment.iteration == len(run.frames) - 1 and (stopped := run.stopped or CANCELLED * cancelled):
        parts.insert(0, f"Stopped: {stopped}")
    return "   ·   ".join(parts)


def _change(move: Move) -> str:
    """With as many digits as it takes for the two values to differ."""
    for digits in range(3, 13):
        before, after = notation.number(move.before, digits), notation.number(move.after, digits)
        if before != after:
            break
    return f"{before} → {after}"
