// Where the tongue's body is, among the places that it has in each vowel.

import { dot, font, surfaceOf, trace } from "../canvas.js";
import { clamp } from "../numbers.js";
import { cssColour, onThemeChange } from "../theme.js";

const TRAIL = 12; // frames
const MARGIN = 26; // pixels
const TARGET_RADIUS = 13;

export class VowelChart {
  #vowels;
  #trail = [];

  constructor(canvas, vowels) {
    this.canvas = canvas;
    this.#vowels = vowels;
    new ResizeObserver(() => this.draw()).observe(canvas);
    onThemeChange(() => this.draw());
  }

  /** Each has a `symbol`, a place `at` as x and z, and whether it `isTarget`. */
  set vowels(vowels) {
    this.#vowels = vowels;
    this.draw();
  }

  /** `point` is null where no vowel is being said. */
  add(point) {
    this.#trail = point ? [...this.#trail.slice(1 - TRAIL), point] : this.#trail.slice(1);
  }

  draw() {
    if (!this.canvas.clientWidth || !this.#vowels.length) return;
    const { context, width, height } = surfaceOf(this.canvas);
    const [across, up] = [0, 1].map((axis) => scaleOf(this.#vowels.map(({ at }) => at[axis])));
    // The front of the mouth is to the right, as in the head beside it.
    const pixel = ([x, z]) => [
      clamp(MARGIN + across(x) * (width - 2 * MARGIN), 4, width - 4),
      clamp(height - MARGIN - up(z) * (height - 2 * MARGIN), 4, height - 4),
    ];
    Object.assign(context, { textAlign: "center", fillStyle: cssColour("soft"), font: font(11) });
    context.fillText("vowels: tongue high", width / 2, 9);
    context.fillText("back", 18, height - 9);
    context.fillText("front", width - 18, height - 9);
    for (const { at } of this.#vowels.filter((vowel) => vowel.isTarget)) {
      context.fillStyle = cssColour("good");
      dot(context, ...pixel(at), TARGET_RADIUS);
    }
    for (const { symbol, at, isTarget } of this.#vowels) {
      context.fillStyle = cssColour(isTarget ? "ink" : "soft");
      context.font = isTarget ? font(17, 700) : font(13);
      context.fillText(symbol, ...pixel(at));
    }
    if (!this.#trail.length) return;
    Object.assign(context, {
      fillStyle: cssColour("second"),
      strokeStyle: cssColour("second"),
      lineWidth: 1.5,
    });
    trace(context, this.#trail.flatMap(pixel));
    context.stroke();
    dot(context, ...pixel(this.#trail.at(-1)), 5);
  }
}

/** A function that takes the least of `values` to 0 and the greatest to 1. */
function scaleOf(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => (value - low) / (high - low || 1);
}
