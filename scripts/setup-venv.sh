#!/bin/sh
# Check for g++ and Python, then install the project in .venv. With the argument `dev`, add the developers' tools.
set -eu
cd "$(dirname "$0")/.."

fail() {
    printf 'error: %s\n' "$1" >&2
    printf '  help: %s\n' "$2" >&2
    exit 1
}

# The release of torch in pyproject.toml has no build for a Python after 3.14.
find_python() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
        "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null && return
    done
    found=$("${PYTHON:-python3}" --version 2>/dev/null) || found="none"
    fail "the course needs Python 3.11 to 3.14 (found: $found)" \
        "install one (Debian 12, Ubuntu 24.04: sudo apt install python3-venv), or name it: make PYTHON=/path/to/python"
}

compiler=$("${ASCEND_SIM_CXX:-g++}" -dumpversion 2>/dev/null) ||
    fail "ascend-sim compiles kernels with g++, which is not installed" "on Debian or Ubuntu: sudo apt install g++"
[ "${compiler%%.*}" -ge 12 ] ||
    fail "ascend-sim needs g++ 12 or newer (found: $compiler)" "Debian 12 and Ubuntu 24.04 come with one"

# A virtual environment holds absolute paths, so the stamp also changes when the folder moves.
extra=${1:-}
stamp=".venv/installed-${extra:-lab}"
wanted="$(cksum <pyproject.toml) $(pwd -P)"
if [ -x .venv/bin/python ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    exit 0
fi

if ! grep -qsF "$(pwd -P)/.venv" .venv/bin/pip || ! [ -x .venv/bin/python ]; then
    find_python
    rm -rf .venv
    "$python" -m venv .venv ||
        fail "$python could not create .venv" "on Debian or Ubuntu: sudo apt install python3-venv"
fi
echo "Installing ascend-sim in .venv; the first time, this takes a few minutes."
sh scripts/install.sh .venv/bin/python --editable ".[torch${extra:+,$extra}]"
echo "$wanted" | tee .venv/installed-lab >"$stamp"
