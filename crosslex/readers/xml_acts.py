"""XML files, told apart by their root."""

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers import akoma_ntoso, formex, tei, webpage
from crosslex.readers.files import decode
from crosslex.readers.markup import parse_xml


def parse(data: bytes) -> list[Document]:
    text = decode(data)
    if webpage.is_html(text):
        return webpage.parse(data)
    root = parse_xml(text)
    for schema in tei, formex, akoma_ntoso:
        if schema.describes(root):
            return list(schema.acts(root))
    raise InputError(
        f"Its root <{root.tag}> is not TEI, Formex, Akoma Ntoso or XHTML; save it as HTML or text."
    )
