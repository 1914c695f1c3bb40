import { bisect } from "../numbers.js";
import { Table } from "./packed.js";

const GAP = 1.5; // usual steps between frames, past which nothing is known in between

/** Named channels on a clock, which may be uneven: the page's side of `Tracks`. */
export class Frames {
  static async load({ time, step, channels }) {
    const unpacked = channels.map(async ({ values, spreads, ...channel }) => ({
      ...channel,
      values: await Table.unpack(values),
      spreads: spreads && (await Table.unpack(spreads)),
    }));
    return new Frames(await Table.unpack(time), step, await Promise.all(unpacked));
  }

  constructor(time, step, channels) {
    this.time = Float64Array.from({ length: time.frames }, (_, frame) => time.get(frame, 0));
    this.step = step;
    this.channels = new Map(channels.map((channel) => [channel.name, channel]));
  }

  /** NaN if `frame` is null. */
  value(name, frame) {
    return frame === null ? Number.NaN : this.channels.get(name).values.get(frame, 0);
  }

  /** Between frames, too. */
  valueAt(name, time) {
    const position = this.position(time);
    return position === null ? Number.NaN : this.channels.get(name).values.between(position)[0];
  }

  /** NaN for a channel that has none. */
  spread(name, frame) {
    const { spreads } = this.channels.get(name);
    return frame === null || !spreads ? Number.NaN : spreads.get(frame, 0);
  }

  /** The first frame at or after `time`, or the count of frames. */
  from(time) {
    return bisect(this.time.length, (frame) => this.time[frame] >= time);
  }

  /** The nearest frame, or null if none is within a step. */
  nearest(time) {
    const after = Math.min(this.from(time), this.time.length - 1);
    const frame = time - this.time[after - 1] < this.time[after] - time ? after - 1 : after;
    return Math.abs(this.time[frame] - time) <= 1.001 * this.step ? frame : null;
  }

  /** As `nearest`, but fractional between two frames. */
  position(time) {
    const after = this.from(time);
    if (!this.follows(after)) return this.nearest(time);
    return after - (this.time[after] - time) / (this.time[after] - this.time[after - 1]);
  }

  /** Whether a frame comes straight after the one before. */
  follows(frame) {
    return this.time[frame] - this.time[frame - 1] < GAP * this.step;
  }

  /** The time of the next frame (`way` 1) or the one before (−1). Undefined past either end. */
  stepFrom(time, way) {
    const slack = this.step / 100;
    return this.time[way > 0 ? this.from(time + slack) : this.from(time - slack) - 1];
  }
}
