"""Puts the pages, the API and the guard together, and decides how failures look."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from crosslex.errors import CrosslexError
from crosslex.hooks import call_hook
from crosslex.index import Index
from crosslex.web import browsing, reading, searching
from crosslex.web.api import Failure, api_of, reply
from crosslex.web.forms import Posted
from crosslex.web.guard import COOKIE, SIGN_IN, Access, Guard
from crosslex.web.site import Site, redirect, status_of


def create_app(index: Index, access: Access | None = None) -> FastAPI:
    """An ASGI application. By default it answers only to loopback names."""
    access = access or Access()
    # FastAPI's own documentation pages load scripts from another site.
    app = FastAPI(title="crosslex", version=version("crosslex"), docs_url=None, redoc_url=None)
    app.include_router(api_of(index))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))

    site = Site(index)
    for pages in searching, reading, browsing:
        pages.register_pages(site)
    _register_own_pages(site, app, access)
    call_hook("register_pages", site)
    app.include_router(site.router, include_in_schema=False)

    def failure(request: Request, error: Exception) -> Response:
        status, message = _described(error)
        path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
        if path.startswith(("/api/", "/openapi")) or status == 421:
            response = reply(Failure(message), status)
        elif status == 401:
            wanted = f"{path}?{query}".rstrip("?") if request.method == "GET" else "/"
            response = site.render("sign_in.html", status=status, wanted=wanted)
        else:
            response = site.render("failure.html", status=status, error=message)
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    for kind in CrosslexError, HTTPException, RequestValidationError, Exception:
        app.add_exception_handler(kind, failure)
    app.add_middleware(Guard, access=access, refuse=failure)
    return app


def _register_own_pages(site: Site, app: FastAPI, access: Access) -> None:
    @site.router.get("/api")
    def reference() -> Response:
        return site.render("api.html", paths=app.openapi()["paths"], has_token=bool(access.token))

    @site.router.post(SIGN_IN)
    def sign_in(request: Request, form: Posted) -> Response:
        wanted = form.text("wanted")
        if not access.accepts(form.text("token")):
            return site.render("sign_in.html", status=401, wanted=wanted, error="That is not the token.")
        response = redirect(wanted)
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, access.cookie, httponly=True, samesite="lax", secure=is_secure)
        return response


def _described(error: Exception) -> tuple[int, str]:
    if isinstance(error, CrosslexError):
        return status_of(error), str(error)
    if isinstance(error, HTTPException):
        return error.status_code, "There is no such page." if error.detail == "Not Found" else error.detail
    if isinstance(error, RequestValidationError):
        # Where a field may have several shapes, the deepest error is in the one that was meant.
        first = max(error.errors(), key=lambda fault: len(fault["loc"]))
        names = [part[:100] for part in first["loc"][1:] if isinstance(part, str)] or ["body"]
        field = names[-1 if first["type"] in ("missing", "extra_forbidden") else 0]
        hint = " Send JSON, with 'Content-Type: application/json'." if field == "body" else ""
        return 422, f"{field}: {first['msg']}.{hint}"
    return 500, "The server failed unexpectedly; its log has the details."
