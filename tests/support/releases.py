"""The code of each release that wrote a format, from the repository's history."""

import io
import subprocess
import zipfile

import pytest

from crawlers.focus.model_files import WORDLLAMA, model_folder
from tests.support.crawl import ROOT

RELEASES = {"0.1.0": "630be8d2e4c57b42c65044efbf2967b4b4908b67"}


def unpack_release(version, folder):
    """A folder to put on PYTHONPATH. Skips the test in a checkout without that commit."""
    words = ["git", "-C", ROOT, "archive", "--format=zip", RELEASES[version], "crawlers", "pipelines", "settings"]
    archive = subprocess.run(words, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks release {version}: run `git fetch --unshallow` in a clone")
    with zipfile.ZipFile(io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    # Release 0.1.0 reads the embeddings from WordLlama's package.
    (package := folder / "wordllama").mkdir()
    (package / "__init__.py").touch()
    for name in ("tokenizers", "weights"):
        (package / name).symlink_to(model_folder(WORDLLAMA))
    return folder
