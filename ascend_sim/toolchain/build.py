"""Builds a source twice: for the device, with hooks, and for the host, carrying the device's image."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ascend_sim import limits
from ascend_sim.chips import DEFAULT_ARCH, chip_named
from ascend_sim.findings import CompileError, Finding, Location
from ascend_sim.toolchain import compiler, confinement, errors, struct_copies, torch_headers, without_torch
from ascend_sim.toolchain.cache import built, digest, stored
from ascend_sim.toolchain.compiler import INCLUDE, gxx
from ascend_sim.toolchain.execution_spaces import check_calls
from ascend_sim.toolchain.headers import header_folder, require_includes
from ascend_sim.toolchain.images import CUBE_KERNELS, Image, Place
from ascend_sim.toolchain.processes import side_by_side
from ascend_sim.toolchain.restrictions import check_declarations
from ascend_sim.toolchain.rewrite import Definition, rewrite
from ascend_sim.toolchain.tokens import Tokens

_CORE_KIND_TEST = re.compile(r"\bg_coreType\b|\b__DAV_\w*(?:CUBE|VEC)__")
_SSBUF_ON = re.compile(r"(?:\A|#\s*define\s+)ENABLE_CV_COMM_VIA_SSBUF(?:\Z|[= \t]+(?:true|1)\b)")


@dataclass(frozen=True, eq=False)
class Translation:
    """Ties Ascend C that was made from another language to what the learner wrote."""

    sources: dict[str, str]
    places: Sequence[Place]
    reword: Callable[[Finding], Finding]  # Into that language's terms.


@dataclass(frozen=True)
class Source:
    name: str  # A path, or any name if `text` is given.
    text: str | None = None
    appendix: str = ""  # Our own code, after the learner's.
    translation: Translation | None = None


@dataclass(frozen=True)
class BuildOptions:
    arch: str = DEFAULT_ARCH
    simt: bool = False
    auto_sync: bool = True
    separate: bool = False
    standard: str = "c++17"
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    preprocessor: tuple[str, ...] = ()  # -I and its kin
    confined: bool = False  # For a graded answer: see `confinement`.
    torch_prelude: str = ""  # Torch's headers, for the host's prelude.
    drop_torch: bool = False  # From the device build: see `without_torch`.


@dataclass(frozen=True)
class DeviceBuild:
    image: Image
    kernels: list[Definition]
    assembly: Path


@dataclass(frozen=True)
class ObjectFile:
    path: Path
    sources: list[str]  # The learner's files that went into it.


def build_device(source: Source, options: BuildOptions) -> DeviceBuild:
    with _explained(source):
        tokens = _preprocess(source, options, device=True)
        theirs = [file for file in tokens.files if file == source.name or not errors.is_ours(file)]
        sources = {file: text for file in theirs if (text := _text_of(file, source)) is not None}
        _refuse_swallowed_lines(sources)
        require_includes(tokens, simt=options.simt)
        kernels, assembly, code = _device(tokens, options)
    if any(_CORE_KIND_TEST.search(text) for text in sources.values()):
        with _explained(source):
            code = _with_cube_build(code, source, options)
    ssbuf = any(_SSBUF_ON.search(text) for text in (*options.defines, *sources.values()))
    image = Image(options.arch, options.auto_sync, options.separate, ssbuf, sources, code.read_bytes())
    if source.translation:
        image = replace(image, sources=source.translation.sources, places=source.translation.places)
    if options.confined:
        with _explained(source):
            confinement.check_symbols(image)
    return DeviceBuild(image, kernels, assembly)


def _with_cube_build(code: Path, source: Source, options: BuildOptions) -> Path:
    """Compile the source again for cube cores. That build's symbols are its own, but for its table of kernels."""
    *_, cube = _device(_preprocess(source, options, device=True, for_cube=True), options)

    def combine(path: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            private = Path(folder, "cube.o")
            gxx(["-r", "-nostdlib", "-Wl,--force-group-allocation", cube, "-o", private])
            renaming = f"--redefine-sym=ascend_sim_kernels={CUBE_KERNELS}"
            subprocess.run(["objcopy", renaming, f"--keep-global-symbol={CUBE_KERNELS}", private], check=True)
            gxx(["-r", "-nostdlib", code, private, "-o", path])

    return built(f"{digest(code, cube)}.o", combine)


def build_instances(source: Source, options: BuildOptions, names: Sequence[str]) -> tuple[DeviceBuild, dict[str, str]]:
    """Also build these kernels, named as in C++ (`add<half, 128>`), and give the symbol of each."""
    # Taking a kernel's address makes the compiler build it, and tells us which one it is.
    appendix = "".join(f"auto ascend_sim_chosen{number} = &{name};" for number, name in enumerate(names))
    result = build_device(replace(source, appendix=source.appendix + appendix), options)
    assembly = result.assembly.read_text(errors="replace")
    symbols = dict(re.findall(r"(?m)^ascend_sim_chosen(\d+):\s+\.\w+\s+(\S+)", assembly))
    return result, {name: symbols[str(number)] for number, name in enumerate(names)}


def words_of(source: Source, options: BuildOptions) -> list[str]:
    """The learner's device code, with its macros expanded."""
    with _explained(source):
        return _preprocess(source, options, device=True).original


def is_key_of(key: str, symbol: str) -> bool:
    """A kernel's key is the mangled name of a struct inside the kernel."""
    return bool(re.match(rf"Z\d*{re.escape(symbol.removeprefix('_Z'))}E\d+ascend_sim_kernel", key))


def build_object(source: Source, options: BuildOptions) -> ObjectFile:
    """The host's object file, with the device's image inside."""
    with _explained(source):
        if torch_headers.is_used_by(text := _text_of(source.name, source) or ""):
            device, host = _build_binding(source, options, text)
        else:
            device, (host, _) = side_by_side(lambda: build_device(source, options), lambda: _host(source, options))
        image = bytes(device.image)
        embedding = f"""
            .section .rodata
            .balign 8
            ascend_sim_image: .quad {len(image)}
            .incbin {json.dumps(str(stored(image, ".image")), ensure_ascii=False)}
        """
        path = _assemble(host.read_text(errors="surrogateescape") + embedding)
    return ObjectFile(path, list(device.image.sources))


def _build_binding(source: Source, options: BuildOptions, text: str) -> tuple[DeviceBuild, Path]:
    """One half after the other: the host's says which kernels are launched, and needs much memory."""
    search, listing = torch_headers.adapted(text, options.preprocessor)
    whole = replace(options, standard=torch_headers.STANDARD, defines=(*options.defines, listing), preprocessor=search)
    host, files = _host(source, replace(whole, torch_prelude=torch_headers.prelude(python="PYBIND11_MODULE" in text)))
    with suppress(without_torch.NeedsTorchError):
        empty = without_torch.empty_headers(_text_of(file, source) or "" for file in files)
        lean = replace(options, preprocessor=("-I", str(empty), *search), drop_torch=True)
        try:
            device = build_device(source, lean)
            if missing := without_torch.missing_kernels(host, device.assembly):
                device, _ = build_instances(source, lean, missing)
            if not without_torch.missing_kernels(host, device.assembly):
                return device, host
        except CompileError as error:
            with suppress(compiler.ToolError):
                if without_torch.is_unrelated(error, _expand(source, lean, device=True)):
                    raise
    return build_device(source, whole), host


def link(arguments: Sequence[str | Path], output: Path, files: Sequence[str], source: Source | None = None) -> None:
    """`files` are the learner's, which an error may point into."""
    with _explained(source or Source(""), files):
        gxx([*arguments, compiler.host_runtime(), "-pthread", "-o", output])


def build_program(source: Source, options: BuildOptions) -> Path:
    code = build_object(source, options)
    name = f"{digest(code.path, compiler.host_runtime())}.exe"
    return built(name, lambda path: link([code.path], path, code.sources, source))


def warm() -> None:
    """Build all that programs share, so that the first one is quick."""
    with _explained(Source("")):
        side_by_side(
            lambda: (compiler.prelude(compiler.flags(device=True)), compiler.device_runtime()),
            lambda: (compiler.prelude(compiler.flags(device=False)), compiler.host_runtime()),
        )


def warm_torch() -> None:
    """Precompile torch's headers, which the first binding of each kind would otherwise do."""
    with _explained(Source("")):
        for python in (False, True):
            options = BuildOptions(standard=torch_headers.STANDARD, torch_prelude=torch_headers.prelude(python=python))
            compiler.prelude(_flags(options, device=False), options.torch_prelude)


def _device(tokens: Tokens, options: BuildOptions) -> tuple[list[Definition], Path, Path]:
    """The kernels, the assembly and the object file."""
    check_declarations(tokens, simt=options.simt)
    rewritten = rewrite(tokens, device=True, simt=options.simt)
    more = [struct_copies.COPIES_AS_CALLS] if rewritten.copies_as_calls else []
    assembly = _compile(tokens, [*_flags(options, device=True), *more])
    text = assembly.read_text(errors="surrogateescape")
    check_calls(tokens, text, simt=options.simt)
    if rewritten.copies_as_calls:
        text = struct_copies.without_ticks_in_copies(text)
    return rewritten.kernels, assembly, _assemble(_device_assembly(text))


def _host(source: Source, options: BuildOptions) -> tuple[Path, list[str]]:
    """The assembly, and the files that went into it."""
    tokens = _preprocess(source, options, device=False)
    rewrite(tokens, device=False, simt=options.simt)
    return _compile(tokens, _flags(options, device=False)), list(tokens.files)


def _flags(options: BuildOptions, *, device: bool) -> list[str]:
    flags = compiler.flags(device=device, standard=options.standard)
    # Optimising torch's inline functions would take longer than all the rest.
    return [*flags, "-O0", *torch_headers.search()] if options.torch_prelude else flags


def _preprocess(source: Source, options: BuildOptions, *, device: bool, for_cube: bool = False) -> Tokens:
    tokens = _expand(source, options, device=device, for_cube=for_cube)
    return without_torch.pruned(tokens) if options.drop_torch else tokens


def _expand(source: Source, options: BuildOptions, *, device: bool, for_cube: bool = False) -> Tokens:
    chip = chip_named(options.arch)
    facts = {f"ASCEND_SIM_{space.name}": size for space, size in chip.capacity.items()}
    facts |= {f"ASCEND_SIM_{chip.generation.name}": 1, "ASCEND_SIM_USABLE_UB": chip.offered_ub}
    defines = [*(f"{name}={value}" for name, value in facts.items()), *options.defines]
    kind = "CUBE" if for_cube else "VEC"
    defines += [f"ASCEND_SIM_FOR_CUBE={for_cube:d}"]
    defines += [f"__NPU_ARCH__={chip.number}", f"__DAV_{kind}__", f"__DAV_{chip.generation.name}_{kind}__"] * device
    # After the prelude, not on the command line: -DN=8 must not reach into our own headers.
    text = "".join(f"#define {name} {value if equals else 1}\n" for name, equals, value in _split(defines))
    text = f"#pragma GCC system_header\n{text}#include <ascend_sim/chip.h>\n"
    settings = stored(text.encode(errors="surrogateescape"), ".h")
    command: list[str | Path] = [
        *("-isystem", INCLUDE / "ascend_sim" / "override", "-isystem", header_folder()),
        *_flags(options, device=device),
        *("-include", compiler.prelude(_flags(options, device=device), options.torch_prelude), "-include", settings),
        *options.preprocessor,
        *("-I", compiler.LIBRARIES),  # After theirs, so that a copy of their own comes first.
        *("-E", "-fpch-preprocess", "-ftrack-macro-expansion=0", "-fno-working-directory", "-x", "c++"),
    ]
    if source.text is None and not source.appendix:
        with Path(source.name).open("rb") as file:
            _refuse_unfit(file.read(limits.SOURCE_BYTES + 1), source)
        return Tokens(gxx([*command, f"./{source.name}" if source.name.startswith(("-", "@")) else source.name]))
    name = json.dumps(source.name, ensure_ascii=False)
    body = f"#include {name}" if source.text is None else f"#line 1 {name}\n{source.text.removeprefix(_BOM)}"
    given = f"{body}\n\n{source.appendix}\n".encode(errors="surrogateescape")
    _refuse_unfit(given, source)
    preprocessed = gxx([*command, "-"], given)
    if options.confined:
        confinement.check_text(source.name, source.text or "", preprocessed.decode(errors="replace"))
    return Tokens(preprocessed)


_BOM = "\ufeff"
_AS_UTF8 = "save the file as UTF-8"


def _split(defines: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    return (define.partition("=") for define in defines)


def _refuse_unfit(content: bytes, source: Source) -> None:
    if b"\0" in content:
        message = f"{source.name} is not text that a compiler reads: it holds zero bytes, as UTF-16 does"
        raise CompileError([Finding("compile", "error", message, help=_AS_UTF8)])
    if len(content) > limits.SOURCE_BYTES:
        message = f"{source.name} is larger than {limits.SOURCE_BYTES // limits.MIB} MiB"
        raise CompileError([Finding("limit", "error", message)])


def _refuse_swallowed_lines(sources: dict[str, str]) -> None:
    """In GBK, some characters end in the byte of a backslash."""
    for file, text in sources.items():
        for number, line in enumerate(text.split("\n") if "\ufffd" in text else (), 1):
            if "//" in line and line.endswith("\\") and not line[-2].isascii():
                message = "this comment's last character reads as a backslash, and makes the next line a comment too"
                raise CompileError([Finding("compile", "error", message, [Location(file, number)], help=_AS_UTF8)])


def _compile(tokens: Tokens, flags: Sequence[str]) -> Path:
    text = bytes(tokens)
    command = [*flags, "-S", "-x", "c++-cpp-output", "-"]
    # From the root, so that debug information is the same wherever the learner works.
    return built(f"{digest(text, command)}.s", lambda path: gxx([*command, "-o", path], text, cwd="/"))


def _assemble(assembly: str) -> Path:
    text = assembly.encode(errors="surrogateescape")
    return built(f"{digest(text)}.o", lambda path: gxx(["-c", "-x", "assembler", "-", "-o", path], text, cwd="/"))


def _device_assembly(assembly: str) -> str:
    """List the kernels, and drop the static initialisers: they are host code, and a chip runs none."""
    describers = re.findall(r"^(_ZN10ascend_sim5Entry\w*19ascend_sim_describe\w*):", assembly, re.MULTILINE)
    table = "".join(f".quad {symbol}\n" for symbol in (*describers, 0))
    assembly = re.sub(r"(?m)^\s*\.section\s+\.init_array.*", '.section .unused_initialisers,"aw"', assembly)
    return (
        f'{assembly}\n.section .data.kernels,"aw"\n.balign 8\n.weak ascend_sim_kernels\nascend_sim_kernels:\n'
        f".quad __ehdr_start\n.quad _end\n{table}"
    )


def _text_of(file: str, source: Source) -> str | None:
    if file == source.name and source.text is not None:
        return re.sub(r"\r\n?", "\n", source.text.removeprefix(_BOM))
    return Path(file).read_text("utf-8-sig", errors="replace") if Path(file).is_file() else None


def _explained(source: Source, files: Sequence[str] = ()) -> AbstractContextManager[None]:
    return errors.explained(lambda file: _text_of(file, source), [source.name, *files])
