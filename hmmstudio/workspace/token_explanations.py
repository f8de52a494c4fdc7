"""Why a model tags one token of a corpus as it does."""

from dataclasses import replace
from functools import partial

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.cells import explain_cell, path_terms
from hmmstudio.core.explanation import Explanation, Term, Working
from hmmstudio.core.models.tagger import Decoding, Tagger

_REACH = 40  # tokens to each side; what lies further away hardly matters
_LISTED_TAGS = 5


def explain_token(model: Tagger, corpus: Corpus, position: int) -> Explanation:
    """The likeliest tags, each with a link to its working. The neighbours' labels are taken as given."""
    sentence = int(corpus.sentence_of(np.array(position)))
    start = max(int(corpus.offsets[sentence]), position - _REACH)
    stop = min(int(corpus.offsets[sentence + 1]), position + _REACH)
    t = position - start
    pins = {}
    if corpus.is_tagged:
        given = enumerate(corpus.tags.values(start, stop))
        pins = {place: tag for place, tag in given if place != t and tag in model.tag_index}
    words = corpus.words.values(start, stop)
    decoding = model.decode(words, pins)
    if decoding.path is None:
        decoding = model.decode(words)
    if decoding.path is None:
        raise StudioError(str(decoding.dead_end))

    posteriors = decoding.posteriors[t]
    likeliest = [tag for tag in np.argsort(-posteriors)[:_LISTED_TAGS].tolist() if posteriors[tag] > 0]
    terms = [
        Term(
            model.tags[tag],
            float(posteriors[tag]),
            partial(explain_cell, decoding, "posterior", t, tag),
        )
        for tag in likeliest
    ]
    result = replace(terms[0], label=f"P({words[t]} is {terms[0].label})", link=None)
    listed = Working("list", tuple(terms), title="The likeliest tags")
    why = _word_evidence(model.decode(words, {**_named(decoding), t: terms[0].label}), t)
    return Explanation(
        result, "given its sentence, and the labels around it", (listed, *why.workings), why.notes
    )


def _named(decoding: Decoding) -> dict[int, str]:
    return {t: decoding.model.tags[tag] for t, tag in decoding.pins.items()}


def _word_evidence(decoding: Decoding, t: int) -> Explanation:
    """The working behind the word's own factor on the best path."""
    assert decoding.path is not None
    for term in path_terms(decoding, decoding.path)[t]:
        if term.factor is not None and term.factor.role == "word" and callable(term.link):
            return term.link()
    return explain_cell(decoding, "viterbi", t, int(decoding.path[t]))
