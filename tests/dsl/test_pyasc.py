import re
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import ascend_sim
from ascend_sim import dsl

SCALE = """
import asc

@asc.jit
def scale(x, y, factor: float, tiles: int, tile: asc.ConstExpr[int], wait: asc.ConstExpr[bool] = True):
    pipe = asc.TPipe()
    queue, out = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(queue, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(que=out, num=2, len=tile * x.dtype.sizeof())
    x_gm, y_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + asc.get_block_idx() * tiles * tile)
    y_gm.set_global_buffer(y + asc.get_block_idx() * tiles * tile)
    for i in range(tiles):
        输入 = queue.alloc_tensor(x.dtype)
        asc.data_copy(输入, x_gm[i * tile:], tile)  # load
        if wait:
            queue.enque(输入)
            输入 = queue.deque(x.dtype)
        result = out.alloc_tensor(y.dtype)
        asc.muls(count=tile, scalar=factor, src=输入, dst=result)  # compute
        queue.free_tensor(输入)
        out.enque(result)
        result = out.deque(y.dtype)
        asc.data_copy(y_gm[i * tile:], result, tile)
        out.free_tensor(result)
"""


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_kernel_computes_and_is_timed(python, dtype):
    x, y = np.arange(1024).astype(dtype), ascend_sim.empty(1024, dtype)
    run = python(SCALE)["scale"][4](x, y, 0.5, 2, 128)
    assert not run.errors
    assert run.arch == "dav-2201"
    assert run.estimated_us > 0
    np.testing.assert_array_equal(y, x / 2)
    assert {"data_copy", "muls"} <= {each["api"] for each in run.launches[0].trace.operations}


def test_a_race_is_told_in_python(python):
    x = np.ones(1024, np.float32)
    run = python(SCALE)["scale"][4](x, x.copy(), 0.5, 2, 128, False, check=False)
    race = run.errors[0]
    assert race.message == "`muls` may read `输入` before `data_copy` has written it"
    assert [place.text.partition("# ")[2] for place in race.locations] == ["compute", "load"]
    first = race.locations[0]
    assert first.text[first.column : first.column + first.width] == "输入"
    assert "queue.enque(输入)" in race.help
    assert not re.search(r"EnQue|DeQue|<|::|;`", f"{race.why} {race.help}")
    assert run.rerun(seed=3).errors[0].help == race.help


def test_the_generated_ascend_c_is_a_kernel_of_its_own(python, tmp_path, monkeypatch):
    monkeypatch.setenv("PYASC_DUMP_PATH", str(tmp_path / "dump"))
    scale, x, y = python(SCALE)["scale"], np.arange(1024, dtype=np.float32), ascend_sim.empty(1024)
    with pytest.raises(ValueError, match="launch it first"):
        dsl.ascend_c(scale)
    scale[4](x, x.copy(), 0.5, 2, 128)
    listing = dsl.ascend_c(scale)
    assert "// 13: for i in range(tiles):" in listing
    assert (tmp_path / "dump" / "scale.asc").read_text("utf-8") == listing
    ascend_sim.compile(str(listing), arch="dav-2201").scale[4](x, y, 3.0, 2)
    np.testing.assert_array_equal(y, 3 * x)


def test_bit_masks_and_shapes_are_arrays_that_a_device_has(python):
    kernel = python("""
        import asc
        @asc.jit
        def kernel(y, mask):
            a, y_gm = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 0, 128), asc.GlobalTensor()
            y_gm.set_global_buffer(y)
            asc.duplicate(a, 1, 128)
            for i in range(2):
                asc.pipe_barrier(asc.PipeID.PIPE_V)
                asc.adds(a, a, 2, [mask << i, 1], 1, asc.UnaryRepeatParams())
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.data_copy(y_gm, a, 128)
            empty = asc.ShapeInfo()
            asc.dump_tensor(a, 0, 4, asc.ShapeInfo([2, 2]))
    """)["kernel"]
    y, expected = ascend_sim.empty(128, np.float16), np.ones(128)
    run = kernel[1](y, 0b101)
    expected[:4], expected[64] = 3, 5
    np.testing.assert_array_equal(y, expected)
    assert re.search(r"\[\[3\.0*, ?3\.0*\],\s+\[3\.0*, ?3\.0*\]\]", run.output)
    assert "std::" not in dsl.ascend_c(kernel)


def kernel_with(python, body):
    heading = """
        import asc, math
        @asc.jit
        def helper(size: asc.ConstExpr[int]):
            return asc.TQue(asc.TPosition.VECIN, size)
        @asc.jit
        def forever(k):
            return forever(k)
        @asc.jit
        def kernel(x, n, big):
            a = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 64)
            h = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 256, 64)
    """
    return python(textwrap.dedent(heading) + textwrap.indent(body, "    ") + "\n")["kernel"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("for i in range(n):\n    break  # here", "does not allow `break`"),
        ("for i in range(n):\n    continue  # here", "does not allow `continue`"),
        ("if n:\n    return  # here", "`return` inside an `if`"),
        ("return n  # here", "a kernel returns nothing"),
        ("def inner(): pass  # here", "a nested function"),
        ("f = lambda: 1  # here", "`lambda`"),
        ("try:  # here\n    pass\nfinally:\n    pass", "`try`"),
        ("raise ValueError  # here", "`raise`"),
        ("import os  # here", "`import`"),
        ("global z  # here", "`global`"),
        ("print(n)  # here", "cannot call `print`"),
        ("with open('f') as f:  # here\n    pass", "cannot call `open`"),
        ("k = math.ceil(1.5)  # here", "cannot call `ceil`"),
        ("k = min(n, 3)  # here", "a if a < b else b"),
        ("k = 0 < n < 9  # here", "a chained comparison"),
        ("k = n and n and n  # here", "more than two operands"),
        ("k = big > 0  # here", "cannot compare unsigned"),
        ("for i in (1, 2):  # here\n    pass", "anything but `range"),
        ("for i in range(9, 0, -1):  # here\n    pass", "must be positive"),
        ("if n:\n    y = 1\nz = y + 2  # here", "`y` gets a value on only one side"),
        ("y = None\nif n:\n    y = 1\nelse:\n    y = [1, 2]\nz = y  # here", "`y` is `1` on one side"),
        ("for i in range(n):\n    pass\nk = i  # here", "`i` counts the loop"),
        ("t = 0\nfor i in range(n):  # here\n    t = t + 0.5", "enters this loop as a run-time int32"),
        ("k = [1]\nfor i in range(n):\n    k.append(i)  # here", "exists only at compile time"),
        ("k = [1, 2][n]  # here", "known only when the kernel runs"),
        ("assert 1 < 0, f'{n}'  # here", "assertion `1 < 0` failed"),
        ("assert n > 0  # here", "not known then"),
        ("k = nn  # here", "`nn` is not defined"),
        ("k = n // 0  # here", "division by zero"),
        ("k = a + a  # here", "does not work on a `LocalTensor` of float32"),
        ("k = a[3]  # here", "get_value"),
        ("k = a[0:3]  # here", "has only a start"),
        ("asc.DataCopy(a, a, 8)  # here", "did you mean `data_copy`"),
        ("a.GetValue(0)  # here", "did you mean `get_value`"),
        ("asc.mrg_sort(a)  # here", "ascend-sim does not have `mrg_sort` yet"),
        ("asc.add(a, a, h, 8)  # here", "`src1` holds float16, but `dst` holds float32"),
        ("asc.add(a, a, a)  # here", "write `add(dst, src0, src1, count)`"),
        ("asc.add(a, a, a, 8 / 2)  # here", "`count` must be an integer, not `4.0`"),
        ("asc.data_copy(a, x, 8)  # here", "not a `GlobalAddress` of float32"),
        ("asc.data_copy(a, asc.GlobalTensor(), 8)  # here", "set_global_buffer"),
        ("asc.set_flag(3)  # here", "must be an `asc.HardEvent`"),
        ("q = asc.TQue(asc.TPosition.VECIN, n)  # here", "`depth` must be known when the kernel is compiled"),
        ("helper(n)  # here", "`size` of `helper` is a `ConstExpr`"),
        ("helper(1.5)  # here", "`depth` must be an integer"),
        ("p = asc.DataCopyParams(blockLen=1)  # here", "did you mean `block_len`"),
        ("forever(1)  # here", "calls go more than 32 deep"),
        ("asc.TQue(asc.TPosition.VECIN, 0).alloc_tensor(asc.half)  # here", "`alloc_tensor` does not take"),
    ],
)
def test_a_mistake_is_reported_at_its_line(python, body, expected):
    with pytest.raises(ascend_sim.CompileError) as caught:
        kernel_with(python, body)[1](np.zeros(8, np.float32), 3, np.uint64(1))
    (finding,) = caught.value.findings
    assert expected in str(finding)
    assert "forever" in body or any(place.text.endswith("# here") for place in finding.locations)
    assert all(place.file.endswith(".py") for place in finding.locations)


def test_bad_launches(python):
    names = python(SCALE)
    scale, asc, x = names["scale"], names["asc"], np.zeros(128, np.float32)
    with pytest.raises(TypeError, match="how many cores"):
        scale(x, x, 1.0, 1, 128)
    with pytest.raises(TypeError, match="`tiles` is given a `list`"):
        scale[1](x, x, 1.0, [1], 128)
    with pytest.raises(TypeError, match="missing a required argument: 'tile'"):
        scale[1](x, x, 1.0, 1)
    with pytest.raises(ValueError, match="`tiles` is a `int32_t`, which cannot hold"):
        scale[1](x, x, 1.0, 2**31, 128)
    with pytest.raises(RuntimeError, match="only inside a kernel"):
        asc.adv.get_special_basic_config(*[16] * 8)
    with pytest.raises((TypeError, RuntimeError)) as caught:  # Python 3.11 wraps what `__set_name__` raises.
        python("import asc\nclass K:\n    @asc.jit\n    def k(self): pass\n")
    assert "in a class" in str(caught.value.__cause__ or caught.value)


def test_faults_at_run_time_have_python_lines(python):
    run = kernel_with(python, "k = 7 // (n - 3)  # here")[1](np.zeros(8, np.float32), 3, np.uint64(1), check=False)
    assert run.errors[0].locations[0].text.endswith("# here")


def test_names_that_cpp_reserves(python):
    kernel = python("""
        import asc
        @asc.jit
        def double(new, half, errno, EOF, N):
            register = asc.GlobalTensor()
            register.set_global_buffer(new)
            Add = GetBlockIdx = __gm__ = half + errno + EOF + N
            register.set_value(asc.get_block_idx(), Add + GetBlockIdx + __gm__)
            asc.printf("%d \\"%s\\" 你好\\n", N, "x")
    """)["double"]
    out = np.zeros(1, np.int32)
    assert kernel[1](out, 1, 2, 3, 4).output.endswith('4 "x" 你好\n')
    assert out[0] == 30


def test_every_form_compiles(python):
    """With a made-up argument of each kind. The calls are compiled, but never reached."""
    asc = python("import asc")["asc"]
    from ascend_sim.dsl.pyasc import enums, operations

    def argument(kind):
        family, _, dtype = kind.partition("|")[0].partition(".")
        dtype = dtype if hasattr(asc, dtype or "_") else "float16"
        if family in enums.ENUMS:
            return f"asc.{family}.{next(iter(enums.ENUMS[family])).name}"
        usual = {"int": "n", "mask": "[n, 0]", "const": "1", "scalar": "n", "dtype": "asc.half", "TQue": "TQue"}
        if family in ("local", "global", "tensor", "address"):
            return f"{family.replace('tensor', 'local')}_{dtype}"
        return usual.get(family) or (family if family.startswith(("TBuf", "Matmul")) else f"asc.{family}()")

    owners = {"asc": operations.BASIC, "asc.adv": operations.ADVANCED}
    made = {"TPipe": "", "TQue": "", "TBuf": "asc.TPosition.VECCALC", "TBufPool": "asc.TPosition.VECCALC"}
    made |= {"LocalMemAllocator": ""}
    owners |= {name: {each: getattr(getattr(asc, name), each) for each in dir(getattr(asc, name))} for name in made}
    owners |= {"local_float16": vars(asc.LocalTensor), "global_float16": vars(asc.GlobalTensor)}
    owners |= {"Matmul": {name: each for name, each in vars(asc.adv.Matmul).items() if name != "init"}}
    dtypes = ["float16", "uint8", "int32", "uint32", "uint64"]
    lines = [f"{name} = asc.{name}({given})" for name, given in made.items()]
    lines += ["kind = asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.half)"]
    lines += ["Matmul = asc.adv.Matmul(kind, kind, kind)"]
    for dtype in dtypes:
        lines += [f"local_{dtype} = asc.LocalTensor(asc.{dtype})", f"global_{dtype} = asc.GlobalTensor()"]
        lines += [f"global_{dtype}.set_global_buffer(address_{dtype})"]
    for owner, members in owners.items():
        for name, member in members.items():
            for form in getattr(member, "forms", ()):
                lines += [
                    f"{owner}.{name}({', '.join(f'{each}={argument(kind)}' for each, kind in form.kinds.items())})"
                ]
    assert len(lines) > 250
    parameters = ", ".join(f"address_{dtype}" for dtype in dtypes)
    source = f"import asc\n@asc.jit\ndef kernel({parameters}, n):\n    if n:\n"
    kernel = python(source + "".join(f"        {line}\n" for line in lines))["kernel"]
    assert kernel[1](*(np.zeros(8, dtype) for dtype in dtypes), 0).ok


MATMUL = """
import asc
import asc.lib.host as host

@asc.jit(matmul_cube_only=CUBE_ONLY)
def product(a, b, c, tiling: asc.adv.TCubeTiling, workspace):
    pipe = asc.TPipe()
    half = asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, a.dtype)
    config = asc.adv.get_mdl_config(intrinsics_limit=None)
    matmul = asc.adv.Matmul(half, half, asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, c.dtype), None, config)
    asc.adv.register_matmul(pipe, workspace, matmul, tiling)
    first = asc.get_block_idx() * tiling.single_core_m
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a + first * tiling.k_a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c + first * tiling.n)
    matmul.set_tensor_a(a_gm)
    matmul.set_tensor_b(b_gm)
    with matmul.iterate() as count:
        asc.printf("tile %d\\\\n", count)
        matmul.get_tensor_c(c_gm)
    matmul.end()

def tiling_for(m, n, k):
    tiler = host.MultiCoreMatmulTiling(host.get_ascendc_platform())
    tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
    tiler.set_c_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT)
    tiler.set_dim(2)
    tiler.set_shape(m, n, k)
    tiler.set_org_shape(m, n, k)
    tiler.set_single_shape(m // 2, n, k)
    tiler.set_fix_split(32, 32)
    tiling = asc.adv.TCubeTiling()
    assert tiler.get_tiling(tiling) == 0 and tiler.get_core_num() == (2, 2, 1)
    return tiling
"""


@pytest.mark.parametrize("cube_only", [False, True])
def test_matmul_with_host_tiling(python, cube_only):
    names, rng = python(MATMUL, CUBE_ONLY=cube_only), np.random.default_rng(0)
    a, b = (rng.integers(-4, 5, shape).astype(np.float16) for shape in ((128, 48), (48, 96)))
    c, workspace = ascend_sim.empty((128, 96)), np.zeros(16 << 20, np.uint8)
    run = names["product"][2 if cube_only else 1](a, b, c, names["tiling_for"](128, 96, 48), workspace)
    np.testing.assert_array_equal(c, a.astype(np.float32) @ b.astype(np.float32))
    assert sorted(map(int, re.findall(r"tile (\d+)", run.output))) == sorted([*range(6)] * 2)


def test_matmul_configurations(python):
    kernel = python("""
        import asc
        from asc.language.adv import BatchMode
        @asc.jit
        def kernel():
            mode = BatchMode.BATCH_LARGE_THAN_L1
            c = asc.adv.get_special_basic_config(16, 32, 48, 64, 80, 96, 2, 3, True, None, mode)
            asc.printf("%d %d %d ", c.basic_m, c.basic_n, c.basic_k)
            asc.printf("%d %d %d ", c.single_core_m, c.single_core_n, c.single_core_k)
            asc.printf("%d %d %d %d %d ", c.step_m, c.step_n, c.intrinsics_check, c.is_n_batch, c.batch_mode)
            asc.printf("%d %d %d;", c.do_special_basic_block, c.do_basic_block, c.do_norm)
            shape, more = asc.adv.MatmulShapeParams(128, 128, 128, 64, 64, 32), asc.adv.MatmulFuncParams(False, True)
            c = asc.adv.get_mm_config(shape, asc.adv.MatmulBatchParams(True), more, asc.adv.MatmulConfigMode.CONFIG_MDL)
            asc.printf("%d %d %d %d;", c.basic_k, c.is_n_batch, c.en_vec_nd2nz, c.do_multi_data_load)
            asc.printf("%d ", asc.adv.get_basic_config(16, 32, 48).basic_n)
            asc.printf("%d ", asc.adv.get_normal_config().iterate_order)
            asc.printf("%d ", asc.adv.get_special_mdl_config(do_mte2_pre_load=2).do_mte2_preload)
            asc.printf("%d ", asc.adv.get_ib_share_norm_config(is_double_cache=True).enable_double_cache)
            asc.printf("%d", asc.adv.MatmulConfig(step_n=5).step_n)
            half = asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.half)
            asc.adv.get_matmul_api_tiling(c, 524288, half, half, half)
    """)["kernel"]
    assert kernel[1]().output.endswith("16 32 48 64 80 96 2 3 1 0 2 1 0 0;32 1 1 1;32 0 2 1 5")


def test_a_script_with_torch_tensors_under_run(tmp_path):
    pytest.importorskip("torch")
    main = """
import torch, torch_npu
import asc.runtime.config as config, asc.lib.runtime as rt
config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
for device in ("cpu", "npu"):
    x = torch.arange(256.0).to(device)
    y = torch.zeros_like(x)
    scale[2, rt.current_stream()](x, y, 2.0, 1, 128)
    print(device, torch.equal(y.cpu(), 2 * x.cpu()))
scale[2](x, y, 2.0, 1, 128, False)
"""
    (tmp_path / "s.py").write_text(SCALE + main, "utf-8")
    command = [sys.executable, "-m", "ascend_sim.cli", "run", "s.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "cpu True\nnpu True\n")
    assert "--> s.py:20" in done.stderr
    assert "queue.enque" in done.stderr


def test_the_name_is_not_taken_without_the_stand_ins():
    code = "import ascend_sim.dsl.pyasc, importlib.util as u; print(u.find_spec('asc'))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "None\n"
