"""Probabilities under the names of their states and words. Every readable form becomes an HMM through these."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.corpus.limits import MAX_TAGS
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.models.editing import MAX_TEXT_CELLS
from hmmstudio.core.models.hmm.arrays import given_hmm
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.notation import parse_number, quoted


class Entry(NamedTuple):
    """One probability. As the source None is the start, and as the target the end."""

    source: str | None
    target: str | None
    probability: float
    line: int | None = None


def probability_in(file: str, text: str, line: int | None) -> float:
    """Raises FileError, with the line."""
    try:
        return parse_number(text)
    except StudioError as error:
        raise FileError(file, str(error), line) from None


@dataclass
class NamedTables:
    """What is not listed has probability zero. The target of an emission is its word."""

    file: str
    states: list[str]
    transitions: list[Entry] = field(default_factory=list)
    emissions: list[Entry] = field(default_factory=list)

    def hmm(self, origin: Origin) -> Hmm:
        """Raises FileError for a name that is no state, or an entry that comes twice."""
        if not 0 < len(self.states) <= MAX_TAGS or len(set(self.states)) < len(self.states):
            raise FileError(
                self.file, f"a model needs from 1 to {MAX_TAGS:,} states, each with a name of its own"
            )
        if not any(entry.source is None for entry in self.transitions):
            raise FileError(self.file, 'the model needs probabilities for "start"')
        states: dict[str | None, int] = {name: number for number, name in enumerate([*self.states, None])}
        a = self._table(self.transitions, states, states)
        has_end = any(entry.target is None for entry in self.transitions)

        emissions = [entry._replace(target=normalised(entry.target or "")) for entry in self.emissions]
        words = tuple(dict.fromkeys(entry.target or "" for entry in emissions))
        if not words or not all(words):
            raise FileError(self.file, "the emissions need at least one word, and none may be empty")
        if len(words) * len(self.states) > MAX_TEXT_CELLS:
            raise FileError(self.file, f"a table in a text model may have at most {MAX_TEXT_CELLS:,} cells")
        del states[None]
        b = self._table(emissions, states, {word: number for number, word in enumerate(words)}).T
        return given_hmm(self.states, words, Transitions(a, has_end), b, origin)

    def _table(
        self, entries: list[Entry], rows: dict[str | None, int], columns: dict[str | None, int]
    ) -> Floats:
        table = np.zeros((len(rows), len(columns)))
        seen = set()
        for entry in entries:
            for name, known in ((entry.source, rows), (entry.target, columns)):
                if name not in known:
                    listed = ", ".join(self.states[:12])
                    raise FileError(
                        self.file, f"{quoted(name or '')} is not one of the states ({listed})", entry.line
                    )
            place = rows[entry.source], columns[entry.target]
            if place in seen:
                pair = f"{quoted(entry.source or 'start')} to {quoted(entry.target or 'end')}"
                raise FileError(self.file, f"the probability from {pair} comes twice", entry.line)
            seen.add(place)
            table[place] = entry.probability
        return table
