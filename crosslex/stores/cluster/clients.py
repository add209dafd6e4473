"""The two official clients behind one function. Nothing else knows which product it speaks to."""

import json
import logging
import ssl
from collections.abc import Callable, Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any

from crosslex.errors import StoreError, needs_extra
from crosslex.stores.cluster.address import API_KEY, CA_FILE, PASSWORD, USER, Address

# From a method, a path, parameters, a body and its media type, to a status and the parsed reply.
Send = Callable[[str, str, Mapping[str, str], bytes | None, str], tuple[int, Any]]

MAJOR_VERSIONS = {"Elasticsearch": ("8", "9"), "OpenSearch": ("2", "3")}
GREETING_SECONDS, REQUEST_SECONDS = 15, 150
CONNECTIONS = 32


class UnreachableError(StoreError):
    def __init__(self, address: Address, cause: object) -> None:
        super().__init__(f"{address.server} does not answer ({cause}); check that it runs, and the URL.")


def connect(address: Address) -> Send:
    headers, tls = address.authorization(), address.tls()
    is_opensearch = _product(address, headers, tls) == "OpenSearch"
    # The clients warn, with a traceback, of failures that are expected here or reported in one line.
    if not (logger := logging.getLogger("opensearch" if is_opensearch else "elastic_transport")).level:
        logger.setLevel(logging.ERROR)
    return (_opensearch if is_opensearch else _elasticsearch)(address, headers, tls)


def access_fault(address: Address, status: int) -> str:
    if status == 401:
        return f"{address.server} wants valid credentials (401); set {API_KEY}, or {USER} and {PASSWORD}."
    return (
        f"{address.server} denies this account (403); grant it 'monitor' on the cluster, and on "
        f"'{address.name}*' 'read' and 'view_index_metadata' to search or 'all' to write."
    )


def _product(address: Address, headers: dict[str, str], tls: ssl.SSLContext | None) -> str:
    """Asked without a client, since each refuses the other's server and only one need be installed."""
    connection = (
        HTTPSConnection(address.host, address.port, timeout=GREETING_SECONDS, context=tls)
        if tls
        else HTTPConnection(address.host, address.port, timeout=GREETING_SECONDS)
    )
    try:
        with closing(connection):
            connection.request("GET", f"{address.prefix}/", headers=headers)
            reply = connection.getresponse()
            content = reply.read(100_000)
    except ssl.SSLCertVerificationError as error:
        raise StoreError(
            f"The certificate of {address.server} is not trusted ({error.verify_message.rstrip('.')}); "
            f"check the host's name, and set {CA_FILE} to its authority's file."
        ) from None
    except OSError as error:
        raise UnreachableError(address, error.strerror or error) from None
    except (HTTPException, UnicodeError):
        raise UnreachableError(address, "not in HTTP") from None
    if reply.status in (401, 403):
        raise StoreError(access_fault(address, reply.status))
    try:
        version = json.loads(content)["version"]
        product = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
        major = str(int(version["number"].partition(".")[0]))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise StoreError(
            f"{address.server} does not answer as Elasticsearch or OpenSearch does (status {reply.status}); "
            "check the URL."
        ) from None
    if major not in MAJOR_VERSIONS[product]:
        supported = " or ".join(f"{name} {'-'.join(majors)}" for name, majors in MAJOR_VERSIONS.items())
        raise StoreError(f"{address.server} runs {product} {major}, which is not supported; use {supported}.")
    return product


def _elasticsearch(address: Address, headers: dict[str, str], tls: ssl.SSLContext | None) -> Send:
    with needs_extra("elasticsearch"):
        import elasticsearch
        import orjson  # noqa: F401
        from elasticsearch.serializer import OrjsonSerializer

    client = elasticsearch.Elasticsearch(
        address.server,
        headers=headers,
        serializers={"application/json": OrjsonSerializer()},
        request_timeout=REQUEST_SECONDS,
        connections_per_node=CONNECTIONS,
        max_retries=0,
        **dict[str, Any]({"ssl_context": tls} if tls else {}),
    )

    def send(method: str, path: str, params: Mapping[str, str], body: bytes | None, media: str) -> Any:
        types = {"accept": "application/json", **({"content-type": media} if body else {})}
        try:
            return 200, client.perform_request(method, path, params=params, headers=types, body=body).body
        except elasticsearch.UnsupportedProductError:
            raise StoreError(
                f"{address.server} lacks the header X-Elastic-Product; let any proxy pass it on."
            ) from None
        except elasticsearch.ApiError as error:
            return error.meta.status, error.body
        except elasticsearch.TransportError as error:
            raise UnreachableError(address, type(error).__name__) from None

    return send


def _opensearch(address: Address, headers: dict[str, str], tls: ssl.SSLContext | None) -> Send:
    with needs_extra("opensearch"):
        import opensearchpy
        import orjson

    class Serializer(opensearchpy.JSONSerializer):
        def loads(self, s: str) -> Any:
            try:
                return orjson.loads(s)
            except ValueError as error:
                raise opensearchpy.SerializationError(error) from None

    client = opensearchpy.OpenSearch(
        address.server,
        headers=headers,
        serializer=Serializer(),
        timeout=REQUEST_SECONDS,
        pool_maxsize=CONNECTIONS,
        max_retries=0,
        ssl_context=tls,
    )

    def send(method: str, path: str, params: Mapping[str, str], body: bytes | None, media: str) -> Any:
        types = {"content-type": media}
        try:
            return 200, client.transport.perform_request(method, path, dict(params), body, headers=types)
        except (opensearchpy.ConnectionError, opensearchpy.SerializationError) as error:
            raise UnreachableError(address, type(error).__name__) from None
        except opensearchpy.TransportError as error:
            return error.status_code, error.info

    return send
