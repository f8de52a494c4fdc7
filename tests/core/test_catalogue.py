"""Downloads, from a server of our own on the loopback address."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from hmmstudio import StudioError, read_corpus
from hmmstudio.core import progress
from hmmstudio.core.corpus import catalogue

TEXT = "cats/N sleep/V\n"


@pytest.fixture
def server(file, tmp_path, monkeypatch):
    served = file("site/tiny.txt", TEXT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served.parent))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address, checksum = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(TEXT.encode()).hexdigest()
    monkeypatch.setattr(
        catalogue,
        "CATALOGUE",
        {"tiny": catalogue.Download("Tiny", "a test", "none", 0, address, {"tiny.txt": checksum})},
    )
    monkeypatch.setenv("HMMSTUDIO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_a_download_reports_progress_and_is_cached(server, tmp_path):
    heard = []
    with progress.listening(lambda *report: heard.append(report)):
        paths = catalogue.fetch("tiny")
    assert ("Downloading tiny.txt", 1.0) in heard and read_corpus(paths).sentences() == [["cats", "sleep"]]
    (tmp_path / "site/tiny.txt").unlink()
    assert catalogue.fetch("tiny") == paths and catalogue.is_cached("tiny")


def test_a_wrong_checksum_is_refused(server, file):
    file("site/tiny.txt", "something else")
    with pytest.raises(StudioError, match="wrong checksum"):
        catalogue.fetch("tiny")
    assert not catalogue.is_cached("tiny")


def test_offline_it_says_where_to_get_the_file(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(StudioError, match=r"by hand from http://127\.0\.0\.1:\d+/tiny\.txt"):
        catalogue.fetch("tiny")


def test_what_nltk_has_installed_is_listed(file, monkeypatch):
    path = file("nltk/corpora/brown.zip", b"")
    monkeypatch.setenv("NLTK_DATA", str(path.parents[1]))
    assert str(path) in [row[0] for row in catalogue.listing().rows]


def test_the_pinned_checksums_are_those_of_the_public_files(shared):
    for download in catalogue.CATALOGUE.values():
        for name, checksum in download.checksums.items():
            assert hashlib.sha256((shared("corpora") / name).read_bytes()).hexdigest() == checksum
