from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.cli.paths import INPUT
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import split
from hmmstudio.core.evaluation.information import perplexity_sheet
from hmmstudio.core.models.registry import train
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.export.tables import TABLE_FORMATS, export_sheet
from hmmstudio.core.storage.models import load_model


def _hmms(text: Corpus) -> dict[str, Tagger]:
    """The trigram HMM's refinements are scores that perplexity leaves out, so they are not trained."""
    plain: dict[str, Any] = {
        "spelling": "suffixes",
        "smooth_rare": False,
        "previous_tag": False,
        "previous_word": False,
    }
    return {
        "bigram-hmm": train(text, "bigram-hmm", segmenter=False),
        "trigram-hmm": train(text, "trigram-hmm", segmenter=False, **plain),
    }


@click.command("perplexity")
@flags.corpora_argument
@click.option(
    "--model", "paths", multiple=True, metavar="MODEL", type=INPUT, help="An HMM to measure too; repeatable."
)
@click.option(
    "--k", type=click.FloatRange(0, 1e6), default=0.01, show_default=True, help="For the add-k chains."
)
@flags.held_out_option("The share to measure on, unless the files have train and test roles.", 0.1)
@flags.seed_option
@flags.reads_corpora
@out.json_flag
@out.exact_flag
@out.output_option("Save the table; the extension chooses the format.")
def command(
    corpora: tuple[str, ...],
    paths: tuple[str, ...],
    k: float,
    held_out: float,
    seed: int,
    reader: flags.Reader,
    as_json: bool,
    exact: bool,
    output: str | None,
) -> None:
    """Measure HMMs and word n-gram chains on held-out text."""
    if not as_json:
        out.check_extension(output, "-o", TABLE_FORMATS)
    with out.showing_progress():
        parts = split(reader.read(corpora), held_out, seed)
        models = {path: load_model(path) for path in paths}
        if not models and parts.train.labelled_tokens:
            models = _hmms(parts.train)
        sheet = perplexity_sheet(parts.train, parts.held_out, models, k)
    if as_json:
        keys = ("model", "bits_per_token", "perplexity", "training_perplexity", "remark")
        rows = [dict(zip(keys, row, strict=True)) for row in sheet.rows]
        out.emit(out.as_strict_json({"models": rows}), output)
    elif output:
        export_sheet(sheet, output, exact)
    else:
        out.emit(out.aligned(sheet))
