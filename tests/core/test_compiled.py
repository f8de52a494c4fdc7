import math
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import hmmstudio
from hmmstudio.core import compiled
from hmmstudio.core.arrays import SparseRows
from hmmstudio.core.features import kernels
from hmmstudio.core.lattice import inference, scaled, vector_rows, vectors, viterbi
from hmmstudio.core.lattice.dense import DenseBatch
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import VIEWS, Trellis
from hmmstudio.core.models.crf import training as crf_training
from tests import oracles


def python(code, folder):
    """What the code prints in a process of its own."""
    path = os.pathsep.join([str(Path(hmmstudio.__file__).parents[1]), str(folder)])
    environment = {**os.environ, "PYTHONPATH": path, "NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.fixture
def both_ways(monkeypatch):
    def run(job):
        fast = job()
        with monkeypatch.context() as patch:
            patch.setattr(compiled, "_moves_left", math.inf)
            patch.setattr(compiled.Kernel, "compiled", property(lambda _: pytest.fail("it was compiled")))
            slow = job()
        return zip(fast, slow, strict=True)

    return run


@pytest.mark.parametrize("second_order", [False, True])
@pytest.mark.parametrize("edges", [False, True])
def test_compiled_and_uncompiled_recurrences_agree(both_ways, second_order, edges):
    rng = np.random.default_rng(0)
    lattices = [oracles.random_lattice(rng, second_order, edges, sentences=1) for _ in range(20)]
    for fast, slow in both_ways(lambda: [part for each in lattices for part in inference.best_paths(each)]):
        np.testing.assert_array_equal(fast, slow)

    def everything_else():
        counts = [table for each in lattices for table in inference.expected_counts(each)]
        return counts + [Trellis(each).grid(view) for each in lattices for view in VIEWS]

    for fast, slow in both_ways(everything_else):
        np.testing.assert_allclose(fast, slow, atol=1e-12)


@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize("size", [3, 8, 13, 25])
def test_the_dense_paths_agree_uncompiled_at_each_width(both_ways, monkeypatch, width, size):
    rng = np.random.default_rng(size)
    offsets = np.array([0, 9, 10, 15])
    rows = rng.integers(0, 4, 15)
    transition = rng.integers(0, 4, (size + 1, size + 1)) / 4  # so few values make many ties
    emission = rng.integers(1, 4, (4, size)) / 4
    with np.errstate(divide="ignore"):
        lattice = Lattice(offsets, rows, SparseRows.from_dense(np.log(emission)), np.log(transition))

    def job():
        results = [
            *inference.best_paths(lattice),
            *DenseBatch(offsets, rows, (4, size)).expect(transition, emission),
        ]
        for module in (vectors, viterbi, vector_rows, scaled):
            monkeypatch.setattr(module, "WIDTH", width)  # after the compiled run, which has the processor's
        return results

    for fast, slow in both_ways(job):
        np.testing.assert_allclose(fast, slow, rtol=1e-12)


@pytest.mark.parametrize("size", [3, 11])
def test_feature_scores_are_sums_of_weights_compiled_or_not(size):
    rng = np.random.default_rng(size)
    keep = rng.random((6, size)) < np.array([[0], [0.3], [0.6], [1], [1], [1]])
    weights = SparseRows.from_dense(rng.normal(size=keep.shape), keep)
    features = np.array(rng.integers(-1, 6, (20, 4)), np.int32)
    features.flags.writeable = False
    expected = np.vstack([weights.dense(), np.zeros(size)])[features].sum(axis=1)
    for fill in (kernels.fill_scores, kernels.fill_scores.uncompiled):
        scores = np.zeros((20, size))
        fill(features, weights.starts, weights.columns, weights.values, scores)
        np.testing.assert_allclose(scores, expected, atol=1e-12)


def test_every_kernel_of_the_models_agrees_uncompiled(monkeypatch, sample):
    ran = set()

    def job():
        text, unseen = sample[:5], sample[6:8]
        models = [hmmstudio.train(text, segmenter=False)]
        for most_moves in (math.inf, 0):  # the second CRF is pruned, as with a large tag set
            monkeypatch.setattr(crf_training, "_MOST_DENSE_MOVES", most_moves)
            models.append(hmmstudio.train(text, "crf", segmenter=False, passes=1, candidates=3))
        models.append(models[-1].hmm)
        words = unseen.sentence(0)
        tags = [(model.tag(words), model.tag_all(unseen)) for model in models]
        return tags, np.array([model.decode(words).posteriors for model in models])

    def uncompiled(kernel, *arguments):
        ran.add(kernel)
        return kernel.uncompiled(*arguments)

    tags, posteriors = job()
    monkeypatch.setattr(compiled.Kernel, "__call__", uncompiled)
    monkeypatch.setattr(compiled.Kernel, "for_size", lambda kernel, _: partial(uncompiled, kernel))
    slow_tags, slow_posteriors = job()
    assert slow_tags == tags
    np.testing.assert_allclose(slow_posteriors, posteriors, atol=1e-5)  # weights are single precision
    ours = [module for name, module in sys.modules.items() if name.startswith("hmmstudio.")]
    missed = {
        each for module in ours for each in vars(module).values() if type(each) is compiled.Kernel
    } - ran
    tested_above = {"score_sentences", "count_sentences", "_expect", "padded_rows", "add_rows"}
    assert {each.__name__ for each in missed} <= tested_above


EVERY_OPERATION = """
import numpy as np
from hmmstudio.core.lattice import vector_width
vector_width.WIDTH = {width}
from hmmstudio.core.compiled import kernel
from hmmstudio.core.lattice.vectors import lane_sum, larger, load, spread, store

@kernel
def every_operation(singles, doubles):
    vector = larger(load(singles, 1) * spread(-2.0) + load(doubles, 2), spread(-5.0))
    vector += load(doubles, 0)
    store(doubles, 3, vector)
    return lane_sum(vector)

for run in (every_operation, every_operation.uncompiled):
    doubles = np.arange(12.0)
    print(run(np.arange(12, dtype=np.float32) ** 2, doubles), *doubles)
"""


@pytest.mark.parametrize("width", [4, 8])
def test_the_machine_code_means_what_the_numpy_does_at_each_width(tmp_path, width):
    (tmp_path / "operations.py").write_text(EVERY_OPERATION.format(width=width))
    vector = [max(-2 * (n + 1) ** 2 + n + 2, -5) + n for n in range(width)]
    expected = [sum(vector), 0, 1, 2, *vector, *range(3 + width, 12)]
    assert [float(word) for word in python("import operations", tmp_path)] == expected * 2


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    header = "from hmmstudio.core.compiled import inlined, kernel\n"
    package = tmp_path / "toy"
    package.mkdir()
    (package / "outer.py").write_text(
        header + "from toy.inner import part\n@kernel\ndef whole(): return part()"
    )
    code = "from toy.outer import whole; print(whole(), len(whole.compiled.stats.cache_hits))"
    printed = []
    for answer in (1, 1, 2):
        (package / "inner.py").write_text(header + f"@inlined\ndef part(): return {answer}")
        printed.append(python(code, tmp_path))
    assert printed == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_the_fingerprint_covers_the_width_and_the_machine_code(monkeypatch):
    seen = {compiled._fingerprint(viterbi)}
    monkeypatch.setattr(vectors, "WIDTH", 2)
    seen.add(compiled._fingerprint(viterbi))
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path).replace(b'"fmul"', b'"fdiv"'))
    seen.add(compiled._fingerprint(viterbi))
    assert len(seen) == 3


def test_textbook_inputs_import_no_numba(tmp_path):
    code = """
import sys
from hmmstudio import Corpus, baum_welch, load_model
decoding = load_model("example:race").decode("I want to race".split())
decoding.posteriors
diary = Corpus.from_sentences([list("233232322313311121113121112332322")])
list(baum_welch(diary, init=load_model("example:ice-cream"), iterations=10))
print(*decoding.tags, "numba" in sys.modules)
"""
    assert python(code, tmp_path) == ["PPSS", "VB", "TO", "VB", "False"]


def test_many_small_jobs_end_up_compiled(monkeypatch):
    monkeypatch.setattr(compiled, "_moves_left", 100)
    chosen = [viterbi.viterbi.for_size(moves) for moves in (101, 60, 60)]
    assert chosen == [viterbi.viterbi, viterbi.viterbi.uncompiled, viterbi.viterbi]
