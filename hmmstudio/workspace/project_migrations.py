"""Brings a project of an earlier version to the next. Each works on plain JSON, as that version wrote it."""

from typing import Any

import msgspec

from hmmstudio.core.storage.archive import Content
from hmmstudio.core.storage.version_1 import without_references
from hmmstudio.workspace.numbering import Numbering
from hmmstudio.workspace.views import AnyView


def version_1_to_2(content: Content) -> Content:
    """What was shared by reference moves into lists, and each panel's settings become a typed view."""
    old = without_references(content, "project")
    corpora = Numbering[Content]()
    taggers = Numbering[Content]()
    datasets = Numbering[Content]()
    entries = Numbering[Content]()

    def loaded(value: Content | None) -> Content | None:
        if value is None:
            return None
        return value | {"everything": corpora.place(value["everything"])}

    def dataset(value: Content) -> Content:
        kept = {name: each for name, each in value.items() if name != "in_project"}
        return kept | {"loaded": loaded(value["loaded"]), "other": loaded(value["other"])}

    def model(value: Content) -> Content:
        entries.place(value)
        return value | {
            "model": taggers.place(value["model"]),
            "dataset": datasets.place_if_any(value["dataset"]),
        }

    def run(value: Content) -> Content:
        texts = {name: corpora.place_if_any(value[name]) for name in ("text", "labelled", "held_out")}
        kept = {name: each for name, each in value.items() if name != "frames"}
        return kept | texts | {"first": taggers.place(value["first"])} | _iterations(value["frames"])

    return {
        "open_datasets": [datasets.place(each) for each in old["datasets"]],
        "models": [model(each) for each in old["entries"]],
        "runs": [run(each) for each in old["runs"]],
        "chosen_dataset": datasets.place_if_any(old["dataset"]),
        "chosen_model": entries.place_if_any(old["entry"]),
        "datasets": [dataset(each) for each in datasets.items],
        "corpora": corpora.items,
        "taggers": taggers.items,
        "base": old["base"],
        "layout": _layout(old["view"]),
    }


def _iterations(frames: list[Content]) -> Content:
    """Version 1 kept the figures and the picture of each iteration together."""
    pictures = [
        {"iteration": iteration, "probabilities": frame["probabilities"], "counts": frame["counts"]}
        for iteration, frame in enumerate(frames)
    ]
    return {"figures": [frame["figures"] for frame in frames], "pictures": pictures}


def _layout(old: Content) -> Content:
    views = [_view(panel, settings) for panel, settings in old.get("panels", {}).items()]
    return {
        "current": old.get("current", "decode"),
        "beside": old.get("beside"),
        "views": list(filter(_is_valid, views)),
    }


def _view(panel: str, settings: Content) -> Content:
    view = {name: value for name, value in settings.items() if value is not None}
    if panel in ("corpus", "evaluate"):
        view["shows"] = view.pop("page", None)
    elif panel != "model":
        view["shows"] = panel
    elif view.get("table") in ("diagram", "samples", "structure"):
        view["shows"] = view.pop("table")
    else:
        view["shows"] = "table"
    if "position" in view:
        iteration, stop = divmod(view.pop("position"), 2)
        view |= {"iteration": iteration, "e_step": stop == 1}
    return view


def _is_valid(view: Any) -> bool:
    """Version 1 saved a lesson's typos along with the rest. Such a setting never showed anything."""
    try:
        msgspec.convert(view, AnyView)
    except msgspec.ValidationError:
        return False
    return True
