"""Let pages on this computer use the service, as OpenRefine's does, and no site elsewhere.

The API requires CORS. Granting it to every origin, or offering JSONP, would let any open site read
a private gazetteer or a store's answers.
"""

from collections.abc import Sequence
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from hiski_linker.errors import InputError
from hiski_linker.serving import OWN_NAMES


def guard(app: Flask, also_allowed: Sequence[str]) -> None:
    others = [_origin(address) for address in also_allowed]
    framers = [*(f"http://{name}:*" for name in OWN_NAMES), *others]
    headers = {
        "Content-Security-Policy": (
            f"default-src 'none'; style-src 'unsafe-inline'; frame-ancestors {' '.join(framers)}"
        ),
        "Cross-Origin-Resource-Policy": "same-origin",  # for requests that go round CORS
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
        "Vary": "Origin",
    }

    def is_allowed() -> bool:
        origin = request.origin
        return origin is None or origin in others or _host(origin) in OWN_NAMES

    @app.before_request
    def refuse_other_sites() -> None:
        if not is_allowed():
            abort(403, "Only pages on this computer may ask. To allow another, use --allow-origin.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(headers)
        if is_allowed():
            response.access_control_allow_origin = request.origin or "*"
            if asked := request.access_control_request_headers:
                response.access_control_allow_headers = asked
        return response


def _host(origin: str) -> str | None:
    try:
        return urlsplit(origin).hostname
    except ValueError:
        return None


def _origin(address: str) -> str:
    """As a browser would send it for a page at that address."""
    if not _host(address) or "*" in address or not address.startswith(("http://", "https://")):
        raise InputError(
            f"--allow-origin {address!r} is not one site's address. Write it as "
            "https://refine.example.org."
        )
    return "{0.scheme}://{0.netloc}".format(urlsplit(address)).lower()
