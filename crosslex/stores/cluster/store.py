"""The store's front: it connects on first use, and opens views and changes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property

from crosslex.errors import StoreError
from crosslex.stores.cluster.address import Address
from crosslex.stores.cluster.change import ClusterChange
from crosslex.stores.cluster.clients import connect
from crosslex.stores.cluster.connection import Connection, RefusedError
from crosslex.stores.cluster.generation import Generation, State
from crosslex.stores.cluster.models import Models
from crosslex.stores.cluster.spool import Spool
from crosslex.stores.cluster.view import ClusterView

READER_WAITS, WRITER_WAITS = 3.0, 120.0  # seconds, for a cluster that is busy or has lost a node


class ClusterStore:
    def __init__(self, url: str) -> None:
        self._address = Address.parse(url)
        self.location = str(self._address)
        self._models = Models()
        self._last_seen: Generation | None = None

    @cached_property
    def _connection(self) -> Connection:
        return Connection(self._address, connect(self._address), READER_WAITS)

    def exists(self) -> bool:
        return bool(self._live())

    def _live(self) -> Generation | None:
        return Generation.behind(self._connection, self._address.name)

    @contextmanager
    def view(self, whole: bool = True) -> Iterator[ClusterView]:
        view = ClusterView(self._state(), self._models)
        try:
            yield view
        except RefusedError as error:
            # A generation that is deleted under a search fails it in many ways.
            if self._live() != view.generation:
                raise view.outdated() from error
            raise

    def _state(self) -> State:
        """A generation is deleted as its successor goes live, so one that answers is still the live one."""
        while True:
            if not (generation := self._last_seen or self._live()):
                raise self._missing()
            try:
                state = State.of(generation)
            except RefusedError:
                self._last_seen = None
                if self._live() == generation:
                    raise
            else:
                self._last_seen = generation
                return state

    @contextmanager
    def change(self, create: bool = False) -> Iterator[ClusterChange]:
        connection = replace(self._connection, patience=WRITER_WAITS)
        try:
            with closing(Spool()) as spool:
                change = ClusterChange(connection, self._models, spool)
                if not change.has_live and not create:
                    raise self._missing()
                try:
                    yield change
                    change.finish()
                except RefusedError as error:
                    if error.kind == "index_not_found_exception":
                        raise StoreError(
                            f"{self.location} was deleted, or taken over while this process stalled; run this again."
                        ) from error
                    raise
                finally:
                    change.release()
        except sqlite3.OperationalError as error:
            raise StoreError(
                f"The documents cannot be held in a temporary file ({error}); point TMPDIR at a roomier folder."
            ) from error

    def _missing(self) -> StoreError:
        return StoreError(f"There is no index at {self.location}; build one with 'crosslex index SOURCE'.")
