"""Users' words in LaTeX. Its own font has only the Latin alphabet, so each other script gets a font."""

import unicodedata
from collections import defaultdict
from itertools import groupby

from hmmstudio.core.storage.export.tables import latex_escaped

# The letters beyond ASCII that pdfLaTeX sets with no help: Latin-1, and most of Latin Extended-A.
_BUILT_IN = set(map(chr, range(0xA0, 0x17F))) - set("ĦħĸĿŀŉŦŧ") | set("–—‘’“”„…€")
# Scripts whose letters join or change places, which a font does only when it is told the script.
_SHAPED = (
    "Arabic Bengali Devanagari Gujarati Gurmukhi Hebrew Kannada Khmer Lao Malayalam Myanmar Oriya Sinhala "
    "Syriac Tamil Telugu Thaana Thai Tibetan"
).split()
_EAST_ASIAN = "Cjk Hiragana Katakana Hangul Ideographic Fullwidth".split()
_EAST_ASIAN_FONTS = ["Noto Serif CJK SC", "Noto Sans CJK SC", "Microsoft YaHei", "Malgun Gothic"]
_WIDE_FONTS = ["Noto Serif", "DejaVu Sans", "FreeSerif", "Nirmala UI", "Arial Unicode MS", "Arial"]
_LAST_FONTS = ["Droid Sans Fallback", "Segoe UI Symbol", "Symbola"]
_CHOOSING = r"""\RequireXeTeX
\tracinglostchars=3 % a letter that no font has is an error, and never a gap
% Each script takes the first of its fonts that is installed and has its letters. Add your own at the front.
\makeatletter
\newif\if@suits
\newcommand\choosefont[4]{\let#1\relax
  \@for\@family:=#4\do{\ifx#1\relax\IfFontExistsTF{\@family}{{\fontspec{\@family}\@suitstrue
    \@for\@letter:=#3\do{\iffontchar\font\@letter\else\@suitsfalse\fi}%
    \if@suits\xdef#1{\noexpand\fontspec{\@family}[#2]}\fi}}{}\fi}}
\makeatother
"""


def _script_of(letter: str) -> str:
    """The first word of its Unicode name, which for a letter is its script."""
    first_word = unicodedata.name(letter, "other").replace("-", " ").split()[0].capitalize()
    if first_word in _EAST_ASIAN:
        return "Cjk"
    if first_word.isalpha():
        return first_word
    return "Other"


def _is_built_in(letter: str) -> bool:
    return letter.isascii() or letter in _BUILT_IN


class Scripts:
    """The scripts of the words that were written so far."""

    def __init__(self) -> None:
        self._letters: dict[str, set[str]] = defaultdict(set)

    def written(self, word: str) -> str:
        """LaTeX that prints as this word. Marks and joiners stay in the font of the letter before them."""
        scripts: list[str] = []
        for letter in word:
            if scripts and unicodedata.category(letter) in ("Mn", "Mc", "Cf"):
                scripts[-1] = scripts[-1] or _script_of(letter)
                scripts.append(scripts[-1])
            elif _is_built_in(letter):
                scripts.append("")
            else:
                scripts.append(_script_of(letter))
        pieces = []
        start = 0
        for script, run in groupby(scripts):
            letters = word[start : start + len(list(run))]
            start += len(letters)
            pieces.append(self._in_script(letters, script))
        return "".join(pieces)

    def _in_script(self, letters: str, script: str) -> str:
        escaped = latex_escaped(letters)
        if not script:
            return escaped
        self._letters[script].update(each for each in letters if unicodedata.category(each) != "Cf")
        return rf"{{\in{script} {escaped}}}"

    def first_line(self) -> str:
        """Tells editors which engine to run."""
        if self._letters:
            return "% !TEX program = xelatex\n"
        return ""

    def fonts(self) -> str:
        """The end of the preamble."""
        if not self._letters:
            return ""
        lines = []
        for script, letters in self._letters.items():
            fonts = [f"Noto Serif {script}", f"Noto Sans {script}", *_WIDE_FONTS, *_LAST_FONTS]
            if script == "Cjk":
                fonts[:2] = _EAST_ASIAN_FONTS
            features = "Scale=0.9"
            if script in _SHAPED:
                features += f",Script={script}"
            codes = ",".join(str(ord(letter)) for letter in sorted(letters))
            lines.append(f"\\choosefont\\in{script}{{{features}}}{{{codes}}}{{{','.join(fonts)}}}\n")
        return _CHOOSING + "".join(lines)
