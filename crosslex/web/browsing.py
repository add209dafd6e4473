"""The pages that show the collection as a whole: its topics, and its map."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from statistics import median
from typing import Annotated, Literal

from fastapi import Query, Response

from crosslex.errors import NotFoundError
from crosslex.results import Topic
from crosslex.searching.overview import Point
from crosslex.text.languages import LANGUAGES, supported_language
from crosslex.text.stems import fold
from crosslex.web.site import Site, address, colour_of, language_name, topic_address, topic_name

TOPICS_A_PAGE, ACTS_OF_A_TOPIC = 24, 30
_LANGUAGE_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#5b4636"  # Okabe and Ito's, but for the last
_CAPTIONS, _CAPTION_WIDTH, _CAPTION_HEIGHT = 18, 0.2, 0.05  # the sizes are shares of the map's


@dataclass(frozen=True)
class Group:
    """The points of one colour."""

    name: str
    address: str
    colour: str
    points: Sequence[Point]

    @property
    def centre(self) -> Point:
        x, y = median(point.x for point in self.points), median(point.y for point in self.points)
        return min(self.points, key=lambda point: abs(point.x - x) + abs(point.y - y))


def register_pages(site: Site) -> None:
    site.menu |= {"/topics": "Topics", "/map": "Map"}

    def reading_language(lang: str) -> str:
        present = site.index.info().languages
        return supported_language(lang) if lang else "en" if "en" in present else next(iter(present), "en")

    @site.router.get("/topics")
    def topics(q: str = "", lang: str = "", page: Annotated[int, Query(ge=1)] = 1) -> Response:
        lang = reading_language(lang)
        found = [topic for topic in site.index.topics(lang=lang) if _mentions(topic, q)]
        return site.render(
            "topics.html",
            section="/topics",
            q=q,
            lang=lang,
            page=page,
            total=len(found),
            has_more=len(found) > page * TOPICS_A_PAGE,
            topics=found[(page - 1) * TOPICS_A_PAGE : page * TOPICS_A_PAGE],
        )

    @site.router.get("/topic")
    def topic(number: int, lang: str = "") -> Response:
        lang = reading_language(lang)
        if not (found := _by_number(site.index.topics(lang=lang), lang).get(number)):
            raise NotFoundError(f"There is no topic {number}; the topics change when the index is retrained.")
        owner = lang if lang in found.words else next(iter(found.words), lang)
        acts = site.overview.acts_of(number, owner, ACTS_OF_A_TOPIC)
        return site.render("topic.html", section="/topics", topic=found, lang=lang, acts=acts)

    @site.router.get("/map")
    def map_(colour: Literal["topic", "language"] = "topic", lang: str = "") -> Response:
        lang, points = reading_language(lang), site.overview.points()
        by_topic = _topic_groups(points, site.index.topics(lang=lang), lang)
        groups = by_topic if colour == "topic" else _language_groups(points)
        # In an order that lets no colour cover the others.
        dots = [(point, number) for number, group in enumerate(groups) for point in group.points]
        return site.render(
            "map.html",
            section="/map",
            colour=colour,
            groups=groups,
            dots=sorted(dots, key=lambda dot: dot[0].y),
            captions=_spaced(by_topic),
            total=site.index.info().documents,
        )


def _mentions(topic: Topic, typed: str) -> bool:
    words = (word for own in topic.words.values() for word in own)
    known = fold(" ".join(["", topic.label, topic.name, *words, *topic.synsets]))
    return all(f" {word}" in known for word in fold(typed).split())


def _by_number(topics: Sequence[Topic], lang: str) -> dict[int, Topic]:
    """In `lda` each language numbers its own topics, and `lang`'s are meant."""
    return {topic.number: topic for topic in sorted(topics, key=lambda topic: lang in topic.words)}


def _topic_groups(points: Sequence[Point], topics: Sequence[Topic], lang: str) -> list[Group]:
    known = {own: _by_number(topics, own) for own in LANGUAGES}
    members = defaultdict(list)
    for point in points:
        topic = None if point.topic is None else known[point.act.lang].get(point.topic)
        look = (
            (topic_name(topic, lang), topic_address(topic, lang), colour_of(topic.number)) if topic else None
        )
        members[look or ("No main topic", "/topics", "#9aa3ad")].append(point)
    return sorted((Group(*look, own) for look, own in members.items()), key=lambda group: -len(group.points))


def _language_groups(points: Sequence[Point]) -> list[Group]:
    return [
        Group(language_name(lang), address("/", languages=lang), colour, own)
        for lang, colour in zip(LANGUAGES, cycle(_LANGUAGE_COLOURS))
        if (own := [point for point in points if point.act.lang == lang])
    ]


def _spaced(groups: Sequence[Group]) -> list[tuple[str, Point]]:
    """The names of the largest groups and their places, but for those that would overlap."""
    captions: list[tuple[str, Point]] = []
    for group in groups:
        place = group.centre
        if all(
            abs(place.x - at.x) > _CAPTION_WIDTH or abs(place.y - at.y) > _CAPTION_HEIGHT
            for _, at in captions
        ):
            captions.append((group.name, place))
    return captions[:_CAPTIONS]
