"""A bench for single calls: each case is a line of Ascend C on up to nine UB tensors, `t(type, 0)` and so on."""

import numpy as np
import pytest

TENSORS, BYTES = 9, 8192
KERNEL = """
__global__ __vector__ void run(GM_ADDR memory, int which, int p0, int p1, int p2, int p3, int room) {{
  TPipe pipe;
  TBuf<> data, scratch;
  pipe.InitBuffer(data, 9 * 8192), pipe.InitBuffer(scratch, room);
  LocalTensor<uint8_t> all = data.Get<uint8_t>(), tmp = scratch.Get<uint8_t>();
  GlobalTensor<uint8_t> gm;
  gm.SetGlobalBuffer(memory);
  DataCopy(all, gm, 9 * 8192);
  PipeBarrier<PIPE_ALL>();
  uint32_t m = p0, n = p1, u = p2, v = p3;
  switch (which) {{
{cases}
  }}
  PipeBarrier<PIPE_ALL>();
  DataCopy(gm, all, 9 * 8192);
}}
"""
SLICES = """
#define t(T, number) all[number * 8192].ReinterpretCast<T>()
#define F(number) t(float, number)
#define H(number) t(half, number)
"""


class Outcome:
    def __init__(self, run, memory):
        self.run, self.findings = run, run.findings
        self.kinds = [finding.kind for finding in run.findings if finding.severity != "advice"]
        self._memory = memory

    def __call__(self, number, shape, dtype=np.float32):
        return self._memory[number].view(dtype)[: np.prod(shape)].reshape(shape)


@pytest.fixture(scope="session")
def bench(build):
    """`bench(cases, arch)(name, {number: array}, m, n, u, v)` runs one of `cases`, which map a name to a line."""

    def bench(cases, arch):
        lines = "\n".join(f"case {number}: {{ {body}; }} break;" for number, body in enumerate(cases.values()))
        library = build(SLICES + KERNEL.format(cases=lines), arch)

        def run(name, tensors, *numbers, clean=True, room=BYTES):
            memory = np.zeros((TENSORS, BYTES), np.uint8)
            for number, values in tensors.items():
                memory[number, : values.nbytes] = np.ascontiguousarray(values).ravel().view(np.uint8)
            given = (list(cases).index(name), *(*numbers, 0, 0, 0, 0)[:4], room)
            outcome = Outcome(library.run[1](memory, *given, check=False), memory)
            assert not (clean and [each for each in outcome.findings if each.severity != "advice"]), outcome.findings
            return outcome

        return run

    return bench


@pytest.fixture
def normal():
    generator = np.random.default_rng(0)
    return lambda *shape, dtype=np.float32: generator.normal(size=shape).astype(dtype)
