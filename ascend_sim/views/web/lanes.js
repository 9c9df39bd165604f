// Paints a timeline's lanes on a canvas. The work is bounded by the pixels on screen, not by the length of the trace.
import { clamp, firstAbove, whole } from "./dom.js";

export const AXIS = 24;
export const LABELS = 150;
const SHARES = 46;
const LANE = 26;
const THIN_BAND = 16;
const TRACK_TITLE = 26;
const MOST_ARROWS = 400;

export class Lanes {
  constructor(canvas, tracks, jobs) {
    Object.assign(this, { canvas, tracks, jobs, from: 0, to: 1, scroll: 0, width: 0, height: 0 });
    this.context = canvas.getContext("2d");
    this.show = { stalls: true, everyFlag: false, path: false };
    this.chosen = null; // A track, a lane and a mark.
  }

  /** Stack the bands: one for each core, and one for each named run's title. Returns their height. */
  arrange() {
    let top = AXIS;
    this.bands = [];
    for (const track of this.tracks) {
      const add = (height, more) => {
        this.bands.push({ track, top, height, ...more });
        top += height + 3;
      };
      if (track.name) add(TRACK_TITLE, { group: -1 });
      track.bands = new Map();
      track.groups.forEach(({ pipes }, group) => {
        const opened = track.opened.has(group);
        if (!opened && this.tracks.length > 1 && !this.show.everyCore) return;
        const pitch = opened ? LANE : THIN_BAND / pipes.length;
        add(pitch * pipes.length, { group, opened, pitch, pipes });
        track.bands.set(group, this.bands.at(-1));
      });
    }
    this.tops = this.bands.map((band) => band.top);
    return top;
  }

  get scale() {
    return Math.max(this.width - LABELS - SHARES, 1) / (this.to - this.from);
  }

  x(time) {
    return clamp(LABELS + (time - this.from) * this.scale, -10, this.width + 10);
  }

  timeAt(x) {
    return this.from + (x - LABELS) / this.scale;
  }

  /** The band and lane under a point of the canvas. */
  locate(y) {
    const band = y >= AXIS && this.bands[firstAbove(this.tops, y + this.scroll) - 1];
    if (!band || band.group < 0) return null;
    const place = Math.min(Math.floor((y + this.scroll - band.top) / band.pitch), band.pipes.length - 1);
    return { band, track: band.track, lane: band.track.laneOf(band.group, band.pipes[place]) };
  }

  middle(track, lane) {
    const band = track.bands.get(track.groupOf(lane));
    return band && band.top + (band.pipes.indexOf(track.pipes[lane % track.pipes.length]) + 0.5) * band.pitch;
  }

  paint() {
    const { canvas, context, width, height } = this;
    const ratio = devicePixelRatio;
    [canvas.width, canvas.height] = [width * ratio, height * ratio];
    const style = getComputedStyle(canvas);
    const colours = {};
    this.colour = (name) => (colours[name] ??= style.getPropertyValue(`--asv-${name}`));
    this.family = style.fontFamily;
    this.hatch = this.#hatching();
    context.scale(ratio, ratio);
    context.textBaseline = "middle";

    const first = Math.max(firstAbove(this.tops, this.scroll + AXIS) - 1, 0);
    const visible = this.bands.slice(first, firstAbove(this.tops, this.scroll + height));
    context.save();
    context.translate(0, -this.scroll);
    for (const band of visible) this.#labels(band);
    context.beginPath();
    context.rect(LABELS, this.scroll, width - LABELS - SHARES, height);
    context.clip();
    for (const band of visible) band.pipes?.forEach((pipe, place) => this.#lane(band, pipe, place));
    for (const band of visible) if (band.opened) this.#arrows(band);
    for (const track of this.tracks) if (this.show.path) this.#path(track);
    for (const band of visible) this.#moment(band);
    this.#chosen();
    context.restore();
    this.#axis();
  }

  #hatching() {
    const tile = new OffscreenCanvas(5, 5).getContext("2d");
    tile.strokeStyle = this.colour("S");
    tile.moveTo(0, 5);
    tile.lineTo(5, 0);
    tile.stroke();
    return this.context.createPattern(tile.canvas, "repeat");
  }

  #text(text, x, y, colour, align = "left", font = "11px") {
    Object.assign(this.context, { fillStyle: this.colour(colour), textAlign: align, font: `${font} ${this.family}` });
    this.context.fillText(text, x, y);
  }

  #axis() {
    const { context, from, to, width } = this;
    context.fillStyle = this.colour("paper");
    context.fillRect(0, 0, width, AXIS);
    this.#text("cycles", 6, 10, "muted");
    this.#text("busy", width - 6, 10, "muted", "right");
    const rough = Math.max(90 / this.scale, 1);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
    for (let tick = Math.ceil(from / step) * step; tick <= to; tick += step) {
      if (this.x(tick) < width - SHARES - 14) this.#text(whole(tick), this.x(tick), 10, "muted", "center");
      context.fillRect(this.x(tick), 18, 1, 4);
    }
  }

  #labels({ track, group, top, height, opened, pipes }) {
    if (group < 0) {
      this.#text(track.name, 6, top + 16, "ink", "left", "600 13px");
      this.#text(track.heading, this.width - 6, top + 16, "muted", "right");
      return;
    }
    this.context.fillStyle = this.colour("panel");
    this.context.beginPath();
    this.context.roundRect(0, top, this.width, height, 4);
    this.context.fill();
    const label = `${opened ? "▾" : "▸"} ${track.groups[group].label}`;
    this.#text(label, 6, top + (opened ? LANE : height) / 2, opened ? "ink" : "muted", "left", opened ? "600 11px" : "11px");
    for (const [place, pipe] of opened ? pipes.entries() : []) {
      const y = top + (place + 0.5) * LANE;
      this.#text(`${pipe} ${this.jobs[pipe]}`, LABELS - 8, y, "muted", "right");
      this.#text(`${whole(100 * track.busy[track.laneOf(group, pipe)])}%`, this.width - 6, y, "muted", "right");
    }
  }

  /** Fill bars, given from left to right, joining those that are too thin to tell apart. */
  #bars(fillStyle, y, height, gap = 0) {
    const context = this.context;
    let [left, right] = [0, -Infinity];
    const flush = () => {
      context.fillStyle = fillStyle;
      if (right > -Infinity) context.fillRect(left, y, Math.max(right - left - (right - left > 3 ? gap : 0), 1), height);
    };
    const add = (low, high) => {
      if (low <= right + 0.5 && (!gap || high - low < 3)) return void (right = Math.max(right, high));
      flush();
      [left, right] = [low, high];
    };
    return { add, flush };
  }

  #lane({ track, group, top, opened, pitch }, pipe, place) {
    const { context, from, to, scale } = this;
    const [y, height] = opened ? [top + place * LANE + 4, LANE - 8] : [top + place * pitch + 0.5, pitch - 1];
    const { start, length, operation } = track.marks;
    const [low, high] = track.within(track.laneOf(group, pipe), from, to);
    const [least, most] = [LABELS - 10, this.width];
    const pass = (bars, wanted, latency = false) => {
      for (let mark = low; mark < high; mark++) {
        if (!wanted[operation[mark]]) continue;
        const left = LABELS + (start[mark] - from) * scale;
        const right = left + (length[mark] - (latency ? track.operations[operation[mark]].latency : 0)) * scale;
        if (right > least) bars.add(Math.max(left, least), Math.min(right, most));
      }
      bars.flush();
    };
    const waits = (track.waits ??= track.works.map((works) => !works));
    if (pipe === "S") {
      const spans = track.groups[group].spans;
      context.fillStyle = this.colour("S");
      for (let at = 0; at < spans.length; at += 2) {
        context.fillRect(this.x(spans[at]), y + height / 4, this.x(spans[at + 1]) - this.x(spans[at]), height / 2);
      }
      pass(this.#bars(this.colour("panel"), y, height), waits);
    }
    context.globalAlpha = 0.3;
    pass(this.#bars(this.colour(pipe), y, height), track.works);
    context.globalAlpha = 1;
    if (opened && this.show.stalls) pass(this.#bars(this.hatch, y + 4, height - 8), waits);
    pass(this.#bars(this.colour(pipe), y, height, opened ? 1 : 0), track.works, true);
    if (!opened) return;

    const mark = (colour, offset, wanted) => {
      const chosen = track.operations.map(wanted);
      if (chosen.includes(true)) pass(this.#bars(this.colour(colour), y + offset, 3), chosen, true);
    };
    for (const severity of ["advice", "warning", "error"]) mark(severity, -3, (each) => each.severity === severity);
    const [file, line] = track.selection.place ?? [];
    mark("accent", height, (each) => each.line === line && each.file === file);
    if (high - low < most) this.#captions(track, low, high, y + height / 2);
  }

  #captions(track, low, high, y) {
    const { start, length } = track.marks;
    for (let mark = low; mark < high; mark++) {
      const { kind, caption, latency } = track.operationOf(mark);
      const left = Math.max(this.x(start[mark]), LABELS);
      const right = Math.min(this.x(start[mark] + length[mark] - latency), this.width - SHARES);
      const fitting = [caption, ...caption.split(" ")].find((each) => each.length * 6 + 5 < right - left);
      if (kind === "instruction" && fitting) this.#text(fitting, (left + right) / 2, y + 0.5, "label", "center", "10.5px");
    }
  }

  #arrows({ track, group }) {
    const { first, source, target, sent, taken, stalled } = track.arrows;
    const wanted = [];
    for (let at = first[group]; at < first[group + 1] && wanted.length <= MOST_ARROWS; at++) {
      if ((this.show.everyFlag || stalled[at]) && taken[at] >= this.from && sent[at] <= this.to) wanted.push(at);
    }
    const context = this.context;
    context.strokeStyle = context.fillStyle = this.colour("muted");
    for (const at of wanted.length > MOST_ARROWS ? [] : wanted) {
      const [above, below] = [source[at], group * track.pipes.length + target[at]].map((lane) => this.middle(track, lane));
      if (above === undefined) continue;
      const edge = Math.sign(below - above) * 7;
      const [x0, x1] = [sent[at], taken[at]].map((time) => LABELS + (time - this.from) * this.scale);
      const [y0, y1] = [above + edge, below - edge];
      const angle = Math.atan2(y1 - y0, x1 - x0);
      context.globalAlpha = stalled[at] ? 1 : 0.55;
      context.beginPath();
      context.moveTo(x0, y0);
      context.lineTo(x1, y1);
      context.stroke();
      context.beginPath();
      context.moveTo(x1, y1);
      for (const by of [-0.45, 0.45]) context.lineTo(x1 - 6 * Math.cos(angle + by), y1 - 6 * Math.sin(angle + by));
      context.fill();
    }
    context.globalAlpha = 1;
  }

  #path(track) {
    const { lane, start, end } = track.path;
    const byLane = new Map();
    for (let step = firstAbove(end, this.from); step < end.length && start[step] < this.to; step++) {
      if (!track.opened.has(track.groupOf(lane[step]))) continue;
      if (!byLane.has(lane[step])) byLane.set(lane[step], this.#bars(this.colour("ink"), this.middle(track, lane[step]) + 9, 3));
      byLane.get(lane[step]).add(this.x(start[step]), this.x(end[step]));
    }
    for (const bars of byLane.values()) bars.flush();
  }

  #moment({ track, top, height, group }) {
    if (track.selection.moment === null || group < 0) return;
    this.context.fillStyle = this.colour("accent");
    this.context.fillRect(this.x(track.selection.moment) - 0.75, top - 3, 1.5, height + 3);
  }

  #chosen() {
    const { track, lane, mark } = this.chosen ?? {};
    if (!track?.opened.has(track.groupOf(lane))) return;
    const [left, right] = [0, track.marks.length[mark]].map((by) => this.x(track.marks.start[mark] + by));
    Object.assign(this.context, { strokeStyle: this.colour("ink"), lineWidth: 1.5 });
    this.context.strokeRect(left, this.middle(track, lane) - 9.5, Math.max(right - left, 2), 19);
  }
}
