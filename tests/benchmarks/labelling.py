"""A simulated annotator answers `suggest` from the gold, and another spoils some tags for it to find."""

import numpy as np

import hmmstudio
from hmmstudio.core.corpus.corpus import Corpus
from tests.benchmarks.harness import corpus, say, seconds

ROUND = 100
REPORTED = (400, 1000, 2000)
SETS = {
    "EWT": ("en_ewt-ud-train.conllu", "en_ewt-ud-test.conllu"),
    "German": ("de_gsd-ud-dev.conllu", "de_gsd-ud-test.conllu"),
    "Hebrew": ("he_htb-ud-dev.conllu", "he_htb-ud-test.conllu"),
}


def places(text, tokens):
    return np.array([text.offsets[token.sentence] + token.position for token in tokens])


def rounds(gold, seed):
    """The partly tagged text and its model, after each round."""
    text = Corpus.from_sentences(gold.sentences())
    model = None
    while text.labelled_tokens < REPORTED[-1]:
        asked = places(text, hmmstudio.suggest(text, model, ROUND, seed))
        text = text.with_token_tags(asked, gold.tags.take(asked).values())
        model = hmmstudio.train(text, "crf", seed)
        yield text, model


def accuracies(gold, test, seed):
    return [
        hmmstudio.evaluate(model, test).accuracy
        for text, model in rounds(gold, seed)
        if text.labelled_tokens in REPORTED
    ]


def share_of_spoiled_suspects(gold, share=0.02, count=1000):
    """Each spoiled token gets any other tag, with equal chances."""
    rng = np.random.default_rng(0)
    spoiled = rng.choice(gold.tokens, round(share * gold.tokens), replace=False)
    names = gold.tags.labels
    others = (gold.tags.ids[spoiled] + rng.integers(1, len(names), len(spoiled))) % len(names)
    text = gold.with_token_tags(spoiled, [names[tag] for tag in others])
    return np.isin(places(text, hmmstudio.suggest(text, count=count)), spoiled).sum() / count


def run():
    for name, (train, test) in SETS.items():
        scores = accuracies(corpus(train), corpus(test), seed=0)
        say(f"{name}: crf after {REPORTED} labels", ", ".join(f"{100 * each:.1f}" for each in scores))
    gold = corpus(SETS["EWT"][0])
    *_, (text, model) = rounds(gold, 0)
    say(
        "One suggest on EWT train, at 2,000 labels",
        f"{seconds(lambda: hmmstudio.suggest(text, model)):.2f} s",
    )
    say("Spoiled tags among the first 1,000 suspects", f"{share_of_spoiled_suspects(gold):.1%}")
