"""The host's and the device's share of some framework calls, side by side."""

from collections.abc import Mapping

from ascend_sim.frameworks.activity import SUBMIT_US, Activity
from ascend_sim.views.figure import Figure
from ascend_sim.views.scene import MARGIN, WIDTH, Scene

LEFT, ROW = MARGIN + 70, 20


class Activities(Figure):
    def __init__(self, activities: Mapping[str, Activity]) -> None:
        super().__init__("Host and device (times are a model's estimates)")
        self.activities = activities

    def summary(self) -> str:
        return "\n".join(f"{name}: {activity!r}" for name, activity in self.activities.items())

    def scene(self) -> Scene:
        scene, y = Scene(), 36
        scale = (WIDTH - MARGIN - LEFT) / max([1.0, *(each.estimated_us for each in self.activities.values())])
        scene.legend(10, [("submitting", "S", 0.45), ("your kernel", "V", 1), ("built in", "MTE2", 1)], LEFT)
        for name, activity in self.activities.items():
            scene.text(MARGIN, y, f"{name}: {activity.estimated_us:.1f} µs", bold=True, room=WIDTH - 2 * MARGIN)
            streams = sorted({task.stream for task in activity.tasks} or {0})
            lanes = ["host", *(f"stream {stream}" if len(streams) > 1 else "device" for stream in streams)]
            for row, lane in enumerate(lanes, 1):
                scene.text(MARGIN, y + ROW * row, lane, "muted", size=11)
                scene.line([(LEFT, y + ROW * row), (WIDTH - MARGIN, y + ROW * row)])
            for number, tasks in enumerate(activity.submissions):
                tip = f"submits {tasks[0].name if len(tasks) == 1 else f'a graph of {len(tasks)} tasks'}"
                width = SUBMIT_US * scale
                scene.box(LEFT + number * width, y + ROW - 7, max(width - 1, 0.5), 14, "S", opacity=0.45, tip=tip)
            for task, start, end in activity.schedule():
                top, width = y + ROW * (2 + streams.index(task.stream)) - 7, max((end - start) * scale - 1, 0.5)
                colour = "V" if task.run else "MTE2"
                scene.box(LEFT + start * scale, top, width, 14, colour, tip=f"{task.name}: {end - start:.2f} µs")
            y += ROW * len(lanes) + 30
        return scene
