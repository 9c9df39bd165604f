"""pyasc's parameter structs. Each is a C++ variable, whose fields have snake-case names in Python."""

import re
from typing import Any, ClassVar

from ascend_sim.dsl.code import Line, current
from ascend_sim.dsl.mistakes import MistakeError, unknown
from ascend_sim.dsl.pyasc.enums import snake
from ascend_sim.dsl.pyasc.forms import kind_of_argument, spelt
from ascend_sim.dsl.values import INT32, DType, Scalar, Value, cpp, is_number

STRUCTS: dict[str, Any] = {}


class Struct(Value):
    fields: ClassVar[dict[str, tuple[str, str]]]  # The C++ name and the kind, in the constructor's order.
    cpp_type: ClassVar[str]
    _declaration: Line

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        if len(arguments) > len(self.fields):
            raise MistakeError(f"`{type(self).__name__}` takes {', '.join(self.fields)}, and no more")
        self._text = current().fresh(self.cpp_type, current().wanted_name or "params")
        self._declaration = current().emit(f"{self.cpp_type.format('float')} {self._text}{{}};")
        for name, value in (dict(zip(self.fields, arguments, strict=False)) | keywords).items():
            setattr(self, name, value)

    def hold(self, dtype: DType) -> None:
        """A struct with an element in it takes the dtype of the tensor that it is used with."""
        self._declaration.text = f"{self.cpp_type.format(dtype.cpp)} {self._text}{{}};"

    def _field(self, name: str) -> tuple[str, str]:
        if name not in self.fields:
            raise unknown(self.noun, name, self.fields)
        return f"{self._text}.{self.fields[name][0]}", self.fields[name][1]

    def __getattr__(self, name: str) -> Scalar:
        field, kind = self._field(name)
        if kind != "int":
            raise MistakeError(f"`{name}` can be set, but not read")
        return Scalar(current().declare("int32_t", field), INT32)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            vars(self)[name] = value
            return
        field, kind = self._field(name)
        if kind == "element" and is_number(value):
            current().emit(f"{field} = static_cast<decltype({field})>({cpp(value)});")
        else:
            current().emit(f"{field} = {spelt('int' if kind == 'element' else kind, value, f'`{name}`', {})};")


def struct(name: str, fields: str, cpp_type: str = "") -> Any:
    """A field is `cppName:kind`, or `python_name=cppName:kind` where the one does not follow from the other."""
    table = {}
    for python, own, kind in re.findall(r"(?:(\w+)=)?(\w+):?(\w*)", fields):
        table[python or snake(own)] = own, kind or "int"
    members = {"fields": table, "cpp_type": cpp_type or name, "noun": f"a `{name}`"}
    return kind_of_argument(type(name, (Struct,), members))


_COPY = "blockCount blockLen srcStride dstStride"
_PAD = "isPad leftPadding rightPadding paddingValue"
for _struct in (
    ("DataCopyParams", _COPY),
    ("DataCopyExtParams", f"{_COPY} rsv"),
    ("DataCopyPadParams", _PAD),
    ("DataCopyPadExtParams", f"{_PAD}:element", "DataCopyPadExtParams<{}>"),
    (
        "Nd2NzParams",
        "ndNum nValue dValue srcNdMatrixStride srcDValue dstNzC0Stride dstNzNStride dstNzMatrixStride",
    ),
    ("Nz2NdParamsFull", "ndNum nValue dValue srcNdMatrixStride srcNStride dstDStride dstNdMatrixStride"),
    ("UnaryRepeatParams", "dstBlkStride srcBlkStride dstRepStride srcRepStride"),
    ("BinaryRepeatParams", "dstBlkStride src0BlkStride src1BlkStride dstRepStride src0RepStride src1RepStride"),
    ("BrcbRepeatParams", "dstBlkStride dstRepStride"),
    ("GatherRepeatParams", "dstBlkStride dstRepStride"),
    ("CopyRepeatParams", "dstStride srcStride dstRepeatSize srcRepeatSize"),
    ("TransposeParamsExt", "nSize cSize hSize wSize transposeType:TransposeType"),
    ("LoadData2DParams", "startIndex repeatTimes srcStride sid dstGap ifTranspose addrMode"),
    ("LoadData2dTransposeParams", "startIndex repeatTimes srcStride dstGap dstFracGap addrMode"),
    ("InitConstValueParams", "repeatTimes blockNum dstGap initValue:element", "InitConstValueParams<{}>"),
    ("MmadParams", "m n k unitFlag cmatrixSource cmatrixInitVal isBias fmOffset enSsparse enWinogradA enWinogradB"),
    (
        "FixpipeParamsV220",
        (
            "nSize mSize srcStride dstStride quantPre:QuantModes deqScalar ndNum srcNdStride dstNdStride"
            " reluEn unitFlag isChannelSplit"
        ),
    ),
):
    STRUCTS[_struct[0]] = struct(*_struct)
