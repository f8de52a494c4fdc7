import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from hmmstudio.core.corpus import tagmap
from hmmstudio.workspace.projects import load_project
from hmmstudio.workspace.views import DecodeView, LearnView, NewRun

FORMATS = Path(__file__).parents[1] / "formats"


def some_work(user):
    user.controller.edit_tags(tagmap.rename(["AUX", "VERB"], "V"))
    user.wait()
    user.view(LearnView(new_run=NewRun(start="random", options={"states": 5, "iterations": 9}), iteration=6))
    user.view(DecodeView(sentence="Zed can race", view="forward"))
    user.stage.split_with("model")
    user.controller.train("trigram-hmm", {})
    user.wait()


def results(window):
    workspace, run = window.workspace, window.workspace.runs[0]
    return (
        [(entry.name, entry.model.tag_all(workspace.dataset.split.held_out)) for entry in workspace.models],
        workspace.dataset.corpus.taggings(),
        run.sheet().rows,
        run.model_at(5).emissions.weights.values.tolist(),
        (window.stage.current, window.stage.beside, window.stage.decode.outcome.text()),
    )


def test_a_project_reopens_elsewhere_with_identical_results(user, second_window, tmp_path, file):
    source = file("private folder/mine.txt", "cats/N sleep/V\nbad\ndogs/N bark/V\n")
    user.open(source)
    user.workspace.choose(user.workspace.datasets[0])
    some_work(user)
    user.window.actions_by_name["Save the project"].trigger()
    user.pick_file(path := tmp_path / "class.hmmstudio")
    assert not user.window.isWindowModified() and b"private folder" not in zipfile.ZipFile(path).read(
        "header.json"
    )
    source.unlink()
    second_window.open(path)
    assert results(second_window.window) == results(user.window)
    assert str(second_window.workspace.datasets[1].corpus.report.problems[0]).startswith("mine.txt, line 2")


def test_closing_with_unsaved_work_asks_first(user, tmp_path):
    some_work(user)
    assert not user.window.close()
    user.answer("Cancel")
    assert user.window.isVisible() and not user.window.close()
    user.click(user.dialog.confirm)
    user.pick_file(tmp_path / "kept.hmmstudio")
    assert not user.window.isVisible() and len(load_project(tmp_path / "kept.hmmstudio").models) == 2


def test_work_is_recovered_after_a_crash(user, second_window):
    recovery = second_window.window.keeper.recovery
    some_work(user)
    user.wait_for_recovery_copy()
    recovery.offer_orphan()
    assert not recovery.offer.isVisible()  # its owner is still running
    user.window.keeper.recovery.release()
    recovery.offer_orphan()
    recovery.offer.remedies[0].click()
    second_window.wait()
    assert results(second_window.window) == results(user.window) and second_window.window.isWindowModified()


def test_a_damaged_project_gets_a_message_and_changes_nothing(user, file):
    entries = list(user.workspace.models)
    user.open(file("cut.hmmstudio", (FORMATS / "project-1.hmmstudio").read_bytes()[:-200]))
    assert "damaged or incomplete" in user.window.notice.message.text() and user.workspace.models == entries


def test_killing_the_process_during_a_save_leaves_the_previous_file(tmp_path):
    path = tmp_path / "kept.hmmstudio"
    path.write_bytes(before := (FORMATS / "project-1.hmmstudio").read_bytes())
    script = f"""
import os
from hmmstudio.core import progress
from hmmstudio.workspace.projects import load_project, save_project
project = load_project(r"{path}")
with progress.listening(lambda message, fraction: (fraction or 0) > 0.5 and os._exit(9)):
    save_project(project, r"{path}")
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert path.read_bytes() == before


def test_files_of_format_1_still_open(user):
    """This file was written once, and must never be written again."""
    user.open(FORMATS / "project-1.hmmstudio")
    models = {entry.model.kind: entry.model for entry in user.workspace.models}
    assert len(models) == 7 and user.workspace.dataset.corpus.tagging(0) == ["N", "V", "MOD", "N", "N", "."]
    assert all(
        model.tag(["He", "got", "books", "."]) == list("NVN.")
        for kind, model in models.items()
        if kind != "arc-hmm"
    )
    assert np.exp(user.workspace.runs[0].curve(0)[:2]) == pytest.approx([0.035096, 0.042260], abs=1e-6)
    assert user.stage.decode.sentence.text() == "He got books ."
