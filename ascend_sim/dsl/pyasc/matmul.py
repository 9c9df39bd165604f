"""`asc.adv.Matmul`, and its configurations. The C++ getters compute those, so their rules are written once."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

from ascend_sim.dsl import flow
from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError, gap, unknown
from ascend_sim.dsl.pyasc.enums import ENUMS, header, snake
from ascend_sim.dsl.pyasc.forms import Form, Needs, api, as_dtype, kind_of_argument, methods, spelt
from ascend_sim.dsl.pyasc.tensors import Declared
from ascend_sim.dsl.pyasc.tiling import FIELDS
from ascend_sim.dsl.values import BOOL, INT32, DType, Scalar, Value, described

_CONFIG = header("high_level/matmul_config.h")
_IRREGULAR = {"enVecND2NZ": "en_vec_nd2nz", "isA2B2Shared": "is_a2b2_shared"}


def _fields(struct: str) -> dict[str, tuple[str, str]]:
    """The C++ name and type of each field, by its Python name."""
    body = re.split(r"constexpr|ASCEND_SIM", _CONFIG.partition(f"struct {struct} {{")[2])[0]
    declarations = [declaration.split(None, 1) for declaration in body.split(";")[:-1]]
    names = ((item.split()[0], kind) for kind, items in declarations for item in items.split(","))
    return {_IRREGULAR.get(name) or snake(name): (name, kind) for name, kind in names}


def _constant(cpp_type: str, value: Any, name: str) -> str:
    if cpp_type in ENUMS and value is not None:
        return spelt(cpp_type, value, f"`{name}`", {})
    return f"{cpp_type}({spelt('const', value, f'`{name}`', {})})"


@kind_of_argument
class TilingArgument(Value):
    """A `TCubeTiling`, as the kernel sees it."""

    noun = "a `TCubeTiling`"

    def __getattr__(self, name: str) -> Scalar:
        if name not in FIELDS:
            raise unknown(self.noun, name, FIELDS)
        return Scalar(current().declare("int32_t", f"{self._text}.{FIELDS[name]}", wish=name), INT32)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            vars(self)[name] = value
        elif name not in FIELDS:
            raise unknown(self.noun, name, FIELDS)
        else:
            current().emit(f"{self._text}.{FIELDS[name]} = {spelt('int', value, f'`{name}`', {})};")


class Settings(Value):
    """A constant in C++, which a template can take."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        cpp_type = type(self).__name__
        fields = _fields(cpp_type)
        if len(arguments) > len(fields):
            raise MistakeError(f"`{cpp_type}` has only {len(fields)} fields")
        assignments = ""
        for name, value in (dict(zip(fields, arguments, strict=False)) | keywords).items():
            if name not in fields:
                raise unknown(f"`{cpp_type}`", name, fields)
            if value is not None:
                assignments += f"made.{fields[name][0]} = {_constant(fields[name][1], value, name)}; "
        self._define(f"[] {{ {cpp_type} made{{}}; {assignments}return made; }}()")

    def _define(self, initial: str) -> Any:
        self._text = current().constant(type(self).__name__, initial, current().wanted_name or "config")
        return self

    @property
    def noun(self) -> str:  # type: ignore[override]
        return f"a `{type(self).__name__}`"

    def __getattr__(self, name: str) -> Scalar:
        if name not in (fields := _fields(type(self).__name__)):
            raise unknown(self.noun, name, fields)
        dtype = BOOL if fields[name][1] == "bool" else INT32
        return Scalar(f"{dtype.cpp}({self._text}.{fields[name][0]})", dtype)


ADVANCED: dict[str, Any] = {
    name: kind_of_argument(type(name, (Settings,), {}))
    for name in ("MatmulConfig", *(f"Matmul{part}Params" for part in ("Shape", "Quant", "Batch", "Func")))
}


@kind_of_argument
class MatmulApiStaticTiling(Settings):
    pass


def _made(cls: Any, initial: str) -> Any:
    return cls.__new__(cls)._define(initial)


def _getter(name: str, cpp_name: str, parameters: str) -> None:
    form = Form.parse(parameters, cpp_name)

    def get(*arguments: Any, **keywords: Any) -> Any:
        given = form.signature.bind(*arguments, **keywords).arguments
        texts = []
        for each, parameter in form.signature.parameters.items():
            value = given.get(each)
            value = parameter.default if value is None and parameter.default is not inspect.Parameter.empty else value
            texts.append(spelt(form.kinds[each].replace("int", "const"), value, f"`{each}`", {}))
        return _made(ADVANCED["MatmulConfig"], f"{cpp_name}({', '.join(texts)})")

    get.__name__, get.__doc__ = name, f"{name}{form.signature}"
    ADVANCED[name] = get


_LOOPS = "intrinsics_limit=False batch_loop=False"
_BATCH = "bmm_mode:BatchMode=BATCH_LESS_THAN_L1"
_QUANT = "is_vec_nd2_nz=False is_per_tensor=False has_anti_quant_offset=False"
_getter("get_basic_config", "GetBasicConfig", f"basic_m basic_n basic_k {_LOOPS} {_BATCH}")
_getter(
    "get_special_basic_config",
    "GetSpecialBasicConfig",
    f"basic_m basic_n basic_k single_core_m single_core_n single_core_k step_m step_n {_LOOPS} {_BATCH}",
)
_getter(
    "get_normal_config",
    "GetNormalConfig",
    f"{_LOOPS} is_vec_nd2_nz=False {_BATCH} is_msg_reuse=True iterate_order:IterateOrder=ORDER_M"
    " schedule_type:ScheduleType=INNER_PRODUCT en_unit_flag=True",
)
_getter(
    "get_mdl_config",
    "GetMDLConfig",
    f"{_LOOPS} do_mte2_preload=0 {_QUANT} en_unit_flag=False is_msg_reuse=True enable_ub_reuse=True"
    " enable_l1_cache_ub=False enable_mix_dual_master=False enable_kdim_reorder_load=False",
)
_getter("get_special_mdl_config", "GetSpecialMDLConfig", f"{_LOOPS} do_mte2_pre_load=0 {_QUANT}")
_getter(
    "get_ib_share_norm_config",
    "GetIBShareNormConfig",
    f"{_LOOPS} is_vec_nd2_nz=False {_BATCH} is_double_cache=False en_unit_flag=True",
)


def get_mm_config(*parts: Any) -> Any:
    """A `MatmulConfigMode` and any of the four kinds of parameters, in any order."""
    modes = [part for part in parts if isinstance(part, ENUMS["MatmulConfigMode"])]
    if len(modes) != 1:
        raise MistakeError("`get_mm_config` takes one `MatmulConfigMode`")
    kinds = "|".join(name for name in ADVANCED if name.endswith("Params"))
    listed = ", ".join(spelt(kinds, part, "each other argument", {}) for part in parts if part is not modes[0])
    return _made(ADVANCED["MatmulConfig"], f"GetMMConfig<{modes[0].value}>({listed})")


@dataclass(frozen=True)
class MatmulType:
    position: Any
    format: Any
    dtype: Any
    is_trans: bool = False
    layout: Any = ENUMS["LayoutMode"].NONE

    def __post_init__(self) -> None:
        self._spelt()

    def _spelt(self) -> str:
        kinds = ("TPosition", "CubeFormat", "dtype.T", "const", "LayoutMode")
        parts = (
            spelt(kind, value, f"`{name}`", {}) for kind, (name, value) in zip(kinds, vars(self).items(), strict=True)
        )
        return f"MatmulType<{', '.join(parts)}>"


def _types(*given: Any) -> str:
    for each in given:
        if not isinstance(each, MatmulType):
            raise MistakeError(f"each matrix is described by an `asc.adv.MatmulType`, not {described(each)}")
    return ", ".join(each._spelt() for each in given)


def get_matmul_api_tiling(
    mm_cfg: Any, l1_size: int, a_type: Any, b_type: Any, c_type: Any, bias_type: Any = None
) -> Any:
    arguments = f"{spelt('MatmulConfig', mm_cfg, '`mm_cfg`', {})}, {spelt('const', l1_size, '`l1_size`', {})}"
    types = _types(a_type, b_type, c_type, bias_type or c_type)
    return _made(MatmulApiStaticTiling, f"GetMatmulApiTiling<{types}>({arguments})")


_BATCHES = "batch_a batch_b en_sequential_write"
_STRIDES = "matrix_stride_a=0 matrix_stride_b=0 matrix_stride_c=0"


@methods(
    init=("tiling:TilingArgument", "Init(&{tiling})"),
    end=("", "End"),
    set_tensor_a=("tensor:tensor.A transpose=False", "SetTensorA"),
    set_tensor_b=("tensor:tensor.B transpose=False", "SetTensorB"),
    set_bias=("tensor:tensor.Bias", "SetBias"),
    disable_bias=("", "DisableBias"),
    set_tail=("tail_m=-1 tail_n=-1 tail_k=-1", "SetTail"),
    set_single_shape=("single_m single_n single_k", "SetSingleShape"),
    set_org_shape=("org_m org_n org_ka org_kb=None org_kc=None", "SetOrgShape"),
    set_hf32=("enable_hf32=False trans_mode=0", "SetHF32"),
    set_quant_scalar=("quant_scalar", "SetQuantScalar"),
    set_quant_vector=("quant_vector:global.uint64", "SetQuantVector"),
    set_workspace=[("addr:global.T", "SetWorkspace"), ("addr:address.T size", "SetWorkspace")],
    get_tensor_c=[
        ("tensor:tensor.C en_atomic=0 en_sequential_write=False sync=True", "GetTensorC<{sync}>"),
        ("en_atomic=0 en_sequential_write=False sync=True", "GetTensorC<{sync}> -> global.C"),
    ],
    iterate_all=(
        "tensor:tensor.C en_atomic=0 sync=True en_sequential_write=False wait_iterate_all=False",
        "IterateAll<{sync}>",
    ),
    wait_iterate_all=("", "WaitIterateAll"),
    iterate_batch=(f"tensor:tensor.C {_BATCHES} {_STRIDES} sync=True", "IterateBatch<{sync}>"),
    iterate_n_batch=(
        f"batch_loop {_BATCHES} {_STRIDES} sync=True wait_iterate_batch:const=False",
        "IterateNBatch<{sync}, {wait_iterate_batch}>",
    ),
    wait_iterate_batch=("", "WaitIterateBatch"),
    get_batch_tensor_c=[
        (f"{_BATCHES}=False sync=True", "GetBatchTensorC<{sync}> -> global.C"),
        (f"tensor:local.C {_BATCHES}=False sync=True", "GetBatchTensorC<{sync}>"),
    ],
    _advance=("en_partial_sum=False sync=True", "Iterate<{sync}> -> bool"),
)
class Matmul(Declared):
    def __init__(
        self, a: Any, b: Any, c: Any, bias: Any = None, matmul_config: Any = None, matmul_policy: Any = 0
    ) -> None:
        if matmul_policy:
            raise gap("`matmul_policy`")
        types = _types(a, b, c, bias or c)
        if matmul_config is not None:
            types += f", {spelt('MatmulConfig|MatmulApiStaticTiling', matmul_config, '`matmul_config`', {})}"
        self._matrices = {"A": a, "B": b, "C": c, "Bias": bias or c}
        self._text = current().declare(f"Matmul<{types}>", wish=current().wanted_name.replace("matmul", "mm"))
        current().state(Needs).add("matmul")

    def _dtypes(self) -> dict[str, tuple[DType, str]]:
        matrices = self._matrices.items()
        return {name: (as_dtype(each.dtype, ""), f"this `Matmul`'s {name}") for name, each in matrices}

    def iterate(self, en_partial_sum: Any = False, sync: bool = True) -> flow.Loop:
        """`with mm.iterate() as count:` runs its block once for each tile of C."""
        return flow.Loop(lambda: self._advance(en_partial_sum, sync))  # type: ignore[attr-defined]


_REGISTER = "pipe:TPipe workspace:address.T matmul:Matmul"
ADVANCED |= {
    **{
        each.__name__: each
        for each in (Matmul, MatmulType, MatmulApiStaticTiling, get_mm_config, get_matmul_api_tiling)
    },
    "register_matmul": api(
        "register_matmul",
        (f"{_REGISTER} tiling:TilingArgument", "REGIST_MATMUL_OBJ(&{pipe}, {workspace}, {matmul}, &{tiling})"),
        (_REGISTER, "REGIST_MATMUL_OBJ(&{pipe}, {workspace}, {matmul})"),
    ),
}
