import tempfile
import zipfile
from functools import partial
from pathlib import Path

import conllu
import nltk
from nltk.corpus.reader import TaggedCorpusReader
from nltk.data import ZipFilePathPointer

import hmmstudio
from hmmstudio.core.corpus.io.saving import output_of
from tests.benchmarks.harness import CORPORA, race

BROWN = CORPORA / "brown.zip"
EWT = CORPORA / "en_ewt-ud-train.conllu"


def read_with_nltk(root):
    sentences = list(TaggedCorpusReader(root, r"c[a-z]\d\d").tagged_sents())
    assert len(sentences) == 57_340


def race_nltk(job, path, root):
    race(job, partial(hmmstudio.read_corpus, path), "NLTK", partial(read_with_nltk, root), repeats=5)


def convert(path, to):
    return output_of(hmmstudio.read_corpus(path), to)


def run():
    nltk.data.path.append(str(CORPORA.resolve()))
    race_nltk("Read Brown from its zip", BROWN, ZipFilePathPointer(str(BROWN), "brown/"))
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(BROWN) as archive:
        archive.extractall(scratch)
        nltk.data.path.append(scratch)
        folder = str(Path(scratch, "brown"))
        race_nltk("Read Brown from a folder", folder, folder)
    race(
        "Read EWT train",
        partial(hmmstudio.read_corpus, EWT),
        "conllu",
        lambda: conllu.parse(EWT.read_text("utf-8")),
    )
    for name, path in (("Brown", BROWN), ("EWT train", EWT)):
        for to in ("conllu", "slash"):
            reading = partial(hmmstudio.read_corpus, path)
            race(f"Convert {name} to {to}", partial(convert, path, to), "only reading it", reading)
