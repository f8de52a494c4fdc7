"""A worksheet and its key, from a model and a sentence or from a small corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.document import Blanks, Block, Document, Paragraph, Part, name, text
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.worksheets import counting, em_sheets, small_corpora, trellis_sheets
from hmmstudio.core.explain.worksheets.counting import Counting
from hmmstudio.core.explain.worksheets.fitting import MOST_TAGS, MOST_WORDS, fits
from hmmstudio.core.explain.worksheets.posing import likeliest_tags, pose
from hmmstudio.core.explain.worksheets.problem import Problem
from hmmstudio.core.explain.worksheets.variants import variants_of
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.notation import plural

TITLES = {
    "viterbi": "The Viterbi algorithm",
    "forward": "The forward algorithm",
    "backward": "The backward algorithm",
    "counting": "Counting A and B",
    "em": "One step of Baum-Welch",
}
MOST_VARIANTS = 1000
_MOST_COUNTED_TOKENS = 80
_GREATEST_LOG = 228  # of 1e99

Exercise = Problem | Counting


@dataclass(frozen=True)
class Assignment:
    """What to set."""

    view: str = "viterbi"  # one of TITLES
    variants: int = 0  # with none, the exercise has the model's own numbers
    seed: int = 0
    top_tags: int | None = None  # keeps only this many: those that are likeliest in the sentence
    credit: str = ""  # whose numbers they are, unless they are variants


class Homework(NamedTuple):
    """Each document has a part for each exercise, in the same order."""

    sheet: Document
    key: Document
    exercises: Sequence[Exercise]


class Size(NamedTuple):
    """The first words of a sentence, with its likeliest tags or with all."""

    words: int
    top_tags: int | None


class TooLargeError(StudioError):
    """The sheet would not fit on a page. One of `size` would, unless that is None."""

    def __init__(self, message: str, size: Size | None = None) -> None:
        super().__init__(message)
        self.size = size


def set_homework(source: Tagger | Corpus, words: list[str], assignment: Assignment) -> Homework:
    """Only counting takes a corpus, and only counting needs no words."""
    return written_up(_exercises(source, words, assignment), assignment)


def written_up(exercises: Sequence[Exercise], assignment: Assignment) -> Homework:
    """The pages of these exercises."""
    credit: list[Block] = []
    if assignment.credit and not assignment.variants:
        credit.append(Paragraph(text("Source of the example: ", name(assignment.credit)), "note"))

    title = TITLES[assignment.view]
    sheets = []
    keys = []
    for n, exercise in enumerate(exercises, 1):
        progress.report("Working out the key", n / len(exercises))
        corner = ""
        if assignment.variants:
            corner = f"Variant {n}"
        blocks = [Blanks([text("Name"), text("Date")]), *_sheet(exercise, assignment.view), *credit]
        sheets.append(Part(title, corner, blocks, is_one_page=True))
        keys.append(Part(f"{title}: key", corner, _key(exercise, assignment.view)))
    return Homework(Document(title, sheets), Document(f"{title}: key", keys), exercises)


def _exercises(source: Tagger | Corpus, words: list[str], assignment: Assignment) -> Sequence[Exercise]:
    if assignment.view == "counting":
        return _countings(source, words, assignment)
    if isinstance(source, Corpus):
        raise StudioError("This exercise needs a model. Only counting starts from a corpus.")
    return _problems(source, words, assignment)


def _sheet(exercise: Exercise, view: str) -> list[Block]:
    if isinstance(exercise, Counting):
        return counting.sheet(exercise)
    if view == "em":
        return em_sheets.sheet(exercise)
    return trellis_sheets.sheet(exercise, view)


def _key(exercise: Exercise, view: str) -> list[Block]:
    if isinstance(exercise, Counting):
        return counting.key(exercise)
    if view == "em":
        return em_sheets.key(exercise)
    return trellis_sheets.key(exercise, view)


def _problems(model: Tagger, words: list[str], assignment: Assignment) -> list[Problem]:
    if assignment.view == "em" and not model.is_learnable:
        raise StudioError(f"Baum-Welch re-estimates a bigram or arc HMM, and this model is a {model.kind}.")
    problem = None
    if len(words) <= MOST_WORDS:
        decoding = model.decode(words)
        if decoding.dead_end:
            raise StudioError(decoding.dead_end)
        if abs(decoding.trellis.best_score) > _GREATEST_LOG:
            raise StudioError(
                "This sentence's scores are beyond what a calculator can hold. Choose fewer words."
            )
        problem = _posed(decoding, assignment.view, assignment.top_tags)
    if problem is None:
        raise _too_large(words, _largest_size(model, words, assignment))
    if assignment.variants:
        return variants_of(problem, assignment.variants, assignment.seed)
    return [problem]


def _posed(decoding: Decoding, view: str, top_tags: int | None) -> Problem | None:
    """None if its sheet does not fit on a page."""
    tags = likeliest_tags(decoding)
    needed = len(set(decoding.tags or ()))
    if top_tags is not None and top_tags < needed:
        raise StudioError(f"The best path alone has {needed} different tags, so keep at least {needed}.")
    if len(tags[:top_tags]) > MOST_TAGS:
        return None
    problem = pose(decoding, tags[:top_tags])
    if len(problem.states) > 2 * MOST_TAGS or not fits(_sheet(problem, view)):
        return None
    if not decoding.model.is_probability(decoding.words):
        return replace(problem, wording=problem.wording._replace(score="score"))
    return problem


def _too_large(words: list[str], size: Size | None) -> TooLargeError:
    refusal = f"A sheet for {plural(len(words), 'word')} and their tags does not fit on a page."
    if size is None:
        return TooLargeError(f"{refusal} Three or four short words with as many tags would.")
    advice = "It would"
    if size.words < len(words):
        advice = f"The first {plural(size.words, 'word')} would"
    if size.top_tags is not None:
        advice += f", with only the {plural(size.top_tags, 'likeliest tag')}"
    return TooLargeError(f"{refusal} {advice}.", size)


def _largest_size(model: Tagger, words: list[str], assignment: Assignment) -> Size | None:
    """As many words as fit, and then as many tags."""
    for length in range(min(len(words), MOST_WORDS), 0, -1):
        decoding = model.decode(words[:length])
        if decoding.tags is None:
            continue
        if _posed(decoding, assignment.view, None):
            return Size(length, None)
        most = min(MOST_TAGS, assignment.top_tags or MOST_TAGS)
        for count in range(most, max(len(set(decoding.tags)), 2) - 1, -1):
            if _posed(decoding, assignment.view, count):
                return Size(length, count)
    return None


def _countings(source: Tagger | Corpus, words: list[str], assignment: Assignment) -> list[Counting]:
    has_end = True
    if isinstance(source, Corpus):
        source = small_corpora.fully_tagged(source)
    else:
        has_end = source.has_end
    if assignment.variants:
        return small_corpora.small_corpora(source, has_end, assignment.variants, assignment.seed)

    if exercise := _counted(source, words, assignment.top_tags):
        return [exercise]
    for length in range(min(len(words), MOST_WORDS), 0, -1):
        for top_tags in (None, small_corpora.MOST_TAGS, small_corpora.MOST_TAGS - 1):
            if _counted(source, words[:length], top_tags):
                raise _too_large(words, Size(length, top_tags))
    raise TooLargeError(
        f"These counts do not fit on a page. About {small_corpora.MOST_WORDS} different words with "
        f"{small_corpora.MOST_TAGS} tags would. Or ask for variants: each has a few short sentences of its own."
    )


def _counted(source: Tagger | Corpus, words: list[str], top_tags: int | None) -> Counting | None:
    """None if its sheet does not fit on a page."""
    exercise = None
    if isinstance(source, Corpus):
        if source.tokens <= _MOST_COUNTED_TOKENS:
            exercise = Counting.of_sentences(source.tagged_sentences(), has_end=True)
    else:
        counting.require_counts(source)
        if len(set(words or source.vocabulary.words)) <= _MOST_COUNTED_TOKENS:
            exercise = Counting.of_model(source, words or list(source.vocabulary.words), top_tags)
    if exercise is None or not fits(counting.sheet(exercise)):
        return None
    return exercise
