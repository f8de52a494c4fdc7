from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.cli.paths import INPUT
from hmmstudio.cli.terminal import note
from hmmstudio.core.explain.checking import Check, check
from hmmstudio.core.storage.models import load_model

_LISTED = 50


@click.command("check")
@flags.model_argument
@click.argument("file", type=INPUT)
@out.json_flag
@out.output_option()
@flags.reads_corpora
def command(model_path: str, file: str, as_json: bool, output: str | None, reader: flags.Reader) -> None:
    """Check the output of your own decoder against the model.

    FILE holds tagged sentences, such as I/PPSS want/VB. Each is the same as the model's best path, tied with
    it, worse than it, or impossible.
    """
    model = load_model(model_path)
    with out.showing_progress():
        result = check(model, reader.read([file], model))
    if as_json:
        out.emit(out.as_strict_json(_summary(result)), output)
        return
    sections = [out.facts((name.capitalize(), count) for name, count in result.counts().items())]
    differing = [each for each in result.worst_first() if each.outcome != "same"]
    if len(differing) > _LISTED and output is None:
        note(
            f"Note: these are the first {_LISTED} of the {len(differing):,} that differ; -o and --json list all."
        )
        differing = differing[:_LISTED]
    if differing:
        sections.append(out.aligned(result.sheet(differing)))
    out.emit("\n".join(sections), output)


def _summary(result: Check) -> dict[str, Any]:
    differences = [each._asdict() for each in result.findings if each.outcome != "same"]
    return {str(name): count for name, count in result.counts().items()} | {"differences": differences}
