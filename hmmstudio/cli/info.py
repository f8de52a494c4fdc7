from dataclasses import asdict
from typing import Any

import click
import numpy as np

from hmmstudio.cli.flags import Reader, corpora_argument, reads_corpora
from hmmstudio.cli.output import as_strict_json, emit, facts, json_flag, output_option, showing_progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import roles


@click.command("info")
@corpora_argument
@reads_corpora
@json_flag
@output_option()
def command(corpora: tuple[str, ...], reader: Reader, as_json: bool, output: str | None) -> None:
    """Show what was read, and every problem by file and line."""
    with showing_progress():
        corpus = reader.read(corpora, quiet=True)
    if as_json:
        emit(as_strict_json(_summary(corpus)), output)
    else:
        emit(_described(corpus), output)


def _summary(corpus: Corpus) -> dict[str, Any]:
    report = corpus.report
    lengths = np.diff(corpus.offsets)
    tag_counts = corpus.tag_counts
    return {
        "sentences": len(corpus),
        "tokens": corpus.tokens,
        "tags": len(tag_counts),
        "untagged_tokens": corpus.tokens - corpus.labelled_tokens,
        "words": len(corpus.words.labels),
        "format": report.format,
        "encoding": report.encoding,
        "files": len(report.sources),
        "tag_column": corpus.tag_column,
        "columns": list(corpus.columns),
        "tag_counts": tag_counts,
        "parts": {
            role: {"sentences": len(rows), "tokens": int(lengths[rows].sum())}
            for role, rows in roles(corpus).items()
        },
        "sentences_set_aside": report.set_aside,
        "problems": [asdict(problem) for problem in report.problems],
        "left_out": dict(report.left_out),
        "notes": list(report.notes),
    }


def _described(corpus: Corpus) -> str:
    summary = _summary(corpus)
    sizes = ("sentences", "tokens", "words", "tags", "files")
    rows = [(name.capitalize(), f"{summary[name]:,}") for name in sizes]
    rows.append(("Format", summary["format"]))
    rows.append(("Encoding", summary["encoding"]))
    if corpus.is_tagged:
        commonest = [f"{tag} {count:,}" for tag, count in list(summary["tag_counts"].items())[:20]]
        rows.append(("Tag column", f"{corpus.tag_column} (of {', '.join(corpus.columns)})"))
        if commonest:
            rows.append(("Commonest", "  ".join(commonest)))
        if summary["untagged_tokens"]:
            rows.append(("Not tagged yet", f"{summary['untagged_tokens']:,} of the tokens"))
    rows += [
        (f"Part {role}", f"{part['sentences']:,} sentences, {part['tokens']:,} tokens")
        for role, part in summary["parts"].items()
    ]
    rows += [("Note", message) for message in summary["notes"]]
    rows += [("Left out", f"{name}: {why}") for name, why in summary["left_out"].items()]
    if corpus.report.set_aside:
        rows.append(("Set aside", f"{corpus.report.set_aside:,} of the sentences"))
    rows += [("Problem", str(problem)) for problem in corpus.report.problems]
    return facts(rows)
