import conllu
import nltk
from nltk.corpus.reader import TaggedCorpusReader
from nltk.data import ZipFilePathPointer

import hmmstudio
from tests.benchmarks.harness import CORPORA, race


def run():
    brown, ewt = CORPORA / "brown.zip", CORPORA / "en_ewt-ud-train.conllu"
    nltk.data.path.append(str(CORPORA.resolve()))

    def nltk_brown():
        assert (
            len(
                list(
                    TaggedCorpusReader(ZipFilePathPointer(str(brown), "brown/"), r"c[a-z]\d\d").tagged_sents()
                )
            )
            == 57_340
        )

    race("Read Brown from its zip", lambda: hmmstudio.read_corpus(brown), "NLTK", nltk_brown, repeats=5)
    race(
        "Read EWT train",
        lambda: hmmstudio.read_corpus(ewt),
        "conllu",
        lambda: conllu.parse(ewt.read_text("utf-8")),
    )
