import math
import warnings
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from hmmstudio import (
    Corpus,
    NoPathError,
    StudioError,
    StudioWarning,
    baum_welch,
    load_model,
    read_corpus,
    train,
)
from hmmstudio.core import progress
from hmmstudio.core.corpus.dictionary import read_dictionary
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.learning.baum_welch import Training
from hmmstudio.core.models import editing
from hmmstudio.core.models.blank import new_model
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.workspace import run as run_module
from tests import oracles


def last(steps):
    for step in steps:  # noqa: B007
        pass
    return step


def never_falls(steps):
    values = [step.objective for step in steps]
    return not np.isnan(values).any() and all(
        after >= before - 1e-9 * abs(after) for before, after in pairwise(values)
    )


def test_one_iteration_matches_enumeration():
    rng = np.random.default_rng(0)
    for _ in range(30):
        model, sentences = oracles.random_hmm(rng), [oracles.random_words(rng) for _ in range(4)]
        first, second = baum_welch(Corpus.from_sentences(sentences), init=model, iterations=1)
        moves, emitted = oracles.hmm_expected_counts(model, sentences)
        assert first.model is model
        assert first.log_likelihood == pytest.approx(
            sum(math.log(sum(oracles.hmm_paths(model, words).values())) for words in sentences)
        )
        np.testing.assert_allclose(second.model.transitions.counts, moves, atol=1e-10)
        for word, counts in emitted.items():
            np.testing.assert_allclose(
                second.model.emissions.rows().dense()[second.model.vocabulary.index[word]],
                counts / sum(emitted.values()),
            )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"hard": True},
        {"pseudo_count": 0.5},
        {"freeze": "A"},
        {"freeze": "B"},
        {"hard": True, "pseudo_count": 2.0},
    ],
)
def test_the_objective_never_falls(options):
    rng, ran = np.random.default_rng(1), 0
    for _ in range(25):
        model, text = (
            oracles.random_hmm(rng, zeros=rng.choice([0, 0.25])),
            Corpus.from_sentences(oracles.random_words(rng, 9) for _ in range(5)),
        )
        try:
            with warnings.catch_warnings(action="ignore", category=StudioWarning):
                steps = list(baum_welch(text, init=model, iterations=8, tolerance=0, **options))
        except NoPathError:
            continue
        ran += 1
        assert never_falls(steps)
        assert (steps[-1].model.transitions is model.transitions) == (options.get("freeze") == "A")
        assert (steps[-1].model.emissions is model.emissions) == (options.get("freeze") == "B")
    assert ran > 15


def zipf_corpus(rng, sentences):
    """Tagged at random, with so many rare words that any two such corpora differ in vocabulary."""
    words = [[f"w{n}" for n in rng.zipf(1.3, rng.integers(1, 7))] for _ in range(sentences)]
    return Corpus.from_sentences(words, [[f"T{rng.integers(3)}" for _ in each] for each in words])


def arcs_summing_to_more_than_one(rng, text):
    model = new_model(["p", "q"], list(text.words.labels[:-1]), on_arcs=True)
    return replace(model, arcs=rng.random(model.arcs.shape))


def typed_over(tagged):
    model = editing.with_entries(train(tagged, k=0.5), "transition", {(1, 0): 30.0})
    return editing.with_entries(model, "emission", {(0, 0): 20.7})


def dictionary_and_tagged_sentences(tagged):
    return {"dictionary": {"unused": list(tagged.tags.labels)}, "labelled": tagged, "start": "uniform"}


STARTS = {
    "clusters": lambda rng, text, tagged: {"states": 3},
    "random": lambda rng, text, tagged: {"states": 3, "start": "random"},
    "uniform": lambda rng, text, tagged: {"states": 3, "start": "uniform"},
    "unsmoothed": lambda rng, text, tagged: {"init": train(tagged, smoothing="none")},
    "add-k": lambda rng, text, tagged: {"init": train(tagged, smoothing="add-k")},
    "interpolated": lambda rng, text, tagged: {"init": train(tagged, end_state=False)},
    "no guesses": lambda rng, text, tagged: {"init": train(tagged, guess_unknown=False)},
    "typed over": lambda rng, text, tagged: {"init": typed_over(tagged)},
    "arcs": lambda rng, text, tagged: {"init": arcs_summing_to_more_than_one(rng, text)},
    "dictionary": lambda rng, text, tagged: {"dictionary": tagged},
    "tagged sentences": lambda rng, text, tagged: {"labelled": tagged, "labelled_weight": 3.0},
    "tagged sentences and a model": lambda rng, text, tagged: {
        "labelled": tagged,
        "init": train(zipf_corpus(rng, 8), smoothing="add-k"),
    },
    "tagged sentences and a dictionary": lambda rng, text, tagged: dictionary_and_tagged_sentences(tagged),
}


@pytest.mark.filterwarnings("ignore::hmmstudio.StudioWarning")
@pytest.mark.parametrize("start", STARTS)
def test_from_any_start_the_objective_never_falls_and_iteration_0_is_a_distribution(start):
    rng = np.random.default_rng(2)
    variants = [{}, {}, {"hard": True}, {"pseudo_count": 0.3}]
    if start != "arcs":
        variants += [{"freeze": "A"}, {"freeze": "B"}]
    for variant in variants:
        text = zipf_corpus(rng, 40)
        given = STARTS[start](rng, text, zipf_corpus(rng, 8))
        steps = list(baum_welch(text, iterations=4, tolerance=0, **given, **variant))
        first = steps[0].model
        assert never_falls(steps)
        assert first.vocabulary.words == steps[-1].model.vocabulary.words
        if start == "arcs":
            np.testing.assert_allclose(first.arcs.sum(axis=(0, 2)), 1)
        else:
            np.testing.assert_allclose(first.emissions.rows().dense().sum(axis=0), 1)
            np.testing.assert_allclose(first.transitions.probabilities.sum(axis=1), 1)


def test_a_model_of_100_german_sentences_starts_a_rising_curve(public):
    text = public("de_gsd-ud-dev.conllu")
    with pytest.warns(StudioWarning, match="rescaled"):
        steps = list(baum_welch(text, init=train(text.take(range(100))), iterations=2))
    assert steps[0].log_likelihood < steps[1].log_likelihood < steps[2].log_likelihood


@pytest.mark.parametrize("start", ["clusters", "random", "dictionary"])
def test_a_seed_gives_the_same_run_on_one_thread_and_on_two(sample, monkeypatch, start):
    text, results = Corpus.from_sentences(sample.sentences() * 12), []
    options = (
        {"dictionary": read_corpus("example:sample", tag_column="xpos")}
        if start == "dictionary"
        else {"start": start}
    )
    for threads in ("1", "2"):
        monkeypatch.setenv("HMMSTUDIO_THREADS", threads)
        step = last(baum_welch(text, seed=5, iterations=3, **options))
        results.append((step.log_likelihood, step.model.emissions.weights.values.tobytes()))
    assert results[0] == results[1]


def test_it_says_why_it_stopped():
    text, model = read_corpus("example:ice-cream"), load_model("example:ice-cream")
    steps = list(baum_welch(text, init=model, iterations=3))
    assert [step.stopped for step in steps] == [None, None, None, "limit reached"]
    assert last(baum_welch(text, init=model, iterations=500)).stopped == "converged"
    plateau = last(baum_welch(text, init=load_model("example:ice-cream-swapped"), iterations=500))
    assert math.exp(plateau.log_likelihood) == pytest.approx(4.52e-16, rel=1e-2, abs=0)


def test_unseen_words_are_guessed_and_reported_and_the_result_takes_new_words(sample):
    first = train(sample.take(range(100)))
    with pytest.warns(StudioWarning, match="never seen"):
        steps = list(baum_welch(sample.take(range(100, 400)), init=first, iterations=3))
    assert never_falls(steps)
    assert steps[-1].model.tag(["The", "frobnication", "ended", "."])[:2] == ["DET", "NOUN"]


def test_a_resumed_run_keeps_its_iteration_0(sample):
    """Version 0.1.0 saved first models that had not seen every word, with the figures that they gave."""
    first = train(sample.take(range(20)))
    text = sample.take(range(20, 40))
    step = next(iter(Training(text, EmOptions(), first, resumed=True)))
    assert step.model is first
    assert step.log_likelihood == pytest.approx(
        sum(first.decode(words).trellis.total for words in text.sentences())
    )


def test_tagged_sentences_hold_em_back_by_their_weight(sample):
    def accuracy(weight):
        with pytest.warns(StudioWarning):
            steps = list(
                baum_welch(
                    sample.take(range(200, 673)),
                    labelled=sample.take(range(200)),
                    labelled_weight=weight,
                    iterations=30,
                )
            )
        assert never_falls(steps)
        return StateMatch.of(steps[-1].model, sample).accuracy

    assert accuracy(10.0) > accuracy(0.0)


def test_sentences_with_no_path_are_left_out_and_named():
    text = Corpus.from_sentences([["I", "want"], ["to", "to"]])
    with pytest.warns(StudioWarning, match=r"1 sentence.*line 2.*P\(TO \| TO\) = 0"):
        steps = list(baum_welch(text, init=load_model("example:race"), iterations=2))
    assert math.exp(steps[0].log_likelihood) == pytest.approx(5.302581e-5 + 1.606392e-9)
    with pytest.raises(NoPathError, match="nothing to learn"):
        next(baum_welch(text.take([1]), init=load_model("example:race")))


def test_an_unused_state_is_diagnosed_and_gives_no_nan():
    step = last(
        baum_welch(
            read_corpus("example:ice-cream"),
            init=editing.with_states(load_model("example:ice-cream"), ["Z"]),
            iterations=10,
        )
    )
    assert math.exp(step.log_likelihood) == pytest.approx(4.513573e-16, rel=1e-6, abs=0)
    assert all(np.isfinite(make().dense()).all() for make in step.model.tables().values())
    assert [each.kind for each in step.model.diagnoses()] == ["unused"]


def test_symmetry_is_diagnosed_and_perturbing_breaks_it():
    text, model = read_corpus("example:ice-cream"), load_model("example:ice-cream-symmetric")
    assert [each.kind for each in model.diagnoses()] == ["symmetry"]
    assert "symmetry" in [
        each.kind for each in next(baum_welch(text, states=3, start="uniform")).model.diagnoses()
    ]
    assert [each.kind for each in load_model("example:race").diagnoses(is_first=True)] == ["zeros"]
    nudged = model.perturbed()
    assert not nudged.diagnoses()
    assert (
        math.exp(last(baum_welch(text, init=nudged, iterations=300, tolerance=0)).log_likelihood)
        > 10 * 2.036e-18
    )


@pytest.mark.parametrize(
    "text",
    ["fish N V\nswim V\nthey P\n", "word,tags\nfish,N,V\nswim,V\nthey,P\n", "fish\tN;V\n\nswim\tV\nthey\tP"],
)
def test_a_word_list_limits_the_tags(file, text):
    dictionary = read_dictionary(file("words.txt", text))
    assert dictionary == {"fish": ["N", "V"], "swim": ["V"], "they": ["P"]}
    model = last(
        baum_welch(
            Corpus.from_sentences([["they", "swim"], ["they", "fish"], ["fish", "swim"]]),
            dictionary=dictionary,
        )
    ).model
    assert model.tag(["they", "fish"]) == ["P", "V"]


def test_a_run_that_cannot_fit_in_memory_is_refused():
    with pytest.raises(StudioError, match="would need"):
        next(
            baum_welch(
                Corpus.from_sentences([[str(n) for n in range(2_000_000)]]), states=4000, start="random"
            )
        )


def test_a_run_can_be_cancelled(sample):
    def cancel(message, fraction):
        if message.endswith("iteration 2"):
            raise progress.Cancelled

    seen = []
    with progress.listening(cancel), pytest.raises(progress.Cancelled):
        seen.extend(step.iteration for step in baum_welch(sample, start="random"))
    assert seen == [0, 1]


def test_every_iteration_is_reachable_from_few_checkpoints(sample, monkeypatch):
    monkeypatch.setattr(run_module, "CHECKPOINT_BYTES", 1_000_000)
    options = EmOptions(start="random", iterations=40, tolerance=0)
    run, truth = run_module.Run("test", Training(sample, options)), list(Training(sample, options))
    while run.stopped is None:
        run.advance()
    assert len(run._checkpoints.kept) < 10
    for iteration in (37, 3, 22, 23, 40):
        assert np.array_equal(
            run.model_at(iteration).emissions.weights.values, truth[iteration].model.emissions.weights.values
        )


def test_clusters_and_the_dictionary_on_ewt(public):
    ewt = public("en_ewt-ud-train.conllu")
    assert StateMatch.of(last(baum_welch(ewt, states=17)).model, ewt).many_to_one >= 0.62
    assert StateMatch.of(last(baum_welch(ewt, dictionary=ewt)).model, ewt).accuracy >= 0.88


@pytest.mark.parametrize("name", ["de_gsd-ud-test.conllu", "hi_pud-ud-test.conllu"])
def test_the_default_start_beats_a_random_one(public, name):
    default, random = (
        StateMatch.of(last(baum_welch(public(name), **options)).model, public(name))
        for options in ({}, {"start": "random"})
    )
    assert default.many_to_one > random.many_to_one + 0.1


def test_likelihoods_match_hmmlearn(sample):
    hmm = pytest.importorskip("hmmlearn.hmm")
    steps = list(baum_welch(sample, states=5, start="random", end_state=False, iterations=4, tolerance=0))
    peer, a = (
        hmm.CategoricalHMM(5, init_params="", n_iter=5, tol=-np.inf),
        steps[0].model.transitions.probabilities,
    )
    peer.startprob_, peer.transmat_, peer.emissionprob_ = (
        a[5, :5],
        a[:5, :5],
        steps[0].model.emissions.rows().dense().T,
    )
    peer.fit(sample.words.ids[:, None], np.diff(sample.offsets))
    np.testing.assert_allclose([step.log_likelihood for step in steps], peer.monitor_.history, rtol=1e-10)
