"""A cluster that is busy or failing, and writers that die or cross."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from stores.acts import ACTS, BURIED, COD, DEMO, act, contents, ids, in_order, long_act
from stores.forwarding import ask

from crosslex import CrosslexError, Index
from crosslex.stores.cluster import store, successor


@pytest.fixture
def place(between, name, reference):
    return reference.copy(f"{between.url}/{name}").store.location


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(store, "READER_WAITS", 0.2)
    monkeypatch.setattr(successor, "DEAD_AFTER", 0.3)


def once(condition, action):
    """A meddler that acts at the first request that meets the condition."""
    times = count()
    return lambda request: action(request) if condition(request) and not next(times) else None


def writes(kind):
    return lambda request: "_bulk" in request.path and f'"kind":"en {kind}"'.encode() in request.body


def records(server, name, kind):
    return ask(server, "POST", f"/{name}/_count", {"query": {"term": {"kind": f"en {kind}"}}})[1]["count"]


def generations(server, name):
    return list(ask(server, "GET", f"/{name}.*/_alias")[1])


def test_loading_outlasts_429s_and_lost_replies(between, place, server, name):
    turns, passages = count(), records(server, name, "passage")

    def overloaded(request):
        if "_bulk" not in request.path or (turn := next(turns) % 4) == 3:
            return None
        if turn == 0:
            return 429, {"error": {"type": "rejected_execution_exception"}}
        rows = request.body.splitlines(keepends=True)
        if turn == 1:  # the first item alone is taken
            request.body = b"".join(rows[:2])
            reply = between.forward(request)[1]
            reply["items"] += [{"index": {"status": 429, "error": {"type": "busy"}}}] * (len(rows) // 2 - 1)
            return 200, reply
        between.forward(request)
        return "drop"

    between.meddle = overloaded
    added = [long_act("second"), act("a"), act("b")]
    assert Index(place).add(added).added == 3
    assert next(turns) > 7
    assert contents(Index(place)) == in_order(ACTS + added)
    assert records(server, name, "passage") == 2 * passages


def test_one_refused_item_fails_the_load(between, place):
    def refuse_the_last(request):
        reply = between.forward(request)[1]
        reply["items"][-1] = {"index": {"status": 400, "error": {"type": "mapper_parsing_exception"}}}
        return 200, reply

    between.meddle = once(writes("passage"), refuse_the_last)
    with pytest.raises(CrosslexError, match="mapper_parsing_exception"):
        Index(place).add(long_act("second"))
    between.meddle = lambda request: None
    assert Index(place).add(act("a")).added == 1  # and the passages of 'second' become visible
    assert "second" not in ids(Index(place).search(BURIED))


def test_a_partial_reply_is_an_error(between, place, impatient):
    def spoiling(fault):
        def meddle(request):
            status, reply = between.forward(request)
            if b'"entry"' in request.body or "scroll" in request.path:
                reply.get("responses", [reply])[-1].update(fault)
            return status, reply

        return meddle

    (index := Index(place)).info()
    for fault, message in [
        ({"timed_out": True}, "timed out"),
        ({"_shards": {"total": 2, "successful": 1, "failed": 1}}, "1 of 2 shards failed"),
        ({"_shards": {"total": 2, "successful": 1, "failed": 0}}, "1 of 2 shards failed"),
        ({"error": {"type": "circuit_breaking_exception"}, "status": 429}, "circuit_breaking"),
    ]:
        between.meddle = spoiling(fault)
        for attempt in lambda: index.search(COD), lambda: list(index.export()):
            with pytest.raises(CrosslexError, match=message):
                attempt()
    between.meddle = spoiling({"hits": {"total": {"value": 5}, "hits": []}})
    with pytest.raises(CrosslexError, match="page of results was lost"):
        list(index.export())


def killed_at(between, condition, *arguments):
    """Runs a command, and kills it in place of passing on the first request that meets the condition."""
    between.meddle = once(condition, lambda request: process.kill() or "drop")
    process = subprocess.Popen([sys.executable, "-m", "crosslex", *map(str, arguments)])
    assert process.wait() == -9


def test_a_killed_load_can_be_run_again(between, place, server, name, tmp_path):
    (source := tmp_path / "more.jsonl").write_text(json.dumps(vars(long_act("second"))))
    passages = records(server, name, "passage")
    killed_at(between, writes("document"), "index", source, "--index", place)
    assert Index(place).add(source).added == 1
    assert records(server, name, "passage") == 2 * passages
    assert set(ids(Index(place).search(BURIED, k=2))) == {"omnibus", "second"}


def test_a_killed_copy_can_be_run_again(between, name, reference, server, impatient):
    place = f"{between.url}/{name}"
    killed_at(between, writes("document"), "copy", place, "--index", reference.store.location)
    assert not Index(place).store.exists()
    assert contents(reference.copy(place)) == in_order(ACTS)
    assert len(generations(server, name)) == 1


@pytest.mark.parametrize(("last_request", "model"), [(b'"fate"', "anchored"), (b"remove_index", "lda")])
def test_an_adder_clears_up_after_a_retrain_killed_while_switching(
    between, place, server, name, impatient, last_request, model
):
    arguments = "retrain", "--model", "lda", "--sweeps", 5, "--index", place
    killed_at(between, lambda request: last_request in request.body, *arguments)
    index = Index(place)
    assert ids(index.search(COD))[0] == ACTS[0].id
    index.add(act("a"))
    assert (index.info().model, ids(index.search("lighthouse lantern", lang="en"))[0]) == (model, "a")
    assert len(generations(server, name)) == 1


def test_what_is_written_during_a_retrain_is_kept(between, place, server, name, monkeypatch):
    other, late = Index(f"{server}/{name}"), long_act("late", "Article 90. Quuxian vases are cooled slowly.")

    def while_encoding(request):
        other.add(act("early"), act("omnibus", "Repealed."))
        other.remove("undated")
        other.attach("mine", lambda old: b"kept")

    meddlers = [
        once(writes("document"), while_encoding),
        once(
            lambda request: "_block" in request.path,
            lambda _: other.add(late) and other.remove("early") and None,
        ),
    ]
    between.meddle = lambda request: meddlers[0](request) or meddlers[1](request)
    monkeypatch.setenv("CROSSLEX_CLUSTER_SHARDS", "3")
    for seed in 1, 2:  # the second starts from three shards
        Index(place).retrain(seed=seed)
        assert contents(other) == in_order(
            [*ACTS[:-2], act("omnibus", "Repealed."), late, *[act("z")][: seed - 1]]
        )
        meddlers[0] = once(writes("document"), lambda _: other.add(act("z")) and None)
    assert "Quuxian" in other.search("Quuxian vases", lang="en")[0].passage
    assert other.attachment("mine") == b"kept"
    assert len(generations(server, name)) == 1


def test_an_adder_and_a_search_that_a_retrain_overtakes_use_the_new_model(between, place, server, name):
    other = Index(f"{server}/{name}")
    between.meddle = once(writes("document"), lambda _: other.retrain(seed=5, topics=3))
    Index(place).add(new := act("a", DEMO["en"][20].text))
    assert (other.search(new)[0].id, other.search(new)[0].score) == ("a", pytest.approx(1, abs=0.02))

    between.meddle = once(lambda request: b'"heading"' in request.body, lambda _: other.retrain(seed=6))
    assert Index(place).search(COD) == other.search(COD)
    assert len(generations(server, name)) == 1


def test_an_adder_waits_out_the_switch(between, place, server, name):
    refused, adders = threading.Event(), []

    def meddle(request):
        if b'"fate"' in request.body:  # the live index is closed to writes by now
            adders.append(pool.submit(Index(place).add, act("a")))
            assert refused.wait(60)
        status, reply = between.forward(request)
        if "cluster_block_exception" in json.dumps(reply):
            refused.set()
        return status, reply

    between.meddle = meddle
    with ThreadPoolExecutor() as pool:
        Index(place).retrain(seed=1)
    assert [adder.result().added for adder in adders] == [1]
    assert ids(Index(place).search("lighthouse lantern", lang="en"))[0] == "a"


def test_a_stalled_retrain_is_taken_over_and_does_no_harm(between, place, server, name, impatient):
    other = Index(f"{server}/{name}")
    take_over = once(writes("document"), lambda _: other.retrain(model="lda", sweeps=5))
    between.meddle = lambda request: (400, {}) if b'"pulse"' in request.body else take_over(request)
    with pytest.raises(CrosslexError, match="stalled"):
        Index(place).retrain(seed=1)
    assert (other.info().model, contents(other)) == ("lda", in_order(ACTS))
    assert len(generations(server, name)) == 1


def test_a_document_that_another_writer_put_meanwhile_is_not_overwritten(between, place, server, name):
    other = Index(f"{server}/{name}")
    for id, settings in ("a", {}), ("b", {"seed": 9}):
        between.meddle = once(
            writes("document"), lambda _, id=id: other.add(act(id, "Theirs stands.")) and None
        )
        with pytest.raises(CrosslexError, match=f"Another process wrote '{id}'"):
            Index(place).add(act(id, "Ours came second."), **settings)
        assert other.show(id)[0].text == "Theirs stands."


def test_two_machines_can_start_an_index_at_once(server, name):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda lang: Index.build(DEMO[lang][:5], f"{server}/{name}"), ["en", "es"]))
    info = Index(f"{server}/{name}").info()
    assert (info.languages, info.trained_on) == ({"en": 5, "es": 5}, 10)
    assert len(generations(server, name)) == 1


def test_the_cluster_selects_a_bounded_number_of_entries_and_the_right_ones(between, place, tmp_path):
    index, moved = Index(place), []
    index.add([act(f"n{n}", f"{ACTS[n % 10].text} Number {n}.") for n in range(600)], retrain=False)

    def counting(request):
        status, reply = between.forward(request)
        moved.append(json.dumps(reply).count('"entry"'))
        return status, reply

    between.meddle = counting
    assert len(index.search(COD, languages="en")) == 10
    assert 10 <= sum(moved) < 200
    assert len(moved) <= 5

    folder = index.copy(tmp_path / "folder")
    for options in {"rerank": False}, {}, {"candidates": "exact"}, {"where": {"court": "North"}}:
        for query in DEMO["fr"][1], DEMO["fr"][7]:
            found, wanted = ([hit.score for hit in each.search(query, **options)] for each in (index, folder))
            assert found == pytest.approx(wanted, abs=2e-3)
