"""The shipped configuration on a real JupyterHub, with an instructor and two students in Chromium: `make test-hub`.

Screenshots and the Hub's log go to `build/hub-report`.
"""

import csv
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from ascend_sim.teaching.exercises import catalogue

ROOT = Path(__file__).resolve().parents[2]
REPORT = ROOT / "build/hub-report"
EXERCISE = catalogue.load(ROOT / "grading/exercises/squared_error.py")
ANSWERS = {"s007": EXERCISE.solution_code, "s042": EXERCISE.code_of(EXERCISE.wrong[0])}
PATIENCE_SECONDS = 240


class Server:
    def __init__(self, pid, port, password, browser):
        self.pid, self.origin, self.password, self.browser = pid, f"http://127.0.0.1:{port}", password, browser

    def shell(self, user, command, check=True):
        """As in that person's terminal."""
        words = ["nsenter", "--target", str(self.pid), "--mount", "--pid", "setpriv", "--init-groups"]
        words += ["--reuid", self.number(user, 2), "--regid", self.number(user, 3), "--reset-env", "sh", "-c"]
        variables = f'LANG=C.UTF-8 PATH="{ROOT}/build/hub/bin:$PATH" ASCEND_SIM_CACHE="{ROOT}/build/hub/cache"'
        script = f"cd && umask 077 && export {variables} && {command}"
        done = subprocess.run([*words, script], capture_output=True, text=True, check=False)
        assert not (check and done.returncode), done.stderr
        return done.stdout + done.stderr

    def number(self, user, field):
        accounts = Path(f"/proc/{self.pid}/root/etc/passwd").read_text()
        return re.search(rf"(?m)^{user}:.*", accounts)[0].split(":")[field]

    def log_in(self, user):
        context = self.browser.new_context(viewport={"width": 1400, "height": 1000})
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.route(lambda url: not url.startswith(self.origin), lambda route: route.abort())
        page = context.new_page()
        page.goto(f"{self.origin}/hub/login")
        page.get_by_label("Username").fill(user)
        page.get_by_label("Password").fill(self.password)
        page.locator("#login_submit").click()
        return page

    def lab(self, user):
        page = self.log_in(user)
        expect(page.locator(".jp-Launcher")).to_be_visible()
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        return page


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def open_panel(page, name):
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.locator(".lm-Menu").get_by_text(name, exact=True).click()


def photograph(page, name, **options):
    page.screenshot(path=REPORT / f"{name}.png", **options)


@pytest.fixture(scope="module")
def server():
    REPORT.mkdir(parents=True, exist_ok=True)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    ports, password = [free_port() for _ in range(3)], secrets.token_hex()
    command = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh"]
    command += [ROOT / "tests/hub/server.sh", ROOT, sys.base_prefix, password, *map(str, ports)]
    with (REPORT / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as hub:
        try:
            while "is now running" not in (said := (REPORT / "log").read_text()):
                assert hub.poll() is None, said
                time.sleep(0.2)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                yield Server(psutil.Process(hub.pid).children()[0].pid, ports[0], password, browser)
        finally:
            hub.kill()


def hand_in(server, student):
    page = server.lab(student)
    open_panel(page, "Assignment List")
    page.get_by_role("button", name="Fetch", exact=True).click()
    page.locator("#fetched_assignments_list").get_by_role("button", name="queues").click()
    page.locator("#fetched_assignments_list").get_by_role("link", name="queues").last.click()
    notebook = "jupyterapp.shell.currentWidget"
    page.wait_for_function(f"{notebook}?.sessionContext?.session?.kernel?.status === 'idle'")
    page.evaluate(
        f"""async (texts) => {{
            for (const cell of {notebook}.content.model.cells) {{
                const text = texts[cell.getMetadata("nbgrader")?.grade_id];
                if (text) cell.sharedModel.setSource(text);
            }}
            await jupyterapp.commands.execute("notebook:run-all-cells");
            await {notebook}.context.save();
        }}""",
        {"squared_error-answer": f"{EXERCISE.magic_line}\n{ANSWERS[student]}", "explain-free": f"Notes of {student}."},
    )
    expect(page.locator(".jp-OutputArea").get_by_text(re.compile("(Passed|Not yet).*: Squared error"))).to_be_attached()
    page.locator(".lm-TabBar-tab").get_by_text("Assignments").click()
    page.locator("#fetched_assignments_list").get_by_role("button", name="Validate").click()
    expect(dialog := page.locator(".jp-Dialog")).to_be_visible()
    verdict = dialog.inner_text()
    photograph(page, f"validate-{student}")
    dialog.get_by_role("button", name="OK").click()
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("button", name="Fetch Feedback")).to_be_visible()
    return page, verdict


@pytest.fixture(scope="module")
def taught(server):
    """Each student's page, once work has been handed in, graded and returned; and what Validate said."""
    server.shell(
        "instructor",
        "ascend-sim class setup npu101 --from checkout/grading --exchange /srv/exchange && cd npu101 && "
        "printf 'id\\ns007\\ns042\\n' > class.csv && ascend-sim class roster class.csv && "
        "ascend-sim class release queues",
    )
    pages, verdicts = {}, {}
    for student in ANSWERS:
        pages[student], verdicts[student] = hand_in(server, student)
    server.shell("s042", "cp -r queues '/srv/exchange/npu101/inbound/s007+queues+2099-01-01 00:00:00.0 UTC+x'")

    page, formgrader = server.log_in("instructor"), f"{server.origin}/user/instructor/formgrader"
    page.locator("tr", has_text="queues").locator("td.collect a").click()
    expect(page.locator("#success-modal")).to_contain_text("it belongs to s042")
    page.goto(f"{formgrader}/manage_submissions/queues")
    page.locator("tr", has_text="s042").locator("td.autograde a").click()
    expect(page.locator("#success-modal")).to_contain_text("Successfully autograded")
    server.shell("instructor", "cd npu101 && ascend-sim class grade queues")

    with page.expect_response("**/api/submitted_notebooks/**") as listing:
        page.goto(f"{formgrader}/gradebook/queues/queues")
    ids = {each["student"]: each["id"] for each in listing.value.json()}
    page.goto(f"{formgrader}/submissions/{ids['s042']}/")
    expect(page.get_by_text("Notes of s042.")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator("#explain-free").fill("1.5")
        page.locator("#explain-free").blur()
    photograph(page, "marking", full_page=True)
    server.shell("instructor", "cd npu101 && ascend-sim class feedback queues && ascend-sim class export marks.csv")
    page.goto(f"{formgrader}/manage_submissions/queues")
    expect(page.locator("tr", has_text="s042")).to_contain_text("6.5")
    photograph(page, "formgrader")
    return pages, verdicts


def test_validate_tells_right_from_racy(taught):
    assert "Success" in taught[1]["s007"]
    assert "Partial credit" in taught[1]["s042"]


@pytest.mark.usefixtures("taught")
def test_each_gets_their_own_marks(server):
    rows = csv.DictReader(server.shell("instructor", "cat npu101/marks.csv").splitlines())
    assert {row["student_id"]: float(row["score"]) for row in rows} == {"s007": 10, "s042": 6.5}


def test_feedback_comes_back(server, taught):
    page = taught[0]["s042"]
    page.get_by_role("button", name="Fetch Feedback").click()
    expect(page.get_by_text("view feedback")).to_be_visible()
    photograph(page, "assignment-list")
    feedback = page.context.new_page()
    feedback.goto(f"{server.origin}/user/s042/files/{server.shell('s042', 'ls queues/feedback/*/queues.html').strip()}")
    expect(feedback.get_by_text("error[race]")).to_be_visible()
    photograph(feedback, "feedback", full_page=True)


def test_a_student_can_read_no_solution_mark_or_other_work(server, taught):
    places = f"/home /srv /tmp /etc/jupyterhub {ROOT}/build/hub/lib/*/site-packages/ascend_sim"
    for owner, text in (("instructor", "puts a set on pipe V"), ("s007", "Notes of s007")):
        search = f"grep -rls '{text}' {places}"
        assert server.shell(owner, search, check=False)
        assert server.shell("s042", search, check=False) == ""
    for path in (
        "/home/instructor/npu101/gradebook.db",
        "/srv/hub/jupyterhub.sqlite",
        "/home/s007/queues/queues.ipynb",
    ):
        assert Path(f"/proc/{server.pid}/root{path}").is_file()
        assert "Permission denied" in server.shell("s042", f"cat {path}", check=False)
    for folder in ("inbound", "feedback"):
        assert "Permission denied" in server.shell("s042", f"ls /srv/exchange/npu101/{folder}", check=False)

    page = taught[0]["s042"].context.new_page()
    for path in ("instructor/formgrader", "s007/files/queues/queues.ipynb"):
        assert page.goto(f"{server.origin}/user/{path}").status == 403


@pytest.mark.usefixtures("taught")
def test_kernels_do_not_talk_over_tcp(server):
    assert '"transport": "ipc"' in server.shell("s007", "cat .local/share/jupyter/runtime/kernel-*.json")


def test_students_have_the_course_and_outsiders_nothing(server, taught):
    assert "00_start.ipynb" in server.shell("s007", "ls course/notebooks")
    expect(server.log_in("outsider").get_by_text("Invalid username or password")).to_be_visible()
