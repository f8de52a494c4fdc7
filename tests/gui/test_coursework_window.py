"""Marking, checking, practice and a course's conventions, in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from hmmstudio.core.explain.scene import Cell
from hmmstudio.workspace.history import Measure
from hmmstudio.workspace.views import DecodeView
from tests.wrong_trellises import printed, trellis


def test_marking_a_trellis_and_checking_a_decoder(user, file):
    user.open("example:janet")
    panel, model, words = user.stage.decode, user.workspace.model, "Janet will back the bill".split()
    user.choose(panel.options, "Mark my trellis")
    user.dialog.text.setPlainText("1 2 3")
    user.answer("Mark it")
    assert "does not fit" in user.dialog.notice.message.text()
    user.dialog.text.setPlainText(printed(model, words, *trellis(model, words, "viterbi", "GREEDY"), base=2))
    user.answer("Mark it")
    assert "greedy" in panel.notice.message.text() and "log₂" in panel.outcome.text()
    assert panel.lattice.selected_cell.t == 3
    user.click_item(panel.lattice, Cell(4, model.tag_index["NN"]))
    assert "only inherits" in panel.notice.message.text()
    user.click(panel.notice.remedies[-1])
    assert panel.lattice.result.marking is None and panel.transport.isVisible()

    user.choose(panel.options, "Check my decoder")
    user.pick_file(file("out.txt", "Janet/NNP will/MD\nJanet/NNP will/MD back/RB the/DT bill/NN\n"))
    assert "1 same" in panel.checked.counts.text() and "1 worse" in panel.checked.counts.text()
    assert panel.lattice.figure.others["your decoder"][2] == model.tag_index["RB"]
    assert "your decoder" in user.explained
    user.press(panel.checked.list, Qt.Key.Key_Down)
    assert panel.lattice.result.decoding.words == ["Janet", "will"]


def test_practice_and_each_algorithms_headline(user):
    user.open("example:ice-cream")
    panel = user.view(DecodeView(sentence="23", practice=True))
    assert [view.table.dense()[-1].tolist() for view in panel.factors.views] == [[0.1, 0.8, 0.1], [0.2, 0.7]]
    user.enter(panel.lattice, Cell(1, 1), "max(.1*.8, .1*.1)*.7")
    assert panel.notice.message.text().startswith("Right")

    user.view(DecodeView(sentence="2 3", view="backward", practice=False))
    assert panel.outcome.text() == "All paths together: P(words) = 0.0072" and "0.0072" in user.explained
    user.choose(panel.options, "Normalise forward")
    assert panel.lattice.figure.text_of(Cell(1, 1)) == "0.875"
    user.click(panel.algorithms.buttons["posterior"])
    assert "likeliest tag: H H" in panel.outcome.text()

    user.click(panel.transport.forward)
    assert panel.lattice.figure.progress.pending
    user.show("model")
    assert not user.show("decode").lattice.figure.progress.pending


def test_a_pasted_model_is_edited_with_tags_as_rows_and_tab(user):
    panel = user.show("model")
    user.command("New model by hand…")
    user.click(user.dialog.way.buttons["pasted"])
    user.dialog.text.setPlainText(
        "states: H C\nwords: 1 2 3\nstart: .8 .2\nA = .6 .4; .5 .5\nB = .2 .4 .4; .5 .4 .1"
    )
    user.answer("Create")
    user.click(panel.tabs.buttons["emission"])
    panel.tables.turn.click()
    user.wait()
    matrix = panel.tables.matrix
    assert list(matrix.table.row_labels) == ["H", "C"]
    user.click_item(matrix, (0, 2))
    for text in ("0.25", "0.75"):
        user.qtbot.keyClicks(matrix, text[0])
        user.qtbot.keyClicks(matrix.editor, text[1:])
        user.press(matrix.editor, Qt.Key.Key_Tab)
    QApplication.clipboard().setText(".15\t.05")
    user.choose(panel.tables.editor.more, "Paste")
    b = user.workspace.model.emissions.rows().dense().T
    assert b.ravel().tolist() == pytest.approx([0.2, 0.4, 0.25, 0.75, 0.15, 0.05])


def test_a_homework_model_gets_a_sentence_of_its_own_words_and_learns_from_rows_of_them(user, file):
    user.open(
        file("hw.txt", "states: H C\nwords: 1 2 3\nstart: .8 .2\nA = .6 .4; .5 .5\nB = .2 .4 .4; .5 .4 .1")
    )
    assert user.stage.decode.lattice.result.decoding.words == ["1", "2", "3"]
    user.open(file("rows.txt", "3 1 3 2 2\n1 1 2 3\n3 3 2 1 1 1\n"))
    run = user.show("learn").run
    rows = user.workspace.dataset.corpus.sentences()
    assert run.curve(Measure.LOG_LIKELIHOOD)[0] == pytest.approx(
        sum(user.workspace.model.decode(words).log_likelihood for words in rows)
    )


def test_the_lesson_being_written_is_out_of_sight_while_presenting(user):
    user.choose(user.window.lessons_button, "Write a lesson")
    user.command("Presentation mode")
    assert not user.window.writer.isVisible()
    user.command("Presentation mode")
    assert user.window.writer.isVisible()
