import csv
import gzip
import io
import json
import unicodedata
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers.samples import TEXTS, outcome

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers import parse_date, read, read_bytes, read_rows, write_csv

CLEAN = f"""id,lang,title,text,date,labels,court
1,es,Año uno,"{TEXTS["es"]}",2024-02-25,"12|34",Audiencia
2,fr,Pêche,"{TEXTS["fr"]}",2023-03-04,56,
"""
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "semicolons": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "capitals": CLEAN.replace("id,lang,title,text", "ID, Lang ,TITLE,Text").replace(",es,", ",SPA,").encode(),
    "Spanish header": CLEAN.replace("lang,title,text,date", "Idioma,Título,Texto,Fecha").encode(),
    "title and blank rows": ("Text\n,,,\n" + CLEAN.replace("\n2", "\n\n,,,,\n2")).encode(),
    "float ids": CLEAN.replace("\n1,", "\n1.0,").replace(",56,", ",56.0,").encode(),
    "day first": CLEAN.replace("2024-02-25", "25/02/2024").replace("2023-03-04", "04/03/2023").encode(),
    "month first": CLEAN.replace("2024-02-25", "2/25/2024").replace("2023-03-04", "3/4/2023").encode(),
    "repeated header": CLEAN.replace("\n2", f"\n{CLEAN.splitlines()[0]}\n2").encode(),
}


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way):
    first, second = read_bytes(SAVED[way], "a.csv", on_skip=pytest.fail)
    assert first == Document(
        id="1",
        lang="es",
        title="Año uno",
        text=TEXTS["es"],
        labels=("12", "34"),
        date="2024-02-25",
        source="a.csv",
        metadata={"court": "Audiencia"},
    )
    assert (second.text, second.date, second.labels, second.metadata) == (
        TEXTS["fr"],
        "2023-03-04",
        ("56",),
        {},
    )


@pytest.mark.parametrize("text", ["año", "está", "não", "œuvre à 5 €", "l’été", "UNIÓN", TEXTS["pt"] * 3000])
def test_windows_1252_is_decoded_at_any_length(text):
    assert [document.text for document in read_bytes(text.encode("cp1252"), "a.txt", lang="es")] == [text]


def test_a_later_row_settles_the_order_of_day_and_month(save):
    documents, _ = outcome(save("a.csv", "text,date\na,01/02/2024\nb,25/02/2024\n"), lang="en")
    assert [document.date for document in documents] == ["2024-02-01", "2024-02-25"]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'"text"', "not a JSON object"),
        (b'{"text": " "}', "text is empty"),
        (b'{"text": null}', "text is empty"),
        (b'{"inhalt": "x"}', "--column text=NAME"),
        (b'{"text": "x", "lang": "it"}', "'it' is not supported"),
        (json.dumps({"text": TEXTS["it"]}).encode(), "seems to be 'it'"),
        (b'{"text": "12 34"}', "--lang"),
        (b'{"text": "x", "date": "01/02/2024"}', "day or the month first"),
        (b'{"text": "x", "id": "1.20E+87"}', "spreadsheet rounded"),
        (b'{"text": "caf\xe9 noir"}', "encoding"),
        (b'{"text": "x", "a": ' + b"[" * 200 + b"]" * 200 + b"}", "nested past the limit"),
        (b"[" * 100_000, "nested past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named_and_the_rest_is_read(save, bad, reason):
    good = json.dumps({"text": TEXTS["es"]}, ensure_ascii=False).encode()
    documents, [skipped] = outcome(path := save("a.jsonl", b"\n".join([good, b"", bad, good])))
    assert [document.text for document in documents] == [TEXTS["es"]] * 2
    assert (skipped.source, skipped.line) == (str(path), 3)
    assert reason in skipped.reason


def test_bad_table_rows_are_named_by_their_first_line(save):
    path = save("a.csv", 'id,text\n1,"two\nlines"\n2,a, b\n3,fine\n4,"open\n5,lost\n')
    documents, skipped = outcome(path, lang="en")
    assert [document.id for document in documents] == ["1", "3"]
    assert [item.line for item in skipped] == [4, 6]
    assert "more cells" in skipped[0].reason
    assert "up to line 7" in skipped[1].reason


def test_quotes_and_commas_are_text_where_nothing_else_is_possible(save):
    tsv, one_column = (
        save("a.tsv", 'id\ttext\n1\t"Ship" means a boat\n'),
        save("b.csv", "text\nOne, two; three\n"),
    )
    assert [d.text for d in read(tsv, one_column, lang="en")] == ['"Ship" means a boat', "One, two; three"]


def test_columns_can_be_mapped(save):
    path = save("a.csv", f"Número;Inhalt;Text\n7;{TEXTS['es']};note\n")
    [document] = read(path, columns={"id": "número", "text": "INHALT"}, id_prefix="x-")
    assert (document.id, document.text, document.metadata) == ("x-7", TEXTS["es"], {"text": "note"})
    with pytest.raises(InputError, match="no field 'txt'"):
        read(path, columns={"txt": "Inhalt"})
    [skipped] = outcome(save("b.csv", "Número;Inhalt\n7;x\n"))[1]
    assert "Número;Inhalt" in skipped.reason
    assert "--column text=NAME" in skipped.reason


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_may_be_a_list_or_one_object(save, name, indent):
    row = {"ID": 12.0, "Language": "pt-BR", "text": ["um", "dois"]}
    for value, count in (row, 1), ([row, row], 2):
        documents = read(save(name, json.dumps(value, indent=indent)))
        assert [(d.id, d.lang, d.text) for d in documents] == [("12", "pt", "um\ndois")] * count


def test_a_multieurlex_row_gives_its_supported_editions(save):
    texts = {"en": "COUNCIL DECISION\nof 1 May 2012\non cod\nTHE COUNCIL,", "es": None, "fr": "x", "it": "y"}
    concepts = {"level_1": ["100147"], "all_levels": ["1117", "693"]}
    path = save("dev.jsonl", jsonl({"celex_id": "32012D0782", "text": texts, "eurovoc_concepts": concepts}))
    [english, french], skipped = outcome(path)
    assert (english.title, english.labels) == ("COUNCIL DECISION of 1 May 2012 on cod", ("1117", "693"))
    assert french.url == "https://eur-lex.europa.eu/legal-content/FR/TXT/?uri=CELEX:32012D0782"
    assert skipped == []
    assert outcome(path, languages=["FR"]) == ([french], [])


def test_only_web_addresses_become_links(save):
    [document] = read(
        save("a.jsonl", jsonl({"text": TEXTS["en"], "url": "javascript:go()", "source": "BOE"}))
    )
    assert (document.url, document.metadata) == ("", {"url": "javascript:go()", "source": "BOE"})


def test_options_for_queries_and_offsets(save):
    raw = " Cafe\u0301\r\n\ud800 "
    path = save(
        "a.jsonl",
        jsonl({"id": "a", "text": raw, "lang": "pl"}, {"id": "b", "text": ""}, {"text": TEXTS["it"]}),
    )
    first, empty, italian = read(path, any_language=True, verbatim=True, keep_empty=True)
    assert (first.text, first.lang) == (" Cafe\u0301\r\n\ufffd ", "pl")
    assert (empty.id, empty.text, italian.lang) == ("b", "", "it")
    assert next(read(path, any_language=True)).text == "Café\n\ufffd"
    for name in "a.txt", "a.md":
        assert (
            next(read(save(name, " # e\u0301\r\n\r\nb\n"), any_language=True, verbatim=True)).text
            == " # e\u0301\r\n\r\nb\n"
        )


def test_a_file_that_is_cut_short_keeps_its_first_rows(save):
    packed = gzip.compress(
        jsonl(*({"id": n, "lang": "en", "text": f"{n} " * 500} for n in range(2000))).encode()
    )
    documents, [skipped] = outcome(save("a.jsonl.gz", packed[:-200]))
    assert len(documents) > 500
    assert f"Nothing after line {len(documents)} was read" in skipped.reason


CHARACTERS = st.sampled_from("=+-@'\",;|\t\n\r[]{}.0é ") | st.characters(codec="utf-8")
ANY_TEXT = st.text(CHARACTERS, max_size=12)
ROWS = st.fixed_dictionaries(
    {
        "id": ANY_TEXT,
        "lang": st.sampled_from(["en", "de"]),
        "title": ANY_TEXT,
        "text": ANY_TEXT.map("{}x".format),
        "labels": st.lists(ANY_TEXT, max_size=3),
        "date": st.just("") | st.dates().map(str),
        "metadata": st.dictionaries(ANY_TEXT, st.none() | ANY_TEXT | st.lists(st.integers()), max_size=3),
    }
)


@given(st.lists(ROWS, min_size=1, max_size=4))
def test_exports_read_back_and_hold_no_formula(rows):
    documents = list(read_bytes(jsonl(*rows).encode(), "a.jsonl", on_skip=pytest.fail))
    write_csv(documents, table := io.StringIO())
    for name, exported in ("b.csv", table.getvalue()), ("b.jsonl", jsonl(*map(asdict, documents))):
        assert list(read_bytes(exported.encode(), name)) == [replace(d, source=name) for d in documents]
    cells = [cell for row in csv.reader(io.StringIO(table.getvalue(), newline="")) for cell in row]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)


@pytest.mark.parametrize("id", ["1E+5", "1.20E+87", "12.0"])
def test_an_exported_id_may_look_like_a_rounded_number(id):
    document = Document(id=id, lang="en", text=TEXTS["en"])
    write_csv([document], table := io.StringIO())
    for name, exported in ("b.csv", table.getvalue()), ("b.jsonl", jsonl(asdict(document))):
        assert [own.id for own in read_bytes(exported.encode(), name)] == [id]


def test_read_rows(save):
    table = save("p.csv", "Pairs\n\nA;B;Label;Note\n1.0; x ;1;n\n")
    assert list(read_rows(table, ["a", "b", "label"])) == [
        (4, {"a": "1", "b": "x", "label": "1", "note": "n"})
    ]
    with pytest.raises(InputError, match=r"p\.csv: No header names the column 'a' and 'score'"):
        list(read_rows(table, ["a", "score"]))
    rows = read_rows(save("p.jsonl", jsonl({"A": 1, "b": 2.0}, {"a": 1})), ["a", "b"])
    assert next(rows) == (1, {"a": "1", "b": "2"})
    with pytest.raises(InputError, match="line 2: It has no value for 'b'"):
        next(rows)


@given(st.dates().filter(lambda day: day.year >= 1000))
def test_dates_in_every_unambiguous_spelling(day):
    for spelling in (
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d.%m.%Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%Y-%m-%dT10:00:00Z",
    ):
        assert parse_date(day.strftime(spelling)) == day.isoformat()


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("1er août 2001", "2001-08-01"),
        ("5 de Diciembre de 2018", "2018-12-05"),
        ("6. März 2006", "2006-03-06"),
        ("Monday, 17th July 2014", "2014-07-17"),
        ("25-02-2024 10:30", "2024-02-25"),
        ("03/03/2024", "2024-03-03"),
        ("março de 2017", "2017-03"),
        (" 2024 ", "2024"),
    ],
)
def test_dates_as_people_write_them(text, date):
    assert parse_date(text) == date


@pytest.mark.parametrize("text", ["01/02/2024", "2023-02-29", "1/2/24", "45000", "soon", ""])
def test_what_is_no_certain_date_is_refused(text):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        parse_date(text)


@pytest.mark.parametrize(("text", "lang"), [("cuotas de pesca", "es"), ("protection des données", "fr")])
def test_a_few_words_get_their_language_from_the_lexicons(text, lang):
    assert [document.lang for document in read_bytes(jsonl({"text": text}).encode(), "a.jsonl")] == [lang]
