"""The sandbox's first process. Its job comes from the grader, and so is safe to unpickle."""

import os
import pickle
import resource
import sys

from ascend_sim import limits
from ascend_sim.teaching.exercises import wire
from ascend_sim.teaching.exercises.running import run_confined


def main() -> None:
    job = pickle.load(sys.stdin.buffer)
    for kind, most in ((resource.RLIMIT_NPROC, 4 * limits.SANDBOX_PROCESSES), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(kind, (most, most))
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    reply.write(wire.READY)
    reply.flush()
    wire.write(run_confined(job), reply)
    reply.flush()
    os._exit(0)  # The namespace's other processes end with this one.
