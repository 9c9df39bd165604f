"""pyasc's functions. `forms.py` says how to read the table."""

import json
from collections.abc import Callable
from typing import Any

from ascend_sim.dsl import values
from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.pyasc.forms import api, spelt

BASIC: dict[str, Callable[..., Any]] = {}
ADVANCED: dict[str, Callable[..., Any]] = {}


def _camel(name: str) -> str:
    return name.removeprefix("bitwise_").title().replace("_", "")


def basic(name: str, *forms: tuple[str, str] | str, unit: str = "") -> None:
    """A form that is only its parameters calls the C++ function of the same name."""
    BASIC[name] = api(name, *((form, _camel(name)) if isinstance(form, str) else form for form in forms), unit=unit)


def vector(names: str, operands: str, strides: str, dtypes: str = "{T}") -> None:
    """With a count, or with a mask and repeats."""
    repeated = f"{operands} mask repeat_times repeat_params:{strides}RepeatParams is_set_mask=True"
    for name in names.split():
        basic(name, f"{operands} count", (repeated, f"{_camel(name)}<{dtypes}, {{is_set_mask}}>"), unit="AIV")


vector("abs relu exp ln sqrt rsqrt reciprocal bitwise_not", "dst src", "Unary")
vector("add sub mul div max min bitwise_and bitwise_or", "dst src0 src1", "Binary")
vector("add_relu sub_relu fused_mul_add fused_mul_add_relu", "dst src0 src1", "Binary")
vector("adds muls maxs mins leaky_relu shift_left shift_right", "dst src scalar", "Unary")
vector(
    "mul_add_dst add_relu_cast sub_relu_cast mul_cast add_deq_relu",
    "dst src0:local.U src1:local.U",
    "Binary",
    "{T}, {U}",
)
vector("axpy", "dst src:local.U scalar:scalar.U", "Unary", "{T}, {U}")
vector("cast", "dst src:local.U round_mode:RoundMode", "Unary", "{T}, {U}")
vector("compare", "dst:local.U src0 src1 cmp_mode:CMPMODE", "Binary", "{T}, {U}")
vector("compare_scalar", "dst:local.U src0 src1_scalar:scalar.T cmp_mode:CMPMODE", "Unary", "{T}, {U}")

_STRIDES = "dst_rep_stride src_blk_stride src_rep_stride"
_SCRATCH = "dst src shared_tmp_buffer:local.T"
for _kind in ("max", "min", "sum"):
    _index = "" if _kind == "sum" else " cal_index=False"
    _order = "" if _kind == "sum" else " order:ReduceOrder=ORDER_VALUE_INDEX"
    _repeated = f"{_SCRATCH} mask repeat_time src_rep_stride{_index}"
    basic(f"reduce_{_kind}", f"{_SCRATCH} count{_index}", _repeated, unit="AIV")
    basic(f"block_reduce_{_kind}", f"dst src repeat mask {_STRIDES}", unit="AIV")
    _whole = f"dst src mask repeat_time {_STRIDES}{_order} is_set_mask=True"
    basic(f"whole_reduce_{_kind}", (_whole, f"WholeReduce{_kind.title()}<{{T}}, {{is_set_mask}}>"), unit="AIV")

_SELECT = "dst sel_mask:local.U src0 src1:{} sel_mode:SelMode {}"
_EXTENTS = ("count", "mask repeat_times repeat_params:BinaryRepeatParams")
for _name, *_forms in (
    ("pair_reduce_sum", f"dst src repeat_time mask {_STRIDES}"),
    ("select", *(_SELECT.format(kind, extent) for kind in ("local.T", "scalar.T") for extent in _EXTENTS)),
    ("duplicate", "dst scalar count", "dst scalar mask repeat_times dst_block_stride dst_repeat_stride"),
    ("brcb", "dst src0 repeat_times repeat_params:BrcbRepeatParams"),
    ("copy", "dst src mask repeat_time repeat_params:CopyRepeatParams"),
    (
        "gather",
        "dst src src_offset:local.uint32 src_base count",
        "dst src src_offset:local.uint32 src_base mask repeat_times dst_rep_stride",
    ),
    ("gatherb", "dst src0 offset:local.uint32 repeat_times repeat_params:GatherRepeatParams"),
    ("transpose", "dst src", "dst src shared_tmp_buffer:local.uint8 params:TransposeParamsExt"),
    ("sort32", "dst src0 src1:local.uint32 repeat_time"),
    ("get_cmp_mask", "dst"),
    ("set_cmp_mask", "src"),
    ("set_deq_scale", "scale:scalar.float16", "scale:scalar.float32 offset sign_mode"),
    ("set_mask_count", ""),
    ("set_mask_norm", ""),
    ("reset_mask", ""),
):
    basic(_name, *_forms, unit="AIV")
basic(
    "set_vector_mask",
    ("length dtype mode:MaskMode", "SetVectorMask<{dtype}, {mode}>"),
    ("mask_high mask_low dtype mode:MaskMode", "SetVectorMask<{dtype}, {mode}>"),
)

_IN, _OUT, _ACROSS = "dst src:global.T", "dst:global.T src", "dst src"
basic(
    "data_copy",
    *(f"{ends} {how}" for how in ("count", "repeat_params:DataCopyParams") for ends in (_IN, _OUT, _ACROSS)),
    *(f"{ends} intri_params:Nd2NzParams" for ends in (_IN, _ACROSS)),
    f"{_OUT} intri_params:Nz2NdParamsFull",
)
basic(
    "data_copy_pad",
    f"{_IN} data_copy_params:DataCopyExtParams pad_params:DataCopyPadExtParams.T",
    f"{_IN} data_copy_params:DataCopyParams pad_params:DataCopyPadParams",
    f"{_OUT} data_copy_params:DataCopyExtParams|DataCopyParams",
    f"{_ACROSS} data_copy_params:DataCopyExtParams|DataCopyParams nd2nz_params:Nd2NzParams",
)
for _name in ("set_atomic_add", "set_atomic_max", "set_atomic_min", "set_atomic_type"):
    basic(_name, ("dtype", f"{_camel(_name)}<{{dtype}}>"))

_MMAD = "dst fm:local.U filter:local.V"
basic("load_data", "dst src:tensor.T params:LoadData2DParams", unit="AIC")
basic("load_data_with_transpose", "dst src params:LoadData2dTransposeParams", unit="AIC")
basic("init_const_value", "dst init_const_value_params:InitConstValueParams.T", unit="AIC")
basic("mmad", f"{_MMAD} params:MmadParams", f"{_MMAD} bias:local.W params:MmadParams", unit="AIC")
basic(
    "fixpipe",
    *(
        (
            f"dst:global.T src:local.U {table} params:FixpipeParamsV220 config:FixpipeConfig=cfg_row_major",
            "Fixpipe<{T}, {U}, {config}>",
        )
        for table in ("", "cbuf_workspace:local.uint64")
    ),
    unit="AIC",
)

_WORKSPACES = "gm_workspace:global.int32 ub_workspace:local.int32"
for _name, _parameters, _template in (
    ("get_block_idx", "", "GetBlockIdx -> int32"),
    ("get_block_num", "", "GetBlockNum -> int32"),
    ("get_sub_block_idx", "", "GetSubBlockIdx -> int32"),
    ("get_task_ratio", "", "GetTaskRatio -> int32"),
    ("get_system_cycle", "", "GetSystemCycle -> int64"),
    ("get_sys_workspace", "", "GetSysWorkSpacePtr -> address.uint8"),
    ("ascend_is_aic", "", "bool(ASCEND_IS_AIC) -> bool"),
    ("ascend_is_aiv", "", "bool(ASCEND_IS_AIV) -> bool"),
    ("init_soc_state", "", "InitSocState"),
    ("set_atomic_none", "", "SetAtomicNone"),
    ("trap", "", "Trap"),
    ("set_flag", "event event_id=0", "SetFlag<{event}>"),
    ("wait_flag", "event event_id=0", "WaitFlag<{event}>"),
    ("pipe_barrier", "pipe:PipeID", "PipeBarrier<{pipe}>"),
    ("data_sync_barrier", "arg0:MemDsbT", "DataSyncBarrier<{arg0}>"),
    ("cross_core_set_flag", "flag_id mode_id:const pipe:PipeID", "CrossCoreSetFlag<{mode_id}, {pipe}>"),
    ("cross_core_wait_flag", "flag_id mode_id:const pipe:PipeID", "CrossCoreWaitFlag<{mode_id}, {pipe}>"),
    ("ib_set", f"{_WORKSPACES} block_idx event_id is_aiv_only=True", "IBSet<{is_aiv_only}>"),
    ("ib_wait", f"{_WORKSPACES} block_idx event_id is_aiv_only=True", "IBWait<{is_aiv_only}>"),
    ("set_hf32_mode", "hf32_mode:scalar.bool", "SetHF32Mode"),
    ("set_hf32_trans_mode", "trans_mode:scalar.bool", "SetHF32TransMode"),
    ("set_fix_pipe_pre_quant_flag", "config", "SetFixpipePreQuantFlag"),
    ("scalar_cast", "value_in:scalar.float32 dtype round_mode:RoundMode", "Cast<float, {dtype}, {round_mode}> -> T"),
    ("dump_tensor", "tensor:tensor.T desc dump_size shape_info:ShapeInfo=None", "DumpTensor"),
    ("dump_acc_chk_point", "tensor:tensor.T index count_off dump_size", "DumpAccChkPoint"),
):
    basic(_name, (_parameters, _template))
basic(
    "sync_all",
    ("is_aiv_only=True", "SyncAll<{is_aiv_only}>"),
    (f"{_WORKSPACES} used_cores=0 is_aiv_only=True", "SyncAll<{is_aiv_only}>"),
)
basic(
    "data_cache_clean_and_invalid",
    ("entire_type:CacheLine dcci_dst:DcciDst dst:global.T", "DataCacheCleanAndInvalid<{T}, {entire_type}, {dcci_dst}>"),
    ("entire_type:CacheLine dst:global.T", "DataCacheCleanAndInvalid<{T}, {entire_type}>"),
)


def printf(desc: str, *params: Any) -> None:
    if not isinstance(desc, str):
        raise MistakeError(f"`printf` starts with a format, not {values.described(desc)}")
    texts = [
        json.dumps(each, ensure_ascii=False)
        if isinstance(each, str)
        else spelt(f"scalar.{values.type_of(each) if values.is_number(each) else 'int32'}", each, "what is printed", {})
        for each in (desc, *params)
    ]
    current().emit(f"printf({', '.join(texts)});")


BASIC["printf"] = printf


def advanced(names: str, operands: str, count: str = "count=None", dtypes: str = "{T}") -> None:
    """In C++ the temporary buffer comes before the count."""
    for name in names.split():
        parameters = f"{operands} {count} temp_buffer:local.uint8=None is_reuse_source=False"
        template = f"{_camel(name)}<{dtypes}, {{is_reuse_source}}>"
        ADVANCED[name] = api(name, (parameters, template), unit="AIV", last="count")


advanced("acos acosh asin asinh atan atanh cos cosh erf erfc frac sign sin sinh tan tanh trunc", "dst src")
advanced("ceil floor round digamma lgamma", "dst src", "count")
advanced("power xor", "dst src0 src1")
advanced("exp", "dst src", "count taylor_expand_level:const", "{T}, {taylor_expand_level}")
ADVANCED["log"] = api("log", ("dst src count=None", "Log"), unit="AIV")
