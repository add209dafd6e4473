"""Requests to a cluster. A busy one is given time, and a reply is whole or it is an error."""

import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from crosslex.errors import StoreError
from crosslex.stores.cluster.address import Address
from crosslex.stores.cluster.clients import Send, UnreachableError, access_fault

Json = dict[str, Any]

BULK_BYTES = 4_000_000
SCROLL_LIFE = "30m"  # between pages


class RefusedError(StoreError):
    def __init__(self, address: Address, status: int, error: Any) -> None:
        error = error if isinstance(error, dict) else {}
        error = (error.get("root_cause") or [error])[0]
        self.status, self.kind = status, error.get("type", "")
        self.is_write_block = "FORBIDDEN/8/" in str(error.get("reason"))
        self.may_pass = status in (429, 502, 503, 504) or self.kind.startswith("node_")
        # The server's own words on credentials are left out, as they may quote them.
        if status in (401, 403) and self.kind != "cluster_block_exception":
            super().__init__(access_fault(address, status))
        else:
            reason = " ".join(f"{self.kind} {error.get('reason') or ''}".split())[:300]
            super().__init__(
                f"{address.server} failed a request ({f'{status} {reason}'.strip()}); "
                "check the cluster's health, then run this again."
            )


@dataclass(frozen=True)
class Connection:
    address: Address
    send: Send
    patience: float  # the seconds for which a request is tried again

    def request(self, method: str, path: str, body: Json | bytes | None = None, **params: str) -> Json:
        """Bytes are lines of JSON. Every request must be safe to send twice."""
        media = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        content = lines(body) if isinstance(body, dict) else body
        for _ in self.attempts():
            try:
                status, reply = self.send(method, f"/{path}", params, content, media)
            except UnreachableError as error:
                fault: StoreError = error
                continue
            if status == 200 and isinstance(reply, dict):
                return reply
            fault = RefusedError(self.address, status, isinstance(reply, dict) and reply.get("error"))
            if not fault.may_pass:
                break
        raise fault

    def attempts(self) -> Iterator[None]:
        """At once, then after ever longer pauses, until patience ends."""
        deadline, pause = time.monotonic() + self.patience, 0.05
        yield
        while time.monotonic() < deadline:
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 5)
            yield

    def search(self, index: str, *bodies: Json) -> list[Json]:
        """The replies to some searches, in one round trip."""
        if not bodies:
            return []
        content = b"".join(lines({}, body) for body in bodies)
        for _ in self.attempts():
            replies = self.request("POST", f"{index}/_msearch", content)["responses"]
            if not (fault := next(filter(None, map(self._fault_in, replies)), None)):
                return replies
            if not fault.may_pass:
                break
        assert fault
        raise fault

    def scan(self, index: str, body: Json, **params: str) -> Iterator[Json]:
        """Every hit, as of one moment. The body's `size` is that of a page."""
        body = {"sort": "_doc", **body, "track_total_hits": True}
        reply = self.request("POST", f"{index}/_search", body, scroll=SCROLL_LIFE, **params)
        scroll, left = reply.get("_scroll_id"), reply["hits"]["total"]["value"]
        try:
            while True:
                if fault := self._fault_in(reply):
                    raise fault
                yield from (hits := reply["hits"]["hits"])
                if not (left := left - len(hits)):
                    return
                if not hits:
                    raise RefusedError(self.address, 500, {"reason": "a page of results was lost"})
                reply = self.request("POST", "_search/scroll", {"scroll_id": scroll, "scroll": SCROLL_LIFE})
                scroll = reply.get("_scroll_id", scroll)
        finally:
            with suppress(StoreError):  # it expires by itself
                self.send("DELETE", "/_search/scroll", {}, lines({"scroll_id": scroll}), "application/json")

    def refresh(self, index: str) -> None:
        """Make all that was written visible to searches."""
        for _ in self.attempts():
            if not (fault := self._fault_in(self.request("POST", f"{index}/_refresh"))):
                return
        assert fault
        raise fault

    def bulk(self, alias: str, actions: Iterable[bytes]) -> set[str]:
        """Carry out every action. Returns the ids of those that lost to another writer."""
        lost, waiting, size = set(), [], 0
        for action in actions:
            waiting.append(action)
            if (size := size + len(action)) > BULK_BYTES:
                lost |= self._send_bulk(alias, waiting)
                waiting, size = [], 0
        return lost | self._send_bulk(alias, waiting) if waiting else lost

    def _send_bulk(self, alias: str, actions: Sequence[bytes]) -> set[str]:
        lost = set()
        for _ in self.attempts():
            # Without `require_alias`, a write to a generation that has gone would create an index.
            reply = self.request("POST", f"{alias}/_bulk", b"".join(actions), require_alias="true")
            if len(reply["items"]) != len(actions):
                raise RefusedError(self.address, 500, {"reason": "some writes were not answered"})
            again = []
            for action, item in zip(actions, reply["items"], strict=True):
                (outcome,) = item.values()
                if outcome["status"] == 409:
                    lost.add(outcome["_id"])
                elif "error" in outcome:
                    fault = RefusedError(self.address, outcome["status"], outcome["error"])
                    if not fault.may_pass:
                        raise fault
                    again.append(action)
            if not (actions := again):
                return lost
        raise fault

    def _fault_in(self, reply: Json) -> RefusedError | None:
        if "error" in reply:
            return RefusedError(self.address, reply.get("status", 500), reply["error"])
        shards = reply["_shards"]
        # A search counts a missing shard as neither; a refresh counts missing replicas so, which do not matter.
        if shards["failed"] or ("hits" in reply and shards["successful"] < shards["total"]):
            cause = (shards.get("failures") or [{}])[0].get("reason") or {}
            reason = f"{shards['total'] - shards['successful']} of {shards['total']} shards failed"
            return RefusedError(self.address, 503, {"type": cause.get("type", ""), "reason": reason})
        if reply.get("timed_out"):
            return RefusedError(self.address, 408, {"reason": "the search timed out"})
        return None


def lines(*values: Mapping[Any, Any]) -> bytes:
    import orjson  # comes with the client's extra

    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
    return b"".join([orjson.dumps(value, option=options) for value in values])
