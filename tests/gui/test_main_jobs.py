"""The four jobs, by mouse and keyboard, on the sample and on real corpora."""

import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage

from hmmstudio.core import progress
from hmmstudio.core.explain.scene import Cell
from hmmstudio.gui.figures.matrix_figure import HEADER


@pytest.fixture(params=["sample", "en_ewt-ud-train.conllu", "brown.zip"])
def on_corpus(request, user, monkeypatch):
    monkeypatch.setattr(
        "hmmstudio.workspace.segmenters.learn_segmenter", lambda corpus: None
    )  # seconds on EWT
    if request.param != "sample":
        dropped = QMimeData()
        dropped.setUrls(
            [QUrl.fromLocalFile(str(request.getfixturevalue("shared")("corpora") / request.param))]
        )
        user.window.dropEvent(
            QDropEvent(
                QPointF(9, 9),
                Qt.DropAction.CopyAction,
                dropped,
                Qt.MouseButton.LeftButton,
                Qt.KeyboardModifier.NoModifier,
            )
        )
        user.wait()
    assert request.param.startswith(user.workspace.dataset.name)
    return user


def test_the_first_launch_shows_a_decoded_sentence(user):
    assert user.stage.decode.isVisible()
    assert user.stage.decode.lattice.result.decoding.tags == "PRON VERB PART VERB DET NOUN PUNCT".split()
    assert "P(book | VERB)" in user.explained


def test_reading_the_corpus_and_its_tables(on_corpus):
    user, dataset = on_corpus, on_corpus.workspace.dataset
    panel = user.show("corpus")
    assert f"{dataset.corpus.tokens:,} tokens" in panel.totals.text()
    user.type(panel.sentences.search, "race")
    assert panel.sentences.list.figure.length == sum(
        word.lower() == "race" for word in dataset.corpus.words.values()
    )

    panel, train = user.show("model"), dataset.split.train
    tables, tag = panel.tables, user.workspace.model.tags[0]
    user.click(tables.form.buttons["counts"])
    assert tables.matrix.table.at(0, 0) == sum(tags[0] == tag for tags in train.taggings())
    user.click(panel.tabs.buttons["emission"])
    user.click(tables.form.buttons["probabilities"])
    tables.matrix.clicked_on((HEADER, 0))
    assert tables.matrix.matrix.rows[0] == tables.matrix.table.column(0).argmax()
    user.type(tables.search, "race")
    assert tables.matrix.table.row_labels[tables.matrix.matrix.rows[0]] == "race"
    user.press(tables.matrix, Qt.Key.Key_Down)
    assert user.explained.startswith("P(race | ")
    user.click(tables.form.buttons["logs"])
    assert tables.matrix.table.extent[1] <= 0 and not tables.matrix.grab().isNull()


def test_the_lattice_follows_each_keystroke_and_can_be_stepped(on_corpus):
    user, panel = on_corpus, on_corpus.show("decode")
    user.type(panel.sentence, "The dog")
    assert panel.lattice.result.decoding.words == ["The", "dog"]
    user.press(panel.sentence, Qt.Key.Key_S)
    decoding = panel.lattice.result.decoding
    assert (
        decoding.tags == user.workspace.model.tag(["The", "dogs"])
        and "P(tags, words) = " in panel.outcome.text()
    )

    first, phases = Cell(0, int(decoding.path[0])), []
    user.click(panel.transport.rewind)
    assert panel.lattice.figure.text_of(first) == ""
    while panel.transport.position < panel.transport.slider.maximum() - 1:
        user.click(panel.transport.forward)
        phases.append(panel.stepper.algorithm.active)
    assert list(dict.fromkeys(phases)) == ["initialisation", "recursion", "termination", "backtrace"]
    assert panel.lattice.figure.text_of(first) != "" and panel.lattice.figure.progress.traced_to == 0
    user.click(panel.transport.rewind)
    panel.transport.timer.setInterval(1)
    user.click(panel.transport.play)
    user.qtbot.waitUntil(lambda: not panel.transport.is_playing)
    assert panel.outcome.isVisible()


def test_playing_stepping_and_rewinding_baum_welch(on_corpus):
    user, panel = on_corpus, on_corpus.show("learn")
    a, b = panel.tables.a, panel.tables.b
    first = a.table.dense(), b.table.dense()
    user.click(panel.transport.forward)
    assert a.table.unit == "count" and "E-step" in panel.status.text()
    user.click(panel.transport.forward)
    assert (
        "M-step" in panel.status.text()
        and not np.array_equal(first[0], a.table.dense())
        and not np.array_equal(first[1], b.table.dense())
    )
    panel.transport.timer.setInterval(5)
    user.qtbot.mouseClick(panel.transport.play, Qt.MouseButton.LeftButton)
    user.qtbot.waitUntil(lambda: len(panel.run.history) > 4, timeout=60_000)
    user.click(panel.transport.play)
    curve = panel.curves.charts.charts[0].lines[0].y
    assert not panel.transport.is_playing and len(curve) > 4 and (np.diff(curve) > 0).all()
    user.click(panel.transport.rewind)
    assert np.array_equal(first[0], a.table.dense())


def test_evaluating_and_exporting(on_corpus, tmp_path):
    user, panel = on_corpus, on_corpus.show("evaluate")
    assert (
        panel.description.text().startswith("Held-out data")
        and float(panel.headlines.figures[0].text()[:-1]) > 90
    )
    assert len(panel.confusion.bars.figure.labels) == panel.confusion.matrix.table.shape[0]
    for kind, name in (("table", "matrix.csv"), ("picture", "matrix.png")):
        user.choose(panel.export, f"Save the confusion matrix as a {kind}")
        user.pick_file(tmp_path / name)
    rows = list(csv.reader((tmp_path / "matrix.csv").read_text("utf-8-sig").splitlines()))
    assert int(rows[-1][-1]) == user.workspace.dataset.split.held_out.tokens
    assert QImage(str(tmp_path / "matrix.png")).width() > 600


def test_a_stale_result_never_replaces_a_newer_one(user):
    """The old result is already on its way to the window's thread when the new request is made."""
    heard, jobs = [], user.controller.jobs
    jobs.start("race", lambda: "old", heard.append, heard.append)
    for thread in threading.enumerate():
        if thread.name == "hmmstudio-race":
            thread.join()
    jobs.start("race", lambda: "new", heard.append, heard.append)
    user.wait()
    assert heard == ["new"]


def test_long_work_shows_progress_and_can_be_cancelled(user):
    def endless():
        while True:
            progress.report("Counting", 0.5)

    status, heard = user.window.status, []
    user.controller.jobs.start("test", endless, heard.append, heard.append, "Starting")
    user.qtbot.waitUntil(lambda: status.message.text() == "Counting…")
    assert status.bar.value() == status.bar.maximum() / 2
    user.click(status.cancel)
    assert [str(error) for error in heard] == ["Cancelled."] and not status.cancel.isVisible()


def test_bad_input_gets_a_message_in_place_and_loses_nothing(user, file):
    model, panel = user.workspace.model, user.stage.decode
    user.open(file("photo.jpg", b"\xff\xd8\0\0"))
    assert "not a text file" in user.window.notice.message.text() and user.workspace.model is model
    user.type(panel.sentence, " ")
    assert panel.lattice.figure is None and not panel.notice.isVisible()
    user.open("example:race")
    user.type(panel.sentence, "I want <s>")
    assert 'word 3, "<"' in panel.notice.message.text() and panel.lattice.result.decoding.tags is None


def test_training_another_model_from_the_dialog(user):
    user.click(user.window.train_button)
    dialog = user.dialog
    dialog.more.click()
    dialog.forms["bigram-hmm"].fields["smoothing"].set_value("add-k")
    user.type(dialog.forms["bigram-hmm"].fields["k"], "none")
    user.click(dialog.confirm)
    assert "not a number" in dialog.notice.message.text()
    user.type(dialog.forms["bigram-hmm"].fields["k"], "1/2")
    user.click(dialog.confirm)
    assert user.workspace.model.emissions.added == 0.5 and "add-k" in user.window.models.currentText()
