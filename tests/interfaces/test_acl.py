from pathlib import Path

import pytest

from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

MISUSES = {
    "no_device": ("error", "no device has been set"),
    "early_read": ("error", "reads a result of `fold` too early"),
    "early_write": ("error", "may still be using"),
    "early_free": ("warning", "may still be using"),
    "double_free": ("error", "already freed"),
    "wrong_free": ("error", "did not come from `aclrtMalloc`"),
    "use_after_free": ("error", "has been freed"),
    "wrong_kind": ("warning", "make it DEVICE_TO_HOST"),
    "no_room": ("error", "`aclrtMemcpyAsync` is to write 8 bytes where there is room for 4"),
    "past_the_end": ("error", "576 bytes past the end"),
    "device_pointer": ("error", "host code uses a device pointer"),
    "dead_stream": ("error", "has been destroyed"),
    "dead_event": ("error", "has been destroyed"),
    "unrecorded": ("error", "has not happened yet"),
    "captured_wait": ("error", "`aclrtSynchronizeStream` is not allowed while a graph"),
    "captured_memset": ("error", "`aclrtMemset` is not allowed while a graph"),
    "unpinned": ("error", "`aclrtMemcpyAsync` is not allowed while a graph"),
    "unjoined": ("error", "has not been joined back"),
    "no_such_device": ("error", "no device 1"),
    "unlaunched": ("error", "called like a function"),
    "not_a_kernel": ("error", "not `__global__`"),
    "device_call": ("error", "host code calls a device function"),
}


@pytest.fixture(scope="module")
def case():
    path = executable(Source(str(Path(__file__).with_name("acl.asc"))), BuildOptions())
    return lambda name: Program([path, name], "dav-3510").run()


@pytest.mark.parametrize("name", ["events", "graph", "async_copies", "polling", "queries", "runtime_compilation"])
def test_correct_use(name, case):
    run = case(name)
    assert (run.output, run.ok) == ("", True), run


def test_a_failed_kernel_fails_the_synchronisation(case):
    run = case("failed_kernel")
    assert run.errors
    assert run.returncode == 0, run.output


@pytest.mark.parametrize("name", MISUSES)
def test_misuse(name, case, marked):
    severity, words = MISUSES[name]
    [finding] = [finding for finding in case(name).findings if words in finding.message]
    assert (finding.severity, marked(finding)) == (severity, {name})
