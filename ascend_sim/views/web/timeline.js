// The timeline's controls: zoom, pan, choose an instruction, and read about it.
import { button, clamp, element, firstAbove, legend, onKeys, toggle, tooltip, whole } from "./dom.js";
import { AXIS, LABELS, Lanes } from "./lanes.js";
import { select } from "./selection.js";
import { sourcePane } from "./source.js";
import { Track } from "./track.js";

const TALLEST = 440;
const OPEN_FINDINGS = 2;
const SHORTEST_SPAN = 8;
const TIMELINE_KEYS = "Arrow keys go from instruction to instruction; + and - zoom, 0 fits, Shift with an arrow pans.";

export function timeline(root, spec, { signal }) {
  const tracks = spec.tracks.map((track) => new Track(track, Object.keys(spec.pipes)));
  const view = tracks.length ? new TimelineView(spec, tracks, signal) : null;
  for (const [index, finding] of (spec.findings ?? []).entries()) {
    const [headline, ...rest] = finding.text.split("\n");
    const find = (event) => (event.preventDefault(), view.showLines(finding.places));
    const show = view && finding.places.length > 0 && button("Show", find, "Show on the timeline");
    const attributes = { class: `asv-finding asv-${finding.severity}`, open: index < OPEN_FINDINGS };
    const head = element("summary", {}, show, element("b", {}, headline));
    root.append(element("details", attributes, head, element("pre", {}, rest.join("\n"))));
  }
  if (view) root.append(...view.parts);
}

class TimelineView {
  constructor(spec, tracks, signal) {
    Object.assign(this, { tracks, signal, panes: new Map() });
    this.total = Math.max(...tracks.map((track) => track.cycles), spec.until);
    this.canvas = element("canvas", { tabindex: 0, role: "application", "aria-label": `${spec.summary}\n${TIMELINE_KEYS}` });
    this.lanes = Object.assign(new Lanes(this.canvas, tracks, spec.pipes), { to: spec.until });
    this.lanes.show.path = spec.criticalPath;
    this.extent = element("div", {}, this.canvas);
    this.scroller = element("div", { class: "asv-scroller", onscroll: () => this.redraw() }, this.extent);
    this.range = element("output", { class: "asv-range" });
    this.facts = element("div", { class: "asv-facts", "aria-live": "polite" });
    this.details = element("div", { class: "asv-details", hidden: true }, this.facts);
    const frame = element("div", { class: "asv-frame" }, this.scroller);
    const keys = [["working", "work"], ["still in flight", "flight"], ["stalled", "stall"], ["critical path", "path"]];
    const named = (severity) => tracks.some((track) => track.operations.some((each) => each.severity === severity));
    const worst = ["error", "warning", "advice"].find(named);
    if (worst) keys.push(["named by a finding", worst]);
    const footer = legend(keys);
    footer.append(element("em", {}, "Click a bar · drag to pan · Ctrl + wheel to zoom"));
    this.parts = [this.#toolbar(), frame, footer, spec.note && element("p", {}, spec.note), this.details];

    this.#followPointer(tooltip(frame));
    this.#followKeys();
    const observers = [new ResizeObserver(() => this.redraw()), new MutationObserver(() => this.redraw())];
    observers[0].observe(this.scroller);
    observers[1].observe(document.body, { attributeFilter: ["data-jp-theme-light", "class"] });
    signal.addEventListener("abort", () => observers.forEach((observer) => observer.disconnect()));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw(), { signal });
    for (const track of tracks) track.selection.addEventListener("change", () => this.redraw(), { signal });
    this.rearrange();
  }

  #toolbar() {
    const show = this.lanes.show;
    const option = (label, name, then) =>
      toggle(label, Boolean(show[name]), (pressed) => {
        show[name] = pressed;
        if (pressed) then?.();
        this.rearrange();
      });
    const openPath = () => {
      for (const track of this.tracks) for (const lane of new Set(track.path.lane)) track.opened.add(track.groupOf(lane));
      this.lanes.arrange();
      const [track] = this.tracks;
      if (track.path.lane.length) this.#scrollTo(track, track.path.lane.at(-1));
    };
    return element(
      "div",
      { class: "asv-toolbar" },
      element("span", { class: "asv-joined" }, [
        button("−", () => this.zoom(2), "Zoom out"),
        button("+", () => this.zoom(0.5), "Zoom in"),
        button("Fit", () => this.look(0, this.total)),
      ]),
      option("Stalls", "stalls"),
      option("Every flag", "everyFlag"),
      option("Critical path", "path", openPath),
      this.tracks.length > 1 && option("Every core", "everyCore"),
      this.range,
    );
  }

  rearrange() {
    const height = this.lanes.arrange();
    this.lanes.height = Math.min(height, TALLEST);
    this.extent.style.height = `${height}px`;
    this.scroller.style.height = this.canvas.style.height = `${this.lanes.height}px`;
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      Object.assign(this.lanes, { width: this.scroller.clientWidth, scroll: this.scroller.scrollTop });
      if (!this.lanes.width) return;
      this.lanes.paint();
      this.range.textContent = `cycles ${whole(this.lanes.from)} to ${whole(this.lanes.to)}`;
    });
  }

  look(from, span) {
    span = clamp(span, Math.min(SHORTEST_SPAN, this.total), this.total);
    this.lanes.from = clamp(from, 0, this.total - span);
    this.lanes.to = this.lanes.from + span;
    this.redraw();
  }

  /** Around a time: by default the selected moment if it is in sight, or else the middle. */
  zoom(factor, around) {
    const { from, to, chosen } = this.lanes;
    const moment = (chosen?.track ?? this.tracks[0]).selection.moment;
    around ??= moment !== null && from <= moment && moment <= to ? moment : (from + to) / 2;
    const span = Math.max((to - from) * factor, SHORTEST_SPAN);
    this.look(around - ((around - from) * span) / (to - from), span);
  }

  choose(track, lane, mark, moment = track.marks.start[mark]) {
    const { file, line } = track.operationOf(mark);
    const { title, facts, operands } = track.describe(mark);
    const cells = (row) => element("tr", {}, row.map((text) => element("td", {}, text)));
    this.facts.replaceChildren(
      element("b", {}, `${title}, ${track.groups[track.groupOf(lane)].label}, line ${line}`),
      ...facts.map((fact) => element("p", {}, fact)),
      element("table", {}, operands.map(cells)),
    );
    if (!this.panes.has(track)) this.panes.set(track, sourcePane(track.sources, track.selection, this.signal));
    const pane = this.panes.get(track).node;
    if (!pane.isConnected) this.details.replaceChildren(this.facts, pane);
    this.details.hidden = false;
    this.lanes.chosen = { track, lane, mark };
    track.opened.add(track.groupOf(lane));
    this.rearrange();
    this.#scrollTo(track, lane);
    const { from, to } = this.lanes;
    if (moment < from || moment > to) this.look(moment - (to - from) / 2, to - from);
    select(track.selection, { moment, place: [file, line] });
  }

  #scrollTo(track, lane) {
    const y = this.lanes.middle(track, lane);
    this.scroller.scrollTop = clamp(this.scroller.scrollTop, y + 30 - this.lanes.height, y - AXIS - 16);
  }

  /** Choose the first call on one of these lines, on a core that is open if there is one. */
  showLines(places) {
    const [track] = this.tracks;
    const { first, operation } = track.marks;
    for (const [file, line] of places) {
      const named = track.operations.map((each) => each.file === file && each.line === line);
      for (const from of [first[Math.min(...track.opened) * track.pipes.length], 0]) {
        const mark = operation.findIndex((number, index) => index >= from && named[number]);
        if (mark >= 0) return this.choose(track, firstAbove(first, mark) - 1, mark);
      }
    }
    select(track.selection, { place: places[0] });
  }

  #followPointer(tip) {
    const { canvas, lanes } = this;
    const under = (event) => {
      const spot = lanes.locate(event.offsetY);
      const time = clamp(lanes.timeAt(event.offsetX), lanes.from, lanes.to);
      const onLabel = event.offsetX < LABELS;
      return { ...spot, time, onLabel, mark: spot && !onLabel ? spot.track.markAt(spot.lane, time, 2 / lanes.scale) : -1 };
    };
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { x: event.clientX, from: lanes.from, moved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (drag && (drag.moved ||= Math.abs(event.clientX - drag.x) > 3)) {
        this.look(drag.from - (event.clientX - drag.x) / lanes.scale, lanes.to - lanes.from);
        return tip("");
      }
      const { track, mark, onLabel } = under(event);
      canvas.style.cursor = mark >= 0 || (track && onLabel) ? "pointer" : "grab";
      const about = mark >= 0 && track.describe(mark);
      tip(about && [`${about.title}, line ${track.operationOf(mark).line}`, ...about.facts].join("\n"), event);
    };
    canvas.onpointerleave = () => tip("");
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerup = (event) => {
      const clicked = drag && !drag.moved;
      drag = null;
      if (!clicked) return;
      const { band, track, lane, mark, time, onLabel } = under(event);
      if (mark >= 0) this.choose(track, lane, mark, time);
      else if (!onLabel) for (const each of track ? [track] : this.tracks) select(each.selection, { moment: time });
      else if (band && !track.opened.delete(band.group)) track.opened.add(band.group);
      this.rearrange();
    };
    const onwheel = (event) => {
      const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(clamp(event.deltaY, -60, 60) / 150), lanes.timeAt(event.offsetX));
      else if (sideways) this.look(lanes.from + sideways / lanes.scale, lanes.to - lanes.from);
      else return; // The page scrolls as usual.
      event.preventDefault();
    };
    canvas.addEventListener("wheel", onwheel, { passive: false });
  }

  #followKeys() {
    const lanes = this.lanes;
    const pan = (by) => () => this.look(lanes.from + by * (lanes.to - lanes.from), lanes.to - lanes.from);
    const across = (by) => () => {
      const all = lanes.bands
        .flatMap(({ track, group, pipes }) => (pipes ?? []).map((pipe) => [track, track.laneOf(group, pipe)]))
        .filter(([track, lane]) => track.marks.first[lane] < track.marks.first[lane + 1]);
      const now = lanes.chosen;
      const working = ([track, lane]) => track.works[track.marks.operation[track.marks.first[lane]]];
      const place = now ? all.findIndex(([track, lane]) => track === now.track && lane === now.lane) + by : Math.max(all.findIndex(working), 0);
      if (!all[place]) return;
      const [track, lane] = all[place];
      const { first, start } = track.marks;
      const time = now ? now.track.marks.start[now.mark] : lanes.from;
      this.choose(track, lane, Math.max(firstAbove(start, time, first[lane], first[lane + 1]) - 1, first[lane]));
    };
    const along = (by) => () => {
      if (!lanes.chosen) return across(0)();
      const { track, lane, mark } = lanes.chosen;
      this.choose(track, lane, clamp(mark + by, track.marks.first[lane], track.marks.first[lane + 1] - 1));
    };
    onKeys(this.canvas, {
      ArrowLeft: along(-1),
      ArrowRight: along(1),
      ArrowUp: across(-1),
      ArrowDown: across(1),
      "Shift+ArrowLeft": pan(-0.25),
      "Shift+ArrowRight": pan(0.25),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.look(0, this.total),
    });
  }
}
