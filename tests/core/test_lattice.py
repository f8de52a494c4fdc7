import math

import numpy as np
import pytest

from hmmstudio import Corpus, StudioError, baum_welch, load_model
from hmmstudio.core.arrays import SparseRows
from hmmstudio.core.lattice import inference
from hmmstudio.core.lattice.dense import DenseBatch
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis
from tests import oracles

SHAPES = pytest.mark.parametrize(
    "second_order, edges", [(False, False), (False, True), (True, False), (True, True)]
)


@SHAPES
def test_paths_likelihoods_and_counts_match_enumeration(second_order, edges):
    rng, alive = np.random.default_rng(0), 0
    for _ in range(60):
        lattice = oracles.random_lattice(rng, second_order, edges)
        (paths, scores), counts = inference.best_paths(lattice), inference.expected_counts(lattice)
        expected = [np.zeros_like(table) for table in counts[1:]]
        for n in range(len(lattice)):
            listed = list(oracles.lattice_paths(lattice, n))
            total, path = (
                oracles.log_sum(score for _, score, _ in listed),
                tuple(paths[slice(*lattice.offsets[n : n + 2])]),
            )
            assert counts.log_likelihoods[n] == pytest.approx(total)
            if total == -math.inf:
                assert set(path) == {-1} and scores[n] == -math.inf
                continue
            alive += 1
            assert scores[n] == pytest.approx(max(score for _, score, _ in listed))
            assert scores[n] == pytest.approx({tags: score for tags, score, _ in listed}[path])
            for _, score, uses in listed:
                for table, entries in zip(expected, uses, strict=True):
                    for entry in entries:
                        table[entry] += math.exp(score - total)
        for ours, theirs in zip(counts[1:], expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-10)
        np.testing.assert_allclose(inference.log_likelihoods(lattice), counts.log_likelihoods)
    assert alive > 40


@SHAPES
def test_posteriors_match_enumeration(second_order, edges):
    rng = np.random.default_rng(1)
    for _ in range(60):
        lattice = oracles.random_lattice(rng, second_order, edges, sentences=1)
        listed, trellis = list(oracles.lattice_paths(lattice)), Trellis(lattice)
        total, expected = (
            oracles.log_sum(score for _, score, _ in listed),
            np.zeros((len(trellis), lattice.boundary)),
        )
        for tags, score, _ in listed if total > -math.inf else ():
            expected[np.arange(len(tags)), tags] += math.exp(score - total)
            assert trellis.path_factors(np.array(tags)).sum() == pytest.approx(score)
        np.testing.assert_allclose(np.exp(trellis.grid("posterior")), expected, atol=1e-10)
        np.testing.assert_allclose(inference.posteriors(lattice).dense(), expected, atol=1e-10)
        assert (trellis.dead_end is None) == (total > -math.inf)


@pytest.mark.parametrize("zeros", [0.0, 0.3])
def test_the_dense_batch_matches_enumeration(zeros):
    rng = np.random.default_rng(2)
    for _ in range(40):
        model, sentences = oracles.random_hmm(rng, zeros), [oracles.random_words(rng) for _ in range(6)]
        text, b = Corpus.from_sentences(sentences), model.emissions.rows().dense()
        rows = text.words.ids_in(model.vocabulary.index)[text.words.ids]
        likelihood, moves, emitted, dead = DenseBatch(text.offsets, rows, b.shape).expect(
            model.transitions.weights, b
        )
        totals = [sum(oracles.hmm_paths(model, words).values()) for words in sentences]
        true_moves, true_emitted = oracles.hmm_expected_counts(model, sentences)
        assert dead.tolist() == [n for n, total in enumerate(totals) if not total]
        assert likelihood == pytest.approx(sum(math.log(total) for total in totals if total))
        shown = slice(None) if model.has_end else slice(-1)
        np.testing.assert_allclose(moves[:, shown], true_moves[:, shown], atol=1e-10)
        for word, counts in true_emitted.items():
            np.testing.assert_allclose(emitted[model.vocabulary.index[word]], counts, atol=1e-10)


def test_a_100000_token_sequence_neither_underflows_nor_recurses():
    model, words = load_model("example:ice-cream"), list("2331123") * 14_286
    decoding = model.decode(words)
    assert len(decoding.tags) == len(words) > 100_000
    assert -3 * len(words) < decoding.log_probability < decoding.log_likelihood < -len(words)
    np.testing.assert_allclose(decoding.posteriors.sum(axis=1), 1, atol=1e-5)
    first, second = baum_welch(Corpus.from_sentences([words]), init=model, iterations=1)
    assert first.log_likelihood == pytest.approx(decoding.log_likelihood)
    assert second.log_likelihood > first.log_likelihood


def test_a_state_that_underflows_and_later_wins_is_not_lost():
    transition = np.array([[1.0, 0, 1], [0, 1, 1], [0.5, 0.5, 0]])
    emission, rows = np.array([[0.9, 0.1], [0.1, 0.9]]), np.repeat([0, 1], [500, 900]).astype(np.int32)
    likelihood, _, emitted, _ = DenseBatch(np.array([0, 1400]), rows, (2, 2)).expect(transition, emission)
    assert likelihood == pytest.approx(math.log(0.5) + 500 * math.log(0.1) + 900 * math.log(0.9))
    np.testing.assert_allclose(emitted, [[0, 500], [0, 900]], atol=1e-6)


def test_tables_that_do_not_fit_never_reach_a_kernel():
    with pytest.raises(StudioError, match="do not fit"):
        Lattice(np.array([0, 1]), np.array([5]), SparseRows.from_dense(np.zeros((1, 2))), np.zeros((3, 3)))


@pytest.mark.parametrize("size", [8, 9, 17, 20])
def test_the_vector_paths_match_enumeration(size):
    rng = np.random.default_rng(size)
    model, sentences = oracles.random_hmm(rng, size=size), [oracles.random_words(rng, 3) for _ in range(11)]
    for words in sentences:
        paths, decoding = oracles.hmm_paths(model, words), model.decode(words)
        assert tuple(decoding.path) == max(paths, key=paths.get)
        assert math.exp(decoding.log_likelihood) == pytest.approx(sum(paths.values()))
    learned = next(baum_welch(Corpus.from_sentences(sentences), init=model)).following
    np.testing.assert_allclose(
        learned.transitions.counts, oracles.hmm_expected_counts(model, sentences)[0], atol=1e-10
    )
