"""Options dataclasses. One declaration drives the form, the command's flags and the saved header."""

import math
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeVar

from hmmstudio.core.errors import StudioError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Option:
    label: str
    help: str
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = 1_000_000
    only_when: tuple[str, object] | None = None  # another option, and the value that makes this one matter


def option(default: Value, label: str, help: str, **details: Any) -> Value:
    return field(default=default, metadata={"option": Option(label, help, **details)})


@dataclass(frozen=True)
class Options:
    presets: ClassVar[dict[str, dict[str, Any]]] = {}

    def __post_init__(self) -> None:
        for name, default, spec in self.described():
            value = getattr(self, name)
            if not _fits(value, default, spec):
                raise StudioError(f"{name} must be {_expected(default, spec)}, not {value!r}")
            object.__setattr__(self, name, _as_type_of(default, value))

    @classmethod
    def described(cls) -> list[tuple[str, Any, Option]]:
        return [(each.name, each.default, each.metadata["option"]) for each in fields(cls)]

    @classmethod
    def from_given(cls, given: dict[str, Any], owner: str) -> Self:
        """An option that matters only with another implies it: giving k alone means add-k."""
        given = dict(given)
        if cls.presets and (preset := given.pop("preset", None)) is not None:
            if preset not in cls.presets:
                raise StudioError(f"preset must be one of {', '.join(cls.presets)}, not {preset!r}")
            given = cls.presets[preset] | given
        specs = {name: spec for name, _, spec in cls.described()}
        if strange := [name for name in given if name not in specs]:
            raise StudioError(f"{owner} has no option {strange[0]!r}; it has: {', '.join(specs) or 'none'}")
        implied = dict(needed for name in given if (needed := specs[name].only_when))
        return cls(**{**implied, **given})


def _as_type_of(default: Any, value: Any) -> Any:
    if isinstance(default, tuple):
        return tuple(map(str, value))
    return type(default)(value)


def _fits(value: Any, default: object, spec: Option) -> bool:
    """An option takes values of its default's type."""
    if isinstance(default, bool):
        return isinstance(value, bool)
    if isinstance(default, str):
        return value in spec.choices
    if isinstance(default, tuple):
        return isinstance(value, tuple | list) and all(
            each in spec.choices or not spec.choices for each in value
        )
    if isinstance(default, int) and not isinstance(value, Integral):
        return False
    return isinstance(value, Real) and math.isfinite(value) and spec.low <= float(value) <= spec.high


def _expected(default: object, spec: Option) -> str:
    if isinstance(default, bool):
        return "true or false"
    if isinstance(default, str):
        return f"one of {', '.join(spec.choices)}"
    if isinstance(default, tuple):
        return f"a list drawn from {', '.join(spec.choices) or 'the columns'}"
    if isinstance(default, int):
        return f"a whole number from {spec.low:g} to {spec.high:,.0f}"
    return f"a number from {spec.low:g} to {spec.high:,.0f}"
