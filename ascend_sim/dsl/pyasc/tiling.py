"""`asc.lib.host`: Matmul's tiling on the host. As in C++, the classes only collect settings for `isa/matmul`."""

import re
import sys
from enum import Enum
from typing import Any

import numpy as np

from ascend_sim.chips import Chip, Generation
from ascend_sim.chips.catalogue import reference_chip
from ascend_sim.chips.layouts import count
from ascend_sim.dsl.mistakes import unknown
from ascend_sim.dsl.pyasc.enums import ENUMS, header, snake
from ascend_sim.isa.host import RefusedError
from ascend_sim.isa.matmul.tiling import choose

CHIP = reference_chip(Generation.C220)
_HEADER = header("high_level/matmul_tiling.h")
_IRREGULAR = {"Ka": "k_a", "Kb": "k_b", "stepKa": "step_k_a", "stepKb": "step_k_b"}
FIELDS = {
    _IRREGULAR.get(name) or re.sub(r"l0_([abc])", r"l0\1", snake(name)): name
    for name in re.findall(r"\bF\((\w+)\)", _HEADER)
}
_USUAL = {name: int(usual) for name, usual in re.findall(r"\bF\((\w+), (-?\d+)\)", _HEADER)}
_BITS = {"FLOAT": 32, "FLOAT16": 16, "BF16": 16, "BFLOAT16": 16, "INT32": 32, "INT8": 8, "UINT8": 8, "INT4": 4}
DataType = Enum("DataType", [f"DT_{name}" for name in _BITS])  # type: ignore[misc]
MatrixTraverse = Enum("MatrixTraverse", "NOSET FIRSTM FIRSTN")
MatrixMadType = Enum("MatrixMadType", "NORMAL HF32")
DequantType = Enum("DequantType", "SCALAR TENSOR")


class TCubeTiling:
    def __init__(self, **fields: int) -> None:
        for name, value in (dict.fromkeys(FIELDS, 0) | fields).items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: int) -> None:
        if name not in FIELDS:
            raise unknown("a `TCubeTiling`", name, FIELDS)
        vars(self)[name] = value

    def __repr__(self) -> str:
        return f"TCubeTiling({', '.join(f'{name}={value}' for name, value in vars(self).items() if value)})"

    def _packed(self) -> Any:
        return np.array([vars(self)[name] for name in FIELDS], np.int32)


def get_ascendc_platform() -> Chip:
    return CHIP


class MatmulApiTiling:
    """Setters return 0. Those that set nothing describe things that do not change the tiling that we choose."""

    def __init__(self, platform: Chip | None = None) -> None:
        self._chip, self._wanted = platform or get_ascendc_platform(), dict(_USUAL)
        self._chosen = dict.fromkeys(FIELDS.values(), 0)

    def _set(self, names: str, *numbers: Any) -> int:
        for name, number in zip(names.split(), numbers, strict=True):
            (self._wanted if name in self._wanted else self._chosen)[name] = int(number)
        return 0

    def set_a_type(self, pos: Any, type: Any, data_type: Any, is_trans: bool = False) -> int:
        return self._set("bits", _BITS[data_type.name.removeprefix("DT_")])

    def set_b_type(self, pos: Any, type: Any, data_type: Any, is_trans: bool = False) -> int:
        return 0

    def set_c_type(self, pos: Any, type: Any, data_type: Any) -> int:
        return self._set("resultBits toUb", _BITS[data_type.name.removeprefix("DT_")], pos.name.startswith("VEC"))

    def set_bias_type(self, pos: Any, type: Any, data_type: Any) -> int:
        return 0

    def set_dequant_type(self, dequant_type: Any) -> int:
        return 0

    def set_mad_type(self, mad_type: Any) -> int:
        return 0

    def set_double_buffer(
        self, a: bool, b: bool, c: bool, bias: bool, trans_nd2nz: bool = True, trans_nz2nd: bool = True
    ) -> int:
        return 0

    def enable_bias(self, is_bias_in: bool = False) -> int:
        return self._set("bias", is_bias_in)

    def set_traverse(self, traverse: Any) -> int:
        return self._set("order", traverse is MatrixTraverse.FIRSTN)

    def set_shape(self, m: int, n: int, k: int) -> int:
        return self._set("m n k", m, n, k)

    def set_org_shape(self, org_m_in: int, org_n_in: int, org_ka_in: int, org_kb_in: int | None = None) -> int:
        return self._set("orgM orgN orgKa orgKb", org_m_in, org_n_in, org_ka_in, org_kb_in or org_ka_in)

    def set_fix_split(self, base_m_in: int = -1, base_n_in: int = -1, base_k_in: int = -1) -> int:
        return self._set("baseM baseN baseK", base_m_in, base_n_in, base_k_in)

    def set_split_range(
        self, max_base_m: int = -1, max_base_n: int = -1, max_base_k: int = -1,
        min_base_m: int = -1, min_base_n: int = -1, min_base_k: int = -1,
    ) -> int:  # fmt: skip
        self._set("maxBaseM maxBaseN maxBaseK", max_base_m, max_base_n, max_base_k)
        return self._set("minBaseM minBaseN minBaseK", min_base_m, min_base_n, min_base_k)

    def set_buffer_space(self, l1_size: int = -1, l0_c_size: int = -1, ub_size: int = -1, bt_size: int = -1) -> int:
        return self._set("l1 l0c ub", l1_size, l0_c_size, ub_size)

    def set_a_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set(" ".join(f"ALayoutInfo{axis}" for axis in "BSNGD"), b, s, n, g, d)

    def set_b_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set(" ".join(f"BLayoutInfo{axis}" for axis in "BSNGD"), b, s, n, g, d)

    def set_c_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set(" ".join(f"CLayoutInfo{axis}" for axis in ("B", "S1", "N", "G", "S2")), b, s, n, g, d)

    def set_batch_num(self, batch: int) -> int:
        return self._set("BatchNum", batch)

    def set_batch_info_for_normal(self, batch_a: int, batch_b: int, m: int, n: int, k: int) -> int:
        self.set_a_layout(batch_a, m, 1, 1, k)
        self.set_b_layout(batch_b, n, 1, 1, k)
        self.set_c_layout(max(batch_a, batch_b), m, 1, 1, n)
        return self.set_batch_num(max(batch_a, batch_b))

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """-1 if there is none, and then it says why."""
        try:
            self._chosen |= zip(self._chosen, choose(self._chip, **self._wanted), strict=False)
        except RefusedError as refusal:
            print(f"`get_tiling` fails: {refusal}", file=sys.stderr)
            return -1
        vars(tiling).update(zip(FIELDS, self._chosen.values(), strict=True))
        return 0

    def get_base_m(self) -> int:
        return self._chosen["baseM"]

    def get_base_n(self) -> int:
        return self._chosen["baseN"]

    def get_base_k(self) -> int:
        return self._chosen["baseK"]


class BatchMatmulTiling(MatmulApiTiling):
    pass


class MultiCoreMatmulTiling(MatmulApiTiling):
    def set_dim(self, dim: int) -> int:
        return self._set("dim", dim)

    def set_single_shape(self, single_m_in: int = -1, single_n_in: int = -1, single_k_in: int = -1) -> int:
        return self._set("singleM singleN singleK", single_m_in, single_n_in, single_k_in)

    def set_align_split(self, align_m: int, align_n: int, align_k: int) -> int:
        return self._set("alignM alignN alignK", align_m, align_n, align_k)

    def set_single_range(
        self, max_m: int = -1, max_n: int = -1, max_k: int = -1, min_m: int = -1, min_n: int = -1, min_k: int = -1
    ) -> int:
        return self._set("maxM maxN maxK minM minN minK", max_m, max_n, max_k, min_m, min_n, min_k)

    def enable_multi_core_split_k(self, flag: bool) -> None:
        self._set("splitK", flag)

    def get_single_shape(self) -> tuple[int, ...] | None:
        return tuple(self._chosen[f"singleCore{axis}"] for axis in "MNK") if self._chosen["usedCoreNum"] else None

    def get_core_num(self) -> tuple[int, ...] | None:
        """In all, along M and along N."""
        if not (cores := self._chosen["usedCoreNum"]):
            return None
        return cores, *(count(self._chosen[axis], self._chosen[f"singleCore{axis}"]) for axis in "MN")


HOST: dict[str, Any] = {
    **{name: ENUMS[name] for name in ("TPosition", "CubeFormat", "ScheduleType")},
    **{each.__name__: each for each in (DataType, MatrixTraverse, MatrixMadType, DequantType)},
    **{each.__name__: each for each in (MatmulApiTiling, BatchMatmulTiling, MultiCoreMatmulTiling)},
    "get_ascendc_platform": get_ascendc_platform,
}
