"""The commands `crosslex match` and `crosslex extend-thesaurus`."""

from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from itertools import groupby
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from crosslex.cli.output import (
    Format,
    FormatOption,
    note,
    print_jsonl,
    print_rich,
    print_table,
    printable,
    reporting_skips,
)
from crosslex.cli.sources import (
    ColumnsOption,
    LangOption,
    LanguagesOption,
    SourcesArgument,
    parse_columns,
    parse_languages,
)
from crosslex.documents import Document, Skipped
from crosslex.errors import needs_extra
from crosslex.plugins.destinations import REPORT, check_destination
from crosslex.plugins.match.method import Average, Compare, Matcher, Method
from crosslex.plugins.match.results import Hit, Match
from crosslex.plugins.match.splitting import has_provisions, split

if TYPE_CHECKING:
    from crosslex.plugins.match.evaluation import Evaluation

_SHOWN_WORDS = 5
_SHOWN_CHARACTERS = 300

VectorsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Load word vectors, in word2vec's or fastText's format.")
]


class Split(StrEnum):
    files = "files"
    contract = "contract"
    commentary = "commentary"
    all = "all"
    none = "none"


def register_commands(app: typer.Typer) -> None:
    app.command("match")(match_command)
    app.command("extend-thesaurus")(extend_thesaurus_command)


def match_command(
    contract: Annotated[str, typer.Argument(help="A contract, a folder of them, or rows of clauses.")],
    commentary: Annotated[str, typer.Argument(help="A commentary, code or policy, or rows of chapters.")],
    k: Annotated[int, typer.Option("-k", min=1, help="Chapters for each clause.")] = 5,
    explain: Annotated[bool, typer.Option("--explain", help="Give each word's contribution.")] = False,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write an explained report.")] = None,
    links: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Evaluate against rows with query and target.")
    ] = None,
    splitting: Annotated[
        Split, typer.Option("--split", help="Split files but not rows, also one side's rows, all, or none.")
    ] = Split.files,
    matcher: Annotated[
        Matcher | None, typer.Option(help="How texts become vectors; terms by default.")
    ] = None,
    compare: Annotated[
        Compare, typer.Option(help="Whole chapters, best sentences, or both.")
    ] = Compare.blend,
    nouns: Annotated[bool, typer.Option("--nouns", help="Compare only the nouns.")] = False,
    average: Annotated[Average, typer.Option(help="How word vectors are averaged.")] = Average.tfidf,
    vectors: VectorsOption = None,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="More text to train word vectors on.")
    ] = None,
    encoder: Annotated[str, typer.Option(metavar="NAME", help="A sentence-transformers model.")] = "",
    lang: LangOption = None,
    chapter_languages: Annotated[
        str | None, typer.Option("--in", metavar="L,L", help="Match only chapters in these languages.")
    ] = None,
    columns: ColumnsOption = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Recommend, for each clause of a contract, the chapters of a commentary that bear on it."""
    from crosslex.plugins.match import evaluate, match
    from crosslex.readers import read_rows

    if links and (html or explain):
        raise typer.BadParameter("It prints figures only; drop --html and --explain.", param_hint="--links")
    with reporting_skips() as skipped:
        load = partial(_read, lang, columns, skipped)
        clauses = _fragments(load(contract), splitting, Split.contract)
        chapters = load(commentary, languages=chapter_languages)
        chapters = _fragments(chapters, splitting, Split.commentary)
        method = Method(
            matcher=matcher or "",
            compare=compare,
            nouns=nouns,
            average=average,
            vectors=vectors,
            corpus=load(*corpus or ()),
            encoder=encoder,
        )
        if links:
            pairs = [
                (str(row["query"]), str(row["target"])) for _, row in read_rows(links, ["query", "target"])
            ]
            _show_evaluation(evaluate(clauses, chapters, pairs, method=method), output_format)
            return
        if html:
            with needs_extra("match"):
                from crosslex.plugins.report import render_report
            check_destination(html, REPORT, (own.source for own in (*clauses, *chapters, *method.corpus)))
        matches = match(clauses, chapters, k, method=method, explain=explain or bool(html))
        if html:
            html.write_text(render_report(Path(__file__).with_name("matches.html"), matches=matches), "utf-8")
        for found in matches:
            print_jsonl(found.as_record()) if output_format is Format.jsonl else _show(found)
        skipped += [Skipped(found.clause.id, found.error) for found in matches if found.error]


def extend_thesaurus_command(
    groups: Annotated[Path, typer.Argument(help="Synonym groups: one a line, or rows with terms.")],
    sources: SourcesArgument,
    k: Annotated[int, typer.Option("-k", min=1, help="Proposals for each group.")] = 5,
    vectors: VectorsOption = None,
    lang: LangOption = None,
    languages: LanguagesOption = None,
    columns: ColumnsOption = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Propose new members for synonym groups, from the words of a corpus."""
    from crosslex.plugins.match.synonyms import extend_thesaurus, read_groups

    with reporting_skips() as skipped:
        known = read_groups(groups)
        corpus = _read(lang, columns, skipped, *sources, languages=languages)
        extensions = [
            found for found in extend_thesaurus(known, corpus, k, vectors=vectors) if found.proposals
        ]
        if output_format is Format.jsonl:
            for extension in extensions:
                print_jsonl(extension)
        elif extensions:
            rows = ((found.terms, (item.word for item in found.proposals)) for found in extensions)
            print_table(["Group", "Proposals"], ([", ".join(words) for words in row] for row in rows))
        note(f"There are proposals for {len(extensions)} of the {len(known)} groups.")


def _read(
    lang: str | None,
    columns: list[str] | None,
    skipped: list[Skipped],
    *sources: str,
    languages: str | None = None,
) -> list[Document]:
    from crosslex.readers import read

    selected, mapped = parse_languages(languages), parse_columns(columns)
    found = read(
        *sources, lang=lang, languages=selected, columns=mapped, any_language=True, on_skip=skipped.append
    )
    return list(found)


def _fragments(documents: Sequence[Document], splitting: Split, side: Split) -> list[Document]:
    from crosslex.readers.rows import JSON_SUFFIXES, TABLE_SUFFIXES

    fragments: list[Document] = []
    for source, found in groupby(documents, lambda document: document.source):
        own = list(found)
        # A compressed file has one more suffix.
        are_rows = not set(PurePath(source.lower()).suffixes[-2:]).isdisjoint(JSON_SUFFIXES + TABLE_SUFFIXES)
        if splitting in (side, Split.all) or (splitting is not Split.none and not are_rows):
            own = split(own)
        elif splitting is Split.files and all(map(has_provisions, own)):
            note(f"Each row of {source} is matched whole. To split the rows at headings, add --split {side}.")
        fragments += own
    return fragments


def _show_evaluation(result: "Evaluation", output_format: Format) -> None:
    figures = {"mrr": result.mrr, "frp": result.frp, "rp_score": result.rp_score}
    if output_format is Format.jsonl:
        print_jsonl({"queries": len(result.ranks), **figures})
    else:
        row = [len(result.ranks), *(f"{figure:.3f}" for figure in figures.values())]
        print_table(["Clauses", "MRR", "FRP", "RP-Score"], [row])


def _show(found: Match) -> None:
    from rich.padding import Padding
    from rich.text import Text

    clause = found.clause
    lines: list[Text | Padding] = [
        Text(printable(f"{clause.id}  {clause.title}".strip()), "bold"),
        Text(printable(_shortened(clause.text)), "dim"),
    ]
    for rank, hit in enumerate(found.hits, 1):
        lines.append(Text(printable(f"{rank:>3}. {hit.score:.2f}  {hit.id}  {hit.title}".rstrip()), "cyan"))
        passage = Text()
        for piece, _, share in hit.marked(_shortened(hit.passage), "chapter"):
            passage.append(printable(piece), "bold yellow" if share > 0.25 else "")
        details = [passage, *(Text(printable(line), "dim") for line in _reasons(hit))]
        lines += [Padding(detail, (0, 0, 0, 5), expand=False) for detail in details]
    print_rich(*lines, *([] if found.hits else ["     No chapter matches."]), "")


def _reasons(hit: Hit) -> list[str]:
    sides = {side: hit.words(side)[:_SHOWN_WORDS] for side in ("clause", "chapter")}
    return [
        f"{side}: {', '.join(f'{item.word} {item.contribution:+.3f}' for item in words)}"
        for side, words in sides.items()
        if words
    ]


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS].rsplit(" ", 1)[0] + " …"
