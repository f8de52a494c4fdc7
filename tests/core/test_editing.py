import numpy as np
import pytest

from hmmstudio import StudioError, load_model, train
from hmmstudio.core.models import editing
from hmmstudio.core.models.pasting import paste
from hmmstudio.core.storage.export import sheet_text


def values(model, name):
    return model.tables()[name]().dense()


def test_edits_are_used_as_given_until_normalised():
    model = editing.with_entries(editing.new_model(["N", "V"], ["fish", "swim"]), "transition", {(0, 0): 3.0})
    assert values(model, "transition")[0].tolist() == [3.0, 0.5]
    assert np.exp(model.decode(["fish"]).log_probability) == pytest.approx(1.5)
    assert values(editing.normalised_table(model, "transition"), "transition")[0] == pytest.approx(
        [6 / 7, 1 / 7]
    )


@pytest.mark.parametrize("smoothing", ["none", "add-k", "interpolation"])
def test_editing_a_trained_model_changes_one_cell_and_keeps_its_guesses(sample, smoothing):
    model = train(sample, smoothing=smoothing)
    edited, expected = (
        editing.with_entries(model, "emission", {(0, 1): 0.5, (1, 0): 0.0}),
        values(model, "emission").copy(),
    )
    expected[0, 1], expected[1, 0] = 0.5, 0
    np.testing.assert_allclose(values(edited, "emission"), expected, atol=1e-15)
    np.testing.assert_allclose(
        values(editing.normalised_table(edited, "emission"), "emission").sum(axis=0), 1
    )
    assert edited.tag(["a", "frobnication", "."]) == ["DET", "NOUN", "PUNCT"]


@pytest.mark.parametrize("name", ["janet", "ababb"])
def test_adding_then_removing_gives_the_model_back(name):
    model = load_model(f"example:{name}")
    again = editing.without(editing.with_words(editing.with_states(model, ["Z"]), ["zz"]), ["Z", "zz"])
    assert all(np.array_equal(values(again, table), values(model, table)) for table in model.tables())
    with pytest.raises(StudioError, match="already"):
        editing.with_states(model, [model.tags[0]])


def test_pasting_numbers_and_labelled_blocks():
    model = editing.new_model(["C", "H"], ["1"])
    assert values(paste(model, "transition", "0,8\t1/5\r\n.3\t70%\r\n", [1, 2], [0, 1]), "transition")[
        1:
    ].tolist() == [[0.8, 0.2], [0.3, 0.7]]
    with pytest.raises(StudioError, match="do not fit"):
        paste(model, "transition", "1\t2\t3", [0], [0, 1])
    truth = load_model("example:ice-cream")
    model = paste(model, "emission", "\t1\t2\t3\nC\t.7\t.2\t.1\nH\t.1\t.2\t.7", [], [])
    model = paste(model, "transition", sheet_text(truth.tables()["transition"]().sheet(), "tsv"), [], [])
    assert all(np.array_equal(values(model, table), values(truth, table)) for table in truth.tables())
