"""Where an index lives: a folder or a cluster, behind the interface in `base`."""

import os
from pathlib import Path

from crosslex.stores.base import Store


def store_at(location: str | os.PathLike[str]) -> Store:
    if isinstance(location, str) and "://" in location:
        from crosslex.stores.cluster.store import ClusterStore

        return ClusterStore(location)
    from crosslex.stores.embedded import EmbeddedStore

    return EmbeddedStore(Path(location).expanduser())
