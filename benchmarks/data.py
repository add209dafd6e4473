"""The real data sets that the benchmarks run on. They are not part of the repository."""

import os
from pathlib import Path

DATA = Path(os.environ.get("CROSSLEX_DATA", Path(__file__).parents[2] / "shared" / "data"))
