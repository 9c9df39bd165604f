"""pyasc's addresses, tensors, queues and buffers."""

from collections.abc import Sequence
from typing import Any, NoReturn, Self

from ascend_sim.dsl import values
from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.pyasc.enums import ENUMS
from ascend_sim.dsl.pyasc.forms import as_dtype, kind_of_argument, methods, spelt
from ascend_sim.dsl.values import DType, Number, Value, cpp

VECIN, UB = ENUMS["TPosition"].VECIN, ENUMS["Hardware"].UB


class Typed(Value):
    """Has elements of one dtype."""

    is_assignable = True
    template = ""
    dtype: DType

    @property
    def _type(self) -> str:
        return self.template.format(self.dtype.cpp)

    @property
    def noun(self) -> str:  # type: ignore[override]
        return f"a `{type(self).__name__}` of {self.dtype}"

    @classmethod
    def wrapping(cls, text: str, dtype: DType) -> Self:
        made = cls.__new__(cls)
        made._text, made.dtype = text, dtype
        return made

    @classmethod
    def made(cls, dtype: DType, initial: str, operands: Sequence[Any] = ()) -> Self:
        return cls.wrapping(current().declare(cls.template.format(dtype.cpp), initial, *operands), dtype)

    def _dtypes(self) -> dict[str, tuple[DType, str]]:
        return {"T": (self.dtype, "the tensor")}


@kind_of_argument
class GlobalAddress(Typed):
    """What an array or a tensor is to the kernel: a pointer into GM."""

    template = "__gm__ {}*"

    def __add__(self, offset: Number) -> Self:
        return self._renamed(f"({self._text} + {values.operand(values.integer(offset, 'an offset'))})")

    def __getitem__(self, *_: object) -> NoReturn:
        raise MistakeError("an address cannot be indexed", "give it to a `GlobalTensor`'s `set_global_buffer`")

    __setitem__ = __getitem__


class Tensor(Typed):
    def __getitem__(self, part: object) -> Self:
        if not isinstance(part, slice):
            raise MistakeError("a tensor takes a slice, `t[offset:]`", "read one element with `t.get_value(index)`")
        if part.stop is not None or part.step is not None:
            raise MistakeError(
                "a tensor's slice has only a start: `t[offset:]`", "the call that uses it takes the count"
            )
        start = values.integer(0 if part.start is None else part.start, "the start of a slice")
        if not isinstance(start, Value) and start < 0:
            raise MistakeError("a tensor's slice cannot count from the end")
        if current().wanted_name:
            return self.made(self.dtype, f"{self._text}[{cpp(start)}]")
        return self.wrapping(f"{self._text}[{cpp(start)}]", self.dtype)

    def __setitem__(self, *_: object) -> NoReturn:
        raise MistakeError("a tensor cannot be assigned to", "write one element with `t.set_value(index, value)`")

    def __iter__(self) -> NoReturn:
        raise MistakeError("a tensor cannot be unpacked")


@methods(
    get_value=("index", "GetValue -> T"),
    set_value=("index value:scalar.T", "SetValue"),
    get_size=("", "GetSize -> int32"),
    get_length=("", "GetLength -> int32"),
    get_position=("", "GetPosition -> int32"),
    get_phy_addr=("offset=0", "GetPhyAddr -> uint64"),
    get_user_tag=("", "GetUserTag -> int32"),
    set_user_tag=("tag=0", "SetUserTag"),
    set_size=("size=0", "SetSize"),
    set_buffer_len=("data_len", "SetBufferLen"),
    set_shape_info=("shape_info:ShapeInfo", "SetShapeInfo"),
    reinterpret_cast=("dtype:dtype.U", "ReinterpretCast<{dtype}> -> local.U"),
)
class LocalTensor(Tensor):
    template = "LocalTensor<{}>"

    def __init__(self, dtype: object, pos: object = None, addr: Number = 0, tile_size: Number = 0) -> None:
        self.dtype = as_dtype(dtype, "`dtype`")
        initial = ""
        if pos is not None or not all(isinstance(each, int) and each == 0 for each in (addr, tile_size)):
            given = (("TPosition", pos or VECIN, "`pos`"), ("int", addr, "`addr`"), ("int", tile_size, "`tile_size`"))
            initial = f"{self._type}({', '.join(spelt(*each, {}) for each in given)})"
        self._text = current().declare(self._type, initial, pos, addr, tile_size)


@methods(
    get_value=("offset", "GetValue -> T"),
    set_value=("offset value:scalar.T", "SetValue"),
    get_size=("", "GetSize -> int64"),
    get_phy_addr=("offset=0", "GetPhyAddr -> address.T"),
    set_shape_info=("shape_info:ShapeInfo", "SetShapeInfo"),
    set_l2_cache_hint=("mode:CacheMode=CACHE_MODE_NORMAL rw_mode:CacheRwMode=RW", "SetL2CacheHint<{rw_mode}>"),
    _point=("buffer:address.T buffer_size=None", "SetGlobalBuffer"),
)
class GlobalTensor(Tensor):
    """Its dtype is that of the address which it is given later, so its declaration is written then."""

    template = "GlobalTensor<{}>"

    def __init__(self) -> None:
        self._text, self._declaration = current().fresh(""), current().emit("")

    def __getattr__(self, name: str) -> Any:
        if name == "dtype":
            raise MistakeError("this `GlobalTensor` points nowhere yet", "call its `set_global_buffer` first")
        raise AttributeError(name)

    @property
    def noun(self) -> str:  # type: ignore[override]
        return super().noun if "dtype" in vars(self) else "a `GlobalTensor`"

    def set_global_buffer(self, buffer: Any, buffer_size: Number = None) -> None:
        if "dtype" not in vars(self):
            spelt("address.T", buffer, "`buffer`", {})
            self.dtype = buffer.dtype
            self._declaration.text = f"{self._type} {self._text};"
        self._point(buffer, buffer_size)


class Declared(Value):
    """An object of a C++ class whose template arguments are the constructor's."""

    @property
    def noun(self) -> str:  # type: ignore[override]
        return f"a `{type(self).__name__}`"

    def _declare(self, name: str, *arguments: tuple[str, object, str]) -> None:
        listed = ", ".join(spelt(kind, value, f"`{what}`", {}) for kind, value, what in arguments)
        self._text = current().declare(f"{name}<{listed}>" if arguments else name)


@methods(
    alloc_tensor=[("dtype", "AllocTensor<{dtype}> -> local.T"), ("tensor:local.T", "AllocTensor")],
    enque=[
        ("tensor:local.T", "EnQue"),
        ("tensor:local.T src_user_pos:TPosition dst_user_pos:TPosition", "EnQue<{src_user_pos}, {dst_user_pos}>"),
    ],
    deque=[
        ("dtype", "DeQue<{dtype}> -> local.T"),
        ("tensor:local.T", "DeQue"),
        (
            "dtype src_user_pos:TPosition dst_user_pos:TPosition",
            "DeQue<{src_user_pos}, {dst_user_pos}, {dtype}> -> local.T",
        ),
    ],
    free_tensor=("tensor:local.T", "FreeTensor"),
    free_all_event=("", "FreeAllEvent"),
    get_tensor_count_in_que=("", "GetTensorCountInQue -> int32"),
    has_idle_buffer=("", "HasIdleBuffer -> bool"),
    has_tensor_in_que=("", "HasTensorInQue -> bool"),
    vacant_in_que=("", "VacantInQue -> bool"),
)
class TQueBind(Declared):
    def __init__(self, src: object = VECIN, dst: object = VECIN, depth: Number = 0, mask: Number = 0) -> None:
        places = ("TPosition", src, "src"), ("TPosition", dst, "dst")
        self._declare("TQueBind", *places, ("const", depth, "depth"), ("const", mask, "mask"))


@kind_of_argument
class TQue(TQueBind):
    def __init__(self, pos: object = VECIN, depth: Number = 1) -> None:
        self._declare("TQue", ("TPosition", pos, "pos"), ("const", depth, "depth"))


@methods(
    get=("dtype len=None", "Get<{dtype}> -> local.T"),
    get_with_offset=("size buf_offset dtype", "GetWithOffset<{dtype}> -> local.T"),
)
class TBuf(Declared):
    def __init__(self, pos: object) -> None:
        self._declare("TBuf", ("TPosition", pos, "pos"))


_POOL: dict[str, Any] = {
    "init_buffer": [
        ("que:TQue|TQueBind num len", "InitBuffer"),
        ("buf:TBuf len", "InitBuffer"),
        ("buf:TBuf num", "InitBuffer"),
    ],
    "init_buf_pool": ("buf_pool:TBufPool len share_buf:TBufPool=None", "InitBufPool"),
    "reset": ("", "Reset"),
}


@methods(**_POOL)
class TBufPool(Declared):
    def __init__(self, pos: object, buf_id_size: Number = 4) -> None:
        self._declare("TBufPool", ("TPosition", pos, "pos"), ("const", buf_id_size, "buf_id_size"))


@methods(
    **_POOL,
    init=("", "Init"),
    destroy=("", "Destroy"),
    alloc_event_id=("event:HardEvent=V_S", "AllocEventID<{event}> -> int32"),
    fetch_event_id=("event:HardEvent=V_S", "FetchEventID<{event}> -> int32"),
    release_event_id=("id event:HardEvent=V_S", "ReleaseEventID<{event}>"),
)
class TPipe(Declared):
    def __init__(self) -> None:
        self._declare("TPipe")


def get_tpipe_ptr() -> Any:
    pipe = TPipe.__new__(TPipe)
    pipe._text = current().declare("TPipe&", "*GetTPipePtr()")
    return pipe


@methods(
    alloc=("pos data_type:dtype.T tile_size", "Alloc<{pos}, {data_type}> -> local.T"),
    get_cur_addr=("", "GetCurAddr -> int32"),
)
class LocalMemAllocator(Declared):
    def __init__(self, hard: object = UB) -> None:
        self._declare("LocalMemAllocator", ("Hardware", hard, "hard"))


def array(dtype: object, items: Sequence[Number]) -> list[Any]:
    return [values.cast(item, as_dtype(dtype, "`dtype`")) for item in items]


@kind_of_argument
class ShapeInfo(Declared):
    def __init__(self, shape: Any = (), original_shape: Any = None, data_format: Any = ENUMS["DataFormat"].ND) -> None:
        def listed(sizes: Sequence[Number]) -> str:
            words = [spelt("scalar.uint32", size, "a size", {}) for size in sizes]
            return f"{len(sizes)}, {current().array('uint32_t', words, 'sizes')}"

        parts = listed(shape), listed(original_shape or shape), spelt("DataFormat", data_format, "`data_format`", {})
        self._text = current().declare("ShapeInfo", f"ShapeInfo({', '.join(parts)})")
