"""Who must, may or must not do what: the directives of a sentence, read from its modal phrases."""

import re
from dataclasses import dataclass
from enum import StrEnum

from crosslex.plugins.conflicts.words import DETERMINERS, LINKS, SUBORDINATORS, WORD, word_set


class Modality(StrEnum):
    obligation = "obligation"
    permission = "permission"
    prohibition = "prohibition"


@dataclass(frozen=True)
class Directive:
    """One modal phrase and what it governs."""

    allows: bool  # `may`, as opposed to `must`
    negated: bool  # it is about not acting: `shall not`, or with `allows`, `need not`
    subject: str
    action: str
    subordinate: bool  # as in `goods that the Buyer may order`

    @property
    def modality(self) -> Modality:
        if self.allows:
            return Modality.permission
        return Modality.prohibition if self.negated else Modality.obligation

    @property
    def party(self) -> str:
        """Who is to act; empty where the sentence names nobody, as in `Notices shall be in writing`."""
        if _PASSIVE.match(self.action):
            agent = _AGENT.search(self.action)
            return _as_party(agent[1]) if agent else ""
        return _as_party(self.subject)


_NOT = r"(?:not(?!\sonly)|never|no\slonger|in\sno\s(?:event|case|way)|at\sno\stime|under\sno\scircumstances?)"
_FILLER = r"(?:\s(?:also|then|hereby|further|thereafter|\w+(?<!pp)(?<!mp)(?<!re)ly)\b){0,2}"
_ALLOWED = r"""(?:(?:entitled|permitted|allowed|authori[sz]ed|free|at\sliberty)(?:\sto)?|optional
    |(?:the|a|any|no)\s(?:\w+\s){0,2}(?:right|option)(?:\sto)?)"""
_BOUND = r"""(?:(?:required|obliged|obligated|bound)\sto|mandatory|compulsory
    |(?=(?:responsible|liable)\b)
    |(?:under\s)?(?:the|an?|any|no)\s(?:obligation|duty)(?:\sto)?|(?=no\s(?:responsibility|liability)))"""
_BARRED = r"(?:prohibited|forbidden|barred|precluded)(?:\s(?:from|to))?"
_STATUS = rf"\s(?:(?P<allowed>{_ALLOWED})|(?P<bound>{_BOUND})|(?P<barred>{_BARRED}))\b"
MODAL_PHRASE = re.compile(
    rf"""\b(?:
      (?:(?P<may>(?<!\d\s)(?<!\bin\s)(?<!\bof\s)may(?!,?\s\d)|can(?:not|'t)?|could)
        |(?P<must>shall|shan't|must(?:n't)?|(?<!at\s)(?<!good\s)will|won't|(?<!^)should|ought))\b
      | (?P<agrees>(?:do(?:es)?\snot\s)?(?:agree|undertake|covenant|promise)s?(?=\s(?:not\s)?to\b))
      | (?P<needs>(?:needs?|do(?:es)?\snot\s(?:need|have)|ha(?:s|ve))(?=\sto\b)|need\snot)
      | (?P<is_to>(?<!that\s)(?<!this\s)(?<!purpose\s)(?:is|are)(?=\s(?:not\s)?to\s(?!(?:an?|th\w\w?)\b)))
      | (?:is|are|ha(?:s|ve)|reserves?|retains?|bears?|assumes?|accepts?|do(?:es)?(?=\snot\shave))\b
    )(?:,[^,;]{{1,60}},(?=\s{_NOT}))?{_FILLER}(?:\s{_NOT}\b)?{_FILLER}
    (?:(?:\s(?:be|have))?{_FILLER}{_STATUS}|(?(may)|(?(must)|(?(agrees)|(?(needs)|(?(is_to)|(?!)))))))
    (?:\s(?:not\sto|to\snot|(?:have\s|agree\s)?to|refrain\sfrom|(?:refuse|decline|(?:choose|elect)\snot)\sto)\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot)\b|n't", re.IGNORECASE)
_OMISSION = re.compile(r"(?:refrain from|refuse to|decline to|(?:choose|elect) not to)$", re.IGNORECASE)
_NEGATIVE_SUBJECT = re.compile(
    r"\b(?:neither|nothing|none|no\b(?!\.|\s(?:later|less|more|fewer|earlier|additional|cost|charge)))",
    re.IGNORECASE,
)
_NEGATIVE_OBJECT = re.compile(r"\w+ no\b(?! (?:later|less|more|fewer|earlier|greater|longer))", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|,[^,;]{1,80},\s*$")
_CLAUSE_START = re.compile(r".*(?:[,;:]|\.\s|\bthen\b|\b(?:agree|acknowledge)[sd]? that\b)", re.IGNORECASE)
_INVERTED = re.compile(
    r"(?i:\b(?:nor|(?:in|at|under) no (?:event|case|time|circumstances?)),? (shall|will|may|must|can) )"
    r"((?i:the |either |any )?\w+(?: (?!BE\b)[A-Z]\w*){0,2})"
)
_PASSIVE = re.compile(r"(?:\w+ly )?be (?:\w+ly )?(?:\w+ed|paid|made|borne|given|sent|kept|held|done)\b")
_AGENT = re.compile(r"\bby ((?:the )?[A-Z][\w&/-]*(?: [A-Z][\w&/-]*){0,3}|(?:\w+ ){1,2}part(?:y|ies))")
_NAME = re.compile(r"(?:\b\d?[A-Z][\w&/.'-]* (?:(?:and|nor|or) (?:the )?)?){0,5}\b[\w&/.'-]+$")
_ROLE = re.compile(r"(?:\w\w(?:er|or|ee)|part(?:y|ie)|company|tenant|landlord|client|agent|^we|^you)s?$")
_THINGS = word_set(
    """agreement contract amendment section article paragraph clause exhibit schedule term period price fee
    payment invoice order notice product good service material information specification right obligation
    provision title risk interest it they there this that nothing delivery change cost warranty license
    licence number letter matter waiver transfer guarantee error offer other failure termination work rent
    hereunder thereunder majeure law charge rate tax taxes"""
)
_LONGEST_SUBJECT = 200


def read_directives(sentence: str) -> list[Directive]:
    """The directives of a sentence that is on one line, the main one first. A plain statement is binding."""
    sentence = _INVERTED.sub(r"; \2 \1 not", sentence)  # in no event shall the Seller ...
    phrases = list(MODAL_PHRASE.finditer(sentence))
    if not phrases:
        return [Directive(False, bool(re.search(r"\b(?:not|never)\b", sentence)), "", sentence, False)]
    directives: list[Directive] = []
    for number, phrase in enumerate(phrases):
        start = phrases[number - 1].end() if number else 0
        end = phrases[number + 1].start() if number + 1 < len(phrases) else len(sentence)
        before = sentence[max(start, phrase.start() - _LONGEST_SUBJECT) : phrase.start()]
        directives.append(_read(phrase, before, sentence[phrase.end() : end].strip(" ,"), directives))
    return sorted(directives, key=lambda directive: directive.subordinate)


def _read(phrase: re.Match[str], before: str, action: str, earlier: list[Directive]) -> Directive:
    subject = _CLAUSE_START.sub("", _ASIDE.sub("", _ASIDE.sub("", before)), count=1).strip()
    tokens = WORD.findall(subject.lower())
    subordinate = any(word in SUBORDINATORS for word in tokens[-4:]) or (
        bool(tokens) and tokens[0] in SUBORDINATORS and tokens[0] != "provided"
    )
    denied = bool(
        _NEGATIVE_SUBJECT.search(" ".join(tokens[-3:]) if earlier and "," not in before else subject)
    )
    if earlier and (not tokens or tokens[-1] in ("and", "or", "but")):
        subject, subordinate = earlier[-1].subject, earlier[-1].subordinate
    modal, omits = _OMISSION.subn("", phrase[0])
    denied ^= bool(_NEGATION.search(modal) or _NEGATIVE_OBJECT.match(action))
    denied ^= bool(phrase["barred"]) or action.lower().startswith(("no responsib", "no liab"))
    allows = bool(phrase["may"] or phrase["allowed"] or phrase["barred"])
    # `may not` forbids and `is not required to` allows, but `shall not` stays a duty.
    if denied and (allows or phrase["bound"] is not None or phrase["needs"]):
        allows = not allows
    return Directive(allows, denied ^ bool(omits), subject, action, subordinate)


def _as_party(subject: str) -> str:
    name = _NAME.search(subject)
    tokens = name[0].split() if name else []
    while tokens and (tokens[0].lower() in DETERMINERS | LINKS or not re.search(r"[^\W\d_]", tokens[0])):
        tokens.pop(0)
    if not tokens or any(token.endswith("'s") for token in tokens):
        return ""
    head, lead = tokens[-1].lower(), WORD.findall(subject[: subject.rfind(tokens[0])].lower())
    is_object = bool({"of", "by", "to", "from", "for", "with", "under"} & set(lead[-2:]))
    if is_object or head.endswith("ing") or {head, head.removesuffix("s")} & _THINGS:
        return ""
    if head in ("party", "parties") and len(tokens) == 1:
        return " ".join([*lead[-1:], tokens[0]]).removeprefix("the ")
    return " ".join(tokens) if _ROLE.search(head) or not tokens[-1].islower() else ""
