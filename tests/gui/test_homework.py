import re

import pytest
from click.testing import CliRunner
from PySide6.QtCore import Qt

from hmmstudio.cli.main import studio


def pages(path):
    return len(re.findall(rb"/Type\s*/Page\b", path.read_bytes()))


def test_setting_homework_from_decode(user, tmp_path):
    decode = user.stage.decode
    user.type(decode.sentence, "I want to book that race and I want it")
    key = tmp_path / "week-key.pdf"
    key.write_text("last year's")
    user.choose(decode.export, "Set this as homework")
    dialog = user.dialog
    assert "does not fit" in dialog.notice.message.text() and not dialog.confirm.isEnabled()
    user.click(dialog.notice.remedies[0])
    user.press(dialog.varied, Qt.Key.Key_Space)
    user.type(dialog.students, "2")
    assert dialog.summary.text().startswith("2 sheets")
    user.answer("Save…")
    user.pick_file(tmp_path / "week.pdf")
    assert key.read_text() == "last year's"
    user.answer("Replace it")
    assert pages(tmp_path / "week.pdf") == 2 and pages(key) >= 2


def worksheet(*arguments):
    return CliRunner().invoke(studio, ["worksheet", *map(str, arguments)], catch_exceptions=False)


def test_the_command_prints_the_sheet_and_saves_the_key(qapp, tmp_path):
    result = worksheet("example:race", "--key", tmp_path / "key.md")
    assert "| 0.83 " in result.stdout and "1.83×10⁻¹⁰" not in result.stdout
    assert "1.83×10⁻¹⁰" in (tmp_path / "key.md").read_text("utf-8")
    assert "Ram/N" in worksheet("example:ram-books", "--view", "counting").stdout
    assert "first 8 words" in worksheet("example:ice-cream", "-o", tmp_path / "days.pdf").stderr
    assert pages(tmp_path / "days.pdf") == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("example:race -o a.docx", 2, ".pdf"),
        ("example:race -o a.md --key a.md", 1, "two outputs"),
        ("example:sample the zorp -o a.md", 1, "--top-tags"),
        ("example:race I want fish -o a.md", 1, "fish"),
        ("example:sample --view counting -o a.md", 1, "variants"),
    ],
)
def test_the_command_refuses(arguments, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = worksheet(*arguments.split())
    assert result.exit_code == status and message in result.stderr and not list(tmp_path.iterdir())
