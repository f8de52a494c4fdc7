"""A call for each sentence. Each of our runs has a freshly loaded model, so it pays for all that it caches."""

import tempfile
from pathlib import Path

import pycrfsuite

import hmmstudio
from tests.benchmarks.harness import corpus, race
from tests.benchmarks.taggers import crfsuite_features, train_crfsuite, trained_tnt

REPEATS = 7


def compare(kind, train, sentences, folder, peer_name, peer):
    path = Path(folder, f"{kind}.hmm")
    hmmstudio.save_model(hmmstudio.train(train, kind, segmenter=False), path)
    fresh = [hmmstudio.load_model(path) for _ in range(REPEATS + 1)]
    unused = iter(fresh)

    def ours():
        model = next(unused)
        return [model.tag(words) for words in sentences]

    def theirs():
        return [peer(words) for words in sentences]

    race(f"Tag EWT test with {kind}, a call per sentence", ours, peer_name, theirs, repeats=REPEATS)


def run():
    train = corpus("en_ewt-ud-train.conllu", "upos")
    sentences = corpus("en_ewt-ud-test.conllu", "upos").sentences()
    tnt = trained_tnt(list(train))
    crfsuite = pycrfsuite.Tagger()

    def with_crfsuite(words):
        return crfsuite.tag(crfsuite_features(words))

    with tempfile.TemporaryDirectory() as folder:
        for kind in ("trigram-hmm", "bigram-hmm", "baseline"):
            compare(kind, train, sentences, folder, "NLTK TnT", tnt.tag)
        path = str(Path(folder, "crfsuite"))
        train_crfsuite(zip(train.sentences(), train.taggings(), strict=True), path)
        crfsuite.open(path)
        for kind in ("crf", "maxent", "memm"):
            compare(kind, train, sentences, folder, "CRFsuite", with_crfsuite)
        crfsuite.close()
