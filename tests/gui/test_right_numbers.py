"""A number in the window is right, or it is not shown."""

import csv

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from hmmstudio.core.corpus import tagmap
from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.models.registry import KINDS
from hmmstudio.workspace.lessons import bundled_lessons
from hmmstudio.workspace.views import CompareView, DecodeView, InformationView


def open_lesson(user, name):
    user.window.lessons.open(next(each for each in bundled_lessons() if name in each.stem))
    user.wait()


def test_scoring_a_file_asks_which_gold_to_use(user, file):
    path = file("out.txt", "cats N N\nsleep V N\n\ndogs N N\nbark V V\n")
    user.command("Score another tagger's output…")
    user.pick_file(path)
    gold = user.dialog.gold
    assert gold.count() == 3 and gold.currentText().startswith("the held-out part of sample")
    gold.setCurrentIndex(2)
    user.click(user.dialog.confirm)
    assert user.stage.evaluate.isVisible() and user.stage.evaluate.headlines.figures[0].text() == "75.00%"


def test_a_merge_keeps_the_users_model_and_compares_on_the_merged_tags(user):
    user.controller.train("bigram-hmm", {})
    user.wait()
    own = user.workspace.named_model
    before = user.show("evaluate").scored.evaluation.accuracy
    user.controller.edit_tags(tagmap.rename(["NOUN", "VERB"], "X"))
    user.wait()
    assert user.workspace.named_model is own
    accuracies = {
        name: accuracy for name, accuracy, *_ in user.view(CompareView()).pages.current.table.sheet.rows
    }
    assert len(accuracies) == 2 and accuracies[own.name] >= before


def test_a_model_of_another_tag_set_gets_no_score(user):
    user.open("example:race")
    panel = user.show("evaluate")
    assert panel.headlines.figures[0].text() == "" and "tag sets differ" in panel.confusion.why_none


def test_unknown_words_are_marked_among_the_surprisals(user):
    page = user.view(InformationView(view="surprisal", sentence="the glorp")).pages.current
    assert list(page.canvas.figure.labels) == ["the", "† glorp", "(end)"]


def test_a_pin_menu_does_not_outlive_its_model(user):
    panel = user.stage.decode
    panel.lattice.menu_wanted.emit(Cell(3, 0), QPoint(50, 50))
    assert [each for each in panel.findChildren(QMenu) if each.isVisible()]
    user.open("example:race")
    assert not [each for each in panel.findChildren(QMenu) if each.isVisible()]


def test_a_pin_chosen_for_one_sentence_never_lands_on_another(user):
    panel = user.stage.decode
    panel.lattice.menu_wanted.emit(Cell(3, 0), QPoint(50, 50))
    menu = next(each for each in panel.findChildren(QMenu) if each.isVisible())
    user.view(DecodeView(sentence="Another one of five words"))
    menu.actions()[1].trigger()
    assert panel.sentence.text() == "Another one of five words"


def test_a_lessons_options_do_not_become_the_defaults(user, file):
    lesson = 'corpus = "example:sample"\n[[step]]\ntext = "x"\ntrain = [{kind = "memm", passes = 1, features = ["word"]}]'
    user.open(file("lesson.toml", lesson))
    assert user.workspace.model.origin.options["passes"] == 1
    user.click(user.window.train_button)
    assert KINDS["memm"].options(**user.dialog.forms["memm"].values()) == KINDS["memm"].options()


def test_the_precision_lesson_headlines_its_own_matrix(user):
    user.open("example:race")
    open_lesson(user, "precision")
    headlines = user.stage.evaluate.headlines
    right = 49988 + 507 + 8071 + 3002 + 17078 + 6025
    assert headlines.figures[0].text() == f"{right / user.stage.evaluate.confusion.given.counts.sum():.2%}"
    assert not headlines.widgets[1].isVisible()


def test_the_inspector_forgets_a_model_that_is_gone(user):
    user.follow("P(book | VERB)")
    user.show("corpus")
    user.command("Close the model")
    assert "book" not in user.explained
    user.click(user.window.back)
    assert "book" not in user.explained


@pytest.mark.parametrize("view", [DecodeView(practice=True), DecodeView(step=0)], ids=["practice", "rewound"])
def test_an_unsolved_lattice_is_exported_unsolved(user, tmp_path, view):
    user.open("example:race")
    panel = user.view(view)
    user.choose(panel.export, "Save the lattice as a table")
    user.pick_file(tmp_path / "lattice.csv")
    _, *rows = csv.reader((tmp_path / "lattice.csv").read_text("utf-8-sig").splitlines())
    assert len(rows) > 3 and {cell for _, *cells in rows for cell in cells} == {""}


def test_an_unknown_word_with_many_tags_does_not_shrink_the_lattice(user, file):
    lines = [f"the/D w{n}/T{n}" for n in range(15)]
    user.open(file("many.txt", "\n".join(lines * 2)))
    lattice = user.view(DecodeView(sentence="the zzz the yyy w1 w2 w3")).lattice
    assert lattice.lattice.size().height() <= lattice.room.height()
