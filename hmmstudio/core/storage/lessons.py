"""Lessons: TOML files whose steps load an example and set the real panels. docs/lessons.md has the format."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hmmstudio.core.errors import FileError
from hmmstudio.core.files import EXAMPLE_PREFIX, RESOURCES, PathLike, read_text_file

PANELS = ("corpus", "model", "decode", "learn", "evaluate")
_LOADS: dict[str, Any] = {
    "corpus": str,
    "model": str,
    "train": list,
    "tag_column": str,
    "held_out": (int, float),
}


@dataclass(frozen=True)
class LessonStep:
    text: str
    panel: str
    beside: str | None
    numbers: str | None  # probabilities, or the name of a log
    view: Mapping[str, Any]  # settings for `panel`
    corpus: str | None
    tag_column: str | None
    held_out: float | None
    model: str | None
    train: tuple[Mapping[str, Any], ...]  # each a kind and its options; the last becomes the current model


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
    if not isinstance(data.get("step"), list) or not data["step"]:
        raise FileError(str(path), "a lesson needs at least one [[step]]")
    shared = data.get("every_step", {}) if isinstance(data.get("every_step", {}), dict) else {}
    loaded: dict[str, Any] = {key: data[key] for key in _LOADS if key in data}
    steps, panel = [], "decode"
    for number, raw in enumerate(data["step"], 1):
        if not isinstance(raw, dict) or not isinstance(raw.get("text"), str):
            raise FileError(str(path), f"step {number} needs a text")
        if "model" in raw or "train" in raw or "corpus" in raw:
            loaded = {key: value for key, value in loaded.items() if key not in ("model", "train")}
        loaded |= {key: raw[key] for key in _LOADS if key in raw}
        panel = raw.get("panel", panel)
        steps.append(_step(shared | raw, panel, loaded, Path(path), number))
    title, credit, topic = (str(data.get(key, "")) for key in ("title", "credit", "topic"))
    return Lesson(title or Path(path).stem, credit, topic, tuple(steps))


def _step(raw: dict[str, Any], panel: str, loaded: dict[str, Any], path: Path, number: int) -> LessonStep:
    if panel not in PANELS or raw.get("beside", panel) not in PANELS:
        raise FileError(str(path), f"in step {number}, a panel must be one of {', '.join(PANELS)}")
    wrong = [key for key, value in loaded.items() if not isinstance(value, _LOADS[key])]
    if wrong or not all(isinstance(each, dict) and "kind" in each for each in loaded.get("train", [])):
        raise FileError(str(path), f"in step {number}, {(wrong or ['train'])[0]} has the wrong form")
    if "train" in loaded and "corpus" not in loaded:
        raise FileError(str(path), f"step {number} trains a model, so it needs a corpus")
    corpus, model = (_beside(path, loaded.get(key)) for key in ("corpus", "model"))
    view = {
        key: value for key, value in raw.items() if key not in ("text", "panel", "beside", "numbers", *_LOADS)
    }
    text, train = " ".join(raw["text"].split()), tuple(loaded.get("train", ()))
    return LessonStep(
        text,
        panel,
        raw.get("beside"),
        raw.get("numbers"),
        view,
        corpus,
        loaded.get("tag_column"),
        loaded.get("held_out"),
        model,
        train,
    )


def _beside(lesson: Path, name: str | None) -> str | None:
    return name if name is None or name.startswith(EXAMPLE_PREFIX) else str(lesson.parent / name)
