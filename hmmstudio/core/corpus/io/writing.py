"""Writes just words and tags. Whatever is written is first read back, and refused if it reads differently."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import PathLike, decode_text
from hmmstudio.core.notation import quoted

_CONTEXT_FREE = ("conllu", "jsonl")  # here a word that reads back in one place does so in any
_HEAD_SENTENCES = 400

Writer = Callable[[Sequence[str], Sequence[str]], str]


def _conllu(words: Sequence[str], tags: Sequence[str], xpos: Sequence[str] = ()) -> str:
    rows = enumerate(zip_longest(words, tags, xpos, fillvalue="_"), 1)
    lines = [f"{n}\t{word}\t_\t{tag}\t{fine or '_'}\t_\t_\t_\t_\t_\n" for n, (word, tag, fine) in rows]
    return "".join(lines) + "\n"


def _slash(words: Sequence[str], tags: Sequence[str]) -> str:
    return " ".join(map("/".join, zip(words, tags, strict=True))) + "\n"


def _tsv(words: Sequence[str], tags: Sequence[str]) -> str:
    return "\n".join(map("\t".join, zip(words, tags, strict=True))) + "\n\n"


def _jsonl(words: Sequence[str], tags: Sequence[str]) -> str:
    sentence = {"words": words}
    if tags:
        sentence["tags"] = tags
    return json.dumps(sentence, ensure_ascii=False) + "\n"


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
    if to in _CONTEXT_FREE and len(corpus) > _HEAD_SENTENCES and np.diff(corpus.offsets).all():
        probe = _with_every_label(corpus)
        if _first_misread(probe, next(_spellings(probe, to))) is None:
            return next(_spellings(corpus, to))
    culprit = 0
    for text in _spellings(corpus, to):
        if (misread := _first_misread(corpus, text)) is None:
            return text
        culprit = misread
    file, line = corpus.place(int(corpus.offsets[culprit]))
    sentence = quoted(" ".join(corpus.sentence(culprit)))
    advice = ""
    if to != "jsonl":
        advice = " (a word or tag may hold its separators); jsonl can hold anything"
    raise FileError(file, f"the sentence {sentence} would read back differently as {to}{advice}", line)


def _with_every_label(corpus: Corpus) -> Corpus:
    """The first sentences, by which a format is recognised, and then each word and tag at least once."""
    head = corpus.offsets[: _HEAD_SENTENCES + 1]
    columns = [corpus.words, *corpus.columns.values()]
    examples = np.unique(np.concatenate([_one_position_each(column) for column in columns]))
    positions = np.concatenate([np.arange(head[-1]), examples])
    offsets = np.concatenate([head[:-1], np.arange(head[-1], len(positions), 50), [len(positions)]])
    taken = {name: column.take(positions) for name, column in corpus.columns.items()}
    return Corpus(corpus.words.take(positions), offsets, taken, corpus.tag_column)


def _one_position_each(column: Column) -> Ints:
    positions = np.zeros(len(column.labels), np.int64)
    positions[column.ids] = np.arange(len(column.ids))
    return positions


def _spellings(corpus: Corpus, to: str) -> Iterator[str]:
    """The plain form of the format, then a more explicit one if it has any."""
    sentences = corpus.sentences()
    taggings: list[list[str]] = [[]] * len(sentences)
    if corpus.is_tagged:
        taggings = corpus.taggings()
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
    same_words = np.array_equal(corpus.offsets, again.offsets) and corpus.words.same_values(again.words)
    if same_words and (not corpus.is_tagged or corpus.tags.same_values(again.tags)):
        return None
    pairs = zip_longest(_contents(corpus), _contents(again))
    differing = (n for n, (ours, theirs) in enumerate(pairs) if ours != theirs)
    return min(next(differing, 0), len(corpus) - 1)


def _contents(corpus: Corpus) -> Iterable[object]:
    if corpus.is_tagged:
        return corpus
    return corpus.sentences()


def _first_suspect(corpus: Corpus) -> int:
    return next(
        (n for n in range(len(corpus)) if any(len(word.split()) != 1 for word in corpus.sentence(n))), 0
    )
