"""A document as one HTML file, for the screen or for printing."""

from collections.abc import Iterable
from html import escape

from hmmstudio.core.document import (
    MARGIN,
    PAGE_WIDTH,
    Blanks,
    Block,
    Document,
    Grid,
    Listing,
    Paragraph,
    Text,
)

_SPANS = {
    "plain": "{}",
    "name": "<bdi>{}</bdi>",
    "subscript": "<sub>{}</sub>",
    "superscript": "<sup>{}</sup>",
}
_STYLE = f"""
@page {{ size: A4; margin: {MARGIN}mm }}
body {{ font: 10pt/1.35 system-ui, sans-serif; color: #000; background: #fff; max-width: {PAGE_WIDTH}mm; margin: auto }}
@media screen {{ section {{ margin: 3rem 1rem }} }}
section + section {{ break-before: page }}
header {{ display: flex; justify-content: space-between; align-items: baseline; border-bottom: 1pt solid }}
h1 {{ font-size: 16pt; margin: 0 0 1mm }}
h2 {{ font-size: 11pt; margin: 4mm 0 1mm; break-after: avoid }}
p {{ margin: 2mm 0 }} sub, sup {{ line-height: 0 }}
.formula {{ margin-left: 5mm; white-space: pre-wrap }} .note {{ font-size: 8.5pt; color: #555 }}
.grids {{ display: flex; flex-wrap: wrap; gap: 3mm 8mm; align-items: start; margin: 3mm 0 }}
table {{ border-collapse: collapse; border-block: 1pt solid; font-variant-numeric: tabular-nums }}
caption {{ text-align: left; white-space: nowrap; padding-bottom: 1mm }}
th, td {{ padding: .3mm 2mm; text-align: center; white-space: nowrap }}
thead {{ border-bottom: .5pt solid }} tbody, .grids table {{ break-inside: avoid }}
tr > :first-child, .listing th, .listing td {{ text-align: left }}
.listing tbody {{ border-top: .5pt solid #ccc }}
.box {{ border: .5pt solid #888; box-sizing: border-box }}
.marked {{ font-weight: bold; background: #e4e4e4; print-color-adjust: exact }}
.blanks {{ display: flex; gap: 2mm; margin: 6mm 0 2mm }} .blanks span {{ flex: 1; border-bottom: .5pt solid #888 }}
"""


def web_page(document: Document) -> str:
    """Printed, each part starts a page."""
    lines = [
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">',
        f"<title>{escape(document.title)}</title><style>{_STYLE}</style>",
    ]
    for part in document.parts:
        lines.append(f"<section><header><h1>{escape(part.title)}</h1>{escape(part.corner)}</header>")
        lines += map(_block, part.blocks)
        lines.append("</section>")
    return "\n".join([*lines, "</html>\n"])


def _inline(text: Text) -> str:
    return "".join(_SPANS[span.style].format(escape(span.characters)) for span in text)


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        if block.role == "heading":
            return f"<h2>{_inline(block.text)}</h2>"
        return f'<p class="{block.role}">{_inline(block.text)}</p>'
    if isinstance(block, Blanks):
        prompts = "".join(f"{_inline(prompt)}<span></span>" for prompt in block.prompts)
        return f'<div class="blanks">{prompts}</div>'
    if isinstance(block, Listing):
        groups = "\n".join(
            f"<tbody>{''.join(_row(row, 'td') for row in rows)}</tbody>" for rows in block.groups
        )
        return f'<table class="listing"><thead>{_row(block.header, "th")}</thead>\n{groups}</table>'
    return f'<div class="grids">{"".join(map(_grid, block.grids))}</div>'


def _row(cells: Iterable[Text], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{_inline(cell)}</{tag}>' for cell in cells)}</tr>"


def _grid(grid: Grid) -> str:
    lines = [f"<table><caption>{_inline(grid.caption)}</caption><thead>{_row(grid.header, 'th')}</thead>"]
    for row, (label, *cells) in enumerate(grid.rows):
        written = [
            f"<td{_look(grid, row, column)}>{_inline(cell)}</td>" for column, cell in enumerate(cells, 1)
        ]
        lines.append(f"<tr><th>{_inline(label)}</th>{''.join(written)}</tr>")
    return "\n".join([*lines, "</table>"])


def _look(grid: Grid, row: int, column: int) -> str:
    if grid.box:
        width, height = grid.box
        return f' class="box" style="width:{width}mm;height:{height}mm"'
    if (row, column) in grid.marked:
        return ' class="marked"'
    return ""
