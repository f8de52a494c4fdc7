"""Lets an object show itself in a notebook."""

from importlib import import_module
from typing import Any


class Shown:
    """The figures belong to the window, which the core never imports. So they are asked for by name, and only now."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Any:
        return import_module("hmmstudio.notebook").bundle(self)
