from dataclasses import replace

import click

from hmmstudio.cli import output as out
from hmmstudio.cli.flags import Reader, model_argument, reads_corpora, seed_option
from hmmstudio.cli.paths import OUTPUT, STANDARD_STREAM
from hmmstudio.cli.terminal import note
from hmmstudio.core.document import Document
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.typed import read_sentence
from hmmstudio.core.explain.worksheets.homework import (
    MOST_VARIANTS,
    TITLES,
    Assignment,
    Homework,
    TooLargeError,
    set_homework,
)
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.export.documents import DOCUMENT_FORMATS, export_document
from hmmstudio.core.storage.export.markdown import markdown
from hmmstudio.core.storage.export.tables import extension
from hmmstudio.core.storage.models import is_counted_example, is_model_file, load_model


@click.command("worksheet")
@model_argument
@click.argument("sentence", nargs=-1)
@click.option("--view", type=click.Choice(list(TITLES)), default="viterbi", show_default=True)
@out.output_option("The sheet (.pdf .tex .html .md). Without it, Markdown goes to standard output.")
@click.option("--key", type=OUTPUT, help="The answers, with each cell worked out (.pdf .tex .html .md).")
@click.option(
    "--variants",
    type=click.IntRange(1, MOST_VARIANTS),
    metavar="N",
    help="N different exercises, a page each, with numbers that are easy to work by hand.",
)
@seed_option
@click.option("--top-tags", type=click.IntRange(1), metavar="N", help="Only the sentence's N likeliest tags.")
@click.option("--tokenised", "--tokenized", is_flag=True, help="Split the sentence at spaces only.")
@reads_corpora
def command(
    model_path: str,
    sentence: tuple[str, ...],
    view: str,
    output: str | None,
    key: str | None,
    variants: int | None,
    seed: int,
    top_tags: int | None,
    tokenised: bool,
    reader: Reader,
) -> None:
    """Set homework: a worksheet and its key.

    With no SENTENCE, an example model uses as much of its own as fits. For --view counting, MODEL may be a
    tagged corpus.
    """
    for flag, path in (("-o", output), ("--key", key)):
        if path != STANDARD_STREAM:
            out.check_extension(path, flag, DOCUMENT_FORMATS)
    assignment = Assignment(view, variants or 0, seed, top_tags)
    with out.showing_progress():
        if view == "counting":
            homework = _counting(model_path, sentence, tokenised, reader, assignment)
        else:
            homework = _on_a_sentence(load_model(model_path), sentence, tokenised, assignment)
        _write(homework.sheet, output or STANDARD_STREAM)
        if key:
            _write(homework.key, key)


def _words(model: Tagger, sentence: tuple[str, ...], tokenised: bool) -> list[str]:
    words, pins = read_sentence(model, " ".join(sentence), tokenised)
    if pins:
        note("Note: a worksheet leaves every tag open, so the pinned ones are not fixed.")
    return words


def _counting(
    path: str, sentence: tuple[str, ...], tokenised: bool, reader: Reader, assignment: Assignment
) -> Homework:
    if not (sentence or is_model_file(path)):
        return set_homework(reader.read([path]), [], assignment)
    model = load_model(path)
    assignment = replace(assignment, credit=model.origin.credit)
    if is_counted_example(path) and not sentence:
        return set_homework(reader.read([path]), [], assignment)
    return _set(model, _words(model, sentence, tokenised), assignment)


def _on_a_sentence(
    model: Tagger, sentence: tuple[str, ...], tokenised: bool, assignment: Assignment
) -> Homework:
    if not sentence and not model.origin.sentences:
        raise click.MissingParameter(param_type="argument", param_hint="SENTENCE")
    words = _words(model, sentence or model.origin.sentences[:1], tokenised)
    assignment = replace(assignment, credit=model.origin.credit)
    return _set(model, words, assignment, may_shorten=not sentence)


def _set(model: Tagger, words: list[str], assignment: Assignment, may_shorten: bool = False) -> Homework:
    try:
        return set_homework(model, words, assignment)
    except TooLargeError as error:
        size = error.size
        if size is None:
            raise
        if may_shorten:
            note(f"Note: {error} That is what this sheet has.")
            return set_homework(model, words[: size.words], replace(assignment, top_tags=size.top_tags))
        if size.top_tags is not None:
            raise StudioError(f"{error} Use --top-tags {size.top_tags}.") from error
        raise


def _write(document: Document, path: str) -> None:
    if path == STANDARD_STREAM:
        out.emit(markdown(document))
    elif extension(path) == "pdf":
        out.figures().save_document(document, path)
    else:
        export_document(document, path)
