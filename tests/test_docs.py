"""The examples in the manual run."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from hmmstudio.cli.main import studio
from hmmstudio.core.storage.model_text import parse_model
from hmmstudio.workspace.lessons import read_lesson
from hmmstudio.workspace.views import LatticeCell

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    found = [
        block
        for page in PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]
    assert found
    return found


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in (
        line for block in blocks("sh") for line in block.splitlines() if line.startswith("hmmstudio ")
    ):
        result = CliRunner().invoke(studio, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)


def test_the_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks("python"):
        exec(block, {})
    assert (tmp_path / "penn.model").exists()


def test_the_models_and_the_lesson(file):
    models = [parse_model(block, "docs") for block in blocks("hmm")]
    assert [model.tag(model.origin.sentences[0].split()) for model in models] == [
        *[list("HHH")] * 4,
        list("qqqqq"),
    ]
    assert read_lesson(file("lesson.toml", blocks("toml")[0])).steps[0].view.cell == LatticeCell(3, "RB")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
