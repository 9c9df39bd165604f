"""A real JupyterLab on the loopback interface, with one notebook open in Chromium."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

import ascend_sim

PATIENCE_SECONDS = 90
_RUN_CELL = """async (source) => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = 0;
    notebook.activeCell.model.sharedModel.setSource(source);
    await jupyterapp.commands.execute("notebook:run-cell");
}"""


class Notebook:
    def __init__(self, page, origin):
        self.page, self.errors, self.outside_requests = page, [], []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on(
            "request",
            lambda request: (
                request.url.startswith((origin, "blob:", "data:")) or self.outside_requests.append(request.url)
            ),
        )

    def wait_until_ready(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def start(self, source):
        """Run `source` in the notebook's cell, without waiting for it."""
        self.page.evaluate(f"(source) => void ({_RUN_CELL})(source)", source)

    def run(self, source):
        self.page.evaluate(_RUN_CELL, source)
        failure = self.page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        assert not failure.count(), failure.all_inner_texts()

    def show(self, *expressions):
        """The widgets of these views."""
        self.run(f"display({', '.join(expressions)})")
        views = self.page.locator(".asv")
        expect(views).to_have_count(len(expressions))
        return views.all() if len(expressions) > 1 else views

    def theme(self, name):
        self.page.evaluate(
            "(theme) => jupyterapp.commands.execute('apputils:change-theme', {theme})", f"JupyterLab {name}"
        )
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


@contextlib.contextmanager
def _server(folder):
    extensions = folder / "data/labextensions"
    extensions.mkdir(parents=True)
    shutil.copytree(Path(ascend_sim.__file__).parent / "views/labextension", extensions / "ascend-sim-highlight")
    settings = folder / "config/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false", "checkForUpdates": false}')
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel), folder / "views.ipynb"
    )
    folders = {
        "JUPYTER_PATH": "data",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_RUNTIME_DIR": "run",
        "IPYTHONDIR": "ipython",
    }
    environment = os.environ | {name: str(folder / place) for name, place in folders.items()}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment["JUPYTER_TOKEN"] = token = secrets.token_hex()
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stdout=log, stderr=log
        ) as server,
    ):
        try:
            about, deadline = folder / f"run/jpserver-{server.pid}.json", time.monotonic() + PATIENCE_SECONDS
            while not (about.exists() and about.read_text().endswith("}")):
                assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{json.loads(about.read_text())['port']}", token
        finally:
            server.terminate()


@contextlib.contextmanager
def opened(folder, scale=1):
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert chromium, "these tests need Chromium on PATH"
    expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 6)
    with _server(folder) as (origin, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(viewport={"width": 1200, "height": 1400}, device_scale_factor=scale).new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        notebook = Notebook(page, origin)
        page.goto(f"{origin}/doc/tree/views.ipynb?token={token}")
        notebook.wait_until_ready()
        notebook.run(
            f"%load_ext ascend_sim\nimport sys; sys.path.append({str(Path(__file__).parent)!r})\n"
            "from samples import *\nfrom ascend_sim import views"
        )
        yield notebook
        browser.close()
