"""HMM Studio's Python interface. Names load on first use, so importing the package costs nothing.

>>> import hmmstudio
>>> hmmstudio.train(hmmstudio.read_corpus("example:sample")).tag(["I", "race"])
['PRON', 'VERB']
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hmmstudio.version import __version__ as __version__

if TYPE_CHECKING:
    from hmmstudio.api import (
        baum_welch,
        cross_validate,
        evaluate,
        evaluate_from_text,
        guesses,
        hmm,
        load_model,
        perplexity,
        read_corpus,
        read_map,
        save_corpus,
        save_model,
        save_with_guesses,
        score,
        search,
        split,
        suggest,
        train,
    )
    from hmmstudio.core.corpus.corpus import Corpus
    from hmmstudio.core.errors import NoPathError, StudioError, StudioWarning
    from hmmstudio.core.models.tagger import Tagger
else:
    _HOMES = {
        "Corpus": "core.corpus.corpus",
        "NoPathError": "core.errors",
        "StudioError": "core.errors",
        "StudioWarning": "core.errors",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'hmmstudio' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"hmmstudio.{_HOMES.get(name, 'api')}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Corpus",
    "NoPathError",
    "StudioError",
    "StudioWarning",
    "Tagger",
    "baum_welch",
    "cross_validate",
    "evaluate",
    "evaluate_from_text",
    "guesses",
    "hmm",
    "load_model",
    "perplexity",
    "read_corpus",
    "read_map",
    "save_corpus",
    "save_model",
    "save_with_guesses",
    "score",
    "search",
    "split",
    "suggest",
    "train",
]
