"""The open work and its undo stack, without a window."""

import random
import subprocess
import sys
from dataclasses import replace

import pytest

from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.workspace import Workspace, prepare


@pytest.fixture
def workspace(file):
    workspace = Workspace()
    workspace.add(
        *prepare(Dataset.read([str(file("tiny.txt", "the/A old/B cat/C sleeps/D\n"))], ReadOptions()))
    )
    return workspace


def take_back(workspace, change):
    workspace.take_back(change, change.before and prepare(change.before))


def test_it_needs_no_qt():
    script = "import sys, hmmstudio.workspace.projects, hmmstudio.workspace.lesson_material; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_an_edit_retrains_the_automatic_model_and_leaves_the_users_own(workspace):
    workspace.add(NamedModel.trained(workspace.dataset, "baseline"))
    workspace.change("Merge", *prepare(workspace.dataset.with_edit(tagmap.rename(["A", "B"], "X"))))
    assert [set(each.model.tags) for each in workspace.models] == [set("XCD"), set("ABCD")]
    assert workspace.model.kind == "baseline"


def test_undo_never_takes_away_a_later_training(workspace):
    workspace.change("Merge", *prepare(workspace.dataset.with_edit(tagmap.rename(["A", "B"], "X"))))
    workspace.add(NamedModel.trained(workspace.dataset, "baseline"))
    take_back(workspace, workspace.history.next_undo())
    assert not workspace.dataset.edits and workspace.model.kind == "baseline"


def test_any_edits_and_closings_can_be_undone_and_redone_in_order(workspace):
    def state():
        return [each.edits for each in workspace.datasets], sorted(
            each.name for each in workspace.models if not each.automatic
        )

    choices = random.Random(0)
    for name in "uvwxyz":
        workspace.add(NamedModel(name, workspace.model, editable=True))
    states = [state()]
    for step in range(12):
        own = [each for each in workspace.models if not each.automatic]
        deed = choices.choice(["rename", "close", "edit tags"])
        if deed == "rename" and own:
            workspace.change(deed, replace(choices.choice(own), name=f"model {step}"))
        elif deed == "close" and own:
            workspace.close(choices.choice(own))
        else:
            tag = workspace.dataset.corpus.tags.labels[0]
            workspace.change(deed, *prepare(workspace.dataset.with_edit(tagmap.rename([tag], f"T{step}"))))
        states.append(state())
    for earlier in reversed(states[:-1]):
        take_back(workspace, workspace.history.next_undo())
        assert state() == earlier
    assert workspace.history.next_undo() is None
    for later in states[1:]:
        take_back(workspace, workspace.history.next_redo())
        assert state() == later


def test_what_is_lent_is_not_work_until_it_is_changed(workspace):
    workspace.mark_saved(workspace.snapshot())
    for name in ("looked at", "edited"):
        workspace.add(NamedModel(name, workspace.model, editable=True), lent=True)
    assert not workspace.is_unsaved
    workspace.change("Edit", replace(workspace.named_model))
    workspace.return_lent()
    assert workspace.is_unsaved and [each.name for each in workspace.models[1:]] == ["edited"]
