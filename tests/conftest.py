import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

import hmmstudio
from hmmstudio.core import compiled
from hmmstudio.gui.display import missing_packages

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # the offscreen platform does not look for fonts there
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(os.environ["WINDIR"], "Fonts"))
os.environ["PYTEST_QT_API"] = "pyside6"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
compiled.always_compile()  # or which way a test runs would depend on the tests before it

SHARED = Path(os.environ.get("HMMSTUDIO_SHARED", Path(__file__).parents[2] / "shared"))

MISSING = missing_packages(x11=False) if sys.platform == "linux" else []
WITHOUT_QT = (
    f"Qt cannot run, so the window is not tested. To test it: sudo apt-get install {' '.join(MISSING)}"
)
pytest_plugins = [] if MISSING else ["pytestqt.plugin"]


class Skipped(pytest.File):
    def collect(self):
        pytest.skip(WITHOUT_QT)


def pytest_pycollect_makemodule(module_path, parent):
    """Without Qt these files cannot even be imported, so each is reported as skipped."""
    if MISSING and module_path.parent.name == "gui":
        return Skipped.from_parent(parent, path=module_path)
    return None


def pytest_terminal_summary(terminalreporter):
    if MISSING:
        terminalreporter.write_line(WITHOUT_QT, yellow=True)


@pytest.fixture
def needs_qt():
    if MISSING:
        pytest.skip(WITHOUT_QT)


@pytest.fixture(scope="session")
def shared():
    def find(name):
        if not (SHARED / "corpora").is_dir():
            pytest.skip(
                f"the public corpora are not in {SHARED}; docs/benchmarks.md says where they come from"
            )
        return SHARED / name

    return find


@pytest.fixture(scope="session")
def public(shared):
    """Reads a public corpus, once."""
    read = {}

    def corpus(name, column=None):
        if (name, column) not in read:
            read[name, column] = hmmstudio.read_corpus(shared("corpora") / name, tag_column=column)
        return read[name, column]

    return corpus


@pytest.fixture(scope="session")
def sample():
    return hmmstudio.read_corpus("example:sample")


@pytest.fixture(scope="session")
def sample_model(sample):
    return hmmstudio.train(sample)


@pytest.fixture
def link():
    def make(kind, target, name):
        with suppress(OSError):
            kind(target, name)
        if not os.path.exists(name):
            pytest.skip("this account cannot make such a link, as is usual on Windows")

    return make


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def validate_conllu(file):
    """Runs the official validator, after filling in the syntax that a tagger cannot give."""

    def validate(text):
        pytest.importorskip("udtools", reason="the official validator is in the peers extra")
        lines = [line.split("\t") for line in text.split("\n")]
        for cells in lines:
            if cells[0].isdigit():
                cells[6:8] = ["0", "root"] if cells[0] == "1" else ["1", "dep"]
        path = file("validated.conllu", "\n".join(map("\t".join, lines)))
        program = "import sys; from udtools.cli import main; sys.exit(main())"
        checked = subprocess.run(
            [sys.executable, "-X", "utf8", "-c", program, "--lang", "ud", "--level", "2", path],
            capture_output=True,
        )
        assert checked.returncode == 0, checked.stderr.decode()

    return validate
