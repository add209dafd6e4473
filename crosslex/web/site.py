"""What every page shares, the plug-ins' pages included."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader

from crosslex.errors import CrosslexError, InputError, NotFoundError
from crosslex.index import Index
from crosslex.results import Topic
from crosslex.searching.overview import Overview
from crosslex.text.languages import LANGUAGES
from crosslex.web.forms import Form, Posted
from crosslex.web.limits import MOST_BODY_BYTES

Values = Mapping[str, object]

# The core's messages advise the command line, which a reader of these pages does not have.
_ADVICE = {
    " and --lang.": " and its language.",
    ", or see 'crosslex export'": "",
    "with --lang": "in the form",
}


class Site:
    """What a plug-in's `register_pages` is given."""

    def __init__(self, index: Index) -> None:
        self.index, self.overview, self.router = index, Overview(index.store), APIRouter()
        self.menu: dict[str, str] = {}  # titles by path
        self.hit_actions: dict[str, Callable[[str], object]] = {}
        self._folders: dict[str, FileSystemLoader] = {}
        own = FileSystemLoader(Path(__file__).with_name("templates"))
        self._templates = Environment(
            loader=ChoiceLoader([own, PrefixLoader(self._folders)]), autoescape=True, auto_reload=False
        )
        self._templates.globals.update(
            menu=self.menu, address=address, all_languages=LANGUAGES, most_bytes=MOST_BODY_BYTES
        )
        self._templates.filters.update(
            language=language_name,
            topic_name=topic_name,
            topic_address=topic_address,
            colour=colour_of,
            file_name=lambda source: re.split(r"[/\\]", source)[-1],
            thousands="{:,}".format,
            for_readers=_for_readers,
        )

    def add_templates(self, name: str, folder: Path) -> None:
        """The folder's `page.html` becomes the template `name/page.html`."""
        self._folders[name] = FileSystemLoader(folder)

    def add_form(
        self,
        path: str,
        title: str,
        template: str,
        answer: Callable[[Form], Values],
        state: Callable[[], Values] = dict,
    ) -> None:
        """A page in the menu, with `state`'s values. Once posted, it also has `answer`'s or else an `error`."""
        self.menu[path] = title

        @self.router.get(path)
        def blank() -> Response:
            return self.render(template, section=path, **state())

        @self.router.post(path)
        def answered(form: Posted) -> Response:
            typed = {name: form.text(name) for name in form.data}
            try:
                values = answer(form)
            except CrosslexError as error:
                values = {"status": status_of(error), "error": error}
            return self.render(template, section=path, typed=typed, **values, **state())

    def add_hit_action(
        self, path: str, template: str, action: Callable[[Form], None], state: Callable[[str], object]
    ) -> None:
        """A form under each hit of "more like this", which posts to `path` and has a field `back` to return by.

        Its template has the `act` that was searched with, the `hit`, `back`, and as `state`, `state(act.id)`.
        """
        self.hit_actions[template] = state

        @self.router.post(path)
        def acted(form: Posted) -> Response:
            action(form)
            return redirect(form.text("back"))

    def render(self, template: str, /, **values: Any) -> Response:
        """The value `status` is the reply's, and `section` is the path of the menu's current item."""
        page = self._templates.get_template(template).render(values)
        return Response(page.encode(errors="replace"), values.get("status", 200), media_type="text/html")


def status_of(error: CrosslexError) -> int:
    return 400 if isinstance(error, InputError) else 404 if isinstance(error, NotFoundError) else 503


def redirect(wanted: str) -> Response:
    """Only ever to a page of this server."""
    return RedirectResponse(wanted if re.fullmatch(r"/(?![/\\])[!-~]*", wanted) else "/", 303)


def address(path: str, /, **parameters: object) -> str:
    """Empty parameters are left out."""
    query = urlencode({name: value for name, value in parameters.items() if value or value == 0}, doseq=True)
    return f"{path}?{query}" if query else path


def language_name(code: str) -> str:
    return LANGUAGES[code].name.capitalize() if code in LANGUAGES else code


def topic_name(topic: Topic, lang: str) -> str:
    words = topic.words.get(_shown_language(topic, lang), ())
    is_named = topic.label and not topic.label.isdigit()
    return topic.name or (topic.label if is_named else ", ".join(words[:3])) or f"Topic {topic.number}"


def topic_address(topic: Topic, lang: str) -> str:
    return address("/topic", number=topic.number, lang=_shown_language(topic, lang))


def colour_of(number: int) -> str:
    """Steps of the golden angle keep any number of hues apart."""
    return f"hsl({number * 137.508 % 360:.0f} 62% {(38, 48, 58)[number % 3]}%)"


def _shown_language(topic: Topic, lang: str) -> str:
    return lang if lang in topic.words else next(iter(topic.words), lang)


def _for_readers(error: object) -> str:
    message = str(error)
    for advice, replacement in _ADVICE.items():
        message = message.replace(advice, replacement)
    return message
