// The learner's source, with the selected line and the lines that are at work.
import { clamp, element, onKeys, tint } from "./dom.js";
import { select } from "./selection.js";

export function sourcePane(sources, selection, signal) {
  const name = element("div", { class: "asv-file" });
  const lines = element("div", { class: "asv-lines", tabindex: 0, role: "group", "aria-label": "Source code" });
  const node = element("div", { class: "asv-source" }, name, lines);
  let shown = null;
  let lit = [];

  function show(file) {
    if (file === shown || !Object.hasOwn(sources, file)) return file === shown;
    name.textContent = shown = file;
    const line = (text, index) =>
      element(
        "div",
        { onclick: () => select(selection, { place: [file, index + 1] }) },
        element("span", { class: "asv-number" }, String(index + 1)),
        element("span", { class: "asv-code" }, text),
        element("span", { class: "asv-badges" }),
      );
    lines.replaceChildren(...sources[file].map(line));
    return true;
  }

  function reveal(row) {
    const margin = lines.clientHeight > 200 ? row.offsetHeight : 3 * row.offsetHeight;
    lines.scrollTop = clamp(lines.scrollTop, row.offsetTop + row.offsetHeight + margin - lines.clientHeight, row.offsetTop - margin);
  }

  function showSelected() {
    lines.querySelector(".asv-selected")?.classList.remove("asv-selected");
    const row = selection.place && show(selection.place[0]) && lines.children[selection.place[1] - 1];
    if (!row) return;
    row.classList.add("asv-selected");
    reveal(row);
  }

  /** Each of `working` is a file, a line and a pipe. */
  function light(working) {
    for (const row of lit) {
      row.classList.remove("asv-lit");
      row.lastChild.replaceChildren();
    }
    lit = [];
    if (working.length && !working.some(([file]) => file === shown)) show(working[0][0]);
    for (const [file, line, pipe] of working) {
      const row = file === shown && lines.children[line - 1];
      if (!row) continue;
      row.classList.add("asv-lit");
      row.lastChild.append(element("b", { style: `background:${tint(pipe)}` }, pipe));
      lit.push(row);
    }
    lit.sort((one, other) => other.offsetTop - one.offsetTop).forEach(reveal);
  }

  const move = (by) => () => {
    const line = (selection.place?.[1] ?? 0) + by;
    if (lines.children[line - 1]) select(selection, { place: [shown, line] });
  };
  onKeys(lines, { ArrowUp: move(-1), ArrowDown: move(1) });
  selection.addEventListener("change", ({ detail }) => "place" in detail && showSelected(), { signal });
  show(Object.keys(sources)[0]);
  return { node, light, showSelected };
}
