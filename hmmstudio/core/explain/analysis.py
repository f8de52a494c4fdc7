"""Other paths through a decoded sentence: the k best, greedy, posterior, and the user's own."""

import heapq
import math
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.explain.cells import path_terms
from hmmstudio.core.lattice.trellis import Trellis, ties_with
from hmmstudio.core.models.explanation import Explanation, Term, Working
from hmmstudio.core.models.tagger import Decoding, Tagger


class Sentence(NamedTuple):
    words: list[str]
    pins: dict[int, str]


def written(words: list[str], pins: dict[int, str]) -> str:
    return " ".join(f"{word}/{pins[t]}" if t in pins else word for t, word in enumerate(words))


def _as_written(model: Tagger, text: str, words: list[str]) -> Sentence | None:
    rest, pins = text + " ", dict[int, str]()
    for t, word in enumerate(words):
        tag, space, following = rest.removeprefix(word).partition(" ")
        if (
            not rest.startswith(word)
            or not space
            or (tag and (tag[0] != "/" or tag[1:] not in model.tag_index))
        ):
            return None
        rest, pins = following, pins | ({t: tag[1:]} if tag else {})
    return None if rest.strip() else Sentence(words, pins)


def read_sentence(
    model: Tagger, text: str, tokenised: bool = False, known: list[str] | None = None
) -> Sentence:
    """Typed text, in which `race/NN` pins a word to one of the model's tags.

    While the text still spells the `known` tokens, it keeps them, whatever the tokeniser would do.
    """
    if known and (sentence := _as_written(model, text, known)):
        return sentence
    words: list[str] = []
    pins: dict[int, str] = {}
    plain: list[str] = []

    def flush(more_follows: bool) -> None:
        # A word after the text keeps the tokeniser from taking an abbreviation for the end of the sentence.
        words.extend(
            plain
            if tokenised
            else model.tokenise(" ".join(plain + ["x"] * more_follows))[: -more_follows or None]
        )
        plain.clear()

    for chunk in split_on_spaces(text):
        if (pin := _pin_in(model, chunk)) is None:
            plain.append(chunk)
            continue
        flush(more_follows=True)
        pins[len(words)] = pin[1]
        words.append(pin[0])
        plain.extend(filter(None, [pin[2]]))
    flush(more_follows=False)
    return Sentence(words, pins)


def _pin_in(model: Tagger, chunk: str) -> tuple[str, str, str] | None:
    """The word, its tag, and any punctuation typed straight after."""
    word, _, rest = chunk.rpartition("/")
    if not word or chunk in model.vocabulary.index:
        return None
    for tag in (rest, rest.rstrip(".,;:!?")):
        spellings = [tag] if tag in model.tag_index else [tag.lower()] if tag.isupper() else []
        if spellings and spellings[0] in model.tag_index:
            return word, spellings[0], rest[len(tag) :]
    return None


@dataclass(frozen=True)
class Path:
    ids: Ints
    tags: list[str]
    score: float  # log
    share: float  # of the probability of all paths

    @classmethod
    def of(cls, decoding: Decoding, ids: Ints, score: float | None = None) -> "Path":
        trellis = decoding.unpinned.trellis
        score = float(trellis.path_factors(ids).sum()) if score is None else score
        share = math.exp(score - trellis.total) if score > -math.inf else 0.0
        return cls(ids, [decoding.model.tags[tag] for tag in ids.tolist()], score, min(share, 1.0))


def best_paths(decoding: Decoding, k: int) -> list[Path]:
    """Lawler's method: each next path leaves a better one at one point, and is the best way back from there."""
    trellis, length = decoding.trellis, len(decoding.words)
    if decoding.path is None or k == 1:
        return [] if decoding.path is None else [Path.of(decoding, decoding.path, trellis.best_score)]
    order = count()
    # Entries: the negated score, a tie-breaker, and the candidates chosen so far, from the end backwards.
    waiting: list[tuple[float, int, list[int], int, list[int]]] = [(-trellis.best_score, 0, [0], 1, [])]
    found: list[Path] = []
    while waiting and len(found) < k:
        negated, _, parent, kept, turn = heapq.heappop(waiting)
        chosen = parent[:kept] + turn
        while len(chosen) <= length:
            scores = _ways_back(trellis, chosen)
            ranked = np.argsort(-scores, kind="stable")[: k - len(found)].tolist()
            for other in ranked[1:]:
                if scores[other] > -np.inf:
                    loss = float(scores[ranked[0]] - scores[other])
                    heapq.heappush(waiting, (negated + loss, next(order) + 1, chosen, len(chosen), [other]))
            chosen.append(ranked[0])
        ids = np.array([trellis.candidates(t)[j] for t, j in enumerate(reversed(chosen[1:]))])
        found.append(Path.of(decoding, ids, -negated))
    return found


def _ways_back(trellis: Trellis, chosen: list[int]) -> Floats:
    """The best score through each candidate of the position before those chosen, up to a constant."""
    t = len(trellis) - len(chosen)
    earlier = np.arange(len(trellis.candidates(t)))
    if not trellis.is_second_order:
        return trellis.cells("viterbi", t)[0] + sum(trellis.factors(t + 1, 0, earlier, chosen[-1]))
    scores = trellis.cells("viterbi", t + 1)[:, chosen[-1]]
    return (
        scores
        if len(chosen) == 1
        else scores + trellis.factors(t + 2, earlier, chosen[-1], chosen[-2]).transition
    )


def tied_position(decoding: Decoding) -> int | None:
    """The last word at which another path, exactly as good as the best, has another tag."""
    if decoding.path is None:
        return None
    trellis, chosen = decoding.trellis, [0]
    for t in range(len(trellis) - 1, -1, -1):
        if (
            len(trellis.candidates(t)) > 1
            and ties_with(scores := _ways_back(trellis, chosen), float(scores.max())).sum() > 1
        ):
            return t
        chosen.append(trellis.index_of(t, int(decoding.path[t])) or 0)
    return None


def greedy_path(decoding: Decoding) -> Path | None:
    """Left to right, the best next tag given those already chosen. None if it walks into a dead end."""
    trellis, chosen = decoding.trellis, [0, 0]
    for t in range(len(trellis)):
        scores = np.sum(
            trellis.factors(t, chosen[-2], chosen[-1], np.arange(len(trellis.candidates(t)))), axis=0
        )
        if not np.isfinite(scores).any():
            return None
        chosen.append(int(scores.argmax()))
    return Path.of(decoding, np.array([trellis.candidates(t)[j] for t, j in enumerate(chosen[2:])]))


def posterior_path(decoding: Decoding) -> Path | None:
    """Each word's likeliest tag. Together they can make an impossible path."""
    if decoding.path is None:
        return None
    trellis = decoding.trellis
    return Path.of(
        decoding,
        np.array(
            [trellis.candidates(t)[trellis.column("posterior", t).argmax()] for t in range(len(trellis))]
        ),
    )


def compare_paths(decoding: Decoding, ours: Ints, theirs: Ints, names: tuple[str, str]) -> Explanation:
    """Factor by factor, leaving out the factors that both paths share."""
    our_name, their_name = names
    our_steps = path_terms(decoding, ours)
    their_steps = path_terms(decoding, theirs)
    our_terms = _unshared(our_steps, their_steps)
    their_terms = _unshared(their_steps, our_steps)
    our_product = Term.log(our_name, sum(term.value for term in our_terms))
    their_product = Term.log(their_name, sum(term.value for term in their_terms))
    products = (
        Working("product", our_terms, our_product, f"Only in {our_name}"),
        Working("product", their_terms, their_product, f"Only in {their_name}"),
    )
    if their_product.value == -math.inf:  # a ratio of 0 says more than one of infinity
        result = Term.log(f"{their_name} / {our_name}", -math.inf)
    else:
        result = Term.log(f"{our_name} / {their_name}", our_product.value - their_product.value)
    if not our_terms and not their_terms:
        return Explanation(result, notes=("The two paths are the same.",))
    for term in (*our_terms, *their_terms):
        if term.value == -math.inf:
            return Explanation(result, workings=products, notes=(f"Impossible, because {term.label} = 0.",))
    quotient = Working("ratio", (our_product, their_product), result)
    return Explanation(result, "the factors that both paths share cancel out", (*products, quotient))


def _unshared(steps: list[list[Term]], other_steps: list[list[Term]]) -> tuple[Term, ...]:
    """The factors of one path that the other does not have at the same position."""
    terms: list[Term] = []
    for step, other_step in zip(steps, other_steps, strict=True):
        shared = {term.factor for term in other_step}
        terms.extend(term for term in step if term.factor not in shared)
    return tuple(terms)
