import shutil

import pytest

from crosslex import Index, read
from crosslex.shipped import CORPORA


@pytest.fixture(scope="session")
def demo_acts():
    return list(read(*sorted((CORPORA / "demo").glob("*.jsonl"))))


@pytest.fixture(scope="session")
def demo_folder(demo_acts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("core") / "demo"
    Index.build(demo_acts, folder)
    return folder


@pytest.fixture(scope="session")
def demo(demo_folder):
    """For tests that only read."""
    return Index.open(demo_folder)


@pytest.fixture
def folder(demo_folder, tmp_path):
    """A copy of the demo index to write to."""
    return shutil.copytree(demo_folder, tmp_path / "index")
