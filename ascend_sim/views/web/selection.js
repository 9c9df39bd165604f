// The moment and the source line that all views of one run share. Each widget loads its own copy of this script.

export function selectionOf(key) {
  const all = (globalThis.ascendSimSelections ??= new Map());
  if (!all.has(key)) all.set(key, Object.assign(new EventTarget(), { moment: null, place: null }));
  return all.get(key);
}

/** `changes` holds `moment` (cycles), `place` (a file and a line), or both. */
export function select(selection, changes) {
  Object.assign(selection, changes).dispatchEvent(new CustomEvent("change", { detail: changes }));
}
