"""The `serve` command."""


def serve() -> None:
    raise NotImplementedError
