"""A document as a whole LaTeX file. It needs only packages that every TeX system has."""

from collections.abc import Iterable

from hmmstudio.core.document import (
    MARGIN,
    Blanks,
    Block,
    Document,
    Grid,
    Listing,
    Paragraph,
    Part,
    Text,
    length,
)
from hmmstudio.core.storage.export.latex_scripts import Scripts
from hmmstudio.core.storage.export.tables import latex_escaped

_SIGNS = str.maketrans(
    {
        "×": r"$\times$",
        "α": r"$\alpha$",
        "β": r"$\beta$",
        "ξ": r"$\xi$",
        "Σ": r"$\sum$",
        "“": r"\textquotedblleft{}",
        "”": r"\textquotedblright{}",
    }
)
_LISTING_SIZE = 9  # points
_LETTERS_IN_A_LINE = 88  # at that size; a wider listing is set smaller
_MEASURED = 6  # cells of each column
_SPANS = {"plain": "%s", "subscript": r"\textsubscript{%s}", "superscript": r"\textsuperscript{%s}"}
_PARAGRAPHS = {
    "body": "%s",
    "heading": r"\heading{%s}",
    "formula": r"{\leftskip=5mm %s\par}\nopagebreak",
    "note": r"{\footnotesize\color{black!70}%s\par}",
}
_PREAMBLE = r"""\documentclass[10pt,a4paper]{article}
\usepackage[margin=MARGINmm,headsep=3mm]{geometry}
\usepackage{iftex,array,booktabs,longtable,graphicx}
\usepackage[table]{xcolor}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi
\pagestyle{myheadings}
\raggedright
\frenchspacing
\setlength\parskip{2mm}
\setlength\LTleft{0pt}
\setlength\LTright{0pt}
\setlength\LTpre{1mm}
\setlength\LTpost{1mm}
\renewcommand\arraystretch{1.15}
\newsavebox\measured
\newlength\boxwidth
\newcommand\parttitle[2]{\thispagestyle{empty}\markright{\upshape\footnotesize #1\quad #2}%
  {\Large\bfseries #1}\hfill #2\par\vspace{1.5mm}\hrule height .8pt\vspace{1mm}}
% A heading starts a new page if little would fit under it.
\newcommand\heading[1]{\par\ifinner\else\penalty0\ifdim\dimexpr\pagegoal-\pagetotal<45mm\newpage\fi\fi
  \vspace{2mm}{\large\bfseries #1}\par\nopagebreak}
% A column's title, as wide as its longest cells, so that a long table needs only one run of LaTeX.
\newcommand\column[2]{\rlap{\textbf{#1}}\hphantom{\vbox{\hbox{\textbf{#1}}#2}}}
\newcommand\blank[1]{#1~{\color{black!50}\hrulefill}}
% A table, made smaller if it is wider than the page.
\newcommand\grid[2]{\sbox\measured{\begin{tabular}[t]{@{}l@{}}#1\\#2\end{tabular}}%
  \ifdim\wd\measured>\linewidth\resizebox{\linewidth}{!}{\usebox\measured}\else\usebox\measured\fi}
% Boxes to write in: their number, greatest width and height, and the labels of their rows.
\newcommand\boxes[4]{\settowidth\boxwidth{\bfseries\begin{tabular}{l}#4\end{tabular}}%
  \setlength\boxwidth{\dimexpr(\linewidth-\boxwidth)/#1-1pt\relax}%
  \ifdim\boxwidth>#2\setlength\boxwidth{#2}\fi
  \def\room{\rule[\dimexpr.7ex-#3/2\relax]{0pt}{#3}\hspace*{\dimexpr\boxwidth-2\tabcolsep\relax}}}
% A sheet, made smaller if it is longer than the page.
\newsavebox\sheetbox
\newenvironment{sheet}
  {\begin{lrbox}{\sheetbox}\begin{minipage}[b]{\linewidth}\raggedright\setlength\parskip{2mm}}
  {\end{minipage}\end{lrbox}%
  \ifdim\ht\sheetbox>.99\textheight\resizebox*{!}{.99\textheight}{\usebox\sheetbox}\else\usebox\sheetbox\fi}
""".replace("MARGIN", str(MARGIN))


def latex(document: Document) -> str:
    """For any engine if its words are in the Latin alphabet, and otherwise for XeLaTeX."""
    writer = _Writer()
    body = "\n\\clearpage\n".join(map(writer.part, document.parts))
    scripts = writer.scripts
    return (
        f"{scripts.first_line()}{_PREAMBLE}{scripts.fonts()}\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )


class _Writer:
    """Notes which scripts it meets."""

    def __init__(self) -> None:
        self.scripts = Scripts()

    def part(self, part: Part) -> str:
        title = rf"\parttitle{{{latex_escaped(part.title)}}}{{{latex_escaped(part.corner)}}}"
        content = "\n\n".join([title, *map(self._block, part.blocks)])
        if part.is_one_page:
            return f"\\begin{{sheet}}\n{content}\n\\end{{sheet}}"
        return content

    def _inline(self, text: Text) -> str:
        pieces = []
        for span in text:
            if span.style == "name":
                pieces.append(self.scripts.written(span.characters))
            else:
                escaped = latex_escaped(span.characters).translate(_SIGNS).replace("  ", r"\quad{}")
                pieces.append(_SPANS[span.style] % escaped)
        return "".join(pieces)

    def _block(self, block: Block) -> str:
        if isinstance(block, Paragraph):
            return _PARAGRAPHS[block.role] % self._inline(block.text)
        if isinstance(block, Blanks):
            blanks = r"\quad".join(rf"\blank{{{self._inline(prompt)}}}" for prompt in block.prompts)
            return rf"\vspace{{4mm}}\makebox[\linewidth]{{{blanks}}}"
        if isinstance(block, Listing):
            return self._listing(block)
        grids = "\\hspace{8mm}%\n".join(map(self._grid, block.grids))
        return f"{{\\lineskip=3mm\\leavevmode\n{grids}\\par}}"

    def _bold(self, cells: Iterable[Text]) -> list[str]:
        return [rf"\textbf{{{self._inline(cell)}}}" for cell in cells]

    def _listing(self, listing: Listing) -> str:
        groups = [
            " \\\\*\n".join(" & ".join(map(self._inline, row)) for row in group) + " \\\\\n"
            for group in listing.groups
        ]
        columns = r"@{\extracolsep{\fill}}" + "l" * len(listing.header) + "@{}"
        rows = [row for group in listing.groups for row in group]
        letters = sum(max(map(length, column)) for column in zip(listing.header, *rows, strict=True))
        size = _LISTING_SIZE * min(1, _LETTERS_IN_A_LINE / letters)
        return (
            f"{{\\fontsize{{{size:.1f}}}{{{1.2 * size:.1f}}}\\selectfont"
            f"\\begin{{longtable}}{{{columns}}}\n\\toprule\n"
            + " & ".join(map(self._column, listing.header, zip(*rows, strict=True)))
            + " \\\\\n\\midrule\n\\endhead\n"
            + "\\addlinespace[1.2mm]\n".join(groups)
            + "\\bottomrule\n\\end{longtable}}"
        )

    def _column(self, title: Text, cells: Iterable[Text]) -> str:
        longest = sorted(dict.fromkeys(cells), key=length, reverse=True)[:_MEASURED]
        stacked = "".join(rf"\hbox{{{self._inline(cell)}}}" for cell in longest)
        return rf"\column{{{self._inline(title)}}}{{{stacked}}}"

    def _grid(self, grid: Grid) -> str:
        corner, *columns = grid.header
        header = [rf"{{\footnotesize {self._inline(corner)}}}", *self._bold(columns)]
        labels = self._bold(label for label, *_ in grid.rows)
        caption = self._inline(grid.caption)
        if grid.box:
            return _boxes(caption, header, labels, grid.box)
        lines = [rf"\begin{{tabular}}{{l{'c' * len(columns)}}}\toprule", " & ".join(header) + r" \\ \midrule"]
        for row, (_, *cells) in enumerate(grid.rows):
            written = [labels[row], *map(self._inline, cells)]
            for column, cell in enumerate(written):
                if (row, column) in grid.marked:
                    written[column] = rf"\cellcolor{{black!12}}\textbf{{{cell}}}"
            lines.append(" & ".join(written) + r" \\")
        table = "\n".join([*lines, r"\bottomrule\end{tabular}"])
        return f"\\grid{{{caption}}}{{{table}}}"


def _boxes(caption: str, header: list[str], labels: list[str], box: tuple[int, int]) -> str:
    width, height = box
    count = len(header) - 1
    rule = rf" \\ \cline{{2-{count + 1}}}"
    lines = [
        rf"\begin{{tabular}}{{l|*{{{count}}}{{c|}}}}",
        " & ".join(rf"\multicolumn{{1}}{{c}}{{{cell}}}" for cell in header) + rule,
        *(" & ".join([label, *[r"\room"] * count]) + rule for label in labels),
        r"\end{tabular}",
    ]
    stacked = r"\\".join([header[0], *labels])
    table = "\n".join(lines)
    return f"{{\\boxes{{{count}}}{{{width}mm}}{{{height}mm}}{{{stacked}}}%\n\\grid{{{caption}}}{{{table}}}}}"
