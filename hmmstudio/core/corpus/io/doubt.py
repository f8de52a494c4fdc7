"""The question that is asked when a file has no plausible reading, or more than one."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.errors import FileError


@dataclass(frozen=True)
class Choice:
    """One way to read a file."""

    title: str
    options: ReadOptions  # all that was asked for before, and what selects this reading
    flags: str  # what to add to a command, such as "--tag-column 2"


def choice_of(title: str, asked: ReadOptions, options: ReadOptions) -> Choice:
    """The flags are those that turn the options that were `asked` for into `options`."""
    flags = []
    for name in ("format", "encoding", "separator", "cut", "word_column", "tag_column"):
        value = getattr(options, name)
        if value != getattr(asked, name):
            flags += [f"--{name.replace('_', '-')}", value]
    if options.no_tags and not asked.no_tags:
        flags.append("--no-tags")
    return Choice(title, options, shlex.join(flags))


class DoubtfulReading(FileError):
    """`cause` says what is in doubt, and `choices` holds the readings, the likeliest first."""

    def __init__(self, file: str, cause: str, choices: Sequence[Choice], line: int | None = None) -> None:
        offers = "".join(f"\n  {choice.flags}  ({choice.title})" for choice in choices)
        super().__init__(file, f"{cause}. Say how to read it:{offers}", line)
        self.cause = cause
        self.choices = tuple(choices)
