import math

import numpy as np
import pytest

from hmmstudio import Corpus, NoPathError, StudioError, evaluate, load_model, read_corpus, train
from hmmstudio.core.explain import analysis
from hmmstudio.core.explain.analysis import compare_paths
from hmmstudio.core.explain.scene import Scene
from hmmstudio.core.explain.typed import read_sentence
from hmmstudio.core.models.blank import new_model
from tests import oracles


def test_decoding_matches_the_definition_of_an_hmm():
    rng = np.random.default_rng(0)
    for _ in range(80):
        model, words = oracles.random_hmm(rng, zeros=0.2), oracles.random_words(rng)
        pins = (
            {int(rng.integers(len(words))): int(rng.integers(len(model.tags)))} if rng.random() < 0.5 else {}
        )
        paths = {
            tags: p
            for tags, p in oracles.hmm_paths(model, words).items()
            if p and all(tags[t] == tag for t, tag in pins.items())
        }
        decoding = model.decode(words, {t: model.tags[tag] for t, tag in pins.items()})
        assert math.exp(decoding.log_likelihood) == pytest.approx(sum(paths.values()))
        best = analysis.best_paths(decoding, 12)
        assert [math.exp(path.score) for path in best] == pytest.approx(
            sorted(paths.values(), reverse=True)[:12]
        )
        assert [paths[tuple(path.ids)] for path in best] == pytest.approx(
            [math.exp(path.score) for path in best]
        )
        assert len({tuple(path.ids) for path in best}) == len(best)
        assert (decoding.tags is None) == (not paths) == (decoding.dead_end is not None)


@pytest.mark.parametrize("smoothing", ["none", "add-k", "interpolation"])
@pytest.mark.parametrize("end_state", [True, False])
def test_every_distribution_sums_to_one(sample, smoothing, end_state):
    tables = train(sample, smoothing=smoothing, end_state=end_state).tables()
    np.testing.assert_allclose(tables["transition"]().dense().sum(axis=1), 1)
    np.testing.assert_allclose(tables["emission"]().dense().sum(axis=0), 1)
    np.testing.assert_allclose(tables["emission"]().column_totals, 1)


def test_smoothing_by_hand():
    corpus = read_corpus("example:ram-books")
    add_one, mixed = train(corpus, k=1), train(corpus)
    n, v, books = *(add_one.tag_index[tag] for tag in "NV"), add_one.vocabulary.index["books"]
    assert add_one.transitions.probabilities[n, v] == pytest.approx((2 + 1) / (5 + 6))
    assert add_one.emissions.rows().at(books, v) == pytest.approx(1 / (2 + 12 + 1))
    assert mixed.transitions.probabilities[n, v] == pytest.approx((2 + 4 * 2 / 15) / (5 + 4))
    assert mixed.emissions.rows().at(books, n) == pytest.approx(1 / (5 + 5))


def test_unknown_words_are_guessed_from_their_spelling(sample_model):
    assert (
        sample_model.tag(["She", "glorped", "the", "4,711", "frobnications", "blithely", "."])
        == "PRON VERB DET NUM NOUN ADV PUNCT".split()
    )
    np.testing.assert_allclose(sample_model.guesser(["glorped", "RACE", "😀", "x"]).sum(axis=1), 1)


def test_empty_sentences(sample_model):
    assert sample_model.tag([]) == []
    assert sample_model.tag_all([[], ["I"], []]) == [[], ["PRON"], []]
    assert sample_model.tag_all([]) == []
    with pytest.raises(StudioError, match="empty"):
        sample_model.decode([])
    with pytest.raises(StudioError, match="list of words"):
        sample_model.tag("I want")


@pytest.mark.parametrize("name, words, cause", [
    ("race", "I want to fly", 'word 4, "fly".*never seen it'),
    ("race", "to to", r'word 2, "to": P\(TO \| TO\) = 0'),
    ("people-jump", "People jump", r'end after "jump": P\(end \| N\) = 0'),
    ("ababb", "a c", 'word 2, "c": no arc'),
])  # fmt: skip
def test_a_dead_end_names_the_word_and_the_zero(name, words, cause):
    model = load_model(f"example:{name}")
    decoding = model.decode(words.split())
    assert decoding.tags is None and decoding.log_probability == -math.inf
    assert not np.isnan(decoding.posteriors).any()
    with pytest.raises(NoPathError, match=cause):
        model.tag(words.split())


def test_the_baseline_takes_the_most_frequent_tag():
    corpus = Corpus.from_sentences([list("aab"), list("acd")], [list("XXY"), list("YYY")])
    assert train(corpus, "baseline").tag(list("abz")) == list("XYY")


def test_models_are_frozen_and_options_are_checked(sample, sample_model):
    with pytest.raises(ValueError, match="read-only"):
        sample_model.transitions.probabilities[0, 0] = 1
    for options, message in [
        ({"k": -1}, "k must be"),
        ({"smoothing": "lots"}, "one of"),
        ({"colour": 1}, "no option"),
    ]:
        with pytest.raises(StudioError, match=message):
            train(sample, **options)


@pytest.mark.parametrize("column", ["upos", "xpos"])
def test_accuracy_on_ewt(public, column):
    assert (
        evaluate(
            train(public("en_ewt-ud-train.conllu", column), segmenter=False),
            public("en_ewt-ud-test.conllu", column),
        ).accuracy
        >= 0.915
    )


def test_typed_pins(sample_model):
    assert read_sentence(sample_model, "I don't race/NOUN.") == (
        ["I", "do", "n't", "race", "."],
        {3: "NOUN"},
    )
    assert read_sentence(sample_model, "1/2 cup").pins == {}
    assert read_sentence(sample_model, "New York/PROPN won", known=["New York", "won"]) == (
        ["New York", "won"],
        {0: "PROPN"},
    )


def test_sampling_is_seeded_and_follows_the_tables():
    model = load_model("example:ice-cream")
    sentences = model.sample(1500, seed=3)
    assert sentences == model.sample(1500, seed=3) != model.sample(1500, seed=4)
    hot = [word for sentence in sentences for word, tag in sentence if tag == "H"]
    assert hot.count("3") / len(hot) == pytest.approx(0.7, abs=0.02)
    assert np.mean([len(sentence) for sentence in sentences]) == pytest.approx(10, rel=0.08)


def test_factors_that_only_read_alike_do_not_cancel():
    """Both paths have a step that is written P(a | a | a), with the same probability."""
    model = new_model(["a", "a | a"], ["x"])
    decoding = model.decode(["x", "x"])
    comparison = compare_paths(decoding, np.array([0, 1]), np.array([1, 0]), ("one", "other"))
    assert [len(working.terms) for working in comparison.workings[:2]] == [4, 4]


@pytest.mark.parametrize("name, words, view, phase, line", [
    ("ice-cream", "2", "viterbi", "termination", "best = maxᵢ v[T, i] × P(end | i)"),
    ("race", "I", "viterbi", "termination", "best = maxᵢ v[T, i]"),
    ("race", "I", "backward", "initialisation", "β[T, i] = 1"),
    ("race", "I", "forward", "recursion", "α[t, j] = Σᵢ α[t−1, i] × P(j | i) × P(wₜ | j)"),
    ("ababb", "a", "backward", "recursion", "β[t, i] = Σⱼ step(i → j) × β[t+1, j]"),
])  # fmt: skip
def test_the_recurrence_is_written_for_the_model(name, words, view, phase, line):
    assert Scene.of(load_model(f"example:{name}").decode([words]), view).algorithm()[phase] == line
