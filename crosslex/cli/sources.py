"""The options that say what to read, shared by the commands that take documents."""

from typing import Annotated

import typer

SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...", help="Files, folders, archives, corpus:jrc-acquis or corpus:multieurlex."
    ),
]
LangOption = Annotated[
    str | None,
    typer.Option("--lang", metavar="L", help="The language of input that states none. Detected when absent."),
]
LanguagesOption = Annotated[
    str | None,
    typer.Option("--languages", metavar="L,L", help="Read only the editions in these languages."),
]
IdPrefixOption = Annotated[
    str,
    typer.Option("--id-prefix", metavar="P", help="Put this before each id, to keep numbered files apart."),
]
LimitOption = Annotated[
    int | None,
    typer.Option("--limit", metavar="N", min=1, help="Stop after N documents, for a quick trial."),
]
ColumnsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="FIELD=NAME", help="The column that holds a field, as in text=Contenido."
    ),
]


def parse_languages(option: str | None) -> list[str] | None:
    """`--languages en,es` as the `languages` of `read`."""
    return (option or "").replace(",", " ").replace(";", " ").split() or None


def parse_columns(options: list[str] | None) -> dict[str, str]:
    """Each `--column text=Contenido` as the `columns` of `read`."""
    pairs = [option.partition("=") for option in options or []]
    for field, _, column in pairs:
        if not column.strip():
            raise typer.BadParameter(
                f"'{field}' must be FIELD=NAME, as in text=Contenido.", param_hint="--column"
            )
    return {field: column for field, _, column in pairs}
