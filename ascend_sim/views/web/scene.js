// Draws a scene from scene.py as SVG, and lets the reader point at its parts with the mouse or the keys.
import { clamp, element, firstAbove, onKeys, svgElement, tint, tooltip } from "./dom.js";

const SCENE_KEYS = "Arrow keys go through the picture's parts, Page Down to its next grid, and Enter chooses.";
const paintOf = (name) => (name ? tint(name) : "none");

const DRAW = {
  box({ x, y, w, h, fill, stroke, opacity, radius, hatch }, hatching) {
    const style = `fill:${hatch ? hatching(fill) : paintOf(fill)};fill-opacity:${opacity};stroke:${paintOf(stroke)}`;
    return svgElement("rect", { x, y, width: w, height: h, rx: radius, style });
  },
  text({ x, y, text, colour, size, bold, anchor, mono }) {
    const style = `fill:${tint(colour)};font-size:${size}px;font-weight:${bold ? 600 : 400}`;
    return svgElement("text", { x, y, "text-anchor": anchor, style: style + (mono ? ";font-family:var(--asv-mono)" : "") }, text);
  },
  line({ points, colour, width, arrow, dashed }) {
    const style = `fill:none;stroke:${tint(colour)};stroke-width:${width};stroke-dasharray:${dashed ? "3 3" : "none"}`;
    const group = svgElement("g", {}, svgElement("polyline", { points: points.join(" "), style }));
    if (!arrow) return group;
    const [[x0, y0], [x, y]] = points.slice(-2);
    const [angle, length] = [Math.atan2(y - y0, x - x0), 4 + 2 * width];
    const barbs = [-0.45, 0.45].map((by) => [x - length * Math.cos(angle + by), y - length * Math.sin(angle + by)]);
    group.append(svgElement("polygon", { points: [[x, y], ...barbs].join(" "), style: `fill:${tint(colour)}` }));
    return group;
  },
  cells(shape) {
    const outlines = shape.fills.map(() => "");
    shape.codes.forEach((code, index) => {
      const { x, y, w, h } = cellAt(shape, index);
      if (code >= 0) outlines[code] += `M${x} ${y}h${w}v${h}h${-w}z`;
    });
    const paths = shape.fills.map(([colour, opacity], code) =>
      svgElement("path", { d: outlines[code], style: `fill:${tint(colour)};fill-opacity:${opacity}` }),
    );
    const labels = shape.labels.map((text, index) => {
      const { x, y, w, h } = cellAt(shape, index);
      return DRAW.text({ x: x + w / 2, y: y + h / 2, text, colour: "ink", size: 10, anchor: "middle" });
    });
    const all = { ...shape, w: shape.w * shape.columns, h: shape.h * Math.ceil(shape.codes.length / shape.columns) };
    return svgElement("g", {}, DRAW.box({ ...all, fill: "paper", opacity: 0 }), paths, labels);
  },
};

function cellAt({ x, y, w, h, columns }, index) {
  return { x: x + (index % columns) * w, y: y + Math.floor(index / columns) * h, w: w - (w >= 5), h: h - (h >= 5) };
}

export class Picture {
  /** `choose` gets a shape that the reader has clicked, and the cell if it is a grid. */
  constructor(choose) {
    this.svg = svgElement("svg", { tabindex: 0, role: "application" });
    this.readout = element("p", { class: "asv-note", "aria-live": "polite" });
    this.node = element("div", { class: "asv-frame" }, this.svg);
    const tip = tooltip(this.node);
    this.svg.onpointermove = (event) => tip(this.point(...this.#under(event)), event);
    this.svg.onpointerleave = () => tip(this.point());
    this.svg.onclick = (event) => choose(...this.#under(event));

    const move = (across, down, shapes = 0) => () => {
      const targets = this.parts.filter((part) => part.responds && part.visible !== false).map((part) => part.shape);
      let [shape, cell] = this.cursor ?? [];
      const next = shape?.codes ? cell + across + down * shape.columns : -1;
      if (!shapes && next >= 0 && next < shape.codes.length) cell = next;
      else [shape, cell] = [targets[clamp(targets.indexOf(shape) + (shapes || across + down), 0, targets.length - 1)], 0];
      this.readout.textContent = this.point(shape, cell);
    };
    const arrows = { ArrowLeft: move(-1, 0), ArrowRight: move(1, 0), ArrowUp: move(0, -1), ArrowDown: move(0, 1) };
    onKeys(this.svg, { ...arrows, PageUp: move(0, 0, -1), PageDown: move(0, 0, 1), Enter: () => choose(...(this.cursor ?? [])) });
  }

  draw({ width, height, shapes }, summary) {
    const patterns = svgElement("defs");
    const prefix = `asv${Math.random().toString(36).slice(2)}`;
    const hatching = (colour) => {
      const id = prefix + colour;
      const stroke = svgElement("path", { d: "M0 5L5 0", style: `stroke:${tint(colour)};stroke-width:0.8` });
      if (!patterns.querySelector(`#${id}`)) {
        patterns.append(svgElement("pattern", { id, width: 5, height: 5, patternUnits: "userSpaceOnUse" }, stroke));
      }
      return `url(#${id})`;
    };
    this.parts = shapes.map((shape) => {
      const node = DRAW[shape.kind](shape, hatching);
      const responds = Boolean(shape.tip || shape.tips?.length || shape.keys?.length);
      if (shape.choose || shape.source) node.classList.add("asv-choice");
      if (!responds) node.setAttribute("pointer-events", "none");
      return { shape, node, responds };
    });
    this.timed = this.parts.filter(({ shape }) => shape.when);
    this.rings = svgElement("g", { class: "asv-rings", "pointer-events": "none" });
    this.cursor = null;
    this.svg.setAttribute("viewBox", `12 0 ${width - 24} ${height}`);
    this.svg.setAttribute("aria-label", `${summary}\n${SCENE_KEYS}`);
    this.svg.replaceChildren(patterns, ...this.parts.map(({ node }) => node), this.rings);
  }

  showMoment(moment) {
    for (const part of this.timed) {
      const { when, travel } = part.shape;
      const after = firstAbove(when, moment);
      const visible = after % 2 === 1;
      if (visible !== part.visible) part.node.style.display = (part.visible = visible) ? "" : "none";
      if (!visible || !travel) continue;
      const share = (moment - when[after - 1]) / (when[after] - when[after - 1]);
      part.node.setAttribute("transform", `translate(${travel.map((by) => by * share)})`);
    }
  }

  #under(event) {
    const shape = this.parts.find(({ node, responds }) => responds && node.contains(event.target))?.shape;
    if (!shape?.codes) return [shape];
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const across = clamp(Math.floor((x - shape.x) / shape.w), 0, shape.columns - 1);
    const cell = Math.floor((y - shape.y) / shape.h) * shape.columns + across;
    return shape.codes[cell] >= 0 ? [shape, cell] : [];
  }

  /** Ring a part, and every cell that shares its key. Returns what there is to say about it. */
  point(shape, cell) {
    this.cursor = shape && [shape, cell];
    const key = shape?.keys?.[cell] ?? -1;
    const keyed = this.parts.filter((part) => key >= 0 && part.shape.keys?.length);
    const spots = keyed.length ? keyed.map((part) => [part.shape, part.shape.keys.indexOf(key)]) : shape ? [this.cursor] : [];
    const ring = ([each, index]) => {
      const { x, y, w, h } = each.codes ? cellAt(each, index) : each;
      const style = `fill:none;stroke:${tint("ink")};stroke-width:2`;
      return svgElement("rect", { x: x - 1.5, y: y - 1.5, width: w + 3, height: h + 3, rx: (each.radius ?? 0) + 1.5, style });
    };
    this.rings.replaceChildren(...spots.filter(([, index]) => index !== -1).map(ring));
    return [[shape, cell], ...spots].map(([each, index]) => each?.tip ?? each?.tips[index]).find(Boolean) ?? "";
  }
}
