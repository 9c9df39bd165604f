"""The process that holds C++ bindings. Their tensors have no bytes here: every use goes back to the notebook."""

import ctypes
import importlib.util
import json
import os
import signal
import sys
import weakref
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from ascend_sim.frameworks.pytorch import device
from ascend_sim.frameworks.pytorch.device import distinct_tensors_in, tensors_in
from ascend_sim.frameworks.pytorch.wire import FLIP, Wire, operator_named
from ascend_sim.instructions import Array
from ascend_sim.toolchain.torch_headers import torch_folder

DISPATCH_KEYS = (
    *("PrivateUse1", "CPU", "Meta", "CompositeExplicitAutograd"),
    *("CompositeImplicitAutograd", "Autograd", "AutogradPrivateUse1"),
)
_Redirect = ctypes.CFUNCTYPE(
    ctypes.c_int64, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p
)
ANSWER_BYTES = 1024
_LIBC = ctypes.CDLL(None)


class RefusedError(RuntimeError):
    """The notebook keeps the reason, and raises it when the call returns."""


class Host:
    def __init__(self, connection: Connection) -> None:
        self.wire = Wire(connection, self.memory_at)
        self.modules: dict[str, Any] = {}
        self.alive: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()
        self.records: dict[int, tuple[list[torch.Tensor], list[torch.Tensor]]] = {}  # Inputs and outputs.
        self.redirect = _Redirect(self.forward_acl_call)

    def memory_at(self, address: int, size: int) -> Array:
        if (memory := self.alive.get(address)) is None:
            nowhere = np.frombuffer(memoryview((ctypes.c_uint8 * size).from_address(address)), np.uint8)
            memory = self.alive[address] = nowhere
        return memory

    def ask(self, *request: Any) -> Any:
        self.wire.send(*request)
        succeeded, answer = self.wire.receive()
        if not succeeded:
            raise RefusedError
        return answer

    def allocate(self, size: int, element_size: int) -> Array:
        return self.memory_at(*self.ask("allocate", size, element_size))

    def perform(self, operator: Any, *arguments: Any, **options: Any) -> Any:
        mine = tensors_in((arguments, options))
        theirs, result = self.ask("perform", operator.name(), arguments, options)
        for tensor, changed in zip(mine, theirs, strict=True):
            if device.is_npu(tensor):
                device.adopt(tensor, changed)
            elif operator is device.aten.copy_.default and tensor is arguments[0]:
                tensor.detach().copy_(changed)
        return next((tensor for tensor, changed in zip(mine, theirs, strict=True) if changed is result), result)

    def forward_acl_call(self, text: bytes, payload: int, size: int, value: int, answer: int) -> int:
        request = json.loads(text)
        name, *arguments = request["acl"]
        try:
            if name == "copy":  # Only this process can reach the host's side of it.
                target, _, _, source, _, count, *_ = arguments
                data = self.ask("read", source, count) if source & FLIP else ctypes.string_at(source, count)
                self.ask("write", target, data) if target & FLIP else ctypes.memmove(target, data, count)
                return 0
            number, words = self.ask(
                "acl", name, arguments, request["stack"], ctypes.string_at(payload, size) if size else b""
            )
        except RefusedError:
            return 1
        ctypes.c_int64.from_address(value).value = number
        ctypes.memmove(answer, words.encode()[: ANSWER_BYTES - 1] + b"\0", min(len(words) + 1, ANSWER_BYTES))
        return 0

    def on_load(self, path: str, module: str) -> Any:
        """The operators that the library brings, each with its schema and dispatch keys, and the module's functions."""
        before = set(torch._C._dispatch_get_all_op_names())
        ctypes.CDLL(path).ascend_sim_redirect(self.redirect)  # Of the runtime that it was linked with.
        if module:
            spec = importlib.util.spec_from_file_location(module, path)
            assert spec and spec.loader
            self.modules[module] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(self.modules[module])
        operators = {
            name: (
                str(operator_named(name)._schema),
                [key for key in DISPATCH_KEYS if torch._C._dispatch_has_kernel_for_dispatch_key(name, key)],
            )
            for name in sorted(set(torch._C._dispatch_get_all_op_names()) - before)
        }
        found = vars(self.modules[module]) if module else {}
        return operators, {name: value.__doc__ for name, value in found.items() if callable(value)}

    def on_call(self, module: str, name: str, arguments: Any, options: Any) -> Any:
        return (getattr(self.modules[module], name) if module else operator_named(name))(*arguments, **options)

    def on_record(self, number: int, dropped: list[int], wanted: list[bool], *call: Any) -> Any:
        """Also says which outputs have a gradient, and which inputs and outputs the backward pass will read."""
        for each in dropped:
            self.records.pop(each, None)
        inputs, saved = distinct_tensors_in(call), set[int]()
        for tensor, is_wanted in zip(inputs, wanted, strict=True):
            tensor.requires_grad_(is_wanted)

        def save(tensor: torch.Tensor) -> tuple[torch.Tensor, int]:
            saved.add(tensor.untyped_storage().data_ptr())
            return tensor.detach(), tensor._version

        with torch.autograd.graph.saved_tensors_hooks(save, _unchanged):
            outputs = tensors_in(result := self.on_call(*call))
        if any(each.grad_fn for each in inputs):
            raise RuntimeError(f"ascend-sim cannot follow gradients into an argument that `{call[1]}` changes yet")
        if any(offered := [each.requires_grad for each in outputs]):
            self.records[number] = inputs, outputs
        read_later = [each.untyped_storage().data_ptr() in saved for each in (*inputs, *outputs)]
        return tree_map_only(torch.Tensor, torch.Tensor.detach, result), offered, read_later

    def on_backward(self, number: int, gradients: list[torch.Tensor]) -> list[torch.Tensor | None]:
        inputs, outputs = self.records[number]
        offered, given = zip(
            *(pair for pair in zip(outputs, gradients, strict=True) if pair[0].requires_grad), strict=True
        )
        wanted = [each for each in inputs if each.requires_grad]
        found = iter(torch.autograd.grad(offered, wanted, given, retain_graph=True, allow_unused=True))
        return [next(found) if each.requires_grad else None for each in inputs]

    def on_obey(self, path: str, command: str) -> str:
        obey = ctypes.CDLL(path).ascend_sim_obey
        obey.restype = ctypes.c_char_p
        return bytes(obey(command.encode())).decode()

    def serve(self) -> None:
        while True:
            name, *arguments = self.wire.receive()
            try:
                reply: tuple[Any, ...] = ("done", getattr(self, f"on_{name}")(*arguments))
            except Exception as error:
                reply = ("failed", type(error).__name__, str(error))
            _LIBC.fflush(None)
            del arguments
            self.wire.sent.clear()
            self.wire.send(*reply, list(self.alive))
            del reply
            self.wire.sent.clear()


def _unchanged(saved: tuple[torch.Tensor, int]) -> torch.Tensor:
    """Torch leaves this check to whoever hooks the saving of tensors."""
    if saved[0]._version != saved[1]:
        raise RuntimeError("a tensor that the binding saved for its backward pass has been modified in place")
    return saved[0]


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    torch.set_num_threads(1)
    for name in ("c10", "torch_cpu", "torch_python"):  # Some projects leave these to the process that loads them.
        ctypes.CDLL(str(torch_folder() / "lib" / f"lib{name}.so"), os.RTLD_GLOBAL)
    host = Host(Connection(int(sys.argv[1])))
    device.install(host)
    try:
        host.serve()
    except EOFError:
        os._exit(0)
