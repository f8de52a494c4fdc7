"""Writes just words and tags. Whatever is written is first read back, and refused if it reads differently."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import PathLike, decode_text
from hmmstudio.core.notation import quoted

Writer = Callable[[Sequence[str], Sequence[str]], str]


def _conllu(words: Sequence[str], tags: Sequence[str], xpos: Sequence[str] = ()) -> str:
    rows = enumerate(zip_longest(words, tags, xpos, fillvalue="_"), 1)
    return (
        "".join([f"{n}\t{word}\t_\t{tag}\t{fine or '_'}\t_\t_\t_\t_\t_\n" for n, (word, tag, fine) in rows])
        + "\n"
    )


def _slash(words: Sequence[str], tags: Sequence[str]) -> str:
    return " ".join(map("/".join, zip(words, tags, strict=True))) + "\n"


def _tsv(words: Sequence[str], tags: Sequence[str]) -> str:
    return "\n".join(map("\t".join, zip(words, tags, strict=True))) + "\n\n"


def _jsonl(words: Sequence[str], tags: Sequence[str]) -> str:
    return json.dumps({"words": words, "tags": tags} if tags else {"words": words}, ensure_ascii=False) + "\n"


WRITERS: dict[str, Writer] = {"conllu": _conllu, "slash": _slash, "tsv": _tsv, "jsonl": _jsonl}
EXTENSIONS = {".conllu": "conllu", ".txt": "slash", ".pos": "slash", ".tsv": "tsv", ".jsonl": "jsonl"}


def format_for(path: PathLike) -> str:
    if (format := EXTENSIONS.get(Path(path).suffix.lower())) is None:
        raise FileError(str(path), f"tagged text can be saved as {', '.join(EXTENSIONS)}")
    return format


def corpus_text(corpus: Corpus, to: str) -> str:
    if to not in WRITERS:
        raise StudioError(f"There is no output format {to!r}; there are: {', '.join(WRITERS)}")
    if not corpus.is_tagged and to in ("slash", "tsv"):
        raise StudioError(f"{corpus.name} has no tags, so it can be written only as conllu or jsonl.")
    culprit = 0
    for text in _spellings(corpus, to):
        if (misread := _first_misread(corpus, text)) is None:
            return text
        culprit = misread
    file, line = corpus.place(int(corpus.offsets[culprit]))
    sentence = quoted(" ".join(corpus.sentence(culprit)))
    advice = "" if to == "jsonl" else " (a word or tag may hold its separators); jsonl can hold anything"
    raise FileError(file, f"the sentence {sentence} would read back differently as {to}{advice}", line)


def _spellings(corpus: Corpus, to: str) -> Iterator[str]:
    """The plain form of the format, then a more explicit one if it has any."""
    sentences = corpus.sentences()
    taggings = corpus.taggings() if corpus.is_tagged else [[] for _ in sentences]
    if to == "conllu" and "xpos" in corpus.columns:
        yield "".join(map(_conllu, sentences, taggings, corpus.by_sentence(corpus.columns["xpos"].values())))
    yield "".join(map(WRITERS[to], sentences, taggings))
    if to == "slash":
        escaped = [[word.replace("/", "\\/") for word in words] for words in sentences]
        yield "".join(f"<s> {line[:-1]} </s>\n" for line in map(_slash, escaped, taggings))
    if to == "tsv":
        rows = [("sentence", "word", "tag")]
        rows += [
            (str(n), *pair) for n, sentence in enumerate(corpus.tagged_sentences(), 1) for pair in sentence
        ]
        yield "".join("\t".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in rows)


def _first_misread(corpus: Corpus, text: str) -> int | None:
    try:
        again = read_text(decode_text(text.encode(), corpus.name, "utf-8")[0])
    except StudioError:
        return _first_suspect(corpus)
    if not corpus.labelled_tokens and not again.labelled_tokens:  # a column of `_` says as much as none
        corpus = replace(corpus, tag_column=None)
        again = replace(again, tag_column=None)
    if again.is_tagged != corpus.is_tagged:
        return _first_suspect(corpus)
    pairs = [(corpus.words, again.words)] + ([(corpus.tags, again.tags)] if corpus.is_tagged else [])
    if np.array_equal(corpus.offsets, again.offsets) and all(
        ours.same_values(theirs) for ours, theirs in pairs
    ):
        return None
    views = (iter(each) if corpus.is_tagged else each.sentences() for each in (corpus, again))
    differing = (n for n, (ours, theirs) in enumerate(zip_longest(*views)) if ours != theirs)
    return min(next(differing, 0), len(corpus) - 1)


def _first_suspect(corpus: Corpus) -> int:
    return next(
        (n for n in range(len(corpus)) if any(len(word.split()) != 1 for word in corpus.sentence(n))), 0
    )
