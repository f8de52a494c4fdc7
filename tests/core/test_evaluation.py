import math
import tomllib
from itertools import product

import numpy as np
import pytest
from pytest import approx

from hmmstudio import (
    Corpus,
    StudioError,
    baum_welch,
    cross_validate,
    evaluate,
    load_model,
    perplexity,
    read_corpus,
    score,
    split,
    train,
)
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.evaluation import comparison, em_views, experiments, information
from hmmstudio.core.evaluation.confidence import Confidence
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.spelling import spelling_bits
from hmmstudio.core.evaluation.states import StateMatch, entropy
from hmmstudio.core.files import RESOURCES
from hmmstudio.core.models.chain import SMOOTHINGS, Chain, ChainOptions


@pytest.fixture(scope="module")
def scored():
    parts = split(read_corpus("example:sample", tag_column="xpos"), 0.4)
    model = train(parts.train)
    return model, evaluate(model, parts.held_out), parts


@pytest.mark.parametrize("beta", [1.0, 0.5])
def test_metrics_match_scikit_learn(scored, beta):
    metrics, result = pytest.importorskip("sklearn.metrics"), scored[1]
    gold, guessed, labels = (
        result.corpus.tags.values(),
        result.predictions.values(),
        list(result.confusion.labels),
    )
    assert result.accuracy == approx(metrics.accuracy_score(gold, guessed))
    assert np.array_equal(result.confusion.counts, metrics.confusion_matrix(gold, guessed, labels=labels))
    scores, theirs = (
        result.confusion.scores(beta),
        lambda average: metrics.precision_recall_fscore_support(
            gold, guessed, beta=beta, labels=labels, average=average, zero_division=np.nan
        ),
    )
    assert np.isnan(scores.precision).any()
    np.testing.assert_allclose(scores, theirs(None))
    for name in ("macro", "weighted"):
        assert scores.average(name == "weighted") == approx(theirs(name)[:3])


def test_the_precision_recall_curve_and_v_measure_match_scikit_learn(scored, sample):
    metrics, (model, result, _) = pytest.importorskip("sklearn.metrics"), scored
    posteriors = np.concatenate(
        [model.decode(words).posteriors[:, model.tag_index["VB"]] for words in result.corpus.sentences()]
    )
    curve, gold = Confidence.of(model, result).curve("VB"), np.array(result.corpus.tags.values()) == "VB"
    assert np.diff(curve.recall, prepend=0) @ curve.precision == approx(
        metrics.average_precision_score(gold, posteriors.round(9) * (posteriors > 1e-6))
    )
    induced = next(baum_welch(sample, states=9)).model
    assert StateMatch.of(induced, sample).v_measure == approx(
        metrics.v_measure_score(sample.tags.ids, induced.predict(sample))
    )


def test_the_hindi_matrix():
    given = tomllib.loads((RESOURCES / "lessons/42-precision-recall.toml").read_text("utf-8"))["every_step"]
    confusion = Confusion.given(given["labels"], given["counts"])
    assert confusion.accuracy == approx(0.978132, abs=1e-6)
    expected = [
        [0.99175, 0.95841, 0.95992, 0.90259, 0.97505, 0.94406],
        [0.99437, 0.91848, 0.94464, 0.92683, 0.96683, 0.95726],
        [0.99306, 0.93802, 0.95222, 0.91455, 0.97092, 0.95062],
    ]
    np.testing.assert_allclose(confusion.scores()[:3], expected, atol=1e-5)
    order = [confusion.labels[n] for n in confusion.confused_together()]
    assert abs(order.index("PRP") - order.index("DEM")) == abs(order.index("VM") - order.index("VAUX")) == 1


def test_sentences_with_no_path_count_as_wrong():
    result = evaluate(load_model("example:race"), read_text("I/PPSS want/VB\nto/TO to/TO\n"))
    assert (
        result.accuracy == 0.5
        and "No path for 1 sentence" in result.warnings[0]
        and result.unknown_accuracy is None
    )


def test_another_taggers_output():
    gold = read_text("a/X b/Y\nc/X d/Y\n", "gold")
    assert score(read_text("a/X b/X c/X d/Y\n"), gold).accuracy == 0.75
    with pytest.raises(
        StudioError, match=r'theirs, line 2: it has "e" where the gold has "d" \(gold, line 2\)'
    ):
        score(read_text("a/X b/Y\nc/X e/Y\n", "theirs"), gold)
    with pytest.raises(StudioError, match="no more tokens"):
        score(read_text("a/X b/Y\n"), gold)


def test_the_interval_agrees_with_a_bootstrap_and_the_test_tells_models_apart(scored):
    model, result, parts = scored
    hmm, baseline = (
        comparison.Trial.of(each, parts.held_out) for each in (model, train(parts.train, "baseline"))
    )
    draws = np.random.default_rng(1).integers(len(parts.held_out), size=(4000, len(parts.held_out)))
    assert hmm.interval() == approx(
        np.percentile(hmm.right[draws].sum(axis=1) / hmm.lengths[draws].sum(axis=1), [2.5, 97.5]), abs=2e-3
    )
    test = comparison.paired_test(hmm, baseline)
    assert (
        test.low < test.difference == approx(result.accuracy - baseline.accuracy_on())
        and test.p_value < 0.001
    )
    assert comparison.paired_test(hmm, hmm).p_value == 1
    difference = comparison.confusion_difference(result, baseline.evaluations[0]).dense()
    assert (
        np.trace(difference) == approx(test.difference * result.tokens) and not difference.sum(axis=1).any()
    )


def test_nothing_leaks_between_folds():
    words = [[f"w{n}", f"v{n}"] for n in range(30)] * 2
    trial = cross_validate(Corpus.from_sentences(words, [["A", "B"]] * 60), folds=4)
    assert sum(each.tokens for each in trial.evaluations) == 120
    assert not any(each.known.any() or each.seen_sentences for each in trial.evaluations)


def test_learning_curves_sweeps_and_merging(scored):
    model, result, parts = scored
    curve = experiments.learning_curve(parts, experiments.Recipe.of(model))
    assert curve[min(curve)].accuracy_on() < curve[max(curve)].accuracy_on() == result.accuracy
    swept = experiments.sweep(parts, experiments.Recipe.of(model), "k", [0.001, 10.0])
    assert swept["0.001"].accuracy_on() > swept["10.0"].accuracy_on()
    merged = experiments.merging(model, parts.train, result, ("VB", "VBP"))
    assert merged.relabelled == approx(
        result.accuracy + (len(result.errors("VB", "VBP")) + len(result.errors("VBP", "VB"))) / result.tokens
    )


def test_fish_and_ice_cream():
    fish = read_corpus("example:fish")
    chain = Chain(fish, ChainOptions(1, "none", end_state=False))
    assert information.surprisals(chain, fish.sentence(0)).bits.tolist() == approx([3, 1] * 4)
    assert perplexity(chain, Corpus.from_sentences([sorted(fish.sentence(0))])).perplexity == approx(4)
    assert entropy(np.ones(30)) == approx(4.907, abs=1e-3)
    model, diary = load_model("example:ice-cream"), read_corpus("example:ice-cream")
    assert perplexity(model, diary).perplexity == approx(9.127565e-19 ** (-1 / 34))
    assert information.surprisals(model, diary.sentence(0)).bits.sum() == approx(-math.log2(9.127565e-19))
    assert information.row_entropies(model.tables()["emission"]())[1] == approx(
        [entropy(np.array([7.0, 2, 1]))] * 2
    )


@pytest.mark.parametrize("order, smoothing, end_state", list(product((1, 2, 3), SMOOTHINGS, (True, False))))
def test_each_chain_sums_to_one(sample, order, smoothing, end_state):
    chain = Chain(sample.take(range(60)), ChainOptions(order, smoothing, 0.3, end_state))
    contexts = chain.events(sample.take(range(3) if smoothing == "none" else range(58, 64)))[0]
    assert [chain.distribution(context).sum() for context in contexts] == approx([1] * len(contexts))
    assert (
        chain.sample(3, seed=1) == chain.sample(3, seed=1)
        and chain.diagram().arcs is not None
        and chain.table().shape[1] > 100
    )


@pytest.mark.parametrize(
    "kind, options", [("bigram-hmm", {}), ("bigram-hmm", {"k": 0.5}), ("trigram-hmm", {})]
)
def test_each_hmm_sums_to_one_over_the_next_word(kind, options):
    model = train(read_corpus("example:ram-books"), kind, **options)
    bits = [
        information.surprisals(model, ["Ram", "novel", word]).bits[2]
        for word in (*model.vocabulary.words, "unknown")
    ]
    bits[-1] -= spelling_bits(model.vocabulary, ["unknown"])[0]
    bits.append(information.surprisals(model, ["Ram", "novel"]).bits[2])
    assert np.exp2(-np.array(bits)).sum() == approx(1)


@pytest.mark.parametrize("kind", ["bigram-hmm", "trigram-hmm", "chain"])
def test_an_unknown_word_is_marked_and_costs_more_than_any_known_one(sample, kind):
    model = Chain(sample, ChainOptions()) if kind == "chain" else train(sample, kind)
    words = ["The", "blorfingle", "is", "here"]
    result = information.surprisals(model, words)
    rarest = model.vocabulary.words[model.vocabulary.counts.argmin()]
    assert result.bits[1] > information.surprisals(model, ["The", rarest]).bits[1]
    assert result.unknown.tolist() == [False, True, False, False, False]
    assert perplexity(model, Corpus.from_sentences([words])).cross_entropy == approx(result.bits.mean())


def test_knowing_fewer_words_does_not_lower_the_perplexity(scored):
    _, _, parts = scored
    tiny = perplexity(train(parts.train.take(range(5))), parts.held_out)
    assert tiny.perplexity > perplexity(train(parts.train), parts.held_out).perplexity


def test_spellings_have_the_probabilities_of_a_letter_chain():
    vocabulary = train(Corpus.from_sentences([["a"]], [["X"]])).vocabulary
    # Each seen context had one outcome once, so it keeps half. Single letters: a 1/4, the end 1/4, new 1/2.
    first_a = 1 / 2 + (1 / 2 + 1 / 4 / 2) / 2
    second_a = 1 / 4 / 2 / 2
    end = 1 / 2 + 1 / 4 / 2
    new_letter = 1 / 2 / 2 / 2 / 0x110000
    expected = [1, first_a * second_a * end, new_letter / 4]
    assert np.exp2(-spelling_bits(vocabulary, ["a", "aa", "b"])) == approx(expected)


def test_perplexities_are_compared_only_over_one_vocabulary(scored, sample_model):
    model, _, parts = scored
    rows = {
        row[0]: row
        for row in information.perplexity_sheet(
            parts.train, parts.held_out, {"own": model, "other": sample_model}
        ).rows
    }
    assert rows["other"][2] is None and "another vocabulary" in rows["other"][4]
    assert (
        rows["own"][2]
        < rows["chain, order 1, interpolation"][2]
        < rows["chain, order 3, unsmoothed"][2]
        == math.inf
    )


def test_a_word_that_is_spelled_like_a_tag_keeps_its_own_counts():
    model = train(Corpus.from_sentences([["A", "A"]], [["A", "A"]]), smoothing="none", end_state=False)
    sheet = em_views.path_table(model.decode(["A", "A", "A"]))
    # One start, three emissions P(A | A), and two transitions that are also written P(A | A).
    assert sheet.rows[0][2:] == [1, 3, 2]
    assert sheet.rows[-1][2:] == approx([1, 3, 2])
