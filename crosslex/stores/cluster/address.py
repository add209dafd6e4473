"""Where a cluster index is, and the secrets that the environment holds for it."""

import base64
import ipaddress
import os
import re
import ssl
from dataclasses import dataclass
from urllib.parse import urlsplit

from crosslex.errors import InputError

API_KEY, USER, PASSWORD, CA_FILE = (
    f"CROSSLEX_CLUSTER_{name}" for name in ("API_KEY", "USER", "PASSWORD", "CA_FILE")
)
OWN_INFIX = ".crosslex-"  # joins an index's name to those of its generations
_EXAMPLE = "such as https://host:9200/acquis"


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    prefix: str  # the path at which a proxy serves the cluster
    name: str

    @classmethod
    def parse(cls, url: str) -> "Address":
        """No message repeats the URL, which may hold a secret."""
        if "@" in url or "?" in url:
            raise InputError(
                f"A cluster URL takes no password or parameters; set {API_KEY}, or {USER} and {PASSWORD}."
            )
        try:
            parts = urlsplit(url.strip())
            usual_port = {"http": 80, "https": 443}[parts.scheme]
            port = parts.port or usual_port
        except (ValueError, KeyError):
            raise InputError(f"The cluster URL is malformed; give one {_EXAMPLE}.") from None
        prefix, _, name = parts.path.rstrip("/").rpartition("/")
        if not parts.hostname or not name or parts.fragment or not re.fullmatch(r"[!-~]+", url.strip()):
            raise InputError(f"A cluster URL has a host and ends in the index's name, {_EXAMPLE}.")
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,199}", name) or OWN_INFIX in name:
            raise InputError(
                "A cluster index's name has up to 200 small letters, digits, '.', '_' and '-', "
                f"starts with a letter or digit, and has no '{OWN_INFIX}'."
            )
        return cls(parts.scheme, parts.hostname, port, prefix, name)

    @property
    def server(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{self.prefix}"

    def __str__(self) -> str:
        return f"{self.server}/{self.name}"

    def authorization(self) -> dict[str, str]:
        key, user = os.environ.get(API_KEY, "").strip(), os.environ.get(USER, "")
        password = os.environ.get(PASSWORD, "")
        if not key and not user and not password:
            return {}
        if self.scheme == "http" and not self._is_loopback():
            raise InputError(
                f"Credentials would cross the network to {self.host} in the clear; use https://."
            )
        if key:
            if not re.fullmatch(r"[!-~]+", key):
                raise InputError(f"{API_KEY} has spaces or special characters; give the key's encoded form.")
            return {"authorization": f"ApiKey {key}"}
        if not user or not password:
            raise InputError(f"Only one of {USER} and {PASSWORD} is set; set both.")
        return {"authorization": f"Basic {base64.b64encode(os.fsencode(f'{user}:{password}')).decode()}"}

    def tls(self) -> ssl.SSLContext | None:
        if self.scheme == "http":
            return None
        try:
            context = ssl.create_default_context(cafile=os.environ.get(CA_FILE) or None)
        except OSError as error:
            raise InputError(f"{CA_FILE} names no readable file of PEM certificates ({error}).") from error
        # Python 3.13 turns this on, and so refuses the authority that Elasticsearch makes for itself.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context

    def _is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"
