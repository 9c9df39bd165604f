"""`cannbotdsl.reg`: each function is one of `AscendC::Reg`, and returns its result instead of filling an argument."""

import inspect
from collections.abc import Callable
from enum import Enum
from typing import Any

from ascend_sim.dsl import values
from ascend_sim.dsl.cannbot import regions, tensors
from ascend_sim.dsl.cannbot.tensors import element_type
from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError, gap
from ascend_sim.dsl.modules import by_name
from ascend_sim.dsl.values import DTYPES, DType, Number, Scalar, Value, cpp, described


class RoundingMode(Enum):
    NA = "UNKNOWN"
    RN = "CAST_RINT"
    RNA = "CAST_ROUND"
    RD = "CAST_FLOOR"
    RU = "CAST_CEIL"
    RZ = "CAST_TRUNC"
    RO = "CAST_ODD"


RegLayout = Enum("RegLayout", {"UNKNOWN": -1, "ZERO": 0, "ONE": 1, "TWO": 2, "THREE": 3})
UnpackMode = Enum(
    "UnpackMode",
    {"UNPACK2": "_B{}", "UNPACK4": "4_B{}", "B8_TO_B16": "_B8", "B16_TO_B32": "_B16", "B32_TO_B64": "_B32"},
)
PackMode = Enum("PackMode", {"B16_TO_B8": "B16", "B32_TO_B16": "B32", "B64_TO_B32": "B64"})
OrderMode = Enum("OrderMode", {"INCREASED": "INCREASE_ORDER", "DECREASED": "DECREASE_ORDER"})
PATTERNS = ("all", "allf", "m3", "m4", "h", "q", *(f"vl{lanes}" for lanes in (1, 2, 3, 4, 8, 16, 32, 64, 128)))


class RawVReg(Value):
    is_assignable = True

    def __init__(self, dtype: DType, bits_of: "RawVReg | None" = None) -> None:
        regions.inside()
        self.dtype, self.noun = dtype, f"a register of {dtype}"
        initial = "" if bits_of is None else f"({self._type}&){cpp(bits_of)}"
        self._text = current().declare(self._type, initial, wish=current().wanted_name or "lanes")

    @property
    def _type(self) -> str:
        return f"Reg::RegTensor<{self.dtype.cpp}>"


class Mask(Value):
    is_assignable = True
    noun = "a mask"
    _type = "Reg::MaskReg"

    def __init__(self, initial: str = "") -> None:
        regions.inside()
        self._text = current().declare(self._type, initial, wish=current().wanted_name or "mask")


class Casts:
    narrow = False  # A cast's own saturation mode counts only while a control bit is clear.


def register(value: Any, name: str, like: Any = None) -> RawVReg:
    regions.inside()
    if not isinstance(value, RawVReg):
        raise MistakeError(f"`{name}` must be a register, not {described(value)}", "get one from `vload` or `vdups`")
    if like is not None and value.dtype is not like.dtype:
        raise MistakeError(f"`{name}` holds {value.dtype}, where {like.dtype} is needed", "convert it with `vcast`")
    return value


def _mask(value: Any, name: str = "mask") -> Mask:
    if not isinstance(value, Mask):
        raise MistakeError(f"`{name}` must be a mask, not {described(value)}", "get one from `update_mask`")
    return value


def _scalar(value: Any, dtype: DType) -> Scalar:
    if not values.is_number(value):
        raise MistakeError(f"a number is needed here, not {described(value)}")
    return values.cast(value, dtype)


def _distance(bits: Any) -> Scalar:
    if tensors.is_static(bits := values.integer(bits, "`shift_bits`")) and bits < 0:
        raise MistakeError(f"`shift_bits` cannot be negative, and is {bits}")
    return values.cast(bits, DTYPES["int16"])


def _into(result: Any, function: str, *arguments: Any) -> Any:
    current().emit(f"Reg::{function}({', '.join(map(cpp, (result, *arguments)))});", result, *arguments)
    return result


def _function(name: str, parameters: str, mask: str, write: Callable[..., Any]) -> Callable[..., Any]:
    """`write` gets the checked operands, and the mask last."""
    plain = [inspect.Parameter(each, inspect.Parameter.POSITIONAL_OR_KEYWORD) for each in parameters.split()]
    signature = inspect.Signature([*plain, inspect.Parameter(mask, inspect.Parameter.KEYWORD_ONLY)])

    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError:
            raise MistakeError(f"write `{name}({parameters.replace(' ', ', ')}, {mask}=...)`") from None
        operands: list[Any] = []
        for each in parameters.split():
            if name.startswith("mask_"):
                operands.append(_mask(given[each], each))
            elif each == "shift_bits":
                operands.append(_distance(given[each]))
            elif each == "scalar" or (name, each) == ("vleakyrelu", "slope"):
                operands.append(_scalar(given[each], operands[0].dtype))
            else:
                operands.append(register(given[each], each, *operands[:1]))
        return write(*operands, _mask(given[mask], mask))

    call.__name__, call.__doc__ = name, f"{name}{signature}"
    return call


FUNCTIONS: dict[str, Any] = {}


def _lanewise(parameters: str, mask: str = "mask", **functions: str) -> None:
    def writer(function: str) -> Callable[..., Any]:
        def write(first: Any, *rest: Any) -> Any:
            if isinstance(first, Mask):
                return _into(Mask(), function, first, *rest)
            result = Mask() if function.startswith("Compare") else RawVReg(first.dtype)
            return _into(result, function.format(first.dtype.cpp), first, *rest)

        return write

    FUNCTIONS.update({name: _function(name, parameters, mask, writer(each)) for name, each in functions.items()})


_lanewise("src", vabs="Abs", vexp="Exp", vlog="Ln", vsqrt="Sqrt", vneg="Neg", vrelu="Relu", vnot="Not")
_lanewise("src", vreduce_max="ReduceMax", vreduce_min="ReduceMin", vpair_reduce_sum="PairReduceElem")
_lanewise("lhs rhs", vadd="Add", vsub="Sub", vmul="Mul", vdiv="Div", vmax="Max", vmin="Min", vabs_sub="AbsSub")
_lanewise("lhs rhs", vbitwise_and="And", vbitwise_or="Or", vbitwise_xor="Xor")
_lanewise("src scalar", vadds="Adds", vmuls="Muls", vmaxs="Maxs", vmins="Mins")
_lanewise("src slope", vleakyrelu="LeakyRelu", vprelu="Prelu")
_lanewise("src shift_bits", vshl="ShiftLefts", vshr="ShiftRights")
_lanewise("lhs rhs", "cond_mask", vselect="Select")
_lanewise("lhs rhs", "exec_mask", mask_and="And", mask_or="Or", mask_xor="Xor")
_lanewise("src", "exec_mask", mask_not="Not")
for _how in ("eq", "ne", "gt", "ge", "lt", "le"):
    _lanewise("lhs rhs", **{f"v{_how}": f"Compare<{{}}, CMPMODE::{_how.upper()}>"})
    _lanewise("src scalar", **{f"v{_how}s": f"Compares<{{}}, CMPMODE::{_how.upper()}>"})
for _how in ("ceil", "floor", "trunc"):
    _lanewise("src", **{f"v{_how}": f"Truncate<{{}}, RoundMode::CAST_{_how.upper()}>"})
for _how in ("sum", "max", "min"):
    _lanewise("src", **{f"vreduce_{_how}_datablock": f"ReduceDataBlock<Reg::ReduceType::{_how.upper()}>"})


def vreduce_sum(src: Any, *, mask: Any) -> Any:
    name = register(src, "src").dtype.name
    return _into(RawVReg(DTYPES[name.replace("int16", "int32")]), "ReduceSum", src, _mask(mask))


def vexp_sub(lhs: Any, rhs: Any, *, mask: Any) -> Any:
    """Of halves, it takes those at even places."""
    operands = register(lhs, "lhs"), register(rhs, "rhs", lhs), _mask(mask)
    return _into(RawVReg(values.FLOAT32), "ExpSub", *operands)


def _copy(value: Any, name: str) -> RawVReg:
    """For an instruction that overwrites an operand."""
    return _into(RawVReg(register(value, name).dtype), "Move", value)  # type: ignore[no-any-return]


def vmadd(lhs: Any, rhs: Any, addend: Any, *, mask: Any) -> Any:
    result = _copy(lhs, "lhs")
    return _into(result, "MulDstAdd", register(rhs, "rhs", lhs), register(addend, "addend", lhs), _mask(mask))


def vmula(acc: Any, lhs: Any, rhs: Any, *, mask: Any) -> Any:
    return _into(_copy(acc, "acc"), "MulAddDst", register(lhs, "lhs", acc), register(rhs, "rhs", acc), _mask(mask))


def vaxpy(acc: Any, src: Any, scalar: Number, *, mask: Any) -> Any:
    return _into(_copy(acc, "acc"), "Axpy", register(src, "src", acc), _scalar(scalar, acc.dtype), _mask(mask))


def _spread(source: Any, dtype: DType, mask: Any, mode: str, merge: Any, *template: str) -> Any:
    if mode == "zeroing" and merge is None:
        return _into(RawVReg(dtype), "Duplicate", source, *([] if mask is None else [_mask(mask)]))
    if mode != "merging" or merge is None or mask is None:
        raise MistakeError('`mode` is "zeroing", without `merge`, or "merging", with `mask` and `merge`')
    function = f"Duplicate<{', '.join((dtype.cpp, *template))}, Reg::MaskMergeMode::MERGING>"
    return _into(_copy(register(merge, "merge", source), "merge"), function, source, _mask(mask))


def vdups(value: Number, dtype: Any, *, mask: Any = None, mode: str = "zeroing", merge: Any = None) -> Any:
    return _spread(_scalar(value, element_type(dtype)), dtype, mask, mode, merge)


def vdup(src: Any, *, mask: Any, position: str = "lowest", mode: str = "zeroing", merge: Any = None) -> Any:
    if position != "lowest":
        raise gap("this `position`") if position == "highest" else MistakeError('`position` is "lowest" or "highest"')
    return _spread(src, register(src, "src").dtype, _mask(mask), mode, merge, "Reg::HighLowPart::LOWEST")


def vreinterpret(src: Any, dtype: Any) -> RawVReg:
    if register(src, "src").dtype.sizeof() != element_type(dtype).sizeof():
        raise MistakeError(f"{src.dtype} and {dtype} differ in width", "convert it with `vcast`")
    return RawVReg(dtype, src)


def _shuffle(function: str, first: Any, second: Any) -> tuple[RawVReg, RawVReg]:
    if isinstance(first, Mask):
        raise gap("interleaving of masks")
    low, high = RawVReg(register(first, "src0").dtype), RawVReg(first.dtype)
    return _into(low, function, high, first, register(second, "src1", first)), high


def vinterleave(src0: Any, src1: Any) -> tuple[RawVReg, RawVReg]:
    return _shuffle("Interleave", src0, src1)


def vdeinterleave(src0: Any, src1: Any) -> tuple[RawVReg, RawVReg]:
    return _shuffle("DeInterleave", src0, src1)


def varange(start: Number, dtype: Any, *, order_mode: Any = OrderMode.INCREASED) -> Any:
    function = f"Arange<{element_type(dtype).cpp}, Reg::IndexOrder::{OrderMode(order_mode).value}>"
    return _into(RawVReg(dtype), function, _scalar(start, dtype))


def vcast(
    src: Any, dtype: Any, *, mask: Any, rounding: Any = RoundingMode.NA, saturate: bool = False,
    reg_layout: Any = RegLayout.UNKNOWN,
) -> Any:  # fmt: skip
    source, target = register(src, "src").dtype, element_type(dtype)
    is_exact = target.sizeof() > source.sizeof() and (target.is_float() or not source.is_float())
    rounds = not is_exact and (source.is_float() or target.is_float())
    mode = RoundingMode.RN if rounding is RoundingMode.NA and rounds else RoundingMode(rounding)
    layout = RegLayout.ZERO if reg_layout is RegLayout.UNKNOWN and source.sizeof() != target.sizeof() else reg_layout
    saturation = "UNKNOWN" if is_exact else "SAT" if saturate else "NO_SAT"
    fields = f"Reg::RegLayout::{layout.name}, Reg::SatMode::{saturation}, Reg::MaskMergeMode::ZEROING"
    trait = current().constant("Reg::CastTrait", f"{{{fields}, RoundMode::{mode.value}}}", "trait")
    current().state(Casts).narrow |= not is_exact
    return _into(RawVReg(target), f"Cast<{target.cpp}, {source.cpp}, {trait}>", src, _mask(mask))


def _lanes(elem_bits: int) -> str:
    if elem_bits not in (8, 16, 32):
        raise MistakeError(f"`elem_bits` is 8, 16 or 32, not {described(elem_bits)}")
    return f"uint{elem_bits}_t"


def create_mask(pattern: str = "all", elem_bits: int = 32) -> Mask:
    if pattern not in PATTERNS:
        raise MistakeError(f"`pattern` is one of {', '.join(PATTERNS)}")
    return Mask(f"Reg::CreateMask<{_lanes(elem_bits)}, Reg::MaskPattern::{pattern.upper()}>()")


def full_mask(elem_bits: int = 32) -> Mask:
    return create_mask("all", elem_bits)


def mask_counter(count: Number) -> Scalar:
    return values.cast(values.integer(count, "the count"), values.INT32)


def update_mask(remaining: Number, elem_bits: int = 32) -> tuple[Mask, Scalar]:
    """A mask for the first `remaining` lanes, and how many are left after this register."""
    regions.inside()
    left = current().declare("uint32_t", cpp(values.integer(remaining, "`remaining`")), wish="left")
    return Mask(f"Reg::UpdateMask<{_lanes(elem_bits)}>({left})"), Scalar(f"int32_t({left})", values.INT32)


def _load(given: Any, offset: Number, how: str, *, post_update: bool = False) -> RawVReg:
    if post_update:
        raise gap("`post_update`")
    pointer = tensors.tensor(given, "`tensor`")._pointer(offset)
    result = RawVReg(given.dtype)
    mode = f"<{given.dtype.cpp}, Reg::LoadDist::DIST_{how.format(8 * given.dtype.sizeof())}>" if how else ""
    current().emit(f"Reg::LoadAlign{mode}({cpp(result)}, {pointer});", None, given)
    return result


def vload(tensor: Any, offset: Number = 0, *, post_update: bool = False) -> RawVReg:
    return _load(tensor, offset, "", post_update=post_update)


def vload_broadcast(
    tensor: Any, offset: Number = 0, *, mode: str | None = None, width: str | None = None, post_update: bool = False
) -> RawVReg:
    if width is not None:
        raise gap("`width`")
    if mode not in (None, "brc", "datablock", "elem2datablock"):
        raise MistakeError('`mode` is "brc", "datablock" or "elem2datablock"')
    return _load(tensor, offset, "BRC_B{}" if mode in (None, "brc") else "E2B_B{}", post_update=post_update)


def vload_unpack(tensor: Any, offset: Number = 0, *, unpack_mode: Any, post_update: bool = False) -> RawVReg:
    return _load(tensor, offset, f"UNPACK{UnpackMode(unpack_mode).value}", post_update=post_update)


def _store(given: Any, offset: Number, value: Any, mask: Any, how: str, *, post_update: bool = False) -> None:
    if post_update:
        raise gap("`post_update`")
    pointer = tensors.tensor(given, "`tensor`")._pointer(offset)
    mode = f"<{given.dtype.cpp}, Reg::StoreDist::DIST_{how.format(8 * given.dtype.sizeof())}>" if how else ""
    held = register(value, "value").dtype
    if held is not given.dtype and not (held.is_float() or given.dtype.is_float()):
        value = RawVReg(
            given.dtype, value
        )  # The documentation widens integers so: it unpacks them, and stores the bits.
    arguments = f"{pointer}, {cpp(register(value, 'value', given))}, {cpp(_mask(mask))}"
    current().emit(f"Reg::StoreAlign{mode}({arguments});", given, value, mask)


def vstore(tensor: Any, offset: Number, value: Any, mask: Any, *, post_update: bool = False) -> None:
    _store(tensor, offset, value, mask, "", post_update=post_update)


def vstore_first(tensor: Any, offset: Number, value: Any, *, post_update: bool = False) -> None:
    _store(tensor, offset, value, full_mask(8), "FIRST_ELEMENT_B{}", post_update=post_update)


def vstore_pack(tensor: Any, offset: Number, value: Any, mask: Any, *, pack_mode: Any) -> None:
    _store(tensor, offset, value, mask, f"PACK_{PackMode(pack_mode).value}")


def vgather(tensor: Any, index: Any, *, mask: Any) -> RawVReg:
    pointer = tensors.tensor(tensor, "`tensor`")._pointer(0)
    result = RawVReg(DTYPES[tensor.dtype.name.replace("int8", "int16")])
    arguments = f"{cpp(result)}, {pointer}, {cpp(register(index, 'index'))}, {cpp(_mask(mask))}"
    current().emit(f"Reg::Gather({arguments});", None, tensor, index)
    return result


def vmem_bar(mode: str = "vst_vld") -> None:
    regions.inside()
    if mode not in ("vst_vld", "vld_vst"):
        raise MistakeError('`mode` is "vst_vld" or "vld_vst"')
    kinds = (f"Reg::MemType::VEC_{'STORE' if side == 'vst' else 'LOAD'}" for side in mode.split("_"))
    current().emit(f"Reg::LocalMemBar<{', '.join(kinds)}>();")


FUNCTIONS |= by_name(vreduce_sum, vmadd, vdups, varange, vcast, create_mask, full_mask, mask_counter, update_mask)
FUNCTIONS |= by_name(vload, vload_broadcast, vload_unpack, vstore, vstore_first, vstore_pack, vgather, vmem_bar)
FUNCTIONS |= by_name(vexp_sub, vmula, vaxpy, vdup, vreinterpret, vinterleave, vdeinterleave)
FUNCTIONS |= by_name(RawVReg, Mask, RoundingMode, RegLayout, UnpackMode, PackMode, OrderMode)
