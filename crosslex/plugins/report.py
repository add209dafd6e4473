"""Self-contained HTML reports, in which users' text is always escaped."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render_report(template: Path, **values: object) -> str:
    """Fill a Jinja template, which may extend `report.html`."""
    loader = FileSystemLoader([template.parent, Path(__file__).parent])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template(template.name).render(values)
