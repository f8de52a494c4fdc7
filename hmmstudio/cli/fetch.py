import click

from hmmstudio.cli.output import aligned, emit, showing_progress
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus import catalogue


@click.command("fetch")
@click.argument("name", type=click.Choice(list(catalogue.CATALOGUE), False), required=False)
def command(name: str | None) -> None:
    """Download a public corpus, and print its paths.

    With no name, lists the corpora, and those already in your nltk_data.
    """
    if name is None:
        emit(aligned(catalogue.listing()))
        return
    download = catalogue.CATALOGUE[name]
    note(f"{download.title}, by {download.credit}. Licence: {download.licence}.")
    with showing_progress():
        paths = catalogue.fetch(name)
    emit(f"{path}\n" for path in paths)
