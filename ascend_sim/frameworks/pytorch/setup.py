"""What `import torch_npu` does."""

from functools import cache
from typing import Any

import torch

from ascend_sim.frameworks.pytorch import bindings, device, graphs, launches, npu, operators
from ascend_sim.kernels import library


@cache
def install() -> None:
    device.install(operators, npu)
    library.tensor_launchers[torch.Tensor] = device.untraced(launches.from_python)
    bindings.intercept_loading()
    # Torch looks a backend up only when asked to compile, and importing its compiler takes a second.
    compile_with = torch.compile

    def compile(*arguments: Any, backend: Any = "inductor", **options: Any) -> Any:
        return compile_with(*arguments, backend=BACKENDS.get(backend, backend), **options)

    torch.compile = compile
    # Our graphs hand out copies of their outputs, so no step can overwrite those of the last.
    torch.compiler.npugraph_mark_step_begin = lambda: None  # type: ignore[attr-defined]


# Inductor cannot generate code for this device, so by default the traced graph runs operator by operator.
BACKENDS: dict[Any, Any] = {
    "npugraphs": graphs.compile_backend,
    "npugraph_ex": graphs.compile_backend,
    "inductor": "aot_eager",
}
