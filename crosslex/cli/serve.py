"""The `serve` command."""

from typing import Annotated

import typer

from crosslex.cli.options import DEFAULT_INDEX, IndexOption, open_index
from crosslex.cli.output import note
from crosslex.errors import needs_extra


def serve(
    location: IndexOption = DEFAULT_INDEX,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str, typer.Option(envvar="CROSSLEX_TOKEN", metavar="SECRET", help="What every visitor must give.")
    ] = "",
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--host-name",
            envvar="CROSSLEX_HOST_NAME",
            metavar="NAME",
            help="A name that visitors reach it by, such as a reverse proxy's.",
        ),
    ] = None,
) -> None:
    """Serve a search page and an HTTP API."""
    with needs_extra("web"):
        from crosslex.web import Access, create_app
        from crosslex.web.server import address_of, listen, run

    access = Access.on(host, token, names or ())
    app = create_app(index := open_index(location), access)
    with listen(host, port) as listener:
        note(f"Serving {index.store.location} at {address_of(listener)} (Ctrl+C stops it)")
        if access.names and not token:
            note("There is no token, so the reverse proxy alone decides who may read the index.")
        run(app, listener)
