"""EuroVoc's two exports, as the programs that parse them describe them, and untidy JSON Lines."""

import json

import pytest
from readers.samples import zipped

from crosslex.errors import InputError
from crosslex.readers.thesaurus import read_thesaurus

SKOS, XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
EUROVOC = "http://eurovoc.europa.eu/"


def description(id, kind, *statements):
    type = f'<rdf:type rdf:resource="{kind}"/>'
    return f'<rdf:Description rdf:about="{EUROVOC}{id}">{type}{"".join(statements)}</rdf:Description>'


def link(name, id, namespace=SKOS):
    return f'<{name} xmlns="{namespace}" rdf:resource="{EUROVOC}{id}"/>'


def resource(id, kind, name, links, with_xl):
    if not with_xl:
        return description(
            id, SKOS + kind, f'<prefLabel xmlns="{SKOS}" xml:lang="en">{name}</prefLabel>', *links
        )
    form = f'<literalForm xmlns="{XL}" xml:lang="en">{name}</literalForm>'
    concept = description(id, SKOS + kind, link("prefLabel", f"xl_en_{id}", XL), *links)
    return concept + description(f"xl_en_{id}", XL + "Label", form)


@pytest.mark.parametrize("member", ["eurovoc_in_skos_core_concepts.rdf", "eurovoc-skos-ap-eu.rdf"])
def test_the_schemes_and_domains_of_eurovoc_are_not_above_its_top_terms(save, member):
    schemes = [link("inScheme", "100141"), link("inScheme", "100252")]
    resources = [
        ("100141", "ConceptScheme", "EuroVoc", [link("hasTopConcept", "1")]),
        ("100252", "ConceptScheme", "5641 fisheries", [link("hasTopConcept", "1")]),
        ("100142", "Concept", "04 POLITICS", [link("topConceptOf", "domains")]),
        ("c_0a1b2c3d", "Concept", "cod", [*schemes, link("broader", "2"), link("related", "100142")]),
        ("2", "Concept", "fish", [*schemes, link("broader", "1"), link("narrower", "c_0a1b2c3d")]),
        ("1", "Concept", "resources", [*schemes, link("topConceptOf", "100252"), link("narrower", "2")]),
    ]
    body = "\n".join(resource(*own, with_xl="ap-eu" in member) for own in resources)
    rdf = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{body}</rdf:RDF>'
    thesaurus = read_thesaurus(save("eurovoc.zip", zipped({member: rdf})))
    assert thesaurus.roots_of(("c_0a1b2c3d", "2", "1")) == ("1",)
    assert [thesaurus.name(id, "en") for id in ("c_0a1b2c3d", "100142")] == ["cod", "04 POLITICS"]


@pytest.mark.parametrize(
    "name", ["pêche\0", "pe\u0302che", "\x1b[32mpêche\x1b[0m", "pê\xadche", "pêche\ud83d"]
)
def test_names_are_cleaned(save, name):
    path = save("names.jsonl", json.dumps({"id": 1, "label": {"fr": name}}))
    assert read_thesaurus(path).names == {"1": {"fr": "pêche"}}


def test_broader_terms_that_are_no_ids_are_refused(save):
    path = save("names.jsonl", json.dumps({"id": 1, "label": {"en": "cod"}, "broader": [{"id": 2}]}))
    with pytest.raises(InputError, match="Line 1: its broader terms must be ids"):
        read_thesaurus(path)
