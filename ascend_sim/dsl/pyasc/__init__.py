"""pyasc: Ascend C with Python's syntax, for dav-2201. The stand-in `asc` calls `install`."""

from typing import Any

from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.dsl import values
from ascend_sim.dsl.modules import by_name, publish
from ascend_sim.dsl.pyasc import jit, matmul, operations, tensors, tiling
from ascend_sim.dsl.pyasc.enums import ENUMS
from ascend_sim.dsl.pyasc.parameters import STRUCTS
from ascend_sim.dsl.pyasc.rules import ConstExpr

MISSING = """
    ListTensorDesc TensorDesc MrgSort4Info MrgSortSrcList GatherMaskParams GatherMaskMode DataCopyEnhancedParams
    DataCopyCO12DstParams SliceInfo LoadData2DParamsV2 LoadData2dTransposeParamsV2 LoadData3DParamsV1 LoadData3DParamsV2
    LoadData3DParamsV2Pro LoadDataRepeatParam TransDataTo5HDParams VdeqInfo SoftMaxShapeInfo SoftmaxTiling
    bilinear_interpolation cast_deq check_local_memory_ia concat count_bits_cnt_same_as_sign_bit data_cache_preload
    extract gather_mask get_hccl_context get_icache_preload_status get_mrg_sort_result get_program_counter
    get_shape_size get_sort_len get_sort_offset get_store_atomic_config icache_preload load_data_with_sparse
    load_image_to_local metrics_prof_start metrics_prof_stop mmad_with_sparse mrg_sort mrg_sort4 notify_next_block
    print_time_stamp proposal_concat proposal_extract repeat_reduce_sum rp_sort16 scalar_count_leading_zero
    scalar_get_count_of_value scalar_get_sff_value scatter set_aipp_functions set_hccl_context set_load_data_boundary
    set_load_data_padding_value set_load_data_repeat set_mm_layout_transform set_pad_value set_store_atomic_config
    softmax sort trans_data_to_5hd wait_pre_block axpy
""".split()  # noqa: SIM905


def get_property(name: int) -> int:
    """`asc.property(asc.DEFAULT_C0_SIZE)`: here a property is its own value."""
    return values.constant(name, "a property")


def get_data_block_size_in_bytes() -> int:
    return BLOCK_BYTES


def install() -> None:
    dtypes = {name: dtype for name, dtype in values.DTYPES.items() if not name.startswith("float8")}
    core = {
        **dtypes,
        "half": dtypes["float16"],
        "float": dtypes["float32"],
        "int_": dtypes["int32"],
        "DataType": values.DType,
        **ENUMS,
        **STRUCTS,
        **by_name(tensors.GlobalAddress, tensors.GlobalTensor, tensors.LocalTensor, tensors.LocalMemAllocator),
        **by_name(tensors.ShapeInfo, tensors.array, ConstExpr),
        "property": get_property,
        "DEFAULT_C0_SIZE": BLOCK_BYTES,
    }
    framework = by_name(
        tensors.TPipe, tensors.TQue, tensors.TQueBind, tensors.TBuf, tensors.TBufPool, tensors.get_tpipe_ptr
    )
    basic = operations.BASIC | by_name(get_data_block_size_in_bytes)
    modes = {name: ENUMS[name] for name in ("BatchMode", "IterateOrder", "MatmulConfigMode", "ScheduleType")}
    advanced = operations.ADVANCED | matmul.ADVANCED | modes | by_name(tiling.TCubeTiling)
    layout: dict[str, dict[str, Any]] = {
        "asc": core | framework | basic | by_name(jit.jit),
        "asc.adv": advanced,
        "asc.language": core | framework | basic,
        "asc.language.core": core,
        "asc.language.fwk": framework,
        "asc.language.basic": basic,
        "asc.language.adv": advanced,
        "asc.runtime": {},
        "asc.runtime.config": by_name(jit.Backend, jit.Platform, jit.KernelType, jit.set_platform),
        "asc.lib": {},
        "asc.lib.runtime": by_name(jit.current_stream),
        "asc.lib.host": tiling.HOST,
    }
    publish(layout, MISSING)
