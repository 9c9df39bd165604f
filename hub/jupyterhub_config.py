"""A JupyterHub for one class on one server, with a Unix account for each person. See docs/jupyterhub.md."""

import os
import sys
from pathlib import Path

COURSE = "npu101"  # The course's id, its folder in the instructor's home, and the Unix group of all who may log in.
INSTRUCTOR = "instructor"
EXCHANGE = "/srv/exchange"
CACHE = f"{sys.prefix}/cache"  # The precompiled headers, built once by root. What people build stays their own.

c = get_config()  # noqa: F821
os.umask(0o077)  # For the Hub's own database, and all that people save.

c.JupyterHub.bind_url = "http://127.0.0.1:8000"  # Put your web server's HTTPS in front of it.
c.Authenticator.allowed_groups = {COURSE}

c.Spawner.cmd = [sys.executable, "-P", "-m", "ascend_sim.teaching.classroom.hub"]
c.Spawner.environment = {"ASCEND_SIM_CACHE": CACHE, "CLASS_COURSE": COURSE, "CLASS_EXCHANGE": EXCHANGE}
c.Spawner.default_url = "/lab"
c.Spawner.http_timeout = 120
# Over TCP, any account on the machine could listen to a kernel's output.
c.Spawner.args = ["--KernelManager.transport=ipc"]
# Students can neither update JupyterLab nor add to it, so it need not ask the internet about either.
c.Spawner.args += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
c.Spawner.args += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]


def choose_role(spawner):
    """The instructor gets the course's nbgrader_config.py. Students get the one beside this file."""
    is_instructor = spawner.user.name == INSTRUCTOR
    folder = Path(f"~{INSTRUCTOR}", COURSE).expanduser() if is_instructor else Path(__file__).resolve().parent
    spawner.environment = {**spawner.environment, "JUPYTER_CONFIG_PATH": str(folder)}
    if is_instructor:  # The Hub forbids frames, for good reason, so Lab's panel for Formgrader stays blank.
        spawner.default_url = "/formgrader"


c.Spawner.pre_spawn_hook = choose_role
