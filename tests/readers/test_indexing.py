"""Files through the whole program."""

import json

from readers.samples import TEXTS, pdf, tei

from crosslex.readers import read

# For each real file, a query in another language than its own.
QUERIES = {
    "eu_COM": ("es", "evaluación del riesgo y restricción del mercado de nuevas sustancias psicoactivas"),
    "uk_pga": (
        "fr",
        "conservation des données de communication et mandats d'interception des télécommunications",
    ),
    "za_Judgement": (
        "es",
        "recurso por pérdida económica pura tras un accidente de camión en una carretera de peaje",
    ),
    "eu-2023": ("en", "welfare and traceability of dogs and cats"),
    "02016R0679": ("es", "protección de las personas físicas en el tratamiento de datos personales"),
    "31995L0046": ("pt", "diretiva relativa à proteção das pessoas no tratamento de dados pessoais"),
    "32001L0004": ("en", "minimum standard rate of value added tax"),
    "32016R0679": ("pt", "proteção das pessoas singulares no tratamento de dados pessoais"),
    "CL2016R0679": ("es", "protección de las personas físicas en el tratamiento de datos personales"),
    "jrc31958D1006": ("fr", "décision portant création du journal officiel des Communautés européennes"),
    "jrc31958R0001": ("fr", "langues officielles et langues de travail des institutions"),
    "jrc31958R0003": ("es", "medidas de seguridad para información secreta sobre energía atómica"),
    "BOE-A": ("en", "protection of personal data and guarantee of digital rights"),
    "pt-lei": ("en", "legal status of animals in the civil code and the penal code"),
    "32012R0782": ("es", "valores de importación a tanto alzado para frutas y hortalizas"),
    "32012R0778": ("es", "valores de importación a tanto alzado para frutas y hortalizas"),
    "32014R0730": ("es", "valores de importación a tanto alzado para frutas y hortalizas"),
    "32013R1390": ("es", "reparto de las posibilidades de pesca con las Comoras"),
    "32006D0213": ("es", "reacción al fuego de suelos y revestimientos de madera"),
    "32003R1012": ("es", "medidas restrictivas contra personas asociadas con los talibanes"),
}


def test_every_real_act_is_found_from_another_language(crosslex, shared_data, save, tmp_path):
    files, index = shared_data / "files", tmp_path / "index"
    indexed = crosslex("index", files, "--index", index)
    assert indexed.returncode == 0, indexed.stderr
    acts = list(read(files))
    for lang in {act.lang for act in acts}:
        rows = []
        for act in (act for act in acts if act.lang == lang):
            name = act.id if "multieurlex" in act.source else act.source.rpartition("/")[2]
            [(query_lang, text)] = [query for start, query in QUERIES.items() if name.startswith(start)]
            if query_lang != lang:
                rows.append({"id": act.id, "lang": query_lang, "text": text})
        queries = save("queries.jsonl", "\n".join(map(json.dumps, rows)))
        found = crosslex(
            "search", "--queries", queries, "--in", lang, "-k", 3, "--format", "jsonl", "--index", index
        )
        answers = [json.loads(line) for line in found.stdout.splitlines()]
        assert len(answers) == len(rows), found.stderr
        assert [a["query"] for a in answers if a["query"] not in [hit["id"] for hit in a["hits"]]] == []


def test_bad_files_are_named_and_the_rest_is_indexed(crosslex, save, tmp_path):
    save("in/a/act.txt", TEXTS["en"])
    save("in/b/act.txt", TEXTS["es"])
    save("in/first.xml", tei([TEXTS["fr"]], lang="fr"))
    save("in/same-id.xml", tei([TEXTS["fr"], "Autre texte."], lang="fr"))
    save("in/scan\x1b[31m.pdf", pdf([]))
    save("in/rows.csv", f"id;text\n1;{TEXTS['pt']}\n2;\n")
    indexed = crosslex("index", tmp_path / "in", "--index", tmp_path / "index")
    assert indexed.returncode == 3
    assert all(place in indexed.stderr for place in ("same-id.xml", "scan[31m.pdf", "rows.csv, line 3"))
    exported = crosslex("export", "--index", tmp_path / "index").stdout.splitlines()
    assert sorted(json.loads(line)["lang"] for line in exported) == ["en", "es", "fr", "pt"]
