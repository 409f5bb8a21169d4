"""Drive the FiftyOne App in Chromium, as a user would."""

import os
import re
import time
from contextlib import contextmanager, suppress
from urllib.parse import quote, urlparse

import fiftyone as fo
from playwright.sync_api import expect, sync_playwright

from pearl_ops.setup.app import PANEL
from scripts.browser import find_browser
from scripts.sandbox import free_port

TIMEOUT_MS = 1000 * int(os.environ.get("APP_TIMEOUT_S", 180))  # an operator may first download its model
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Without a GPU, the App's animations at 60 frames a second take a whole core.
FEW_FRAMES = """
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 100);
window.cancelAnimationFrame = clearTimeout;
"""
expect.set_options(timeout=TIMEOUT_MS)


class App:
    def __init__(self, session, browser):
        self.session, self.browser, self.page = session, browser, None

    def open(self, dataset, size=(1500, 950)):
        """One page serves every test, because loading the App takes a core twenty seconds."""
        if self.page:
            self.page.keyboard.press("Escape")
            self.close_panels()
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while True:
            try:
                self.session.dataset = dataset
                break
            except RuntimeError:  # launch_app can return before its client has connected
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)
        if self.page:
            expect(self.page).to_have_url(re.compile(re.escape(quote(dataset.name))))
            expect(self.page.locator("[data-cy=new-panel-btn]")).to_have_count(1)
            self._expect_samples(dataset)
            return self.page
        self.page = page = self.browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_default_timeout(TIMEOUT_MS)
        page.add_init_script("localStorage.setItem('fiftyone-enterprise-tooltip-seen', 'true')")
        page.add_init_script(FEW_FRAMES)
        page.route(lambda url: urlparse(url).hostname != "127.0.0.1", lambda route: route.abort())
        page.goto(f"http://127.0.0.1:{self.session.server_port}/datasets/{dataset.name}")
        self._expect_samples(dataset)
        return page

    def refresh(self):
        """Show new samples. A page that has just loaded may not listen yet, and is then told again."""
        counts = self.page.locator("[data-cy=entry-counts]").first
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while not counts.is_visible() and time.monotonic() < deadline:
            self.session.refresh()
            with suppress(AssertionError):
                expect(counts).to_be_visible(timeout=15_000)

    def _expect_samples(self, dataset):
        if len(dataset):
            self.expect_count(len(dataset), "sample")
        else:
            expect(self.page.get_by_text("No samples yet")).to_be_visible()

    def expect_count(self, count, noun):
        expect(self.page.locator("[data-cy=entry-counts]").first).to_have_text(re.compile(rf"^\s*{count:,}\s.*{noun}"))

    def open_form(self, title):
        self.page.keyboard.press("`")
        self.page.locator("[data-cy=operators-browser-search]").fill(f"pearl-ops: {title}")
        self.page.get_by_text(f"pearl-ops: {title}", exact=True).click()
        return self.form()

    def form(self):
        form = self.page.locator("[data-cy=operators-prompt-modal]")
        expect(form.locator("input").first).to_be_attached()
        return form

    def fill(self, form, *texts):
        for position, text in enumerate(texts):
            form.locator("input:not([type=radio], [type=checkbox], [aria-hidden=true])").nth(position).fill(str(text))
            self.page.wait_for_timeout(1500)  # the form is resolved again after each change

    def fill_in(self, form, label, text):
        form.get_by_text(label, exact=True).locator("xpath=following::input[1]").fill(str(text))
        self.page.wait_for_timeout(1500)

    def choose_in(self, form, label, option):
        form.get_by_text(label, exact=True).locator("xpath=following::input[1]").click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.wait_for_timeout(1500)

    def execute(self, form, *texts):
        """Fill the first text boxes, and run the operator at once."""
        self.fill(form, *texts)
        form.get_by_role("button", name="Execute").click()

    def schedule(self, form):
        form.get_by_role("button", name="Select merge strategy").or_(form.locator("[aria-haspopup=menu]")).click()
        self.page.get_by_role("menuitem", name="Schedule").click()
        form.get_by_role("button", name="Schedule").click()
        expect(form).to_be_hidden()

    def dismiss(self, text=""):
        """The dialog that an operator ends on. That of its progress has the same button."""
        done = self.page.get_by_role("button", name=re.compile("^(Done|Close)$"))
        dialog = self.page.get_by_role("dialog").filter(has=done).filter(has_not=self.page.get_by_role("progressbar"))
        expect(dialog).to_contain_text(text)
        dialog.locator(done).first.click()
        expect(dialog).to_be_hidden()

    @property
    def panel(self):
        return self.page.locator("[data-cy=pearl-ops]")

    def open_panel(self):
        self.page.locator("[data-cy=new-panel-btn]").last.click()
        self.page.locator(f"[data-cy=new-panel-option-{PANEL}]").click()
        return self.panel

    def turn_to(self, tab, page=None):
        self.panel.get_by_role("tab", name=tab).click()
        if page:
            self.panel.get_by_role("button", name=page, exact=True).click()

    def choose(self, label, option):
        """In one of the panel's lists."""
        self.panel.get_by_role("combobox", name=re.compile(f"^{label}")).click()
        self.page.get_by_role("option", name=option, exact=isinstance(option, str)).click()
        expect(self.page.get_by_role("listbox")).to_be_hidden()
        expect(self.panel.locator("[aria-busy=true]")).to_have_count(0)

    def type_in(self, label, text):
        self.panel.get_by_label(label).fill(text)
        self.page.keyboard.press("Enter")

    def on_show(self):
        """The id of the crop that is being asked about."""
        return self.panel.locator("[data-card][aria-busy=false]").get_attribute("data-card")

    def answer(self, shirts):
        """In a review, press the key for the shirt of the person on show, whose id is returned."""
        person = self.on_show()
        self.page.keyboard.press({"red": "1", "blue": "2"}[shirts[person]])
        expect(self.panel.locator(f'[data-card="{person}"]')).to_have_count(0)
        return person

    def close_page(self):
        """So that the next ``open`` loads the App anew."""
        self.close_panels()
        self.page.close()
        self.page = None

    def close_panels(self):
        while (closers := self.page.locator("[data-cy^=panel-tab-] [data-testid=CloseIcon]")).count():
            closers.first.click()


@contextmanager
def running_app():
    session = fo.launch_app(address="127.0.0.1", port=free_port(), remote=True)
    try:
        with sync_playwright() as playwright:
            yield App(
                session, playwright.chromium.launch(executable_path=find_browser(), args=[*QUIET, "--disable-gpu"])
            )
    finally:
        fo.close_app()
