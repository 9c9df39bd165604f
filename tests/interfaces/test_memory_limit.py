"""The user can move the limit on memory. Large blocks here are never touched, so they cost nothing."""

import os
import subprocess

import numpy as np
import pytest

import ascend_sim
from ascend_sim import limits
from ascend_sim.device import client
from ascend_sim.findings import SetupError
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

KERNELS = """#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
__global__ __vector__ void twice(__gm__ int* x) { x[0] *= 2; }
__global__ void plus_one(int* x) { x[threadIdx.x] += 1; }
"""
MAIN = """#include <vector>
#include "acl/acl.h"
#include "tiling/platform/platform_ascendc.h"
int main(int, char** argv) {
  void* pinned;
  int value = 20, *x;
  std::vector<char> own;
  own.reserve(atol(argv[2]) << 30);
  aclrtSetDevice(0);
  if (aclrtMallocHost(&pinned, (atol(argv[1]) << 30) + 1)) return 1;
  aclrtMalloc((void**)&x, 4, ACL_MEM_MALLOC_HUGE_FIRST);  // It lies beyond the large block.
  aclrtMemcpy(x, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE);
  twice<<<1>>>(x);
  plus_one<<<1, 1>>>(x);
  aclrtSynchronizeDevice();
  aclrtMemcpy(&value, 4, x, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  uint64_t hbm;
  platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreMemSize(platform_ascendc::CoreMemType::HBM, hbm);
  printf("%d %lu\\n", value, hbm >> 30);
}
"""


@pytest.fixture(autouse=True)
def _default_limit(monkeypatch):
    monkeypatch.delenv(limits.MEMORY_VARIABLE, raising=False)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("memory") / "large.asc"
    path.write_text(KERNELS + MAIN)
    return executable(Source(str(path)), BuildOptions())


def alone(program, setting, *arguments):
    environment = os.environ | {limits.MEMORY_VARIABLE: setting}
    return subprocess.run([program, *arguments], capture_output=True, text=True, env=environment, timeout=60)


@pytest.mark.parametrize("sizes", [("4", "0"), ("0", "4")], ids=["gm", "host"])
def test_the_default_limit_says_how_to_raise_it(program, sizes):
    [error] = Program([program, *sizes], "dav-3510").run().errors
    assert error.kind == "limit"
    assert "limit is 4 GiB" in error.message
    assert "--memory" in error.help


def test_the_option_raises_both_limits(cli, program):
    done = cli("run", program, "--memory", 16, "--", 15, 4)
    assert (done.returncode, done.stdout) == (0, "41 16\n")


def test_the_variable_reaches_a_program_that_nobody_watches(program):
    assert alone(program, "6", "5", "0").stdout == "41 6\n"
    assert "limit is 1 GiB" in alone(program, "1", "1", "0").stderr


def test_a_change_reaches_a_session_that_has_a_worker_already(monkeypatch, program):
    ascend_sim.compile(KERNELS).twice[1](np.ones(1, np.int32))
    client.prepare(unused=True)
    monkeypatch.setenv(limits.MEMORY_VARIABLE, "1")
    assert "limit is 1 GiB" in Program([program, "1", "0"], "dav-3510").run().errors[0].message
    with pytest.raises(ValueError, match="1 GiB of GM"):
        ascend_sim.empty(2 << 30, np.uint8)


@pytest.mark.parametrize("setting", ["0", "17", "8G"])
def test_a_bad_setting_is_refused_everywhere(cli, monkeypatch, program, setting):
    assert cli("run", program, "--memory", setting).returncode == 2
    done = alone(program, setting, "0", "0")
    assert done.returncode != 0
    assert "from 1 to 16" in done.stderr
    monkeypatch.setenv(limits.MEMORY_VARIABLE, setting)
    with pytest.raises(SetupError, match="from 1 to 16"):
        Program([program, "0", "0"], "dav-3510").run()
