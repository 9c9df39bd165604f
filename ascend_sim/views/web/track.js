// One run's marks on a timeline: where they are, and what to say about them.
import { column, columns, firstAbove, whole } from "./dom.js";
import { selectionOf } from "./selection.js";

export class Track {
  constructor(spec, pipes) {
    Object.assign(this, spec);
    this.pipes = pipes;
    this.marks = columns(spec.marks);
    this.arrows = columns(spec.arrows);
    this.path = columns(spec.path);
    this.busy = column(spec.busy);
    this.opened = new Set(spec.opened);
    this.selection = selectionOf(spec.key);
    this.works = spec.operations.map((operation) => operation.kind === "instruction");
    // Marks are sorted by start, so the latest end so far says where to begin looking.
    const { first, start, length } = this.marks;
    this.reach = new Float64Array(start.length);
    for (let lane = 0; lane + 1 < first.length; lane++) {
      for (let mark = first[lane], most = 0; mark < first[lane + 1]; mark++) {
        this.reach[mark] = most = Math.max(most, start[mark] + length[mark]);
      }
    }
  }

  laneOf(group, pipe) {
    return group * this.pipes.length + this.pipes.indexOf(pipe);
  }

  groupOf(lane) {
    return Math.floor(lane / this.pipes.length);
  }

  /** The marks of a lane that may lie between two times, as a range of indices. */
  within(lane, from, to) {
    const { first, start } = this.marks;
    const bounds = [first[lane], first[lane + 1]];
    return [firstAbove(this.reach, from, ...bounds), firstAbove(start, to, ...bounds)];
  }

  operationOf(mark) {
    return this.operations[this.marks.operation[mark]];
  }

  /** The mark that is drawn on top at `time`: work, else a stall, else an instruction in flight. */
  markAt(lane, time, slack) {
    let [best, bestRank] = [-1, 0];
    const [low, high] = this.within(lane, time - slack, time + slack);
    for (let mark = low; mark < high; mark++) {
      const end = this.marks.start[mark] + this.marks.length[mark];
      const { kind, latency } = this.operationOf(mark);
      const rank = end < time - slack ? 0 : kind !== "instruction" ? 2 : time <= end - latency + slack ? 3 : 1;
      if (rank > bestRank || (rank && rank === bestRank && this.marks.start[mark] <= time)) [best, bestRank] = [mark, rank];
    }
    return best;
  }

  describe(mark) {
    const operation = this.operationOf(mark);
    const [start, length, about] = ["start", "length", "about"].map((name) => this.marks[name][mark]);
    const span = `cycles ${whole(start)} to ${whole(start + length)}`;
    if (operation.kind !== "instruction") {
      const cause = this.causes[`${this.marks.operation[mark]} ${about}`];
      if (operation.endless) return { title: `${operation.pipe} is deadlocked`, facts: [`It ${cause}.`], operands: [] };
      return { title: `${operation.pipe} stalls for ${whole(length)} cycles`, facts: [span, `It ${cause}.`], operands: [] };
    }
    const flight = operation.latency ? `, then ${whole(operation.latency)} more until it is complete` : "";
    const timing = `${span}: keeps the pipe busy for ${whole(length - operation.latency)}${flight}`;
    const lone = operation.operands.filter(({ space }) => space === "GM").length === 1; // A row holds one GM address.
    const operands = operation.operands.map((operand) => [
      operand.writes ? "writes" : "reads",
      operand.name,
      `${whole(operand.bytes)} B of ${operand.type}`,
      this.#whereIs(operand, lone ? about : NaN),
    ]);
    return { title: `${operation.api || operation.caption} on pipe ${operation.pipe}`, facts: [timing], operands };
  }

  #whereIs({ space, start, end }, base) {
    if (space !== "GM") return `${space} bytes ${whole(start)} to ${whole(end)}`;
    const array = this.arrays.find(([, low, high]) => low <= base + start && base + start < high);
    if (!array) return "GM";
    return `GM, ${array[0] || "its allocation"} bytes ${whole(base + start - array[1])} to ${whole(base + end - array[1])}`;
  }
}
