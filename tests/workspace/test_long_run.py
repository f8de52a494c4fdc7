import numpy as np
import pytest

import hmmstudio
from hmmstudio.core.evaluation.em_views import typical_words
from hmmstudio.core.learning.baum_welch import Training
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.workspace import run as run_module
from hmmstudio.workspace.history import Measure
from hmmstudio.workspace.projects import Project, load_project, save_project
from hmmstudio.workspace.run import Run

OPTIONS = {"states": 3, "start": "random", "iterations": 200, "tolerance": 0}


def test_a_long_run_keeps_every_figure_and_recomputes_the_pictures_it_let_go(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(run_module, "MOST_KEPT", 8)
    text = sample.take(range(10))
    run = Run("long", Training(text, EmOptions(**OPTIONS)))
    sizes = {}
    while not run.stopped:
        if (length := run.advance()) in (50, 201):
            save_project(Project([], [], [run]), tmp_path / "long.hmmstudio")
            sizes[length] = (tmp_path / "long.hmmstudio").stat().st_size
        assert len(run.pictures) <= 8 + 2
    assert sizes[201] < 1.5 * sizes[50]

    steps = list(hmmstudio.baum_welch(text, **OPTIONS))
    for each in (run, *load_project(tmp_path / "long.hmmstudio").runs):
        assert each.curve(Measure.LOG_LIKELIHOOD) == pytest.approx([step.log_likelihood for step in steps])
        assert 7 not in each.pictures
        a, _ = each.picture_at(7).probabilities
        assert a[1:] == pytest.approx(steps[7].model.transitions.probabilities[:3])


def test_a_states_own_word_comes_before_a_likelier_one_that_all_states_share():
    emissions = np.array([[0.5, 0.5], [0.4, 0.0], [0.1, 0.0], [0.0, 0.5]])
    assert typical_words(emissions, ["the", "cat", "dog", "runs"]) == (("cat", "the", "dog"), ("runs", "the"))
