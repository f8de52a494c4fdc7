import pytest
from PySide6.QtWidgets import QAbstractItemView, QLabel

from hmmstudio.core.corpus import tagmap

TREEBANK = (
    b"# text = Das Haus\r\n1\tDas\tder\tDET\tART\tCase=Nom\t2\tdet\t_\t_\r\n"
    b"2\tHaus\tHaus\tNOUN\tNN\tGender=Neut\t0\troot\t_\t_\r\n\r\n"
)


@pytest.fixture
def opened(user, tmp_path):
    path = tmp_path / "haus.conllu"
    path.write_bytes(TREEBANK)
    user.open(path)
    return path


def rename(user, old, new):
    user.controller.edit_tags(tagmap.rename([old], new))
    user.wait()


def pick(user, path):
    user.dialog.setOption(user.dialog.Option.DontConfirmOverwrite)
    for view in user.dialog.findChildren(QAbstractItemView):
        view.clearSelection()  # as typing a name does
    user.pick_file(path)


def save_as(user, path):
    user.command("Save the corpus…")
    pick(user, path)


def test_saving_back_over_the_opened_file(user, opened):
    for old, new in [("DET", "PRON"), ("PRON", "X")]:
        before = opened.read_bytes()
        rename(user, old, new)
        save_as(user, opened)
        assert opened.read_bytes() == before
        user.answer("Save over it")
        assert opened.read_bytes() == TREEBANK.replace(b"DET", new.encode())

    rename(user, "X", "Y")
    save_as(user, opened)
    opened.write_bytes(b"# edited elsewhere\n" + TREEBANK)
    user.answer("Save over it")
    assert opened.read_bytes() == b"# edited elsewhere\n" + TREEBANK
    assert any("changed on disk" in each.text() for each in user.window.findChildren(QLabel))


def test_it_asks_before_anything_is_left_out(user, opened, tmp_path):
    save_as(user, tmp_path / "out.txt")
    assert "lemma, xpos, feats, head, deprel" in user.dialog.findChild(QLabel).text()
    user.answer("Use its own format…")
    assert user.dialog.selectedNameFilter().endswith("(*.conllu)") and not (tmp_path / "out.txt").exists()
    pick(user, tmp_path / "out.txt")
    user.answer("Save without them")
    assert (tmp_path / "out.txt").read_text() == "Das/DET Haus/NOUN\n"


def test_a_feature_is_edited_and_saved_from_a_project(user, opened, tmp_path):
    chooser = user.show("corpus").columns
    user.click(chooser.more)
    features = chooser.menu.actions()[-1].menu().actions()
    assert [each.text() for each in features] == ["Case", "Gender"]
    chooser.menu.hide()
    features[0].trigger()
    user.wait()
    assert list(chooser.usual.buttons) == ["upos", "xpos", "feats:Case"]
    rename(user, "none", "Acc")
    user.command("Save the project")
    user.pick_file(tmp_path / "p.hmmstudio")
    opened.unlink()
    user.open(tmp_path / "p.hmmstudio")
    assert user.workspace.dataset.in_project
    save_as(user, tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_bytes() == TREEBANK.replace(b"Gender", b"Case=Acc|Gender")
