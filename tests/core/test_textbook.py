"""Published values. The product holds only the tables; the results are here."""

import json
import math

import numpy as np
import pytest
from pytest import approx

from hmmstudio import baum_welch, load_model, read_corpus, train
from hmmstudio.core.evaluation.em_views import path_table
from hmmstudio.core.explain import analysis


def decoded(name):
    model = load_model(f"example:{name}")
    return model.decode(model.tokenise(model.origin.sentences[0]))


def cell(decoding, view, t, tag):
    return math.exp(decoding.trellis.grid(view)[t, decoding.model.tag_index[tag]])


def entry(model, name, row, column):
    table = model.tables()[name]()
    return table.at(table.row_labels.index(row), table.column_labels.index(column))


def run(name, **options):
    return list(
        baum_welch(read_corpus(f"example:{name}"), init=load_model(f"example:{name}"), tolerance=0, **options)
    )


def close(value, digits=6):
    return approx(value, rel=10.0**-digits, abs=0)


def test_race():
    decoding = decoded("race")
    assert decoding.tags == ["PPSS", "VB", "TO", "VB"]
    cells = {
        (0, "PPSS"): 0.02479,
        (1, "VB"): 5.302581e-5,
        (1, "NN"): 1.606392e-9,
        (2, "TO"): 1.837344e-6,
        (3, "VB"): 1.829995e-10,
        (3, "NN"): 4.922245e-13,
    }
    for (t, tag), value in cells.items():
        assert cell(decoding, "viterbi", t, tag) == close(value)
    assert math.exp(decoding.log_likelihood) == close(1.834943e-10)


def test_race_tomorrow():
    verb, noun = analysis.best_paths(decoded("race-tomorrow"), 5)
    assert (verb.tags[1], math.exp(verb.score)) == ("VB", close(2.6892e-7))
    assert (noun.tags[1], math.exp(noun.score)) == ("NN", close(3.2148e-10))


def test_ram_books():
    model = load_model("example:ram-books")
    counts = {
        "(start) N": 2,
        "N N": 1,
        "N V": 2,
        "N A": 1,
        "N .": 1,
        "V N": 1,
        "V A": 1,
        "A N": 1,
        "A R": 1,
        "A .": 1,
        "R A": 1,
        ". (end)": 2,
    }
    assert model.transitions.counts.sum() == sum(counts.values())
    for pair, count in counts.items():
        row = sum(each for other, each in counts.items() if other.split()[0] == pair.split()[0])
        assert entry(model, "transition-counts", *pair.split()) == count
        assert entry(model, "transition", *pair.split()) == approx(count / row)


def test_people_jump():
    decoding = decoded("people-jump")
    paths = {" ".join(path.tags): math.exp(path.score) for path in analysis.best_paths(decoding, 10)}
    assert paths == {
        "N V A .": close(6.666667e-10),
        "N N A .": close(5.333333e-12),
        "N V N .": close(4e-16),
        "N N N .": close(3.2e-18),
    }
    assert math.exp(decoding.log_likelihood) == close(6.720004e-10)


def test_janet():
    decoding = decoded("janet")
    assert decoding.tags == ["NNP", "MD", "VB", "DT", "NN"]
    assert math.exp(decoding.log_probability) == close(2.0135707e-15, 7)
    assert math.exp(decoding.log_likelihood) == close(3.4462608e-15, 7)
    assert (cell(decoding, "posterior", 2, "VB"), cell(decoding, "posterior", 2, "RB")) == approx(
        (0.5843, 0.4157), abs=5e-5
    )
    assert analysis.greedy_path(decoding).tags[2] == "RB"


def test_counts_on_brown(public):
    model = train(public("brown.zip"), smoothing="none")
    for previous, tag, pair, row in [
        ("to", "vb", 12_291, 14_918),
        ("ppss", "vb", 3_183, 13_802),
        ("at", "nn", 48_372, 97_959),
    ]:
        assert entry(model, "transition-counts", previous, tag) == pair
        assert entry(model, "transition", previous, tag) == approx(pair / row)


def test_ice_cream():
    steps = run("ice-cream", iterations=10)
    assert [math.exp(steps[n].log_likelihood) for n in (0, 1, 10)] == [
        close(9.127565e-19),
        close(1.104142e-16),
        close(4.513573e-16),
    ]
    assert math.exp(decoded("ice-cream").log_probability) == close(1.011487e-19)
    assert analysis.tied_position(decoded("ice-cream")) == 26


def test_every_iteration_of_the_ice_cream_spreadsheet(shared):
    sheet = json.loads(shared("ice-cream.json").read_text("utf-8"))
    for step, truth in zip(run("ice-cream", iterations=11), sheet["iterations"], strict=True):
        model, decoding = step.model, step.model.decode([str(day) for day in sheet["obs"]])
        for state in "CH":
            assert entry(model, "transition", "(start)", state) == close(truth["start"][state], 9)
            for target, value in truth["trans"][state].items():
                assert entry(model, "transition", state, target.replace("STOP", "(end)")) == close(value, 9)
            for word, value in truth["emit"][state].items():
                assert entry(model, "emission", word, state) == close(value, 9)
        if step.iteration == 11:  # the spreadsheet stops at this iteration's tables
            break
        assert math.exp(step.log_likelihood) == close(truth["p_obs"], 9)
        np.testing.assert_allclose(decoding.posteriors[:, 1], truth["gamma_H"], rtol=1e-9)
        for n, state in enumerate("CH"):
            for view, name in (("forward", "alpha"), ("backward", "beta")):
                np.testing.assert_allclose(
                    np.exp(decoding.trellis.grid(view)[:, n]), truth[f"{name}_{state}"], rtol=1e-9
                )


def test_hard_em_on_ice_cream():
    best = [math.exp(step.objective) for step in run("ice-cream", iterations=4, hard=True)]
    assert best == [close(1.011487e-19), close(4.446110e-17), *[close(5.390085e-17)] * 3]


@pytest.mark.parametrize(
    "start, likelihood",
    [("symmetric", 2.036e-18), ("slight", 4.520e-16), ("swapped", 4.520e-16), ("local-maximum", 3.10e-17)],
)
def test_other_starts_of_ice_cream(start, likelihood):
    last = run(f"ice-cream-{start}", iterations=200)[-1]
    assert math.exp(last.log_likelihood) == approx(likelihood, rel=2e-3, abs=0)
    if start in ("slight", "swapped"):
        assert (entry(last.model, "emission", "1", "C") > 0.5) == (start == "slight")


def arcs(model):
    return [
        entry(model, "arc", state, arc)
        for state, arc in (("q", "a → r"), ("r", "b → q"), ("q", "a → q"), ("q", "b → q"))
    ]


def test_ababb():
    steps = run("ababb", iterations=300)
    assert [math.exp(steps[n].log_likelihood) for n in (0, 1, 300)] == approx(
        [0.035096, 0.042260, 4 / 27], abs=1e-6
    )
    assert arcs(steps[1].model) == approx([0.062893, 1, 0.362264, 0.574843], abs=1e-6)
    assert arcs(steps[300].model) == approx([2 / 3, 1, 0, 1 / 3], abs=1e-6)


def test_the_paths_of_ababb_add_up_to_forward_backward():
    sheet = path_table(decoded("ababb"))
    order = [1, *(sheet.header.index(arc) for arc in ("q –a→ r", "r –b→ q", "q –a→ q", "q –b→ q"))]
    rows = {row[0]: [row[n] for n in order] for row in sheet.rows}
    assert rows["r q r q q"] == approx([0.000768, 2, 2, 0, 1], abs=1e-6)
    assert rows["q q q q q"] == approx([0.025480, 0, 0, 2, 3], abs=1e-6)
    assert rows["Weighted by P(path)"] == approx([0.035096, 0.010383, 0.010383, 0.059808, 0.094904], abs=1e-6)
    assert rows["By forward-backward"][1:] == approx(rows["÷ total: expected count"][1:])


def test_a_deterministic_machine_needs_only_counting():
    model = run("deterministic", iterations=1)[1].model
    used = [
        entry(model, "arc-counts", *arc)
        for arc in (("q", "a → r"), ("q", "b → q"), ("r", "a → q"), ("r", "b → q"))
    ]
    assert used == approx([5, 3, 2, 2])
    assert (entry(model, "arc", "q", "a → r"), entry(model, "arc", "q", "b → q")) == approx((5 / 8, 3 / 8))
