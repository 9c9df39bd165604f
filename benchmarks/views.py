"""How soon a large trace opens in JupyterLab, how fluid it stays, and how soon an edited lesson cell answers.

    python benchmarks/views.py

Times are by the clock, in headless Chromium without a GPU. Each is set beside the same for a small trace.
"""

import runpy
import statistics
import tempfile
import time
from pathlib import Path

VIEW_TESTS = Path(__file__).parents[1] / "tests/views"
TRACES = {"128 instructions": "add()", "100,000 instructions": "add(n=25_000 * 64, tile=64)"}
PAINTED = "document.querySelector('.asv-range')?.textContent"
FRAMES = """async (canvas) => {
    const frame = () => new Promise(requestAnimationFrame);
    const times = [];
    for (let step = 0; step < 90; step++) {
        const began = await frame().then(() => performance.now());
        const turn = step < 60 ? { ctrlKey: true, deltaY: step < 30 ? -8 : 6 } : { deltaX: 20 };
        canvas.dispatchEvent(new WheelEvent("wheel", { ...turn, clientX: 600, cancelable: true }));
        await frame();
        times.push(performance.now() - began);
    }
    return times;
}"""


def seconds_to_paint(notebook, *cells: str) -> float:
    notebook.run("pass")
    began = time.perf_counter()
    for cell in cells:
        notebook.run(cell)
    notebook.page.wait_for_function(PAINTED)
    return time.perf_counter() - began


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        runpy.run_path(str(VIEW_TESTS / "notebook.py"))["opened"](Path(folder)) as notebook,
    ):
        print(f"{'trace':22}{'opens in':>10}{'ratio':>8}{'median frame':>14}{'slowest frame':>15}")
        first = 0.0
        for name, call in TRACES.items():
            times = []
            for _ in range(3):
                notebook.run(f"run = {call}")
                times.append(seconds_to_paint(notebook, "run"))
            opens, frames = min(times), notebook.page.locator(".asv canvas").evaluate(FRAMES)
            first = first or opens
            fluidity = f"{statistics.median(frames):11.0f} ms{max(frames):12.0f} ms"
            print(f"{name:22}{opens:8.2f} s{opens / first:7.1f}x{fluidity}")

        kernel = (VIEW_TESTS / "kernels.asc").read_text("utf-8").partition("// Every block")[0]
        launch = "x = np.ones(65536, np.float32); add[8](x, x + 1, ascend_sim.empty(len(x)), len(x), 2048, 2, 0)"
        edits = [f"%%ascendc\n{kernel}constexpr long edit = {time.time_ns() + count};" for count in range(3)]
        quickest = min(seconds_to_paint(notebook, edit, launch) for edit in edits)
        print(f"an edited kernel, compiled, run and shown: {quickest:.2f} s")


if __name__ == "__main__":
    main()
