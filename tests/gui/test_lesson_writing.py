import pytest
from PySide6.QtWidgets import QLabel

from hmmstudio.core.corpus import tagmap
from hmmstudio.gui.widgets.typesetting import rich_text
from hmmstudio.workspace.views import ConfusionView, DecodeView, LatticeCell, LearnView, NewRun, TableView


def add_step(user, view, text):
    user.view(view)
    user.click(user.window.writer.add)
    user.qtbot.keyClicks(user.window.writer.text, text)


def test_a_lesson_is_recorded_reordered_reopened_and_played(user, second_window, tmp_path):
    user.controller.edit_tags(tagmap.rename(["VERB", "AUX"], "V"))
    user.wait()
    user.choose(user.window.lessons_button, "Write a lesson")
    writer, shown = user.window.writer, {}
    steps = {
        "A cell, $v_t(j)$.": DecodeView(sentence="They can race", view="forward", cell=LatticeCell(3, "V")),
        'A "count".': TableView(table="transition", form="counts", entry=("PART", "V")),
        "Its errors.": ConfusionView(cell=("NOUN", "V")),
    }
    for text, view in steps.items():
        add_step(user, view, text)
        shown[text] = user.explained
    user.click(writer.earlier)
    assert not user.window.close() and user.dialog.windowTitle() == "Unsaved lesson"
    user.answer("Cancel")
    user.click(writer.save)
    user.pick_file(tmp_path / "mine.toml")
    assert not writer.is_unsaved

    second_window.open(tmp_path / "mine.toml")
    bar, played = second_window.window.lessons, {}
    for _ in steps:
        played[bar.text.accessibleName()] = second_window.explained
        second_window.click(bar.next)
    assert played == shown and list(played) == [list(steps)[n] for n in (0, 2, 1)]
    assert not second_window.workspace.models and not second_window.workspace.datasets


def test_a_recorded_run_is_played_to_the_same_iteration(user, second_window, tmp_path):
    user.window.writer.open()
    add_step(
        user,
        LearnView(new_run=NewRun(start="random", options={"states": 4, "seed": 3}), iteration=2),
        "Two steps.",
    )
    user.click(user.window.writer.save)
    user.pick_file(tmp_path / "run.toml")
    second_window.open(tmp_path / "run.toml")
    assert second_window.stage.learn.status.text() == user.stage.learn.status.text() != ""


@pytest.mark.parametrize("text, pictures", [
    (r"so $\sum_i a_{ij}$ and $\frac{1}{2}$.", 2), ("PRP$ and WP$", 0), ("$5 or $6", 0), (r"$\frac{$", 0), ("<img src=x>", 0),
])  # fmt: skip
def test_only_what_stands_between_dollar_signs_is_mathematics(qtbot, text, pictures):
    assert rich_text(text, QLabel(), "#000000", 500).count("<img") == pictures
