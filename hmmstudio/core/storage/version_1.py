"""Version 1 of both file formats wrote a shared object once, and then `{"same as": its number}`.

Objects are numbered in the order in which they end. Plain mappings have no numbers, so telling the two apart
takes the table below. It describes released files, and so must never change.
"""

from typing import Any

from hmmstudio.core.storage.archive import Content

_LIST = "list of "
_MAPPING = "mapping of "

# For each kind of object, its fields that hold other objects.
_NESTED: dict[str, dict[str, str]] = {
    "project": {
        "datasets": _LIST + "dataset",
        "entries": _LIST + "entry",
        "runs": _LIST + "run",
        "dataset": "dataset",
        "entry": "entry",
    },
    "dataset": {"loaded": "loaded", "options": "flat", "edits": _LIST + "flat", "other": "loaded"},
    "loaded": {"everything": "corpus"},
    "corpus": {"words": "flat", "columns": _MAPPING + "flat", "report": "report", "tag_map": _LIST + "flat"},
    "report": {"sources": _LIST + "flat", "problems": _LIST + "flat"},
    "entry": {"model": "model", "dataset": "dataset"},
    "run": {
        "text": "corpus",
        "options": "flat",
        "first": "model",
        "labelled": "corpus",
        "held_out": "corpus",
        "frames": _LIST + "flat",
    },
    "model": {
        "vocabulary": "flat",
        "origin": "origin",
        "counts": "flat",
        "transitions": "flat",
        "emissions": "emissions",
        "bigrams": "flat",
        "trigrams": "flat",
        "lexicon": "flat",
        "speller": "speller",
        "context": "context",
        "smoothed": "flat",
        "index": "index",
        "weights": "flat",
        "helpers": _MAPPING + "model",
    },
    "origin": {"tag_map": _LIST + "flat"},
    "emissions": {"weights": "flat"},
    "speller": {"index": "index", "weights": "flat"},
    "context": {"lexicon": "flat", "before": "flat", "after": "flat"},
    "index": {"slots": _LIST + "flat"},
    "flat": {},
}


def without_references(content: Content, kind: str) -> Content:
    """Each reference becomes the very dict that it stood for, so sharing can still be seen."""
    return _resolved(content, kind, [])


def _resolved(value: Any, kind: str, numbered: list[Content]) -> Any:
    if kind.startswith(_LIST):
        return [_resolved(item, kind.removeprefix(_LIST), numbered) for item in value]
    if kind.startswith(_MAPPING):
        return {key: _resolved(item, kind.removeprefix(_MAPPING), numbered) for key, item in value.items()}
    if not isinstance(value, dict):
        return value  # None, or an arc model's counts, which are an array
    if "same as" in value:
        return numbered[value["same as"]]
    for field in value:
        if field in _NESTED[kind]:
            value[field] = _resolved(value[field], _NESTED[kind][field], numbered)
    numbered.append(value)
    return value
