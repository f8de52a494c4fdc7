"""The flags that cut a large matrix down to some of its tags."""

from collections.abc import Sequence

import click

from hmmstudio.cli.flags import Command
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.errors import StudioError
from hmmstudio.core.table import Table


def tag_flags(matrix: str) -> Command:
    """--tag and --top-tags, which arrive as `tags` and `top_tags`."""
    named = click.option(
        "--tag", "tags", multiple=True, metavar="TAG", help=f"Only this tag in {matrix}. Repeatable."
    )
    commonest = click.option(
        "--top-tags", type=click.IntRange(1), metavar="N", help=f"Only the N commonest tags in {matrix}."
    )
    return lambda command: named(commonest(command))


def with_chosen_tags(table: Table, commonest: Sequence[str], tags: Sequence[str], top: int | None) -> Table:
    """The named tags, together with the `top` commonest. With neither, the whole table."""
    if not tags and not top:
        return table
    for tag in tags:
        if normalised(tag) not in commonest:
            raise StudioError(f"There is no tag {tag!r}. The commonest are: {' '.join(commonest[:10])}")
    hidden = set(commonest[top or 0 :]) - set(map(normalised, tags))
    return table.select(*table.places_without(hidden))
