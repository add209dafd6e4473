import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.samples import TEXTS, akoma_ntoso, docx, formex, html, outcome, pdf, tarred, tei, zipped

from crosslex.readers import read, read_bytes

WRITERS = {"tei.xml": tei, "formex.xml": formex, "act.akn": akoma_ntoso, "act.html": html, "act.docx": docx}
WORDS = st.text("abcdeéñçœßXYZ<>&'\"«»€", min_size=5, max_size=9)
PARAGRAPHS = st.lists(st.lists(WORDS, min_size=1, max_size=6).map(" ".join), min_size=1, max_size=5)
SPANISH = [TEXTS["es"]] * 3
SAMPLES = {name: write(SPANISH) for name, write in WRITERS.items()} | {
    "act.pdf": pdf(SPANISH),
    "act.md": f"---\ntitle: Ley\nlabels: [1, 2]\n---\n# Ley\n\n1. {TEXTS['es']}".encode(),
    "acts.csv": f'id,text,date,labels\n1,"{TEXTS["es"]}",2020-01-02,"[1, 2]"\n'.encode(),
    "acts.jsonl": f'{{"id": 1, "labels": [1], "text": {{"es": "{TEXTS["es"]}"}}}}\n'.encode(),
    "acts.zip": zipped({"a.xml": tei(SPANISH), "b.txt": TEXTS["es"]}),
    "acts.tgz": tarred({"a.xml": tei(SPANISH)}),
    "acts.tar": tarred({"a.xml": tei(SPANISH)}, compress=False)[:3072],
}


def only(data, name, **options):
    [document] = read_bytes(data, name, on_skip=lambda skipped: pytest.fail(str(skipped)), **options)
    return document


@pytest.mark.parametrize("name", WRITERS)
@given(PARAGRAPHS)
def test_paragraphs_come_back_as_written(name, paragraphs):
    assert only(WRITERS[name](paragraphs), name, lang="en").text.split("\n") == paragraphs


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=40)
@given(st.data())
def test_a_damaged_file_is_read_or_reported(name, data):
    start = data.draw(st.integers(0, len(SAMPLES[name])))
    end = start + data.draw(st.sampled_from([0, 1, 7, 10**6]))
    damaged = SAMPLES[name][:start] + data.draw(st.binary(max_size=7)) + SAMPLES[name][end:]
    skipped = []
    documents = list(read_bytes(damaged, name, on_skip=skipped.append))
    assert documents or skipped
    assert all(document.id and document.text and document.lang for document in documents)
    assert not any("unexpectedly" in item.reason for item in skipped)


def test_jrc_version_3():
    paragraphs = [
        "Decisi%oacute%n %quot%A%quot% a 20%deg%C [pic]",
        "+++++ ANNEX 1 +++++",
        "5% o 10% y 5%-10%",
    ]
    data = tei(paragraphs, "22006A0211(01)", "es", "Acuerdo de 3 de mayo de 2005", labels=["1474", "210"])
    act = only(data, "jrc22006A0211_01-es.xml")
    assert (act.id, act.lang, act.labels, act.date) == ("22006A0211(01)", "es", ("1474", "210"), "2005-05-03")
    assert (act.title, act.text) == ("Acuerdo de 3 de mayo de 2005", 'Decisión "A" a 20°C\n5% o 10% y 5%-10%')


@pytest.mark.parametrize(
    ("title", "celex"),
    [
        ("Council Regulation (EC) No 555/2007", "32007R0555"),
        ("Règlement d’exécution (UE) 2019/12 de la Commission", "32019R0012"),
        ("Directiva 95/46/CE del Parlamento", "31995L0046"),
        ("Corrigendum to Regulation (EU) 2016/679", None),
    ],
)
def test_formex_takes_its_celex_number_from_its_title(title, celex):
    act = only(formex(["x"], title), "L_2007131EN.01000101.xml")
    assert (act.title, act.date) == (title, "2007-05-22")
    assert act.id == celex if celex else act.id.startswith("L_2007131EN.01000101-")


def test_formex_numbers_quotation_marks_and_notes():
    item = """<NP><NO.P>(a)</NO.P><TXT><QUOT.START CODE="2018"/>ship<QUOT.END CODE="2019"/><NOTE>
    <P>OJ L 1.</P></NOTE> means</TXT></NP>"""
    assert only(formex(["@"]).replace(b"@", item.encode()), "a.xml").text == "(a) ‘ship’ means\nOJ L 1."


def test_the_portal_gives_the_act_and_not_its_menus():
    page = f"""<html lang="en"><head><title>EUR-Lex - 32007R0555 - EN - EUR-Lex</title></head><body>
    <div>{TEXTS["en"] * 9}</div><p id="originalTitle">Règlement du 22 mai 2007</p>
    <div id="document1"><table><tr><td><p>(1)</p></td><td><p>{TEXTS["fr"]}</p></td></tr></table></div>"""
    act = only(page.encode("cp1252"), "saved.html")
    assert (act.id, act.lang, act.date, act.text) == ("32007R0555", "fr", "2007-05-22", f"(1) {TEXTS['fr']}")


def test_tracked_changes_are_accepted():
    changed = """<w:p><w:r><w:t>within </w:t></w:r><w:del><w:r><w:delText>ten</w:delText></w:r></w:del>
    <w:ins><w:r><w:t>twenty</w:t><w:noBreakHyphen/><w:t>one</w:t><w:tab/><w:t>days</w:t></w:r></w:ins></w:p>"""
    act = only(docx(["Draft 3", "SUPPLY AGREEMENT"], changed, ["A note."]), "a.docx", lang="en")
    assert act.text == "Draft 3\nSUPPLY AGREEMENT\nwithin twenty-one days\nA note."
    assert act.title.startswith("SUPPLY AGREEMENT")


def test_a_text_box_follows_the_paragraph_that_it_is_anchored_in():
    box = "<w:r><w:pict><w:txbxContent><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>"
    boxes = box.format("Draft") + box.format("Secret")
    body = f"<w:p><w:r><w:t>The Buyer shall </w:t></w:r>{boxes}<w:r><w:t>not resell.</w:t></w:r></w:p>"
    assert only(docx([], body), "a.docx", lang="en").text == "The Buyer shall not resell.\nDraft\nSecret"


def test_pdf_text_is_mended():
    first = [
        "O regime ^scal previsto na presente lei aplica-se a todos os contribuintes do pa´is e ao seu regu-",
        "lamento, sem prejuízo do disposto nas convenções internacionais em vigor nem no Decreto-",
        "Lei de 1966.",
    ]
    pages = [
        [f"Diário, página {n}", *(f"{word} {letter}." for word in ("Um", "Dois", "Três")), *first]
        for n, letter in enumerate("ABC")
    ]
    for page, letter in zip(pages, "ABC", strict=True):
        page += [f"Fim {letter * n}." for n in (1, 2, 3)]
    text = only(pdf(*pages), "a.pdf").text
    assert text.count("Diário") == 1
    assert (
        "\nO regime fiscal previsto na presente lei aplica-se a todos os contribuintes do país e ao seu "
        "regulamento, sem prejuízo do disposto nas convenções internacionais em vigor nem no "
        "Decreto-Lei de 1966.\n"
    ) in text


def test_markdown_keeps_numbers_and_front_matter():
    front = "---\r\nTitle: Ley 3\r\nid: 007\r\nsource: https://example.org/3\r\nstatus: vigente\r\n---\r\n"
    act = only(
        f"{front}## Uno\n\n4. **Los** [datos](https://example.org)\n5. Otros".encode(), "a.md", lang="es"
    )
    assert (act.id, act.title, act.url, act.metadata) == (
        "007",
        "Ley 3",
        "https://example.org/3",
        {"status": "vigente"},
    )
    assert act.text == "Uno\n4. Los datos\n5. Otros"


@given(st.integers(60, 120))
def test_wrapped_text_reads_like_unwrapped_text(width):
    paragraphs = ["Ley 3/2018, de 5 de diciembre de 2018", *[" ".join(SPANISH)] * 3]
    wrapped = "\r\n\r\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    act = only(wrapped.encode(), "ley.TXT")
    assert act.text.split() == " ".join(paragraphs).split()
    assert all(paragraph.endswith("año.") for paragraph in act.text.split("\n")[1:])
    assert (act.title, act.date, act.lang) == (paragraphs[0], "2018-12-05", "es")


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
BAD_FILES = {
    "scan.pdf": (pdf([], []), "OCR"),
    "locked.pdf": (pdf(SPANISH, locked=True), "encrypted"),
    "page.pdf": (b"<html>Not found</html>", "not a PDF"),
    "cut.xml": (tei(SPANISH)[:-30], "cut short"),
    "cut.xhtml": (b'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Los', "cut short"),
    "bodiless.xml": (tei([]), "text is empty"),
    "other.xml": (b"<invoice/>", "<invoice>"),
    "deep.xml": (b"<TEI.2>" + b"<p>" * 300 + b"</p>" * 300 + b"</TEI.2>", "depth"),
    "deep.html": (b"<p>x" + b"<div>" * 3000 + b"lost", "nested past the limit"),
    "deep.md": (b">" * 200 + b" lost", "nested past the limit"),
    "front.md": (b"---\na: " + b"[" * 40_000 + b"\n---\nx", "nested past the limit"),
    "wide.csv": (b"text" + b",c" * 1000 + b"\nx", "1,000 columns"),
    "aliases.md": (b"---\na: &a [x]\nb: [*a, *a]\n---\nx", "aliases"),
    "laughs.xml": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><TEI.2>&e12;</TEI.2>'.encode(), "amplification"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted"),
    "old.doc": (b"x", "save it as DOCX"),
    "photo.jpg": (b"x", "not supported"),
    "binary.txt": (bytes(range(256)) + bytes(99), "binary"),
    "empty.txt": (b"", "empty"),
    "blank.txt": (b" \n", "empty"),
    "italian.txt": (TEXTS["it"].encode(), "'it', which is not supported"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_and_the_rest_is_read(save, tmp_path, name):
    path, _ = save(name, BAD_FILES[name][0]), save("z.txt", TEXTS["en"])
    [document], [skipped] = outcome(tmp_path)
    assert (document.text, skipped.source) == (TEXTS["en"], str(path))
    assert BAD_FILES[name][1] in skipped.reason


def test_external_entities_are_not_loaded(save):
    secret, dtd = save("secret.txt", "password"), save("a.dtd", '<!ENTITY x "password">')
    for doctype in f'[<!ENTITY x SYSTEM "{secret.as_uri()}">]', f'SYSTEM "{dtd.as_uri()}"':
        result = outcome(
            save("a.xml", f'<!DOCTYPE TEI.2 {doctype}><TEI.2 lang="en"><text>a &x;</text></TEI.2>')
        )
        assert any(result)
        assert "password" not in repr(result)


def test_the_longest_real_acts_are_read_and_far_longer_ones_refused():
    assert len(only(tei(["word " * 400] * 800), "a.xml").text) > 1_500_000
    skipped = []
    assert not list(read_bytes(b"word " * 6_000_001, "a.txt", on_skip=skipped.append))
    assert "30,000,000 characters" in skipped[0].reason


REAL_FILES = {
    "eu_COM": ("en", "2013-09-17", "52013PC0619", "Proposal for a REGULATION OF THE EUROPEAN PARLIAMENT"),
    "uk_pga": ("en", "2014-07-17", "uk_pga", "Data Retention and Investigatory Powers Act 2014"),
    "za_Judgement": ("en", "2008-11-26", "za_", "Fourway Haulage v SA National Roads Agency"),
    "eu-2023": (
        "pt",
        "",
        "eu-2023",
        "REGULAMENTO (UE) 2026/... DO PARLAMENTO EUROPEU E DO CONSELHO de ... relativo",
    ),
    "02016R0679": ("fr", "2016-04-27", "02016R0679-20160504", "RÈGLEMENT (UE) 2016/679 DU PARLEMENT"),
    "31995L0046": ("en", "1995-10-24", "31995L0046", "Directive 95/46/EC of the European Parliament"),
    "32001L0004": ("fr", "2001-01-19", "02001L0004-20010101", "Directive 2001/4/CE du Conseil"),
    "32016R0679.oj.en": ("en", "2016-04-27", "32016R0679", "REGULATION (EU) 2016/679 OF THE"),
    "32016R0679.oj.fr": ("fr", "2016-04-27", "32016R0679", "RÈGLEMENT (UE) 2016/679 DU"),
    "CL2016R0679EN0000020.0001.xml": (
        "en",
        "2016-04-27",
        "02016R0679-20160504",
        "Regulation (EU) 2016/679 of",
    ),
    "jrc31958D1006": ("en", "1958", "31958D1006(01)", 'DECISION creating the "Official Journal'),
    "jrc31958R0001": ("en", "1958", "31958R0001", "EEC Council: Regulation No 1"),
    "jrc31958R0003": ("en", "1958", "31958R0003(01)", "REGULATION (EURATOM) No 3"),
    "BOE-A": ("es", "2018-12-05", "BOE-A-2018-16673", "Ley Orgánica 3/2018"),
    "pt-lei": ("pt", "", "pt-lei-8-2017", "Lei n.º 8/2017"),
}


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_do_not_depend_on_their_names(shared_data, name):
    [path] = (shared_data / "files").glob(f"*/{name}*")
    lang, date, id, title = REAL_FILES[name]
    [act] = read(path)
    assert (act.lang, act.date, act.id[: len(id)], act.title[: len(title)]) == (lang, date, id, title)
    assert not any(debris in act.text for debris in ("Expand all", "Avis juridique", "▼", "\ufffe", "\n\n"))
    if act.url:
        renamed = only(path.read_bytes(), f"download{path.suffix}")
        assert (renamed.url, renamed.title) == (act.url, act.title)


def test_a_title_as_long_as_the_text_is_not_taken_for_a_wrapped_line():
    title = "Council Regulation on the fishing quotas for cod in the Baltic Sea and in the North Sea"
    assert only(f"{title}\n{TEXTS['en']}".encode(), "a.txt").title == title
