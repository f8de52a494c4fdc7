from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.cli.paths import INPUT
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.learning.suggestions import Suggestion, suggest
from hmmstudio.core.notation import visible
from hmmstudio.core.storage.models import load_model

_REACH = 4  # words shown on each side


@click.command("suggest")
@flags.corpora_argument
@click.option(
    "--model", "model_path", metavar="MODEL", type=INPUT, help="The tagger so far: ask where it is unsure."
)
@click.option("--count", type=click.IntRange(1), default=100, show_default=True, help="How many tokens.")
@flags.seed_option
@flags.reads_corpora
@out.json_flag
@out.output_option()
def command(
    corpora: tuple[str, ...],
    model_path: str | None,
    count: int,
    seed: int,
    reader: flags.Reader,
    as_json: bool,
    output: str | None,
) -> None:
    """List the tokens most worth labelling.

    If every token has a tag, list the tags that are likeliest wrong. That needs no model.
    """
    with out.showing_progress():
        model = None
        if model_path is not None:
            model = load_model(model_path)
        corpus = reader.read(corpora, model)
        tokens = suggest(corpus, model, count, seed)
    if as_json:
        out.emit(out.as_strict_json({"tokens": [_summary(corpus, each) for each in tokens]}), output)
    else:
        out.emit("".join(_line(corpus, each) for each in tokens) or "No tag looks wrong.\n", output)


def _summary(corpus: Corpus, token: Suggestion) -> dict[str, Any]:
    file, line = corpus.place(int(corpus.offsets[token.sentence]) + token.position)
    return {**token._asdict(), "file": file, "line": line}


def _line(corpus: Corpus, token: Suggestion) -> str:
    """FILE:LINE first, which editors can jump to."""
    file, line = corpus.place(int(corpus.offsets[token.sentence]) + token.position)
    words = corpus.sentence(token.sentence)
    words[token.position] = f"[{token.word}]"
    context = " ".join(words[max(token.position - _REACH, 0) : token.position + _REACH + 1])
    return f"{file}:{line}\t{visible(context)}\t{token.reason}\n"
