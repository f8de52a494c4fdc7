import pytest

from hmmstudio.core.errors import StudioError
from hmmstudio.workspace.lessons import read_lesson
from hmmstudio.workspace.views import DecodeView, LatticeCell, TableView


def test_steps_become_typed_views_and_stay_on_the_page_before(file):
    steps = (
        'text = "a"\ncell = [3, "RB"]',
        'text = "b"\npanel = "model"\ntable = "emission"',
        'text = "c"\nform = "logs"',
    )
    lesson = read_lesson(file("lesson.toml", "".join(f"[[step]]\n{step}\n" for step in steps)))
    assert [step.view for step in lesson.steps] == [
        DecodeView(cell=LatticeCell(3, "RB")),
        TableView(table="emission", search=""),
        TableView(form="logs", search=""),
    ]


@pytest.mark.parametrize("line, named", [
    ('sentense = "x"', "'sentense'.*'sentence'"),
    ('view = "forwards"', "view"),
    ('cell = ["RB", 3]', "cell"),
    ('panel = "attic"', "panel"),
    ('panel = "evaluate"\npage = "confusions"', "page"),
    ('panel = "learn"\nstart = "random"\nstate = 3', "'state'"),
    ('corpus = "example:sample"\ntrain = [{kind = "crf", pases = 2}]', "pases"),
])  # fmt: skip
def test_a_typo_is_an_error_that_names_its_step_and_key(file, line, named):
    with pytest.raises(StudioError, match=f"step 2, .*{named}"):
        read_lesson(file("lesson.toml", f'[[step]]\ntext = "fine"\n[[step]]\ntext = "x"\n{line}\n'))
