"""Markdown, whose YAML front matter names fields as a row's columns do."""

import re
from dataclasses import replace

import yaml
from markdown_it import MarkdownIt

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers.files import decode
from crosslex.readers.markup import parse_html
from crosslex.readers.records import WEB_ADDRESS, Columns
from crosslex.readers.rows import Row, column_name
from crosslex.readers.webpage import LAYOUT

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[#\w\"' -]+[:\n])(.{0,100000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL
)


def parse(data: bytes) -> list[Document]:
    text = re.sub("\r\n?", "\n", decode(data))
    match = _FRONT_MATTER.match(text)
    fields = _fields(match[1]) if match else {}
    if match and fields:
        text = text[match.end() :]
    if WEB_ADDRESS.match(str(fields.get("source"))) and "url" not in fields:
        fields["url"] = fields.pop("source")
    page = parse_html(MarkdownIt().enable("table").render(text))
    act = Columns.mapped({}).document(fields, text=LAYOUT.text(page))
    return [replace(act, title=act.title or LAYOUT.line(page.find("body/h1")))]


def _fields(front_matter: str) -> Row:
    try:
        # The base loader builds only strings, so `lang: no` and `id: 007` stay as written.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(front_matter, yaml.BaseLoader)):
            raise InputError("Its front matter uses YAML aliases; write the values out.")
        fields = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as fault:
        raise InputError(
            f"Its front matter is not valid YAML ({' '.join(str(fault).split())[:150]})."
        ) from fault
    return {column_name(name): value for name, value in fields.items()} if isinstance(fields, dict) else {}
