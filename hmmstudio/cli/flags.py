"""Flags that several commands share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import click

from hmmstudio.cli.paths import INPUT, expand_patterns
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import CUTS, ReadOptions
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.io.registry import ALIASES, FORMATS
from hmmstudio.core.corpus.io.text import UNTAGGED_NOTE
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.core.options import Option, Options
from hmmstudio.core.segmenting.reading import cut_by

Command = Callable[..., Any]
_PROBLEMS_SHOWN = 5
_SWITCH_NAMES = {True: "on", False: "off"}

corpora_argument = click.argument(
    "corpora", metavar="CORPUS...", nargs=-1, required=True, type=INPUT, callback=expand_patterns
)
model_argument = click.argument("model_path", metavar="MODEL", type=INPUT)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seeds every random choice."
)


def held_out_option(help: str, default: float = 0) -> Callable[[Command], Command]:
    """The --held-out flag, with what it means for this command."""
    return click.option(
        "--held-out", type=click.FloatRange(0, 1, max_open=True), default=default, metavar="SHARE", help=help
    )


@dataclass(frozen=True)
class Reader:
    """Reads corpora as the reading flags say."""

    options: ReadOptions
    edits: tagmap.TagMap

    def read(self, paths: Sequence[str], model: Tagger | None = None, quiet: bool = False) -> Corpus:
        """Given a model, raw text is cut into its tokens, and its tag column is the default."""
        options = self.options
        if model is not None:
            options = replace(cut_by(model.segmenter, options), preferred_column=model.origin.tag_column)
            options = replace(options, feature_columns=model.input_columns)
        corpus = load(paths, options).corpus(options.strict)
        if self.edits and (missed := tagmap.unmapped(corpus.tag_counts, self.edits)):
            note(
                f"Note: the map lacks {plural(len(missed), 'tag')}, which stay as they are: {' '.join(missed[:20])}"
            )
        if not quiet:
            _mention(corpus)
        return corpus.edited(*self.edits)


def _mention(corpus: Corpus) -> None:
    report = corpus.report
    for message in report.notes:
        if message != UNTAGGED_NOTE:
            note(f"Note: {message}")
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        note(f"Warning: {problem}")
    if report.set_aside:
        note(
            f"Warning: {plural(report.set_aside, 'sentence')} set aside; `hmmstudio info` lists every problem."
        )
    unusual = [name for name, why in report.left_out.items() if why != "it is not data"]
    if unusual:
        first = unusual[0]
        note(f"Note: {plural(len(unusual), 'file')} left out, such as {first}: {report.left_out[first]}.")


def reads_corpora(command: Command) -> Command:
    """Adds the reading flags, and hands the command a `reader`."""

    @click.option(
        "--format",
        type=click.Choice([*FORMATS, *ALIASES], False),
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)}. Recognised from the content by default.",
    )
    @click.option("--encoding", help="Needed unless the text is UTF-8, UTF-16 or Windows-1252.")
    @click.option("--word-column", metavar="COLUMN", help="A header name, or a number from 1.")
    @click.option(
        "--tag-column",
        metavar="COLUMN",
        help="A header name, a number from 1, or in CoNLL-U a field (xpos) or feature (Case).",
    )
    @click.option("--no-tags", is_flag=True, help="Read only the words.")
    @click.option("--separator", metavar="MARK", help="Between a word and its tag, or between cells.")
    @click.option(
        "--cut", type=click.Choice(CUTS, False), help="At which of its separators a word/TAG token is cut."
    )
    @click.option("--strict", is_flag=True, help="A malformed sentence is an error, not set aside.")
    @click.option(
        "--merge", is_flag=True, help="Read everything as one corpus, with no train, dev and test roles."
    )
    @click.option("--strip-brown", is_flag=True, help="Remove Brown's -TL, -HL, -NC and FW- from the tags.")
    @click.option("--tag-map", metavar="FILE", type=INPUT, help="Rename tags by a .map file.")
    @wraps(command)
    def wrapped(strip_brown: bool, tag_map: str | None, **values: Any) -> Any:
        names = (
            "format",
            "encoding",
            "word_column",
            "tag_column",
            "no_tags",
            "separator",
            "cut",
            "strict",
            "merge",
        )
        options = ReadOptions(**{name: values.pop(name) for name in names})
        edits = []
        if strip_brown:
            edits.append(tagmap.STRIP_BROWN)
        if tag_map:
            edits.append(tagmap.read_map(tag_map))
        return command(reader=Reader(options, tuple(edits)), **values)

    return wrapped


def option_flags(classes: Sequence[type[Options]], skip: Sequence[str] = ()) -> Callable[[Command], Command]:
    """A flag for each field of these options classes. Those that are not given arrive as None."""
    described = {
        name: (default, spec)
        for each in classes
        for name, default, spec in each.described()
        if name not in skip
    }

    def decorate(command: Command) -> Command:
        if presets := [name for each in classes for name in each.presets]:
            command = click.option(
                "--preset", type=click.Choice(presets, False), help="A named set of the options."
            )(command)
        for name, (default, spec) in reversed(described.items()):
            command = _option_flag(name, default, spec)(command)
        return command

    return decorate


def _option_flag(name: str, default: Any, spec: Option) -> Callable[[Command], Command]:
    """The type of the default decides what kind of flag it is."""
    flag = name.replace("_", "-")
    shown = str(default).lower()
    settings: dict[str, Any] = {}
    if isinstance(default, bool):
        flag = f"{flag}/--no-{flag}"
        shown = _SWITCH_NAMES[default]
    elif isinstance(default, tuple) and spec.choices:
        shown = ",".join(default)
        settings = {"metavar": "A,B,…", "callback": _split_at_commas}
    elif isinstance(default, tuple):
        flag = flag.removesuffix("s")
        shown = "none; repeatable"
        settings = {"metavar": "C", "multiple": True, "callback": _none_if_empty}
    elif spec.choices:
        settings = {"type": click.Choice(spec.choices, case_sensitive=False)}
    else:
        settings = {"type": type(default)}
    return click.option(f"--{flag}", name, default=None, help=f"{spec.help} [default: {shown}]", **settings)


def _split_at_commas(_context: object, _parameter: object, text: str | None) -> tuple[str, ...] | None:
    if text is None:
        return None
    return tuple(each for each in text.split(",") if each)


def _none_if_empty(_context: object, _parameter: object, given: tuple[str, ...]) -> tuple[str, ...] | None:
    return given or None


def chosen_options(options: type[Options], values: dict[str, Any], owner: str) -> dict[str, Any]:
    """The flags that were given, checked before any corpus is read."""
    given = {name: value for name, value in values.items() if value is not None}
    try:
        options.from_given(given, owner)
    except StudioError as error:
        raise click.UsageError(str(error)) from error
    return given
