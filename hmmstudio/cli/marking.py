"""What `decode --mark` prints about a student's trellis."""

import sys
from typing import Any

from hmmstudio.cli import output as out
from hmmstudio.cli.paths import STANDARD_STREAM
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.explain.marking import Marking, mark_trellis
from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.explain.trellis_text import read_trellis_file
from hmmstudio.core.files import decode_text
from hmmstudio.core.models.tagger import Decoding


def show_marking(decoding: Decoding, view: str, path: str, as_json: bool, output: str | None) -> None:
    """Marks the trellis in this file."""
    if path == STANDARD_STREAM:
        path = "standard input"
        text, _ = decode_text(sys.stdin.buffer.read(), path)
    else:
        text = read_trellis_file(path)
    try:
        marking = mark_trellis(decoding, view, text)
    except StudioError as error:
        raise FileError(path, str(error)) from None
    if as_json:
        out.emit(out.as_strict_json(_summary(marking)), output)
        return
    sections = [f"{marking.headline()}\n{marking.tally()}\n"]
    if marking.first_wrong is not None:
        sections.append(out.aligned(marking.sheet()))
    out.emit("\n".join(sections), output)


def _summary(marking: Marking) -> dict[str, Any]:
    wrong = [_described(marking, cell) for cell in marking.cells("wrong")]
    return {
        "right": not wrong,
        "numbers": marking.form.name,
        "checked": len(marking.marks),
        "blank": marking.blanks,
        "first_wrong": next(iter(wrong), None),
        "wrong": wrong,
        "inherited": [_described(marking, cell) for cell in marking.cells("inherited")],
    }


def _described(marking: Marking, cell: Cell) -> dict[str, Any]:
    mark = marking.marks[cell]
    return {
        "position": cell.t,
        "tag": marking.decoding.tag_name(cell.tag, cell.t),
        "written": mark.answer.text,
        "log_value": mark.truth,
        "causes": [cause.name.lower() for cause in mark.causes],
        "message": marking.remark(cell),
    }
