// The rows under the head: waveform, spectrogram, tiers and tracks, over a span of time.

import { surfaceOf } from "./canvas.js";
import { data } from "./data.js";

const ROW = { axis: 20, wave: 40, spectrogram: 90, tier: 26, track: 58 };
const BAND = 1.645;
const MISSING = -32768;

export const bytesOf = (base64) =>
  Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

/** Undo `packed` in scene.py. */
export async function unpack({ columns, unit, data }) {
  const stream = new Blob([bytesOf(data)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const whole = new Int16Array(await new Response(stream).arrayBuffer());
  for (let i = columns; i < whole.length; i++) whole[i] += whole[i - columns];
  const frames = whole.length / columns;
  const get = (frame, column) => {
    const value = whole[Math.max(0, Math.min(frames - 1, frame)) * columns + column];
    return value === MISSING ? NaN : value * unit;
  };
  const rowAt = (position) => {
    const [frame, part] = [Math.floor(position), position % 1];
    return Array.from({ length: columns }, (_, c) => (1 - part) * get(frame, c) + part * get(frame + 1, c));
  };
  return { frames, get, rowAt };
}

export class Timeline {
  constructor(canvas, takes, sound) {
    Object.assign(this, { canvas, takes, sound, shown: new Set(data.shown), ranges: new Map() });
    this.span = [0, Math.min(data.duration, 8)];
    this.selection = null;
    // The rows are drawn once for a span, and only the cursor at every frame.
    this.rows = document.createElement("canvas");
    this.stale = true;
  }

  get tracks() {
    return data.channels
      .map((channel, index) => ({ ...channel, index }))
      .filter(({ name }) => this.shown.has(name));
  }

  get tiersTop() {
    return ROW.axis + (this.sound ? ROW.wave + ROW.spectrogram : 0);
  }

  show(start, length) {
    length = Math.max(Math.min(0.1, data.duration), Math.min(length, data.duration));
    start = Math.max(0, Math.min(start, data.duration - length));
    this.span = [start, start + length];
    this.stale = true;
  }

  zoom(factor, about) {
    const [start, end] = this.span;
    this.show(about - (about - start) * factor, (end - start) * factor);
  }

  timeAt(x) {
    return this.span[0] + (x / this.canvas.clientWidth) * (this.span[1] - this.span[0]);
  }

  xOf(time) {
    return ((time - this.span[0]) / (this.span[1] - this.span[0])) * this.canvas.clientWidth;
  }

  intervalAt(x, y) {
    const time = this.timeAt(x);
    const tier = data.tiers[Math.floor((y - this.tiersTop) / ROW.tier)];
    return tier?.[1].find(([start, end]) => start <= time && time < end);
  }

  draw(time) {
    const tracksTop = this.tiersTop + data.tiers.length * ROW.tier;
    this.canvas.style.height = `${tracksTop + this.tracks.length * ROW.track + 2}px`;
    const { context, width, height } = surfaceOf(this.canvas);
    if (!width) return;
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    if (this.stale || this.rows.width !== this.canvas.width || this.rows.height !== this.canvas.height) {
      this.drawAxis(context);
      if (this.sound) this.drawSound(context, width);
      data.tiers.forEach((tier, i) => this.drawTier(context, tier, this.tiersTop + i * ROW.tier, width));
      this.tracks.forEach((track, i) => this.drawTrack(context, track, tracksTop + i * ROW.track, width));
      [this.rows.width, this.rows.height] = [this.canvas.width, this.canvas.height];
      this.rows.getContext("2d").drawImage(this.canvas, 0, 0);
      this.stale = false;
    } else {
      context.drawImage(this.rows, 0, 0, width, height);
    }
    if (this.selection) {
      const [left, right] = this.selection.map((t) => this.xOf(t));
      context.fillStyle = "#f0a01e30";
      context.fillRect(left, 0, right - left, height);
    }
    this.tracks.forEach(({ name, unit, index }, i) => {
      const [value, spread] = [0, 1].map((k) =>
        this.takes[0].values.get(Math.round(time * data.rate), 2 * index + k),
      );
      const band = Number.isFinite(spread) ? ` ± ${(BAND * spread).toFixed(1)}` : "";
      const reading = Number.isFinite(value) ? `${value.toFixed(unit ? 1 : 2)}${band} ${unit}` : "missing";
      this.caption(context, `${name}   ${reading}`, tracksTop + i * ROW.track + 10);
    });
    context.fillStyle = "#2c2523";
    context.fillRect(this.xOf(time) - 0.75, 0, 1.5, height);
  }

  caption(context, text, y) {
    context.fillStyle = "#ffffffcc";
    context.fillRect(2, y - 8, context.measureText(text).width + 8, 16);
    context.fillStyle = "#52463f";
    context.fillText(text, 6, y);
  }

  drawAxis(context) {
    const [start, end] = this.span;
    const least = ((end - start) * 70) / this.canvas.clientWidth;
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((k) => k * decade).find((size) => size >= least);
    context.fillStyle = "#6f625d";
    for (let tick = Math.ceil(start / step); tick * step < end; tick++) {
      context.fillRect(this.xOf(tick * step), 6, 1, ROW.axis - 6);
      context.fillText(`${+(tick * step).toFixed(3)} s`, this.xOf(tick * step) + 4, 11);
    }
  }

  /** The lowest and highest of a column under one pixel. */
  extremes(table, rate, x, low, high) {
    const [first, last] = [x, x + 1].map((edge) => Math.round(this.timeAt(edge) * rate));
    let [least, most] = [Infinity, -Infinity];
    for (let frame = first; frame <= last; frame++) {
      least = Math.min(least, low(frame));
      most = Math.max(most, high(frame));
    }
    return last > table.frames ? [NaN, NaN] : [least, most];
  }

  drawSound(context, width) {
    const { envelope, tiles, rate } = this.sound;
    const middle = ROW.axis + ROW.wave / 2;
    context.fillStyle = "#6f625d";
    for (let x = 0; x < width; x++) {
      const [low, high] = this.extremes(
        envelope,
        rate,
        x,
        (f) => envelope.get(f, 0),
        (f) => envelope.get(f, 1),
      );
      context.fillRect(x, middle - (high * ROW.wave) / 2, 1, Math.max(0.5, ((high - low) * ROW.wave) / 2));
    }
    let column = -0.5;
    for (const tile of tiles) {
      const [left, right] = [column, (column += tile.width)].map((edge) => this.xOf(edge / rate));
      if (right > 0 && left < width)
        context.drawImage(tile, left, ROW.axis + ROW.wave, right - left, ROW.spectrogram);
    }
    this.caption(context, "0 to 8 kHz", ROW.axis + ROW.wave + 10);
  }

  drawTier(context, [name, intervals], top, width) {
    context.fillStyle = "#e2dad3";
    context.fillRect(0, top, width, 1);
    this.caption(context, name, top + ROW.tier / 2);
    for (const [start, end, label] of intervals) {
      const [left, right] = [this.xOf(start), this.xOf(end)];
      if (right < 0 || left > width) continue;
      context.fillStyle = "#f6efe7";
      context.fillRect(left, top + 1, right - left, ROW.tier - 1);
      context.fillStyle = "#b5a79d";
      for (const x of [left, right]) context.fillRect(x, top, 1, ROW.tier);
      const size = context.measureText(label).width;
      const middle = (Math.max(left, 0) + Math.min(right, width)) / 2;
      context.fillStyle = "#2c2523";
      if (start === end) context.fillText(label, left + 3, top + ROW.tier / 2);
      else if (size < right - left + 2) context.fillText(label, middle - size / 2, top + ROW.tier / 2);
    }
  }

  /** One scale for the whole take, so that panning does not change what a height means. */
  rangeOf(index) {
    if (!this.ranges.has(index)) {
      let [low, high] = [Infinity, -Infinity];
      for (const { values } of this.takes) {
        for (let frame = 0; frame < values.frames; frame++) {
          const [value, reach] = [values.get(frame, 2 * index), values.get(frame, 2 * index + 1) || 0];
          if (value - reach < low) low = value - reach;
          if (value + reach > high) high = value + reach;
        }
      }
      this.ranges.set(index, [low, Math.max(high, low + 0.1)]);
    }
    return this.ranges.get(index);
  }

  drawTrack(context, { index }, top, width) {
    const [low, high] = this.rangeOf(index);
    const yOf = (value) => top + 3 + ((high - value) / (high - low)) * (ROW.track - 6);
    const [first, last] = [Math.floor(this.span[0] * data.rate), Math.ceil(this.span[1] * data.rate)];
    context.save();
    context.beginPath();
    context.rect(0, top, width, ROW.track);
    context.clip();
    context.fillStyle = "#e2dad3";
    context.fillRect(0, top, width, 1);
    this.takes.forEach(({ values }, number) => {
      const colour = number ? "#1668b8" : "#b8434a";
      const edge = (sign) => (frame) =>
        values.get(frame, 2 * index) + (sign && sign * values.get(frame, 2 * index + 1));
      if (last - first > width) {
        for (const [reach, alpha] of [
          [BAND, "28"],
          [0, "cc"],
        ]) {
          context.fillStyle = colour + alpha;
          for (let x = 0; x < width; x++) {
            const [least, most] = this.extremes(values, data.rate, x, edge(-reach), edge(reach));
            context.fillRect(x, yOf(most), 1, Math.max(1, yOf(least) - yOf(most)));
          }
        }
        return;
      }
      const along = (value, frames) => {
        let lifted = frames[0] < frames.at(-1);
        for (const frame of frames) {
          if (!lifted) context.lineTo(this.xOf(frame / data.rate), yOf(value(frame)));
          else context.moveTo(this.xOf(frame / data.rate), yOf(value(frame)));
          lifted = Number.isNaN(value(frame));
        }
      };
      const frames = Array.from({ length: last - first + 1 }, (_, i) => first + i);
      context.beginPath();
      along(edge(BAND), frames);
      along(edge(-BAND), frames.toReversed());
      context.fillStyle = `${colour}28`;
      context.fill();
      context.beginPath();
      along(edge(0), frames);
      context.strokeStyle = colour;
      context.lineWidth = 1.5;
      context.stroke();
    });
    context.restore();
  }
}
