"""The parts of A and B that one sentence needs, for working its lattice out by hand."""

import numpy as np

from hmmstudio.core.explain.scene import Scene
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.table import END, START, Table


def tables_for(scene: Scene) -> list[Table]:
    """For the tags on show. An arc HMM has one table, and other kinds of model none that would do by hand."""
    decoding = scene.decoding
    model = decoding.model
    if not isinstance(model, Hmm):
        return [make() for name, make in model.tables().items() if name == "arc"]
    tags = scene.rows or sorted(set().union(*scene.columns[:-1]))
    names = [model.tags[tag] for tag in tags]
    boundary = len(model.tags)

    following = dict(zip(tags, names, strict=True))
    if model.has_end:
        following[boundary] = END
    a = model.transitions.probabilities[np.ix_([boundary, *tags], list(following))]
    axes = ("previous tag", "tag")
    transitions = Table.of(
        "A: P(tag | previous tag)", axes, [START, *names], list(following.values()), a, "probability"
    )

    words = list(dict.fromkeys(decoding.words))
    rows, row_of = model.emission_rows(words)
    b = rows.dense()[row_of][:, tags].T
    return [transitions, Table.of("B: P(word | tag)", ("tag", "word"), names, words, b, "probability")]
