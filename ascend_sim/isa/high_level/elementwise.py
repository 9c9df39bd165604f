"""Maths and activations in which each result depends on the elements at its own place."""

import math
from typing import Any, NamedTuple

import numpy as np

from ascend_sim.chips import Generation
from ascend_sim.instructions import Array, Footprint, Operand
from ascend_sim.isa import formulas
from ascend_sim.isa.formulas import exp
from ascend_sim.isa.high_level import special
from ascend_sim.isa.high_level.probes import Recipe, opaque
from ascend_sim.isa.high_level.recipes import Source, Temporary, api, cook, length_of, name_of, require, scalar
from ascend_sim.isa.high_level.temporaries import Need
from ascend_sim.isa.vector.lanewise import element_of
from ascend_sim.isa.vector.support import B8, B16, FLOATS, INTEGERS, Types, require_same_type
from ascend_sim.machine.calls import Call, Steps
from ascend_sim.numbers.types import BOOL, FLOAT, NumberType

NUMBERS = f"{FLOATS} bfloat16_t {INTEGERS}"
_FLOATS, _C310_FLOATS = Types(FLOATS), Types(c310=FLOATS)
_DEFAULT_ALGORITHM = 0


def swish(x: Array, beta: Any) -> Any:
    return x / (1 + exp(x * -beta))


def gelu(x: Array) -> Any:
    """The usual approximation by tanh, written as a sigmoid."""
    return x / (1 + exp((x * x * 0.044715 + 1) * x * -math.sqrt(8 / math.pi)))


def _gelu_by_parabola(x: Array) -> Any:
    bend = np.minimum(np.abs(x) * 0.7071, 1.769) - 1.769
    return x * (np.sign(x) * (bend * bend * -0.1444 + 0.5) + 0.5)


def _clamp(x: Array, lowest: Array, highest: Array) -> Any:
    return np.minimum(np.maximum(x, lowest), highest)


def _fused_multiply_add(a: Array, b: Array, c: Array) -> Any:
    return formulas.multiply_add(a.astype(np.float64), b, c)


class Function(NamedTuple):
    recipe: Recipe
    types: Types = _FLOATS
    in_place: bool = False  # The docs allow it, or do not forbid it.


_FUNCTIONS = {
    "Acos": Function(np.arccos),
    "Acosh": Function(np.arccosh),
    "Asin": Function(np.arcsin),
    "Asinh": Function(np.arcsinh),
    "Atan": Function(np.arctan),
    "Atanh": Function(np.arctanh),
    "Cos": Function(np.cos),
    "Cosh": Function(np.cosh),
    "Sin": Function(np.sin),
    "Sinh": Function(np.sinh),
    "Tan": Function(np.tan),
    "Tanh": Function(np.tanh),
    "Log": Function(formulas.ln),
    "Log2": Function(np.log2),
    "Log10": Function(np.log10),
    "Erf": Function(special.erf),
    "Erfc": Function(special.erfc),
    "Lgamma": Function(special.lgamma),
    "Digamma": Function(special.digamma),
    "Ceil": Function(np.ceil),
    "Floor": Function(np.floor),
    "Trunc": Function(np.trunc, in_place=True),
    "Round": Function(np.rint, in_place=True),
    "Rint": Function(np.rint, _C310_FLOATS),
    "Frac": Function(lambda x: x - np.trunc(x)),
    "Sign": Function(lambda x: np.where(np.isnan(x), 0, np.sign(x)), Types(FLOATS, "int64_t")),
    "BitwiseNot": Function(np.invert, Types(c310=INTEGERS)),
    "Sigmoid": Function(lambda x: 1 / (1 + exp(-x))),
    "Silu": Function(lambda x: swish(x, 1)),
    "Gelu": Function(gelu, in_place=True),
    "FasterGelu": Function(lambda x: swish(x, 1.702), in_place=True),
    "FasterGeluV2": Function(_gelu_by_parabola, in_place=True),
}
_OF_TWO = {
    "Fmod": Function(np.fmod),
    "Hypot": Function(np.hypot, Types(c310=f"{FLOATS} bfloat16_t")),
    "Power": Function(special.power, Types(f"{FLOATS} int32_t", f"{B8} {B16} uint32_t bfloat16_t")),
    "Xor": Function(formulas.bit_xor, Types(B16)),
    "BitwiseAnd": Function(formulas.bit_and, Types(c310=INTEGERS)),
    "BitwiseOr": Function(formulas.bit_or, Types(c310=INTEGERS)),
    "BitwiseXor": Function(formulas.bit_xor, Types(c310=INTEGERS)),
    "GeGLU": Function(lambda x, gate: x * gelu(gate)),
    "ReGlu": Function(lambda x, gate: x * formulas.relu(gate), Types(f"{FLOATS} bfloat16_t")),
}
_LOGICAL = {
    "LogicalNot": np.logical_not,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "LogicalXor": np.logical_xor,
}
_TESTS = {
    "IsNan": Function(np.isnan, _C310_FLOATS),
    "IsInf": Function(np.isinf, _C310_FLOATS),
    "IsFinite": Function(np.isfinite, Types(c310=f"{FLOATS} bfloat16_t")),
}


def _source(given: Any, number_type: NumberType, count: int) -> Source:
    return Footprint.linear(given, count) if isinstance(given, Operand) else scalar(given, number_type)


def _apply(
    call: Call, function: Function, dst: Operand, given: list[Any], tmp: Temporary, count: int | None, reuse: int = 0,
    need: Need | None = None,
) -> Steps:  # fmt: skip
    """`given` are tensors or scalars of the type of `dst`. Without a `count`, all of the first tensor takes part."""
    function.types.require(call, dst.type)
    tensors = [each for each in given if isinstance(each, Operand)]
    require(call, tensors, "a tensor as one of its sources")
    require_same_type(call, dst, tensors)
    if count is None:
        count = length_of(tensors[0])
        require(call, all(length_of(each) == count for each in tensors), "sources of one length, or a count")
    sources = [_source(each, dst.type, count) for each in given]
    reused = [Footprint.linear(tensors[0], count)] if reuse and dst.type is FLOAT else []
    out = Footprint.linear(dst, count)
    return cook(call, function.recipe, [out], sources, tmp, in_place=function.in_place, reused=reused, need=need)


def _require_algorithm(call: Call, algorithm: int) -> None:
    if algorithm != _DEFAULT_ALGORITHM:
        call.require(Generation.C310, f"a choice of algorithm for {call.site.api}")


@api(*_FUNCTIONS)
def of_one(
    call: Call, dst: Operand, src: Operand, tmp: Temporary, count: int | None, algorithm: int = 0, reuse: int = 0
) -> Steps:
    _require_algorithm(call, algorithm)
    return _apply(call, _FUNCTIONS[name_of(call)], dst, [src], tmp, count, reuse)


@api(*_OF_TWO)
def of_two(call: Call, dst: Operand, a: Any, b: Any, tmp: Temporary, count: int | None, algorithm: int = 0) -> Steps:
    _require_algorithm(call, algorithm)
    return _apply(call, _OF_TWO[name_of(call)], dst, [a, b], tmp, count)


@api("Exp")
def exponential(call: Call, dst: Operand, src: Operand, tmp: Temporary, count: int, terms: int, reuse: int) -> Steps:
    def by_series(x: Array) -> Any:
        whole = np.floor(x)
        fraction = np.where(np.isfinite(x), x - whole, 0)
        series: Any = 1
        for term in range(terms, 0, -1):
            series = series * fraction * (1 / term) + 1
        return exp(whole) * series

    if not terms:
        return _apply(call, Function(exp), dst, [src], tmp, count, need=Need(0, 0))
    return _apply(call, Function(by_series), dst, [src], tmp, count, reuse)


@api("Swish")
def swish_of(call: Call, dst: Operand, src: Operand, count: int, beta: Any) -> Steps:
    return _apply(call, Function(swish), dst, [src, beta], None, count)


@api("SwiGLU")
def swiglu(call: Call, dst: Operand, a: Operand, b: Operand, beta: Any, tmp: Temporary, count: int | None) -> Steps:
    return _apply(call, Function(lambda x, gate: x * swish(gate, beta)), dst, [a, b], tmp, count)


@api("ClampMax", "ClampMin")
def clamp_one_side(call: Call, dst: Operand, src: Operand, tmp: Temporary, limit: Any, count: int) -> Steps:
    recipe = np.minimum if name_of(call) == "ClampMax" else np.maximum
    return _apply(call, Function(recipe), dst, [src, limit], tmp, count)


@api("Clamp")
def clamp(call: Call, dst: Operand, src: Operand, lowest: Any, highest: Any, count: int) -> Steps:
    return _apply(call, Function(_clamp, Types(c310=NUMBERS)), dst, [src, lowest, highest], None, count)


@api("Fma")
def fma(call: Call, dst: Operand, a: Operand, b: Operand, c: Operand, tmp: Temporary, count: int) -> Steps:
    return _apply(call, Function(opaque(_fused_multiply_add, "fma"), _C310_FLOATS), dst, [a, b, c], tmp, count)


@api("Axpy")
def axpy(call: Call, dst: Operand, src: Operand, factor: Any, tmp: Temporary, count: int) -> Steps:
    Types(f"{FLOATS} half>float").require(call, src.type, dst.type)
    out, x = Footprint.linear(dst, count), Footprint.linear(src, count)
    require(call, dst.address != src.address, "a destination apart from its source")
    return cook(call, formulas.multiply_add, [out], [x, scalar(factor, src.type), out], tmp, in_place=True)


@api("SinCos")
def sin_cos(call: Call, sines: Operand, cosines: Operand, src: Operand, tmp: Temporary, count: int) -> Steps:
    _C310_FLOATS.require(call, src.type)
    *outs, x = (Footprint.linear(each, count) for each in (sines, cosines, src))
    return cook(call, lambda x: (np.sin(x), np.cos(x)), outs, [x], tmp)


@api(*_TESTS)
def classify(call: Call, dst: Operand, src: Operand, tmp: Temporary, count: int) -> Steps:
    test = _TESTS[name_of(call)]
    test.types.require(call, src.type)
    require(call, dst.type in (BOOL, src.type), f"a destination of `bool` or `{src.type}`")
    recipe = lambda x: test.recipe(x) * np.float32(1)  # noqa: E731
    return cook(call, recipe, [Footprint.linear(dst, count)], [Footprint.linear(src, count)], tmp)


@api(*_LOGICAL, "LogicalAnds", "LogicalOrs")
def logical(call: Call, dst: Operand, *given: Any) -> Steps:
    """The sources, a count, and the place of a tensor that stands for a scalar (or -1)."""
    *operands, count, scalar_side = given
    call.require_range("scalarTensorIndex", max(scalar_side, 0), 0, 1)
    tensors = [each for each in operands if isinstance(each, Operand)]
    require(call, tensors, "a tensor as one of its sources")
    Types(c310=f"bool {NUMBERS}").require(call, tensors[0].type)
    require(call, dst.type is BOOL, "a destination of `bool`")
    sources = [_source(each, tensors[0].type, count) for each in operands]
    if scalar_side >= 0 and len(tensors) == 2:
        sources[scalar_side] = element_of(operands[scalar_side])
    return cook(call, _LOGICAL[name_of(call).removesuffix("s")], [Footprint.linear(dst, count)], sources)


@api("Where")
def where(call: Call, dst: Operand, chosen: Any, other: Any, condition: Operand, count: int) -> Steps:
    Types(c310=f"bool {NUMBERS}").require(call, dst.type)
    require(call, condition.type is BOOL, "a condition of `bool`")
    require_same_type(call, dst, [each for each in (chosen, other) if isinstance(each, Operand)])
    sources = [_source(each, dst.type, count) for each in (condition, chosen, other)]
    return cook(call, np.where, [Footprint.linear(dst, count)], sources, steering=np.asarray)
