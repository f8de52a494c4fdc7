"""Brings a model's tags and the gold tags into one tag set, when either has had tags merged or renamed."""

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.tagmap import TagMap, mapped
from hmmstudio.core.models.tagger import Tagger


def _shared_start(first: TagMap, second: TagMap) -> int:
    """How many edits the two have in common before they part."""
    for place, (ours, theirs) in enumerate(zip(first, second, strict=False)):
        if ours != theirs:
            return place
    return min(len(first), len(second))


def with_edits(corpus: Corpus, edits: TagMap) -> Corpus:
    """The corpus with those of the edits that it does not have yet."""
    shared = _shared_start(edits, corpus.tag_map)
    done = corpus.tag_map[shared:]
    return corpus.edited(*(edit for edit in edits[shared:] if edit not in done))


def gold_for(model: Tagger, corpus: Corpus) -> Corpus:
    """The corpus with the model's tag edits, so that it makes no distinction that the model gave up."""
    return with_edits(corpus, model.origin.tag_map)


def later_edits(model: Tagger, gold: Corpus) -> TagMap:
    """The gold's edits from where its history parts from the model's."""
    return gold.tag_map[_shared_start(model.origin.tag_map, gold.tag_map) :]


def tags_as_in(model: Tagger, gold: Corpus) -> tuple[str, ...]:
    """What each of the model's tags is called in `gold`, which comes from `gold_for`."""
    return tuple(mapped(model.tags, later_edits(model, gold)))


def edit_conflict(model: Tagger, gold: Corpus) -> str:
    """Why the model's tags have no names in `gold`, which comes from `gold_for`; "" if they have.

    A tag must end up the same whether or not it first goes through the model's own edits.
    """
    later = later_edits(model, gold)
    own = model.origin.tag_map[len(gold.tag_map) - len(later) :]
    for tag in dict.fromkeys(tag for edit in (*own, *later) for tag in edit.renames):
        if mapped([tag], later) != mapped([tag], (*own, *later)):
            return (
                f"The tag {tag} was merged or renamed in one way for the model and in another in {gold.name}. "
                "Undo that edit, or train the model again."
            )
    return ""
