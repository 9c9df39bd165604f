"""One warp, request by request: which lanes are active, which lines of memory they touch, and whom they read."""

from typing import Any

from ascend_sim.checks.thread_places import WARP
from ascend_sim.checks.thread_requests import BANK_BYTES, BANKS, LINE_BYTES
from ascend_sim.findings import plural
from ascend_sim.runs import Run
from ascend_sim.views.figure import Control, Figure
from ascend_sim.views.recording import recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene
from ascend_sim.views.theme import SERIES

LEFT, LANE, ROW, ROWS = 176, 15, 17, 12
FILLS = [("S", 0.15), ("muted", 0.75), *((colour, 1) for colour in SERIES)]
IDLE, ACTIVE, FIRST_COLOUR = 0, 1, 2


class Warps(Figure):
    def __init__(self, run: Run, warp: int, line: int | None) -> None:
        self.recording = recording_of(run)
        self.threads = {number: each.threads for number, each in enumerate(run.launches) if each.threads}
        warps = {
            f"{self.recording.launch_label(number)}block {each['block']}, warp {each['warp']}": (
                number,
                each["block"],
                each["warp"],
            )
            for number, threads in self.threads.items()
            for each in threads["requests"]
        }
        if not warps:
            raise ValueError("this run has no SIMT threads")
        if not (chosen := [each for each in warps.values() if each[2] == warp]):
            raise ValueError(f"warp {warp} was not sampled; these were: {'; '.join(list(warps)[:16])}")
        super().__init__("A warp at work", warp=Control.at("Warp", warps, chosen[0]))
        self._choose_warp()
        rows = [number for number, each in enumerate(self.requests) if line in (None, each["line"])]
        if not rows:
            raise ValueError(f"this warp made no request on line {line}")
        self.controls["step"].index = max(rows, key=lambda number: bool(self._targets(self.requests[number])))

    def _choose_warp(self) -> None:
        """Plain code gets a row only where the set of active lanes changes."""
        launch, *warp = self["warp"]
        places, self.requests = self.threads[launch]["places"], list[dict[str, Any]]()
        for request in self.threads[launch]["requests"]:
            same_lanes = self.requests and self.requests[-1]["active"] == request["active"]
            if [request["block"], request["warp"]] == warp and not (
                same_lanes and places[request["place"]]["kind"] == "step"
            ):
                self.requests.append(places[request["place"]] | request)
        self.controls["step"] = Control(
            "Step", {str(number + 1): number for number in range(len(self.requests))}, slider=True
        )

    def adjust(self, settings: dict[str, Any]) -> None:
        super().adjust(settings)
        if "warp" in settings:
            self._choose_warp()

    @staticmethod
    def _targets(request: dict[str, Any]) -> dict[int, int]:
        """For each lane that has one: its line of GM, its sub-bank of UB, or the lane that it reads."""
        values = request.get("offsets") or request.get("sources") or []
        given = {lane: value for lane, value in enumerate(values) if value is not None}
        if request["space"] == "UB":
            return {lane: offset // BANK_BYTES % BANKS for lane, offset in given.items()}
        return {lane: value // LINE_BYTES if request["space"] else value for lane, value in given.items()}

    @staticmethod
    def _what(request: dict[str, Any]) -> str:
        return (
            "runs" if request["kind"] == "step" else f"{request['api'] or request['kind']} {request['array']}".strip()
        )

    def _cost(self, request: dict[str, Any]) -> str:
        lanes, targets = plural(request["active"].bit_count(), "lane"), self._targets(request)
        if request["space"] == "GM":
            return f"{lanes}, {plural(len(set(targets.values())), 'line')} of GM"
        return f"{lanes}, mean UB passes: {request['passes']:.3g}" if request["space"] else lanes

    def summary(self) -> str:
        (_, block, warp), request = self["warp"], self.requests[self["step"]]
        partial = sum(each["active"].bit_count() < WARP for each in self.requests)
        return (
            f"Block {block}, warp {warp}, line {request['line']}: {self._what(request)}, {self._cost(request)}\n"
            f"Some lanes are idle in {partial} of its {plural(len(self.requests), 'step')}."
        )

    def extras(self) -> dict[str, Any]:
        request, files = (
            self.requests[self["step"]],
            {each["file"] for threads in self.threads.values() for each in threads["places"]},
        )
        return {
            "key": self.recording.key,
            "sources": self.recording.listing(files),
            "place": (request["file"], request["line"]),
        }

    def _codes(self, request: dict[str, Any]) -> list[int]:
        targets = self._targets(request) if request["space"] else {}
        order = sorted(set(targets.values()))
        colours = {lane: FIRST_COLOUR + order.index(target) % len(SERIES) for lane, target in targets.items()}
        return [colours.get(lane, ACTIVE if request["active"] >> lane & 1 else IDLE) for lane in range(WARP)]

    def _tips(self, request: dict[str, Any]) -> list[str]:
        doing = {lane: "is active" for lane in range(WARP) if request["active"] >> lane & 1}
        for lane, target in self._targets(request).items():
            if not request["space"]:
                doing[lane] = f"reads lane {target}"
                continue
            where, array = "line" if request["space"] == "GM" else "sub-bank", request["array"] or request["space"]
            doing[lane] = f"touches byte {request['offsets'][lane]:,} of {array}, in {where} {target}"
        return [
            f"lane {lane} (thread {request['warp'] * WARP + lane}) {doing.get(lane, 'sits this out')}"
            for lane in range(WARP)
        ]

    def scene(self) -> Scene:
        scene, first = Scene(), self["step"] // ROWS * ROWS
        scene.text(MARGIN, 8, "source line", "muted", size=10)
        for lane in range(0, WARP, 4):
            scene.text(LEFT + lane * LANE, 8, str(lane) if lane else "lane 0", "muted", size=10)
        for number, request in enumerate(self.requests[first : first + ROWS], first):
            y, chosen = 18 + (number - first) * ROW, number == self["step"]
            if chosen:
                scene.box(MARGIN - 3, y - 1, WIDTH - 2 * MARGIN + 6, ROW, "accent", opacity=0.12, radius=3)
            scene.text(MARGIN + 22, y + 7, str(request["line"]), "muted", size=11, anchor="end")
            scene.text(
                MARGIN + 30, y + 7, self._what(request), size=11, mono=True, bold=chosen, room=LEFT - MARGIN - 32
            )
            scene.cells(
                LEFT,
                y,
                LANE,
                ROW - 1,
                WARP,
                self._codes(request),
                FILLS,
                tips=self._tips(request),
                choose={"step": number},
            )
            scene.text(LEFT + WARP * LANE + 10, y + 7, self._cost(request), "ink" if chosen else "muted", size=11)
        keys = [
            ("idle", *FILLS[IDLE]),
            ("active", *FILLS[ACTIVE]),
            ("a colour for each line of GM, or sub-bank of UB", *FILLS[FIRST_COLOUR]),
        ]
        scene.legend(scene.height + 12, keys, LEFT)
        self._draw_targets(scene, self.requests[self["step"]])
        return scene

    def _draw_targets(self, scene: Scene, request: dict[str, Any]) -> None:
        """The lanes above, what they reach below, and an arrow in the direction in which the data goes."""
        if not (targets := self._targets(request)):
            return
        space, codes, top = request["space"], self._codes(request), scene.height + 36
        bottom, reached = top + 64, sorted(set(targets.values()))
        shown = reached if space == "GM" else list(range(WARP))
        pitch = min(WARP * LANE / len(shown), 120)
        scene.text(MARGIN, top - 16, f"Line {request['line']}: {self._what(request)}", bold=True)
        below = {"GM": f"{LINE_BYTES}-byte lines of GM", "UB": "sub-banks of UB", "": "lanes that are read"}[space]
        for y, label in ((top, "lanes"), (bottom, below)):
            scene.text(LEFT - 8, y + 8, label, "muted", size=11, anchor="end")
        scene.cells(LEFT, top, LANE, 16, WARP, codes, FILLS, tips=self._tips(request))
        for place, target in enumerate(shown):
            scene.box(LEFT + place * pitch, bottom, pitch - 1, 15, "panel", "rule")
            scene.text(
                LEFT + (place + 0.5) * pitch, bottom + 25, str(target), "muted", size=9, anchor="middle", room=pitch
            )
        for lane, target in targets.items():
            left, width, colour = LEFT + shown.index(target) * pitch, pitch - 1, FILLS[codes[lane]][0]
            if space == "GM":
                left += request["offsets"][lane] % LINE_BYTES / LINE_BYTES * width
                width *= min(request["size"] / LINE_BYTES, 1)
            scene.box(left, bottom, max(width, 1.5), 15, colour)
            ends = [(left + width / 2, bottom), (LEFT + (lane + 0.5) * LANE, top + 16)]
            scene.line(ends if request["kind"] in ("load", "call") else ends[::-1], colour, arrow=True)
        if space == "GM":
            used = len({request["offsets"][lane] for lane in targets}) * request["size"]
            moved = max(len(reached) * LINE_BYTES, used)
            scene.text(LEFT + WARP * LANE + 10, bottom + 8, f"{used:,} B used of {moved:,} B moved", size=11)
