#!/bin/sh
# install.sh PYTHON ARGUMENT...: `pip install`, taking care that torch is its CPU build.
set -eu
python=$1
shift
pip() { "$python" -m pip --disable-pip-version-check "$@"; }

# PyPI's build brings gigabytes of CUDA. Where pip has a mirror, that alone is used.
if ! pip config list | grep -E 'index-url|no-index|find-links' >/dev/null; then
    pip install --quiet "$(grep -o 'torch==[0-9.]*' pyproject.toml)" --index-url https://download.pytorch.org/whl/cpu
fi
pip install --quiet "$@"
