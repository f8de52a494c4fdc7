import click

from hmmstudio.cli.flags import Reader, reads_corpora
from hmmstudio.cli.output import emit
from hmmstudio.cli.paths import INPUT, OutputFolder, expand_patterns

PICTURES = ("corpus.png", "model.png", "decode.png", "learn.png", "evaluate.png")


@click.command("snapshot")
@click.argument("folder", metavar="DIR", type=OutputFolder(PICTURES))
@click.argument("corpora", metavar="[CORPUS...]", nargs=-1, type=INPUT, callback=expand_patterns)
@click.option("--theme", type=click.Choice(["light", "dark"]), default="light")
@click.option(
    "--size", type=(click.IntRange(800, 7680), click.IntRange(500, 4320)), default=(1280, 720), metavar="W H"
)
@reads_corpora
def command(folder: str, corpora: tuple[str, ...], theme: str, size: tuple[int, int], reader: Reader) -> None:
    """Save a picture of each panel, with no display.

    Runs the whole workflow in the real window, on the sample or on the given corpus.
    """
    from hmmstudio.gui.display import prepare

    prepare(needs_screen=False)
    from hmmstudio.gui.shell.snapshot import snapshot

    emit(f"{path}\n" for path in snapshot(folder, corpora, reader.options, reader.edits, theme, size))
