"""Small files of each format, made from plain paragraphs."""

import gzip
import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

from crosslex.readers import read

TEXTS = {
    "en": "The Member States shall notify the Commission of the fishing quotas for cod in each year.",
    "es": "Los Estados miembros comunicarán a la Comisión las cuotas de pesca del bacalao cada año.",
    "fr": "Les États membres communiquent à la Commission les quotas de pêche du cabillaud de l’année.",
    "pt": "Os Estados-Membros comunicarão à Comissão as quotas de pesca do bacalhau em cada mês.",
    "it": "Gli Stati membri comunicano alla Commissione i contingenti di pesca del merluzzo.",
}


def outcome(*sources, **options):
    """The documents and the skipped inputs."""
    skipped = []
    return list(read(*sources, on_skip=skipped.append, **options)), skipped


def each(template, paragraphs):
    return "".join(template.format(escape(paragraph)) for paragraph in paragraphs)


def tei(paragraphs, id="32001R0001", lang="en", title="", labels=()):
    return f"""<?xml version="1.0" encoding="utf-8"?><!DOCTYPE TEI.2 SYSTEM "../../tei2.dtd">
    <TEI.2 id="jrc{id}-{lang}" n="{id}" lang="{lang}"><teiHeader lang="en" date.created="2007-04-24">
    <fileDesc><titleStmt><title>JRC-ACQUIS {id} English</title>
    {each("<title>{}</title>", filter(None, [title]))}</titleStmt></fileDesc><profileDesc><textClass>
    {each('<classCode scheme="eurovoc">{}</classCode>', labels)}
    </textClass></profileDesc></teiHeader>
    <text><body><div type="body">{each("<p>{}</p>", paragraphs)}</div></body></text></TEI.2>""".encode()


def formex(paragraphs, title=""):
    return f"""<ACT><BIB.INSTANCE><DATE ISO="20070522">20070522</DATE><LG.DOC>EN</LG.DOC></BIB.INSTANCE>
    <TITLE><TI><P>{title}</P></TI></TITLE>
    <ENACTING.TERMS><ARTICLE>{each("<ALINEA>{}</ALINEA>", paragraphs)}</ARTICLE>
    </ENACTING.TERMS></ACT>""".encode()


def akoma_ntoso(paragraphs):
    return f"""<an:akomaNtoso xmlns:an="http://www.akomantoso.org/2.0"><an:act><an:meta><an:identification>
    <an:FRBRExpression><an:FRBRlanguage language="eng"/></an:FRBRExpression></an:identification></an:meta>
    <an:body>{each("<an:p>{}</an:p>", paragraphs)}</an:body></an:act></an:akomaNtoso>""".encode()


def html(paragraphs):
    return f"""<html lang="de"><head><style>p {{}}</style></head><body><nav>Home</nav><script>go()</script>
    {each("<p>{}", paragraphs)}<footer>Cookies</footer></body></html>""".encode()


def docx(paragraphs, more="", footnotes=()):
    paragraph = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>"
    part = (
        '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{}</w:document>'
    )
    return zipped(
        {
            "word/document.xml": part.format(each(paragraph, paragraphs) + more),
            "word/footnotes.xml": part.format(each(paragraph, footnotes)),
        }
    )


def pdf(*pages, locked=False):
    """Each page is a list of lines. In a line, ^ stands for the ligature fi."""
    encoding = b"<</BaseEncoding/WinAnsiEncoding/Differences[94/fi]>>"
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding%b>>" % encoding
    kids = b" ".join(b"%d 0 R" % (4 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/MediaBox[0 0 595 842]/Count %d/Kids[%b]>>" % (len(pages), kids),
        font,
    ]
    for lines in pages:
        shown = b"".join(b"<%b> Tj T* " % line.encode("cp1252").hex().encode() for line in lines)
        content = b"BT /F 9 Tf 12 TL 20 800 Td %b ET" % shown
        objects += [
            b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
            % (len(objects) + 2),
            b"<</Length %d>>\nstream\n%b\nendstream" % (len(content), content),
        ]
    lock = b"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%b>/U<%b>>>" % (b"1" * 64, b"2" * 64)
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % numbered for numbered in enumerate(objects, 1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R%b>>\n%%%%EOF" % (body, lock * locked)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def tarred(members, compress=True):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return gzip.compress(stream.getvalue(), 1, mtime=0) if compress else stream.getvalue()
