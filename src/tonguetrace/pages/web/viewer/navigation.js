import { clamp } from "../numbers.js";

const FIRST_ZOOM = 140; // pixels of the window to a second, at which most phones' labels fit
const SHORTEST_SPAN = 0.02; // seconds
const SHORTEST_SELECTION = 0.001;
const MARGIN = 0.05; // of the span, kept beside what is brought into view

/**
 * Where the user is: the cursor's `time`, the `selection` and the `span` in view, on the page's clock.
 * It sends "change" at any change, and before that "move" if the user moved the cursor or selection.
 */
export class Navigation extends EventTarget {
  time = 0;
  selection = null;
  /** Whether the cursor is still where making the selection left it. */
  justSelected = false;

  constructor(duration) {
    super();
    this.duration = duration;
    this.span = { start: 0, end: Math.min(duration, Math.max(2, window.innerWidth / FIRST_ZOOM)) };
  }

  get length() {
    return this.span.end - this.span.start;
  }

  setDuration(duration) {
    const showsAll = this.length >= this.duration;
    this.duration = duration;
    this.show(this.span.start, showsAll ? duration : this.length);
    this.moveTo(this.time);
  }

  /** Move the cursor. The selection stays only if the cursor is inside it. */
  moveTo(time) {
    const { start, end } = this.selection ?? {};
    this.#move(time, start <= time && time <= end ? this.selection : null, false);
  }

  /** Select between two times, in either order. Nothing is selected if they are the same. */
  select(one, other, cursor = (one + other) / 2) {
    const [start, end] = [one, other].map((time) => clamp(time, 0, this.duration)).sort((a, b) => a - b);
    this.#move(cursor, end - start >= SHORTEST_SELECTION ? { start, end } : null, true);
  }

  /** Select up to `time`: from the cursor, or from the selection's edge that is further from `grip`. */
  extendTo(time, grip = time) {
    const { start, end } = this.selection ?? { start: this.time, end: this.time };
    this.select(grip - start < end - grip ? end : start, time, time);
  }

  clearSelection() {
    this.#move(this.time, null, false);
  }

  /** Move the cursor as playing does. */
  advanceTo(time) {
    this.time = clamp(time, 0, this.duration);
    this.justSelected = false;
    const { start, end } = this.span;
    if (this.time < start || this.time > end) this.show(this.time - MARGIN * this.length, this.length);
    this.dispatchEvent(new Event("change"));
  }

  show(start, length) {
    const allowed = Math.min(Math.max(length, SHORTEST_SPAN), this.duration);
    const first = clamp(start, 0, this.duration - allowed);
    this.span = { start: first, end: first + allowed };
    this.dispatchEvent(new Event("change"));
  }

  /** A `factor` under 1 zooms in. The time `about` stays where it is on the screen. */
  zoom(factor, about = clamp(this.time, this.span.start, this.span.end)) {
    const allowed = Math.max(factor, SHORTEST_SPAN / this.length);
    this.show(about - (about - this.span.start) * allowed, this.length * allowed);
  }

  zoomToSelection() {
    if (!this.selection) return;
    const length = this.selection.end - this.selection.start;
    this.show(this.selection.start - MARGIN * length, (1 + 2 * MARGIN) * length);
  }

  #move(time, selection, justSelected) {
    Object.assign(this, { time: clamp(time, 0, this.duration), selection, justSelected });
    const { start, end } = this.span;
    if (this.time < start || this.time > end) this.show(this.time - this.length / 2, this.length);
    this.dispatchEvent(new Event("move"));
    this.dispatchEvent(new Event("change"));
  }
}
