"""Guesses, and the choice of what to label."""

import itertools
import json

import numpy as np
import pytest
from click.testing import CliRunner

import hmmstudio
from hmmstudio.cli.main import studio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.learning.variety import representatives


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


def test_the_lazy_greedy_choice_is_the_plain_one():
    rng = np.random.default_rng(0)
    likeness, covered, worth = rng.random((30, 30)) ** 4, rng.random(30) / 4, rng.random(30)
    picked = representatives(likeness, covered, worth, 8)
    for done, pick in enumerate(picked):
        so_far = np.max([covered, *likeness[picked[:done]]], axis=0)
        assert pick == (worth * np.maximum(likeness - so_far, 0).sum(axis=1)).argmax()


def test_answering_the_questions_teaches_more_than_labelling_as_many_tokens_in_order(sample):
    text = Corpus.from_sentences(sample.sentences())
    in_order = text.with_token_tags(range(120), sample.tags.values(0, 120))
    model = None
    for _ in range(3):
        asked = np.array([place(text, token) for token in hmmstudio.suggest(text, model, count=40)])
        text = text.with_token_tags(asked, sample.tags.take(asked).values())
        model = hmmstudio.train(text, "crf")
    assert text.labelled_tokens == 120
    baseline = hmmstudio.evaluate(hmmstudio.train(in_order, "crf"), sample).accuracy
    assert hmmstudio.evaluate(model, sample).accuracy > baseline


def test_the_command_finds_spoiled_tags_by_file_and_line(sample, tmp_path):
    spoiled = np.flatnonzero(np.array(sample.words.values()) == "the")[::40][:5]
    text = Corpus.from_sentences(sample.sentences(), sample.taggings())
    path = tmp_path / "a.tsv"
    hmmstudio.save_corpus(text.with_token_tags(spoiled, ["VERB"] * 5), path)
    result = CliRunner().invoke(studio, ["suggest", str(path), "--json"])
    tokens = [each for each in json.loads(result.stdout)["tokens"] if each["word"] == "the"]
    assert sorted(sample.offsets[each["sentence"]] + each["position"] for each in tokens) == spoiled.tolist()
    lines = path.read_text("utf-8").splitlines()
    assert {(each["tag"], lines[each["line"] - 1]) for each in tokens} == {("DET", "the\tVERB")}


def test_the_command_starts_from_plain_text(file):
    path = file("raw.txt", "The cat saw the dog.\nThe dog ran.\n")
    lines = CliRunner().invoke(studio, ["suggest", str(path), "--count", "3"]).stdout.splitlines()
    assert len(lines) == 3 and lines[0].startswith(f"{path}:") and "[the]" in lines[0].lower()
