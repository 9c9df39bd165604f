"""Makes the pictures in docs/images, from JupyterLab."""

import io
import runpy
import tempfile
from pathlib import Path

from PIL import Image

HERE = Path(__file__).parent


def main(lab):
    def keep(name, view):
        lab.page.wait_for_timeout(600)
        picture = Image.open(io.BytesIO(view.screenshot())).convert("RGB")
        picture.quantize(dither=Image.Dither.NONE).save(HERE.parents[1] / f"docs/images/{name}.png", optimize=True)

    view = lab.show("add(mistake=RACE, n=4 * 2 * 4096, cores=4, tile=4096)")
    view.get_by_role("button", name="Show on the timeline").first.click()
    keep("timeline", view)
    keep("player", lab.show("add(cores=2, n=16384).player()"))
    view = lab.show("views.tiling(add, tile=[1024, 4096, 16384], cores=[2, 4, 8], buffers=[1, 2])")
    for slider, text in (("tile", "tile 4096"), ("buffers", "buffers 2"), ("cores", "cores 4")):
        view.get_by_label(slider, exact=True).press("ArrowRight")
        view.locator("svg text", has_text=text).first.wait_for()
    keep("tiling", view)
    view = lab.show("views.layouts()")
    view.locator("svg > g").first.hover(position={"x": 70, "y": 150})
    keep("layouts", view)
    lab.theme("Dark")
    keep("memory", lab.show("add().memory('outZ', at=900)"))
    keep("roofline", lab.show("views.roofline({'one core': add(cores=1), '8 cores': add(n=2**20, tile=8192)})"))
    keep("lanes", lab.show("doubled().lanes()"))
    keep("threads", lab.show("spread().threads()"))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        runpy.run_path(str(HERE / "notebook.py"))["opened"](Path(folder), 1.5) as lab,
    ):
        main(lab)
