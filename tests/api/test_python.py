"""Python as people write it."""

import doctest
import inspect
from pathlib import Path

import numpy as np
import pytest

import hmmstudio
from hmmstudio import Corpus, StudioError, api, notebook
from hmmstudio.core.corpus import corpus as corpus_module

ROOT = Path(__file__).parents[2]
SENTENCES = [[("cats", "N"), ("sleep", "V")], [("dogs", "N"), ("chase", "V"), ("cats", "N")]]
START, A, B = [0.8, 0.2], [[0.6, 0.4], [0.5, 0.5]], [[0.2, 0.4, 0.4], [0.5, 0.4, 0.1]]


@pytest.fixture(scope="module")
def sample():
    return hmmstudio.read_corpus("example:sample")


@pytest.mark.parametrize("module", [hmmstudio, api, corpus_module])
def test_the_examples_in_the_help_hold(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(module)
    assert (failed, tried > 0) == (0, True)


def test_every_public_name_has_an_example_and_is_in_the_reference():
    reference = (ROOT / "docs/python.md").read_text("utf-8")
    for name in hmmstudio.__all__:
        value = getattr(hmmstudio, name)
        assert f"`{name}" in reference
        if inspect.isfunction(value):
            assert ">>> " in value.__doc__, name


def test_lists_train_the_same_model_as_their_corpus(sample):
    from_lists = hmmstudio.train(list(sample), "bigram-hmm")
    from_corpus = hmmstudio.train(sample, "bigram-hmm", segmenter=False)
    assert from_lists.tags == from_corpus.tags
    assert from_lists.parameters().A.dense() == pytest.approx(from_corpus.parameters().A.dense())
    assert (
        hmmstudio.evaluate(from_lists, iter(sample)).accuracy
        == hmmstudio.evaluate(from_corpus, sample).accuracy
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hmmstudio.train("corpus.conllu"), "use read_corpus"),
        (lambda: hmmstudio.train(3), "list of sentences"),
        (lambda: hmmstudio.train(["cats sleep"]), "A sentence is a list of words"),
        (lambda: hmmstudio.train([[("cats", "N", "B-NP")]]), r"\(word, tag\)"),
        (lambda: hmmstudio.train([["cats", "sleep"]]), "has no tags"),
        (lambda: hmmstudio.train(SENTENCES[0]), "has no tags"),
        (lambda: hmmstudio.evaluate(SENTENCES, SENTENCES), "must be a model"),
        (lambda: hmmstudio.baum_welch([[0.5, 1.5]], states=2), "whole number"),
        (lambda: hmmstudio.baum_welch([["a", ["b"]]], states=2), "a string for each word"),
        (lambda: hmmstudio.hmm(START, A, B[:1]), "a row for each of the 2 states"),
        (lambda: hmmstudio.hmm(np.log(START), A, B), "not their logs"),
        (lambda: hmmstudio.hmm({"X": 1}, A, B, states="HC"), "not one of: H, C"),
        (lambda: hmmstudio.train(SENTENCES, "baseline").parameters(), "Only a bigram HMM"),
    ],
)
def test_a_wrong_argument_is_told_what_was_expected(call, message):
    with pytest.raises(StudioError, match=message):
        call()


def test_a_corpus_behaves_as_the_list_of_its_sentences(sample):
    sentences = list(sample)
    for index in (0, -1, np.int64(5)):
        assert sample[index] == sentences[index]
    for part in (slice(3), slice(-4, None), slice(None, None, -50), slice(9, 2)):
        assert list(sample[part]) == sentences[part]
    assert list(sample[600:] + sample[:5]) == sentences[600:] + sentences[:5]
    assert list(sample[:1] + Corpus.from_sentences([["Hi"]])) == [sentences[0], [("Hi", None)]]
    with pytest.raises(IndexError):
        sample[len(sample)]


def test_added_corpora_keep_each_one_s_tags(sample):
    penn = hmmstudio.read_corpus("example:sample", tag_column="xpos")
    assert list(sample[:2] + penn[:2]) == [*sample[:2], *penn[:2]]


def test_an_hmm_from_dicts_gives_its_arrays_back():
    model = hmmstudio.hmm(
        {"H": 0.8, "C": 0.2},
        {"H": {"H": 0.6, "C": 0.4}, "C": {"C": 0.5, "H": 0.5}},
        {"C": {1: 0.5, 2: 0.4, 3: 0.1}, "H": {3: 0.4, 2: 0.4, 1: 0.2}},
    )
    parameters = model.parameters()
    assert (parameters.start.tolist(), np.asarray(parameters.A).tolist(), parameters.B.dense().tolist()) == (
        START,
        A,
        B,
    )
    assert parameters.B["C", 3] == 0.1
    assert np.exp(model.decode([3, 1, 3]).log_probability) == pytest.approx(0.8 * 0.4 * 0.4 * 0.5 * 0.5 * 0.4)


def test_a_trained_hmm_is_made_again_from_its_parameters(sample):
    model = hmmstudio.train(sample[:50])
    given = model.parameters()
    again = hmmstudio.hmm(given.start, given.A, given.B, given.states, given.symbols, given.end)
    words = sample.sentence(0)
    assert again.decode(words).log_likelihood == pytest.approx(model.decode(words).log_likelihood)


def test_tables_go_to_pandas_with_their_labels():
    frame = hmmstudio.hmm(START, A, B, states="HC").parameters().A.to_pandas()
    assert frame.loc["H", "C"] == 0.4
    assert hmmstudio.hmm(START, frame[["C", "H"]], B).parameters().A.dense().tolist() == A
    counts = hmmstudio.train(SENTENCES).tables()["emission-counts"]().sheet().to_pandas()
    assert counts.set_index(counts.columns[0]).loc["cats", "N"] == 2


@pytest.fixture(scope="module")
def results(sample):
    model = hmmstudio.train(sample)
    evaluation = hmmstudio.evaluate(model, sample)
    table = model.tables()["emission"]()
    shown = [sample, model.decode(["I", "<b>"]), evaluation, evaluation.confusion, table, table.sheet()]
    shown += [hmmstudio.cross_validate(sample, folds=2), hmmstudio.evaluate_from_text(model, sample[:20])]
    others = [model, model.parameters(), hmmstudio.split(sample), hmmstudio.search(sample, "the")]
    others += [hmmstudio.guesses(model, sample), next(hmmstudio.baum_welch(sample, states=2, start="random"))]
    return shown, others


def test_every_result_has_a_short_repr(results):
    shown, others = results
    assert [repr(each) for each in shown + others if len(repr(each)) > 200 or " at 0x" in repr(each)] == []


def test_without_qt_results_show_as_tables(results, monkeypatch):
    monkeypatch.setattr(notebook.display, "can_draw", lambda: False)
    for each in results[0]:
        data = each._repr_mimebundle_()
        assert 1 < data["text/html"].count("<tr>") < 40
        assert "<b>" not in data["text/html"]
