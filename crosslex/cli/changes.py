"""The commands that write: index, retrain, remove and copy."""

from typing import Annotated, Any

import typer

from crosslex.cli import options, sources
from crosslex.cli.options import DEFAULT_INDEX, IndexOption, open_index
from crosslex.cli.output import Format, FormatOption, print_jsonl, print_line, progress_bar, reporting_skips


@options.with_settings
def index(
    source: sources.SourcesArgument,
    location: IndexOption = DEFAULT_INDEX,
    lang: sources.LangOption = None,
    languages: sources.LanguagesOption = None,
    id_prefix: sources.IdPrefixOption = "",
    limit: sources.LimitOption = None,
    column: sources.ColumnsOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite ids that other sources hold.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop documents that have left these sources.")
    ] = False,
    no_retrain: Annotated[
        bool, typer.Option("--no-retrain", help="Keep the model even if it is stale.")
    ] = False,
    format: FormatOption = Format.table,
    thesaurus: options.ThesaurusOption = None,
    **settings: Any,
) -> None:
    """Add documents: new ones are added, changed ones replaced, the rest passed over."""
    from crosslex.index import Index

    target = Index(location)
    with reporting_skips() as skipped:
        with progress_bar() as progress:
            summary = target.add(
                *source,
                lang=lang,
                languages=sources.parse_languages(languages),
                id_prefix=id_prefix,
                limit=limit,
                columns=sources.parse_columns(column),
                replace=replace,
                prune=prune,
                retrain=not no_retrain,
                thesaurus=thesaurus,
                on_skip=skipped.append,
                progress=progress,
                **settings,
            )
        if format == Format.jsonl:
            print_jsonl(summary)
        else:
            counts = vars(summary) | {"skipped": len(skipped)}
            outcomes = [
                f"{counts[name]:,} {name}"
                for name in ("replaced", "unchanged", "pruned", "skipped")
                if counts[name]
            ]
            trained = " The model was trained." if summary.retrained else ""
            print_line(
                f"{target.store.location}: {', '.join([f'{summary.added:,} added', *outcomes])}.{trained}"
            )


@options.with_settings
def retrain(
    location: IndexOption = DEFAULT_INDEX,
    thesaurus: options.ThesaurusOption = None,
    **settings: Any,
) -> None:
    """Learn the model afresh from the stored documents."""
    target = open_index(location)
    with progress_bar() as progress:
        target.retrain(thesaurus=thesaurus, progress=progress, **settings)
    info = target.info()
    print_line(
        f"{info.location}: trained {info.topics:,} {info.model} topics on {info.documents:,} documents."
    )


def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    location: IndexOption = DEFAULT_INDEX,
    lang: Annotated[
        str | None, typer.Option(metavar="L", help="Remove only the editions in this language.")
    ] = None,
) -> None:
    """Erase acts from the index, in all their editions."""
    target = open_index(location)
    print_line(f"{target.store.location}: {target.remove(ids, lang=lang):,} removed.")


def copy(
    destination: Annotated[str, typer.Argument(metavar="DESTINATION", help="A new folder or cluster URL.")],
    location: IndexOption = DEFAULT_INDEX,
) -> None:
    """Make a consistent copy of the index: a backup, a restore or a migration."""
    with progress_bar() as progress:
        info = open_index(location).copy(destination, progress=progress).info()
    print_line(f"{info.location}: {info.documents:,} copied.")
