import gzip
import hashlib
import json
import re
import subprocess
import sys
import textwrap
import tracemalloc
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crosslex.errors import InputError
from crosslex.plugins.segment import candidates, segment, storage
from crosslex.plugins.segment.labels import Labelled, Score, score, trimmed_ends
from crosslex.plugins.segment.language_model import LanguageModel
from crosslex.plugins.segment.segmenter import Segmenter

SENTENCES = {
    "en": [
        "Mr. Hale sued Acme Corp. under 15 U.S.C. § 1125 and lost.",
        "See Hale v. Acme Corp., 512 F.3d 86, 90 (2d Cir. 2008).",
        "The fee of $1,500.50 is due by 5 p.m. on the first day of each month.",
        "May the buyer refuse it?",
        "He may not.",
    ],
    "es": [
        "El Sr. García invocó el art. 24 de la Constitución ante la sala.",
        "La demanda de Pesca S.A. fue desestimada por el juzgado.",
    ],
    "fr": [
        "M. Durand invoque l'article L. 121-1 du code de la consommation.",
        "Il a tort !",
        "Le juge rejette sa demande et le condamne aux dépens.",
    ],
    "pt": [
        "O Sr. Almeida invocou o art. 5º da Lei n. 9.279, de 1996.",
        "O tribunal negou provimento ao recurso da autora.",
    ],
    "de": [
        "Der Mieter hat gem. § 535 Abs. 2 BGB bis zum 3. Mai die Miete zu zahlen.",
        "Das gilt z.B. auch für die Nebenkosten (vgl. BGH, Urt. v. 12.03.2014).",
    ],
    "pl": [
        "Zgodnie z art. 233 § 1 k.p.c. sąd ocenia wiarygodność dowodów.",
        "W dniu 2 stycznia 2014 r. powód złożył skargę do sądu.",
    ],
}
CONTRACT = [
    "SUPPLY AGREEMENT",
    "Delivery and Risk",
    "The Supplier shall deliver the Goods to the premises of Northern Mills Ltd. within thirty days of the "
    "date on which it receives a written order from the Buyer.",
    "Payment",
    "The Buyer shall pay each invoice in full as set out in Section 4.2 of this Agreement, and may not "
    "withhold any amount that the Supplier has not agreed to in writing.",
]
PIECES = ["Art.", "1.", "(a)", "The", "court", "held.", "é", "§", "II.-La", "so.Wenn", "\ud800", "\0", "…"]
SPACES = [" ", "\n", "\r\n", "\n\n", "\t", "\xa0", "\f", "\u2028", "\x1c", ""]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES + SPACES)).map("".join)


def sentences(text, lang=None, **options):
    return [text[start:end] for start, end in segment(text, lang, **options)]


def assert_partition(text, spans):
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert not "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()


@pytest.mark.parametrize("lang", SENTENCES)
@pytest.mark.parametrize("stated", [True, False])
def test_abbreviations_and_citations_do_not_end_sentences(lang, stated):
    assert sentences(" ".join(SENTENCES[lang]), lang if stated else None) == SENTENCES[lang]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("between", [1, 2])
@pytest.mark.parametrize("width", [60, 78, 1000])
def test_headings_stand_alone_and_wrapped_lines_do_not(newline, between, width):
    expected = [newline.join(textwrap.wrap(paragraph, width)) for paragraph in CONTRACT]
    assert sentences((newline * between).join(expected), "en") == expected


def test_clause_numbers_end_the_sentence_before_them_in_text_without_line_breaks():
    found = sentences(f"{CONTRACT[2]} 5.4 {CONTRACT[4]} 5.5 Notices must be in writing.", "en")
    assert found[0] == CONTRACT[2]
    assert any(sentence.endswith(CONTRACT[4]) for sentence in found)


def test_list_items_without_punctuation_stand_alone():
    lines = ["The lease covers these rooms:", "(a) the kitchen", "(b) the cellar", "(c) the garage"]
    assert sentences("\n".join(lines), "en") == lines


def test_a_list_that_runs_on_is_one_sentence_unless_items_are_asked_for():
    lines = ["The tenant shall:", "(a) pay the rent;", "(b) keep the flat clean; and", "(c) allow repairs."]
    assert sentences("\n".join(lines), "en") == [lines[0], "\n".join(lines[1:])]
    assert sentences("\n".join(lines), "en", items=True) == lines


def test_a_dash_or_a_section_sign_stays_with_its_sentence():
    expected = [
        "Świadek odebrał mi pistolet.",
        "- Czekaj, muszę to sprawdzić.",
        "§ 5 stosuje się odpowiednio.",
    ]
    assert sentences(" ".join(expected), "pl") == expected


def test_detached_accents_change_nothing():
    expected = [unicodedata.normalize("NFD", sentence) for sentence in SENTENCES["es"]]
    assert sentences(" ".join(expected), "es") == expected


@given(TEXTS, st.sampled_from([None, "en", "DE", "pt-BR", "zh"]), st.booleans())
@example("", None, False)
@example(" \r\n ", None, False)
def test_no_character_is_lost_or_repeated(text, lang, items):
    assert_partition(text, segment(text, lang, items=items))


def test_block_edges_change_nothing(monkeypatch):
    text = "\n".join(CONTRACT * 8)
    whole = segment(text, "en")
    for block in 7, 101:
        monkeypatch.setattr(candidates, "BLOCK", block)
        assert segment(text, "en") == whole


@pytest.mark.parametrize(
    "filler", [" " * 70_000, "\n" * 70_000, "." * 70_000, "x" * 70_000], ids=lambda run: ascii(run[0])
)
def test_runs_longer_than_a_block(filler):
    text = f"{CONTRACT[2]}\n{filler}\n{CONTRACT[4]}"
    spans = segment(text, "en")
    assert_partition(text, spans)
    assert not filler.isspace() or [text[start:end] for start, end in spans] == [CONTRACT[2], CONTRACT[4]]


def test_memory_does_not_grow_with_the_text():
    segmenter, peaks = Segmenter.load(), []
    for copies in 60, 400:
        text = "\n".join(CONTRACT * copies)
        tracemalloc.start()
        assert sum(1 for _ in segmenter.spans(text, "en")) == len(CONTRACT) * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_the_language_models_decide_uncertain_gaps():
    segmenter, text = Segmenter.load(), " ".join(SENTENCES["en"])
    contrary = replace(segmenter, weight=-100)
    assert list(replace(contrary, doubt=0).spans(text)) == segment(text)
    assert list(replace(contrary, doubt=np.inf).spans(text)) != segment(text)


def test_the_language_models_alone_find_sentences():
    alone, text = replace(Segmenter.load(), doubt=np.inf, weight=1e9), " ".join(SENTENCES["pt"])
    assert [text[start:end] for start, end in alone.spans(text, "pt")] == SENTENCES["pt"]


def test_a_gap_has_the_same_embedding_alone_as_among_many():
    model, text, gaps = LanguageModel.load(), CONTRACT[2], range(0, 100, 10)
    alone = np.concatenate([model.embed(text, [gap]) for gap in gaps])
    assert alone == pytest.approx(model.embed(text, gaps), abs=1e-4)


def test_score_counts_exact_ends():
    document = Labelled(
        "One. Two. Three. ", "en", trimmed_ends("One. Two. Three. ", [(0, 5), (5, 9), (10, 17)])
    )
    assert score([document], lambda text, lang: [(0, 9), (10, 16)]) == Score(3, 1.0, 2 / 3, 0.8)


# Floors against regression. The goals for English (0.98) and French (0.99) are missed: see docs/segment.md.
FLOORS = {
    "savelka_en": 0.965,
    "multilegalsbd_es": 0.97,
    "multilegalsbd_fr": 0.975,
    "glaser_de": 0.98,
    "multilegalsbd_pt": 0.92,
}


@pytest.mark.parametrize("name", FLOORS)
def test_f1_on_documents_left_out_of_training(shared_data, name):
    with gzip.open(shared_data / "sentences" / f"{name}.jsonl.gz") as lines:
        documents = [
            Labelled(row["text"], row["lang"], trimmed_ends(row["text"], row["spans"]))
            for row in map(json.loads, lines)
            if int(hashlib.sha1(row["id"].encode()).hexdigest(), 16) % 5 == 0
        ]
    assert score(documents, segment).f1 >= FLOORS[name]


@pytest.mark.parametrize("lang", SENTENCES)
def test_legal_text_is_likelier_than_its_mirror_image(lang):
    model, text = LanguageModel.load(), " ".join(SENTENCES[lang])
    plain, mirrored = model.perplexity([text]), model.perplexity([text[::-1]])
    assert plain.character_perplexity < 10 < 30 < mirrored.character_perplexity
    assert plain.backward_character_perplexity < 10 < 30 < mirrored.backward_character_perplexity
    assert plain.word_perplexity == pytest.approx(
        plain.character_perplexity ** (len(text) / len(text.split()))
    )


def test_sampling_follows_the_prompt_and_the_seed():
    model = LanguageModel.load()
    assert model.sample("the Member Sta", 3, temperature=0) == "tes"
    assert (
        model.sample("Der ", 60, seed=1)
        == model.sample("Der ", 60, seed=1)
        != model.sample("Der ", 60, seed=2)
    )


def test_model_files_are_checked(tmp_path):
    assert storage.SHIPPED.stat().st_size < 5e6
    path = tmp_path / "model.npz"
    path.write_bytes(storage.SHIPPED.read_bytes()[:9000])
    with pytest.raises(InputError, match="damaged"):
        Segmenter.load(path)
    np.savez(path, version=1, **{"surface.languages": np.array([{}], object)})  # a pickle
    with pytest.raises(InputError, match="damaged"):
        Segmenter.load(path)
    LanguageModel.load().save(path)
    with pytest.raises(InputError, match="no surface model"):
        Segmenter.load(path)
    np.savez(path, version=storage.VERSION + 1)
    with pytest.raises(InputError, match="later crosslex"):
        Segmenter.load(path)


def test_command_gives_offsets_into_the_text_as_given(crosslex, tmp_path):
    text = "  " + "\r\n\r\n".join(CONTRACT).replace("Buyer shall", "Buyer\xa0shall ﬁrst") + "\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode())
    rows = [{"id": "row", "text": text}, {"id": "empty", "text": ""}, {"id": "short", "text": "12"}]
    (tmp_path / "b.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = crosslex("segment", tmp_path / "a.txt", tmp_path / "b.jsonl", "--format", "jsonl")
    file, row, empty, short = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 0
    assert row == {"id": "row", "spans": file["spans"]}
    assert [text[start:end] for start, end in file["spans"]] == text.strip().split("\r\n\r\n")
    assert (empty["spans"], short["spans"]) == ([], [[0, 2]])


def test_command_prints_sentences_safely_and_names_what_it_skips(crosslex, tmp_path):
    (tmp_path / "bad.jsonl").write_text("{broken\n")
    result = crosslex("segment", "-", tmp_path / "bad.jsonl", stdin="It is \x1b[2Jvoid. We\nagree with that.")
    assert re.findall(r"(\d+) +(\d+)  (.*)", result.stdout)[1] == ("16", "35", "We agree with that.")
    assert "\x1b" not in result.stdout
    assert result.returncode == 3
    assert "bad.jsonl" in result.stderr


def test_scoring_names_bad_labels(crosslex, tmp_path):
    text = "It is void. We agree."
    rows = [{"text": text, "spans": spans} for spans in ([[0, 11], [12, 21]], [[0, 99]], [["a", 1]], None)]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = crosslex("segment-score", tmp_path / "gold.jsonl", "--format", "jsonl")
    assert json.loads(result.stdout) == {"sentences": 2, "precision": 1, "recall": 1, "f1": 1}
    assert (result.returncode, result.stderr.count("Skipped")) == (3, 3)
    assert "[0, 99] is not a [start, end] within 21 characters" in result.stderr


def test_only_training_needs_pytorch():
    code = """
import sys
sys.modules["torch"] = None
from crosslex.plugins.segment import segment
assert "numpy" not in sys.modules
assert segment("It is void. We agree.") == [(0, 11), (12, 21)]
from crosslex.cli.main import run
sys.argv[1:] = ["segment-train", "gold.jsonl", "-o", "model.npz"]
run()
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install '.[train]'" in result.stderr
    assert "Traceback" not in result.stderr
