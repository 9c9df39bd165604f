"""The names of `cannbotdsl`, where its documentation imports them from."""

from typing import Any

from ascend_sim.dsl import values
from ascend_sim.dsl.cannbot import compiled, copies, entries, regions, registers, specs, storage, system, tensors
from ascend_sim.dsl.modules import by_name, publish

MISSING = """
    aicpu simt dim3 profiler DelayLineGroup channel_rewind make_layout make_tensor Layout idx2crd crd2idx size
    TensorListSpec StructSpec CopyBlockMapping is_aic is_aiv get_core_id get_ctrl set_ctrl get_status enable_fp8
    enable_hf32 enable_hif8 set_fp32_mode set_hf32_round_mode set_mmad_direction load_bypass vec_store_bypass
    cube_store_bypass dci dcci_single dcci_entire_out dcci_entire_atomic vec_sync_all vec_sync_block_arrive
    vec_sync_block_wait cube_sync_block_arrive cube_sync_block_wait vec_sync_intra_arrive vec_sync_intra_wait
    cube_sync_intra_arrive cube_sync_intra_wait vec_sync_notify vec_sync_wait cube_sync_notify cube_sync_wait
    data_barrier fill_l1 RingBuffer atomic_add atomic_and atomic_cas atomic_dec atomic_exch atomic_inc atomic_max
    atomic_min atomic_or atomic_sub atomic_xor clz ffs ffz popc hifloat8 float8_e8m0 int4x2 fp4x2_e1m2 fp4x2_e2m1
    vload_deinterleave vload_downsample vload_strided vload_unalign vload_unalign_init vmask_load vmask_store
    vstore_interleave vstore_strided vstore_unalign vstore_unalign_post vaddc vaddco vsubc vsubbo vmull vcast_exp_sub
    vrint vround vreinterpret_lanes vmask vmerge vpack vunpack vcompress vsqueeze vscatter vgather_reg vgather_datablock
    vhistogram_accumulate vhistogram_frequency vload_upsample
""".split()  # noqa: SIM905


def clear_compile_cache(**_: Any) -> None:
    """Every launch is compiled from the Python as it is then, so nothing can be stale."""


def install() -> None:
    views = by_name(tensors.Tensor, tensors.MemLoc, tensors.tile_slice, tensors.permute, tensors.make_tiler)
    buffers = by_name(storage.Buffer, storage.make_buffer, storage.UB)
    channels = by_name(storage.Channel, storage.ChannelKind, storage.make_channel)
    moves = by_name(copies.mem_copy, copies.make_copy_engine, copies.CopyEngine)
    cores = by_name(*system.QUERIES, system.get_vf_len)
    waits = by_name(*system.BARRIERS, system.global_sync_all, system.PIPE)
    conditions = {"const_expr": system.const_expr, "target_version": system.const_expr}
    language: dict[str, Any] = {"host": entries.HostFunction, "jit": entries.JitFunction}
    language |= by_name(entries.kernel, regions.vf)
    top = {
        **(views | buffers | channels | moves | cores | waits | conditions | language),
        **by_name(copies.matmul, tensors.ceil_div, system.range, system.range_constexpr, system.cast),
        **by_name(system.print, system.dump_tensor, system.dump_reg, registers.RoundingMode),
        **by_name(system.get_platform_info, system.get_mem_size, system.PlatformInfo, entries.ProfileSpec),
        **by_name(specs.TensorSpec, specs.Dim, specs.Constexpr, specs.datastruct, values.DType),
        **by_name(compiled.compile, compiled.ProviderCallable, clear_compile_cache),
    }
    layout: dict[str, dict[str, Any]] = {
        "": top | {"__version__": "0.7.0"},
        ".dtypes": dict(values.DTYPES),
        ".reg": registers.FUNCTIONS,
        ".tensor": views,
        ".buffer": buffers,
        ".channel": channels,
        ".lang": language,
        **{f".lang.{name}": {name: each} for name, each in language.items()},
        ".lang.constexpr": conditions | by_name(system.range_constexpr),
        ".ops": {},
        ".ops.reg": registers.FUNCTIONS,
        ".ops.memcpy": moves,
        ".ops.matmul": by_name(copies.matmul),
        ".ops.arch": cores,
        ".ops.sync": waits,
    }
    publish({f"cannbotdsl{path}": names for path, names in layout.items()}, MISSING)
