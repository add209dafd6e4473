import math
import re
from dataclasses import replace
from itertools import combinations
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from crosslex import Document, Index
from crosslex.searching.overview import Overview
from crosslex.web.marking import Marker
from crosslex.web.parallel import parallel_rows

ACT = "demo-fisheries-1"


def page(client, path="/", status=200, **parameters):
    reply = client.get(path, params=parameters or None)
    assert reply.status_code == status
    return html.fromstring(reply.text)


def titles(tree):
    return [link.text_content() for link in tree.xpath("//ol[@class='hits']/li/h2/a")]


def test_pages_of_hits_continue_each_other(client, index):
    first = page(client, q="competent authority shall")
    second = page(client, first.xpath("//a[@rel='next']/@href")[0])
    assert titles(first) + titles(second) == [
        hit.title for hit in index.search("competent authority shall", k=20)
    ]
    assert "no more acts" in page(client, q="cod", page=100).text_content()


def test_filters_and_the_chosen_language_reach_the_search(client, index):
    options = {"lang": "pt", "languages": ["fr", "es"], "prefer": "fr", "label": "fisheries", "since": "2016"}
    expected = [hit.title for hit in index.search("pesca", **options)]
    assert 0 < len(expected) < 10 and titles(page(client, q="pesca", **options)) == expected
    assert "No related act passes" in page(client, q="pesca", until="1900").text_content()


def test_labels_go_by_their_names_in_any_language(serving, own_index, tmp_path):
    (thesaurus := tmp_path / "names.jsonl").write_text(
        '{"id": "fisheries", "label": {"en": "sea fishing", "fr": "pêche maritime"}}', "utf-8"
    )
    own_index.retrain(thesaurus=thesaurus)
    with serving(own_index) as client:
        assert "sea fishing" in client.get("/labels").json()
        expected = [hit.title for hit in own_index.search("authority", label="fisheries")]
        assert expected and titles(page(client, q="authority", label="Peche maritime")) == expected


def test_a_long_text_gets_a_short_address_for_a_while(client, index, monkeypatch):
    text = "\n".join([index.show(ACT)[0].text] * 8)
    address = client.post("/", data={"q": text}).headers["location"]
    tree = page(client, address)
    assert len(address) < 60 and tree.xpath("//textarea")[0].text.strip() == text
    assert titles(tree)[0] == "Regulation 2031/104 on cod fishing quotas"
    monkeypatch.setattr("crosslex.web.searching.KEPT_CHARACTERS", len(text) + 100)
    client.post("/", data={"q": f"{text} again"})
    assert "give this one again" in page(client, address, 404).text_content()


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/?q=the+of", 400, "only stop words"),
        ("/?q=xqzzv", 400, "spelling and its language"),
        ("/?q=cod&since=2020&until=2010", 400, "swap them"),
        ("/?q=cod&page=0", 422, "page"),
        ("/?like=absent", 404, "No document"),
        ("/document?id=absent", 404, "No document"),
        ("/topic?number=-1", 404, "no topic"),
        ("/absent", 404, "no such page"),
    ],
)
def test_failures_are_pages_that_name_the_cause(client, address, status, cause):
    message = page(client, address, status).xpath("string(//*[@role='alert'])")
    assert cause in message and "crosslex" not in message and "--" not in message


def test_a_long_act_comes_in_parts_that_lose_nothing(client, index, monkeypatch):
    monkeypatch.setattr("crosslex.web.reading.PART_CHARACTERS", 200)
    paragraphs, address = [], [f"/document?id={ACT}&lang=en"]
    while address:
        tree = page(client, address[0])
        paragraphs.append(tree.xpath("//*[@class='row']//p/text()"))
        address = tree.xpath("//a[@rel='next']/@href")
    assert len(paragraphs) == 3 and [own for part in paragraphs for own in part] == index.show(ACT)[
        0
    ].text.split("\n")
    assert "Article 3" in page(client, "/document", id=ACT, find="Once a quota").xpath(
        "string(//*[@id='found'])"
    )


@pytest.mark.parametrize("model", ["anchored", "lda", "labeled-lda"])
def test_a_topic_lists_acts_whose_main_topic_it_is(serving, own_index, model):
    own_index.retrain(model=model, sweeps=50)
    main = own_index.topics(id=ACT, lang="es")[0]
    with serving(own_index) as client:
        found = page(client, "/topics", q=main.words["es"][0].upper(), lang="es").xpath("//h2/a/@href")
        assert (address := f"/topic?number={main.number}&lang=es") in found
        assert f"/document?id={ACT}&lang=es" in page(client, address).xpath("//a/@href")
        for colour in "topic", "language":
            tree = page(client, "/map", colour=colour)
            assert (
                len(tree.xpath("//figure//circle"))
                == 121
                == sum(map(int, tree.xpath("//aside//li/span/text()")))
            )


def test_the_map_keeps_a_subject_together_and_follows_the_index(own_index, monkeypatch):
    overview, labels = Overview(own_index.store), {act.id: act.labels for act in own_index.export()}
    distances = {True: [], False: []}
    for a, b in combinations(overview.points(), 2):
        distances[labels[a.act.id] == labels[b.act.id]].append(math.dist((a.x, a.y), (b.x, b.y)))
    assert mean(distances[True]) < mean(distances[False]) / 3

    own_index.add(replace(own_index.show(ACT)[0], title="Renamed"), replace=True)
    assert "Renamed" in {point.act.title for point in overview.points()}
    monkeypatch.setattr("crosslex.searching.overview.MOST_POINTS", 20)
    assert 15 <= len(Overview(own_index.store).points()) <= 20


def test_every_page_copes_with_one_document_and_with_none(serving, tmp_path):
    index = Index.build(
        [Document(id="a", lang="fr", text="La pêche du cabillaud est interdite.")], tmp_path / "one"
    )
    with serving(index) as client:
        for address in (
            "/",
            "/?q=cod",
            "/?like=a",
            "/document?id=a",
            "/topics",
            "/topic?number=0",
            "/map",
            "/refine",
        ):
            assert not re.search(r"\bnan\b", html.tostring(page(client, address), encoding=str))
        index.remove("a")
        for address in "/", "/topics", "/map":
            assert "holds no documents" in page(client, address, 503).text_content()


def test_editions_stay_abreast_past_a_missing_paragraph():
    english = "Title\nArticle 1\nFirst rule.\nSecond rule.\nArticle 2\nSee Directive 95/46.\nThe end."
    french = "Titre\nArticle 1\nLes deux règles.\nArticle 2\nVoir la directive 95/46.\nFin."
    rows = parallel_rows([english, french])
    assert [["First rule.", "Second rule."], ["Les deux règles."]] in rows
    assert rows[-3:] == [
        [[a], [b]] for a, b in zip(english.split("\n")[-3:], french.split("\n")[-3:], strict=True)
    ]


@given(st.lists(st.lists(st.text("a123 ", max_size=4)), min_size=1, max_size=4))
def test_aligning_keeps_every_paragraph_in_order(editions):
    rows = parallel_rows(["\n".join(paragraphs) for paragraphs in editions])
    for column, paragraphs in enumerate(editions):
        assert [text for row in rows for text in row[column]] == [text for text in paragraphs if text.strip()]


@given(
    st.lists(st.sampled_from(["Quotas", "quota", "cod", "of", "é" * 70, " ", " ", "\n", "-"]), max_size=80)
)
def test_highlights_change_no_text(words):
    text, marker = "".join(words), Marker({"quota": "cuota"}, "en")
    pieces = marker.pieces(text)
    assert "".join(piece.text for piece in pieces) == text
    assert [piece.text for piece in pieces if piece.meaning] == re.findall(r"\b(?:Quotas|quota)\b", text)
    assert marker.excerpt(text, 100).strip("… ") in text


def test_an_excerpt_goes_to_the_highlights():
    text = "Nothing of note. " * 40 + "The quotas are fixed. " + "Nothing more. " * 40
    excerpt = Marker({"quota": "cuota"}, "en").excerpt(text, 200)
    assert re.fullmatch("… .* quotas .* …", excerpt) and len(excerpt) <= 204
