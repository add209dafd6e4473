"""Where an index lives: a folder or a cluster, behind the interface in `base`."""

import os
from pathlib import Path

from crosslex.stores.base import Store


def store_at(location: str | os.PathLike[str]) -> Store:
    from crosslex.stores.embedded import EmbeddedStore

    return EmbeddedStore(Path(location).expanduser())
