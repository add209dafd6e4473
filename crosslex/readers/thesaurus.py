"""A thesaurus, from SKOS in RDF/XML or from JSON Lines. Either may be compressed or in an archive."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from crosslex.documents import Skipped
from crosslex.errors import InputError
from crosslex.readers.files import FILE_FAULTS, MAX_NESTING, File, reason_for
from crosslex.readers.markup import Element
from crosslex.readers.prose import tidy
from crosslex.readers.rows import JSON_SUFFIXES, cell_text, rows_of
from crosslex.readers.walking import walk
from crosslex.text.languages import LANGUAGES, language_code
from crosslex.thesaurus import Thesaurus

RDF_SUFFIXES = (".rdf", ".xml", ".skos", ".owl")

_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NAME, _BROADER, _NARROWER = (f"{{{_SKOS}}}{name}" for name in ("prefLabel", "broader", "narrower"))
_LABEL, _FORM = f"{{{_XL}}}prefLabel", f"{{{_XL}}}literalForm"
_CONTROL_CODES = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\ud800-\udfff\ufeff]")

Names = dict[str, dict[str, str]]  # by concept, then by language
Links = dict[str, set[str]]


def read_thesaurus(path: str | os.PathLike[str]) -> Thesaurus:
    """A concept is known by the last part of its address: `http://eurovoc.europa.eu/1309` is `1309`."""
    if not (path := Path(path).expanduser()).exists():
        raise InputError(f"The thesaurus {path} does not exist.")
    concepts = _Concepts()
    for file in walk(path):
        if isinstance(file, Skipped):
            raise InputError(str(file))
        try:
            if file.suffix in RDF_SUFFIXES:
                concepts.read_skos(file)
            # Beside the concepts in a folder or an archive, a .json file is something else.
            elif file.suffix in JSON_SUFFIXES and (file.suffix != ".json" or path.name.startswith(file.name)):
                concepts.read_rows(file)
        except FILE_FAULTS as fault:
            raise InputError(str(Skipped(file.source, reason_for(fault)))) from fault
    if not (thesaurus := concepts.thesaurus()).roots:
        raise InputError(f"{path} holds no concepts; give SKOS as RDF/XML (.rdf), or JSON Lines (.jsonl).")
    return thesaurus


class _Concepts:
    def __init__(self) -> None:
        self._names: Names = defaultdict(dict)
        self._broader: Links = defaultdict(set)
        # In SKOS-XL a name is a resource of its own, which may come before or after its concept.
        self._labels: Links = defaultdict(set)
        self._forms: Names = defaultdict(dict)

    def read_rows(self, file: File) -> None:
        for line, row in rows_of(file, (), ()):
            if isinstance(row, InputError):
                raise InputError(f"Line {line}: {row}")
            concept, names = _short(row.get("id")), row.get("label")
            if not concept or not isinstance(names, dict):
                raise InputError(
                    f'Line {line} is no concept such as {{"id": "7", "label": {{"en": "cod"}}, "broader": ["3"]}}.'
                )
            for lang, name in names.items():
                _add_name(self._names, concept, lang, cell_text(name))
            above = row.get("broader") or row.get("top") or []
            links = above if isinstance(above, list) else [above]
            if any(isinstance(link, list | dict) for link in links):
                raise InputError(f'Line {line}: its broader terms must be ids, as in "broader": ["3"].')
            self._broader[concept].update(map(_short, links))

    def read_skos(self, file: File) -> None:
        for statement in _statements(file):
            subject, tag = _address(statement.getparent()), statement.tag
            if tag in (_NAME, _FORM):
                lang = statement.get(_LANG) or statement.xpath("string(ancestor::*[@xml:lang][1]/@xml:lang)")
                names, key = (self._names, _short(subject)) if tag == _NAME else (self._forms, subject)
                _add_name(names, key, lang or "en", statement.text or "")
                continue
            target = statement.get(f"{_RDF}resource") or _address(
                statement[0] if len(statement) else statement
            )
            if tag == _LABEL:
                self._labels[_short(subject)].add(target)
            else:
                lower, upper = (subject, target) if tag == _BROADER else (target, subject)
                self._broader[_short(lower)].add(_short(upper))

    def thesaurus(self) -> Thesaurus:
        for concept, labels in self._labels.items():
            for label in sorted(labels & self._forms.keys()):
                self._names[concept] = self._forms[label] | self._names[concept]
        broader = {concept: above - {concept, ""} for concept, above in self._broader.items()}
        roots: Links = {}
        for concept in sorted(self._names.keys() | broader.keys()):
            _find_roots(concept, broader, roots, ())
        return Thesaurus(dict(self._names), {concept: sorted(tops) for concept, tops in roots.items()})


def _statements(file: File) -> Iterator[Element]:
    """The names and links of an RDF file. EuroVoc's has 450 MB, so what has been read is let go."""
    parser = etree.XMLPullParser(
        tag=(_NAME, _BROADER, _NARROWER, _LABEL, _FORM), resolve_entities="internal", remove_comments=True
    )
    root = None
    try:
        while chunk := file.stream.read(1 << 20):
            parser.feed(chunk)
            for _, element in parser.read_events():
                root = element.getroottree().getroot() if root is None else root
                if element is not root:
                    yield element
            if root is not None:
                del root[:-1]
        parser.close()
    except etree.XMLSyntaxError as fault:
        raise InputError(f"Its XML is broken, cut short or past a limit ({fault.msg}).") from fault


def _address(node: Element) -> str:
    """A node that has no name gets one, so that its statements meet."""
    name = node.get(f"{_RDF}about") or node.get(f"{_RDF}ID") or node.get(f"{_RDF}nodeID")
    if not name:
        node.set(f"{_RDF}nodeID", name := os.urandom(8).hex())
    return name


def _short(address: object) -> str:
    return (
        re.split("[/#]", text.rstrip("/"))[-1] if re.match(r"\w+://|#", text := cell_text(address)) else text
    )


def _add_name(names: Names, key: str, lang: str, name: str) -> None:
    if (lang := language_code(lang)) in LANGUAGES and (lines := tidy([_CONTROL_CODES.sub("", name)])):
        names[key].setdefault(lang, lines[0])


def _find_roots(concept: str, broader: Links, roots: Links, below: tuple[str, ...]) -> set[str]:
    if concept in below:
        raise InputError(
            f"In the thesaurus, '{concept}' is broader than itself; remove a link of that cycle."
        )
    if len(below) > MAX_NESTING:
        raise InputError(f"The thesaurus is nested past the limit of {MAX_NESTING} levels.")
    if concept not in roots:
        tops = (_find_roots(above, broader, roots, (*below, concept)) for above in broader.get(concept, ()))
        roots[concept] = set().union(*tops) or {concept}
    return roots[concept]
