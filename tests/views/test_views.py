import base64
import json
import subprocess
import sys
from bisect import bisect_right

import numpy as np
import pytest

import ascend_sim
from ascend_sim import views
from ascend_sim.chips import CHIPS
from ascend_sim.runs import Run
from ascend_sim.timing import analysis

MAIN = """
#include "acl/acl.h"
int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    int32_t host[16] = {5}, *x, *z;
    aclrtMalloc((void**)&x, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&z, 128, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, 64, host, 64, ACL_MEMCPY_HOST_TO_DEVICE);
    patch<<<1, nullptr, nullptr>>>(x, z);
    patch<<<2, nullptr, nullptr>>>(x, z);
    aclrtSynchronizeDevice();
    printf("done\\n");
    aclrtFree(x);
    aclrtFree(z);
    aclrtResetDevice(0);
    aclFinalize();
}
"""


def every_view(samples):
    run, racy = samples.add(), samples.add(mistake=samples.RACE)
    both = {"one buffer": samples.add(buffers=1), "two $buffers^$ 缓冲": run}
    return [
        *(views.overview(each) for each in (run, racy, samples.add(mistake=samples.DEADLOCK), samples.spread())),
        *(run.player(), run.memory(), run.accesses(), samples.spread().threads(), run.differences("z", run["x"])),
        *(views.timeline(both, critical_path=True), views.scoreboard(both), views.roofline(both)),
        *(samples.doubled().lanes(), views.chip(), views.layouts(), views.tiling(samples.add, tile=[512, 1024])),
    ]


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_stills_are_stable_and_a_notebook_of_them_is_under_a_megabyte(samples):
    def saved():
        bundles = [view._repr_mimebundle_()[0] for view in every_view(samples)]
        return [(bundle["text/plain"], bundle["image/png"]) for bundle in bundles]

    first = saved()
    assert saved() == first
    assert all(base64.b64decode(png).startswith(b"\x89PNG") and text for text, png in first)
    assert len(json.dumps(first)) < 600_000


def test_running_a_kernel_loads_no_drawing_library():
    script = (
        "import sys, ascend_sim; print(ascend_sim.compile('__global__ __vector__ void f() {}').f[1]());"
        "assert not {'matplotlib', 'IPython', 'ipywidgets', 'ascend_sim.views'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_memory_holds_the_tile_whose_copy_ended_last(samples):
    run = samples.add(n=2 * 5 * 64, cores=2, tile=64)
    trace = run.launches[0].trace
    on_line = analysis.per_row(trace, [each["line"] == samples.line_of("Add(c") for each in trace.operations], bool)
    ends = trace.rows["end"][on_line & (trace.rows["core"] == 1)]
    assert run.memory("outZ", core=1, at=ends[0] - 1).contents()[1].all()
    for at, tile in ((ends[0], 0), (ends[2] - 1, 0), (ends[2], 2), (ends[4] + 1, 4)):
        values, unwritten = run.memory("outZ", core=1, at=at).contents()
        assert not unwritten.any()
        np.testing.assert_array_equal(values, run["z"][(5 + tile) * 64 :][:64])


def test_memory_shows_scalar_stores_and_unwritten_elements(samples):
    values, unwritten = samples.patch().memory("scratch", core=1).contents()
    assert np.flatnonzero(~unwritten).tolist() == [*range(8), 9]
    assert values[~unwritten].tolist() == [*range(8), 78]


def test_memory_replays_the_order_in_which_a_race_bit(samples):
    run = samples.add(n=64, cores=1, tile=64, mistake=samples.RACE)
    assert not run.memory("outZ").contents()[1].any()
    assert run.let_race_bite().memory("outZ").contents()[1].all()


def test_a_partners_write_shows_in_the_core_that_it_reaches(samples):
    run = samples.handed()
    assert [[each.name for each in run.memory(core=core).buffers] for core in range(3)] == [["staged"], [], ["landed"]]
    np.testing.assert_array_equal(run.memory(core=2).contents()[0], run["x"])
    assert [shape.get("text") for shape in run.player().scene().shapes].count("filling") == 2
    path = analysis.critical_path(run.launches[0].trace)
    assert [step.pipe.name for step in path if step.pipe.name != "S"] == ["MTE2", "MTE1", "MTE3"]
    assert sum(step.end - step.start for step in path) == pytest.approx(path[-1].end)


def test_a_queue_buffer_goes_round_its_states(samples):
    player = samples.add(n=3 * 4096, cores=1, tile=4096, buffers=1).player()
    labels = [shape for shape in player.scene().shapes if shape.get("text") in ("free", "filling", "ready", "in use")]
    first_slot = [shape for shape in labels if shape["y"] == labels[0]["y"]]
    states = [shape["text"] for step in player.steps for shape in first_slot if bisect_right(shape["when"], step) % 2]
    assert len(states) == len(player.steps)
    changes = [state for number, state in enumerate(states) if states[number - 1 : number] != [state]]
    assert [state for state in changes if state not in ("ready", "free")] == ["filling", "in use"] * 3
    assert changes[0] == changes[-1] == "free"


def test_accesses_are_counted_for_each_byte(samples):
    read, written = samples.patch().accesses().heats()
    assert np.repeat(read.counts, np.diff(read.edges)).tolist() == [2] * 32 + [0] * 32
    assert np.repeat(written.counts, np.diff(written.edges)).tolist() == ([1] * 32 + [0] * 32) * 2
    assert written.blocks[written.counts == 1].tolist() == [0, 1]


def test_a_deadlock_is_drawn_as_waits_without_end(samples):
    (track,) = samples.add(mistake=samples.DEADLOCK).timeline().spec()["tracks"]
    assert track["heading"] == "deadlocked"
    assert "waits for ever (flag MTE2_V id 3)" in track["causes"].values()


def test_differences_tell_wrong_from_unwritten():
    got, expected = ascend_sim.empty((3, 4), np.float16), np.ones((3, 4))
    got[:2] = 1
    got[1, 2] = np.nan
    view = views.differences(got, expected, name="z")
    assert repr(view).splitlines() == [
        "z: 5 of 12 elements differ",
        "First: z[1, 2] is nan, and should be 1.0",
        "Last: z[2, 3] is unwritten, and should be 1.0",
        "Unwritten: 4",
    ]
    assert view.scene().shapes[0]["codes"] == [0] * 6 + [1, 0] + [3] * 4


@pytest.mark.parametrize("shape", [(1,), (65,), (1_000_003,), (700, 301), (3, 5, 7)])
def test_one_wrong_element_is_never_lost_in_a_large_map(shape):
    got = np.zeros(shape, np.int64)
    got.flat[-1] = 1
    grid = views.differences(got, np.zeros(shape, np.int64)).scene().shapes[0]
    assert len([code for code in grid["codes"] if code > 0]) == 1
    assert len(grid["codes"]) <= 128 * 48


def test_layouts_agree_with_reshaping():
    matrix = np.arange(32 * 48).reshape(32, 48)
    blocks = matrix.reshape(2, 16, 3, 16)
    orders = {"ND": (0, 1, 2, 3), "NZ": (2, 0, 1, 3), "ZN": (0, 2, 3, 1), "ZZ": (0, 2, 1, 3)}
    grids = [shape for shape in views.layouts(32, 48).scene().shapes if shape["kind"] == "cells"]
    for memory, order in zip(grids[1::2], orders.values(), strict=True):
        assert memory["keys"] == blocks.transpose(order).ravel().tolist()


def test_banks():
    assert [CHIPS["dav-3510"].banks.of(at) for at in (31, 32, 256, 512)] == [(0, 0), (1, 0), (0, 1), (0, 0)]
    assert [CHIPS["dav-2201"].banks.of(at) for at in (256, 512, 0x10020)] == [(8, 0), (0, 0), (1, 1)]


@pytest.mark.parametrize(("stride", "lines"), [(1, "1 line"), (2, "2 lines"), (16, "16 lines")])
def test_a_warp_touches_more_lines_as_its_stride_grows(samples, stride, lines):
    assert f"load x, 32 lanes, {lines} of GM" in samples.spread(stride).threads().summary()


def test_lanes_open_at_the_tail_with_the_registers_values(samples):
    view = samples.doubled().lanes(call=1)
    assert f"Add on line {samples.line_of('Reg::Add')}, 8 of 64 lanes" in view.summary()
    first, _, mask, result = view.rows()
    assert first.texts[6:10] == ["70", "71", "?", "?"]
    assert mask.texts == ["1"] * 8 + ["0"] * 56
    assert result.texts[6:10] == ["140", "142", "0", "0"]
    view.adjust({"step": 1})
    assert view.rows()[-1].texts[:3] == ["0", "1", "2"]  # As floats, though a load only moves bits.


def test_the_scoreboard_gives_no_time_to_a_failed_run(samples):
    board = views.scoreboard(
        {"racy": samples.add(mistake=samples.RACE), "add": samples.add(), "simt": samples.spread()}
    )
    racy, add, simt = board.summary().splitlines()
    assert racy == "racy: fails (race)"
    assert "1.00x, GM 768 KB" in add
    assert f"GM {(64 + 16) * 4} B" in simt


def test_a_program_is_drawn_launch_after_launch_and_replayed_quietly(samples):
    from ascend_sim.programs import Program, executable
    from ascend_sim.toolchain.build import BuildOptions, Source

    printed = bytearray()
    run = Program(
        [executable(Source("two.asc", samples.SOURCE + MAIN), BuildOptions("dav-3510"))],
        "dav-3510",
        stdout=printed.extend,
    ).run()
    (track,) = run.timeline().spec()["tracks"]
    assert [len(group["spans"]) // 2 for group in track["groups"]] == [2, 1]
    assert run.memory(core=2).contents()[0][[0, 9]].tolist() == [5, 78]
    assert printed == b"done\n"


@pytest.mark.parametrize(
    ("source", "status"), [(MAIN, 0), ("int main() { oops }", 2)], ids=["runs", "does not compile"]
)
def test_run_writes_a_page(samples, tmp_path, source, status):
    (tmp_path / "two.asc").write_text(samples.SOURCE + source, "utf-8")
    command = [sys.executable, "-m", "ascend_sim.cli", "run", "two.asc", "--html", "out.html"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == status
    specs = json.loads((tmp_path / "out.html").read_text("utf-8").split('id="specs">')[1].split("</script>")[0])
    assert len(specs) == (4 if status == 0 else 1)
    assert specs[0]["tone"] == ("error" if status else "good")


def test_a_run_without_launches_still_shows_itself():
    data, _ = Run("dav-3510", [], [])._repr_mimebundle_()
    assert data["text/plain"] == "no launches on simulated dav-3510: no findings"


@pytest.mark.parametrize(
    ("show", "message"),
    [
        (lambda samples: samples.add().timeline(cores=8), "there is no core 8: this run used 8 cores"),
        (lambda samples: samples.add().memory("c"), r"no buffer `c`; it has inX\[0\], inX\[1\]"),
        (lambda samples: samples.add().lanes(), "makes 0 calls of SIMD vector functions"),
        (lambda samples: samples.add().threads(), "no SIMT threads"),
        (lambda samples: samples.spread().memory(), r"use `run.threads\(\)`"),
        (lambda samples: samples.add().differences("z", np.zeros(3)), "they must agree"),
        (lambda samples: views.layouts(128, 128), "each side is from 1 to 64"),
        (lambda samples: views.quiz("?", views.wrong("a", ""), views.wrong("b", "")), "a right one"),
        (lambda samples: views.chip().save("chip.pdf"), ".png or .html"),
    ],
)
def test_bad_requests_say_what_is_wrong(samples, show, message):
    with pytest.raises(ValueError, match=message):
        show(samples)
