import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslex.documents import Document
from crosslex.plugins.match import split

RENT = "The tenant pays the rent on the first day of each month."
PETS = "Animals may be kept only with the consent of the landlord."


def fragments(*lines):
    found = split([Document(id="d", lang="en", text="\n".join(lines))])
    return [(each.id, each.title, each.text) for each in found]


@pytest.mark.parametrize(
    ("first", "second", "numbers"),
    [
        ("§ 1 Miete", "§2  Tiere", "1 2"),
        ("Article 1\nRent", "Article 2\nPets", "1 2"),
        ("Artículo 1. Renta.", "Artículo 2. Animales.", "1 2"),
        ("Artigo 1.º\nRenda", "Artigo 2.º\nAnimais", "1 2"),
        ("Article 1er - Loyer", "Article L. 2-1", "1er L.2-1"),
        ("PRIMERA.- Renta", "SEGUNDA.- Animales", "PRIMERA SEGUNDA"),
        ("CLÁUSULA PRIMEIRA", "CLÁUSULA TERCEIRA", "PRIMEIRA TERCEIRA"),
        ("1. Rent", "2. Pets.", "1 2"),
        ("2.1 Wohnraum", "2.2.1 Tiere", "2.1 2.2.1"),
        ("Rent", "Keeping animals", "p1 p2"),
    ],
)
def test_splits_at_headings(first, second, numbers):
    ids, titles = (
        [f"d#{number}" for number in numbers.split()],
        [" ".join(h.split()) for h in (first, second)],
    )
    assert fragments(first, RENT, "", second, PETS) == list(zip(ids, titles, [RENT, PETS], strict=True))


def test_splits_at_numbered_paragraphs_and_else_at_paragraphs():
    assert fragments(f"1. {RENT}", PETS, f"2. {PETS}") == [
        ("d#1", "", f"1. {RENT}\n{PETS}"),
        ("d#2", "", f"2. {PETS}"),
    ]
    assert fragments(RENT, PETS) == [("d#p1", "", RENT), ("d#p2", "", PETS)]


def test_one_clause_keeps_its_id():
    assert fragments(RENT) == [("d", "", RENT)]


def test_a_citation_at_the_start_of_a_line_is_no_heading():
    body = [
        "§ 545 BGB gilt nicht.",
        "§ 543 Abs. 2 bleibt unberührt.",
        "Article 5 shall apply.",
        "Article 6(1) too.",
    ]
    assert [id for id, _, _ in fragments("§ 1 Ende", *body, "§ 2 Miete", RENT)] == ["d#1", "d#2"]


def test_contents_and_divisions_go_but_a_clause_of_one_line_stays():
    lines = "§ 1 Rent", "§ 2 Pets", "Chapter I Duties", "§ 1 Rent", RENT, "§ 2 Pets", PETS, "§ 3 No smoking"
    assert [text for _, _, text in fragments(*lines)] == [RENT, PETS, "§ 3 No smoking"]


def test_a_long_preamble_is_split_into_recitals():
    recitals = [f"({number}) {RENT * 20}" for number in range(1, 13)]
    ids = [id for id, _, _ in fragments(*recitals, "Article 1", RENT, "Article 2", PETS)]
    assert ids == [*(f"d#({number})" for number in range(1, 13)), "d#1", "d#2"]


@given(st.lists(st.sampled_from(["§ 1", "§ 2 Rent", "Article 3", "1. Term", "Pets", "", RENT, f"2. {PETS}"])))
def test_ids_are_distinct_and_no_sentence_is_lost(lines):
    found = fragments(*lines)
    assert len({id for id, _, _ in found}) == len(found)
    kept = Counter(re.findall("tenant|landlord", " ".join(title + text for _, title, text in found)))
    assert kept == Counter(re.findall("tenant|landlord", " ".join(lines)))
