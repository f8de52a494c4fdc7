"""HMM Studio's Python interface. Names load on first use, so importing the package costs nothing."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Corpus": "corpus.corpus",
    "NoPathError": "errors",
    "StudioError": "errors",
    "StudioWarning": "errors",
    "baum_welch": "learning.baum_welch",
    "cross_validate": "evaluation.experiments",
    "perplexity": "evaluation.information",
    "score": "evaluation.outputs",
    "evaluate": "evaluation.scoring",
    "guesses": "learning.guessing",
    "evaluate_from_text": "evaluation.from_text",
    "load_model": "storage.models",
    "read_corpus": "corpus.io.reading",
    "read_map": "corpus.tagmap",
    "save_corpus": "corpus.io.saving",
    "save_model": "storage.models",
    "save_with_guesses": "learning.guess_files",
    "search": "corpus.search",
    "split": "corpus.splits",
    "suggest": "learning.suggestions",
    "train": "models.registry",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hmmstudio' has no attribute {name!r}")
    return getattr(import_module(f"hmmstudio.core.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
