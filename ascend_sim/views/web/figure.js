// A scene with its controls, and for a view of a run, the clock and the source.
import { button, clamp, element, firstAbove, whole } from "./dom.js";
import { Picture } from "./scene.js";
import { select, selectionOf } from "./selection.js";
import { sourcePane } from "./source.js";

export function figure(root, first, { adjust, signal }) {
  let spec = first;
  const selection = selectionOf(spec.key ?? Symbol());
  const picture = new Picture((shape, cell) => {
    if (shape?.source) select(selection, { place: shape.source });
    const settings = Object.entries(shape?.choose ?? {}).map(([name, to]) => [name, to[cell] ?? to]);
    if (settings.length) adjust?.(Object.fromEntries(settings));
  });
  const controls = controlBar(adjust);
  // Some scenes hold every moment; others have to be drawn again by Python.
  const clock = spec.clock && (adjust || !spec.clock.asks) && clockBar(() => spec.clock, selection, signal);
  const source = spec.sources && sourcePane(spec.sources, selection, signal);
  root.classList.toggle("asv-playing", Boolean(spec.clock?.working));
  root.append(...[controls.node, clock?.node, picture.node, picture.readout, source?.node].filter(Boolean));

  const moment = () => clamp(selection.moment ?? spec.moment, spec.clock.start, spec.clock.end);
  function showMoment() {
    if (!clock) return picture.showMoment(spec.moment);
    const now = moment();
    clock.show(now);
    picture.showMoment(now);
    source?.light((spec.clock.working ?? []).filter(([, , , when]) => firstAbove(when, now) % 2));
  }
  function update(next) {
    spec = next;
    picture.draw(spec.scene, spec.summary);
    controls.show(spec.controls);
    showMoment();
    if (spec.place) select(selection, { place: spec.place });
  }
  function follow({ detail }) {
    if (!clock || !("moment" in detail)) return;
    showMoment();
    if (spec.clock.asks) adjust({ moment: moment() });
  }
  update(spec);
  selection.addEventListener("change", follow, { signal });
  // A new view opens at the moment that its cell asked for, and takes the run's other views there.
  if (spec.clock?.insists) select(selection, { moment: spec.moment });
  else if (selection.moment !== null) follow({ detail: { moment: selection.moment } });
  // The source can scroll to a line only once it is on the page.
  const appearing = new ResizeObserver(() => (showMoment(), source?.showSelected()));
  appearing.observe(root);
  signal.addEventListener("abort", () => appearing.disconnect());
  return update;
}

function controlBar(adjust) {
  const node = element("div", { class: "asv-toolbar" });
  let [inputs, shown] = [[], ""];
  function input({ name, label, options, slider }) {
    const value = slider && element("output");
    const oninput = () => {
      if (value) value.textContent = options[field.value];
      adjust({ [name]: Number(field.value) });
    };
    const choices = () => options.map((text, index) => element("option", { value: index }, text));
    const field = slider
      ? element("input", { type: "range", max: options.length - 1, oninput, "aria-label": label })
      : element("select", { oninput, "aria-label": label }, choices());
    const set = (index) => {
      field.value = index;
      if (value) value.textContent = options[index];
    };
    return { field, set, label: element("label", {}, label, field, value), signature: JSON.stringify([name, options]) };
  }
  function show(controls) {
    if (!adjust) return;
    inputs = controls.map(input).map((each) => inputs.find(({ signature }) => signature === each.signature) ?? each);
    inputs.forEach(({ field, set }, index) => field.matches("input:focus") || set(controls[index].index));
    const [before, focused] = [shown, document.activeElement];
    shown = inputs.map(({ signature }) => signature).join();
    if (shown === before) return;
    node.replaceChildren(...inputs.map(({ label }) => label));
    if (node.contains(focused)) focused.focus();
  }
  return { node, show };
}

const STEPS_A_SECOND = 3;

function clockBar(clock, selection, signal) {
  let [now, playing] = [0, null];
  const go = (moment) => select(selection, { moment: clamp(moment, clock().start, clock().end) });
  const pause = () => {
    cancelAnimationFrame(playing);
    [playing, play.textContent] = [null, "Play"];
  };
  const step = (by) => () => {
    pause();
    const { steps } = clock();
    go(steps[by > 0 ? firstAbove(steps, now) : firstAbove(steps, now - 1e-6) - 1] ?? now);
  };
  const play = button("Play", () => {
    if (playing) return pause();
    const { start, end, steps } = clock();
    const cyclesEachMs = (end - start) / clamp(steps.length / STEPS_A_SECOND, 4, 120) / 1000;
    const [from, began] = [now < end ? now : start, performance.now()];
    const tick = () => {
      go(from + (performance.now() - began) * cyclesEachMs);
      if (now < clock().end) playing = requestAnimationFrame(tick);
      else pause();
    };
    play.textContent = "Pause";
    tick();
  });
  play.style.width = "62px";
  // A slider keeps 15 digits, which can leave its end just short of the last event.
  const scrub = () => (pause(), go(Number(slider.value) > clock().end - 1e-6 ? clock().end : Number(slider.value)));
  const slider = element("input", { type: "range", step: "any", "aria-label": "Moment", oninput: scrub });
  const label = element("output", { class: "asv-range" });
  const buttons = [button("‹", step(-1), "Step back"), play, button("›", step(1), "Step forward")];
  signal.addEventListener("abort", pause);
  function show(moment) {
    now = moment;
    Object.assign(slider, { min: clock().start, max: clock().end, value: moment });
    label.textContent = `cycle ${whole(moment)} of ${whole(clock().end)}`;
  }
  return { node: element("div", { class: "asv-toolbar" }, element("span", { class: "asv-joined" }, buttons), slider, label), show };
}
