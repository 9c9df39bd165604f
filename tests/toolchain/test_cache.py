import os
import subprocess
import sys
import tempfile

import pytest

from ascend_sim import limits
from ascend_sim.toolchain import cache

# Kernels only, so that the host's half of a cold cache is never built.
NOTEBOOK = """
import shutil, sys, ascend_sim, numpy as np
k = ascend_sim.compile("__global__ __vector__ void k(__gm__ int* x, int n) {\\nx[n] = 7; }").k
print(k[1](np.zeros(1, np.int32), 0)["x"], flush=True)
input()
print(k[1](np.zeros(1, np.int32), 999, check=False).errors[0].locations[0].line)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path / "缓存, my cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return cache.cache_folder()


def test_two_processes_share_a_cold_cache_which_is_then_emptied(folder, monkeypatch):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    notebooks = [subprocess.Popen([sys.executable, "-c", NOTEBOOK], **pipes) for _ in range(2)]
    assert [notebook.stdout.readline() for notebook in notebooks] == ["[7]\n"] * 2
    assert len(list(folder.glob("builds/*.gch"))) == 1
    monkeypatch.setattr(limits, "CACHE_BYTES", -1)
    cache.prune(folder / "builds")
    assert not list(folder.glob("builds/*"))
    assert [notebook.communicate("\n")[0] for notebook in notebooks] == ["2\n"] * 2


def test_pruning_keeps_what_was_used_last(folder, monkeypatch):
    paths = [cache.stored(bytes([n]) * 65536, ".o") for n in range(3)]
    for path in paths:
        os.utime(path, (0, 0))
    cache.stored(bytes([1]) * 65536, ".o")
    monkeypatch.setattr(limits, "CACHE_BYTES", 100_000)
    cache.prune(paths[0].parent)
    assert [path.exists() for path in paths] == [False, True, False]


def test_a_read_only_cache_is_read_and_new_files_go_elsewhere(folder, monkeypatch):
    old = cache.stored(b"old", ".o")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Permissions do not bind root, which CI may be.
    new = cache.stored(b"new", ".o")
    assert cache.stored(b"old", ".o") == old
    assert new.read_bytes() == b"new"
    assert new.is_relative_to(cache.spare_folder())


def test_an_interrupted_build_leaves_nothing_that_counts_as_built(folder):
    def interrupted(path):
        path.mkdir()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.built("thing", interrupted)
    assert cache.built("thing", lambda path: path.write_text("whole")).read_text() == "whole"
