"""From a panel's settings as people write them, in a lesson, to a typed view."""

from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

import msgspec

from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.workspace.views import AnyView, LearnView, NewRun, PanelName, TableView, View

Settings = Mapping[str, Any]
Built = TypeVar("Built", bound=msgspec.Struct)

_EM_OPTIONS = [each.name for each in fields(EmOptions) if each.name != "start"]
_RUN_KEYS = ["start", "learn_from", "tagged", *_EM_OPTIONS]


def pages_of(panel: PanelName) -> dict[str, type[AnyView]]:
    """The first is the one that the panel opens on."""
    return {each.page_name(): each for each in get_args(AnyView) if each.panel == panel}


def page_named(panel: PanelName, settings: Settings) -> type[AnyView] | None:
    """The page that the settings turn to, if they name one. Model's pages are named by `table`."""
    pages = pages_of(panel)
    if len(pages) == 1:
        return next(iter(pages.values()))
    if panel == "model":
        if "table" not in settings:
            return None
        return pages.get(str(settings["table"]), TableView)
    if "page" not in settings:
        return None
    if str(settings["page"]) not in pages:
        raise StudioError(f"page must be one of {', '.join(pages)}")
    return pages[settings["page"]]


def keys_of(page: type[View], starts_run: bool = True) -> list[str]:
    own = [name for name in page.__struct_fields__ if name != "new_run"]
    if page is LearnView and starts_run:
        return own + _RUN_KEYS
    if page.panel == "model":
        return list(dict.fromkeys(["table", *own]))
    return list(dict.fromkeys(["page", *own]))


def refuse_unknown(settings: Settings, known: list[str]) -> None:
    for key in settings:
        if key in known:
            continue
        if close := get_close_matches(key, known, 1):
            raise StudioError(f"there is no key {key!r} here; was {close[0]!r} meant?")
        raise StudioError(f"there is no key {key!r} here; there are: {', '.join(known)}")


def view_from(page: type[AnyView], settings: Settings) -> AnyView:
    """`settings` has only keys of `keys_of(page)`."""
    own = {key: value for key, value in settings.items() if key in page.__struct_fields__}
    if page is LearnView and "start" in settings:
        options = {key: settings[key] for key in _EM_OPTIONS if key in settings}
        EmOptions(**options)
        chosen = {key: settings[key] for key in NewRun.__struct_fields__ if key in settings}
        own["new_run"] = checked(NewRun, {**chosen, "options": options})
    view = checked(page, own)
    if "counts" in own or "labels" in own:
        Confusion.given(own.get("labels", []), own.get("counts", []))
    return view


def checked(kind: type[Built], settings: Settings) -> Built:
    """Each value is checked by itself, so that an error can name its key."""
    values = {}
    for field in msgspec.structs.fields(kind):
        if field.name not in settings:
            continue
        try:
            values[field.name] = msgspec.convert(settings[field.name], field.type)
        except msgspec.ValidationError as error:
            raise StudioError(f"{field.name} cannot be {settings[field.name]!r:.60} ({error})") from None
    return kind(**values)
