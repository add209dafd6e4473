"""Who may ask what. Every request passes here before its body is read."""

import hmac
import ipaddress
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crosslex.errors import InputError
from crosslex.web.limits import MOST_BODY_BYTES

COOKIE, SIGN_IN = "crosslex", "/sign-in"
SHORTEST_TOKEN = 16

_HOST = re.compile(r"(?:https?://)?(\[[0-9a-f:.]+\]|[\w.-]+)(?::\d+)?/?", re.ASCII)
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),  # an address may hold a query
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"private, no-cache"),
]


@dataclass(frozen=True)
class Access:
    token: str = field(default="", repr=False)
    names: frozenset[str] = frozenset()  # besides localhost

    @classmethod
    def on(cls, host: str, token: str = "", names: Iterable[str] = ()) -> Self:
        """For a server that listens on `host`."""
        if not token and not _is_loopback(host):
            raise InputError(
                f"Other machines can reach '{host}', so it needs a token; "
                f"set CROSSLEX_TOKEN to a secret of at least {SHORTEST_TOKEN} characters."
            )
        if token and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", token):
            raise InputError(f"The token must be at least {SHORTEST_TOKEN} ASCII characters, without spaces.")
        known = {name: _host_name(name) for listed in names for name in listed.replace(",", " ").split()}
        if wrong := [name for name in known if not known[name]]:
            raise InputError(
                f"'{wrong[0]}' is no host name; give one such as law.example.org, without a path."
            )
        own = [] if _is_loopback(host) or _address(host) else [host.lower()]
        return cls(token, frozenset([*known.values(), *own]))

    @property
    def cookie(self) -> str:
        """What a browser keeps in place of the token."""
        return hmac.new(self.token.encode(), b"browser", "sha256").hexdigest()

    def accepts(self, token: str) -> bool:
        return _same(token.strip(), self.token)

    def admits(self, request: Request) -> bool:
        if not self.token:
            return True
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return (scheme.lower() == "bearer" and self.accepts(token)) or _same(
            request.cookies.get(COOKIE, ""), self.cookie
        )

    def check(self, request: Request) -> None:
        # Another site can point its own name at this machine, but an address can only be itself.
        name = _host_name(request.headers.get("host", ""))
        if not (name in self.names or _is_loopback(name) or (self.token and _address(name))):
            raise HTTPException(421, "This server does not go by that name; start it with --host-name NAME.")
        if request.method not in ("GET", "HEAD") and not self._is_own_origin(request):
            raise HTTPException(403, "Another site sent this request; use this server's own pages.")
        path = request.scope["path"]
        if not (path == SIGN_IN or path.startswith("/static/") or self.admits(request)):
            message = "This server needs its token; send the header 'Authorization: Bearer TOKEN'."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        _check_size(int(request.headers.get("content-length", 0)))

    def _is_own_origin(self, request: Request) -> bool:
        """Programs send neither header. Browsers send the first only to HTTPS and to loopback."""
        if site := request.headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        if (origin := request.headers.get("origin")) is None:
            return True
        return origin.partition("://")[2].lower() in (request.headers["host"].lower(), *self.names)


class Guard:
    def __init__(
        self, app: ASGIApp, access: Access, refuse: Callable[[Request, HTTPException], Response]
    ) -> None:
        self._app, self._access, self._refuse = app, access, refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def metered() -> Message:
            """A body that comes in chunks states no length."""
            nonlocal received
            message = await receive()
            _check_size(received := received + len(message.get("body", b"")))
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app, request = self._app, Request(scope)
        try:
            self._access.check(request)
        except HTTPException as refusal:
            app = self._refuse(request, refusal)
        return await app(scope, metered, hardened)


def _check_size(size: int) -> None:
    if size > MOST_BODY_BYTES:
        raise HTTPException(
            413, f"That is more than the limit of {MOST_BODY_BYTES // 10**6} MB; send a part."
        )


def _host_name(text: str) -> str:
    """Without scheme and port; empty if it is none."""
    match = _HOST.fullmatch(text.lower())
    return match[1].strip("[]") if match else ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return None


def _is_loopback(host: str) -> bool:
    return host == "localhost" or bool((address := _address(host)) and address.is_loopback)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
