"""Runs each kind of job once on the sample, so that its kernels are in numba's cache before anyone waits.

The window runs this module as a process of its own, because the compiler holds the GIL for seconds on end.
"""

import os
import sys
import threading
from contextlib import suppress

from hmmstudio.core import compiled
from hmmstudio.core.corpus.io.reading import read_corpus
from hmmstudio.core.evaluation.experiments import warm_up
from hmmstudio.core.files import EXAMPLE_PREFIX
from hmmstudio.core.learning.baum_welch import baum_welch
from hmmstudio.core.models.registry import KINDS, train
from hmmstudio.workspace.named_model import NamedModel

_SENTENCES = 20


def load_decoder() -> None:
    """The kernels that a keystroke needs."""
    compiled.always_compile()
    NamedModel.opened(f"{EXAMPLE_PREFIX}race")


def load_the_rest() -> None:
    """Those for tagging, Baum-Welch and training, in the order in which people tend to need them."""
    text = read_corpus(f"{EXAMPLE_PREFIX}sample").take(range(_SENTENCES))
    model = train(text, segmenter=False)
    model.predict(text)
    model.sentence_log_likelihoods(text)
    list(baum_welch(text, start="random", iterations=1))
    list(baum_welch(text, dictionary=text, iterations=1))
    for kind in KINDS:
        warm_up(text, kind)


def _end_with(window: int) -> None:
    """When the process with this id ends, however it does."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(window).wait()
    os._exit(0)


def main() -> None:
    """Takes the id of the window's process. Prints a line once the decoder is in the cache."""
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    load_decoder()
    print(flush=True)
    load_the_rest()


if __name__ == "__main__":
    main()
