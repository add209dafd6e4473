import gzip
import json
import subprocess
import sys

import pytest

LEASE = """§ 1 Deposit
The tenant pays a deposit of 900 euros <script>alert(1)</script> into an account.\x1b[2J
§ 2 Pets
No dog is allowed without the permission of the landlord.
§ 3 Term
The lease runs for one year.
"""
CODE = {
    "551": "The deposit may not exceed three months of rent and is kept in a separate account.",
    "535": "A dog or a cat needs the permission of the landlord.",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lease.txt").write_text(LEASE, "utf-8")
    rows = "\n".join(json.dumps({"id": id, "text": text}) for id, text in CODE.items())
    (tmp_path / "code.jsonl.gz").write_bytes(gzip.compress(rows.encode()))
    return tmp_path


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_file_is_split_and_each_clause_is_a_line(crosslex, folder):
    result = crosslex(
        "match", "lease.txt", "code.jsonl.gz", "-k", 1, "--format", "jsonl", "--explain", cwd=folder
    )
    deposit, pets, _ = records(result)
    assert result.returncode == 0
    assert (deposit["query"][-2:], deposit["hits"][0]["id"], pets["hits"][0]["id"]) == ("#1", "551", "535")
    [hit] = deposit["hits"]
    assert list(hit) == ["id", "lang", "title", "source", "score", "editions", "passage", "explanation"]
    assert hit["explanation"][0]["word"].lower() == "deposit"


def test_a_row_is_one_fragment_unless_asked(crosslex, folder):
    (folder / "leases.jsonl").write_text(json.dumps({"id": "l", "text": LEASE}))
    arguments = "match", "leases.jsonl", "code.jsonl.gz", "--format", "jsonl"
    whole = crosslex(*arguments, cwd=folder)
    assert [record["query"] for record in records(whole)] == ["l"]
    assert "--split contract" in whole.stderr
    parts = records(crosslex(*arguments, "--split", "contract", cwd=folder))
    assert [record["query"] for record in parts] == ["l#1", "l#2", "l#3"]


def test_the_report_and_the_terminal_explain_and_keep_text_as_text(crosslex, folder):
    pytest.importorskip("jinja2")
    result = crosslex("match", "lease.txt", "code.jsonl.gz", "--html", "report.html", cwd=folder)
    assert "chapter: deposit +0." in result.stdout
    assert "\x1b" not in result.stdout
    report = (folder / "report.html").read_text("utf-8")
    assert "<b>deposit</b></mark>" in report
    assert "&lt;script&gt;" in report
    assert not any(mark in report for mark in ("<script", "src=", "href="))


def test_the_report_never_overwrites_an_input(crosslex, folder):
    pytest.importorskip("jinja2")
    (folder / "lease.html").write_text(page := f"<html><body><p>{CODE['535']}</p></body></html>")
    result = crosslex("match", "lease.html", "code.jsonl.gz", "--html", "lease.html", cwd=folder)
    assert (result.returncode, (folder / "lease.html").read_text()) == (1, page)
    assert "would overwrite" in result.stderr


def test_a_batch_goes_on_past_bad_rows(crosslex, folder):
    (folder / "clauses.csv").write_text("id;text\na;???\nb;No dog is allowed.\nc;\n")
    result = crosslex("match", "clauses.csv", "code.jsonl.gz", "--format", "jsonl", cwd=folder)
    unanswered, answered = records(result)
    assert (result.returncode, unanswered["hits"], answered["hits"][0]["id"]) == (3, [], "535")
    assert unanswered["error"] in result.stderr


def test_links_give_the_measures(crosslex, folder):
    (folder / "clauses.csv").write_text("id,text\na,No dog is allowed.\nb,The deposit is due.\n")
    (folder / "links.csv").write_text("query,target\na,535\nb,535\n")
    result = crosslex(
        "match", "clauses.csv", "code.jsonl.gz", "--links", "links.csv", "--format", "jsonl", cwd=folder
    )
    assert records(result) == [{"queries": 2, "mrr": 0.75, "frp": 1.5, "rp_score": 1.5}]


def test_loading_the_plug_in_is_light():
    code = "import sys, crosslex.plugins.match; print({'numpy', 'gensim', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_real_lease_meets_the_civil_code(crosslex, shared_data):
    files = (
        shared_data / "matching" / name for name in ("de_tenancy_contracts.jsonl", "de_bgb_sections.jsonl.gz")
    )
    result = crosslex("match", *files, "--split", "contract", "-k", 3, "--format", "jsonl")
    found = {record["title"]: [hit["id"] for hit in record["hits"]] for record in records(result)}
    assert "§ 551" in found["§5 Mietsicherheit"]
    assert "§ 556" in found["§2 Mietzins und Nebenkosten"]
    assert "§ 543" in found["§ 19 Fristlose Kündigung"]
