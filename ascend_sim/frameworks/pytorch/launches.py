"""Launches a learner's kernel on `npu` tensors, from Python or from a C++ binding."""

import re
import struct
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from ascend_sim.device import defaults
from ascend_sim.frameworks import activity
from ascend_sim.frameworks.pytorch import storage, tasks
from ascend_sim.frameworks.pytorch.device import is_npu
from ascend_sim.instructions import Array
from ascend_sim.kernels import Kernel
from ascend_sim.kernels.arrays import blocks_of
from ascend_sim.kernels.binding import Entry
from ascend_sim.kernels.calls import KernelCall
from ascend_sim.toolchain.images import Image


def from_python(kernel: Kernel, configuration: list[list[int]], values: Sequence[Any]) -> None:
    """`kernel[blocks](tensors...)`. Like `<<<...>>>`, it hands over addresses, and knows nothing of strides."""
    names = [parameter["name"] for parameter in kernel.library.overloads(kernel.name)[1][0]["parameters"]]
    frozen = [
        _array(kernel.name, "".join(names[at : at + 1]), value) if isinstance(value, torch.Tensor) else value
        for at, value in enumerate(values)
    ]

    def prepare() -> KernelCall:
        try:
            return kernel.prepare(configuration, frozen, defaults.timeout)
        except TypeError as error:
            in_torch_s_terms = re.sub(r"\.astype\(\w+\.", ".to(torch.", str(error).replace("the array", "the tensor"))
            raise TypeError(in_torch_s_terms) from None

    _submit(prepare)


def _array(kernel: str, parameter: str, tensor: torch.Tensor) -> Array:
    if not is_npu(tensor):
        raise _not_on_device(kernel, parameter)
    memory = storage.onward_from(tensor.data_ptr()) if tensor.numel() else np.empty(0, np.uint8)
    assert memory is not None
    return memory.view(storage.numpy_type(tensor.dtype))


def from_binding(image: Image, entry: Entry, configuration: list[list[int]], arguments: bytes, flip: int) -> None:
    """`arguments` are the launch's bytes, in which a pointer to a tensor has the bits of `flip` inverted."""
    arrays = []
    for position, parameter in enumerate(entry["parameters"]):
        if parameter["is_pointer"] and (pointer := struct.unpack_from("<Q", arguments, parameter["offset"])[0]):
            if (memory := storage.onward_from(pointer ^ flip)) is None:
                raise _not_on_device(entry["name"], parameter["name"])
            arrays.append((position, parameter["name"], memory))

    def prepare() -> KernelCall:
        blocks = blocks_of(arrays)
        for block in blocks:
            block.capture()
        return KernelCall(image, entry, configuration, arguments, blocks, defaults.timeout)

    _submit(prepare)


def _not_on_device(kernel: str, parameter: str) -> tasks.FrameworkError:
    message = f"`{parameter}` of kernel `{kernel}` points to memory that is not on the npu device"
    return tasks.mistake(message, "move the tensor there with `.npu()`, and keep it alive until the launch")


def _submit(prepare: Callable[[], KernelCall]) -> None:
    def launch() -> None:
        call = prepare()
        run = call.run(defaults.order, in_place=True)
        sys.stdout.write(run.output)
        activity.note(activity.Task(call.entry["name"], run.estimated_us, run))
        run.check()

    tasks.submit(launch)
