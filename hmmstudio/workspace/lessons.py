"""Lessons: TOML files whose steps load an example and set the real panels. docs/formats.md has the format."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import EXAMPLE_PREFIX, RESOURCES, PathLike, read_text_file
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.notation import LOG_BASES
from hmmstudio.workspace.settings import (
    Settings,
    checked,
    keys_of,
    page_named,
    pages_of,
    refuse_unknown,
    view_from,
)
from hmmstudio.workspace.views import AnyView, PanelName

BASES = {"log2": LOG_BASES["log₂"], "ln": LOG_BASES["ln"], "log10": LOG_BASES["log₁₀"]}


class Material(Struct, frozen=True):
    """What a step loads. It holds until a later step names something else."""

    corpus: str | None = None
    tag_column: str | None = None
    held_out: Annotated[float, Meta(ge=0, lt=1)] | None = None
    labels: Annotated[int, Meta(ge=0)] | None = None  # keep only this many tags, for labelling
    model: str | tuple[str, ...] = ()  # of several, the last becomes the chosen one
    train: tuple[dict[str, Any], ...] = ()  # each a kind and its options; the last becomes the current model

    @property
    def models(self) -> tuple[str, ...]:
        if isinstance(self.model, str):
            return (self.model,)
        return self.model


class _Heading(Struct):
    title: str = ""
    credit: str = ""
    topic: str = ""
    every_step: dict[str, Any] = {}
    step: list[dict[str, Any]] = []


class _Frame(Struct):
    """The keys that a step may have whatever its panel."""

    text: str = ""
    panel: PanelName | None = None
    beside: PanelName | None = None
    numbers: Literal["probabilities", "log2", "ln", "log10"] = "probabilities"
    sentence: str | None = None


@dataclass(frozen=True)
class LessonStep:
    text: str
    view: AnyView
    beside: PanelName | None
    base: float | None  # of the logs to show; None for probabilities
    sentence: str | None  # for Decode, whichever panel is shown
    material: Material


@dataclass(frozen=True)
class Lesson:
    title: str
    credit: str
    topic: str
    steps: tuple[LessonStep, ...]


def bundled_lessons() -> list[Path]:
    return sorted((RESOURCES / "lessons").glob("*.toml"))


def read_lesson(path: PathLike) -> Lesson:
    try:
        data = tomllib.loads(read_text_file(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(str(path), f"this is not valid TOML: {error}") from None
    with _naming(path, "above the steps"):
        refuse_unknown(data, [*_Heading.__struct_fields__, *Material.__struct_fields__])
        heading = checked(_Heading, data)
        reader = _StepReader(Path(path).parent, checked(Material, data), heading.every_step)
    if not heading.step:
        raise FileError(str(path), "a lesson needs at least one [[step]]")
    steps = []
    for number, settings in enumerate(heading.step, 1):
        with _naming(path, f"in step {number}"):
            steps.append(reader.read(settings))
    with _naming(path, "under [every_step]"):
        refuse_unknown(heading.every_step, list(reader.keys_so_far))
    return Lesson(heading.title or Path(path).stem, heading.credit, heading.topic, tuple(steps))


@contextmanager
def _naming(path: PathLike, place: str) -> Iterator[None]:
    try:
        yield
    except StudioError as error:
        raise FileError(str(path), f"{place}, {error}") from None


class _StepReader:
    """A step stays on the panel, the page and the material of the steps before it, unless it names others."""

    def __init__(self, folder: Path, material: Material, every_step: Settings) -> None:
        self.keys_so_far: dict[str, None] = {}
        self._folder = folder
        self._material = material
        self._every_step = every_step
        self._panel: PanelName = "decode"
        self._pages: dict[PanelName, type[AnyView]] = {}

    def read(self, own: Settings) -> LessonStep:
        settings = {**self._every_step, **own}
        frame = checked(_Frame, settings)
        self._panel = frame.panel or self._panel
        page = self._page(settings)
        page_keys = keys_of(page, starts_run="start" in settings)
        known = [*_Frame.__struct_fields__, *Material.__struct_fields__, *page_keys]
        refuse_unknown(own, known)
        self.keys_so_far.update(dict.fromkeys(known))
        if not frame.text:
            raise StudioError("text is missing")
        if "search" in page_keys:
            settings.setdefault("search", "")
        view = view_from(page, {key: settings[key] for key in page_keys if key in settings})
        text = " ".join(frame.text.split())
        return LessonStep(text, view, frame.beside, BASES.get(frame.numbers), frame.sentence, self._load(own))

    def _page(self, settings: Settings) -> type[AnyView]:
        first = next(iter(pages_of(self._panel).values()))
        page = page_named(self._panel, settings) or self._pages.get(self._panel, first)
        self._pages[self._panel] = page
        return page

    def _load(self, own: Settings) -> Material:
        earlier = structs.asdict(self._material)
        if own.keys() & {"corpus", "model", "train"}:
            earlier |= {"model": (), "train": ()}
        material = self._material = checked(Material, {**earlier, **own})
        if material.train and material.corpus is None:
            raise StudioError("train needs a corpus")
        for recipe in material.train:
            options = {key: value for key, value in recipe.items() if key not in ("kind", "seed")}
            if str(recipe.get("kind")) not in KINDS:
                raise StudioError(f"each entry of train needs a kind, one of {', '.join(KINDS)}")
            KINDS[recipe["kind"]].options.from_given(options, recipe["kind"])
        return structs.replace(
            material, corpus=self._path(material.corpus), model=tuple(map(self._path, material.models))
        )

    def _path(self, name: str | None) -> str | None:
        if name is None or name.startswith(EXAMPLE_PREFIX):
            return name
        return str(self._folder / name)
