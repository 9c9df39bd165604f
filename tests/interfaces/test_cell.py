"""`%%ascendc`, in a real Jupyter kernel."""

import os
import signal
import sys

import pytest
from jupyter_client.manager import KernelManager

ENDLESS_COMPILE = """%%ascendc
template <int n> constexpr long spin() { long s = 0; for (int i = 0; i < 999; ++i) for (int j = 0; j < 999; ++j) s += j; return s; }
template <int... n> constexpr long all(std::integer_sequence<int, n...>) { return (std::integral_constant<long, spin<n>()>::value + ...); }
int main() { return all(std::make_integer_sequence<int, 500>{}); }
"""  # noqa: E501


class Notebook:
    def __init__(self, folder, family):
        self.family = family
        self.manager = KernelManager(transport="ipc", ip=str(folder.parent / "k"))
        self.manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        self.manager.start_kernel(cwd=folder, env=family.environment)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(120)

    def run(self, code, interrupt_when=None):
        """The name of the exception, if any, and all that the cell showed."""
        request, error, shown = self.client.execute(code, stop_on_error=False), None, ""
        if interrupt_when:
            interrupt_when()
            self.manager.interrupt_kernel()
        while True:
            message = self.client.get_iopub_msg(timeout=30 if interrupt_when else 300)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if content.get("execution_state") == "idle":
                return error, shown
            error = content.get("ename", error)
            shown += content.get("text", "") + content.get("data", {}).get("text/plain", "")
            shown += "\n".join(content.get("traceback", ()))

    def await_output(self, text):
        while text not in self.client.get_iopub_msg(timeout=300)["content"].get("text", ""):
            pass

    def running(self, word):
        return [command for command in self.family.members().values() if word in command]


@pytest.fixture(scope="module")
def notebook(tmp_path_factory, new_family):
    folder = tmp_path_factory.mktemp("n") / "我的 课程"
    folder.mkdir()
    (folder / "seven.h").write_bytes("// 七\r\nconstexpr int SEVEN = 7;\r\n".encode("gbk"))
    notebook = Notebook(folder, new_family())
    assert notebook.run("%load_ext ascend_sim\nimport numpy as np; x = np.zeros(16, np.int32)")[0] is None
    yield notebook
    notebook.client.stop_channels()
    notebook.manager.shutdown_kernel(now=True)


@pytest.fixture
def program(mishaps_source):
    return lambda name, options="": f"%%ascendc -D 'MISHAP=\"{name}\"' {options}\n{mishaps_source.read_text()}"


def test_kernels_become_names_and_a_failed_edit_takes_them_away(notebook):
    cell = '%%ascendc\n#include "seven.h"\n__global__ __vector__ void put(__gm__ int* x) { x[1] = SEVEN; }'
    assert notebook.run(cell)[0] is None
    assert notebook.run("put[1](x); print(x[1])") == (None, "7\n")
    error, shown = notebook.run(cell.replace("SEVEN", "EIGHT"))
    assert error == "CompileError"
    assert "cell.asc:3" in shown
    assert "ascend_sim" not in shown.replace("ascend_sim.explain", "")
    assert notebook.run("put")[0] == "NameError"


@pytest.mark.parametrize("name", ["host_segfault", "host_flood", "device_recursion", "device_loop"])
def test_the_notebook_outlives_a_program(name, notebook, program):
    error, shown = notebook.run(program(name, "--timeout 1" * (name == "device_loop")))
    assert error == "RunError"
    assert f"// {name}" in shown
    assert notebook.run("1 + 1") == (None, "2")


def test_interrupting_a_program(notebook, program):
    error, _ = notebook.run(program("device_loop"), lambda: notebook.await_output("started"))
    assert error == "KeyboardInterrupt"
    assert not notebook.running(b".exe")
    assert notebook.run(program("fine"))[0] is None


def test_interrupting_a_kernel_call(notebook, mishaps_source):
    kernels = mishaps_source.read_text().partition("// The host.")[0]
    assert notebook.run(f"%%ascendc\n{kernels}")[0] is None
    call = "import threading; threading.Timer(0.5, print, ['started']).start(); device_loop[1](x)"
    assert notebook.run(call, lambda: notebook.await_output("started"))[0] == "KeyboardInterrupt"
    assert notebook.run("fine[1](x); print(x[0])") == (None, "7\n")


def test_interrupting_the_compiler(notebook):
    def both_compiling():
        assert notebook.family.becomes(lambda _: len(notebook.running(b"-fpreprocessed")) == 2)

    assert notebook.run(ENDLESS_COMPILE, both_compiling)[0] == "KeyboardInterrupt"
    assert notebook.family.becomes(lambda _: not notebook.running(b"cc1plus"))


@pytest.mark.parametrize("line", ["--arch dav-1", "--timeout 0", "'open", "not-a-name"])
def test_a_bad_first_line_is_a_usage_error(line, notebook):
    assert "UsageError" in notebook.run(f"%%ascendc {line}\nint main() {{}}")[1]


def test_bisheng_is_in_reach(notebook):
    assert "ascend-sim" in notebook.run("!bisheng --version")[1]


def test_nothing_outlives_a_killed_kernel(tmp_path_factory, family, program):
    notebook = Notebook(tmp_path_factory.mktemp("k"), family)
    notebook.run("%load_ext ascend_sim")
    notebook.client.execute(program("device_loop"))
    notebook.await_output("started")
    os.kill(notebook.manager.provisioner.pid, signal.SIGKILL)
    assert family.becomes(lambda members: not members)
    notebook.client.stop_channels()
    notebook.manager.shutdown_kernel(now=True)
