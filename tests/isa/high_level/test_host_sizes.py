"""The host's sizes are the ones that a kernel needs: enough, and no less will do."""

import json
import subprocess
import sys

import pytest

PROGRAM = """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"
using namespace AscendC;

__global__ __vector__ void normalise(uint32_t room, LayerNormTiling tiling) {
  TPipe pipe;
  TBuf<> data, scratch;
  pipe.InitBuffer(data, 8192), pipe.InitBuffer(scratch, 8192);
  auto x = data.Get<float>();
  auto tmp = scratch.Get<uint8_t>();
  tmp.SetSize(room);
  Duplicate(x, 1.0f, 2048);
  LayerNorm(x, x[1024], x[1056], x, x[1280], x[1536], tmp, 0.1f, tiling);
}

int main(int, char** words) {
  aclInit(nullptr), aclrtSetDevice(0);
  ge::Shape shape({2, 3, 72, 72});
  uint32_t most, least;
  optiling::LayerNormTiling tiling;
  GetLayerNormMaxMinTmpSize(shape, sizeof(float), false, most, least);
  GetLayerNormNDTilingInfo(shape, least, sizeof(float), false, tiling);
  normalise<<<1, nullptr, nullptr>>>(least - atoi(words[1]), tiling);
  aclrtSynchronizeDevice();
  return most != 6 * least || tiling.get_sLength() != 3;
}
"""


@pytest.mark.parametrize(("short", "kinds"), [(0, []), (1, ["out-of-bounds"])])
def test_the_least_size_is_exact(tmp_path, arch, short, kinds):
    source, report = tmp_path / "sizes.asc", tmp_path / "report.json"
    source.write_text(PROGRAM)
    command = [
        sys.executable,
        "-m",
        "ascend_sim.cli",
        "run",
        source,
        "--arch",
        arch,
        "--report",
        report,
        "--",
        str(short),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == short, done.stderr
    assert [each["kind"] for each in json.loads(report.read_text())["findings"] if each["severity"] == "error"] == kinds
