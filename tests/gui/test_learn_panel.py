import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

import hmmstudio
from hmmstudio.gui.panels.learn import charts
from hmmstudio.gui.widgets.curves import Line
from hmmstudio.workspace.history import Measure
from hmmstudio.workspace.settings import view_from
from hmmstudio.workspace.views import LearnView


def finished(user, **state):
    return user.view(view_from(LearnView, {"iterations": 12, "iteration": 12, "tolerance": 0, **state}))


def test_iteration_0_shows_at_once_and_is_nobodys_work_until_it_is_played(user):
    panel = user.show("learn")
    assert panel.transport.caption.text() == "Iteration 0" and panel.tables.a.table is not None
    for start in ("dictionary", "model", "random"):
        user.click(panel.starts[start])
        assert panel.runs.count() == 1 and not user.workspace.runs and not user.window.isWindowModified()
    assert panel.runs.currentText().startswith("Random")
    user.click(panel.transport.forward)
    user.click(panel.transport.forward)
    assert user.workspace.runs == [panel.run] and user.window.isWindowModified()
    before, after = panel.run.curve(Measure.LOG_LIKELIHOOD)
    assert f"rose by {after - before:,.0f}" in panel.status.text()


def test_the_untouched_run_follows_the_model_and_the_sentence(user):
    panel = user.show("learn")
    user.open("example:ice-cream")
    user.show("learn")
    assert panel.run.training.text.tokens == 33 and not panel.starts["dictionary"].isVisible()
    user.type(user.show("decode").sentence, "1 2 3")
    user.show("learn")
    assert panel.run.training.text.sentences() == [["1", "2", "3"]] and not user.workspace.runs


def test_a_run_on_one_tiny_corpus_is_not_shown_for_another(user, file):
    user.open(file("one.txt", "We/PRON race/VERB\n"))
    finished(user, start="random", states=2)
    user.open(file("two.txt", "Fish/NOUN sleep/VERB\n"))
    assert user.show("learn").run.training.text.sentences() == [["Fish", "sleep"]]


def test_the_first_run_goes_from_noise_to_structure_and_flattens_out(user):
    panel = user.show("learn")
    panel.player.set_speed("full")
    user.click(panel.transport.play)
    gains = np.diff(panel.run.curve(Measure.LOG_LIKELIHOOD))
    held_out = panel.run.curve(Measure.HELD_OUT)
    assert panel.status.text().startswith("Converged") and 20 < len(gains) < 80
    assert gains.min() > 0 and gains[-5:].sum() < 0.01 * gains.sum()
    assert held_out[-1] > held_out[0] + 0.5 and not panel.notice.isVisible()
    names = [label.split() for label in panel.tables.a.table.row_labels[1:]]
    assert [name[-1] for name in names] == [f"(S{n})" for n in range(1, 11)]
    assert any({".", "?"} <= set(name) for name in names) and any({"the", "a"} <= set(name) for name in names)


def test_a_falling_held_out_curve_is_explained(user):
    panel = finished(user, start="random", iterations=20, iteration=20)
    best = np.argmax(panel.run.curve(Measure.HELD_OUT))
    assert f"likeliest at iteration {best}. Since then" in panel.notice.message.text()


def test_a_long_run_shows_any_iteration_and_its_growth_alone_is_seldom_copied(user):
    user.open("example:ice-cream-swapped")
    panel = finished(user, start="model", iterations=300, iteration=1)
    user.wait_for_recovery_copy()
    run = user.view(LearnView(iteration=300)).run
    assert user.window.keeper.recovery.timer.remainingTime() > 30_000
    assert 41 not in run.pictures
    user.view(LearnView(iteration=41))
    assert panel.tables.a.table.dense()[1:] == pytest.approx(run.model_at(41).transitions.probabilities[:2])


def test_the_inspector_explains_both_steps(user):
    user.open("example:ice-cream")
    panel = finished(user, start="model", iteration=0, e_step=True)
    user.click_item(panel.tables.b, (0, 0))
    assert user.explained.startswith("expected uses of 1 | C") and "word 11, 1" in user.explained
    user.click(panel.transport.forward)
    user.click_item(panel.tables.b, (0, 0))
    assert user.explained.startswith("P(1 | C)\n0.6765")


def test_a_symmetric_start_is_diagnosed_and_a_button_perturbs_it(user):
    user.open("example:ice-cream-symmetric")
    panel = finished(user, start="model")
    assert "exactly alike" in panel.notice.message.text() and "Stopped: limit reached" in panel.status.text()
    stuck = panel.run.curve(0)[-1]
    panel.player.set_speed("full")
    user.click(panel.notice.remedies[0])
    assert panel.run.curve(0)[-1] > stuck and len(panel.curves.charts.charts[0].lines) == 2


@pytest.mark.parametrize("start", ["clusters", "random", "uniform", "dictionary", "labelled", "model"])
def test_every_start_from_the_dialog(user, start):
    panel = user.show("learn")
    panel.player.set_speed("full")
    user.click(panel.new_run)
    user.dialog.start.set_value(start)
    user.dialog.options.fields["iterations"].setValue(3)
    user.click(user.dialog.confirm)
    assert panel.run.stopped and not panel.transport.is_playing and np.isfinite(panel.run.curve(3)).all()
    user.click(panel.pages.tabs.buttons["states"])
    assert "V-measure" in panel.pages.current.scores.text()


def test_the_best_held_out_model_can_be_kept_and_a_branch_continues_the_curve(user):
    panel = finished(user, start="random")
    parent = panel.run
    user.choose(panel.more, "Keep the best held-out")
    assert (
        user.workspace.named_model.iteration == parent.best_held_out
        and user.stage.decode.lattice.result is not None
    )
    panel.transport.slider.setValue(8)
    user.choose(panel.more, "Branch from here")
    assert user.stage.model.isVisible() and user.workspace.named_model.editable
    finished(user, start="model", learn_from="corpus")
    assert panel.run.offset == 4 and panel.run.curve(0)[:9] == pytest.approx(parent.curve(0)[4:])


def test_restarts_are_overlaid(user):
    user.open("example:ice-cream")
    panel = finished(user, start="model")
    user.choose(panel.more, "Overlay")
    assert len({round(run.curve(0)[-1], 6) for run in user.workspace.runs}) > 2
    assert len(panel.curves.charts.charts[0].lines) == 5


def test_cancel_is_reported_and_the_run_can_go_on(user):
    panel = finished(user, start="random", iterations=100_000, iteration=1, speed="full")
    user.qtbot.mouseClick(panel.transport.play, Qt.MouseButton.LeftButton)
    user.qtbot.waitUntil(user.window.status.cancel.isVisible)
    user.click(user.window.status.cancel)
    assert "Stopped: cancelled" in panel.status.text() and panel.run.stopped is None


def test_the_history_and_the_animation_export(user, tmp_path):
    panel = finished(user, start="random")
    for action, name in (
        ("Save the history as a table", "h.csv"),
        ("Save the history as a picture", "h.svg"),
        ("Save the animation", "a.gif"),
    ):
        user.choose(panel.export, action)
        user.pick_file(tmp_path / name)
    assert len((tmp_path / "h.csv").read_text("utf-8").splitlines()) == 14 and "iteration" in (
        tmp_path / "h.svg"
    ).read_text("utf-8")
    with Image.open(tmp_path / "a.gif") as animation:
        assert animation.n_frames == 13


def test_a_crf_trains_live_and_is_explained_beside_another_model(user):
    user.click(user.window.train_button)
    dialog, heard = user.dialog, []
    dialog.kind.set_value("crf")
    user.press(dialog.forms["crf"].fields["features"].boxes["word-pairs"], Qt.Key.Key_Space)
    user.controller.pass_finished.connect(heard.append)
    user.click(dialog.confirm)
    loss, accuracy = (chart.lines[0].y for chart in user.stage.learn.curves.charts.charts)
    assert (
        [len(passes) for passes in heard[-8:]] == list(range(1, 9))
        and loss[-1] < loss[0]
        and accuracy[-1] > 90
    )
    assert not any(name == "lower case −1, lower case" for name in user.workspace.model.index.slot_names)
    tables = user.show("model")
    user.click(tables.tabs.buttons["feature-weights"])
    user.type(tables.tables.search, "book")
    assert tables.tables.matrix.table.row_labels[tables.tables.matrix.matrix.rows[0]].startswith("book")
    decode = user.show("decode")
    decode.compare_with(user.workspace.models[0])
    user.wait()
    assert decode.second.result.decoding.model.kind == "bigram-hmm"
    user.follow("features(VERB, book)")
    assert "For VERB (+) and for NOUN (−)" in user.explained


def test_a_trigram_model_shows_a_for_a_chosen_tag_and_its_pruning_can_be_turned_off(user):
    user.controller.train("trigram-hmm", {})
    user.wait()
    decode = user.stage.decode
    user.type(decode.sentence, "glorping")
    pruned = decode.lattice.result.scene.pruned[0]
    user.choose(decode.options, "Prune")
    assert len(decode.lattice.result.decoding.trellis.candidates(0)) > len(user.workspace.model.tags) - pruned
    tables = user.show("model").tables
    tables.group.chosen.emit("DET")
    user.wait()
    assert {tables.matrix.table.row_labels[row].split()[0] for row in tables.matrix.matrix.rows} == {"DET"}


def slashed(corpus, keeps=lambda sentence, position: True):
    lines = []
    for number, sentence in enumerate(corpus):
        tags = [tag if keeps(number, t) else "_" for t, (_, tag) in enumerate(sentence)]
        lines.append("".join(f"{word}\t{tag}\n" for (word, _), tag in zip(sentence, tags, strict=True)))
    return "word\ttag\n" + "\n".join(lines)


def run_with_tagged_sentences(user, iterations=8):
    panel = user.show("learn")
    panel.player.set_speed("full")
    user.click(panel.new_run)
    user.dialog.start.set_value("labelled")
    user.dialog.options.fields["iterations"].setValue(iterations)
    user.click(user.dialog.confirm)
    return panel


@pytest.mark.parametrize("raw_first", [False, True])
def test_a_small_tagged_corpus_learns_from_the_raw_text_beside_it(user, sample, file, raw_first):
    paths = [
        file("small.tsv", slashed(sample.take(range(40)))),
        file("raw.txt", "\n".join(" ".join(words) for words in sample.sentences()[40:])),
    ]
    for path in paths[:: -1 if raw_first else 1]:
        user.open(path)
    run = run_with_tagged_sentences(user).run
    assert run.stopped and (len(run.training.labelled), run.training.text.name) == (36, "raw")
    held_out = next(each for each in user.workspace.datasets if each.name == "small").split.held_out
    accuracies = [hmmstudio.evaluate(run.model_at(n), held_out).accuracy for n in range(len(run.history))]
    assert run.curve(Measure.HELD_OUT_ACCURACY) == pytest.approx(accuracies)
    assert user.stage.learn.curves.charts.charts[1].lines[-1].star == np.argmax(accuracies)


def test_a_partly_tagged_corpus_learns_from_its_own_gaps(user, sample, file):
    user.open(file("partly.tsv", slashed(sample, lambda sentence, position: (sentence + position) % 9 == 0)))
    run = run_with_tagged_sentences(user, iterations=3).run
    assert run.stopped and "_" not in run.training.first.tags
    assert np.isnan(run.curve(Measure.ACCURACY)).all()  # it is not scored on the tags that it was given
    assert np.isfinite(run.curve(Measure.HELD_OUT_ACCURACY)).all()


def test_harm_is_reported_and_the_best_iteration_is_one_click_away(user):
    panel = finished(user, start="model", learn_from="corpus")
    accuracies = panel.run.curve(Measure.HELD_OUT_ACCURACY)
    assert "harming" in panel.notice.message.text() and f"{accuracies[-1]:.1%}" in panel.notice.message.text()
    user.click(panel.notice.remedies[0])
    kept = hmmstudio.evaluate(user.workspace.model, user.workspace.dataset.split.held_out)
    assert kept.accuracy == pytest.approx(accuracies.max())


def test_flat_runs_are_not_enlarged_until_rounding_errors_show():
    def floor(*likelihoods):
        return charts._floor([Line("", np.arange(len(likelihoods)), np.array(likelihoods))])

    assert floor(-42.0, -40.0, -40.0 + 1e-13, -40.0) is None
    assert floor(-90.0, -40.0, -30.0) == -41.0
