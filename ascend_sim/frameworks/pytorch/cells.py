"""A `%%ascendc` cell that holds a C++ binding."""

import re
import sys
from dataclasses import replace
from types import ModuleType

from ascend_sim.frameworks.pytorch import bindings, setup
from ascend_sim.toolchain import build, compiler, torch_headers
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.cache import built, digest


def load(source: Source, options: BuildOptions) -> ModuleType:
    """Build the cell, and load it in place of its last version."""
    setup.install()
    module = re.search(r"\bPYBIND11_MODULE\s*\(\s*(\w+)", source.text or "")
    namespace = re.search(r"\b(?:TORCH_LIBRARY\w*|REG_AUTO_MAPPING_OP)\s*\(\s*(\w+)", source.text or "")
    name = f"cell {(module or namespace or [''] * 2)[1]}"
    bindings.prepare(empty=True)  # It starts while we compile.
    code = build.build_object(source, replace(options, preprocessor=(*options.preprocessor, *torch_headers.search())))
    arguments = ["-shared", str(code.path)]  # Torch's libraries are loaded already, and are slow to link with.
    library = built(
        f"{digest(arguments, compiler.host_runtime())}.so",
        lambda path: build.link(arguments, path, code.sources, source),
    )
    loaded = bindings.load(library, name, module[1] if module else "")
    if module:
        sys.modules[module[1]] = loaded
    return loaded
