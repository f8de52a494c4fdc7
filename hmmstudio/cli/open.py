import click

from hmmstudio.cli.flags import Reader, reads_corpora
from hmmstudio.cli.paths import INPUT, expand_patterns
from hmmstudio.core.drafts import tidy_ending


@click.command("open")
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=INPUT, callback=expand_patterns)
@click.option("--theme", type=click.Choice(["light", "dark"]), help="By default, the last one used.")
@reads_corpora
def command(paths: tuple[str, ...], theme: str | None, reader: Reader) -> None:
    """Open the window. This is what happens with no command."""
    from hmmstudio.gui.display import prepare

    prepare(needs_screen=True)
    from hmmstudio.gui.shell.application import run

    with tidy_ending():  # the window saves on other threads, which cannot set a handler
        raise SystemExit(run(paths, reader.options, reader.edits, theme))
