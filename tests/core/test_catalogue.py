"""Downloads, from a server of our own on the loopback address."""

import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from hmmstudio import StudioError
from hmmstudio.core import progress
from hmmstudio.core.corpus import catalogue

TEXT = "cats/N sleep/V\n" * 50_000


class Handler(BaseHTTPRequestHandler):
    """Compresses what it sends, as GitHub does. The server's `faults` spoil one answer each."""

    def do_GET(self):
        fault = next(self.server.faults, None)
        if fault == "hang up":
            return
        if fault == "busy":
            self.send_error(503)
            return
        body = gzip.compress(self.server.served.read_bytes())
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault == "cut short":
            body = body[: len(body) // 2]
        self.wfile.write(body)


@pytest.fixture
def server(file, tmp_path, monkeypatch):
    served = file("site/tiny.txt", TEXT)
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.served = served
    server.faults = iter([])
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address, checksum = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(TEXT.encode()).hexdigest()
    monkeypatch.setattr(
        catalogue,
        "CATALOGUE",
        {
            "tiny": catalogue.Download(
                "Tiny", "a test", "none", len(TEXT) / 1e6, address, {"tiny.txt": checksum}
            )
        },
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
    shares = [share for message, share in heard if message == "Downloading tiny.txt"]
    assert shares == sorted(set(shares))  # it never stands still, at 100% or before
    assert len(shares) > 5
    assert shares[-1] == 1.0
    assert Path(paths[0]).read_text() == TEXT
    (tmp_path / "site/tiny.txt").unlink()
    assert catalogue.fetch("tiny") == paths and catalogue.is_cached("tiny")


def test_a_download_that_fails_is_tried_again(server):
    server.faults = iter(["hang up", "busy", "cut short"])
    assert Path(catalogue.fetch("tiny")[0]).read_text() == TEXT
    assert next(server.faults, None) is None


def test_a_server_that_stays_busy_is_given_up_on(server, tmp_path):
    server.faults = iter(["busy"] * 5)
    with pytest.raises(StudioError, match="could not be downloaded"):
        catalogue.fetch("tiny")
    assert list(server.faults) == ["busy"]
    assert not list((tmp_path / "cache").iterdir())


def test_cancelling_a_download_is_not_taken_for_a_failure(server, tmp_path):
    def cancel(message, share):
        if share:
            raise progress.Cancelled

    with pytest.raises(progress.Cancelled), progress.listening(cancel):
        catalogue.fetch("tiny")
    assert not list((tmp_path / "cache").iterdir())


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
        size = sum((shared("corpora") / name).stat().st_size for name in download.checksums)
        assert download.megabytes == round(size / 1e6, 1)
