"""Topics in words and synsets."""

from collections import Counter

from crosslex.ragged import Rows
from crosslex.results import Topic
from crosslex.text.lexicon import synset_names
from crosslex.thesaurus import Thesaurus
from crosslex.topics.model import Model

SHOWN_SYNSETS = 8


def all_topics(model: Model, thesaurus: Thesaurus | None, lang: str) -> list[Topic]:
    languages = model.alignment.topics
    owners = list(languages) if model.alignment.synsets else list(languages)[:1]
    return [
        described(model, number, owner, thesaurus, lang)
        for owner in owners
        for number in range(len(languages[owner].words))
    ]


def described(
    model: Model, number: int, owner: str, thesaurus: Thesaurus | None, lang: str, level: int | None = None
) -> Topic:
    """A topic in all its languages: in `lda`, the `owner` alone. Its label is named in `lang`."""
    alignment = model.alignment
    languages = [owner] if alignment.synsets else list(alignment.topics)
    # The senses that most languages agree on, and among those the nouns of the earliest words.
    votes = Counter(synset for own in languages for synset in model.synsets(number, own))
    names = synset_names()
    synsets = sorted(votes, key=lambda synset: (-votes[synset], ".n." not in names[synset]))
    label = alignment.labels[number] if alignment.labels else ""
    return Topic(
        number=number,
        label=label,
        name=thesaurus.name(label, lang) if thesaurus else "",
        words={own: tuple(words) for own in languages if (words := alignment.topics[own].words[number])},
        synsets=tuple(names[synset] for synset in synsets[:SHOWN_SYNSETS]),
        level=level,
    )


def code_levels(hierarchy: Rows) -> dict[int, int]:
    return dict(zip(hierarchy.ids.tolist(), hierarchy.values.tolist(), strict=True))
