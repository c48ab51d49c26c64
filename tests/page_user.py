"""Use the page as a person would."""

import time
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Error, expect

from stegra.support.words import in_units

PASSPHRASE = "correct horse battery staple"


class User:
    def __init__(self, page, folder):
        self.page = page
        self.folder = folder
        self.result = page.locator("#result")
        self.problem = page.locator("#problem")
        self.fit = page.locator("#fit")

    def field(self, name):
        return self.page.locator(f"[name={name}]")

    def pick(self, name, value):
        self.page.locator(f"[name={name}][value={value}]").check()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, where, files):
        """They are real files, so that they can be changed afterwards."""
        for name, data in files.items():
            if not (self.folder / name).exists() or (self.folder / name).read_bytes() != data:
                (self.folder / name).write_bytes(data)
        self.page.locator(f"[data-drop={where}] input").set_input_files([self.folder / name for name in files])

    def listed(self, where):
        return self.page.locator(f"[data-list={where}] bdi")

    def fill_in(self, covers, text="meet at noon", passphrase=PASSPHRASE):
        self.choose("covers", covers)
        self.field("text").fill(text)
        self.type_passphrase(passphrase)

    def type_passphrase(self, passphrase):
        self.field("passphrase").fill(passphrase)
        self.field("again").fill(passphrase)

    def submit(self):
        self.page.locator("form:not([hidden]) [type=submit]").press("Enter")

    def hide(self):
        self.submit()
        return self.download()

    def reveal(self, images, passphrase=PASSPHRASE):
        self.pick("task", "reveal")
        self.choose("stegos", images)
        self.field("opening").fill(passphrase)
        self.submit()

    def download(self, link=None):
        """The bytes of a download, whose name and size must be those that its link shows."""
        link = link or self.result.locator("a.button")
        expect(link).to_be_visible()
        with self.page.expect_download() as started:
            link.click()
        data = Path(started.value.path()).read_bytes()
        self.downloaded = started.value.suggested_filename
        assert self.downloaded == link.get_attribute("download")
        assert f"({in_units(len(data))})" in link.inner_text()
        return data

    def topic(self, title):
        return self.result.locator(".topics > div", has=self.page.get_by_role("heading", name=title))

    @contextmanager
    def holding(self, verb, action):
        """The request that `action` makes waits until the block ends."""
        routes = []
        self.page.route(f"**/api/{verb}", lambda route: routes.append(route))
        action()
        deadline = time.monotonic() + 60
        while not routes:
            assert time.monotonic() < deadline, f"the page did not ask to {verb}"
            self.page.evaluate("new Promise(requestAnimationFrame)")
        yield
        with suppress(Error):  # the page may have given it up
            routes[0].continue_()
        self.page.unroute(f"**/api/{verb}")
