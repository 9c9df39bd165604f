"""The three-dimensional `LoadData`: unfolds a feature map in L1 into the matrix that a convolution multiplies.

Each row of that matrix is one position of the filter; its columns run over C1, the filter's rows and columns, and C0.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ascend_sim.chips import Feature, Generation, Space
from ascend_sim.chips.layouts import SIDE, Layout, c0_of, count, nz, padded, zz
from ascend_sim.instructions import Array, Footprint, Operand
from ascend_sim.isa.copy.tensors import bits_of
from ascend_sim.isa.cube.support import in_layout, move, require_listed, require_multiple, require_ranges
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.layout import UNWRITTEN_ON_CHIP

LARGE_FILTER = 256
MOST_ELEMENTS = 1 << 17  # Twice what L0A holds.


class FeatureMap(NamedTuple):
    height: int
    width: int
    padding: tuple[int, ...]  # Left, right, top, bottom.


class Repeat(NamedTuple):
    stride: int = 0
    times: int = 1
    along_k: int = 0
    dst_stride: int = 0  # Fractals from one strip to the next, in C310.


@declares("cube.set_feature_map")
def set_feature_map(call: Call, height: int, width: int, padding: tuple[int, ...], right: bool) -> Steps:
    call.require_range("l1H", height, 0, 32767)
    call.require_range("l1W", width, 0, 32767)
    call.set(**{"right_feature_map" if right else "feature_map": FeatureMap(height, width, padding)})
    return None


@declares("cube.set_padding")
def set_padding(call: Call, value: Any) -> Steps:
    call.set(feature_padding=bits_of(value, 4).ljust(4, b"\0"))
    return None


@declares("cube.set_repeat")
def set_repeat(call: Call, *settings: int) -> Steps:
    call.set(load_repeat=Repeat(*settings))
    return None


@declares("cube.load_3d")
def load_3d(call: Call, dst: Operand, src: Operand, params: Any, sets_map: bool, sets_padding: bool) -> Steps:
    if sets_map:
        set_feature_map(call, params.l1H, params.l1W, params.padList, params.fMatrixCtrl)
    if sets_padding:
        set_padding(call, params.padValue)
    image = call.get("right_feature_map" if params.fMatrixCtrl else "feature_map")
    if image is None:
        message = f"{call.site.api} runs before the size of the feature map has been set"
        raise call.fault("bad-argument", message, help="call `SetFmatrix` or `asc_set_l13d_fmatrix` first")
    return unfold(
        call, dst, src, params, image, call.get("load_repeat", Repeat()), call.get("feature_padding", bytes(4))
    )


def unfold(call: Call, dst: Operand, src: Operand, params: Any, image: FeatureMap, repeat: Repeat, pad: bytes) -> Steps:
    dst, src = call.place(dst, Space.L0A, Space.L0B), call.place(src, Space.L1)
    require_ranges(call, params, strideW=(0, 63), strideH=(0, 63), mStartPt=(0, 32767))
    window = (params.filterH + LARGE_FILTER * params.filterSizeH, params.filterW + LARGE_FILTER * params.filterSizeW)
    if 0 in (*image[:2], *window, params.channelSize, params.kExtension, params.mExtension, repeat.times):
        return None
    transposed = params.enTranspose or dst.space is Space.L0B
    if transposed:
        widths = {Generation.C220: (16, 32), Generation.C310: (8, 16, 32)}
        require_listed(call, f"transposing `{src.type}`", src.type.bits, widths, "use `LoadDataWithTranspose`")
    require_multiple(call, "kStartPt", params.kStartPt, c0_of(src.type.bits), f"for `{src.type}`")

    size, packing = src.type.size, 8 * src.type.size // src.type.bits
    c0 = c0_of(8 * size)
    rows = params.mStartPt + _extent(params.mExtension, SIDE, repeat, repeated=not repeat.along_k)
    columns = params.kStartPt // packing
    columns = columns + _extent(count(params.kExtension, packing), c0, repeat, repeated=bool(repeat.along_k))
    call.require_range("mExtension x kExtension", len(rows) * len(columns), 0, MOST_ELEMENTS)
    index, inside, exists = _positions(params, image, window, params.channelSize // packing, c0, rows, columns)
    index = index * size
    if boundary := call.get("load_boundary"):
        index = (index + src.address) % boundary - src.address

    height, width = (len(columns), len(rows)) if transposed else (len(rows), len(columns))
    layout = _destination(call, dst, height, width, c0, repeat.dst_stride, transposed=transposed)
    filler = np.frombuffer(pad[:size], src.type.storage)

    def arrange(values: Array, beyond: Any) -> Array:
        whole = np.full((layout.shape[0] * SIDE, layout.shape[2] * c0), beyond, values.dtype)
        whole[:height, :width] = values.T if transposed else values
        return whole.reshape(layout.shape)

    source = replace(Footprint.scattered(src, index), mask=inside)
    return replace(
        move(call, in_layout(dst, layout), source),
        compute=lambda values: arrange(np.where(inside, values, filler), filler),
        spread=lambda marks: arrange(np.where(exists, marks, np.uint8(UNWRITTEN_ON_CHIP)), UNWRITTEN_ON_CHIP),
        makes_junk=not exists.all() or exists.size < math.prod(layout.shape),
    )


def _extent(length: int, unit: int, repeat: Repeat, *, repeated: bool) -> Array:
    """The rows or columns taken, counted from the first: whole fractals, and their repeats."""
    if not repeated or repeat.times == 1:
        return np.arange(length)
    return (np.arange(repeat.times)[:, None] * repeat.stride * unit + np.arange(padded(length, unit))).ravel()


def _positions(
    params: Any, image: FeatureMap, window: tuple[int, int], channels: int, c0: int, rows: Array, columns: Array
) -> tuple[Array, Array, Array]:
    """For each element: its index in the feature map, whether it lies inside that, and whether it exists at all."""
    left, right, top, bottom = image.padding
    step_down, step_across = max(params.strideH, 1), max(params.strideW, 1)
    down = (image.height + top + bottom - params.dilationFilterH * (window[0] - 1) - 1) // step_down + 1
    across = (image.width + left + right - params.dilationFilterW * (window[1] - 1) - 1) // step_across + 1
    out_y, out_x = np.divmod(rows[:, None], max(across, 1))

    taps = window[0] * window[1]
    group, rest = np.divmod(columns, taps * c0)
    group_width = np.clip(channels - group * c0, 1, c0)  # The last group of channels may be narrower.
    tap, channel = np.divmod(rest, group_width)
    y = out_y * step_down - top + tap // window[1] * params.dilationFilterH
    x = out_x * step_across - left + tap % window[1] * params.dilationFilterW

    exists = (rows[:, None] < down * across) & (columns < taps * channels)
    inside = exists & (y >= 0) & (y < image.height) & (x >= 0) & (x < image.width)
    return group * image.height * image.width * c0 + (y * image.width + x) * group_width + channel, inside, exists


def _destination(
    call: Call, dst: Operand, rows: int, columns: int, c0: int, stride: int, *, transposed: bool
) -> Layout:
    """L0B holds the transposed matrix as Nz, which is the same as Zn."""
    if dst.space is Space.L0A and not call.chip.has(Feature.NZ_IN_L0A):
        return zz(rows, padded(columns, SIDE) if transposed else columns, c0)
    return nz(rows, columns, c0, stride * SIDE if stride and call.chip.has(Generation.C310) else None)
