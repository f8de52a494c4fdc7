"""Writes segmented text as CoNLL-U, from which the text can be put together again."""

from collections.abc import Sequence

import numpy as np

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.treebank import EMPTY
from hmmstudio.core.segmenting.as_written import written_forms, written_sentences, written_words
from hmmstudio.core.segmenting.segmentation import Segmentation

_NO_SPACE = "SpaceAfter=No"


def conllu_text(
    cut: Segmentation,
    tags: Column,
    column: str,
    first_id: int = 1,
    notes: Sequence[str] = (),
    is_cut_short: bool = False,
) -> str:
    """`tags` go in `column`, "upos" or "xpos", and `notes`, one for each word, in MISC.

    If the text `is_cut_short`, a token follows straight after it.
    """
    if not len(cut):
        return ""
    forms = written_forms(cut)
    space_after = cut.space_after
    if is_cut_short:
        space_after[-1] = cut.stops[-1] < len(cut.text)
    token_misc = np.array([_NO_SPACE, EMPTY], object)[space_after.astype(int)]
    sizes = np.diff(cut.word_offsets)
    misc = np.repeat(np.where(sizes > 1, EMPTY, token_misc), sizes).tolist()
    if notes:
        misc = list(map(_with_note, misc, notes))

    edges = cut.word_offsets[cut.sentence_offsets]
    numbers = (np.arange(edges[-1]) - np.repeat(edges[:-1], np.diff(edges)) + 1).tolist()
    cells = zip(numbers, written_words(cut, forms), _tag_cells(tags, column), misc, strict=True)
    rows = [f"{number}\t{word}\t_\t{tag}\t_\t_\t_\t_\t{rest}\n" for number, word, tag, rest in cells]

    multiword = np.flatnonzero(sizes > 1)
    firsts = cut.word_offsets[multiword].tolist()
    for token, first, size in zip(multiword.tolist(), firsts, sizes[multiword].tolist(), strict=True):
        span = f"{numbers[first]}-{numbers[first + size - 1]}"
        rows[first] = f"{span}\t{forms[token]}\t_\t_\t_\t_\t_\t_\t_\t{token_misc[token]}\n{rows[first]}"
    for comments, first, stop in zip(
        _comments(cut, first_id), edges.tolist(), edges[1:].tolist(), strict=False
    ):
        rows[first] = comments + rows[first]
        rows[stop - 1] += "\n"
    return "".join(rows)


def _with_note(misc: str, note: str) -> str:
    if misc == EMPTY:
        return note
    return f"{note}|{misc}"


def _tag_cells(tags: Column, column: str) -> list[str]:
    """For each word, its UPOS and XPOS cells."""
    if column == "upos":
        return Column(tuple(f"{tag}\t_" for tag in tags.labels), tags.ids).values()
    return Column(tuple(f"_\t{tag}" for tag in tags.labels), tags.ids).values()


def _comments(cut: Segmentation, first_id: int) -> list[str]:
    numbered = enumerate(written_sentences(cut), first_id)
    comments = [f"# sent_id = {number}\n# text = {text}\n" for number, text in numbered]
    for sentence in np.flatnonzero(cut.starts_paragraph).tolist():
        comments[sentence] = "# newpar\n" + comments[sentence]
    return comments
