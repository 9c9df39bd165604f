"""Status codes, and findings that lead to the caller's line. One program holds a case for each."""

import os
import subprocess

import pytest

from ascend_sim import limits
from ascend_sim.findings import CompileError
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain import home
from ascend_sim.toolchain.build import BuildOptions, Source

# A is 4 x 3, B is 3 x 2 and C is 4 x 2.
DEFAULTS = {"handle": "handle", "transA": "N", "transB": "N", "m": "4", "n": "2", "k": "3", "alpha": "&one"}
DEFAULTS |= {"A": "a", "Atype": "ACL_FLOAT", "lda": "4", "B": "b", "Btype": "ACL_FLOAT", "ldb": "3", "beta": "&zero"}
DEFAULTS |= {"C": "c", "Ctype": "ACL_FLOAT", "ldc": "4", "computeType": "ACLBLAS_COMPUTE_32F"}
DEFAULTS |= {"algo": "ACLBLAS_GEMM_DEFAULT"}
HALVES = dict.fromkeys(("Atype", "Btype", "Ctype"), "ACL_FLOAT16")


def gemm(**changes):
    words = list((DEFAULTS | changes).values())
    return f"aclblasGemmEx({', '.join(words[:10])},\n    {', '.join(words[10:])})"


def sgemm(**changes):
    words = [word for name, word in (DEFAULTS | changes).items() if not name.lower().endswith("type")]
    return f"aclblasSgemmEx({', '.join(words)})"


REFUSED = [  # What is changed, the status, and the argument that is to blame.
    ({"handle": "nullptr", "m": "-1"}, 9, "nullptr"),
    *(({size: "-1"}, 3, "-1") for size in "mnk"),
    *(({name: "aclblasOperation_t(0)"}, 3, "aclblasOperation_t(0)") for name in ("transA", "transB")),
    ({"lda": "03"}, 3, "03"),
    ({"transA": "T", "lda": "02"}, 3, "02"),
    ({"ldb": "02"}, 3, "02"),
    ({"transB": "ACLBLAS_OP_C", "ldb": "01"}, 3, "01"),
    ({"ldc": "03"}, 3, "03"),
    ({"k": "0", "ldb": "00"}, 3, "00"),
    *(({name: "nullptr"}, 3, "nullptr") for name in ("alpha", "beta", "A", "B")),
    ({"A": "nullptr", "alpha": "&zero"}, 3, "nullptr"),
    ({"C": "nullptr", "beta": "&one"}, 3, "nullptr"),
    ({"algo": "ACLBLAS_GEMM_ALGO0"}, 7, "ACLBLAS_GEMM_ALGO0"),
    ({"algo": "ACLBLAS_GEMM_ALGO7", "ldc": "01"}, 3, "01"),
]
REFUSED_TYPES = [
    ({"Btype": "ACL_FLOAT16"}, 7, "ACL_FLOAT16"),
    ({"Ctype": "ACL_BF16"}, 7, "ACL_BF16"),
    (dict.fromkeys(HALVES, "ACL_INT8"), 7, "ACL_INT8"),
    ({"computeType": "ACLBLAS_COMPUTE_16F"}, 7, "ACLBLAS_COMPUTE_16F"),
    ({"computeType": "ACLBLAS_COMPUTE_64F"}, 7, "ACLBLAS_COMPUTE_64F"),
    ({"m": "0", "ldb": "02"}, 3, "02"),
]
STATUSES = [(call(**changes), *rest) for changes, *rest in REFUSED for call in (gemm, sgemm)]
STATUSES += [(gemm(**changes), *rest) for changes, *rest in REFUSED_TYPES]
STATUSES += [
    ("aclblasCreate(nullptr)", 9, "nullptr"),
    ("aclblasCreate(&handle)", 3, "&handle"),
    ("aclblasDestroy(nullptr)", 9, "nullptr"),
    ("aclblasSetStream(nullptr, stream)", 9, "nullptr"),
    ("aclblasGetStream(handle, nullptr)", 3, "nullptr"),
    ("aclblasSetWorkspace(handle, nullptr, 64)", 3, "nullptr"),
]
BATCHES = {f"refused {at}": STATUSES[at : at + limits.FINDINGS] for at in range(0, len(STATUSES), limits.FINDINGS)}
ACCEPTED = [
    *(call(m="0", A="nullptr", B="nullptr", C="nullptr", beta="&one") for call in (gemm, sgemm)),
    *(call(k="0", A="nullptr", B="nullptr") for call in (gemm, sgemm)),
    *(call(C="nullptr") for call in (gemm, sgemm)),
    sgemm(n="0", lda="0", alpha="nullptr"),
    gemm(**HALVES, computeType="ACLBLAS_COMPUTE_16F"),
    gemm(computeType="ACL_COMPUTE_HIGH_PRECISION"),
    sgemm(m="2", k="2", A="a + 2", C="a"),  # Their columns interleave.
    sgemm(A="fresh", alpha="&zero"),
    "aclblasSetWorkspace(handle, fresh, 64)",
]
FAULTS = {  # With the kind, and words of the message.
    sgemm(lda="5"): ("out-of-bounds", "reads 8 bytes past the end of `A`, which has 48"),
    gemm(ldb="1 << 30"): ("out-of-bounds", "past the end of `B`"),
    gemm(C="c + 1"): ("out-of-bounds", "writes 4 bytes past the end of `C`, which has 28"),
    sgemm(A="ones"): ("host-misuse", "host memory for `A`"),
    f"(aclrtFree(b), {sgemm()})": ("host-misuse", "has been freed, for `B`"),
    sgemm(alpha="a"): ("host-misuse", "device pointer for `alpha`"),
    sgemm(C="a"): ("race", "writes `C` over `A`"),
    sgemm(C="fresh", beta="&one"): ("uninitialized", "8 elements of `C`"),
    f"(aclrtMemcpy(fresh, 48, a, 48, ACL_MEMCPY_DEFAULT), {sgemm(A='fresh', lda='5')})": (
        "uninitialized",
        "2 elements of `A`",
    ),
    f"(aclblasDestroy(handle), {sgemm()})": ("host-misuse", "has been destroyed"),
    "(aclrtDestroyStream(stream), aclblasDestroy(handle))": ("host-misuse", "needs its handle's stream"),
    f"({sgemm()}, aclrtMemcpy(ones, 32, c, 32, ACL_MEMCPY_DEFAULT))": ("host-misuse", "`aclblasSgemmEx` too early"),
    f"(aclrtMemsetAsync(a, 48, 0, 48, nullptr), {sgemm()})": ("host-misuse", "in one stream while"),
}
SEQUENCES = {
    **{name: ";\n".join(f'printf("%d ", {call})' for call, *_ in batch) for name, batch in BATCHES.items()},
    "all accepted": ";\n".join(f'printf("%d ", {call})' for call in ACCEPTED),
    "in order": f"""
        aclrtStream given;
        aclblasGetStream(handle, &given);
        float factor = 2;
        aclrtMemcpyAsync(fresh, 48, a, 48, ACL_MEMCPY_DEVICE_TO_DEVICE, given);
        {sgemm(A="fresh", alpha="&factor")};
        factor = 100;  // The call has read it already.
        {sgemm(beta="&one")};
        aclblasDestroy(handle);
        aclrtMemcpy(ones, 32, c, 32, ACL_MEMCPY_DEVICE_TO_HOST);
        printf("%g", ones[7])""",
    "replayed": f"""
        aclmdlRI graph;
        aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
        {sgemm(beta="&one")};
        aclmdlRICaptureEnd(stream, &graph);
        for (int turn = 0; turn < 2; ++turn) aclmdlRIExecuteAsync(graph, stream);
        aclrtSynchronizeStream(stream);
        aclrtMemcpy(ones, 32, c, 32, ACL_MEMCPY_DEVICE_TO_HOST);
        printf("%g", ones[7])""",
    **{call: f'printf("%d", {call})' for call in FAULTS},
}
CASES = "\n".join(f"if (chosen == {number}) {{\n{code};\n}}" for number, code in enumerate(SEQUENCES.values()))
SOURCE = f"""
#include <initializer_list>
#include <stdio.h>
#include <stdlib.h>
#include "cann_ops_blas.h"
float ones[12] = {{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}}, one = 1, zero = 0;
const aclblasOperation_t N = ACLBLAS_OP_N, T = ACLBLAS_OP_T;
float* matrix(int count, bool filled = true) {{
    void* gm;
    aclrtMalloc(&gm, count * 4, ACL_MEM_MALLOC_HUGE_FIRST);
    if (filled) aclrtMemcpy(gm, count * 4, ones, count * 4, ACL_MEMCPY_HOST_TO_DEVICE);
    return (float*)gm;
}}
int main(int, char** argv) {{
    aclrtSetDevice(0);
    aclrtStream stream;
    aclrtCreateStream(&stream);
    aclblasHandle_t handle = nullptr;
    aclblasCreate(&handle);
    aclblasSetStream(handle, stream);
    float *a = matrix(12), *b = matrix(6), *c = matrix(8), *fresh = matrix(100, false);
    int chosen = atoi(argv[1]);
    {CASES}
    aclrtSynchronizeDevice();
    float results[8];
    for (float* each : {{c, fresh}}) aclrtMemcpy(results, 32, each, 32, ACL_MEMCPY_DEVICE_TO_HOST);
}}
"""


def perform(name, arch="dav-3510"):
    program = executable(Source("caller.asc", SOURCE), BuildOptions(arch))
    return Program([program, str(list(SEQUENCES).index(name))], arch, 60).run()


def underlined(place):
    return place.text[place.column : place.column + place.width]


@pytest.mark.parametrize("batch", BATCHES)
def test_a_refused_call_returns_its_status_and_underlines_the_argument(batch):
    run = perform(batch)
    assert list(map(int, run.output.split())) == [status for _, status, _ in BATCHES[batch]]
    assert run.ok
    assert not run.launches
    for finding, (_, status, argument) in zip(run.findings, BATCHES[batch], strict=True):
        assert f"({status})" in finding.message
        assert underlined(finding.locations[0]) == argument


def test_what_the_rules_allow_succeeds_without_findings():
    run = perform("all accepted")
    assert (run.output, run.findings) == ("0 " * len(ACCEPTED), [])


@pytest.mark.parametrize(("name", "result"), [("in order", "9"), ("replayed", "7")])
def test_calls_are_tasks_of_the_handles_stream(name, result):
    run = perform(name)
    assert (run.output, run.findings, len(run.launches)) == (result, [], 2)


@pytest.mark.parametrize("call", FAULTS, ids=[words for _, words in FAULTS.values()])
def test_a_mistake_is_one_error_on_the_callers_lines(call):
    (finding,) = perform(call).findings
    assert (finding.kind, finding.severity) == (FAULTS[call][0], "error")
    assert FAULTS[call][1] in finding.message
    assert {place.file for place in finding.locations} == {"caller.asc"}
    assert any(place.text in SEQUENCES[call] + ";" for place in finding.locations)


def test_a_leading_dimension_that_is_too_large_is_blamed_though_the_call_succeeds():
    run = perform(sgemm(lda="5"))
    assert (run.output, run.launches, underlined(run.errors[0].locations[0])) == ("0", [], "5")


def test_the_older_chip_has_no_gemm():
    run = perform(sgemm(lda="5"), "dav-2201")
    assert (run.output, [each.kind for each in run.findings]) == ("8", ["unsupported-on-arch"])


def test_other_routines_are_named_as_gaps():
    with pytest.raises(CompileError, match="does not have `aclblasSscal` yet"):
        executable(Source("other.asc", '#include "cann_ops_blas.h"\nint main() { aclblasSscal(); }'), BuildOptions())


@pytest.mark.parametrize(
    "command",
    [
        "bisheng --npu-arch=dav-3510 -x asc caller.cpp -lops_blas",
        'g++ -std=c++11 caller.cpp -I"$ASCEND_HOME_PATH/include" "$ASCEND_HOME_PATH/lib64/libops_blas.so" -lascendcl',
    ],
)
def test_a_program_built_by_hand_runs_on_its_own(tmp_path, command):
    (tmp_path / "caller.cpp").write_text(SOURCE + 'static_assert(sizeof(__fp16) == 2, "");')
    script = f"{command} && ./a.out {list(SEQUENCES).index('in order')}"
    assert subprocess.check_output(script, shell=True, cwd=tmp_path, env=os.environ | home.environment()) == b"9"
