"""What was read, guessed and left out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from hmmstudio.core.corpus.original import Original


@dataclass(frozen=True)
class Problem:
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.message}"


@dataclass(frozen=True)
class Source:
    name: str
    format: str
    encoding: str
    role: str | None = None  # train, dev or test, going by the file's name
    original: Original | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Report:
    sources: tuple[Source, ...] = ()
    problems: tuple[Problem, ...] = ()
    set_aside: int = 0  # sentences
    left_out: Mapping[str, str] = field(default_factory=dict)  # file, and why
    notes: tuple[str, ...] = ()
    column_numbers: Mapping[str, int] = field(default_factory=dict)
    contractions: Mapping[str, str] = field(default_factory=dict)  # a written word, and its tokens by tabs

    @property
    def format(self) -> str:
        return _most_common_first([source.format for source in self.sources])

    @property
    def encoding(self) -> str:
        return _most_common_first([source.encoding for source in self.sources])


def _most_common_first(values: list[str]) -> str:
    return ", ".join(value for value, _ in Counter(values).most_common())


def shared_folder_length(names: list[str]) -> int:
    """How many characters at the start of every name are the folders that they all lie in."""
    folders = [name.replace("\\", "/").split("/")[:-1] for name in names]
    length = 0
    for level in zip(*folders, strict=False):
        if len(set(level)) > 1:
            break
        length += len(level[0]) + 1
    return length
