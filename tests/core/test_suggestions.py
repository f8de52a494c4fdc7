"""Guesses, and the choice of what to label."""

import itertools

import numpy as np
import pytest

import hmmstudio
from hmmstudio.core.corpus.corpus import Corpus


def place(corpus, token):
    return corpus.offsets[token.sentence] + token.position


@pytest.mark.parametrize("kind", ["baseline", "bigram-hmm", "trigram-hmm", "maxent", "memm", "crf"])
def test_guesses_are_the_best_path_through_the_labels(sample, kind):
    model = hmmstudio.train(sample.take(range(40)), kind)
    words = ["the", "blick", "florps", "."]
    free = model.decode(words)
    second = model.tags[np.argsort(-free.posteriors[1])[1]]
    pinned = model.decode(words, {1: second})
    guessed = hmmstudio.guesses(model, Corpus.from_sentences([words], [["_", second, "_", "NEW"]]))
    assert guessed.tags.values() == [*pinned.tags[:3], "NEW"]
    assert guessed.probabilities == pytest.approx([*pinned.posteriors[range(3), pinned.path[:3]], 1.0])


def test_a_label_that_the_model_rules_out_leaves_the_other_guesses(sample):
    model = hmmstudio.train(sample, smoothing="none")
    words = sample.sentence(0)
    impossible = model.tags[model.decode(words).posteriors[0].argmin()]
    partly = Corpus.from_sentences([words]).with_token_tags([0], [impossible])
    assert hmmstudio.guesses(model, partly).tags.values() == [impossible, *model.tag(words)[1:]]


@pytest.mark.parametrize("with_model", [False, True])
def test_only_open_tokens_of_the_allowed_sentences_are_asked_each_once(sample, sample_model, with_model):
    text = Corpus.from_sentences(sample.sentences()[:6])
    partly = text.with_token_tags([0, 2], sample.tags.values()[0:3:2])
    among = np.arange(6) % 2 == 0
    asked = hmmstudio.suggest(partly, sample_model if with_model else None, count=10_000, among=among)
    allowed = itertools.chain(*(range(text.offsets[n], text.offsets[n + 1]) for n in (0, 2, 4)))
    assert sorted(place(text, token) for token in asked) == sorted(set(allowed) - {0, 2})
    assert all(text.sentence(token.sentence)[token.position] == token.word for token in asked)
    assert all((token.tag is not None) == with_model for token in asked)
