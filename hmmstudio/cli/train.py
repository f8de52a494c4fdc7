from dataclasses import replace
from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli.output import model_option, showing_progress
from hmmstudio.cli.paths import INPUT, expand_patterns
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.splits import split
from hmmstudio.core.models.registry import DEFAULT_KIND, KINDS, train
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import plural
from hmmstudio.core.storage.models import save_model


@click.command("train")
@flags.corpora_argument
@model_option("Where to save the model.", required=True)
@click.option(
    "--model", "kind", type=click.Choice(list(KINDS), False), default=DEFAULT_KIND, show_default=True
)
@click.option(
    "--raw-text",
    "raw_paths",
    type=INPUT,
    multiple=True,
    callback=expand_patterns,
    metavar="CORPUS",
    help="More text in the language, to learn how its words are used. Any tags are ignored. Repeatable.",
)
@flags.seed_option
@flags.held_out_option("Keep this share of the sentences out of training, for `evaluate --held-out`.")
@click.option("--no-segmenter", is_flag=True, help="Learn the tagger alone, and cut running text by rules.")
@flags.option_flags([kind.options for kind in KINDS.values()], skip=["seed"])
@flags.reads_corpora
def command(
    corpora: tuple[str, ...],
    output: str,
    kind: str,
    raw_paths: tuple[str, ...],
    seed: int,
    held_out: float,
    no_segmenter: bool,
    reader: flags.Reader,
    **values: Any,
) -> None:
    """Train a tagger on a tagged corpus."""
    options = flags.chosen_options(KINDS[kind].options, values, kind)
    with showing_progress():
        reading = replace(reader.options, feature_columns=options.get("feature_columns", ()))
        corpus = replace(reader, options=reading).read(corpora)
        if held_out:
            corpus = split(corpus, held_out, seed).train
        raw_text = _raw_texts(raw_paths, corpus, reader)
        model = train(corpus, kind, seed, raw_text, segmenter=not no_segmenter, **options)
        save_model(model, output)
    sizes = [
        plural(int(model.vocabulary.counts.sum()), "token"),
        plural(len(model.tags), "tag"),
        plural(len(model.vocabulary), "word"),
    ]
    note(f"Saved {output}: {kind}, from {', '.join(sizes)}.")
    if model.segmenter.is_learned:
        note("It also learned from the corpus how to cut running text into sentences and words.")


def _raw_texts(paths: tuple[str, ...], corpus: Corpus, reader: flags.Reader) -> list[Corpus]:
    """Each in its own format, since the reading flags describe the corpus. Prose is cut as the corpus was."""
    if not paths:
        return []
    options = ReadOptions(strict=reader.options.strict, merge=True, tokeniser=Vocabulary.of(corpus).tokeniser)
    return [flags.Reader(options, ()).read([path]) for path in paths]
