import math

import numpy as np
import pytest

from hmmstudio import baum_welch, load_model, read_corpus, search, train
from hmmstudio.core.evaluation.em_views import explain_expected
from hmmstudio.core.explain import analysis, practice
from hmmstudio.core.explain.cells import explain_cell, explain_path
from hmmstudio.core.explain.scene import Scene
from hmmstudio.core.explanation import ShowEntry, ShowSentences
from hmmstudio.core.lattice.trellis import VIEWS
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.notation import probability
from tests import oracles


def plain(term):
    return math.exp(term.value) if term.is_log else term.value


def check(explanation, corpus=None, depth=2):
    """Each working recomputes its result; each link leads to its own number, or to that many matches."""
    results = [working.result for working in explanation.workings if working.result is not None]
    assert not results or any(
        plain(each) == pytest.approx(plain(explanation.result), rel=1e-6, abs=0) for each in results
    )
    for working in explanation.workings:
        if working.result is not None:
            assert oracles.recomputed(working) == pytest.approx(
                plain(working.result), rel=1e-5, abs=1e-300
            ), working
        for term in working.terms[:4]:
            if isinstance(term.link, ShowSentences) and corpus is not None:
                assert len(search(corpus, term.link.pattern, match_case=True).positions) == term.value, term
            elif callable(term.link) and depth:
                deeper = term.link()
                if deeper.result.label == term.label:
                    assert plain(deeper.result) == pytest.approx(plain(term), rel=1e-5, abs=0), term
                check(deeper, corpus, depth - 1)


def check_every_cell(decoding, corpus=None):
    for view in VIEWS:
        for t, column in enumerate(Scene.of(decoding, view).columns):
            for tag, value in list(column.items())[:3]:
                explanation = explain_cell(decoding, view, t, tag)
                assert explanation.result.value == value
                check(explanation, corpus, depth=1)
    if decoding.path is not None:
        check(whole := explain_path(decoding, decoding.path), corpus)
        assert whole.result.value == pytest.approx(decoding.trellis.best_score)


def test_every_cell_of_random_models_recomputes():
    rng = np.random.default_rng(0)
    for _ in range(30):
        model, words = oracles.random_hmm(rng, zeros=0.2), oracles.random_words(rng)
        check_every_cell(model.decode(words, {0: "T0"} if rng.random() < 0.3 else {}))
    check_every_cell(load_model("example:ababb").decode(list("ababb")))


@pytest.mark.parametrize("kind, options", [
    *((kind, {}) for kind in KINDS),
    ("bigram-hmm", {"smoothing": "none", "end_state": False}),
    ("trigram-hmm", {"preset": "tnt"}),
    ("memm", {"candidates": 3}),
    ("bigram-hmm", {"k": 0.5, "guess_unknown": False}),
])  # fmt: skip
def test_every_factor_of_a_trained_model_leads_to_its_counts(sample, kind, options):
    model = train(sample, kind, **options)
    check_every_cell(model.decode(["Book", "that", "glorping", "RACE", "."]), sample)
    rng = np.random.default_rng(1)
    for name, make in model.tables().items():
        table = make()
        for row, column in [
            (0, 0),
            (table.shape[0] - 1, table.shape[1] - 1),
            *rng.integers(0, table.shape, (8, 2)).tolist(),
        ]:
            check(explanation := model.explain_entry(name, row, column), sample)
            assert name.endswith("-counts") or plain(explanation.result) == pytest.approx(
                table.at(row, column), rel=1e-5
            )


@pytest.mark.parametrize("name", ["ice-cream", "ababb"])
def test_both_steps_of_em_are_explained(name):
    text = read_corpus(f"example:{name}")
    step = next(baum_welch(text, init=load_model(f"example:{name}"), pseudo_count=0.5))
    for table in (each for each in step.following.tables() if not each.endswith("-counts")):
        check(step.following.explain_entry(table, 0, 1))
        count = step.following.tables()[f"{table}-counts"]().at(0, 1)
        (working,) = explain_expected(step.model, text, ShowEntry(table, 0, 1), count, hard=False).workings
        assert oracles.recomputed(working) == pytest.approx(count)
        assert all(term.label.startswith("word") for term in working.terms)


def test_two_paths_are_compared_by_the_factors_that_differ():
    pinned = load_model("example:race").decode(["I", "want", "to", "race"], {3: "NN"})
    check(comparison := analysis.compare_paths(pinned, pinned.unpinned.path, pinned.path, ("best", "yours")))
    assert [term.label for term in comparison.workings[1].terms] == ["P(NN | TO)", "P(race | NN)"]
    assert plain(comparison.result) == pytest.approx(1.829995e-10 / 4.922245e-13)


@pytest.mark.parametrize("view, t, tag, typed, base, cause", [
    ("viterbi", 1, "H", "0.056", None, "Right"),
    ("viterbi", 1, "H", "7/125", None, "Right"),
    ("viterbi", 1, "H", "−4,16", 2.0, "Right"),
    ("viterbi", 1, "H", "0.063", None, "sum over the routes"),
    ("forward", 1, "H", "0.056", None, "sums them all"),
    ("viterbi", 1, "H", "0.08", None, "emission was left out"),
    ("viterbi", 1, "H", "-2.88", 2.0, "as ln, but this lattice is in log₂"),
    ("viterbi", 1, "H", "4.16", 2.0, "sign"),
    ("viterbi", 1, "H", "5.6e-4", None, "power of ten"),
    ("viterbi", 1, "H", "0.3", None, "Not right"),
])  # fmt: skip
def test_practice_names_the_likely_cause(view, t, tag, typed, base, cause):
    model = load_model("example:ice-cream")
    verdict = practice.mark(model.decode(["2", "3"]), view, t, model.tag_index[tag], typed, base)
    assert cause in verdict.message and verdict.right == (cause == "Right")


def test_practice_notices_a_transposed_table():
    model = load_model("example:race")
    assert (
        "wrong way round"
        in practice.mark(
            model.decode(["I", "want"]), "viterbi", 1, 0, str(0.02479 * 0.007 * 0.0093), None
        ).message
    )


def test_tiny_probabilities_never_print_as_zero():
    assert [
        probability(value)
        for value in (-5000 * math.log(10), math.log(0.25), math.log(9.99999e-5), -math.inf)
    ] == ["1e-5000", "0.25", "1e-4", "0"]


@pytest.mark.parametrize("kind", ["baseline", "bigram-hmm", "trigram-hmm", "maxent", "memm", "crf"])
def test_a_word_that_is_spelled_like_a_tag_is_quoted(kind):
    model = train([[("to", "to"), ("race", "vb")]] * 3, kind)
    decoding = model.decode(["to", "race"])
    explanation = explain_cell(decoding, "viterbi", 0, model.tag_index["to"])
    assert any('"to"' in term.label for working in explanation.workings for term in working.terms)
