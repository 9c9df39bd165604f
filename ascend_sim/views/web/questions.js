// Quizzes and hints.
import { button, element, prose } from "./dom.js";

export function quiz(root, spec, { adjust }) {
  const chosen = [];
  const needed = spec.options.filter((option) => option.correct).length;
  const status = element("p", { class: "asv-note", "aria-live": "polite" });
  const count = () => {
    const found = chosen.filter((index) => spec.options[index].correct).length;
    status.textContent = needed > 1 ? `${needed} options are right. You have found ${found}.` : "";
  };
  const rows = spec.options.map((option, index) => {
    const feedback = element("div", { class: "asv-feedback", "aria-live": "polite" });
    const letter = element("span", { class: "asv-letter" }, String.fromCharCode(65 + index));
    const reveal = () => {
      chosen.push(index);
      row.classList.add(option.correct ? "asv-good" : "asv-error");
      letter.textContent = option.correct ? "✓" : "✗";
      feedback.append(element("b", {}, option.correct ? "Right. " : "Not quite. "), ...prose(option.feedback));
      count();
    };
    const pick = () => {
      if (chosen.includes(index)) return;
      reveal();
      adjust?.({ chosen });
    };
    const row = element("div", { class: "asv-option" }, button([letter, element("span", {}, prose(option.text))], pick), feedback);
    return { row, reveal };
  });
  root.append(...rows.map(({ row }) => row), status);
  for (const index of spec.chosen) rows[index].reveal();
  count();
}

export function hints(root, spec) {
  const list = element("ol", { class: "asv-hints", "aria-live": "polite" });
  const label = () => `Show hint ${list.children.length + 1} of ${spec.hints.length}`;
  const next = button(label(), () => {
    list.append(element("li", {}, prose(spec.hints[list.children.length])));
    next.textContent = label();
    next.hidden = list.children.length === spec.hints.length;
  });
  root.append(list, next);
}
