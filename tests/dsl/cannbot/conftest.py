import textwrap

import numpy as np
import pytest

HEADING = """\
import cannbotdsl as cb
from cannbotdsl import Buffer, Channel, ChannelKind, MemLoc, dtypes, host, jit, kernel, matmul, mem_copy, tile_slice
from cannbotdsl.lang.vf import vf
from cannbotdsl.ops.reg import *
"""

ADD = """
@kernel(profile=cb.ProfileSpec("sum", "Add", inputs=("x", "y"), outputs=("z",)))
class Add:
    def __init__(self, tile, depth):
        self.tile = tile
        self.x, self.y, self.z = [Channel(MemLoc.UB, (tile,), dtypes.float32, depth=depth) for _ in range(3)]

    def __call__(self, x, y, z):
        n, tile = x.shape[0], self.tile
        for t in cb.range(cb.get_block_idx(), cb.ceil_div(n, tile), cb.get_block_num(), unroll=2):
            mem_copy(self.x.produce(), tile_slice(x, (tile,), (t,)))
            mem_copy(self.y.produce(), tile_slice(y, (tile,), (t,)))
            self.add(self.x.consume(), self.y.consume(), self.z.produce(), min(tile, n - t * tile))
            mem_copy(tile_slice(z, (tile,), (t,)), self.z.consume())

    @jit
    def add(self, a, b, c, count):
        with vf(mode="simd"):
            left = mask_counter(count)
            for i in range(cb.ceil_div(count, 64)):
                mask, left = update_mask(left, 32)
                vstore(c, i * 64, vadd(vload(a, i * 64), vload(b, i * 64), mask=mask), mask)

@host
def add(x, y, z, depth: cb.Constexpr[int] = 2):
    Add(1024, depth)[2](x, y, z)
"""


@pytest.fixture
def script(python):
    return lambda text, **given: python(HEADING + textwrap.dedent(text), **given)


@pytest.fixture
def with_add(script):
    """Runs a script that starts with a tiled sum, `add`."""
    return lambda text="": script(ADD + textwrap.dedent(text))


@pytest.fixture
def launch(script):
    """Runs a kernel with this body, whose parameters are the keywords."""

    def run(body, blocks=1, check=True, **arguments):
        names = ", ".join(arguments)
        body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
        made = script(f"@kernel\ndef k({names}):\n{body}\n@host\ndef run({names}):\n    k[{blocks}]({names})\n")
        result = made["run"](**arguments, check=check)
        assert not check or not [finding for finding in result.findings if finding.severity != "advice"], result
        return result

    return run


@pytest.fixture
def normal():
    rng = np.random.default_rng(0)
    return lambda *shape: rng.standard_normal(shape, np.float32)
