import tempfile
from pathlib import Path

import numpy as np
import pycrfsuite
from nltk.tag.tnt import TnT

import hmmstudio
from hmmstudio.core.corpus.splits import fold_numbers
from tests.benchmarks.harness import corpus, race


def brown_split():
    brown = corpus("brown.zip")
    held_out = np.arange(len(brown)) % 10 == 9
    return brown.take(np.flatnonzero(~held_out)), brown.take(np.flatnonzero(held_out))


def trained_tnt(sentences):
    tagger = TnT()
    tagger.train(sentences)
    return tagger


def crfsuite_features(words):
    """Bias, word, lower case, shape, affixes, the words at ±1 and ±2, their endings at ±1, and two word pairs."""
    lower = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    rows = []
    for word, (far_left, left, own, right, far_right) in zip(
        words, zip(*(lower[n:] for n in range(5)), strict=False), strict=True
    ):
        shape = (
            "X"
            if word.isupper()
            else "Xx"
            if word[0].isupper()
            else "d"
            if word.isdigit()
            else "x"
            if word.isalpha()
            else "o"
        )
        rows.append([
            "b", f"w={word}", f"l={own}", f"h={shape}", f"s1={own[-1:]}", f"s2={own[-2:]}", f"s3={own[-3:]}", f"s4={own[-4:]}",
            f"p1={own[:1]}", f"p2={own[:2]}", f"p3={own[:3]}", f"-2={far_left}", f"-1={left}", f"+1={right}", f"+2={far_right}",
            f"-s={left[-3:]}", f"+s={right[-3:]}", f"<={left} {own}", f">={own} {right}",
        ])  # fmt: skip
    return rows


def train_crfsuite(pairs, path):
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
    for sentence, tags in pairs:
        trainer.append(crfsuite_features(sentence), tags)
    trainer.train(path)


def against_tnt():
    train, test = brown_split()
    pairs, words, made = list(train), test.sentences(), {}
    # A fresh copy of the corpus each time, so that none of its counts are cached.
    race(
        "Train trigram-hmm on Brown",
        lambda: made.update(ours=hmmstudio.train(train.uncounted(), "trigram-hmm", segmenter=False)),
        "NLTK TnT",
        lambda: made.update(tnt=trained_tnt(pairs)),
        warm_peer=False,
    )
    race(
        "Tag a tenth of Brown with it",
        lambda: made["ours"].tag_all(words),
        "NLTK TnT",
        lambda: made["tnt"].tag_sents(words),
    )


def cross_validation():
    brown = corpus("brown.zip")
    pairs, numbers = list(brown), fold_numbers(brown, 5, 0)

    def peer():
        for fold in range(5):
            tagger = trained_tnt(
                [each for each, number in zip(pairs, numbers, strict=True) if number != fold]
            )
            tagger.accuracy([each for each, number in zip(pairs, numbers, strict=True) if number == fold])

    race(
        "Five-fold cross-validation of bigram-hmm on Brown",
        lambda: hmmstudio.cross_validate(brown, folds=5),
        "NLTK TnT",
        peer,
        repeats=1,
        warm_peer=False,
    )


def against_crfsuite(column, folder):
    train, words = (
        corpus("en_ewt-ud-train.conllu", column),
        corpus("en_ewt-ud-test.conllu", column).sentences(),
    )
    pairs, path, made = (
        list(zip(train.sentences(), train.taggings(), strict=True)),
        str(Path(folder, column)),
        {},
    )

    race(
        f"Train crf on EWT {column.upper()}",
        lambda: made.update(ours=hmmstudio.train(train.uncounted(), "crf", segmenter=False)),
        "CRFsuite perceptron",
        lambda: train_crfsuite(pairs, path),
        warm_peer=False,
    )
    peer = pycrfsuite.Tagger()
    peer.open(path)
    race(
        "Tag EWT test with it",
        lambda: made["ours"].tag_all(words),
        "CRFsuite",
        lambda: [peer.tag(crfsuite_features(each)) for each in words],
        repeats=7,
    )


def run():
    against_tnt()
    cross_validation()
    with tempfile.TemporaryDirectory() as folder:
        for column in ("upos", "xpos"):
            against_crfsuite(column, folder)
