"""The window never drops work without asking."""

import threading

import pytest
from PySide6.QtCore import Qt

from hmmstudio import save_model
from hmmstudio.core import progress
from hmmstudio.core.corpus import tagmap
from hmmstudio.gui.shell import file_actions
from hmmstudio.workspace import named_model
from hmmstudio.workspace.lessons import bundled_lessons
from hmmstudio.workspace.projects import load_project
from hmmstudio.workspace.views import LearnView, NewRun


@pytest.fixture
def gate(monkeypatch):
    """Holds a function of a module up until the gate opens, but lets Cancel through."""
    opened = threading.Event()

    def hold(module, name):
        real = getattr(module, name)

        def waiting(*arguments, **options):
            while not opened.wait(0.002):
                progress.report()
            return real(*arguments, **options)

        monkeypatch.setattr(module, name, waiting)
        return opened

    yield hold
    opened.set()


def saved_project(user, path):
    user.window.keeper.save_to(str(path))
    user.wait()
    return path


def test_the_first_screen_is_no_work_of_the_users(user):
    assert user.window.close()


@pytest.mark.parametrize("kind", ["corpus", "model"])
def test_what_is_opened_marks_the_project_unsaved(user, file, tmp_path, kind):
    paths = {"corpus": file("mine.txt", "cats/N sleep/V\n"), "model": tmp_path / "mine.model"}
    save_model(user.workspace.model, paths["model"])
    user.open(paths[kind])
    assert user.window.isWindowModified() and not user.window.close()


def test_ones_own_run_during_a_lesson_is_kept_and_recoverable(user):
    recovery = user.window.keeper.recovery
    user.window.lessons.open(next(each for each in bundled_lessons() if "ice-cream" in each.stem))
    user.wait()
    panel = user.show("learn")
    panel.player.set_speed("full")
    user.click(panel.new_run)
    user.click(user.dialog.confirm)
    own = panel.run
    user.window.lessons.finish()
    user.wait_for_recovery_copy()
    assert user.workspace.runs == [own] and not user.window.close()
    assert [len(run.history) for run in load_project(recovery.copy).runs] == [len(own.history)]


def test_closing_a_hand_made_model_can_be_undone(user):
    user.command("New model by hand…")
    user.click(user.dialog.confirm)
    user.enter(user.stage.model.tables.matrix, (0, 0), "0.125")
    made = user.workspace.model
    user.command("Close the model")
    assert "Undo" in user.window.status.message.text() and user.workspace.model is not made
    user.command("Undo")
    assert user.workspace.model is made


def test_quick_tag_edits_all_take_effect_and_are_undone_one_by_one(user):
    user.controller.edit_tags(tagmap.rename(["NOUN"], "N"))
    user.controller.edit_tags(tagmap.rename(["VERB"], "V"))
    user.wait()
    assert {"N", "V"} <= set(user.workspace.model.tags)
    user.command("Undo")
    assert {"N", "VERB"} <= set(user.workspace.model.tags)


def test_a_project_opens_together_with_a_corpus(user, second_window, tmp_path, file):
    user.open("example:race")
    project = saved_project(user, tmp_path / "p.hmmstudio")
    second_window.open(file("mine.txt", "cats/N sleep/V\n"), project)
    assert [each.name for each in second_window.workspace.datasets] == ["sample", "mine"]
    assert len(second_window.workspace.models) == 3


def test_a_second_training_waits_for_the_first(user):
    user.controller.train("trigram-hmm", {})
    user.controller.train("baseline", {})
    user.wait()
    assert [each.model.kind for each in user.workspace.models] == ["bigram-hmm", "trigram-hmm", "baseline"]


def test_closing_during_a_training_asks_and_can_wait_for_it(user, gate):
    opened = gate(named_model, "train")
    user.controller.train("baseline", {})
    assert not user.window.close() and "Training" in user.dialog.message.text()
    opened.set()
    user.wait()
    assert user.workspace.model.kind == "baseline" and user.dialog.windowTitle() == "Unsaved work"


def test_tagging_a_text_is_asked_about_and_says_where_the_file_is(user, gate, file, tmp_path):
    opened = gate(file_actions, "tag_file")
    target = tmp_path / "tagged.txt"
    user.window.files.tag_text(user.workspace.named_model, str(file("raw.txt", "Cats sleep.")), str(target))
    assert not user.window.close()
    user.dialog.reject()
    opened.set()
    user.wait()
    assert str(target) in user.window.notice.message.text() and target.read_text("utf-8").startswith("Cats/")


def test_quit_and_save_quits_though_a_run_is_playing(user, tmp_path):
    endless = NewRun(start="random", options={"iterations": 100_000, "tolerance": 0})
    panel = user.view(LearnView(new_run=endless, speed="full"))
    user.qtbot.mouseClick(panel.transport.play, Qt.MouseButton.LeftButton)
    user.qtbot.waitUntil(lambda: len(panel.run.history) > 3, timeout=60_000)
    assert not user.window.close()
    user.click(user.dialog.confirm)
    user.pick_file(tmp_path / "kept.hmmstudio")
    assert not user.window.isVisible()
    assert len(load_project(tmp_path / "kept.hmmstudio").runs[0].history) == len(panel.run.history)


def test_a_project_that_another_window_saved_is_not_replaced_unasked(user, second_window, tmp_path):
    path = saved_project(user, tmp_path / "shared.hmmstudio")
    second_window.open(path)
    user.open("example:race")
    user.command("Save the project")
    theirs = path.read_bytes()
    second_window.open("example:janet")
    second_window.command("Save the project")
    assert path.read_bytes() == theirs and second_window.dialog.windowTitle() == "The project has changed"
    second_window.answer("Replace it")
    assert path.read_bytes() != theirs and not second_window.window.isWindowModified()


def test_no_export_replaces_an_open_file(user, file, tmp_path):
    source = file("mine.csv", "word,tag\ncats,N\nsleep,V\n")
    before = source.read_bytes()
    user.open(source)
    user.controller.save(str(tmp_path / "." / "mine.csv"), lambda: source.write_text("gone"))
    user.wait()
    assert source.read_bytes() == before and "mine.csv" in user.window.notice.message.text()
