import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslex.errors import LanguageError
from crosslex.text.accents import composed
from crosslex.text.guess import guess_language
from crosslex.text.languages import LANGUAGES, detect_language, supported_language
from crosslex.text.lexicon import lexicon, synset_names
from crosslex.text.passages import PASSAGE_CHARACTERS, passage_spans
from crosslex.text.phrases import phrase_table, with_phrases
from crosslex.text.terms import terms_of, terms_of_each, words_of


def terms(text, lang):
    return terms_of(text, lang).tolist()


@pytest.mark.parametrize(
    ("lang", "word", "synset"),
    [
        ("en", "fishing", "fishing.n.01"),
        ("es", "bacalao", "cod.n.02"),
        ("es", "contaminación", "pollution.n.01"),
        ("fr", "avions", "airplane.n.01"),
        ("pt", "águas", "water.n.01"),
        ("de", "Verträge", "contract.n.01"),
    ],
)
def test_the_lexicon_knows_a_word_in_any_form(lang, word, synset):
    assert synset in [synset_names()[number] for number in lexicon(lang).synsets(word)]
    assert terms(word, lang)


@pytest.mark.parametrize(
    ("lang", "spellings"),
    [
        ("es", ["importación", "IMPORTACION", "importaciones", unicodedata.normalize("NFD", "importación")]),
        ("pt", ["directiva", "diretiva", "Diretivas"]),
        ("pt", ["protecção", "proteção", "protecao", "proteções"]),
        ("fr", ["sécurité", "SECURITE", "l’sécurité", "sécu\xadrité"]),
        ("en", ["organisation", "organizations"]),
        ("en", ["ﬁscal", "fiscal"]),
        ("en", ["2016/679", "(2016/679)", "2016-679", "2016/0679"]),
    ],
)
def test_spellings_of_one_word_meet(lang, spellings):
    assert len({tuple(terms(spelling, lang)) for spelling in spellings}) == 1
    assert len(terms(spellings[0], lang)) == 1


def test_stop_words_go_but_their_look_alikes_stay():
    assert terms("mais de la MÊME meme", "fr") == []
    assert len(terms("maïs", "fr")) == len(terms("los Estados", "es")) == 1


def test_a_german_compound_gives_its_parts():
    assert terms("Mitgliedstaaten", "de")[1:] == terms("Mitglied Staat", "de")
    assert terms("Arbeitsvertragsfrist", "de")[1:] == terms("Arbeitsvertrag Frist", "de")


@given(st.text(), st.sampled_from(list(LANGUAGES)))
def test_the_fast_and_the_slow_route_give_the_same_terms(text, lang):
    words = list(words_of(text, lang))
    assert [word.term for word in words] == terms(text, lang)
    assert all(text[word.start : word.end] == word.text for word in words)


@given(st.lists(st.sampled_from(["word " * 40, "End. ", "\n", "x" * 900, "é; "]), max_size=40).map("".join))
def test_passages_cover_the_text_once(text):
    spans = passage_spans(text)
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(one[1] == other[0] for one, other in pairwise(spans))
    assert all(end - start < 1.5 * PASSAGE_CHARACTERS for start, end in spans)


def test_a_phrase_gives_one_term_in_every_language_and_stays_within_its_text():
    def added(name, texts, lang):
        pieces = [terms_of(text, lang) for text in texts]
        bounds = np.cumsum([0, *map(len, pieces)])
        found, _ = with_phrases(np.concatenate(pieces), bounds, phrase_table([("1", name)], lang))
        return set(found.tolist()) - set(np.concatenate(pieces).tolist())

    english = added("drinking water", ["clean drinking waters"], "en")
    assert len(english) == 1
    assert english == added("agua potable", ["el agua potable"], "es")
    assert not added("drinking water", ["no drinking", "water rates"], "en")


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("cuotas de pesca del bacalao", "es"),
        ("proteção de dados", "pt"),
        ("déchets dangereux", "fr"),
        ("DATA PROTECTION", "en"),
        ("Kündigung der Wohnung", "de"),
    ],
)
def test_a_few_words_show_their_language(text, lang):
    assert guess_language(text) == lang


def test_other_languages_are_refused_by_name():
    with pytest.raises(LanguageError, match="'it' is not supported"):
        guess_language("pesca del merluzzo nel mare")
    assert [supported_language(tag) for tag in ("EN", "eng", "pt-BR")] == ["en", "en", "pt"]


def test_a_repeated_line_does_not_sway_the_detector():
    opening = "Loi concernant la protection des eaux navigables et les ouvrages qui y sont construits.\n"
    assert detect_language(opening + "[Abrogé, 2014, ch. 20, art. 192]\n" * 50) == "fr"


def test_spanish_is_not_taken_for_galician_nor_galician_for_spanish():
    spanish = (
        "La presente Directiva establece normas de supervisión adicional de las entidades reguladas que hayan "
        "obtenido una autorización y que formen parte de un conglomerado financiero."
    )
    galician = "Os concellos poderán solicitar as axudas previstas nesta orde no prazo dun mes desde a súa publicación."
    assert (detect_language(spanish), detect_language(galician)) == ("es", "gl")


@given(st.lists(st.text("abcé ß-/.'\n09ǅ\xad\0", max_size=40) | st.text(max_size=40), max_size=12))
def test_a_text_has_the_same_terms_alone_as_in_a_long_batch(texts):
    texts = [*texts, "the fishing quotas of 2016/679 in l'article 3 ", "x" * 15, "x" * 16, "x" * 17, "x" * 70]
    alone = [terms(text, "en") for text in texts]
    for _ in range(2):  # the second time, the tokens are remembered
        assert [own.tolist() for own in terms_of_each(texts * 30, "en")] == alone * 30


def test_no_term_is_lost_between_the_blocks_of_a_long_text():
    line = "Vessels shall report catches of cod under 2016/679.\n"
    assert terms(line * 20_000, "en") == terms(line, "en") * 20_000


@pytest.mark.parametrize("line", ["e\u0301", "d\xe9ja\u0300\n", "xe\u0301\n\u0301"])
def test_accents_are_composed_throughout_a_long_text(line):
    text = "x" + line * 30_000
    assert composed(text) == unicodedata.normalize("NFC", text)


def test_a_stop_word_is_one_in_its_old_spelling_too():
    assert terms("muß MUSS daß", "de") == []
