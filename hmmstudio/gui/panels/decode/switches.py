"""The ways of showing a lattice that are on or off."""

from dataclasses import dataclass, fields, replace
from typing import Literal

from hmmstudio.workspace.views import DecodeView

IN_OPTIONS = {
    "by_column": "Step a whole column at a time",
    "show_all": "Show every candidate tag",
    "prune": "Prune: skip unlikely tags",
    "cuts": "Show where the text was cut",
    "tokenised": "Split at spaces only",
    "normalised": "Normalise forward values: each column sums to 1",
    "practice": "Practice: fill in the cells yourself",
}


@dataclass(frozen=True)
class Switches:
    """Each has the name of its field in `DecodeView`."""

    by_column: bool = False
    show_all: bool = False
    prune: bool = True
    tokenised: bool = False
    normalised: bool = False
    practice: bool = False
    paths: bool = False
    cuts: bool | Literal["if learned"] = "if learned"

    @property
    def lists_paths(self) -> bool:
        """In practice, the list would give the answer away."""
        return self.paths and not self.practice

    def set_by(self, view: DecodeView) -> "Switches":
        given = {each.name: getattr(view, each.name) for each in fields(self)}
        return replace(self, **{name: value for name, value in given.items() if value is not None})
