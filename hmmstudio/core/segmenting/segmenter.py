"""What every segmenter does. Each model has one, as `model.segmenter`.

    cut = model.segmenter.segment("Er ist im Haus. Sie nicht.")
    cut.tokens(0)                   the first sentence: Token(start=7, stop=9, words=("in", "dem")), ...
    model.predict(cut.corpus)       a tag for each word

    for place in model.segmenter.cuts(text, one_sentence=True):         for a short text
        place.position, place.kind, place.probability, place.explain()
    model.segmenter.segment(text, one_sentence=True, pins={8: CutKind.NONE})

Memory grows with the text, so hand a long one over in parts.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from hmmstudio.core.errors import StudioError
from hmmstudio.core.segmenting.cuts import Cut, CutKind, Pins
from hmmstudio.core.segmenting.passages import Passages, find_passages, one_passage
from hmmstudio.core.segmenting.segmentation import Segmentation


@dataclass(frozen=True)
class Request:
    """A text to be cut, with all that is settled beforehand."""

    text: str
    passages: Passages
    one_sentence: bool
    pins: Pins

    @classmethod
    def of(cls, text: str, one_sentence: bool, wrapped: bool | None, pins: Pins | None) -> "Request":
        """From the arguments of `Segmenter.segment`."""
        checked = {position: _checked(text, position, kind) for position, kind in (pins or {}).items()}
        if one_sentence:
            within = {position: min(kind, CutKind.TOKEN) for position, kind in checked.items()}
            return cls(text, one_passage(), True, within)
        return cls(text, find_passages(text, wrapped), False, checked)


def _checked(text: str, position: int, kind: CutKind) -> CutKind:
    if not 0 < position < len(text.rstrip()) or text[position - 1].isspace():
        raise StudioError(f"The text cannot be cut after character {position}.")
    if kind == CutKind.SPLIT and text[position].isspace():
        return CutKind.TOKEN  # a token of several words holds no space
    return CutKind(kind)


class Segmenter(ABC):
    """Cuts running text into sentences and tokens, and tokens into words."""

    is_learned = False

    def segment(
        self, text: str, *, one_sentence: bool = False, wrapped: bool | None = None, pins: Pins | None = None
    ) -> Segmentation:
        """A blank line ends a paragraph. In `wrapped` text any other line break is a space; otherwise it ends a
        sentence; None judges by the text. `pins` fixes some cuts, and the rest are made around them.
        """
        return self._segment(Request.of(text, one_sentence, wrapped, pins))

    def cuts(
        self, text: str, *, one_sentence: bool = False, wrapped: bool | None = None, pins: Pins | None = None
    ) -> list[Cut]:
        """In order, every place that `segment` weighs with the same arguments. The end of the text is not one."""
        return self._cuts(Request.of(text, one_sentence, wrapped, pins))

    def words(self, text: str) -> list[str]:
        """The words of a text that is taken as one sentence."""
        return self.segment(text, one_sentence=True).words.values()

    @abstractmethod
    def _segment(self, request: Request) -> Segmentation: ...

    @abstractmethod
    def _cuts(self, request: Request) -> list[Cut]: ...
