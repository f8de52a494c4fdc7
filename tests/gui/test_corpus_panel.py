import zipfile

from PySide6.QtCore import Qt


def test_opening_by_dialog_lists_problems_and_previews_import_options(user, file):
    user.click(user.window.open_button)
    user.pick_file(file("ru.txt", "кот/N спит/V\nпёс/N\nлиса ест/V\n".encode("cp1251")))
    panel = user.stage.corpus
    assert panel.isVisible() and panel.problems.text() == "1 problem, 1 note"
    user.click(panel.problems)
    assert [row[1] for row in panel.pages.current.table.sheet.rows] == ["", "3"]
    user.click(panel.reading)
    dialog = user.dialog
    user.type(dialog.encoding.lineEdit(), "cp1251")
    assert dialog.preview.figure.corpus.sentence(0) == ["кот", "спит"]
    user.click(dialog.confirm)
    assert user.workspace.model.vocabulary.words[0] == "кот" and len(user.workspace.datasets) == 2


def test_the_user_picks_among_several_corpora(user, tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("english.txt", "cats/N sleep/V\n")
        archive.writestr("greek.txt", "γάτες/N κοιμούνται/V\n")
    user.open(tmp_path / "two.zip")
    user.click(user.dialog.confirm)
    assert user.workspace.dataset.corpus.sentences() == [["cats", "sleep"]]


def test_one_click_switches_the_tag_column(user):
    user.click(user.show("corpus").columns.buttons["xpos"])
    assert "NNS" in user.workspace.model.tags and len(user.workspace.models) == 1


def test_tags_can_be_merged_and_the_merge_undone(user):
    user.click(user.show("corpus").edit_tags)
    editor, tags = user.dialog, user.workspace.model.tags
    editor.tags.selectRow(0)
    user.press(editor.tags, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    user.type(editor.new_name, "<b>BOTH")
    user.click(editor.rename)
    assert user.workspace.model.tags == ("<b>BOTH", *tags[2:])
    user.click(editor.back)
    assert user.workspace.model.tags == tags


def test_held_out_data_by_share_or_from_a_file(user, file):
    panel = user.show("corpus")
    user.click(panel.held_out)
    user.dialog.share.setValue(50)
    user.click(user.dialog.confirm)
    assert len(user.workspace.dataset.split.held_out) == len(user.workspace.dataset.corpus) // 2
    user.click(panel.held_out)
    user.dialog.use_files([str(file("other.txt", "the/DET frob/NOUN\n"))])
    user.wait()
    assert "other (1 sentence)" in user.show("evaluate").description.text()


def test_the_lexicon_leads_to_sentences_and_a_sentence_to_its_gold_path(user):
    panel = user.show("corpus")
    user.click(panel.pages.tabs.buttons["lexicon"])
    lexicon = panel.pages.current
    user.type(lexicon.search, "book")
    lexicon.table.selectRow(0)
    user.press(lexicon.table, Qt.Key.Key_Return)
    figure = panel.sentences.list.figure
    user.click_item(panel.sentences.list, 0, double=True)
    result = user.stage.decode.lattice.result
    assert "book" in result.decoding.words and result.listed["gold"].tags == figure.corpus.tagging(
        figure.sentence_of(0)
    )
