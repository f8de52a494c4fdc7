"""A typed sentence, in which `race/NN` pins a word to one of the model's tags."""

from typing import NamedTuple

from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.models.tagger import Tagger


class Sentence(NamedTuple):
    """Words, and tags for some of their positions."""

    words: list[str]
    pins: dict[int, str]


class _PinnedWord(NamedTuple):
    word: str
    tag: str
    punctuation: str  # typed straight after the tag


def written(words: list[str], pins: dict[int, str]) -> str:
    """The text that `read_sentence` reads as these words and pins."""
    tokens = list(words)
    for t, word in enumerate(words):
        if t in pins:
            tokens[t] = f"{word}/{pins[t]}"
    return " ".join(tokens)


def read_sentence(
    model: Tagger, text: str, tokenised: bool = False, known: list[str] | None = None
) -> Sentence:
    """While the text still spells the `known` tokens, it keeps them, whatever the tokeniser would do."""
    if known and (sentence := _as_written(model, text, known)):
        return sentence
    words: list[str] = []
    pins: dict[int, str] = {}
    unpinned: list[str] = []  # since the last pin
    for chunk in split_on_spaces(text):
        pinned = _pinned_word(model, chunk)
        if pinned is None:
            unpinned.append(chunk)
            continue
        # A word after the text keeps the tokeniser from taking an abbreviation for the end of the sentence.
        words += _tokens(model, [*unpinned, "x"], tokenised)[:-1]
        pins[len(words)] = pinned.tag
        words.append(pinned.word)
        unpinned = []
        if pinned.punctuation:
            unpinned.append(pinned.punctuation)
    return Sentence(words + _tokens(model, unpinned, tokenised), pins)


def suits(model: Tagger, text: str) -> bool:
    """Whether the model knows most of the text's words."""
    words = read_sentence(model, text).words
    return 2 * sum(word in model.vocabulary.index for word in words) > len(words)


def _tokens(model: Tagger, chunks: list[str], tokenised: bool) -> list[str]:
    if tokenised:
        return chunks
    return model.tokenise(" ".join(chunks))


def _as_written(model: Tagger, text: str, words: list[str]) -> Sentence | None:
    """None unless the text is exactly these words, some perhaps with pins."""
    rest = text + " "
    pins = {}
    for t, word in enumerate(words):
        if not rest.startswith(word):
            return None
        pin, space, rest = rest.removeprefix(word).partition(" ")
        if not space:
            return None
        if pin.startswith("/") and pin[1:] in model.tag_index:
            pins[t] = pin[1:]
        elif pin:
            return None
    if rest.strip():
        return None
    return Sentence(words, pins)


def _pinned_word(model: Tagger, chunk: str) -> _PinnedWord | None:
    """A tag in lower case may be typed in capitals."""
    word, _, rest = chunk.rpartition("/")
    if not word or chunk in model.vocabulary.index:
        return None
    for tag in (rest, rest.rstrip(".,;:!?")):
        punctuation = rest.removeprefix(tag)
        if tag in model.tag_index:
            return _PinnedWord(word, tag, punctuation)
        if tag.isupper() and tag.lower() in model.tag_index:
            return _PinnedWord(word, tag.lower(), punctuation)
    return None
