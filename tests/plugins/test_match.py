import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslex.documents import Document
from crosslex.errors import InputError, NotFoundError
from crosslex.plugins.match import Method, evaluate, match
from crosslex.readers import read, read_rows

CODE = {
    "deposit": "The deposit may not exceed three months of rent. The landlord keeps it in a separate account.",
    "pets": "Small animals may be kept without consent. A dog or a cat needs the permission of the landlord.",
    "notice": "Either party may terminate the lease in writing. The period of notice is three months.",
    "repairs": "The landlord repairs the roof and the heating. The tenant reports any damage at once.",
}
CHAPTERS = [Document(id=id, lang="en", text=text) for id, text in CODE.items()]
CLAUSES = [
    Document(id="a", lang="en", text="A deposit of 900 euros is due. It is kept in an account."),
    Document(id="b", lang="en", text="No dog is allowed without the permission of the landlord."),
]
WORDS = sorted(set(re.findall(r"[a-z]+", " ".join(CODE.values()))))
texts = st.lists(st.sampled_from([*WORDS, ".", "\n", "§", "İß", "2016/679", "7"]), max_size=25).map(" ".join)


def scores(found):
    return {hit.id: hit.score for hit in found.hits}


def best(text, lang="", chapters=CHAPTERS, **options):
    return match([Document(text=text, lang=lang)], chapters, method=Method(**options))[0].hits[0]


@pytest.mark.parametrize("compare", ["blend", "chapter", "sentence"])
@pytest.mark.parametrize("matcher", ["terms", "tfidf", "synsets"])
@pytest.mark.parametrize("nouns", [False, True])
def test_each_matcher_finds_the_chapter(matcher, compare, nouns):
    found = match(CLAUSES, CHAPTERS, method=Method(matcher=matcher, compare=compare, nouns=nouns))
    assert [each.hits[0].id for each in found] == ["deposit", "pets"]
    assert found[1].hits[0].passage == "A dog or a cat needs the permission of the landlord."


def test_tfidf_agrees_with_scikit_learn():
    vectorizer = pytest.importorskip("sklearn.feature_extraction.text").TfidfVectorizer(sublinear_tf=True)
    clause = "The landlord keeps the deposit and the dog, and repairs the roof."
    expected = (vectorizer.fit_transform(CODE.values()) @ vectorizer.transform([clause]).T).toarray().ravel()
    [found] = match([Document(text=clause)], CHAPTERS, method=Method(matcher="tfidf", compare="chapter"))
    assert scores(found) == pytest.approx(dict(zip(CODE, expected, strict=True)), abs=1e-4)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("es", "No se permite tener un perro ni un gato."),
        ("fr", "Il est interdit de détenir un chien ou un chat."),
        ("pt", "Não é permitido ter um cão ou um gato."),
        ("de", "Ein Hund oder eine Katze ist verboten."),
    ],
)
@pytest.mark.parametrize("matcher", ["terms", "synsets"])
def test_matches_across_languages_whether_stated_or_not(matcher, lang, text):
    assert best(text, lang, matcher=matcher).id == best(text, matcher=matcher).id == "pets"


def test_a_matcher_that_cannot_translate_says_so(caplog):
    match([Document(text="El perro", lang="es")], CHAPTERS, method=Method(matcher="tfidf"))
    assert "cannot translate from 'es' to 'en'" in caplog.text


@pytest.mark.parametrize(
    ("clause", "expected"), [("Die Kündigungsfrist", "frist"), ("Das Pfändungsverbot", "lohn")]
)
def test_german_compounds_match_their_parts(clause, expected):
    chapters = [
        Document(id="urlaub", lang="de", text="Der Urlaub beträgt zwanzig Tage."),
        Document(id="frist", lang="de", text="Für die Kündigung gilt eine Frist von drei Monaten."),
        Document(id="lohn", lang="de", text="Die Verpfändung des Lohns ist zulässig."),
    ]
    assert best(clause, "de", chapters).id == expected


def test_nouns_only_ignores_other_words():
    chapters = [
        Document(id="verb", lang="de", text="Das Kind darf leise spielen und singen."),
        Document(id="noun", lang="de", text="Im Garten steht eine Bank."),
    ]
    clause = Document(lang="de", text="Leise spielen und singen darf man im Garten.")
    assert match([clause], chapters)[0].hits[0].id == "verb"
    assert list(scores(match([clause], chapters, method=Method(nouns=True))[0])) == ["noun"]


def test_the_end_of_a_long_chapter_counts():
    filler = "The parties shall act in good faith. " * 3000
    chapters = [*CHAPTERS, Document(id="long", lang="en", text=f"{filler}Fireworks are banned on balconies.")]
    hit = best("No fireworks on the balcony.", "en", chapters)
    assert (hit.id, hit.passage) == ("long", "Fireworks are banned on balconies.")


def test_a_chapter_is_shown_once_in_the_language_of_the_clause():
    chapters = [
        *CHAPTERS,
        Document(id="pets", lang="es", text="Un perro necesita el permiso del arrendador."),
    ]
    clauses = [Document(lang="es", text="Se prohíbe tener un perro."), CLAUSES[1]]
    found = [
        [(hit.lang, hit.editions) for hit in each.hits if hit.id == "pets"]
        for each in match(clauses, chapters)
    ]
    assert found == [[("es", ("en",))], [("en", ("es",))]]


def test_a_heading_is_a_title():
    clause = Document(lang="en", text="It amounts to 900 euros.", metadata={"heading": "Deposit"})
    assert match([clause], CHAPTERS)[0].hits[0].id == "deposit"


@given(texts, texts, st.sampled_from(["en", "fr", "pl"]))
def test_a_clause_scores_the_same_alone_and_in_a_batch(text, chapter, lang):
    clause, chapters = Document(text=text, lang=lang), [*CHAPTERS, Document(id="x", lang="en", text=chapter)]
    [alone] = match([clause], chapters, explain=False)
    assert scores(match([*CLAUSES, clause], chapters)[-1]) == pytest.approx(scores(alone), abs=2e-4)
    assert all(0 < score <= 1 for score in scores(alone).values())
    assert list(scores(alone).values()) == sorted(scores(alone).values(), reverse=True)


def test_blocks_do_not_change_scores(monkeypatch):
    expected = match(CLAUSES, CHAPTERS)
    for module in "scoring", "ranking":
        monkeypatch.setattr(f"crosslex.plugins.match.{module}.MOST_CELLS", 1)
    assert match(CLAUSES, CHAPTERS) == expected


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_chapter_is_its_own_best_match(count):
    for found in match(CHAPTERS[:count], CHAPTERS[:count]):
        assert found.hits[0].id == found.clause.id


@pytest.mark.parametrize(
    "clause",
    [CLAUSES[0], Document(lang="es", text="El depósito se guarda en una cuenta. No excede la renta.")],
)
def test_a_contribution_is_the_fall_in_score_without_the_word(clause):
    hit = match([clause], CHAPTERS, explain=True)[0].hits[0]
    assert hit.id == "deposit"
    assert "deposit" in [item.word for item in hit.words("chapter")[:3]]
    assert len(hit.words("clause")) > 1
    for item in hit.words("clause"):
        shorter = replace(clause, text=re.sub(rf"(?i)\b{item.word}\b", "", clause.text))
        rest = scores(match([shorter], CHAPTERS)[0])["deposit"]
        assert item.contribution == pytest.approx(hit.score - rest, abs=3e-4)


def test_a_clause_with_nothing_to_match_gets_no_hits():
    unrelated, empty = match([Document(text="Zyxxy qwrtz", lang="en"), Document(text="- - -")], CHAPTERS)
    assert (unrelated.hits, unrelated.error) == ((), "")
    assert (empty.hits, empty.error) == ((), "It has no words to match.")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: match([], CHAPTERS), "no clause"),
        (lambda: match(CLAUSES, []), "no chapter"),
        (lambda: match(CLAUSES, CHAPTERS, 0), "at least 1"),
        (lambda: Method(matcher="bm25"), "use one of terms"),
        (lambda: Method(matcher="encoder"), "--encoder NAME"),
        (lambda: Method(average="plain"), "need --matcher word2vec"),
    ],
)
def test_bad_requests_name_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_measures_on_a_worked_case():
    chapters = [Document(id=text, lang="en", text=text) for text in ("dog cat", "dog", "roof", "rent")]
    clauses = [Document(id="a", lang="en", text="dog cat"), Document(id="b", lang="en", text="roof")]
    links = [("a", "dog"), ("b", "roof"), ("b", "rent")]
    result = evaluate(clauses, chapters, links, method=Method(matcher="tfidf"))
    assert result.ranks == (("a", (2,)), ("b", (1, 4)))  # `rent` ties with two others
    assert (result.frp, result.rp_score, result.mrr) == (1.5, 2.25, 0.75)
    with pytest.raises(NotFoundError, match="chapter 'cow'"):
        evaluate(clauses, chapters, [("a", "cow")])


@pytest.mark.parametrize(("kind", "word_tfidf"), [("rule", 0.52), ("source", 0.58)])
def test_the_default_beats_word_tfidf_on_employment_law(shared_data, kind, word_tfidf):
    folder = shared_data / "matching"
    chapters = [row for row in read(folder / "de_employment_pool.jsonl") if row.metadata["kind"] == kind]
    rows = read_rows(folder / "de_employment_links.jsonl", ["query", "target"])
    links = [(row["query"], row["target"]) for _, row in rows if row["kind"] == kind]
    assert evaluate(read(folder / "de_employment_queries.jsonl"), chapters, links).mrr >= 1.1 * word_tfidf


def test_a_lone_foreign_chapter_does_not_win_by_one_word():
    chapters = [*CHAPTERS, Document(id="foreign", lang="es", text="El euro.")]
    clause = "The deposit of 900 euros secures all claims under this lease and bears interest in an account."
    assert best(clause, "en", chapters).id == "deposit"
