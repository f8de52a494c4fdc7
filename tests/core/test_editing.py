import numpy as np
import pytest

from hmmstudio import StudioError, baum_welch, load_model, save_model, train
from hmmstudio.core.models import editing
from hmmstudio.core.models.blank import new_model
from hmmstudio.core.models.pasting import paste
from hmmstudio.core.storage.export.tables import sheet_text
from hmmstudio.core.table import UNKNOWN


def values(model, name):
    return model.tables()[name]().dense()


def test_edits_are_used_as_given_until_normalised():
    model = editing.with_entries(new_model(["N", "V"], ["fish", "swim"]), "transition", {(0, 0): 3.0})
    assert values(model, "transition")[0].tolist() == [3.0, 0.5]
    assert np.exp(model.decode(["fish"]).log_probability) == pytest.approx(1.5)
    assert values(model.normalised("transition"), "transition")[0] == pytest.approx([6 / 7, 1 / 7])


@pytest.mark.parametrize("smoothing", ["none", "add-k", "interpolation"])
def test_editing_a_trained_model_changes_one_cell_and_keeps_its_guesses(sample, smoothing):
    model = train(sample, smoothing=smoothing)
    edited, expected = (
        editing.with_entries(model, "emission", {(0, 1): 0.5, (1, 0): 0.0}),
        values(model, "emission").copy(),
    )
    expected[0, 1], expected[1, 0] = 0.5, 0
    assert np.array_equal(values(edited, "emission"), expected)
    np.testing.assert_allclose(values(edited.normalised("emission"), "emission").sum(axis=0), 1)
    assert edited.tag(["a", "frobnication", "."]) == ["DET", "NOUN", "PUNCT"]


def cells(model):
    """Every probability above zero, by its table and labels."""
    found = {}
    for name in {"transition", "emission", "arc"} & set(model.tables()):
        table = model.tables()[name]()
        dense = table.dense()
        for row, column in zip(*np.nonzero(dense), strict=True):
            found[name, table.row_labels[row], table.column_labels[column]] = dense[row, column]
    return found


def type_anywhere(rng, model, expected):
    name = str(rng.choice(sorted({"transition", "emission", "arc"} & set(model.tables()))))
    table = model.tables()[name]()
    row, column = (int(rng.choice([rng.integers(size), size - 1])) for size in table.shape)
    value = float(rng.choice([0, 1e-300, 1e-20, 0.1, 0.5, 20.7, rng.random()]))
    expected[name, table.row_labels[row], table.column_labels[column]] = value
    return editing.with_entries(model, name, {(row, column): value})


MODELS = {
    "none": lambda text: train(text, smoothing="none"),
    "add-k": lambda text: train(text, k=0.3),
    "interpolation": train,
    "pseudo-counts": lambda text: next(baum_welch(text, states=3, start="random", pseudo_count=2)).following,
    "typed": lambda text: load_model("example:janet"),
    "arcs": lambda text: load_model("example:ababb"),
}


@pytest.mark.parametrize("kind", MODELS)
def test_an_edit_changes_only_what_was_typed_and_exactly(sample, kind, tmp_path):
    rng = np.random.default_rng(0)
    model = MODELS[kind](sample.take(range(4)))
    expected = cells(model)
    for step in range(40):
        if step % 10 == 1:
            model = editing.with_states(model, [f"Z{step}"])
        elif step % 10 == 5:
            model = editing.with_words(model, [f"z{step}"])
        else:
            model = type_anywhere(rng, model, expected)
        assert cells(model) == {cell: value for cell, value in expected.items() if value}
    save_model(model, tmp_path / "edited.model")
    assert cells(load_model(tmp_path / "edited.model")) == cells(model)
    left = {
        cell: value for cell, value in cells(model).items() if not {"Z1", "z5"} & set(" ".join(cell).split())
    }
    assert cells(editing.without(model, ["Z1", "z5"])) == left


def test_typing_in_b_leaves_a_new_state_and_the_guesses_alone(sample):
    model = editing.with_states(train(sample, smoothing="add-k"), ["Z"])
    edited = editing.with_entries(model, "emission", {(len(model.vocabulary) - 1, 0): 0.5})
    assert not values(edited, "emission")[:, -1].any()
    assert np.array_equal(edited.unknown_scores(["glorping"]), model.unknown_scores(["glorping"]))


def test_a_column_of_tiny_numbers_normalises_exactly(sample):
    model = train(sample.take(range(4)), smoothing="add-k")
    words = model.tables()["emission"]().row_labels
    assert words[-1] == UNKNOWN
    model = editing.with_entries(model, "emission", {(row, 0): 1e-20 for row in range(len(words))})
    column = values(model.normalised("emission"), "emission")[:, 0]
    np.testing.assert_allclose(column, 1 / len(words))


@pytest.mark.parametrize("name", ["janet", "ababb"])
def test_adding_then_removing_gives_the_model_back(name):
    model = load_model(f"example:{name}")
    again = editing.without(editing.with_words(editing.with_states(model, ["Z"]), ["zz"]), ["Z", "zz"])
    assert all(np.array_equal(values(again, table), values(model, table)) for table in model.tables())
    with pytest.raises(StudioError, match="already"):
        editing.with_states(model, [model.tags[0]])


def test_pasting_numbers_and_labelled_blocks():
    model = new_model(["C", "H"], ["1"])
    assert values(paste(model, "transition", "0,8\t1/5\r\n.3\t70%\r\n", [1, 2], [0, 1]), "transition")[
        1:
    ].tolist() == [[0.8, 0.2], [0.3, 0.7]]
    with pytest.raises(StudioError, match="do not fit"):
        paste(model, "transition", "1\t2\t3", [0], [0, 1])
    truth = load_model("example:ice-cream")
    model = paste(model, "emission", "\t1\t2\t3\nC\t.7\t.2\t.1\nH\t.1\t.2\t.7", [], [])
    model = paste(model, "transition", sheet_text(truth.tables()["transition"]().sheet(), "tsv"), [], [])
    assert all(np.array_equal(values(model, table), values(truth, table)) for table in truth.tables())
