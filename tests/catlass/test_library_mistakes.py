"""A mistake in an assembly or a call is put in clear words, and starts at the learner's own line."""

from pathlib import Path

import numpy as np
import pytest

import ascend_sim
from ascend_sim.findings import CompileError
from ascend_sim.machine.order import Order
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

PINGPONG = "MmadAtlasA2Pingpong<true>"


def block(l1, l0_k=64, policy=PINGPONG, types="half, half, Row, Row"):
    return f"Mmads<{policy}, {types}, GemmShape<{l1}>, {l0_k}>"


UNFIT = [
    (block("128, 256, 512"), "do not fit in L1", "786432 <= 524032"),
    (block("256, 128, 256", 128), "do not fit in L0A", "131072 <= 65536"),
    (block("128, 256, 256", 128), "do not fit in L0B", "131072 <= 65536"),
    (block("256, 256, 128"), "does not fit in L0C", "262144 <= 131072"),
    (block("100, 128, 128"), "multiples of 16", ""),
    (block("128, 128, 32"), "its K cannot be the larger", "64 <= 32"),
    (block("128, 48, 128", types="int8_t, int32_t, Row, Row"), "a multiple of 32", ""),
    (block("64, 64, 64", types="int8_t, half, Row, Row"), "C must be int32_t", ""),
    (block("64, 64, 64", types="float, float, Row, Row"), "multiplies floats only when", ""),
    (
        block("64, 64, 64", policy="MmadAtlasA2PreloadAsync<2, 2, 2, 2, 1, true, true>"),
        "must be below L1_STAGES",
        "2 < 2",
    ),
    (block("64, 64, 64", policy="MmadAtlasA2PreloadAsync<1, 2, 4, 4, 1, true, true>"), "too many stages", "8 <= 6"),
    ("AddX<half, 32768>", "does not fit in UB", "196608 <= 188160"),
    ("Dequant<bfloat16_t, MatrixShape<64, 256>>", "does not fit in UB", ""),
]


@pytest.mark.parametrize(("part", "words", "numbers"), UNFIT, ids=[words for _, words, _ in UNFIT])
def test_what_does_not_fit_does_not_compile(assemble, marked, part, words, numbers):
    with pytest.raises(CompileError) as caught:
        assemble(f"auto size = sizeof({part});  // theirs\n")
    [finding] = caught.value.findings
    assert words in finding.message
    assert numbers in finding.why
    assert finding.locations[0].text.endswith("// theirs")
    assert finding.locations[1].file.endswith(".hpp")


def test_the_other_chip_is_refused(build):
    with pytest.raises(CompileError, match="choose dav-2201 with --arch"):
        build(
            '#include "catlass/arch/resource.hpp"\nCatlass::Arch::Resource<Catlass::arch::AtlasA2> all[1];', "dav-3510"
        )


def test_a_header_that_we_lack(build):
    with pytest.raises(CompileError, match="only the part of CATLASS"):
        build('#include "catlass/gemm/kernel/splitk_matmul.hpp"', "dav-2201")


def test_a_short_array_leads_to_the_call_in_the_kernel(assemble):
    kernel = assemble(f"""
        __global__ __cube__ void own(GM_ADDR a, GM_ADDR b, GM_ADDR c, SIZES)
        {{
            using Matmul = Kernel::OptimizedMatmul<void, void, {block("64, 64, 64")}, void, Swizzle>;
            Matmul{{}}({{{{m, n, k}}, a, {{m, k}}, b, {{k, n}}, c, {{m, n}}}});  // theirs
        }}
    """).own
    a, b = np.ones((70, 70), np.float16), np.ones((60, 70), np.float16)
    [finding] = kernel[2](a, b, ascend_sim.empty((70, 70), np.float16), 70, 70, 70, check=False).errors
    assert finding.kind == "out-of-bounds"
    assert "past the end of `b`" in finding.message
    assert finding.locations[0].text.endswith("// theirs")
    assert finding.locations[1].file.endswith("copy_gm_to_l1.hpp")


PROGRAM = f"""
#include "{Path(__file__).with_name("assemblies.h")}"
#include "catlass/gemm/device/device_gemm.hpp"
#include "runtime/rt_ffts.h"

using Policy = MmadAtlasA2PreloadAsyncWithCallback<1, 2, 2, 2, 1, false, true>;
using Sums = Mmads<Policy, int8_t, int32_t, Row, Row, MatmulShape<64, 96, 96>>;
using Experts = Grouped<Sums, Dequant<half, MatrixShape<8, 96>>>;

uint8_t* zeros(size_t bytes)
{{
    void* memory;
    aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);  // allocation
    aclrtMemset(memory, bytes, 0, bytes);
    return static_cast<uint8_t*>(memory);
}}

int main(int, char** words)
{{
    std::string mistake = words[1];
    aclInit(nullptr);
    aclrtSetDevice(0);
    int64_t ends[] = {{150, mistake == "sizes" ? 50 : mistake == "rows" ? 201 : 200}};
    uint8_t* list = zeros(sizeof ends);
    aclrtMemcpy(list, sizeof ends, ends, sizeof ends, ACL_MEMCPY_HOST_TO_DEVICE);
    Experts::Arguments arguments{{{{200, 96, mistake == "depth" ? 0u : 32u}}, 2, 2, list, zeros(200 * 32),
                                 zeros(2 * 32 * 96), zeros(2 * 96 * 2), zeros(200 * 2), zeros(200 * 96 * 2)}};
    Device::DeviceGemm<Experts> op;
    size_t bytes = op.GetWorkspaceSize(arguments);
    uint8_t* workspace = mistake == "null" ? nullptr : zeros(mistake == "short" ? bytes * 3 / 4 : bytes);
    bool can = op.CanImplement(arguments) == Status::kSuccess;
    bool ready = mistake != "forgotten" && op.Initialize(arguments, workspace) == Status::kSuccess;
    uint64_t flags = 0;
    uint32_t length = 0;
    rtGetC2cCtrlAddr(&flags, &length);
    op(nullptr, mistake == "cores" ? 3 : mistake == "none" ? 0 : 2, flags);  // launch
    printf("%d %d %zu %d", can, ready, bytes, flags != 0);
    aclrtSynchronizeDevice();
    aclFinalize();
}}
"""


@pytest.fixture(scope="module")
def run_with():
    program = executable(Source("experts.asc", PROGRAM), BuildOptions("dav-2201"))
    return lambda mistake: Program([program, mistake], "dav-2201", 60).run(Order())


def test_the_device_layer(run_with):
    run = run_with("nothing")
    assert run.output == f"1 1 {64 * 96 * 2 * 2 * 4} 1"
    assert not run.findings


@pytest.mark.parametrize(
    ("mistake", "statuses", "kind", "words"),
    [
        ("short", "1 1", "out-of-bounds", "GetWorkspaceSize"),
        ("null", "1 0", "assert", "check that it returns Status::kSuccess"),
        ("depth", "0 0", "assert", "check that it returns Status::kSuccess"),
        ("forgotten", "1 0", "assert", "call Initialize before the launch"),
        ("sizes", "1 1", "assert", "groupList[1] is 50, outside 150 to 200"),
        ("rows", "1 1", "assert", "groupList[1] is 201, outside 150 to 200"),
        ("cores", "1 1", "assert", "has 3 blocks, and the workspace was sized for an aicCoreNum of 2"),
        ("none", "1 1", "bad-argument", "launched with 0 blocks"),
    ],
)
def test_a_bad_call_leads_to_the_launch(run_with, marked, mistake, statuses, kind, words):
    run = run_with(mistake)
    [finding] = run.errors
    assert run.output.startswith(statuses)
    assert finding.kind == kind
    assert words in str(finding)
    assert finding.locations[0].text.endswith("// launch")
    assert ("allocation" in marked(finding)) == (mistake == "short")
