import gzip
import json
import os
import subprocess
import sys
from dataclasses import fields
from functools import partial

import pytest
from typer.main import get_command

from crosslex.cli.main import create_app
from crosslex.settings import Settings


@pytest.fixture
def run(crosslex, demo_folder):
    return partial(crosslex, env={"CROSSLEX_INDEX": str(demo_folder)})


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_demo_explains_a_search_within_80_columns(crosslex, tmp_path):
    result = crosslex("demo", cwd=tmp_path)
    assert result.returncode == 0
    assert "pesca ↔ fishing" in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_a_query_may_be_text_a_file_or_standard_input(run, tmp_path):
    text = "Les navires de pêche déclarent leurs captures de cabillaud."
    (file := tmp_path / "query.txt").write_text(text, "cp1252")
    ways = run("search", text, "--format=jsonl"), run("search", "--format=jsonl", stdin=text)
    (typed,), (piped,) = map(records, ways)
    assert typed == piped
    assert {"id", "lang", "title", "source", "score", "editions", "passage", "explanation"} <= typed["hits"][
        0
    ].keys()
    assert "fisheries" in typed["hits"][0]["id"]
    assert (
        records(run("search", "--file", file, "--format=jsonl"))[0]["hits"][0]["id"] == typed["hits"][0]["id"]
    )


def test_a_search_by_id_leaves_the_act_out_and_prints_a_trec_run(run):
    lines = [
        line.split()
        for line in run("search", "--id=demo-waste-1", "-k3", "--format=trec").stdout.splitlines()
    ]
    assert [(line[0], line[1], line[3]) for line in lines] == [("demo-waste-1", "Q0", rank) for rank in "123"]
    assert all(line[2].startswith("demo-waste-") and line[2] != "demo-waste-1" for line in lines)


def test_a_batch_goes_on_past_queries_that_fail(run, tmp_path):
    rows = [
        '{"id": "a", "text": "pesca"}',
        '{"id": "b", "text": ""}',
        "{broken",
        '{"id": "d", "text": "banque"}',
    ]
    (file := tmp_path / "queries.jsonl").write_text("\n".join(rows))
    result = run("search", "--queries", file, "--format=jsonl")
    assert result.returncode == 3
    assert [(row["query"], bool(row["hits"]), "error" in row) for row in records(result)] == [
        ("a", True, False),
        ("b", False, True),
        ("line 3", False, True),
        ("d", True, False),
    ]


def test_queries_without_an_id_are_named_by_their_place(run, tmp_path):
    (folder := tmp_path / "queries" / "old").mkdir(parents=True)
    (folder / "a.csv").write_text("id,text\n,pesca\nmine,banque\n,waste\n")
    (folder / "b.jsonl.gz").write_bytes(gzip.compress(b'{"text": "pesca"}'))
    (folder / "c.md").write_text("pesca")
    for path, names in (
        (folder / "a.csv", ["1", "mine", "3"]),
        (folder / "b.jsonl.gz", ["1"]),
        (folder / "c.md", ["c.md"]),
        (folder.parent, ["old/a.csv:1", "mine", "old/a.csv:3", "old/b.jsonl.gz:1", "old/c.md"]),
    ):
        answers = records(run("search", "--queries", path, "--format=jsonl"))
        assert [row["query"].replace(os.sep, "/") for row in answers] == names


@pytest.mark.parametrize("command", ["index", "retrain"])
def test_every_setting_is_an_option(command):
    options = {option.name for option in get_command(create_app()).commands[command].params}
    assert options >= {field.name for field in fields(Settings)}


def test_a_text_file_holds_a_query_a_line(run, tmp_path):
    (file := tmp_path / "queries.txt").write_bytes("pesca\r\n\r\ndéchets\r\n".encode("utf-8-sig"))
    answers = records(run("search", "--queries", file, "--format=jsonl"))
    assert [(row["query"], row["hits"][0]["labels"]) for row in answers] == [
        ("1", ["fisheries"]),
        ("3", ["waste"]),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", ""], "The query is empty"),
        (["search", "pesca", "--in", "it"], "'it' is not supported; use one of en, es"),
        (["search", "pesca", "--since", "01/02/2020"], "01/02/2020"),
        (["show", "nothing"], "No document has the id 'nothing'"),
        (["remove", "demo-waste-1", "nothing"], "nothing was removed"),
        (["info", "--index", "nowhere"], "There is no index in nowhere; build one with 'crosslex index"),
        (["index", "nowhere.jsonl"], "does not exist"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(run, arguments, cause):
    result = run(*arguments)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr


def test_wrong_usage_has_its_own_status(run):
    assert run("search", "pesca", "--id", "demo-waste-1").returncode == 2


def test_a_broken_line_is_named_and_text_cannot_steer_the_terminal(crosslex, tmp_path):
    row = {
        "id": "a",
        "lang": "en",
        "title": "[bold]Cod\x1b[2J",
        "text": "Fishing for cod \x1b]0;title\x07 [/red]",
    }
    (tmp_path / "acts.jsonl").write_text(json.dumps(row) + "\n{broken\n")
    indexed = crosslex("index", "acts.jsonl", cwd=tmp_path)
    assert indexed.returncode == 3 and "acts.jsonl, line 2" in indexed.stderr
    for command in ["search", "bacalao"], ["show", "a"], ["export"]:
        output = crosslex(*command, cwd=tmp_path).stdout
        assert "[bold]Cod" in output and "\x1b" not in output


def test_outside_plug_ins_add_commands_and_a_broken_one_is_only_reported(crosslex, tmp_path):
    (tmp_path / "hello.py").write_text(
        "def register_commands(app):\n    @app.command()\n    def hello():\n        print('hello from outside')\n"
    )
    (tmp_path / "faulty.py").write_text("raise RuntimeError('no good')")
    (metadata := tmp_path / "outside-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: outside\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[crosslex.plugins]\nhello = hello\nfaulty = faulty\n")
    result = crosslex("hello", env={"PYTHONPATH": os.fspath(tmp_path)})
    assert (result.returncode, result.stdout) == (0, "hello from outside\n")
    assert "'faulty' is broken" in result.stderr and "no good" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "torch", "gensim", "fastapi", "jinja2"}),
        (["search", "pesca"], {"tomotopy", "nltk", "sklearn", "lxml", "scipy.linalg"}),
    ],
)
def test_commands_load_only_what_they_need(demo_folder, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "crosslex", *arguments]
    result = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"CROSSLEX_INDEX": demo_folder}
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "typer" in loaded
    assert not loaded & unwanted


def test_queries_may_be_compressed_lines_a_folder_of_documents_or_any_column(run, tmp_path):
    (lines := tmp_path / "queries.txt.gz").write_bytes(gzip.compress("pesca\ndéchets".encode()))
    (table := tmp_path / "queries.csv").write_text("id;query\n1;pesca\n2;déchets", "utf-8")
    (documents := tmp_path / "documents").mkdir()
    (documents / "a.txt").write_text("pesca\ndel bacalao")
    (documents / "b.txt").write_text("recycling\nof waste")
    for arguments in [lines], [documents], [table, "--column", "text=query"]:
        answers = records(run("search", "--queries", *arguments, "--format=jsonl"))
        assert [row["hits"][0]["labels"] for row in answers] == [["fisheries"], ["waste"]]
