"""The search page and the HTTP API. They need the `web` extra."""

from crosslex.web.app import create_app
from crosslex.web.forms import Form
from crosslex.web.guard import Access
from crosslex.web.site import Site

__all__ = ["Access", "Form", "Site", "create_app"]
