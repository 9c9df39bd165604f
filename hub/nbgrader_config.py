"""nbgrader for students on the Hub. The settings are in jupyterhub_config.py."""

import os

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = os.environ["CLASS_COURSE"]
c.Exchange.root = os.environ["CLASS_EXCHANGE"]
c.KernelManager.transport = "ipc"  # For Validate.
