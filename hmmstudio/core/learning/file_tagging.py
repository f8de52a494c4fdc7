"""Tags a file. One that is partly tagged keeps its labels, and the rest get guesses that are marked as such."""

from dataclasses import replace

from hmmstudio.core.corpus.corpus import UNTAGGED
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.io.saving import Output
from hmmstudio.core.corpus.io.screening import is_blank
from hmmstudio.core.corpus.io.streaming import Block
from hmmstudio.core.corpus.io.writing import format_for
from hmmstudio.core.corpus.treebank import GUESSED
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import atomic_write, check_output, is_stream
from hmmstudio.core.learning.guess_files import output_with_guesses
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.tagging import blocks_of, conllu_column, tagged_text

KEPT_LABELS = f"Its labels are kept, and the model's tags are marked {GUESSED}."
_UNLABELLED = frozenset(["", UNTAGGED])


def tag_file(model: Tagger, source: str, target: str, options: ReadOptions | None = None) -> list[str]:
    """The target's extension chooses the format. Returns remarks for the user."""
    check_output(target, [source])
    to = format_for(target)
    if completed := completed_file(model, source, to, options or ReadOptions()):
        completed.write(target)
        if completed.losses:
            return [KEPT_LABELS, completed.warning]
        return [KEPT_LABELS]
    dead_ends: list[str] = []
    with atomic_write(target) as stream:
        stream.writelines(map(str.encode, tagged_text(model, source, dead_ends.append, to, options)))
    return [f"Some sentences have no path, and got the tag _. {first}" for first in dead_ends[:1]]


def completed_file(model: Tagger, source: str, to: str | None, options: ReadOptions) -> Output | None:
    """A partly tagged file as CoNLL-U, with guesses for its gaps. None for any other file."""
    if options.no_tags or is_stream(source):  # a pipe can be read only once
        return None
    options = replace(options, feature_columns=model.input_columns, preferred_column=model.origin.tag_column)
    if (column := _unfinished_column(model, source, options)) is None:
        return None
    if to not in (None, "conllu"):
        raise FileError(
            source,
            "it is partly tagged, and only CoNLL-U can tell guesses from its labels; save it as .conllu",
        )
    corpus = load([source], replace(options, preferred_column=column)).corpus(strict=True)
    return output_with_guesses(corpus, model)


def _unfinished_column(model: Tagger, source: str, options: ReadOptions) -> str | None:
    """The column of the file's tags, if it has both labels and gaps."""
    tags: set[str] = set()
    for block in blocks_of(source, options, tokenised=False):
        if not isinstance(block, Block):
            return None
        column = _tag_column(model, block, options)
        if column is not None and column in block.corpus.columns:
            tags.update(block.corpus.columns[column].labels)
        has_gaps = bool(tags & _UNLABELLED) or GUESSED in block.text
        if has_gaps and tags - _UNLABELLED:
            return column
    return None


def _conllu_labels(model: Tagger, block: Block) -> str:
    """A user's own tags may stand in UPOS, where a corpus saved as CoNLL-U has them."""
    column = conllu_column(model)
    columns = block.corpus.columns
    if column == "xpos" and column in columns and is_blank(columns[column]):
        in_upos = set(columns["upos"].labels) - _UNLABELLED
        if in_upos and in_upos <= set(model.tags):
            return "upos"
    return column


def _tag_column(model: Tagger, block: Block, options: ReadOptions) -> str | None:
    if block.format == "conllu":
        return _conllu_labels(model, block)
    if options.tag_column is None and model.origin.tag_column in block.corpus.columns:
        return model.origin.tag_column
    return block.tag_column
