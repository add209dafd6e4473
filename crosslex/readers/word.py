"""DOCX, as it reads with all tracked changes accepted. Footnotes follow the text; comments are left out."""

import io
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers.files import check_size, decode
from crosslex.readers.markup import parse_xml
from crosslex.readers.prose import tidy
from crosslex.readers.walking import open_member, open_zip

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the container of old and of encrypted Word files
_DELETION_MARK = "▌"  # where the European Parliament struck text out
_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}


def parse(data: bytes) -> list[Document]:
    if data.startswith(_COMPOUND_FILE):
        raise InputError("It is encrypted, or in the old Word format; save it as DOCX without a password.")
    with open_zip(io.BytesIO(data)) as archive:
        bodies = sorted(name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name))
        if not bodies:
            raise InputError("It is a ZIP archive, but not a Word document.")
        notes = [name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in archive.namelist()]
        text = "".join(piece for name in (bodies[0], *notes) for piece in _pieces(archive, name))
    return [Document(text="\n".join(tidy(text.replace(_DELETION_MARK, "").split("\n"))))]


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[str]:
    member = archive.getinfo(name)
    check_size(member.file_size)
    root = parse_xml(decode(open_member(archive, member).read(member.file_size)))
    # A text box is stored twice, the second time as a fallback.
    etree.strip_elements(root, "del", "moveFrom", "Fallback", "pPr")
    # It is anchored in mid-paragraph, where it would part a sentence.
    for box in reversed(list(root.iter("txbxContent"))):
        if (paragraph := next(box.iterancestors("p"), None)) is not None:
            paragraph.addnext(box)
    for element in root.iter("t", *_MARKS):
        yield (element.text or "").replace("\n", " ") if element.tag == "t" else _MARKS[element.tag]
