"""Each view, operated in a real JupyterLab. One server and one browser serve them all."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("lab")
LOAD_LANE, VECTOR_LANE = 63, 89  # Heights on the canvas, in the first core.


def span(view):
    return [int(number.replace(",", "")) for number in re.findall(r"[\d,]+", view.locator(".asv-range").inner_text())]


def pixels(view):
    view.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return view.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")


def press(view, name):
    view.get_by_role("button", name=name, exact=True).click()


def shown_text(view, text):
    return view.locator("svg text").filter(has_text=text, visible=True)


def test_timeline_zooms_pans_and_toggles(lab):
    view = lab.show("add()")
    expect(view.locator(".asv-title")).to_contain_text("add<<<8>>> on simulated dav-3510: no findings")
    whole, (_, total) = pixels(view), span(view)
    press(view, "Zoom in")
    assert pixels(view) != whole
    assert span(view) == pytest.approx([total / 4, 3 * total / 4], abs=1)

    box = view.locator("canvas").bounding_box()
    lab.page.mouse.move(box["x"] + 500, box["y"] + 60)
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + 400, box["y"] + 60, steps=3)
    lab.page.mouse.up()
    pixels(view)
    low, high = span(view)
    assert low > total / 4 + 10
    assert high - low == pytest.approx(total / 2, abs=2)

    press(view, "Fit")
    assert pixels(view) == whole
    for option in ("Stalls", "Every flag", "Critical path"):
        before = pixels(view)
        press(view, option)
        assert pixels(view) != before, option


def test_a_stall_gives_its_cause_and_an_instruction_its_operands(lab, samples):
    view = lab.show("add()")
    canvas = view.locator("canvas")
    canvas.click(position={"x": 160, "y": VECTOR_LANE})
    cause = f"waits for MTE2 to fill a buffer (EnQue, line {samples.line_of('inX.EnQue')})"
    expect(view.locator(".asv-facts")).to_contain_text(cause)
    expect(view.locator(".asv-selected")).to_contain_text("inX.DeQue")

    canvas.press("ArrowUp")
    for _ in range(2):
        canvas.press("ArrowRight")
    expect(view.locator(".asv-facts")).to_contain_text("GM, x bytes 8,192 to 16,384")
    expect(view.locator(".asv-selected")).to_contain_text("DataCopy(a, xGm[at], tile)")
    expect(canvas).to_be_focused()


def test_a_finding_leads_to_its_instruction(lab):
    view = lab.show("add(mistake=RACE)")
    expect(view.locator(".asv-finding").first).to_contain_text("`Add` may read `a` before `DataCopy` has written it")
    view.get_by_role("button", name="Show on the timeline").first.click()
    expect(view.locator(".asv-facts")).to_contain_text("Add on pipe V")


def test_two_runs_share_a_clock(lab):
    view = lab.show("views.timeline({'one': add(buffers=1), 'two': add()})")
    canvas = view.locator("canvas")
    near_the_end = canvas.bounding_box()["width"] - 100  # Core 0 starts first, and so ends before the others.
    canvas.hover(position={"x": near_the_end, "y": 145})
    expect(view.locator(".asv-tip")).to_contain_text("DataCopy on pipe MTE3")
    canvas.hover(position={"x": near_the_end, "y": 145 + 136})
    expect(view.locator(".asv-tip")).to_be_hidden()  # The second run has ended by then.


def test_player_steps_plays_and_scrubs(lab):
    view = lab.show("add().player(at=0)")
    expect(shown_text(view, "free")).to_have_count(6)
    while not shown_text(view, "filling").count():
        press(view, "Step forward")
    expect(view.locator(".asv-lit")).to_contain_text("DataCopy(a, xGm[at], tile);MTE2")
    press(view, "Step back")
    expect(shown_text(view, "filling")).to_have_count(0)

    press(view, "Play")
    expect(shown_text(view, "in use").first).to_be_visible()
    view.get_by_label("Moment").press("End")
    expect(shown_text(view, "free")).to_have_count(6)
    expect(view.get_by_role("button", name="Play")).to_be_visible()


def test_views_of_a_run_share_moment_and_line(lab):
    lab.run("run = add()")
    timeline, player, memory, other = lab.show("run", "run.player(at=0)", "run.memory('inY')", "add().player(at=0)")
    expect(shown_text(memory, "all unwritten")).to_be_visible()
    timeline.locator("canvas").click(position={"x": 200, "y": LOAD_LANE})
    expect(player.locator(".asv-selected")).to_contain_text(re.compile(r"DataCopy\([ab], .*MTE2"))
    assert span(player)[0] > 0
    assert span(other)[0] == 0

    player.get_by_label("Moment").press("End")
    expect(shown_text(memory, "all written")).to_be_visible()
    expect(shown_text(memory, re.compile("^8194$"))).to_be_visible()  # y[2 * 2048 + 1]
    memory.get_by_label("Core", exact=True).select_option(label="core 1")
    expect(shown_text(memory, re.compile("^24578$"))).to_be_visible()
    memory.get_by_label("Colour by").select_option(label="bank group")
    expect(shown_text(memory, "group 7")).to_have_count(16)


def test_an_element_is_followed_through_the_layouts(lab):
    view = lab.show("views.layouts(32, 32)")
    picture = view.locator("svg")
    for key in ("ArrowRight", "ArrowDown", "ArrowRight"):
        picture.press(key)
    expect(view.locator(".asv-note")).to_have_text("Element (1, 1) lies at offset ND 33, NZ 17, ZN 17, ZZ 17")
    expect(view.locator(".asv-rings rect")).to_have_count(8)
    picture.locator("> g").first.hover(position={"x": 2, "y": 10})
    expect(view.locator(".asv-tip")).to_have_text("Element (1, 0) lies at offset ND 32, NZ 16, ZN 1, ZZ 16")


def test_tiling_sliders_rerun_the_kernel(lab):
    view = lab.show("views.tiling(add, tile=[2048, 16384, 'oops'], cores=[2], buffers=[2, 1])")
    expect(shown_text(view, "48 KB of 256 KB")).to_be_visible()
    view.get_by_label("tile", exact=True).press("ArrowRight")
    expect(shown_text(view, "does not fit")).to_be_visible()
    view.get_by_label("buffers", exact=True).press("ArrowRight")
    expect(shown_text(view, "192 KB of 256 KB")).to_be_visible()
    expect(shown_text(view, "fails: capacity")).to_be_visible()
    view.get_by_label("tile", exact=True).press("ArrowRight")
    expect(view.get_by_role("alert")).to_contain_text("`tile`")


def test_a_warp_is_stepped_through(lab):
    view = lab.show("spread().threads()")
    expect(shown_text(view, "128 B used of 1,024 B moved")).to_be_visible()
    for _ in range(2):
        view.get_by_label("Step", exact=True).press("ArrowRight")
    expect(shown_text(view, "lanes that are read")).to_be_visible()
    expect(view.locator(".asv-selected")).to_contain_text("asc_shfl_xor")


def test_registers_are_stepped_through(lab):
    view = lab.show("doubled().lanes()")
    expect(view.locator(".asv-selected")).to_contain_text("Reg::Add")
    expect(shown_text(view, re.compile("^71$"))).to_be_visible()  # Twice the last element.
    view.get_by_label("Step", exact=True).press("ArrowRight")
    expect(view.locator(".asv-selected")).to_contain_text("Reg::StoreAlign")
    expect(shown_text(view, "UB byte")).to_be_visible()


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("views.differences([1, 2], [3, 2], name='z')", "z[0] is 1, and should be 3"),
        ("add().roofline()", "0.0833 operations a byte"),
        ("views.scoreboard({'only': add()})", "µs to launch"),
        ("patch().accesses()", "x bytes 0 to 4: read 2 times"),
        ("views.chip()", "MTE2: copies in from GM"),
    ],
)
def test_pictures_can_be_read_with_the_keys(lab, expression, said):
    view = lab.show(expression)
    view.locator("svg").press("ArrowRight")
    expect(view.locator(".asv-note")).to_contain_text(said)


def test_quiz_and_hints(lab):
    lab.run("quiz = views.quiz('Which waits?', views.wrong('`<b>EnQue`', 'Signals.'), views.right('DeQue', 'Waits.'))")
    quiz, hints = lab.show("quiz", "views.hints('First.', 'Second.')")
    quiz.get_by_role("button", name="<b>EnQue").click()
    expect(quiz).to_contain_text("Not quite. Signals.")
    expect(quiz).not_to_contain_text("Waits.")
    quiz.get_by_role("button", name="DeQue").press("Enter")
    expect(quiz).to_contain_text("Right. Waits.")

    press(hints, "Show hint 1 of 2")
    expect(hints.get_by_role("listitem")).to_have_text(["First."])
    press(hints, "Show hint 2 of 2")
    expect(hints.get_by_role("listitem")).to_have_text(["First.", "Second."])
    lab.run("assert quiz.chosen == [0, 1], quiz.chosen")


def test_a_saved_page_works_alone_and_keeps_source_as_text(lab, samples, tmp_path):
    from ascend_sim import views

    views.save_page(tmp_path / "run.html", samples.patch())
    with lab.page.context.new_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "run.html").as_uri())
        expect(page.locator(".asv")).to_have_count(4)
        page.locator("canvas").press("ArrowRight")
        expect(page.locator(".asv-figure .asv-source")).to_contain_text(
            '</script><img src=x onerror="window.broken=1"> 中文'
        )
        expect(page.locator(".asv-selected")).to_have_count(2)
        assert not page.locator("img").count()
        assert len(requests) == 1


def test_ascendc_cells_are_highlighted_as_cpp(lab):
    keyword = lab.page.locator(".jp-Cell .cm-line span", has_text=re.compile("^constexpr$"))
    lab.run("constexpr = 1")
    expect(keyword).to_have_count(0)
    lab.run("%%ascendc\nconstexpr int n = 1;")
    expect(keyword).to_have_css("font-weight", "700")
    lab.run("constexpr = 1")
    expect(keyword).to_have_count(0)


def test_a_long_run_shows_progress_and_leaves_nothing(lab):
    lab.run("%%ascendc\n__global__ __vector__ void spin() { while (block_idx == 1) {} }")
    lab.start("spin[4](timeout=3, check=False);")
    expect(lab.page.locator(".jp-OutputArea")).to_contain_text("of 4 blocks done")
    expect(lab.page.locator("progress")).to_have_count(0)


def test_a_reopened_notebook_shows_pictures(lab):
    lab.show("add()")
    lab.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    lab.page.reload()
    lab.wait_until_ready()
    expect(lab.page.locator(".jp-OutputArea img")).to_be_visible()
    expect(lab.page.locator(".jp-OutputArea")).not_to_contain_text("model not found")


def test_views_follow_the_dark_theme(lab):
    view = lab.show("add()")
    light = pixels(view)
    lab.theme("Dark")
    expect(view).to_have_css("background-color", "rgb(22, 25, 30)")
    assert pixels(view) != light
