"""Runs conda-forge's OpenSearch on 127.0.0.1, without passwords, for trials and tests.

python indexes/local_cluster.py up              start it, unless it runs already, and print its URL
python indexes/local_cluster.py down            stop it; its indexes are kept
python indexes/local_cluster.py run -- COMMAND  run a command with CROSSLEX_TEST_CLUSTER set to a throwaway one
"""

import argparse
import json
import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

PACKAGE = "opensearch=3.5"
HOST = "127.0.0.1"
STARTS_WITHIN = 300  # seconds
# OpenSearch refuses to run as root.
ACCOUNT = pwd.getpwnam("nobody") if os.getuid() == 0 else None


def _home() -> Path:
    home = Path(__file__).resolve().parent / "local-cluster"
    if ACCOUNT and not all(folder.stat().st_mode & stat.S_IXOTH for folder in home.parents):
        return Path("/var/cache/crosslex-local-cluster")  # the checkout is closed to that account
    return home


HOME = _home()
SERVER = HOME / "server"
PROGRAM = SERVER / "libexec" / "opensearch"


def install() -> None:
    if (PROGRAM / "plugins").is_dir():
        return
    if not shutil.which("micromamba"):
        sys.exit(
            "Error: micromamba is needed to install OpenSearch; install it, or use indexes/compose.yaml."
        )
    print(f"Installing {PACKAGE} in {SERVER}", file=sys.stderr)
    shutil.rmtree(SERVER, ignore_errors=True)
    command = ["micromamba", "create", "-qy", "-p", str(SERVER), "--override-channels", "-c", "conda-forge"]
    if subprocess.run([*command, PACKAGE], stdout=sys.stderr).returncode:
        sys.exit(f"Error: micromamba could not install {PACKAGE}.")
    (PROGRAM / "plugins").mkdir()


@dataclass(frozen=True)
class Node:
    folder: Path

    @property
    def url(self) -> str:
        return f"http://{self._address('http')}"

    def _address(self, kind: str) -> str:
        return (self.folder / "logs" / f"{kind}.ports").read_text().split()[0]

    def process(self) -> int | None:
        """The id of its process, if it runs. An id that has passed to another program does not count."""
        try:
            id = int((self.folder / "logs" / "pid").read_text())
            command = Path(f"/proc/{id}/cmdline").read_text() if sys.platform == "linux" else _command_of(id)
        except (OSError, ValueError):
            return None
        return id if str(self.folder / "config") in command else None

    def start(self, port: int, heap: str, joining: "Node | None" = None) -> None:
        """Port 0 is any free one. A node that joins another holds data, but leaves the leading to the first."""
        if port and _is_taken(port):
            sys.exit(f"Error: port {port} is in use; choose another with --port.")
        install()
        self._prepare()
        settings = {
            "network.host": HOST,
            "http.port": port,
            "transport.port": 0,
            "node.name": self.folder.name,
            "node.portsfile": True,
            "path.data": str(self.folder / "data"),
            "path.logs": str(self.folder / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
            "discovery.seed_hosts": [joining._address("transport")] if joining else [],
            "cluster.initial_cluster_manager_nodes": [(joining or self).folder.name],
            "node.roles": ["data"] if joining else ["data", "cluster_manager"],
        }
        (self.folder / "config" / "opensearch.yml").write_text(json.dumps(settings, indent=2))
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(SERVER / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(self.folder / "config"),
            "OPENSEARCH_TMPDIR": str(self.folder / "logs"),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
        }
        with (self.folder / "output.log").open("w") as log:
            server = subprocess.Popen(
                [PROGRAM / "bin" / "opensearch"],
                env=environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=ACCOUNT.pw_uid if ACCOUNT else None,
                group=ACCOUNT.pw_gid if ACCOUNT else None,
                extra_groups=[] if ACCOUNT else None,
            )
        (self.folder / "logs" / "pid").write_text(str(server.pid))
        try:
            self._await(server)
        except BaseException:
            server.kill()
            raise

    def _await(self, server: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + STARTS_WITHIN
        while not self._is_ready():
            if server.poll() is not None or time.monotonic() > deadline:
                output = (self.folder / "output.log").read_text()
                sys.exit(f"{output[-3000:]}\nError: OpenSearch did not start.")
            time.sleep(0.25)

    def _prepare(self) -> None:
        shutil.rmtree(self.folder / "logs", ignore_errors=True)
        shutil.rmtree(self.folder / "config", ignore_errors=True)
        shutil.copytree(PROGRAM / "config", self.folder / "config")
        options = self.folder / "config" / "jvm.options"
        # These lines would write into the installation.
        lines = [
            line for line in options.read_text().splitlines() if "logs/" not in line and "Dump" not in line
        ]
        options.write_text("\n".join(lines))
        for name in "config", "data", "logs":
            (self.folder / name).mkdir(exist_ok=True)
            if ACCOUNT:
                os.chown(self.folder / name, ACCOUNT.pw_uid, ACCOUNT.pw_gid)

    def _is_ready(self) -> bool:
        try:
            connection = HTTPConnection(self._address("http"), timeout=30)
            connection.request("GET", "/_cluster/health?wait_for_status=yellow&timeout=5s")
            return connection.getresponse().status == 200
        except (OSError, IndexError):
            return False

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if id := self.process():
            os.kill(id, how)
        while self.process():
            time.sleep(0.1)


def _command_of(id: int) -> str:
    return subprocess.run(["ps", "-ww", "-o", "args=", "-p", str(id)], capture_output=True, text=True).stdout


def _is_taken(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return True
    return False


@contextmanager
def throwaway(count: int = 1, heap: str = "512m") -> Iterator[Sequence[Node]]:
    """A new cluster on free ports, which is stopped and erased afterwards."""
    HOME.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME) as folder, ExitStack() as stack:
        Path(folder).chmod(0o755)
        nodes = [Node(Path(folder) / f"node-{number}") for number in range(count)]
        for number, node in enumerate(nodes):
            stack.callback(node.stop, signal.SIGKILL)
            node.start(0, heap, nodes[0] if number else None)
        yield nodes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["up", "down", "run"])
    parser.add_argument("command", nargs="*")
    parser.add_argument("--port", type=int, default=9200, help="for 'up'; 0 is any free one")
    parser.add_argument("--heap", default="1g")
    arguments, node = parser.parse_args(), Node(HOME / "node")
    if (arguments.action == "run") != bool(arguments.command):
        parser.error("'run' takes a command, and the others none")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that a throwaway cluster is stopped
    os.umask(0o022)  # the server's account must read its files
    if arguments.action == "run":
        with throwaway(heap=arguments.heap) as (node,):
            return subprocess.call(arguments.command, env={**os.environ, "CROSSLEX_TEST_CLUSTER": node.url})
    if arguments.action == "down":
        node.stop()
        return 0
    if not node.process():
        node.start(arguments.port, arguments.heap)
    print(node.url)
    return 0


if __name__ == "__main__":
    sys.exit(main())
