"""Control flow, mistakes, who may call whom, and compiling ahead."""

import numpy as np
import pytest

import ascend_sim
from ascend_sim import dsl


def test_both_kinds_of_control_flow(script, capsys):
    names = script("""
        @cb.datastruct
        class Bounds:
            low: dtypes.int32
            high: dtypes.int32

        @jit
        def first_above(limit):
            for size in (8, 16, 32):
                if cb.const_expr(size > limit):
                    return size

        @kernel
        def k(out, bounds, limit: cb.Constexpr[int], scale: dtypes.float16):
            print("compiling", limit, bounds.low)
            n = 0
            while cb.const_expr(n < 3):
                out[n] = n
                n += 1
            out[3] = first_above(limit)
            out[4] = max(bounds.low, 2, bounds.high) + abs(-bounds.low) + int(bounds.low < 5 < bounds.high)
            out[5] = bounds.high / bounds.low * scale
            count = 0
            for i in range(bounds.high):
                if i > 0 and out[i - 1] > 1:  # It must not read out[-1].
                    count += 1
            else:
                out[6] = count
            out[7] = any([bounds.low > 9, bounds.high > 1])

        @host
        def run(out):
            k(out, Bounds(4, 6), first_above(7), 2)
    """)
    out = np.zeros(8, np.float32)
    names["run"](out)
    assert out.tolist() == [0, 1, 2, 16, 11, 3, 3, 1]
    assert capsys.readouterr().out == "compiling 8 <a run-time int32>\n"


def test_dumps(launch):
    body = """
        ub = Buffer(MemLoc.UB, (64,), x.dtype)
        mem_copy(ub, x)
        cb.dump_tensor(ub, desc=7, dump_size=4, offset=8, shape=(2, 2))
        cb.dump_tensor(x, desc="bytes", dump_size=5, dtype=dtypes.uint8)
        cb.print(x[3] * 2, label="twice")
        with vf():
            cb.dump_reg(vadds(vload(ub, 0), 100, mask=full_mask()), desc=9, dump_size=3)
            cb.dump_tensor(ub, desc=10, dump_size=2, offset=16)
            cb.dump_reg(vdups(-1, x.dtype), dump_size=3, dtype=dtypes.uint16)
    """
    output = launch(body, x=np.arange(64, dtype=np.int32)).output
    for part in ("desc=7", "[[8,9],\n[10,11]]", "bytes\n", "[0, 0, 0, 0, 1]", "twice: 6", "100, 101, 102]", "16, 17]"):
        assert part in output
    assert "[65535, 65535, 65535]" in output


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("mem_copy(ch, x[0, None])", "choose a slot"),
        ("mem_copy(x, x)", "no path from GM to GM"),
        ("mem_copy(ub, x)", "`src` has shape (4, 64)"),
        ("mem_copy(ub.view(dtypes.int32), x[0, None])", "does not convert"),
        ("mem_copy(ub, x[0, None], transpose=True)", "`transpose` does not apply"),
        ("v = x[:, 0]", "`None` keeps a whole axis"),
        ("v = x[-1, None]", "cannot be negative"),
        ("v = x[2:2, None]", "cannot be empty"),
        ("v = x[4, None]", "an axis of 4"),
        ("v = x[0]", "takes 2 indices"),
        ("v = x.view(7, -1)", "cannot be viewed"),
        ("v = tile_slice(x, (2, 64), (2, 0))", "`coord` counts tiles"),
        ("v = cb.permute(ub, (0,))", "must be a tensor in GM"),
        ("v = cb.permute(x, (0, 0))", "each of the 2 axes once"),
        ("v = ub.reinterpret(shape=(65,))", "of a buffer of 256"),
        ("v = Buffer(MemLoc.UB, (n,), x.dtype)", "needs a `capacity`"),
        ("v = Buffer(MemLoc.UB, (63400,), x.dtype)", "UB has 253952 bytes: 768 are taken"),
        ("v = Channel(MemLoc.UB, (8,), x.dtype, depth=9, kind=ChannelKind.CrossCore)", "at most 8"),
        ("v = cb.UB.view(1024)", "never both"),
        ("v = cb.make_buffer(ub)", "a part of `UB.view"),
        ("v = vload(ub, 0)", "under `with vf():`"),
        ("with vf():\n    v = ch.produce()", "cannot be used inside"),
        ("with vf():\n    v = vload(x, 0)", "reaches only UB"),
        ("with vf():\n    v = vadd(vload(ub), vload(ub))", "write `vadd(lhs, rhs, mask=...)`"),
        ("with vf():\n    v = vadd(vload(ub), 1, mask=full_mask())", "`rhs` must be a register"),
        ("with vf():\n    v = vload(ub)\nwith vf():\n    cb.dump_reg(v)", "ends with it"),
        ("with vf():\n    cb.dump_reg(vload(ub), dump_size=65)", "1 to 256 bytes"),
        ("with vf():\n    v = vshl(varange(0, dtypes.int32), -1, mask=full_mask())", "cannot be negative"),
        ("with vf():\n    v = vreinterpret(vload(ub), dtypes.int16)", "differ in width"),
        ("with vf():\n    v = vdups(1, x.dtype, mode='merging')", "with `mask` and `merge`"),
        ("with vf():\n    vstore(ub, 0, varange(0, dtypes.int32), full_mask())", "convert it with `vcast`"),
        ("cb.dump_tensor(ub, offset=64)", "this tensor's 64 elements"),
        ("cb.ProfileSpec(inputs='src')", "write `['src']`"),
        ("cb.dump_tensor(ub, offset=1)", "multiple of 32 bytes"),
        ("for i in range(n):\n    break", "cannot leave a run-time loop"),
        ("for i in range(n):\n    v = [j for j in (1, 2)]", "a comprehension"),
        ("if n:\n    return", "cannot leave a run-time loop or branch"),
        ("if n:\n    b = Buffer(MemLoc.UB, (8,), x.dtype)\nmem_copy(ub, b)", "only one side"),
        ("v = cb.range_constexpr(n)", "must be known when the kernel is compiled"),
        ("v = cb.const_expr(n > 1)", "use a plain `if`"),
        ("v = cb.range(4, unroll=2, unroll_full=True)", "not both"),
        ("for i in cb.range_constexpr(10**9): pass", "grows beyond"),
        ("k(x, n)", "only in the body of a `@host`"),
        ("run(x, n)", "only plain Python can call"),
        ("v = cb.DelayLineGroup", "does not have `DelayLineGroup` yet"),
        ("matmul(ub, ub, ub)", "must be a tensor in L0C"),
    ],
)
def test_a_mistake_is_reported_at_its_line(launch, normal, body, expected):
    heading = "ub, ch = Buffer(MemLoc.UB, (64,), x.dtype), Channel(MemLoc.UB, (64,), x.dtype, depth=2)\n"
    with pytest.raises(dsl.KernelError) as caught:
        launch(f"{heading}{body}  # here", x=normal(4, 64), n=3)
    assert expected in str(caught.value)
    assert caught.value.findings[0].locations[0].text.endswith("# here")


def test_who_may_call_whom(script, normal):
    names = script("""
        @kernel
        def k(x): pass
        @jit
        def helper(x): k[1](x)
        @host
        def through_helper(x): helper(x)
        @host
        def through_host(x): through_helper(x)
        @host
        def returning(x): return x
        @host
        def reading(x): x[0]
        @kernel
        class Tiled:
            def __init__(self, tile): pass
            def __call__(self, x): pass
        @host
        def unmarked(x, tile=8): Tiled(2 * tile)(x)
        class Twice:
            @host
            def run(self, x):
                k(x)
                k[3](x)
    """)
    x = normal(8)
    for name, message in {
        "k": "only in the body of a `@host`",
        "helper": "plain Python cannot call",
        "through_helper": "only in the body of a `@host`",
        "through_host": "only plain Python",
        "unmarked": "mark that parameter `Constexpr",
        "returning": "must return nothing",
        "reading": "only a tensor's shape",
    }.items():
        with pytest.raises(RuntimeError, match=message):
            names[name](x)
    with pytest.raises(RuntimeError, match="takes a `@host`"):
        names["cb"].compile(names["helper"])
    assert len(names["Twice"]().run(x).rerun().launches) == 2


def test_the_platform(script):
    cb = script("")["cb"]
    assert cb.__version__.startswith("0.7.")
    info = cb.get_platform_info()
    assert (info.npu_arch, info.cube_core_num, info.vector_core_num) == ("dav-3510", 32, 64)
    sizes = [cb.get_mem_size(name) // 1024 for name in ("UB", "l1", "l0a", "l0b", "l0c", "bt", "fb0")]
    assert sizes == [248, 512, 64, 64, 256, 4, 4]


def test_compiling_ahead_with_a_dynamic_size(with_add, normal):
    names = with_add()
    cb = names["cb"]
    spec = cb.TensorSpec((cb.Dim("N", max=5000, multiple_of=2),), cb.dtypes.float32)
    program = cb.compile(names["add"], spec, spec, spec)
    listing = dsl.ascend_c(program)
    for n in (2, 3000):
        x, z = normal(n), ascend_sim.empty(n)
        program(x, x, z)
        np.testing.assert_array_equal(z, x + x)
        assert dsl.ascend_c(program) == listing
    for bad, message in ((normal(7), "does not allow"), (normal(8).astype(np.float16), "compiled for")):
        with pytest.raises(ValueError, match=message):
            program(bad, bad, bad)
    with pytest.raises(ValueError, match="compiled for"):
        program(normal(8), normal(6), normal(8))


def test_opkit(with_add, normal):
    names = with_add("""
        import numpy as np
        from opkit import aclnn, compile_cache, export

        @compile_cache
        def program(length, dtype=dtypes.float32):
            spec = cb.TensorSpec((length,), dtype)
            return cb.compile(add, spec, spec, spec)

        @compile_cache
        def nested(length): return program(length)

        @compile_cache
        def idle(): return None

        @export("add-1.0")
        def published():
            for length in (64, 100):
                program(length)

        @aclnn("Sum")
        def entry(x: np.ndarray, y: np.ndarray, in_place: bool = False):
            out = x if in_place else np.empty_like(x)
            program(len(x))(x, y, out)
            return out
    """)
    program, x = names["program"], normal(100)
    assert [each["length"] for each in dsl.exported("add-1.0")] == [64, 100]
    np.testing.assert_array_equal(names["entry"](x, x), 2 * x)
    first = program(100)
    assert first is program(length=100, dtype=names["dtypes"].float32)
    program.cache_clear()
    for mistake, message in (
        (lambda: first(x, x, x), "closed"),
        (lambda: program((100,)), "a setting is"),
        (lambda: names["nested"](64), "cannot call another"),
        (lambda: names["idle"](), "exactly once"),
        (lambda: names["entry"](x, x, True), "none of its inputs"),
        (lambda: names["export"]("-bad"), "cannot be published"),
        (lambda: names["aclnn"]("Sum")(lambda x: x), "needs a type annotation"),
    ):
        with pytest.raises((RuntimeError, TypeError, ValueError), match=message):
            mistake()
