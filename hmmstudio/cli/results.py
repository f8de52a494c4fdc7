"""How `evaluate` and `score` show and save an evaluation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from hmmstudio.cli import output as out
from hmmstudio.cli.paths import OUTPUT
from hmmstudio.cli.tag_choice import tag_flags, with_chosen_tags
from hmmstudio.cli.terminal import note
from hmmstudio.core.evaluation.confusion import SHARES
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.storage.export.tables import export_sheet, extension


@dataclass(frozen=True)
class Results:
    """The flags that say what to do with an evaluation."""

    confusion: str | None
    shares: str
    tags: tuple[str, ...]
    top_tags: int | None
    per_tag: str | None
    beta: float
    as_json: bool
    exact: bool
    output: str | None

    def show(self, result: Evaluation) -> None:
        """Saves the tables that were asked for, then prints the scores."""
        for warning in result.warnings:
            note(f"Warning: {warning}")
        self._save_tables(result)
        if self.as_json:
            out.emit(out.as_strict_json(result.summary()), self.output)
            return
        sheets = [*result.sheets(self.beta), result.pairs_sheet(10)]
        sections = [out.facts(result.headlines()), *map(out.aligned, sheets)]
        out.emit("\n".join(sections), self.output)

    def _save_tables(self, result: Evaluation) -> None:
        if self.confusion:
            whole = result.confusion.table(self.shares)
            table = with_chosen_tags(whole, result.confusion.commonest, self.tags, self.top_tags)
            out.save_table(table, self.confusion, self.exact, diagonal=True)
        if self.per_tag and extension(self.per_tag) in out.FIGURE_FORMATS:
            out.figures().save_scores(result.confusion, self.beta, self.per_tag)
        elif self.per_tag:
            export_sheet(result.confusion.sheet(self.beta), self.per_tag, self.exact)


def shows_results(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds these flags, and hands the command its `results`."""

    @click.option(
        "--confusion",
        type=OUTPUT,
        help="Save the confusion matrix; the extension chooses the format.",
    )
    @click.option(
        "--shares", type=click.Choice(list(SHARES)), default="counts", help="What the confusion matrix holds."
    )
    @tag_flags("the confusion matrix")
    @click.option(
        "--per-tag",
        type=OUTPUT,
        help="Save the per-tag scores as a table or a bar chart.",
    )
    @click.option(
        "--beta",
        type=click.FloatRange(0.01, 100),
        default=1.0,
        help="How much more recall matters than precision, in F.",
    )
    @out.json_flag
    @out.exact_flag
    @out.output_option()
    @wraps(command)
    def wrapped(**values: Any) -> Any:
        results = Results(**{name: values.pop(name) for name in Results.__dataclass_fields__})
        out.check_extension(results.confusion, "--confusion")
        if (results.tags or results.top_tags) and not results.confusion:
            raise click.UsageError(
                "--tag and --top-tags choose the tags of --confusion FILE, so give that too."
            )
        out.check_extension(results.per_tag, "--per-tag")
        return command(results=results, **values)

    return wrapped
