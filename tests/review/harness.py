"""A server in this process, which starts sooner than the command, and a person at a tab."""

import logging
from threading import Thread
from urllib.parse import urlencode

from playwright.sync_api import expect
from werkzeug.serving import make_server

from fixtures.browser import settle


class Server:
    """It serves whichever `app` it was last given, on the loopback address."""

    def __init__(self, app=None):
        self.app = app
        self._server = make_server("127.0.0.1", 0, lambda *call: self.app(*call), threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}/"
        logging.getLogger("werkzeug").setLevel(logging.ERROR)

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def __call__(self, selector, text=None):
        return self.page.locator(selector, has_text=text)

    def settled(self):
        settle(self.page)
        return self

    def visit(self, url=None):
        self.page.goto(url or self.url)
        return self.settled()

    def reload(self):
        self.page.reload()
        return self.settled()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settled()

    def write(self, key, text, *then):
        """Go to a field by its key, and type."""
        self.press(key)
        self.page.keyboard.insert_text(text)
        self.press(*then)

    def click(self, selector, text=None):
        self(selector, text).first.click()
        self.settled()

    def answer(self, choice):
        self("#question button", choice).click()
        expect(self("#question")).to_be_hidden()
        self.settled()

    def filter(self, name, value):
        self.page.select_option(f"#{name}", value)
        self.settled()

    def choose(self, name, wider):
        self("#queue button", name).filter(has_text=wider).click()
        self.settled().is_at(name)

    def go_to(self, *path, level, **filters):
        self.visit(
            f"{self.url}#{urlencode({**filters, 'path': chr(10).join(path), 'level': level})}"
        )
        self.is_at(path[0])

    def is_at(self, name):
        expect(self("#heading h2")).to_have_text(name)
        self.settled()

    def says(self, selector, text):
        expect(self(selector)).to_contain_text(text)

    def map_at_rest(self):
        expect(self("#map")).to_have_attribute("aria-busy", "false")


def decided(project):
    return project.decisions().select("village", "verdict", "entry_id").rows()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
