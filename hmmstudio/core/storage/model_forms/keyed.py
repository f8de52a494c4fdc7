"""A bigram HMM as JSON: `start`, `transitions` and `emissions`, each keyed by name."""

import json
import re
from typing import Any

import msgspec

from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.models.editing import MAX_TEXT_CELLS
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.pasting import END_NAMES
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.model_forms.named import Entry, NamedTables, probability_in

Distribution = dict[str, float | str]  # a string such as "1/3"


class _Document(msgspec.Struct):
    start: Distribution
    transitions: dict[str, Distribution]
    emissions: dict[str, Distribution]
    end: Distribution = {}
    title: str = ""
    credit: str = ""
    sentences: tuple[str, ...] = ()


def is_json(text: str) -> bool:
    """Whether it is an object with either table, however faulty."""
    return (
        text.lstrip().startswith("{")
        and re.search(r'"(transitions|emissions)"\s*:\s*[{\[]', text) is not None
    )


def read_json(text: str, file: str) -> Hmm:
    """The end is the key `end`, or a name such as `end` among the transitions."""
    try:
        document = msgspec.convert(json.loads(text), _Document)
    except json.JSONDecodeError as error:
        raise FileError(file, f"this is not valid JSON: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise FileError(
            file, f'a JSON model has "start", "transitions" and "emissions", each keyed by name. {error}'
        ) from None
    tables = NamedTables(file, list(dict.fromkeys([*document.transitions, *document.emissions])))
    rows: dict[str | None, Distribution] = {None: document.start}
    for source, distribution in (rows | document.transitions).items():
        for name, value in distribution.items():
            target: str | None = name
            if name.lower() in END_NAMES and name not in tables.states:
                target = None
            tables.transitions.append(Entry(source, target, probability_in(file, str(value), None)))
    for state, value in document.end.items():
        tables.transitions.append(Entry(state, None, probability_in(file, str(value), None)))
    for state, distribution in document.emissions.items():
        for word, value in distribution.items():
            tables.emissions.append(Entry(state, word, probability_in(file, str(value), None)))
    return tables.hmm(Origin(title=document.title, credit=document.credit, sentences=document.sentences))


def model_json(model: Tagger) -> str:
    """A and B as they stand, without counts or the handling of unknown words."""
    if not isinstance(model, Hmm):
        raise StudioError(f"Only a bigram HMM has a JSON form, and this model is a {model.kind}.")
    tags = model.tags
    words = model.vocabulary.words
    if len(tags) * max(len(words), len(tags)) > MAX_TEXT_CELLS:
        raise StudioError(
            f"A JSON model may have at most {MAX_TEXT_CELLS:,} cells; save this one as a model file."
        )
    origin = model.origin
    about = {"title": origin.title, "credit": origin.credit, "sentences": origin.sentences}
    document: dict[str, Any] = {key: value for key, value in about.items() if value}
    a = model.transitions.probabilities
    document["start"] = _keyed(tags, a[-1, :-1].tolist())
    document["transitions"] = _keyed(tags, [_keyed(tags, row) for row in a[:-1, :-1].tolist()])
    if model.has_end:
        document["end"] = _keyed(tags, a[:-1, -1].tolist())
    b = model.emissions.rows().dense().T
    document["emissions"] = _keyed(tags, [_keyed(words, row) for row in b.tolist()])
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def _keyed(names: tuple[str, ...], values: list[Any]) -> dict[str, Any]:
    return dict(zip(names, values, strict=True))
