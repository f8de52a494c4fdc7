"""Public corpora that can be downloaded, and those that NLTK has already put on this computer."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hmmstudio.core import progress
from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import naming_errors
from hmmstudio.core.table import Sheet

_UD = "https://raw.githubusercontent.com/UniversalDependencies"
_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora"
_TAGGED_IN_NLTK = (
    "brown cess_cat cess_esp conll2000 conll2002 conll2007 dependency_treebank indian mac_morpho treebank"
)
_TIMEOUT = 20  # seconds
_RETRIES = 3
_CHUNK = 1 << 16  # bytes


@dataclass(frozen=True)
class Download:
    title: str
    credit: str
    licence: str
    megabytes: float
    address: str  # of the folder that holds the files
    checksums: Mapping[str, str]  # SHA-256, by file name

    def share(self, received_bytes: int) -> float:
        """Of the whole corpus, from 0 to 1."""
        return min(received_bytes / (self.megabytes * 1e6), 1.0)


CATALOGUE = {
    "ewt": Download(
        "UD English-EWT", "Silveira, Dozat, Manning, Schuster and others", "CC BY-SA 4.0", 17.8,
        f"{_UD}/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb",
        {
            "en_ewt-ud-train.conllu": "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b",
            "en_ewt-ud-dev.conllu": "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
            "en_ewt-ud-test.conllu": "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
        },
    ),
    "hindi-pud": Download(
        "UD Hindi-PUD", "Uszkoreit, Macketanz, Banerjee, Nainwani and others", "CC BY-SA 3.0", 3.0,
        f"{_UD}/UD_Hindi-PUD/8bc630f73e0737ce5ed9eaa97abf11f172ecc9bd",
        {"hi_pud-ud-test.conllu": "3562b7f49420912acad70a45a483f683dcb44624ea92f82e21b29f2ee41a9dff"},
    ),
    "brown": Download(
        "Brown corpus", "Francis and Kucera", "non-commercial use", 3.3, _NLTK,
        {"brown.zip": "9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6"},
    ),
    "conll2000": Download(
        "CoNLL-2000 chunking", "Tjong Kim Sang and Buchholz", "none stated", 0.8, _NLTK,
        {"conll2000.zip": "01e65164f268366e7caa0db92332a1955d081908c87016e2c7640c3c5279b7cd"},
    ),
    "indian": Download(
        "Bangla, Hindi, Marathi and Telugu", "A. Kumaran", "distributed by NLTK with permission", 0.2, _NLTK,
        {"indian.zip": "6f5aff392fc953769b6ccb994bd70e33ec6f0226e93979470255fa97abf692f9"},
    ),
}  # fmt: skip


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("HMMSTUDIO_CACHE") or platformdirs.user_cache_dir("hmmstudio"))


def is_cached(name: str) -> bool:
    return all((cache_folder() / file).is_file() for file in CATALOGUE[name].checksums)


def _receive(download: Download, earlier_bytes: int, address: str, target: str, _pooch: object) -> None:
    """One attempt at one file. Progress goes by the corpus's known size: a server states the compressed one."""
    import requests

    message = f"Downloading {address.rpartition('/')[-1]}"
    progress.report(message, download.share(earlier_bytes))
    with requests.get(address, stream=True, timeout=_TIMEOUT) as response, open(target, "wb") as stream:
        response.raise_for_status()
        for chunk in response.iter_content(_CHUNK):
            stream.write(chunk)
            progress.report(message, download.share(earlier_bytes + stream.tell()))


def fetch(name: str) -> list[str]:
    """The paths of a corpus's files, downloaded unless the cache already has them intact."""
    import pooch
    import requests

    if name not in CATALOGUE:
        raise StudioError(
            f"There is no corpus called {name!r} to download; there are: {', '.join(CATALOGUE)}"
        )
    pooch.get_logger().setLevel("ERROR")
    download = CATALOGUE[name]
    folder = cache_folder()
    files = pooch.Pooch(folder, f"{download.address}/", download.checksums, retry_if_failed=_RETRIES)
    paths: list[str] = []
    for file in download.checksums:
        address = f"{download.address}/{file}"
        by_hand = f"You can get it by hand from {address} and open it, or put it in {folder}."
        downloader = partial(_receive, download, sum(map(os.path.getsize, paths)))
        with naming_errors(folder, "written"):
            try:
                paths.append(files.fetch(file, downloader=downloader))
            except requests.RequestException as error:
                raise StudioError(
                    f"{file} could not be downloaded ({type(error).__name__}). {by_hand}"
                ) from error
            except ValueError as error:
                raise StudioError(
                    f"{file} arrived with the wrong checksum, and was discarded. {by_hand}"
                ) from error
    return paths


def in_nltk_data() -> list[Path]:
    named = [Path(each) for each in os.environ.get("NLTK_DATA", "").split(os.pathsep) if each]
    homes: list[Path | str | None] = [
        Path.home(),
        sys.prefix,
        f"{sys.prefix}/share",
        os.environ.get("APPDATA"),
        "/usr/share",
        "/usr/local/share",
    ]
    folders = dict.fromkeys([*named, *(Path(home, "nltk_data") for home in homes if home)])
    choices = (
        [folder / "corpora" / (name + ending) for ending in ("", ".zip")]
        for folder in folders
        for name in _TAGGED_IN_NLTK.split()
    )
    return [found for paths in choices if (found := next(filter(os.path.exists, paths), None))]


def _size(name: str) -> str:
    if is_cached(name):
        return "downloaded"
    return f"{CATALOGUE[name].megabytes:g} MB"


def listing() -> Sheet:
    rows = [(name, each.title, each.credit, each.licence, _size(name)) for name, each in CATALOGUE.items()]
    rows += [
        (str(path), path.name, "see its README", "see its README", "in nltk_data") for path in in_nltk_data()
    ]
    return Sheet("Public corpora", ("name", "corpus", "by", "licence", "size"), rows)
