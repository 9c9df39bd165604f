"""Compiling at run time (aclrtc), and launching a binary's kernels by name."""

from dataclasses import dataclass, field
from pathlib import Path

from ascend_sim.device.acl.base import INVALID_PARAMETER, AclError
from ascend_sim.device.acl.streams import StreamCalls
from ascend_sim.device.module import Entry
from ascend_sim.device.protocol import laid_out
from ascend_sim.device.session import Session
from ascend_sim.findings import CompileError
from ascend_sim.toolchain import build, driver
from ascend_sim.toolchain.cache import built, digest
from ascend_sim.toolchain.images import Image

INVALID_PROGRAM = 176000
INVALID_INPUT = 176001
INVALID_OPTION = 176002
COMPILATION_FAILED = 176003
NAME_TOO_LATE = 176005
NAME_TOO_EARLY = 176006
UNKNOWN_NAME = 176007


@dataclass
class RuntimeProgram:
    source: build.Source
    headers: dict[str, str]
    symbols: dict[str, str] = field(default_factory=dict)  # By the C++ name that the program gave.
    binary: bytes = b""
    log: str = ""

    def header_folder(self) -> Path:
        def write(folder: Path) -> None:
            folder.mkdir()
            for name, text in self.headers.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, errors="surrogateescape")

        return built(f"{digest(self.headers)}.headers", write)


def _text(hexadecimal: str) -> str:
    return bytes.fromhex(hexadecimal).decode(errors="surrogateescape")


class BinaryCalls(StreamCalls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.programs: dict[int, RuntimeProgram] = {}
        self.binaries: set[int] = set()
        self.functions: dict[int, tuple[int, Entry]] = {}

    def on_create_program(self, *texts: str) -> int:
        name, source, *rest = map(_text, texts)
        headers = dict(zip(rest[::2], rest[1::2], strict=True))
        if any(not name or name.startswith("/") or ".." in Path(name).parts for name in headers):
            raise AclError(INVALID_INPUT, "ascend-sim takes only relative header names, without `..`")
        self.programs[handle := next(self._handles)] = RuntimeProgram(build.Source(name, source), headers)
        return handle

    def on_destroy_program(self, handle: int) -> None:
        self._program(handle)
        del self.programs[handle]

    def on_add_name(self, handle: int, name: str) -> None:
        if self._program(handle).binary:
            raise AclError(NAME_TOO_LATE, "`aclrtcAddNameExpr` must come before `aclrtcCompileProg`")
        self._program(handle).symbols[_text(name)] = ""

    def on_compile(self, handle: int, *arguments: str) -> None:
        program = self._program(handle)
        try:
            options = driver.parse([*map(_text, arguments), f"-I{program.header_folder()}"]).build_options()
            result, program.symbols = build.build_instances(program.source, options, list(program.symbols))
        except driver.UsageError as error:
            program.log = str(error)
            raise AclError(INVALID_OPTION, program.log) from None
        except CompileError as error:
            program.log = str(error)
            for finding in error.findings:
                self.session.reporter.repeat(finding)
            raise AclError(COMPILATION_FAILED, error.findings[0].message, kind="") from None
        program.binary, program.log = bytes(result.image), ""

    def on_compile_log(self, handle: int) -> None:
        self.text = self._program(handle).log

    def on_binary_data(self, handle: int) -> None:
        self.text = self._program(handle).binary.hex()

    def on_lowered_name(self, handle: int, name: str) -> None:
        program = self._program(handle)
        if not program.binary:
            raise AclError(NAME_TOO_EARLY, "`aclrtcGetLoweredName` must come after `aclrtcCompileProg`")
        if _text(name) not in program.symbols:
            raise AclError(UNKNOWN_NAME, f"`{_text(name)}` was not given to `aclrtcAddNameExpr`")
        self.text = program.symbols[_text(name)]

    def _program(self, handle: int) -> RuntimeProgram:
        if handle not in self.programs:
            raise AclError(INVALID_PROGRAM, "this program was never created, or has been destroyed")
        return self.programs[handle]

    def on_binary_load_from_data(self) -> int:
        try:
            image = Image.from_bytes(self.payload)
        except (TypeError, ValueError):
            raise AclError(INVALID_PARAMETER, "ascend-sim can load only what its own aclrtc has compiled") from None
        self.session.images[handle := next(self._handles)] = image
        self.binaries.add(handle)
        return handle

    def on_binary_un_load(self, handle: int) -> None:
        self.binaries.remove(self._binary(handle))

    def on_binary_get_function(self, binary: int, name: str) -> int:
        for entry in self._module(self._binary(binary)).entries.values():
            if build.is_key_of(entry.key, _text(name)):
                self.functions[handle := next(self._handles)] = binary, entry
                return handle
        fix = 'declare it `extern "C"`, or ask `aclrtcGetLoweredName` for its name'
        raise AclError(INVALID_PARAMETER, f"this binary has no kernel `{_text(name)}`", fix)

    def on_parameter_size(self, function: int, position: int) -> int:
        """0 after the last."""
        return sum(parameter["size"] for parameter in self._function(function).parameters[position : position + 1])

    def on_launch_function(self, function: int, blocks: int, stream: int, has_settings: int) -> None:
        if has_settings:
            raise AclError(INVALID_PARAMETER, "ascend-sim does not have launch attributes yet", kind="not-implemented")
        entry = self._function(function)
        self._enqueue(entry, [(blocks, 1, 1), (0, 1, 1), (stream, 1, 1)], laid_out(entry.parameters, self.payload))

    def _binary(self, handle: int) -> int:
        if handle not in self.binaries:
            raise AclError(INVALID_PARAMETER, "this binary was never loaded, or has been unloaded")
        return handle

    def _function(self, handle: int) -> Entry:
        if handle not in self.functions:
            raise AclError(INVALID_PARAMETER, "this function handle did not come from `aclrtBinaryGetFunction`")
        binary, entry = self.functions[handle]
        self._binary(binary)
        return entry
