"""Model files, and the built-in example models."""

import operator
import os
import warnings
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from hmmstudio.core.corpus.io.reading import read_corpus
from hmmstudio.core.errors import FileError, StudioWarning
from hmmstudio.core.files import (
    EXAMPLE_PREFIX,
    RESOURCES,
    PathLike,
    naming_errors,
    read_text_file,
    write_text,
)
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.models.registry import RECORDS, train
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage import archive
from hmmstudio.core.storage.model_forms.keyed import model_json
from hmmstudio.core.storage.model_text import is_model_text, model_text, parse_model
from hmmstudio.core.storage.version_1 import without_references

FORMAT = archive.FileFormat("model", [partial(without_references, kind="model")])
SAMPLE_SENTENCE = "I want to book that race."
# Examples that are counted from their corpus: the options, a sentence to try, and whose example it is.
_COUNTED: dict[str, tuple[dict[str, Any], str, str]] = {
    "sample": ({}, SAMPLE_SENTENCE, "Model-written and model-labelled for HMM Studio"),
    "ram-books": (
        {"smoothing": "none", "guess_unknown": False},
        "Ram got many NLP books .",
        "Pushpak Bhattacharyya",
    ),
}


def record_of(model: Tagger) -> ModelRecord:
    return RECORDS[model.kind].of(model)


def any_model_record() -> Any:
    """The type that a stored model of any kind has."""
    return reduce(operator.or_, RECORDS.values())


def save_model(model: Tagger, path: PathLike, text: bool = False) -> None:
    """A name that ends in .json gets A and B as JSON. With `text`, any other gets them in the text form."""
    if os.fspath(path).lower().endswith(".json"):
        write_text(path, model_json(model))
        if model.origin.corpus:
            warnings.warn(
                "JSON holds A and B alone: no counts, and nothing for unknown words.", StudioWarning, 2
            )
    elif text:
        write_text(path, model_text(model))
    else:
        archive.write(path, FORMAT, record_of(model))


def load_model(path: PathLike) -> Tagger:
    """A saved model, a model in any readable form, or `example:NAME`."""
    name = os.fspath(path)
    if name.startswith(EXAMPLE_PREFIX):
        return _example(name.removeprefix(EXAMPLE_PREFIX))
    with naming_errors(name), open(name, "rb") as stream:
        is_zip = stream.read(2) == b"PK"
    if is_zip:
        return _read(name)
    return parse_model(read_text_file(name), name)


def _read(path: str) -> Tagger:
    with archive.reading(path, FORMAT) as opened:
        if (kind := opened.content["kind"]) not in RECORDS:
            raise FileError(path, f"this version of HMM Studio has no model of the kind {kind!r}")
        return opened.record(RECORDS[kind]).restored()


def is_model_file(path: PathLike) -> bool:
    """For files that are dropped on the window, and might as well be corpora."""
    name = os.fspath(path)
    if name.startswith(EXAMPLE_PREFIX):
        return name.removeprefix(EXAMPLE_PREFIX) in example_models() and name != f"{EXAMPLE_PREFIX}sample"
    if archive.is_of_format(name, FORMAT) or name.lower().endswith((".hmm", ".model")):
        return True
    try:
        return (
            os.path.isfile(name) and os.path.getsize(name) < 200_000 and is_model_text(read_text_file(name))
        )
    except FileError:
        return False


def is_counted_example(name: str) -> bool:
    """Whether it names both an example model and the corpus that the model is counted from."""
    return name.startswith(EXAMPLE_PREFIX) and name.removeprefix(EXAMPLE_PREFIX) in _COUNTED


def example_models() -> list[str]:
    return sorted([*_COUNTED, *(path.stem for path in (RESOURCES / "examples").glob("*.hmm"))])


def _example(name: str) -> Tagger:
    if name not in example_models():
        raise FileError(
            EXAMPLE_PREFIX + name, f"there is no such example model; there are: {', '.join(example_models())}"
        )
    if name in _COUNTED:
        options, sentence, credit = _COUNTED[name]
        model = train(read_corpus(EXAMPLE_PREFIX + name), **options)
        return replace(model, origin=replace(model.origin, title=name, credit=credit, sentences=(sentence,)))
    return load_model(RESOURCES / "examples" / f"{name}.hmm")
