"""Serve the review page, on the loopback address only."""

import logging
import mimetypes
import socket
from collections.abc import Callable
from threading import Thread

import waitress

from hiski_linker.errors import InputError
from hiski_linker.project.project import Project
from hiski_linker.review.app import create_app

LOOPBACK = "127.0.0.1"
# The same on each start where possible, so that an open page outlives a restart.
USUAL_PORT = 8765
# A decision is a few names and a note.
MAX_REQUEST_BYTES = 1_000_000


def serve(
    project: Project,
    port: int | None,
    author: str | None,
    tiles: str | None,
    announce: Callable[[str], None],
) -> None:
    """Run until interrupted. `announce` gets the page's address once it can be opened."""
    listener = listen(port)
    # The Windows registry may call scripts plain text, and a browser then refuses to run them.
    mimetypes.add_type("text/javascript", ".js")
    server = waitress.create_server(
        create_app(project, author, tiles),
        sockets=[listener],
        max_request_body_size=MAX_REQUEST_BYTES,
    )
    # A browser asks for more files at once than there are threads, which is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    Thread(target=project.warm_up, daemon=True).start()
    # On a thread, because opening a browser can block until that browser closes.
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    Thread(target=announce, args=(url,), daemon=True).start()
    server.run()


def listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise InputError(
            f"Port {port} is taken or not allowed. Give another --port, or leave it out."
        ) from error
