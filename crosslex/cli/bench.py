"""The `bench` command."""


def bench() -> None:
    raise NotImplementedError
