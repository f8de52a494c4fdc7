import zipfile

from PySide6.QtCore import Qt

from hmmstudio.core.corpus import tagmap
from hmmstudio.workspace.views import ChecksView


def test_opening_by_dialog_lists_problems_and_previews_import_options(user, file):
    user.click(user.window.open_button)
    user.pick_file(
        file("two.tsv", "word\tpos\tchunk\ncats\tN\tB\nsleep\tV\tO\n\nfoxes\n\ndogs\tN\tB\nbark\tV\tO\n")
    )
    panel = user.stage.corpus
    assert panel.isVisible() and panel.problems.text() == "1 problem"
    user.click(panel.problems)
    assert [row[1] for row in panel.pages.current.table.sheet.rows] == ["5"]
    user.click(panel.reading)
    dialog = user.dialog
    user.type(dialog.tag_column, "chunk")
    assert dialog.preview.canvases[0].figure.corpus.tagging(0) == ["B", "O"]
    user.click(dialog.confirm)
    assert user.workspace.model.tags == ("B", "O") and len(user.workspace.datasets) == 2


def test_a_corpus_can_be_typed_edited_and_kept_in_a_project(user, second_window, tmp_path):
    user.command("Type or paste a corpus…")
    dialog = user.dialog
    user.qtbot.keyClicks(dialog.text, "Mary/N will/M see/V Spot/N")
    user.press(dialog.text, Qt.Key.Key_Escape)
    user.answer("Keep typing")
    user.click(dialog.confirm)
    assert user.workspace.model.tag(["Mary", "will", "see", "Spot"]) == list("NMVN")
    user.window.keeper.save_to(str(tmp_path / "homework.hmmstudio"))
    user.wait()

    second_window.open(tmp_path / "homework.hmmstudio")
    second_window.click(second_window.stage.corpus.edit_text)
    second_window.dialog.text.appendPlainText("Will/N can/M run/V")
    second_window.click(second_window.dialog.confirm)
    assert second_window.workspace.dataset.corpus.taggings() == [list("NMVN"), list("NMV")]
    assert len(second_window.workspace.datasets) == 2


def test_reopening_a_changed_file_refreshes_its_entry_and_keeps_its_edits(user, file):
    user.open(file("mine.txt", "cats/N sleep/V\n"))
    user.controller.edit_tags(tagmap.rename(["N"], "NOUN"))
    path = file("mine.txt", "cats/N sleep/V\ndogs/N bark/V\n")
    user.open(path.parent / "." / path.name)
    assert (
        len(user.workspace.datasets) == 2 and user.workspace.dataset.corpus.taggings() == [["NOUN", "V"]] * 2
    )
    user.command("Undo")
    assert len(user.workspace.dataset.corpus) == 1


def test_a_typo_in_a_tag_is_mended_from_its_row(user, file):
    user.open(file("typo.txt", "the/DET cat/NOUN sleeps/VERB\n" * 60 + "the/DET cat/NOUM sleeps/VERB\n"))
    table = user.view(ChecksView()).pages.current.table
    row = [remedy for _, remedy, _ in table.sheet.rows].index("Change NOUM to NOUN")
    user.qtbot.mouseClick(
        table.viewport(),
        Qt.MouseButton.LeftButton,
        pos=table.visualRect(table.model().index(row, 1)).center(),
    )
    user.wait()
    assert set(user.workspace.model.tags) == {"DET", "NOUN", "VERB"}


def test_the_user_picks_among_several_corpora(user, tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("english.txt", "cats/N sleep/V\n")
        archive.writestr("greek.txt", "γάτες/N κοιμούνται/V\n")
    user.open(tmp_path / "two.zip")
    user.click(user.dialog.confirm)
    assert user.workspace.dataset.corpus.sentences() == [["cats", "sleep"]]


def test_one_click_switches_the_tag_column(user):
    user.click(user.show("corpus").columns.usual.buttons["xpos"])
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


def test_a_doubtful_file_is_previewed_each_way_and_opens_only_once_one_is_picked(user, file):
    user.open(file("ru.txt", "кот/N спит/V\nрыжая/A лиса/N ест/V рыбу/N\n".encode("cp1251")))
    dialog = user.dialog
    shown = [canvas.figure.corpus.sentence(0) for canvas in dialog.preview.canvases if canvas.isVisible()]
    assert len(shown) > 1 and ["кот", "спит"] in shown
    user.click(dialog.confirm)
    assert "Pick" in dialog.notice.message.text() and len(user.workspace.datasets) == 1
    dialog.preview.picks[shown.index(["кот", "спит"])].click()
    user.click(dialog.confirm)
    assert user.workspace.model.vocabulary.words[0] == "кот"


def test_the_count_names_the_options_of_a_search(user, file):
    user.open(file("case.txt", "Cats/N see/V cats/N\n"))
    page = user.show("corpus").sentences
    user.type(page.search, "cats")
    assert page.count.text() == "2 matches in 1 sentence"
    user.choose(page.options, "Match case")
    user.choose(page.options, "Training part")
    assert page.count.text() == "1 match in 1 sentence  ·  Training part  ·  Matching case"
