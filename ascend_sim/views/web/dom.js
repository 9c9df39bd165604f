// Small helpers. Everything reaches the page as a text node or an attribute, never as markup.

export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svgElement(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

export function button(label, onclick, hint) {
  return element("button", { type: "button", onclick, title: hint, "aria-label": hint }, label);
}

export function toggle(label, pressed, onchange) {
  const node = button(label, () => {
    pressed = !pressed;
    node.setAttribute("aria-pressed", pressed);
    onchange(pressed);
  });
  node.setAttribute("aria-pressed", String(pressed));
  return node;
}

/** Plain text with `code` between backticks. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
export const whole = (value) => WHOLE.format(value);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const tint = (name) => `var(--asv-${name})`;

/** The first index from `low` to `high` whose value is above `value`. */
export function firstAbove(sorted, value, low = 0, high = sorted.length) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

const COLUMN_TYPES = { i4: Int32Array, u1: Uint8Array, f4: Float32Array, f8: Float64Array };

/** A packed column: a DataView from the kernel, or base64 in a saved page. */
export function column({ type, bytes }) {
  if (typeof bytes !== "string") {
    return new COLUMN_TYPES[type](bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength));
  }
  const text = atob(bytes);
  const decoded = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) decoded[index] = text.charCodeAt(index);
  return new COLUMN_TYPES[type](decoded.buffer);
}

export const columns = (table) => Object.fromEntries(Object.entries(table).map(([name, each]) => [name, column(each)]));

/** A note that follows the pointer inside `frame`. */
export function tooltip(frame) {
  const node = frame.appendChild(element("div", { class: "asv-tip", hidden: true }));
  return (text, event) => {
    node.hidden = !text;
    if (!text) return;
    node.textContent = text;
    const box = frame.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    node.style.left = `${clamp(x + 14, 0, box.width - node.offsetWidth)}px`;
    node.style.top = `${y + 18 + node.offsetHeight > box.height ? y - node.offsetHeight - 10 : y + 18}px`;
  };
}

export function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    const action = actions[(event.shiftKey && event.key.length > 1 ? "Shift+" : "") + event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}

export function legend(entries) {
  const key = ([label, kind]) => element("span", {}, element("i", { class: `asv-key asv-key-${kind}` }), label);
  return element("div", { class: "asv-legend" }, entries.map(key));
}
