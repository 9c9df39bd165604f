import json
import os
import shutil
import sys

import pytest

RACY = """#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
__global__ __vector__ void twice(__gm__ float* x) {
  InitSocState();
  GlobalTensor<float> xGm; xGm.SetGlobalBuffer(x);
  LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  DataCopy(tile, xGm, 64);
  Add(tile, tile, tile, 64);
  PipeBarrier<PIPE_ALL>();
  DataCopy(xGm, tile, 64);
  PipeBarrier<PIPE_ALL>();
}
int main() {
  float host[64] = {21}, *x;
  aclrtSetDevice(0);
  aclrtMalloc((void**)&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 256, host, 256, ACL_MEMCPY_HOST_TO_DEVICE);
  twice<<<1>>>(x);
  aclrtSynchronizeDevice();
  aclrtMemcpy(host, 256, x, 256, ACL_MEMCPY_DEVICE_TO_HOST);
  printf("%g\\n", host[0]);
}
"""


@pytest.fixture
def run(cli, tmp_path):
    def run(file, *arguments, **options):
        done = cli("run", file, "--report", tmp_path / "report.json", *arguments, cwd=tmp_path, **options)
        return done, json.loads((tmp_path / "report.json").read_text())

    return run


@pytest.fixture
def script(run, tmp_path, mishaps_source):
    def script(body, *arguments):
        start = f"import sys, ascend_sim, numpy as np\nk = ascend_sim.compile({str(mishaps_source)!r})\n"
        (tmp_path / "s.py").write_text(f"{start}x = np.zeros(16, np.int32)\n{body}\n")
        return run("s.py", *arguments)

    return script


def places(report):
    return [(each["kind"], each["locations"][0]["file"], each["locations"][0]["line"]) for each in report["findings"]]


def test_a_clean_run(run, mishaps_source):
    done, report = run(mishaps_source, "--arch", "dav-2201", "--", "fine", "--arch")
    assert (done.returncode, done.stdout) == (0, "started fine\n")
    assert (report["format"], report["arch"]) == (1, "dav-2201")
    assert not [finding for finding in report["findings"] if finding["severity"] == "error"]
    [launch] = report["launches"]
    assert launch["kernel"] == "fine"
    assert launch["estimated_us"] > 0 < launch["cpu_seconds"]


@pytest.mark.parametrize("name", ["exit_3", "host_segfault", "host_flood", "device_loop"])
def test_a_failed_run_exits_with_1(name, run, mishaps):
    done, report = run(mishaps, *["--timeout", "1"] * (name == "device_loop"), "--", name)
    assert done.returncode == 1
    assert [finding["locations"][0]["text"].rpartition("// ")[2] for finding in report["findings"]] == [name] * (
        name != "exit_3"
    )


def test_a_race_fails_though_the_result_is_right_and_can_be_made_to_bite(run, tmp_path):
    (tmp_path / "racy.asc").write_text(RACY)
    done, report = run("racy.asc")
    assert (done.returncode, done.stdout) == (1, "42\n")
    assert places(report)[0] == ("race", "racy.asc", 9)
    done, _ = run("racy.asc", "--let-race-bite")
    assert done.returncode == 1
    assert done.stdout.count("\n") == 1
    assert done.stdout != "42\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.asc", "int main() {\n  oops;\n}"),
        ("a.py", "\nx = = 1"),
        ("b.py", "import ascend_sim as a\na.compile('\\n?')"),
    ],
)
def test_what_cannot_be_compiled_exits_with_2(name, text, run, tmp_path):
    (tmp_path / name).write_text(text)
    done, report = run(name)
    assert (done.returncode, done.stdout, report["launches"]) == (2, "", [])
    assert places(report)[0][::2] == ("compile", 2)
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["gone.asc"],
        ["a.o"],
        ["a.asc", "--arch", "x"],
        ["a.asc", "--timeout", "nan"],
        ["a.asc", "--report", "no/r"],
        ["a.asc", "--report", "a.asc"],
    ],
)
def test_what_cannot_be_started_exits_with_2(arguments, cli, tmp_path):
    (tmp_path / "a.asc").write_text("int main() {}")
    (tmp_path / "a.o").write_bytes(b"\x7fELF")
    done = cli("run", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    assert (tmp_path / "a.asc").read_text() == "int main() {}"


def test_a_program_reads_our_stdin(run, tmp_path):
    (tmp_path / "a.asc").write_text("#include <iostream>\nint main() { int n; std::cin >> n; std::cout << n + 1; }")
    assert run("a.asc", input="41")[0].stdout == "42"


def test_a_scripts_launches_reach_the_report(script):
    done, report = script("k.fine[1](x); k.fine[1](x).rerun(); print(x[0], sys.argv)", "--arch", "dav-2201", "--", "a")
    assert (done.returncode, done.stdout) == (0, "7 ['s.py', 'a']\n")
    assert (report["arch"], [launch["kernel"] for launch in report["launches"]]) == ("dav-2201", ["fine", "fine"])


@pytest.mark.parametrize("check", [True, False])
def test_a_scripts_findings_reach_the_report(check, script):
    done, report = script(f"k.device_segfault[1](x, check={check})")
    assert done.returncode == 1
    assert [finding["kind"] for finding in report["findings"]] == ["crash"]
    assert done.stderr.count("error[crash]") == 1


def test_a_scripts_own_exception_shows_only_its_own_frames(script):
    done, _ = script("1 / 0")
    assert done.returncode == 1
    assert done.stderr.count("File ") == 1


@pytest.mark.parametrize("body", ["while True: print(' ' * 9999)", "k.device_loop[1](x, timeout=999)"])
def test_a_script_is_stopped_with_its_line(body, script):
    done, report = script(body, *["--timeout", "4"] * ("loop" in body))
    assert done.returncode == 1
    [finding] = report["findings"]
    assert finding["kind"] == "limit"
    assert "device_loop" in finding["locations"][0]["text"] or finding["locations"][0]["text"] == body


def test_doctor_runs_a_kernel(cli):
    done = cli("doctor")
    assert done.returncode == 0, done.stdout
    assert done.stdout.splitlines()[-1].startswith("ok      a kernel")


@pytest.mark.parametrize(("absent", "status", "advice"), [("g++", 1, "install g++"), ("bwrap", 0, "bubblewrap")])
def test_doctor_says_what_to_install(absent, status, advice, cli, tmp_path):
    for tool in {"as", "ld", "ar", "addr2line", "g++", "bwrap"} - {absent}:
        if shutil.which(tool):
            (tmp_path / tool).symlink_to(shutil.which(tool))
    compiler = {"ASCEND_SIM_CXX": "g++" if absent == "g++" else shutil.which("g++")}
    done = cli("doctor", env=os.environ | compiler | {"PATH": str(tmp_path)})
    assert done.returncode == status
    assert advice in done.stdout.partition("not found. ")[2]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], ("ascend-course", [])),
        (["d", "--", "-y"], ("d", ["-y"])),
        (["--", "--port", "1"], ("ascend-course", ["--port", "1"])),
    ],
)
def test_lab_passes_on_its_arguments(arguments, expected, monkeypatch):
    from ascend_sim.cli import main
    from ascend_sim.teaching import course

    def refuse(folder, extra):
        assert (str(folder), list(extra)) == expected
        raise course.CourseError("no room")

    monkeypatch.setattr(course, "open_lab", refuse)
    monkeypatch.setattr(sys, "argv", ["ascend-sim", "lab", *arguments])
    with pytest.raises(SystemExit, match="2"):
        main()
