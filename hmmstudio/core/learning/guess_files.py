"""Saves a partly tagged corpus with a model's guesses filled in, and marked so that they stay guesses."""

import warnings
from dataclasses import replace

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.io.saving import Output, output_of
from hmmstudio.core.corpus.treebank import Treebank, is_treebank
from hmmstudio.core.errors import StudioError, StudioWarning
from hmmstudio.core.files import PathLike
from hmmstudio.core.learning.guessing import guesses
from hmmstudio.core.models.tagger import Tagger


def save_with_guesses(corpus: Corpus, model: Tagger, path: PathLike) -> None:
    """As CoNLL-U, with `Guessed=Yes` in MISC. When the file is read, those tokens are not tagged yet."""
    output = output_with_guesses(corpus, model)
    if output.losses:
        warnings.warn(output.warning, StudioWarning, stacklevel=2)
    output.write(path)


def output_with_guesses(corpus: Corpus, model: Tagger) -> Output:
    """What `save_with_guesses` would write, and what that would lose."""
    filled = corpus.with_tags(guesses(model, corpus).tags.take(slice(None)))
    is_plus = any(source.format == "conllu-plus" for source in corpus.report.sources)  # it may have no MISC
    output = output_of(filled, "conllu", plain=is_plus)
    written = read_text(output.data.decode("utf-8-sig"), corpus.name, format="conllu", no_tags=True)
    original = written.report.sources[0].original
    if written.tokens != corpus.tokens or written.lines is None or original is None:
        raise StudioError(f"{corpus.name} has malformed sentences. Mend them before saving it with guesses.")
    keeps_columns = (
        not is_plus and bool(corpus.report.sources) and all(map(is_treebank, corpus.report.sources))
    )
    treebank = Treebank(original.lines())
    tags = filled.tags.values()
    for token in np.flatnonzero(filled.is_labelled & ~corpus.is_labelled).tolist():
        line = int(written.lines[token])
        if keeps_columns and corpus.tag_column is not None and treebank.has(corpus.tag_column):
            treebank.mark_guess(line, corpus.tag_column)
        elif treebank.value(line, "upos") == tags[token]:
            treebank.mark_guess(line, "upos")
        else:
            treebank.mark_guess(line, "xpos")
    return replace(output, data="".join(treebank.lines).encode())
