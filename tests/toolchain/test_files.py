"""Sources as people save and name them give the same result, and the same lines."""

import numpy as np
import pytest

import ascend_sim
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

SOURCE = """// 向量加法
#include "acl/acl.h"
#include "value.h"
#define TWICE(n) \\
  (2 * (n))
template <class T> __global__ __vector__ void put(__gm__ T* x) {
  x[0] = TWICE(VALUE);  /* 写入 */
  *(volatile int*)8 = 1;
}
int main() {
  aclrtSetDevice(1);
  printf("%d", TWICE(VALUE));
}
"""
FORMS = [
    ("a.asc", "utf-8-sig", "\r\n"),
    ("我的 课程/加法 1.asc", "gbk", "\r\n"),
    ('it\'s "100%s" $x, a\\b/#a:1.asc', "utf-8", "\n"),
    ("-a.asc", "utf-8", "\r"),
]


@pytest.mark.parametrize(("name", "encoding", "newline"), FORMS)
def test_a_saved_file(name, encoding, newline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(SOURCE, encoding, newline=newline)
    path.with_name("value.h").write_text("// 值\nconstexpr int VALUE = 21;\n", encoding, newline=newline)

    run = Program([executable(Source(name), BuildOptions())], "dav-3510").run()
    [place] = run.errors[0].locations
    assert (run.output, place.file.removeprefix("./"), place.line) == ("42", name, 11)
    assert place.text == "  aclrtSetDevice(1);"

    kernels = ascend_sim.compile(name)
    monkeypatch.chdir("/")
    run = kernels.put.of(np.int32)[1](np.zeros(1, np.int32), check=False)
    place = run.errors[0].locations[0]
    assert (place.file, place.line, place.text) == (name, 8, "  *(volatile int*)8 = 1;")


def test_utf16_is_refused_by_name(tmp_path):
    (tmp_path / "a.asc").write_text(SOURCE, "utf-16")
    with pytest.raises(ascend_sim.CompileError, match="UTF-16"):
        ascend_sim.compile(tmp_path / "a.asc")


def test_a_gbk_comment_never_swallows_the_next_line(tmp_path):
    (tmp_path / "a.asc").write_bytes(b"int a;\r\nint b;  // \xd5\\\r\nint c;\r\n")
    with pytest.raises(ascend_sim.CompileError, match=r"(?s)reads as a backslash.*a\.asc:2"):
        ascend_sim.compile(tmp_path / "a.asc")


def test_names_may_be_chinese():
    source = (
        "__global__ __vector__ void 加倍(__gm__ int* 数) { __ubuf__ int 暂存[8]; 暂存[0] = 数[0]; 数[0] += 暂存[0]; }"
    )
    run = ascend_sim.compile(source).加倍[1](np.array([21], np.int32))
    assert run["数"].tolist() == [42]
