from itertools import product

import numpy as np
import pytest

from hmmstudio import split, train
from hmmstudio.core.evaluation import comparison
from hmmstudio.core.evaluation.significance import accuracy_interval, sign_flip_test
from hmmstudio.core.storage.export.report import report_html

RUNS = 400
ERROR = 2.5 * (0.05 * 0.95 / RUNS) ** 0.5


def tagged(rng, lengths, accuracy):
    """Right tokens per sentence, with errors that cluster."""
    return rng.binomial(lengths, rng.beta(20 * accuracy, 20 * (1 - accuracy), len(lengths)))


@pytest.mark.parametrize("sentences", [1, 2, 5, 10, 100])
def test_equal_taggers_are_called_different_at_most_one_time_in_twenty(sentences):
    rng = np.random.default_rng(sentences)
    fired = 0
    for seed in range(RUNS):
        lengths = rng.integers(8, 14, sentences)
        test = sign_flip_test(tagged(rng, lengths, 0.9) - tagged(rng, lengths, 0.9), lengths, seed)
        fired += "unlikely to be chance" in str(test)
        if test.low is not None:
            assert (test.p_value <= 0.05) == (not test.low <= 0 <= test.high)
    assert fired / RUNS <= 0.05 + ERROR


def test_the_p_value_and_the_interval_match_enumeration():
    gains = np.array([3, 1, 0, 2, -1, 4, 2, 1, 2])
    lengths = np.array([9, 4, 7, 12, 5, 20, 8, 6, 11])
    signs = np.array(list(product((1, -1), repeat=len(gains))))

    def p_value(difference):
        rest = gains - difference * lengths
        return np.mean(abs(signs @ rest) >= abs(rest.sum()) - 1e-12)

    test = sign_flip_test(gains, lengths)
    assert test.p_value == p_value(0)
    assert p_value(test.low - 1e-6) <= 0.05 < p_value(test.low + 1e-6)
    assert p_value(test.high + 1e-6) <= 0.05 < p_value(test.high - 1e-6)


@pytest.mark.parametrize("sentences, accuracy", [(10, 0.8), (10, 0.97), (30, 0.95)])
def test_intervals_cover_the_truth(sentences, accuracy):
    rng = np.random.default_rng(0)
    alone = []
    paired = []
    for seed in range(RUNS):
        lengths = rng.integers(3, 25, sentences)
        right = tagged(rng, lengths, accuracy)
        low, high = accuracy_interval(right, lengths)
        alone.append(low <= accuracy <= high)
        test = sign_flip_test(right - tagged(rng, lengths, accuracy - 0.05), lengths, seed)
        if test.low is not None:
            paired.append(test.low <= 0.05 <= test.high)
    assert 0.95 - ERROR <= np.mean(alone) < 1
    assert 0.95 - ERROR <= np.mean(paired) < 1


def test_one_sentence_gives_no_interval_anywhere(sample):
    parts = split(sample.take(range(10)))
    model = train(parts.train)
    trial = comparison.Trial.of(model, parts.held_out)
    test = comparison.paired_test(trial, comparison.Trial.of(train(parts.train, "baseline"), parts.held_out))
    assert (test.low, test.high, test.p_value) == (None, None, 1)
    assert trial.summary()["interval"] is None
    assert "too few sentences" in comparison.trials_sheet("", {"hmm": trial}).rows[0]
    assert "too few sentences" in report_html("hmm", model, trial.evaluations[0], "", {})


def test_the_best_of_several_pays_for_being_picked(sample):
    parts = split(sample, 0.3)
    trials = {k: comparison.Trial.of(train(parts.train, k=k), parts.held_out) for k in (0.01, 1.0, 50.0)}
    best, tests = comparison.best_against_rest(trials)
    plain = comparison.paired_test(trials[best], trials[50.0])
    assert tests[50.0].p_value == pytest.approx(3 * plain.p_value)
    assert tests[50.0].low < plain.low
    assert "3 pairs" in str(tests[50.0])
