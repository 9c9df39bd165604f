"""A bench for single calls: each case is a line of Ascend C on the UB tensors z, a, b and c."""

import numpy as np
import pytest

BYTES = 4096
FRAME = """
template <class Z, class A, class Body>
__aicore__ void frame(GM_ADDR memory, __gm__ int64_t* given, Body body) {
  TPipe pipe;
  int64_t p[10];
  for (int at = 0; at < 10; ++at) p[at] = given[at];
  GlobalTensor<uint8_t> gm;
  gm.SetGlobalBuffer(memory);
  TBuf<> ub[4];
  LocalTensor<uint8_t> t[4];
  for (int at = 0; at < 4; ++at) {
    pipe.InitBuffer(ub[at], 4096);
    DataCopy(t[at] = ub[at].Get<uint8_t>(), gm[at * 4096], 4096);
  }
  PipeBarrier<PIPE_ALL>();
  body(t[0].ReinterpretCast<Z>(), t[1].ReinterpretCast<A>(), t[2].ReinterpretCast<A>(), t[3], p);
  PipeBarrier<PIPE_ALL>();
  for (int at = 0; at < 4; ++at) DataCopy(gm[at * 4096], t[at], 4096);
  PipeBarrier<PIPE_ALL>();
}
template <class T> __aicore__ __ubuf__ T* raw(LocalTensor<T> tensor) { return (__ubuf__ T*)tensor.GetPhyAddr(); }
template <class T> __aicore__ LocalTensor<T> fresh() { return LocalTensor<T>(TPosition::VECCALC, 32768, 1024); }
#define WORDS(tensor) tensor.ReinterpretCast<uint32_t>()
"""
KERNEL = """
__global__ __vector__ void case_{name}(GM_ADDR memory, __gm__ int64_t* given) {{
  frame<{z}, {a}>(memory, given, [](LocalTensor<{z}> z, LocalTensor<{a}> a, LocalTensor<{a}> b,
                                    LocalTensor<uint8_t> c, int64_t* p) {{
    {body};
  }});
}}
"""


class Outcome:
    def __init__(self, run, memory):
        self.findings = run.findings
        self.kinds = [(finding.severity, finding.kind) for finding in run.findings]
        self._memory = memory

    def __call__(self, dtype, tensor="z"):
        return self._memory["zabc".index(tensor)].view(dtype)


@pytest.fixture(scope="session")
def bench(build):
    """`bench(cases, arch)(name, *p, a=...)` runs one of `cases`, which map a name to ("z's type a's type", line)."""

    def bench(cases, arch):
        kernels = (
            KERNEL.format(name=name, z=types.split()[0], a=types.split()[-1], body=body)
            for name, (types, body) in cases.items()
        )
        library = build(FRAME + "".join(kernels), arch)

        def run(name, *numbers, clean=True, **tensors):
            memory = np.zeros((4, BYTES), np.uint8)
            for tensor, values in tensors.items():
                memory["zabc".index(tensor), : values.nbytes] = np.ascontiguousarray(values).ravel().view(np.uint8)
            given = np.array([*numbers, *[0] * (10 - len(numbers))], np.uint64).view(np.int64)
            outcome = Outcome(getattr(library, f"case_{name}")[1](memory, given, check=False), memory)
            assert not (clean and outcome.findings), outcome.findings
            return outcome

        return run

    return bench
