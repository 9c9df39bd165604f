"""The vendor's header names. The prelude has declared everything already, so each of these is empty."""

from pathlib import Path

from ascend_sim.toolchain.cache import built, digest
from ascend_sim.toolchain.tokens import Tokens

DEVICE_HEADERS = """
    kernel_operator.h
    basic_api/kernel_basic_intf.h
    basic_api/kernel_operator_block_sync_intf.h
    basic_api/kernel_operator_common_intf.h
    basic_api/kernel_operator_data_copy_intf.h
    basic_api/kernel_operator_dump_tensor_intf.h
    basic_api/kernel_operator_fixpipe_intf.h
    basic_api/kernel_operator_mm_intf.h
    basic_api/kernel_operator_sys_var_intf.h
    basic_api/kernel_tensor.h
    kernel_operator_list_tensor_intf.h
    basic_api/kernel_operator_list_tensor_intf.h
    basic_api/kernel_tpipe.h

    kernel_tiling/kernel_tiling.h
    lib/matmul_intf.h
    lib/matmul/matmul.h
    register/tilingdata_base.h
    tiling/platform/platform_ascendc.h
    tiling/tiling_api.h

    c_api/asc_simd.h

    simt_api/asc_simt.h
    simt_api/common_functions.h
    simt_api/device_atomic_functions.h
    simt_api/device_functions.h
    simt_api/device_sync_functions.h
    simt_api/device_warp_functions.h
    simt_api/math_constants.h
    simt_api/math_functions.h
    simt_api/vector_functions.h
    simt_api/asc_fp16.h
    simt_api/asc_bf16.h
    simt_api/asc_fp8.h
    simt_api/cooperative_groups.h
    tensor_api/tensor.h

    debug/asc_printf.h
    utils/debug/asc_assert.h
    utils/debug/asc_dump.h
    utils/debug/asc_printf.h
    utils/debug/asc_time.h
""".split()  # noqa: SIM905

# These bring in what is too large, or too seldom used, for every build to have.
BEYOND_THE_PRELUDE = {
    "lib/matmul_intf.h": "high_level/matmul_globals.h",
    "lib/matmul/matmul.h": "high_level/matmul_globals.h",
    "tiling/tiling_api.h": "high_level/matmul_globals.h",
    "simt_api/asc_fp16.h": "simt/float16.h",
    "simt_api/asc_bf16.h": "simt/float16.h",
    "simt_api/asc_fp8.h": "simt/float8.h",
    "simt_api/cooperative_groups.h": "simt/groups.h",
}


def header_folder() -> Path:
    def write(folder: Path) -> None:
        for name in DEVICE_HEADERS:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f"// {name}: ascend-sim's prelude declares what this header would.\n")
        for name, ours in BEYOND_THE_PRELUDE.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f"#include <ascend_sim/{ours}>\n")

    return built(f"headers-{digest(DEVICE_HEADERS, BEYOND_THE_PRELUDE)}", write, lasting=True)


def require_includes(tokens: Tokens, *, simt: bool) -> None:
    """Code that leaves out the API's header would build here, but not for a chip."""
    folder = header_folder()
    if any(file.is_relative_to(folder) for file in tokens.system_files):
        return
    for index, word in enumerate(tokens.original):
        if word == "AscendC" or (word.startswith("asc_") and tokens.at(index + 1) == "(" and not simt):
            header = "kernel_operator.h" if word == "AscendC" else "c_api/asc_simd.h"
            header = "simt_api/asc_simt.h" if word != "AscendC" and "threadIdx" in tokens.original else header
            raise tokens.error(index, f"`{word}` has not been declared", fix=f'add `#include "{header}"` at the top')
