"""One step of a path, as a model is asked to explain it."""

from typing import NamedTuple

from hmmstudio.core.corpus.corpus import Corpus


class PathStep(NamedTuple):
    """The step into position t of a sentence of T words. Step T goes into the end."""

    text: Corpus  # the one sentence
    t: int
    history: int  # the tag at t − 2; beyond the sentence, a tag is the boundary
    previous: int  # the tag at t − 1
    tag: int
    transition: float  # this and the next two are the lattice's log scores
    node: float
    edge: float
    rival: int | None = None  # the tag to set this one against, if the user has asked about one

    @property
    def is_end(self) -> bool:
        """Whether it goes into the end, which has no word."""
        return self.t == self.text.tokens

    @property
    def word(self) -> str:
        """The word at t."""
        return self.text.words.values(self.t, self.t + 1)[0]

    @property
    def previous_word(self) -> str:
        """The word at t − 1."""
        return self.text.words.values(self.t - 1, self.t)[0]

    @property
    def score(self) -> float:
        """The log of the whole step."""
        return self.transition + self.node + self.edge
