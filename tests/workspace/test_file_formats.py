"""The files in tests/formats were written by released versions, and must never be written again."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from hmmstudio import load_model, read_corpus, save_model, train
from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.models.registry import KINDS, RECORDS
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.projects import Project, load_project, save_project
from hmmstudio.workspace.views import DecodeView, LatticeCell, LearnView, MistakesView, TableView
from tests.formats.write_schema import RECORDED, schema

FORMATS = Path(__file__).parents[1] / "formats"
SCORES = json.loads((FORMATS / "models-1" / "scores.json").read_text("utf-8"))


def plain(value):
    """Every field of every object inside, as values that can be compared."""
    if is_dataclass(value):
        return {
            each.name: plain(getattr(value, each.name)) for each in fields(value) if each.name != "tokeniser"
        }
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    if isinstance(value, np.ndarray):
        return value.tolist()
    return value


def test_the_schema_changes_only_with_a_migration():
    """A new kind of model may be added freely. For anything else, see tests/formats/write_schema.py."""
    recorded = json.loads(RECORDED.read_text("utf-8"))
    present = schema()
    assert present["versions"] == recorded["versions"]
    assert {name: present["$defs"].get(name) for name in recorded["$defs"]} == recorded["$defs"]


def test_each_record_is_tagged_with_its_kind():
    assert all(record.__struct_config__.tag == kind for kind, record in RECORDS.items())


@pytest.mark.parametrize("kind", KINDS)
def test_no_field_of_a_model_is_left_out_of_its_record(sample, tmp_path, kind):
    model = train(sample.take(range(60)).edited(tagmap.rename(["AUX", "VERB"], "V")), kind)
    save_model(model, tmp_path / "saved")
    assert plain(load_model(tmp_path / "saved")) == plain(model)


def test_no_field_of_a_corpus_is_left_out_of_a_project(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file("mine.tsv", "word\tpos\tchunk\ncats\tN\tB\nsleep\tV\tO\n\nbad\n\ndogs\tN\tB\n")
    dataset = Dataset.read(["mine.tsv"], ReadOptions(), (tagmap.rename(["N"], "NOUN"),))
    older = NamedModel.trained(replace(dataset, edits=()))
    save_project(Project([dataset], [older], [], dataset, older), "saved")
    project = load_project("saved")
    assert plain(project.dataset) == plain(replace(dataset, in_project=True))
    assert (
        project.model.dataset.edits == ()
        and project.model.dataset.loaded.everything is project.dataset.loaded.everything
    )


@pytest.mark.parametrize("name", SCORES)
def test_models_of_version_1_decode_to_the_same_scores(name):
    expected = SCORES[name]
    decoding = load_model(FORMATS / "models-1" / f"{name}.model").decode(expected["words"])
    assert decoding.tags == expected["tags"]
    assert decoding.log_probability == pytest.approx(expected["log_probability"], rel=1e-9)


def test_the_first_model_of_version_1_opens():
    assert load_model(FORMATS / "model-1.model").tag(["Ram", "found", "many", "things", "."]) == list("NVAN.")


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_project_of_version_1_keeps_its_revisions_run_and_views(tmp_path, saved_again):
    project = load_project(FORMATS / "project-1-edited.hmmstudio")
    if saved_again:
        save_project(project, tmp_path / "again")
        project = load_project(tmp_path / "again")
    crf, automatic = project.models
    assert (crf.dataset.edits, len(crf.passes)) == ((), 2) and "AUX" in crf.model.tags
    assert automatic is project.model and automatic.dataset is project.dataset and "V" in automatic.model.tags
    assert (
        project.dataset.corpus.sentences()
        == read_corpus("example:sample").sentences()[: len(project.dataset.corpus)]
    )
    (run,) = project.runs
    assert len(run.history) == 4 and run.advance() == 5 and (np.diff(run.curve(1)) > 0).all()
    views = {type(view): view for view in project.layout.views}
    assert views[DecodeView].cell == LatticeCell(2, "NOUN") and views[MistakesView].pair == ("V", "NOUN")
    assert (views[LearnView].iteration, views[LearnView].e_step, views[TableView].form) == (3, True, "logs")
