import { font } from "../../canvas.js";
import { bisect, clamp } from "../../numbers.js";
import { clipToPlot, Row } from "./row.js";

const HEIGHT = 34;
// Labels that fit their intervals go on the main line. The rest go under them, where there is room.
const MAIN = { y: 13, size: 13 };
const UNDER = { y: 27, size: 10 };
const SQUEEZE = 0.8; // of its width, to which a label may be pressed to fit
const POINT_REACH = 8; // pixels from which a point can be clicked

/** A tier of intervals or points. Clicking a label selects it. */
export class TierRow extends Row {
  #entry;
  #stepper;

  /** `entry` is one of the stepper's `tiers`. */
  constructor(entry, stepper) {
    const { take, tier } = entry;
    super(take.named(tier.name), {
      height: HEIGHT,
      colours: ["label"],
      description: `The tier ${tier.name}`,
    });
    this.#entry = entry;
    this.#stepper = stepper;
  }

  read(time) {
    this.element.classList.toggle("current", this.#stepper.current === this.#entry);
    return [this.#entry.take.labelAt(this.#entry.tier, time)?.label ?? ""];
  }

  tap(place) {
    const interval = this.#intervalAt(place);
    if (interval) this.#stepper.select(this.#entry, interval);
    return Boolean(interval);
  }

  hint(place) {
    const interval = this.#intervalAt(place);
    return interval && { title: interval.label, cursor: "pointer" };
  }

  paint(plot) {
    const { context, colours } = plot;
    const marks = this.#marks(plot);
    clipToPlot(plot);
    for (const { left, right, isPoint } of marks) {
      context.fillStyle = colours.interval;
      context.fillRect(left, 0, right - left, HEIGHT);
      context.fillStyle = colours.boundary;
      if (isPoint || right - left > 2) for (const x of [left, right]) context.fillRect(x - 0.5, 0, 1, HEIGHT);
    }
    if (marks.length < plot.width / 2) writeLabels(plot, marks);
  }

  /** The intervals in view, in pixels. */
  #marks(plot) {
    const { take, tier } = this.#entry;
    const { intervals } = tier;
    const first = bisect(intervals.length, (i) => intervals[i].end >= take.ownTime(plot.start));
    const last = bisect(intervals.length, (i) => intervals[i].start > take.ownTime(plot.end));
    return intervals.slice(first, last).map((interval) => {
      const [left, right] = [interval.start, interval.end].map((time) => plot.xOf(take.pageTime(time)));
      return { interval, left, right, isPoint: interval.start === interval.end };
    });
  }

  #intervalAt({ x, plot }) {
    const distance = ({ left, right }) => Math.max(0, left - x, x - right);
    const near = this.#marks(plot).filter((mark) => distance(mark) <= (mark.isPoint ? POINT_REACH : 0));
    return near.toSorted((a, b) => distance(a) - distance(b))[0]?.interval;
  }
}

/** No label is written over another. One that finds no room is read at the cursor. */
function writeLabels(plot, marks) {
  const { context, colours } = plot;
  const freeFrom = new Map([MAIN, UNDER].map((line) => [line, -Infinity]));
  context.textAlign = "left";
  for (const { interval, left, right, isPoint } of marks) {
    const [from, to] = [Math.max(left, plot.left), Math.min(right, plot.width)];
    if (!isPoint && to - from < 1 && right - left >= 1) continue; // it only touches the edge
    for (const line of [MAIN, UNDER]) {
      context.font = font(line.size);
      const natural = context.measureText(interval.label).width;
      const room = line === MAIN && !isPoint ? to - from - 2 : plot.width - plot.left;
      const width = Math.min(natural, room);
      const x = clamp((from + to - width) / 2, plot.left, plot.width - width);
      if (width < SQUEEZE * natural || x < freeFrom.get(line)) continue;
      context.fillStyle = isPoint ? colours.panel : colours.interval;
      context.fillRect(x, line.y - line.size / 2 - 1, width, line.size + 2);
      context.fillStyle = colours.ink;
      context.fillText(interval.label, x, line.y, width);
      freeFrom.set(line, x + width + (line === MAIN && !isPoint ? 0 : 3));
      break;
    }
  }
}
