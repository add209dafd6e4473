import json
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslex.documents import Document
from crosslex.errors import InputError, LanguageError
from crosslex.plugins.conflicts import Model, find_conflicts, find_norms

MAY = "The Supplier may subcontract the packaging of the Goods."
SHALL_NOT = "The Supplier shall not subcontract any packaging work."
HARMLESS = [
    "The Supplier shall keep accurate records of all hardware shipments for the term of this Agreement.",
    "The Supplier shall keep accurate records of all software shipments for the term of this Agreement.",
    "The Buyer shall indemnify the Supplier against all claims arising from its negligence.",
    "The Supplier shall indemnify the Buyer against all claims arising from its negligence.",
    "Each party shall send its notices in writing to the registered address of the other party.",
    "Each party is required to send all notices in writing to the registered address of the other party.",
    "The Buyer shall not assign this Agreement without the written consent of the Supplier.",
    "The Buyer may assign this Agreement with the written consent of the Supplier.",
    "The price of Product A shall be $12 per unit.",
    "The price of Product B shall be $15 per unit.",
    "The Buyer may audit the accounts of the joint venture.",
    "The Supplier shall not audit the accounts of the joint venture.",
]
SPANISH = "El arrendatario deberá pagar la renta dentro de los cinco primeros días de cada mes al arrendador."


def contract(*sentences, **fields):
    return Document(text="\n\n".join(sentences), lang="en", **fields)


def texts(conflict):
    return {conflict.a.text, conflict.b.text}


@pytest.fixture
def contract_file(tmp_path):
    path = tmp_path / "supply.txt"
    path.write_text(contract(MAY, *HARMLESS, SHALL_NOT).text, "utf-8")
    return path


@pytest.mark.parametrize(
    ("sentence", "modality", "party"),
    [
        ("The Buyer shall pay the invoice.", "obligation", "Buyer"),
        ("If the Buyer may object, Acme Ltd agrees to repair the unit.", "obligation", "Acme Ltd"),
        ("The rent shall be paid by the Tenant on the first day.", "obligation", "Tenant"),
        ("Notices shall be in writing.", "obligation", ""),
        ("In May 2020 the tenant must repaint the flat.", "obligation", "tenant"),
        ("The Buyer shall have the right to audit the books.", "permission", "Buyer"),
        ("The Buyer is not required to order any goods.", "permission", "Buyer"),
        ("In no event shall the Seller be liable for lost profits.", "permission", "Seller"),
        ("The Buyer may not resell the goods.", "prohibition", "Buyer"),
        ("THE BUYER SHALL NOT RESELL THE GOODS.", "prohibition", "BUYER"),
        ("The Buyer shall, however, not resell the goods.", "prohibition", "Buyer"),
        ("The Buyer is prohibited from reselling the goods.", "prohibition", "Buyer"),
        ("The Buyer shall refrain from reselling the goods.", "prohibition", "Buyer"),
        ("The Buyer shall have no right to resell the goods.", "prohibition", "Buyer"),
        ("Neither party may assign this Agreement.", "prohibition", "neither party"),
        ("The Buyer is at liberty to resell the goods.", "permission", "Buyer"),
        ("The Buyer is not to resell the goods.", "prohibition", "Buyer"),
        ("The Buyer bears no responsibility for the crates.", "permission", "Buyer"),
        ("Insurance of the goods is optional.", "permission", ""),
        ("The deposit is $1,500.", "obligation", ""),
        ("References are to the Act; the Buyer may cite it.", "permission", "Buyer"),
    ],
)
def test_a_norm_has_its_modality_and_party(sentence, modality, party):
    assert [(norm.modality, norm.party) for norm in find_norms(contract(sentence))] == [(modality, party)]


def test_headings_and_recitals_are_no_norms():
    document = contract("SUPPLY AGREEMENT", "Northwind is a company with its seat in Leeds.", MAY)
    assert [norm.text for norm in find_norms(document)] == [MAY]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_list_items_are_read_with_their_lead_in(line_end):
    text = (
        "The Buyer shall not:\n  (a) resell the Goods;\n  (b) remove any label; or\n  (c) copy the design.\n"
    )
    norms = find_norms(contract(text.replace("\n", line_end), MAY))
    assert [(norm.line, norm.modality, norm.party) for norm in norms[:3]] == [
        (line, "prohibition", "Buyer") for line in (2, 3, 4)
    ]
    assert [norm.lead_in for norm in norms] == ["The Buyer shall not:"] * 3 + [""]


def test_numbered_items_continue_a_lead_in_but_sections_do_not():
    text = "The report shall contain:\n1) A title page.\n2) An index of terms.\n3. Payment of fees\n"
    assert [norm.statement for norm in find_norms(contract(text))] == [
        "The report shall contain A title page.",
        "The report shall contain An index of terms.",
    ]


def test_a_norm_is_parted_from_the_signatures_before_it():
    norm = "Contractor shall charge for every sample."
    assert find_norms(contract(f"By: /s/ A. Signer President (Title) 14 {norm}"))[-1].text == norm


def test_the_items_of_one_list_do_not_conflict():
    items = "3.1.1 need it for the project; and\n3.1.2 have signed an undertaking."
    assert not find_conflicts([contract(f"The Buyer may disclose the design to its employees who:\n{items}")])


def test_norms_that_lost_their_line_break_are_parted():
    first, second = "The Buyer shall insure the goods in transit", "The Seller may not change the carrier"
    assert [norm.text for norm in find_norms(contract(f"{first} {second}"))] == [first, second]


def test_a_clause_inside_a_norm_stays_there():
    sentence = "If the Goods are late the Buyer shall keep any records Seller may require."
    norms = find_norms(contract("Seller shall pack the Goods.", "Seller shall ship the Goods.", sentence))
    assert norms[-1].text == sentence


@pytest.mark.parametrize(
    ("a", "b", "kind", "reason"),
    [
        (MAY, SHALL_NOT, "modality", "permission against prohibition"),
        (
            "The Tenant must insure the building.",
            "The Tenant may insure the building.",
            "modality",
            "obligation against permission",
        ),
        (
            "The Buyer shall inspect the Goods on arrival.",
            "The Buyer need not inspect the Goods.",
            "modality",
            "obligation against permission not to",
        ),
        (
            "The Buyer shall pay each invoice within thirty (30) days of receipt.",
            "Invoices must be paid by the Buyer within 60 days of receipt.",
            "value",
            "different period",
        ),
        (
            "The Supplier shall deliver the Goods to the warehouse in Leeds.",
            "The Supplier must deliver the Goods to the warehouse in Bristol.",
            "value",
            "different place",
        ),
        (
            "The Tenant shall pay the rent on the 1st day of each month.",
            "The rent shall be paid on the fifteenth day of each month.",
            "value",
            "different date",
        ),
        (
            "The parties shall meet four (4) times per year.",
            "The parties must meet once a year.",
            "value",
            "different frequency",
        ),
        ("The deposit is $1,500.", "The deposit is $2,000.", "value", "different amount"),
        (
            "THIS AGREEMENT IS GOVERNED BY THE LAWS OF THE STATE OF NEW YORK.",
            "Vermont law governs this Agreement.",
            "value",
            "different law",
        ),
        (
            "The Tenant shall not sublet the garage without the consent of the Landlord.",
            "The Tenant may sublet the garage.",
            "modality",
            "prohibition against permission",
        ),
        (
            "The licence granted to the Buyer shall be exclusive.",
            "The licence granted to the Buyer shall be non-exclusive.",
            "object",
            "opposite words",
        ),
    ],
)
def test_a_conflict_outranks_harmless_near_duplicates(a, b, kind, reason):
    first = find_conflicts([contract(a, *HARMLESS, b)])[0]
    assert (first.a.text, first.b.text, first.type, first.reason) == (a, b, kind, reason)


def test_one_period_in_two_spellings_is_no_conflict():
    spellings = [
        f"The Buyer shall return the crates within {period}." for period in ("two (2) weeks", "14 days")
    ]
    assert all(
        found.type != "value" and found.score < 0.1 for found in find_conflicts([contract(*spellings)])
    )


@pytest.mark.parametrize(
    ("wording", "one", "other"),
    [
        ("The parties shall meet {}.", "quarterly", "four times a year"),
        ("This Agreement shall be governed by {}.", "Texas law", "the laws of the State of Texas"),
        ("This Agreement shall be governed by {}.", "English law", "the laws of England"),
        ("This Agreement shall be governed by {}.", "Austrian law", "the laws of Austria"),
        ("This Agreement shall be governed by {}.", "Japanese law", "the laws of Japan"),
    ],
)
def test_one_value_in_other_words_does_not_differ(wording, one, other):
    found = find_conflicts([contract(wording.format(one), wording.format(other))])
    assert "value" not in [conflict.type for conflict in found]


@pytest.mark.parametrize("names", [("Austria", "Australia"), ("India", "Indiana"), ("Niger", "Nigeria")])
def test_laws_whose_names_begin_alike_differ(names):
    (found,) = find_conflicts(
        [contract(*(f"This Agreement shall be governed by the laws of {name}." for name in names))]
    )
    assert found.type == "value" and found.score > 0.5


def test_the_differing_words_are_named():
    a, b = "4.1 The fee shall be $12 a month.", "9.3 The fee shall be $15 a month."
    (found,) = find_conflicts([contract(a, b)])
    assert (found.a.differing_words, found.b.differing_words) == (["$12"], ["$15"])


def test_the_order_of_the_sentences_does_not_matter():
    sentences = [MAY, SHALL_NOT, *HARMLESS]
    rankings = []
    for seed in range(3):
        random.Random(seed).shuffle(sentences)
        rankings.append([(texts(found), found.score) for found in find_conflicts([contract(*sentences)], 3)])
    assert rankings[0] == rankings[1] == rankings[2]


def test_wrapped_lines_and_repeats_change_nothing():
    clean = find_conflicts([contract(MAY, *HARMLESS, SHALL_NOT)], 2)
    wrapped = SHALL_NOT.replace("shall not", "shall\r\n  not")
    found = find_conflicts([contract(MAY, *HARMLESS, wrapped, MAY, SHALL_NOT)], 2)
    assert [conflict.score for conflict in found] == [conflict.score for conflict in clean]


def test_conflicts_within_and_between_contracts():
    must, may = "The Vendor must insure the building.", "The Vendor may insure the building."
    renamed = SHALL_NOT.replace("Supplier", "Vendor")
    documents = [contract(MAY, id="master"), contract(renamed, must, may, id="annex")]

    def found(only):
        return {(c.a.document, c.b.document, c.type) for c in find_conflicts(documents, only=only)}

    assert found("between") == {("master", "annex", "modality")}
    assert found("within") == {("annex", "annex", "modality")}
    assert found(None) == found("between") | found("within")
    assert find_conflicts(documents, only="within") == find_conflicts(documents[1:])
    with pytest.raises(InputError, match="at least two contracts"):
        find_conflicts(documents[:1], only="between")


def test_another_language_is_refused():
    with pytest.raises(LanguageError, match="'es', and conflicts are found in English only"):
        find_conflicts([Document(text=SPANISH)])


PIECES = [
    MAY,
    SHALL_NOT,
    "Buyer shall not:",
    "\n(a) ",
    "\n",
    " ",
    "İ",
    "May 3",
    "(5)",
    "1,0.0.",
    " may ",
    "nor",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=20).map("".join))
def test_positions_are_exact(text):
    text = f"{MAY}\n\n{SHALL_NOT}\n\n{text}"
    conflicts = find_conflicts([Document(text=text, lang="en")])
    assert [found.score for found in conflicts] == sorted((found.score for found in conflicts), reverse=True)
    for side in (side for found in conflicts for side in (found.a, found.b)):
        assert side.text == text[side.start : side.end]
        assert side.line == len(re.split("\r\n|\r|\n", text[: side.start]))
        assert "".join(piece for piece, _ in side.pieces()).split() == side.text.split()


@pytest.mark.parametrize("content", [b"", b"\x80\x04N.", b"PK\x05\x06" + bytes(18)])
def test_a_file_that_is_no_model_is_refused(tmp_path, content):
    (tmp_path / "model.npz").write_bytes(content)
    with pytest.raises(InputError, match="is not a conflict model"):
        Model.load(tmp_path / "model.npz")


def test_the_command_prints_json_lines_and_skips_other_languages(crosslex, contract_file):
    spanish = contract_file.with_name("alquiler.txt")
    spanish.write_text(SPANISH, "utf-8")
    result = crosslex("conflicts", contract_file, spanish, "-k", 2, "--format", "jsonl")
    first, _ = map(json.loads, result.stdout.splitlines())
    assert (first["a"], first["b"], first["type"], first["a_party"]) == (
        MAY,
        SHALL_NOT,
        "modality",
        "Supplier",
    )
    assert contract_file.read_text("utf-8")[first["b_start"] : first["b_end"]] == SHALL_NOT
    assert result.returncode == 3
    assert "alquiler.txt" in result.stderr and "English only" in result.stderr


def test_the_report_marks_differences_and_keeps_text_as_text(crosslex, tmp_path):
    pytest.importorskip("jinja2")
    (tmp_path / "a.txt").write_text(f"{MAY}\n{SHALL_NOT[:-1]} <script>x</script>\x1b[2J.", "utf-8")
    result = crosslex("conflicts", "a.txt", "--html", "report.html", cwd=tmp_path)
    assert "a.txt, line 1, characters 0-56: permission for Supplier" in result.stdout
    assert "\x1b" not in result.stdout
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<mark>shall not</mark>" in page and "&lt;script&gt;" in page and "<script" not in page


def test_the_report_never_replaces_a_contract(crosslex, contract_file):
    before = contract_file.read_bytes()
    result = crosslex("conflicts", contract_file, "--html", contract_file)
    assert (result.returncode, contract_file.read_bytes()) == (1, before)


def test_loading_is_light_and_finding_needs_no_training_library():
    script = """if True:
        import sys, crosslex.plugins.conflicts as plugin
        assert "numpy" not in sys.modules
        from crosslex.documents import Document
        assert plugin.find_conflicts([Document(text=sys.argv[1], lang="en")])
        assert not {"torch", "sklearn"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script, f"{MAY} {SHALL_NOT}"], check=True)
