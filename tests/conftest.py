import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(os.environ.get("CROSSLEX_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real legal texts, which is not part of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are absent; point CROSSLEX_DATA at them")
    return SHARED_DATA


@pytest.fixture(scope="session")
def crosslex():
    """Run the command line as a user would: crosslex("search", "pesca") -> CompletedProcess."""

    def run(*arguments, stdin="", env=None, cwd=None):
        return subprocess.run(
            [sys.executable, "-m", "crosslex", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "COLUMNS": "80", **(env or {})},
            cwd=cwd,
        )

    return run
