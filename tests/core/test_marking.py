"""A trellis made with one mistake gets that cause and no other, however it is printed."""

import math

import numpy as np
import pytest

from hmmstudio import StudioError, load_model
from hmmstudio.core.explain import practice
from hmmstudio.core.explain.expressions import value_of
from hmmstudio.core.explain.marking import mark_trellis
from hmmstudio.core.explain.scene import Cell
from tests.oracles import random_hmm
from tests.wrong_trellises import MISTAKES, printed, trellis

VIEWS = ("viterbi", "forward", "backward")


def exercises():
    yield load_model("example:janet"), "Janet will back the bill".split()
    yield load_model("example:ice-cream"), list("2313")
    for seed in range(3):
        rng = np.random.default_rng(seed)
        yield random_hmm(rng, has_end=True, size=3), [str(word) for word in rng.permutation(list("abcd"))]


def views_of(mistake):
    if mistake in ("SUM_FOR_MAX", "GREEDY"):
        return VIEWS[:1]
    return VIEWS[1:] if mistake == "MAX_FOR_SUM" else VIEWS


@pytest.mark.parametrize("mistake", MISTAKES)
def test_each_mistake_gets_its_own_cause_and_no_other(mistake):
    marked = 0
    for number, (model, words) in enumerate(exercises()):
        base = math.e if mistake == "MIXED_BASES" else (None, 2, 10)[number % 3]
        base, style = (None, ".2f") if mistake == "EARLY_ROUNDING" else (base, ".5g")
        for view in views_of(mistake):
            wrong, right = (np.append(*trellis(model, words, view, each)) for each in (mistake, None))
            if np.allclose(wrong, right, rtol=0.1, atol=0):
                continue
            text = printed(model, words, *trellis(model, words, view, mistake), base, style)
            marking = mark_trellis(model.decode(words), view, text)
            causes = {cause.name for cell in marking.cells("wrong") for cause in marking.marks[cell].causes}
            assert causes == {mistake}, (number, view)
            marked += 1
    assert marked >= 3


@pytest.mark.parametrize(
    "base, style, carry",
    [
        (None, ".2g", float),
        (None, ".3g", lambda value: float(f"{value:.3g}")),
        (2, ".1f", float),
        (0.1, ".2f", float),
    ],
)
def test_a_right_trellis_is_right_as_students_round_it(base, style, carry):
    for model, words in exercises():
        for view in VIEWS:
            text = printed(model, words, *trellis(model, words, view, carry=carry), base, style)
            marking = mark_trellis(model.decode(words), view, text)
            assert len(marking.cells("right")) == len(words) * len(model.tags) + 1


@pytest.mark.parametrize("seed", [0, 5, 10, 14, 20, 24])
def test_rounding_early_is_told_from_rounding_for_display(seed):
    model = random_hmm(np.random.default_rng(seed), has_end=bool(seed % 2), size=2)
    words = list("ab")
    shown, early = (
        printed(model, words, *trellis(model, words, "forward", each), None, ".2f")
        for each in (None, "EARLY_ROUNDING")
    )
    assert mark_trellis(model.decode(words), "forward", shown).first_wrong is None
    marking = mark_trellis(model.decode(words), "forward", early)
    causes = {cause.name for cell in marking.cells("wrong") for cause in marking.marks[cell].causes}
    assert causes == ({"EARLY_ROUNDING"} if early != shown else set())


def test_inherited_errors_are_told_from_new_ones():
    decoding = load_model("example:ice-cream").decode(list("2331"))
    marking = mark_trellis(decoding, "viterbi", "C .1 .008 .00064 .00777\nH .1 .037 .02072 .0016576")
    assert marking.cells("wrong") == [Cell(1, 1), Cell(3, 0)]
    assert marking.cells("inherited") == [Cell(2, 1), Cell(3, 1)]
    assert "H for word 2" in marking.headline() and "None of the usual" in marking.headline()


@pytest.mark.parametrize("text", [
    "\t2\t3\t3\nC\t.1\t.008\t.00064\nH\t.1\t.056\t.5",
    "Viterbi\n\nday,H,C\n2,0.1,0.1\n3,0.056,0.008\n3,0.5,0.00064\nBest path: H H H",
    "t;word;C;H\n1;2;0,1;0,1\n2;3;0,008;0,056\n3;3;0,00064;0,5",
    "0,1 0,008 0,00064\n0,1 0,056 0,5",
    "array([[1.0e-01, 8.0e-03,\n  6.4e-04],\n [1.0e-01, 5.6e-02, 5.0e-01]])",
    "[[-2.3026 -2.3026]\n [-4.8283 -2.8824]\n [-7.354  -0.6931]]",
    "     0      1        2\n0  0.1  0.008  0.00064\n1  0.1  0.056  0.50000",
    "[{'C': 0.1, 'H': 0.1}, {'C': 0.008, 'H': 0.056}, {'C': np.float64(0.00064), 'H': 0.5}]",
    "{'H': [0.1, 0.056, 0.5], 'C': [0.1, 0.008, 0.00064]}",
    "t=1 C=0.1 H=0.1\nt=2 C=0.008 H=0.056\nt=3 C=0.00064 H=0.5",
    "| | t=1 | t=2 | t=3 |\n|---|---|---|---|\n| Cold | .5*.2 = .1 | .008 (C) | 6.4×10^-4 |\n| Hot | 1/10 | .056 (H) | .5 |",
    "      start  2    3     3\nstart 1\nC            .1   .008  .00064\nH            .1   .056  .5",
])  # fmt: skip
def test_tables_as_they_are_printed(text):
    marking = mark_trellis(load_model("example:ice-cream").decode(list("233")), "viterbi", text)
    assert marking.cells("wrong") == [Cell(2, 1)] and len(marking.cells("right")) == 5


def test_blanks_and_logs_of_zero():
    decoding = load_model("example:race").decode("I want to race".split())
    text = "      I      want    to      race\nVB    -inf   -9.84           -22.42\nTO                   -13.21\nNN           -20.25  -inf\nPPSS  -3.70"
    marking = mark_trellis(decoding, "viterbi", text)
    assert (marking.first_wrong, marking.form.name, marking.blanks) == (None, "ln", 1)


def test_an_end_column_with_a_route_for_each_tag():
    decoding = load_model("example:ice-cream").decode(list("23"))
    marking = mark_trellis(decoding, "viterbi", "  2 3 end\nC .1 .008 .008\nH .1 .056 .056")
    assert "final value" in marking.headline() and "end was left out" in marking.headline()
    marking = mark_trellis(decoding, "forward", "  2 3 end\nC .1 .009 .0009\nH .1 .063 .0063")
    assert len(marking.cells("right")) == 5


def test_normalised_forward_values_are_right():
    marking = mark_trellis(
        load_model("example:ice-cream").decode(list("23")), "forward", "C .5 .125\nH .5 .875"
    )
    assert marking.first_wrong is None and marking.form.is_normalised


@pytest.mark.parametrize(
    "text, message",
    [("", "no table"), ("1 2 3 4 5 6 7", "does not fit"), ("C .1 .2 .3\nH .1 .2 oops", "oops")],
)
def test_what_is_no_trellis_is_refused(text, message):
    with pytest.raises(StudioError, match=message):
        mark_trellis(load_model("example:ice-cream").decode(list("233")), "viterbi", text)


def test_expressions():
    assert value_of("max(.32*.7, 1/4) × .2") == pytest.approx(0.05)
    assert value_of("log(.25) + ln(1) − 2^2", base=2) == pytest.approx(-6)
    for text in ("open('x')", "9^9^9^9", "1/0", "(1).real", "(" * 300, "max()"):
        with pytest.raises(StudioError, match="cannot be worked out"):
            value_of(text)


def test_practice_blames_nothing_that_does_not_give_the_number():
    decoding = load_model("example:ice-cream").decode(list("23"))
    assert practice.mark(decoding, "viterbi", 1, 1, "max(.1*.8, .1*.1)*.7", None).right
    assert practice.mark(decoding, "viterbi", 1, 1, "log(.1) + log(.8*.7)", 2.0).right
    assert practice.mark(decoding, "forward", 1, 1, ".875", None, scaled=True).right
    assert "sum over" in practice.mark(decoding, "viterbi", 1, 1, "(.1*.8 + .1*.1)*.7", None).message
    for typed in ("0.064", "0.0621", "0.081", "0"):
        assert "None of the usual" in practice.mark(decoding, "viterbi", 1, 1, typed, None).message
