"""Where the files of corpora/ and indexes/ lie: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "corpora").is_dir() else _PACKAGE.parent

CORPORA = _ROOT / "corpora"
INDEXES = _ROOT / "indexes"
