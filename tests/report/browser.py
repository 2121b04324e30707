"""Opens reports in real Chromium."""

import shutil
from contextlib import contextmanager

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


class Report:
    """An open report. `problems` gathers script errors, dialogs, and any request for something outside the file."""

    def __init__(self, browser, path, **options):
        self.problems = []
        self.page = page = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True, **options)
        address = path.resolve().as_uri()
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: line.type in ("error", "warning") and self.problems.append(line.text))
        page.on("request", lambda r: r.url.startswith((address, "data:")) or self.problems.append(r.url))
        page.goto(address)
        page.wait_for_selector("body[data-ready]")

    def card(self, title):
        return self.page.locator(".card").filter(has=self.page.get_by_role("heading", name=title, exact=True))

    def figures(self):
        return dict(reversed(text.split("\n")) for text in self.page.locator(".figures li").all_inner_texts())

    def bars(self, title):
        rows = self.card(title).locator(".group:visible tr").all_inner_texts()
        return {row.split("\t")[0].strip(): row.split("\t")[-1].strip() for row in rows}

    def rows(self, title):
        script = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
        return self.card(title).locator("tbody tr").evaluate_all(script)

    def network(self, script):
        """The value of a JavaScript function of the report's `Network`."""
        return self.page.locator(".canvas").evaluate(f"canvas => ({script})(canvas.network)")

    def click_network(self, script):
        """Click with the mouse at the point of the layout that a function of the `Network` gives."""
        pixels = f"""n => {{
            const {{x, y}} = ({script})(n);
            return {{x: (x - n.plot.x_range.start) / n.scale, y: (n.plot.y_range.end - y) / n.scale}};
        }}"""
        self.page.wait_for_timeout(400)  # Two clicks in quick succession would be a double click.
        self.page.locator(".canvas").click(position=self.network(pixels))
