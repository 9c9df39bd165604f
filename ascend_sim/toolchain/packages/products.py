"""The three forms that a package ships in: a shared library, a static one, and an installer."""

import io
import json
import platform
import shlex
import subprocess
import tarfile
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ascend_sim.toolchain import build, compiler
from ascend_sim.toolchain.packages.assembly import Package

LIBRARY = Path("op_api", "lib", "libcust_opapi.so")  # Inside an installed vendor's folder.
DESCRIPTIONS = "op_impl/ascend_sim"  # Likewise: a file for each operator. `native/host/packages.cpp` looks there too.


def write_library(package: Package, name: str, out: Path, *, static: bool, stem: str = "") -> None:
    """With its headers and its CMake package."""
    package.write_headers(out / "include", out / "include")
    (config := out / "lib" / "cmake" / name).mkdir(parents=True)
    library = out / "lib" / (f"lib{stem or name}.a" if static else f"lib{stem or 'cust_opapi'}.so")
    if static:
        with TemporaryDirectory() as folder:
            # One object, since a linker would leave out those that only register something.
            compiler.gxx(["-r", "-nostdlib", *package.objects, "-o", whole := Path(folder, "operators.o")])
            subprocess.run(["ar", "qcs", library, whole], check=True)
    else:
        build.link(["-shared", *package.objects], library, package.files)
    (config / f"{name}-config.cmake").write_text(f"""\
get_filename_component(root "${{CMAKE_CURRENT_LIST_DIR}}/../../.." ABSOLUTE)
add_library({name}::{name} {"STATIC" if static else "SHARED"} IMPORTED)
set_target_properties({name}::{name} PROPERTIES IMPORTED_NO_SONAME TRUE
  IMPORTED_LOCATION "${{root}}/lib/{library.name}"
  INTERFACE_LINK_LIBRARIES "$ENV{{ASCEND_HOME_PATH}}/lib64/libnnopbase.so"
  INTERFACE_INCLUDE_DIRECTORIES "${{root}}/include;$ENV{{ASCEND_HOME_PATH}}/include")
""")


def write_vendor_folder(package: Package, out: Path) -> None:
    """What an installer unpacks."""
    package.write_headers(out / "op_api" / "include", out / "op_proto" / "inc")
    for folder in (LIBRARY.parent, DESCRIPTIONS, "bin", "scripts"):
        (out / folder).mkdir(parents=True)
    build.link(["-shared", *package.objects], out / LIBRARY, package.files)
    for operator in package.operators:
        (out / DESCRIPTIONS / operator.type).write_text(json.dumps({"arch": package.arch, **asdict(operator)}))
    (out / "bin" / "set_env.bash").write_text(_SET_ENV)
    (out / "scripts" / "uninstall.sh").write_text(_UNINSTALL)


def write_installer(name: str, vendor_folder: Path, out: Path) -> None:
    """A shell script with an archive after its last line."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.add(vendor_folder, ".")
    script = f"#!/bin/sh\nname={shlex.quote(name)}\n{_INSTALL}"
    script = script.replace("@FIRST_LINE@", str(script.count("\n") + 1))
    out.mkdir(parents=True, exist_ok=True)
    path = out / f"custom_opp_{platform.freedesktop_os_release()['ID']}_{platform.machine()}.run"
    path.write_bytes(script.encode() + packed.getvalue())
    path.chmod(0o755)


_SET_ENV = """\
ascend_vendor=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ASCEND_CUSTOM_OPP_PATH="$ascend_vendor${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH="$ascend_vendor/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset ascend_vendor
"""
_UNINSTALL = f"""\
set -e
folder=$(cd "$(dirname "$0")/.." && pwd)
[ -d "$folder/{DESCRIPTIONS}" ] || {{ echo "$folder is not an installed package" >&2; exit 1; }}
rm -rf "$folder"
echo SUCCESS
"""
_INSTALL = f"""\
# Installs an operator package that runs on ascend-sim, not on an NPU.
set -e
fail() {{ echo "$0: $1" >&2; exit 1; }}
root=$ASCEND_OPP_PATH
for word; do
  case $word in
    --install-path=/*) root=${{word#*=}} ;;
    --install-path=*) fail "--install-path must be absolute" ;;
    --quiet | --force) ;;
    *) fail "unknown option $word: there is --install-path=PATH" ;;
  esac
done
[ -n "$root" ] || fail 'ASCEND_OPP_PATH is not set: run eval "$(ascend-sim env)", or pass --install-path=PATH'
folder=$root/vendors/$name
[ ! -e "$folder" ] || [ -d "$folder/{DESCRIPTIONS}" ] || fail "$folder exists, and ascend-sim did not install it"
mkdir -p "$root/vendors"
fresh=$(mktemp -d "$root/vendors/.new.XXXXXX")
trap 'rm -rf "$fresh"' EXIT
tail -n +@FIRST_LINE@ "$0" | tar -xzf - -C "$fresh" --no-same-owner
rm -rf "$folder"
mv "$fresh" "$folder"
if [ "$root" = "$ASCEND_OPP_PATH" ]; then
  touch "$root/vendors/config.ini"
  others=$(sed -n 's/^load_priority=//p' "$root/vendors/config.ini" | tr -s ', \\r' '\\n' | grep -vxF "$name" || true)
  echo "load_priority=$(echo $name $others | tr ' ' ,)" > "$root/vendors/config.ini"
else
  echo "Before you use it, run: source $folder/bin/set_env.bash"
fi
echo SUCCESS
exit
"""
