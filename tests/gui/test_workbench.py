import math
from itertools import pairwise

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from hmmstudio.core.corpus import tagmap
from hmmstudio.core.explain.scene import Cell
from hmmstudio.workspace.lessons import bundled_lessons
from hmmstudio.workspace.views import ConfusionView, DecodeView, LearnView, TableView, WordView


def cell(user, t, tag):
    return Cell(t, user.workspace.model.tag_index[tag])


def test_from_a_cell_to_a_factor_its_count_its_sentences_and_back(user):
    decode, train = user.stage.decode, user.workspace.dataset.split.train
    user.click_item(decode.lattice, cell(user, 3, "VERB"))
    assert user.explained.startswith("viterbi[VERB, book]") and "from ADP" in user.explained
    user.follow("P(VERB | PART)")
    pairs = sum(pair == ("PART", "VERB") for tags in train.taggings() for pair in pairwise(tags))
    assert f"C(PART, VERB)\n{pairs}\n" in user.explained
    user.follow("C(PART, VERB)")
    assert user.stage.corpus.isVisible() and user.stage.corpus.sentences.list.figure.length == pairs
    user.press(user.window, Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert decode.isVisible() and user.explained.startswith("P(VERB | PART)")
    user.follow("Show in A")
    assert user.stage.model.tables.matrix.figure.selected == (
        cell(user, 0, "PART").tag + 1,
        cell(user, 0, "VERB").tag,
    )
    user.click(user.window.back)
    user.click(user.window.back)
    assert decode.isVisible() and user.explained.startswith("viterbi[VERB, book]")


@pytest.mark.parametrize("name, view, shown", [
    ("race", "viterbi", {(0, "PPSS"): "0.02479", (1, "NN"): "1.606e-9", (2, "TO"): "1.837e-6", (3, "VB"): "1.83e-10", (3, "NN"): "4.922e-13"}),
    ("race-tomorrow", "viterbi", {(2, "NR"): "2.689e-7"}),
    ("people-jump", "forward", {(3, "."): "6.72e-10"}),
    ("janet", "posterior", {(2, "VB"): "0.5843", (2, "RB"): "0.4157"}),
    ("ice-cream", "forward", {(32, "H"): "7.078e-18"}),
    ("ababb", "forward", {(4, "q"): "0.0351"}),
])  # fmt: skip
def test_textbook_values_on_screen(user, name, view, shown):
    user.open(f"example:{name}")
    user.click(user.stage.decode.algorithms.buttons[view])
    assert {place: user.stage.decode.lattice.figure.text_of(cell(user, *place)) for place in shown} == shown


def test_pinning_by_click_compares_the_paths_and_logs_can_be_chosen(user):
    user.open("example:race")
    panel = user.stage.decode
    user.click_item(panel.lattice, cell(user, 3, "NN"), double=True)
    assert (
        panel.sentence.text() == "I want to race/NN"
        and "P(NN | TO)" in user.explained
        and "P(VB | TO)" in user.explained
    )
    user.choose(panel.options, "Logs, log₂")
    assert float(panel.lattice.figure.text_of(cell(user, 0, "PPSS")).replace("−", "-")) == pytest.approx(
        math.log2(0.02479), abs=1e-3
    )


def test_other_paths_and_ties(user):
    panel = user.stage.decode
    user.open("example:janet")
    user.click(panel.paths_button)
    rows = {row[0]: row for row in panel.paths.sheet.rows}
    assert rows["greedy"][3] == "back/RB" and rows["Viterbi"][2] == pytest.approx(0.5843, abs=1e-4)
    panel.paths.selectRow(list(rows).index("greedy"))
    user.wait()
    assert list(panel.lattice.figure.others) == ["greedy"]
    user.open("example:ice-cream")
    assert "word 27" in panel.notice.message.text()


def test_hidden_candidates_are_counted_and_can_all_be_shown(user):
    panel = user.stage.decode
    user.type(panel.sentence, "the glorping")
    scene = panel.lattice.result.scene
    assert scene.hidden[1] > 0
    user.choose(panel.options, "Show every candidate")
    assert len(panel.lattice.result.scene.columns[1]) == len(scene.columns[1]) + scene.hidden[1]


def test_practice(user):
    user.open("example:race")
    panel, first = user.stage.decode, cell(user, 0, "PPSS")
    user.choose(panel.options, "Practice")
    user.enter(panel.lattice, first, "0.067")
    assert "emission was left out" in panel.notice.message.text() and "0.02479" not in user.explained
    user.enter(panel.lattice, first, ".025")
    assert (
        panel.notice.message.text().startswith("Right") and panel.lattice.figure.text_of(first) == "0.02479"
    )


def test_in_split_view_the_lattice_follows_each_edit(user):
    user.open("example:race")
    model, decode = user.show("model"), user.stage.decode
    user.click(model.edit)
    user.stage.split_with("decode")
    user.wait()
    user.enter(model.tables.matrix, (2, 2), "1/2")
    assert decode.lattice.result.decoding.tags[-1] == "NN" and "more likely" in decode.outcome.text()
    user.click(model.tables.editor.back)
    assert decode.lattice.result.decoding.tags[-1] == "VB" and "less likely" in decode.outcome.text()
    user.click(model.tables.editor.normalise)
    assert model.tables.matrix.table.row_totals == pytest.approx(1)
    assert user.workspace.models[-2].model.transitions.probabilities[1, 0] == 0.83


def test_a_model_from_nothing(user):
    user.window.actions_by_name["New model by hand…"].trigger()
    user.click(user.dialog.confirm)
    panel = user.stage.model
    QApplication.clipboard().setText("1\t0\n0\t1\n")
    user.choose(panel.tables.editor.more, "Paste")
    assert panel.tables.matrix.table.dense().tolist() == [[1, 0], [0, 1], [0.5, 0.5]]
    user.click(panel.tabs.buttons["diagram"])
    assert len(panel.page.canvas.figure.diagram.arcs) == 4
    user.click(panel.tabs.buttons["samples"])
    assert {tuple(tags[:2]) for tags in panel.page.list.figure.corpus.taggings()} == {("N", "V")}


@pytest.mark.parametrize("path", bundled_lessons(), ids=lambda path: path.stem)
def test_every_lesson_plays_to_its_end_and_keeps_the_users_work(user, path):
    user.type(user.stage.decode.sentence, "My own words")
    bar, before = user.window.lessons, (user.workspace.dataset, user.workspace.named_model)
    bar.open(path)
    user.wait()
    for step in bar.lesson.steps:
        view = step.view
        panel = user.stage.panels[view.panel]
        assert (
            panel.isVisible()
            and bar.text.accessibleName() == step.text
            and not user.window.notice.isVisible()
        )
        if isinstance(view, DecodeView):
            assert panel.lattice.result.model is user.workspace.model
            assert view.path is None or view.path in panel.lattice.figure.others
            assert view.cell is None or view.cell.tag in user.explained
        if isinstance(view, LearnView) and view.iteration is not None:
            assert panel.player.moment.iteration == min(view.iteration, len(panel.run.history) - 1)
        if isinstance(view, TableView):
            assert all(name in user.explained for name in view.entry or () if isinstance(name, str))
        if isinstance(view, ConfusionView):
            assert all(name in user.explained for name in view.cell or ())
        assert not user.window.grab().isNull() and user.window.size().toTuple() == (1280, 720)
        user.click(bar.next)
    assert not bar.isVisible() and (user.workspace.dataset, user.workspace.named_model) == before
    assert user.stage.decode.sentence.text() == "My own words"
    assert len(user.workspace.models) == 1 and not user.workspace.runs and not user.window.isWindowModified()


def test_a_lecturers_own_lesson(user, file):
    file("tiny.txt", "fish/N swim/V\n")
    user.open(
        file(
            "mine.toml",
            '[[step]]\ntext = "<b>Look</b>"\ncorpus = "tiny.txt"\ntrain = [{kind = "baseline"}]\nsentence = "fish"',
        )
    )
    assert user.stage.decode.lattice.result.decoding.tags == ["N"]
    user.open(file("broken.toml", '[[step]]\ntext = "x"\npanel = "attic"'))
    assert "step 1" in user.window.notice.message.text()


def test_a_clicker_stops_at_the_end_of_a_lesson_and_a_second_showing_starts_afresh(user):
    bar, path = user.window.lessons, next(each for each in bundled_lessons() if "ice-cream" in each.stem)
    for _ in range(2):
        bar.open(path)
        user.wait()
        for _ in range(len(bar.lesson.steps) + 1):
            user.window._page(1)
            user.wait()
        assert bar.step == len(bar.lesson.steps) - 1
        assert [line.name for line in user.window.stage.learn.curves.charts.charts[0].lines] == ["this run"]
        bar.finish()


def test_a_right_to_left_sentence_gets_a_right_to_left_lattice(user, file):
    user.open(file("hebrew.txt", "הילד/N רץ/V מהר/A\nהכלב/N ישן/V\n"))
    lattice = user.view(DecodeView(sentence="הילד רץ מהר")).lattice
    cells = [cell(user, t, tag) for t, tag in enumerate("NVA")]
    places = [lattice.box_on_screen(each).center().x() for each in cells]
    assert places == sorted(places, reverse=True)
    user.click_item(lattice, cells[0])
    user.press(lattice, Qt.Key.Key_Left)
    assert lattice.figure.selected.t == 1


def test_a_cut_explains_itself_and_can_be_moved(user):
    panel = user.stage.decode
    assert not panel.cuts.isVisible()
    user.choose(panel.options, "Show where the text was cut")
    user.type(panel.sentence, "in New York")
    user.click_item(panel.cuts.canvas, 1)
    assert "Token boundary" in user.explained
    user.click_item(panel.cuts.canvas, 1, double=True)
    assert panel.lattice.result.decoding.words == ["in", "New York"]
    moved = panel.view()
    user.type(panel.sentence, "in Old York")
    assert len(panel.lattice.result.decoding.words) == 3
    assert user.view(moved).lattice.result.decoding.words == ["in", "New York"]


def test_a_corpus_learns_its_segmenter_once_in_the_background(user):
    user.open("example:chinese")
    segmenter = user.workspace.model.segmenter
    panel = user.view(DecodeView(sentence="他们研究生命的起源。"))
    assert segmenter.is_learned and panel.cuts.isVisible()
    assert panel.lattice.result.decoding.words == ["他们", "研究", "生命", "的", "起源", "。"]
    user.controller.edit_tags(tagmap.rename(["AUX", "VERB"], "V"))
    user.controller.train("baseline", {})
    user.wait()
    assert [each.model.segmenter for each in user.workspace.models[1:]] == [segmenter] * 2


def test_one_words_sheet_agrees_with_the_lattice(user):
    user.controller.train("maxent", {"passes": 2})
    user.wait()
    sheet = user.view(WordView(sentence="I want to race", position=4)).page.table.sheet
    shares, _, sums, *features = sheet.rows
    model = user.workspace.model
    posteriors = model.decode(["I", "want", "to", "race"]).posteriors[3]
    assert shares[1] == pytest.approx(posteriors[model.tag_index[sheet.header[1]]], rel=1e-4)
    assert sums[1] == pytest.approx(sum(row[1] for row in features)) and sum(shares[1:-1]) == pytest.approx(1)
