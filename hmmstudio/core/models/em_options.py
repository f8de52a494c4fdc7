"""What can be chosen about a Baum-Welch run."""

from dataclasses import dataclass

from hmmstudio.core.corpus.limits import MAX_TAGS
from hmmstudio.core.options import Options, option


@dataclass(frozen=True)
class EmOptions(Options):
    """What can be chosen about a run of Baum-Welch."""

    states: int = option(
        17, "States", "How many hidden states, when no model is given.", low=1, high=MAX_TAGS
    )
    start: str = option(
        "clusters", "Start", "The first model, when none is given.", choices=("clusters", "random", "uniform")
    )
    iterations: int = option(50, "Iterations", "Stop after this many at the latest.")
    tolerance: float = option(
        1e-6,
        "Tolerance",
        "Stop once the objective gains less than this share of itself; 0 never stops.",
        high=1,
    )
    seed: int = option(0, "Seed", "The same seed gives the same run.", high=2**31 - 1)
    end_state: bool = option(True, "End state", "Also model where sentences stop, when no model is given.")
    hard: bool = option(False, "Hard (Viterbi) EM", "Count only each sentence's best path.")
    pseudo_count: float = option(0.0, "Pseudo-count", "Added to every count that the first model allows.")
    freeze: str = option("none", "Freeze", "A table to leave as it is.", choices=("none", "A", "B"))
    labelled_weight: float = option(
        1.0, "Weight of tagged text", "How many raw sentences a tagged one is worth."
    )
