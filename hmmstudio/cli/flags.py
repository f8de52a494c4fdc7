"""Flags that several commands share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import click

from hmmstudio.cli.paths import INPUT
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.formats import ALIASES, FORMATS
from hmmstudio.core.corpus.formats.base import ReadOptions
from hmmstudio.core.corpus.reading import load
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.core.options import Options

Command = Callable[..., Any]
_PROBLEMS_SHOWN = 5

corpora_argument = click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=INPUT)
model_argument = click.argument("model_path", metavar="MODEL", type=INPUT)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seeds every random choice."
)


def held_out_option(help: str, default: float = 0) -> Callable[[Command], Command]:
    return click.option(
        "--held-out", type=click.FloatRange(0, 1, max_open=True), default=default, metavar="SHARE", help=help
    )


@dataclass(frozen=True)
class Reader:
    options: ReadOptions
    edits: tagmap.TagMap

    def read(self, paths: Sequence[str], model: Tagger | None = None, quiet: bool = False) -> Corpus:
        """Given a model, raw text is cut into its tokens, and its tag column is the default."""
        options = self.options
        if model is not None:
            options = replace(options, tokeniser=model.tokenise, preferred_column=model.origin.tag_column)
            options = replace(options, feature_columns=model.input_columns)
        corpus = load(paths, options).corpus(options.strict)
        if self.edits and (missed := tagmap.unmapped(corpus.tags.labels, self.edits)):
            note(
                f"Note: the map lacks {plural(len(missed), 'tag')}, which stay as they are: {' '.join(missed[:20])}"
            )
        if not quiet:
            _mention(corpus)
        return corpus.edited(*self.edits)


def _mention(corpus: Corpus) -> None:
    report = corpus.report
    for message in report.notes if corpus.is_tagged else report.notes[1:]:
        note(f"Note: {message}")
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        note(f"Warning: {problem}")
    if report.set_aside:
        note(
            f"Warning: {plural(report.set_aside, 'sentence')} set aside; `hmmstudio info` lists every problem."
        )
    if unusual := [name for name, why in report.left_out.items() if why != "it is not data"]:
        note(
            f"Note: {plural(len(unusual), 'file')} left out, such as {unusual[0]}: {report.left_out[unusual[0]]}."
        )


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
    @click.option("--tag-column", metavar="COLUMN", help="A header name, upos, xpos, or a number from 1.")
    @click.option("--strict", is_flag=True, help="A malformed sentence is an error, not set aside.")
    @click.option(
        "--merge", is_flag=True, help="Read everything as one corpus, with no train, dev and test roles."
    )
    @click.option("--strip-brown", is_flag=True, help="Remove Brown's -TL, -HL, -NC and FW- from the tags.")
    @click.option("--tag-map", metavar="FILE", type=INPUT, help="Rename tags by a .map file.")
    @wraps(command)
    def wrapped(strip_brown: bool, tag_map: str | None, **values: Any) -> Any:
        names = ("format", "encoding", "word_column", "tag_column", "strict", "merge")
        options = ReadOptions(**{name: values.pop(name) for name in names})
        edits = [tagmap.STRIP_BROWN] * strip_brown + ([tagmap.read_map(tag_map)] if tag_map else [])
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
            flag, shown = name.replace("_", "-"), str(default).lower()
            settings: dict[str, Any] = {
                "type": click.Choice(spec.choices, False) if spec.choices else type(default)
            }
            if isinstance(default, bool):
                flag, settings, shown = f"{flag}/--no-{flag}", {}, "on" if default else "off"
            elif isinstance(default, tuple) and not spec.choices:
                flag, shown = flag.removesuffix("s"), "none; repeatable"
                settings = {"metavar": "C", "multiple": True, "callback": lambda _, __, given: given or None}
            elif isinstance(default, tuple):
                settings = {
                    "metavar": "A,B,…",
                    "callback": lambda _, __, text: (
                        None if text is None else tuple(filter(None, text.split(",")))
                    ),
                }
                shown = ",".join(default)
            command = click.option(
                f"--{flag}", name, default=None, help=f"{spec.help} [default: {shown}]", **settings
            )(command)
        return command

    return decorate


def chosen_options(options: type[Options], values: dict[str, Any], owner: str) -> dict[str, Any]:
    """The flags that were given, checked before any corpus is read."""
    given = {name: value for name, value in values.items() if value is not None}
    try:
        options.from_given(given, owner)
    except StudioError as error:
        raise click.UsageError(str(error)) from error
    return given
