import { dot, trace } from "../../canvas.js";
import { data } from "../../data.js";
import { written } from "../../numbers.js";
import { clipToPlot, drawScale, Row } from "./row.js";

const BAND_OPACITY = 0.16;
const LEAST_RANGE = 0.1; // so that a still channel is a line, and not its noise

/** One channel of each take that has it, with the band of an estimate. */
export class TrackRow extends Row {
  #name;
  #lines;
  #range = null;

  /** Each of `lines` is a `take`, and the `tracks` of it to draw. */
  constructor(name, lines, height = 60) {
    const own = lines.filter(({ tracks }) => tracks.channels.has(name));
    super(name, { height, colours: own.map(({ take }) => take.colour), description: `A plot of ${name}` });
    this.#name = name;
    this.#lines = own;
  }

  read(time) {
    return this.#lines.map(({ take, tracks }) => {
      const frame = tracks.nearest(take.ownTime(time));
      const [value, spread] = [tracks.value(this.#name, frame), tracks.spread(this.#name, frame)];
      if (Number.isNaN(value)) return take.named("missing");
      const { unit, decimals } = tracks.channels.get(this.#name);
      const band = Number.isNaN(spread) ? "" : ` ± ${written(data.band * spread, unit ? 1 : 2)}`;
      return take.named(`${written(value, decimals)}${band} ${unit}`.trim());
    });
  }

  /** Returns the y of a value. */
  paint(plot) {
    const { context } = plot;
    this.#range ??= this.#wholeRange();
    const yOf = drawScale(plot, ...this.#range, { spacing: 11, inset: 4, ruled: true });
    clipToPlot(plot);
    for (const line of this.#lines) {
      const colour = plot.colours[line.take.colour];
      Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 1.5 });
      for (const run of this.#runs(line, plot)) {
        const upper = run.flatMap(({ x, high, reach }) => [x, yOf(high + reach)]);
        const lower = run.toReversed().flatMap(({ x, low, reach }) => [x, yOf(low - reach)]);
        trace(context, [...upper, ...lower]);
        context.globalAlpha = BAND_OPACITY;
        context.fill();
        context.globalAlpha = 1;
        trace(
          context,
          run.flatMap(({ x, low, high }) => [x, yOf(low), x, yOf(high)]),
        );
        context.stroke();
        if (run.length === 1) dot(context, run[0].x, yOf(run[0].low), 2);
      }
    }
    return yOf;
  }

  /** The unbroken stretches in view. Frames that share a pixel become one, with their extremes. */
  #runs({ take, tracks }, plot) {
    const [first, last] = [plot.start, plot.end].map((time) => tracks.from(take.ownTime(time)));
    const runs = [];
    let run = null;
    for (let frame = Math.max(0, first - 1); frame <= Math.min(last, tracks.time.length - 1); frame++) {
      const value = tracks.value(this.#name, frame);
      if (Number.isNaN(value) || !tracks.follows(frame)) run = null;
      if (Number.isNaN(value)) continue;
      if (!run) {
        run = [];
        runs.push(run);
      }
      const x = plot.xOf(take.pageTime(tracks.time[frame]));
      const reach = data.band * tracks.spread(this.#name, frame) || 0;
      const point = run.at(-1);
      if (point && x - point.x < 1) {
        Object.assign(point, { low: Math.min(point.low, value), high: Math.max(point.high, value) });
      } else run.push({ x, low: value, high: value, reach });
    }
    return runs;
  }

  /** One scale for the whole take, so that panning does not change what a height means. */
  #wholeRange() {
    let [low, high] = [Infinity, -Infinity];
    for (const { tracks } of this.#lines) {
      for (let frame = 0; frame < tracks.time.length; frame++) {
        const [value, spread] = [tracks.value(this.#name, frame), tracks.spread(this.#name, frame) || 0];
        if (value - spread < low) low = value - spread;
        if (value + spread > high) high = value + spread;
      }
    }
    return low > high ? [0, 1] : [low, Math.max(high, low + LEAST_RANGE)];
  }
}
