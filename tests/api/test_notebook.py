"""A real notebook, in a real kernel."""

import base64
import io
from pathlib import Path

import pytest
from PIL import Image

CELLS = [
    """
import hmmstudio, numpy as np
from nltk.corpus.reader import TaggedCorpusReader
_ = open("tiny.pos", "w").write("the/DT dog/NN runs/VB\\nthe/DT runs/NN end/VB\\na/DT dog/NN barks/VB\\n")
model = hmmstudio.train(TaggedCorpusReader(".", ["tiny.pos"]).tagged_sents(), end_state=False)
model.tag(["the", "runs", "end"])
""",
    'model.decode(["the", "runs", "end"])',
    "model.parameters().A",
    'hmmstudio.read_corpus("example:sample")',
    'hmmstudio.evaluate(model, [[("the", "DT"), ("dog", "VB")]])',
    """
from hmmlearn.hmm import CategoricalHMM
ours = model.parameters()
peer = CategoricalHMM(len(ours.states))
peer.startprob_, peer.transmat_, peer.emissionprob_ = ours.start, ours.A.dense(), ours.B.dense()
words = ["a", "runs", "barks", "dog"]
symbols = [ours.symbols.index(word) for word in words]
back = hmmstudio.hmm(peer.startprob_, peer.transmat_, peer.emissionprob_)
print(model.decode(words).log_likelihood, peer.score(np.c_[symbols]), back.decode(symbols).log_likelihood)
""",
]


def test_a_notebook_trains_from_nltk_shows_a_lattice_and_goes_through_hmmlearn(
    needs_qt, tmp_path, monkeypatch
):
    pytest.importorskip("nltk")
    pytest.importorskip("hmmlearn")
    import nbformat  # not at the top: it does not load under Wine, which would stop the whole run
    from nbclient import NotebookClient

    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    monkeypatch.delenv("QT_QPA_PLATFORM")
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(book, timeout=200, resources={"metadata": {"path": tmp_path}}).execute()

    tagged, *figures, likelihoods = (cell.outputs[-1] for cell in book.cells)
    assert tagged.data["text/plain"] == "['DT', 'NN', 'VB']"
    assert figures[0].data["text/plain"] == "<Decoding: the/DT runs/NN end/VB>"
    for number, figure in enumerate(figures):
        picture = Image.open(io.BytesIO(base64.b64decode(figure.data["image/png"])))
        picture.save(tmp_path / f"{number}.png")
        assert len(picture.getcolors(1 << 24)) > 50  # not blank
    ours, peers, back = map(float, likelihoods.text.split())
    assert ours == pytest.approx(peers) == back
