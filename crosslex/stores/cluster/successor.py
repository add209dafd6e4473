"""The next generation while it is built. There is one at most, so it is also the lock on training.

Its builder keeps a pulse in it. Its fate, to be published or discarded, is a record that can be created only
once; so whoever finds the builder dead can finish the job, and no one can delete an index that has gone live.
"""

import json
import logging
import os
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import replace

from crosslex.errors import InputError, StoreError
from crosslex.shipped import INDEXES
from crosslex.stores.base import FORMAT_VERSION
from crosslex.stores.cluster.address import OWN_INFIX
from crosslex.stores.cluster.connection import Connection, Json, RefusedError, lines
from crosslex.stores.cluster.generation import Generation
from crosslex.stores.cluster.records import NOTE, plain_record

SHARDS = "CROSSLEX_CLUSTER_SHARDS"
DEAD_AFTER = 30.0  # seconds without a pulse
_PULSE, _FATE, _PUBLISH, _DISCARD = "pulse", "fate", "publish", "discard"
_INHERITED = "number_of_shards", "number_of_replicas", "auto_expand_replicas"


class Successor:
    def __init__(self, connection: Connection) -> None:
        """Waits for any other builder to end."""
        address = connection.address
        self.generation = Generation(connection, f"{address.name}{OWN_INFIX}{secrets.token_hex(6)}")
        while not self._create():
            logging.getLogger("crosslex").warning("Waiting for another process that is training %s", address)
            outwait_builder(connection)
        self._ended = threading.Event()
        threading.Thread(target=self._beat, daemon=True).start()

    def _create(self) -> bool:
        connection = self.generation.connection
        if Generation.behind(connection, _lock(connection)):
            return False
        body = _definition(Generation.behind(connection, connection.address.name))
        # The cluster refuses an alias a second write index, which makes this a lock.
        body["aliases"] = {_lock(connection): {"is_write_index": True}, self.generation.inlet: {}}
        try:
            connection.request("PUT", self.generation.index, body)
        except RefusedError as error:
            holder = Generation.behind(connection, _lock(connection))
            if not holder and "more than one write index" not in str(error):
                raise
            return holder == self.generation
        return True

    def _beat(self) -> None:
        while not self._ended.wait(DEAD_AFTER / 10):
            with suppress(StoreError):
                self.generation.overwrite([plain_record(_PULSE, NOTE)])

    def publish(self) -> None:
        """The live generation must be closed to writes, and all of them copied."""
        self.generation.refresh()
        if _settle(self.generation, _PUBLISH) != _PUBLISH:
            address = self.generation.connection.address
            raise StoreError(f"This process stalled, and another took over {address}; run this again.")
        self._ended.set()

    def discard(self) -> None:
        """Does nothing once it is published. If this fails, the next builder does it."""
        if not self._ended.is_set():
            self._ended.set()
            hasty = replace(self.generation.connection, patience=2)
            with suppress(StoreError):
                _settle(Generation(hasty, self.generation.index), _DISCARD)


def outwait_builder(connection: Connection) -> None:
    """Returns when the present builder, if any, has finished or been cleared away."""
    if not (building := Generation.behind(connection, _lock(connection))):
        return
    pulse, since = None, time.monotonic()
    while Generation.behind(connection, _lock(connection)) == building:
        try:
            (found,) = connection.request("POST", f"{building.index}/_mget", {"ids": [_PULSE]})["docs"]
            if found.get("_version") != pulse:
                pulse, since = found.get("_version"), time.monotonic()
            elif time.monotonic() - since > DEAD_AFTER:
                _settle(building, _DISCARD)
        except RefusedError as error:
            if error.status != 404:
                raise
        time.sleep(0.2)


def close_to_writes(live: Generation) -> None:
    """Returns once the writes under way have ended."""
    reply = live.connection.request("PUT", f"{live.index}/_block/write")
    if not reply["acknowledged"] or any(not index.get("blocked") for index in reply["indices"]):
        raise RefusedError(live.connection.address, 503, {"reason": "writes could not be paused"})
    live.refresh()


def open_to_writes(live: Generation) -> None:
    """Undoes what a builder that failed may have left. Only the builder that holds the lock may."""
    if live.settings().get("blocks", {}).get("write") == "true":
        live.connection.request("PUT", f"{live.index}/_settings", {"index.blocks.write": None})


def _settle(building: Generation, wish: str) -> str:
    """Carries out the generation's fate, which is `wish` unless another was recorded first."""
    connection, name, fate = building.connection, building.connection.address.name, wish
    record = plain_record(_FATE, NOTE, wish)
    if connection.bulk(building.inlet, [lines({"create": {"_id": _FATE}}, record.fields)]):
        building.refresh()
        fate = building.versions([_FATE])[_FATE].stamp or ""
    if fate == _DISCARD:
        connection.request("DELETE", building.index, ignore_unavailable="true")
    elif (live := Generation.behind(connection, name)) != building:
        actions: list[Json] = [
            {"remove": {"index": building.index, "alias": _lock(connection)}},
            {"add": {"index": building.index, "alias": name, "is_write_index": True}},
            *([{"remove_index": {"index": live.index}}] if live else []),
        ]
        try:
            connection.request("POST", "_aliases", {"actions": actions})
        except RefusedError:
            if Generation.behind(connection, name) != building:
                raise
    return fate


def _lock(connection: Connection) -> str:
    return f"{connection.address.name}{OWN_INFIX}next"


def _definition(live: Generation | None) -> Json:
    definition = json.loads((INDEXES / "mappings.json").read_bytes())
    definition["mappings"]["_meta"] = {"crosslex_format": FORMAT_VERSION}
    if live:
        definition["settings"] |= {
            name: value for name, value in live.settings().items() if name in _INHERITED
        }
    if shards := os.environ.get(SHARDS, "").strip():
        if not shards.isdecimal() or not 1 <= int(shards) <= 1024:
            raise InputError(f"{SHARDS} must be a number from 1 to 1024.")
        definition["settings"]["number_of_shards"] = int(shards)
    return definition
