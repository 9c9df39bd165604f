// Puts a view on the page: in a notebook as a widget, or in a saved page by `mount`.
import { element, prose } from "./dom.js";
import { figure } from "./figure.js";
import { hints, quiz } from "./questions.js";
import { timeline } from "./timeline.js";

const KINDS = { figure, hints, quiz, timeline };
const TONE_SIGNS = { good: "✓", warning: "!", error: "✗" };

/** `adjust` sends settings to Python; without it, controls that need Python are left out. Returns an updater, if any. */
export function mount(parent, spec, { adjust, signal = new AbortController().signal } = {}) {
  const sign = spec.tone && element("span", { class: "asv-sign", "aria-hidden": "true" }, TONE_SIGNS[spec.tone]);
  const title = element("div", { class: `asv-title asv-${spec.tone ?? "plain"}` }, sign, element("span", {}, prose(spec.title)));
  const root = element("section", { class: `asv asv-${spec.kind}`, "aria-label": spec.title }, title);
  parent.append(root);
  // JupyterLab would take the arrow keys for itself. It keeps Shift + Enter, Escape and all with Ctrl.
  const claim = ({ target, key, shiftKey, ctrlKey, metaKey, altKey }) => {
    const theirs = ctrlKey || metaKey || altKey || key === "Escape" || (shiftKey && key === "Enter");
    if (root.contains(target)) target.toggleAttribute("data-lm-suppress-shortcuts", !theirs);
  };
  addEventListener("keydown", claim, { capture: true, signal });
  return KINDS[spec.kind](root, spec, { adjust, signal });
}

function render({ model, el }) {
  const life = new AbortController();
  const problem = element("p", { class: "asv-problem", role: "alert" });
  let [asking, waiting] = [false, null];
  const adjust = (settings) => {
    if (asking) return void (waiting = { ...waiting, ...settings });
    asking = true;
    el.setAttribute("aria-busy", "true");
    model.send({ settings });
  };
  const update = mount(el, model.get("spec"), { adjust, signal: life.signal });
  el.firstChild.append(problem);
  model.on("change:spec", () => update?.(model.get("spec")));
  model.on("msg:custom", (answer) => {
    const next = waiting;
    [asking, waiting] = [false, null];
    problem.textContent = answer.problem;
    el.removeAttribute("aria-busy");
    if (next) adjust(next);
  });
  return () => life.abort();
}

export default { render };
