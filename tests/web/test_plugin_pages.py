import random
from itertools import combinations

from lxml import html

from crosslex.plugins import refine

CONTRACT = """1. The Supplier shall deliver the goods to the Buyer within 30 days of each order.
2. The Buyer shall keep the price list confidential.
3. The Supplier shall deliver the goods to the Buyer within 45 days of each order."""
COMMENTARY = """Artículo 1. Entrega
El proveedor entregará las mercancías al comprador en el plazo del pedido.
Artículo 2. Secreto
La lista de precios es confidencial y nadie puede revelarla."""

OUTSIDE_PLUGIN = """
from pathlib import Path

def register_pages(site):
    site.add_templates("count", Path(__file__).parent)
    site.add_form("/count", "Count", "count/count.html", lambda form: {"words": len(form.text("text").split())})
"""


def test_conflicts_are_shown_with_their_differences(client):
    for given in {"data": {"contract": CONTRACT}}, {"files": {"contract": ("supply.txt", CONTRACT.encode())}}:
        marks = html.fromstring(client.post("/conflicts", **given).text).xpath("//article[1]//mark/text()")
        assert "30" in " ".join(marks) and "45" in " ".join(marks)


def test_a_refused_contract_stays_in_the_form(client):
    reply = client.post("/conflicts", data={"contract": COMMENTARY})
    tree = html.fromstring(reply.text)
    assert reply.status_code == 400 and "English only" in tree.xpath("string(//*[@role='alert'])")
    assert tree.xpath("//textarea")[0].text.strip() == COMMENTARY


def test_clauses_are_matched_across_languages(client):
    reply = client.post(
        "/match", data={"contract": CONTRACT}, files={"commentary": ("code.txt", COMMENTARY.encode())}
    )
    best = html.fromstring(reply.text).xpath("//article/details[1]/summary")
    assert ["Entrega" in summary.text for summary in best] == [True, False, True]
    assert "There is no commentary" in client.post("/match", data={"contract": CONTRACT}).text


def test_learning_reports_what_the_judgements_gave(serving, own_index):
    # A notion of similarity that plain search lacks: the subjects fall into two camps.
    camps = {act.id: act.labels[0] < "f" for act in own_index.export() if act.id.startswith("demo")}
    pairs = random.Random(0).sample(list(combinations(sorted(camps), 2)), 400)
    with serving(own_index) as client:
        assert "Too few pairs" in client.post("/refine", data={"action": "learn"}).text
        refine.record(own_index, [refine.Judgement(a, b, camps[a] == camps[b]) for a, b in pairs])
        text = client.post("/refine", data={"action": "learn"}).text
        assert f"{100 * refine.status(own_index).after.correctly_ranked:.1f}%" in text
        client.post("/refine", data={"action": "undo"})
        assert refine.status(own_index) is None and len(refine.judgements(own_index)) == 400


def test_an_outside_plugin_adds_a_page_and_a_broken_one_is_left_out(
    serving, index, tmp_path, monkeypatch, caplog
):
    (tmp_path / "counting.py").write_text(OUTSIDE_PLUGIN)
    (tmp_path / "lacking.py").write_text("def register_pages(site):\n    import an_absent_library\n")
    (tmp_path / "count.html").write_text(
        '{% extends "page.html" %}{% block content %}{{ words }} words{% endblock %}'
    )
    (listing := tmp_path / "counting-1.dist-info").mkdir()
    (listing / "METADATA").write_text("Name: counting\nVersion: 1\n")
    (listing / "entry_points.txt").write_text("[crosslex.plugins]\ncounting = counting\nlacking = lacking\n")
    monkeypatch.syspath_prepend(tmp_path)
    with serving(index) as client:
        assert {"/count", "/match"} <= set(html.fromstring(client.get("/").text).xpath("//header//a/@href"))
        assert "3 words" in client.post("/count", data={"text": "one two three"}).text
    assert "'lacking' is broken" in caplog.text
