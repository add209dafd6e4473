"""Markdown, whose YAML front matter names fields as a row's columns do."""

import re
from dataclasses import replace

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers.files import MAX_NESTING, check_length, check_nesting, decode
from crosslex.readers.markup import parse_html
from crosslex.readers.records import WEB_ADDRESS, Columns
from crosslex.readers.rows import Row, column_name
from crosslex.readers.webpage import LAYOUT

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[#\w\"' -]+[:\n])(.{0,100000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL
)


def parse(data: bytes) -> list[Document]:
    text = re.sub("\r\n?", "\n", decode(data).replace("\xa0", " ").replace("\0", ""))
    check_length(len(text))
    match = _FRONT_MATTER.match(text)
    fields = _fields(match[1]) if match else {}
    if match and fields:
        text = text[match.end() :]
    if WEB_ADDRESS.match(str(fields.get("source"))) and "url" not in fields:
        fields["url"] = fields.pop("source")
    page = parse_html(_as_html(text))
    act = Columns.mapped({}).document(fields, text=LAYOUT.text(page))
    return [replace(act, title=act.title or LAYOUT.line(page.find("body/h1")))]


def _as_html(text: str) -> str:
    markdown = MarkdownIt(options_update={"maxNesting": MAX_NESTING + 2}).enable("table")
    markdown.add_render_rule("list_item_open", _numbered_item)
    tokens = markdown.parse(text)
    check_nesting(max((token.level for token in tokens), default=0))  # the parser drops what lies deeper
    return str(markdown.renderer.render(tokens, markdown.options, {}))


def _numbered_item(renderer: object, tokens: list[Token], position: int, *_: object) -> str:
    """Provisions are cited by the numbers that HTML would leave to the browser."""
    item = tokens[position]
    return f"<li>{item.info}{item.markup} " if item.info else "<li>"


def _fields(front_matter: str) -> Row:
    try:
        depth = 0
        for event in yaml.parse(front_matter, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            check_nesting(depth)
            if isinstance(event, yaml.AliasEvent):  # a few of them can stand for billions of values
                raise InputError("Its front matter uses YAML aliases; write the values out.")
        # The base loader builds only strings, so `lang: no` and `id: 007` stay as written.
        fields = yaml.load(front_matter, yaml.BaseLoader)
    except yaml.YAMLError as fault:
        raise InputError(
            f"Its front matter is not valid YAML ({' '.join(str(fault).split())[:150]})."
        ) from fault
    return {column_name(name): value for name, value in fields.items()} if isinstance(fields, dict) else {}
