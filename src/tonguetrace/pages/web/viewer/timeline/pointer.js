// The mouse, the wheel and fingers on the timeline.
//
// A press does nothing until it proves to be a tap or a drag, since the browser may yet take a
// finger away to scroll the page.

import { clamp } from "../../numbers.js";

const LEAST_DRAG = { mouse: 3, touch: 8 }; // pixels
const LEAST_PINCH = 20; // pixels between two fingers
const WHEEL_PER_ZOOM = 400; // pixels of turning that zoom by a factor of e
const TRACKPAD_PER_ZOOM = 100; // a pinch there comes as a slow wheel, with Ctrl

export class TimelinePointers {
  #timeline;
  #navigation;
  /** By pointer: where it went down, where it is now, and once it drags, what a move does. */
  #presses = new Map();

  constructor(timeline, navigation) {
    this.#timeline = timeline;
    this.#navigation = navigation;
    const { element } = timeline;
    element.onpointerdown = (event) => this.#down(event);
    element.onpointermove = (event) => this.#move(event);
    element.onpointerup = (event) => this.#up(event);
    element.onpointercancel = (event) => this.#presses.delete(event.pointerId);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** The row under an event and the place in it, or null off the canvases. */
  #placeOf(event) {
    const row = this.#timeline.rows.find(({ canvas }) => canvas === event.target);
    if (!row) return null;
    const { plot } = this.#timeline;
    const x = clamp(event.clientX - row.canvas.getBoundingClientRect().x, plot.left, plot.width);
    return { row, plot, x, time: plot.timeAt(x), isTouch: event.pointerType === "touch" };
  }

  #down(event) {
    const place = this.#placeOf(event);
    if (!place || event.button) return;
    event.target.setPointerCapture(event.pointerId);
    this.#presses.set(event.pointerId, { from: place, to: place, drag: null });
    if (this.#presses.size === 1) return;
    for (const press of this.#presses.values()) press.drag = () => this.#pinch();
  }

  #move(event) {
    const [place, press] = [this.#placeOf(event), this.#presses.get(event.pointerId)];
    if (!place) return;
    if (!press) {
      const { title = "", cursor = "" } = place.row.hint?.(place) ?? {};
      event.target.title = title;
      event.target.style.cursor = cursor;
      return;
    }
    press.to = place;
    const hasLeft = Math.abs(place.x - press.from.x) >= LEAST_DRAG[place.isTouch ? "touch" : "mouse"];
    if (hasLeft) press.drag ??= this.#dragFrom(press.from, event.shiftKey);
    press.drag?.(place);
  }

  #up(event) {
    const press = this.#presses.get(event.pointerId);
    this.#presses.delete(event.pointerId);
    if (!press || press.drag) return;
    const place = press.from;
    if (event.shiftKey) this.#navigation.extendTo(place.time);
    else if (!place.row.tap?.(place)) this.#navigation.moveTo(place.time);
  }

  /** A row may have a drag of its own. Otherwise a mouse selects, and a finger pans. */
  #dragFrom(from, withShift) {
    const navigation = this.#navigation;
    const select = ({ time }) => navigation.select(from.time, time, time);
    const pan = ({ x, plot }) =>
      navigation.show(from.time - (x - plot.left) * plot.secondsPerPixel, navigation.length);
    return withShift ? select : (from.row.drag?.(from) ?? (from.isTouch ? pan : select));
  }

  /** Each finger keeps the moment that it went down on. */
  #pinch() {
    const [one, other] = this.#presses.values();
    if (!other) return;
    const { left, width } = one.to.plot;
    const apart = Math.max(LEAST_PINCH, Math.abs(other.to.x - one.to.x));
    const held = Math.max(
      LEAST_PINCH * one.from.plot.secondsPerPixel,
      Math.abs(other.from.time - one.from.time),
    );
    const [middle, moment] = [(one.to.x + other.to.x) / 2, (one.from.time + other.from.time) / 2];
    this.#navigation.show(moment - ((middle - left) * held) / apart, ((width - left) * held) / apart);
  }

  #wheel(event) {
    const place = this.#placeOf(event);
    if (!place) return;
    event.preventDefault();
    const navigation = this.#navigation;
    const { deltaX, deltaY } = event;
    if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
      navigation.show(
        navigation.span.start + (deltaX || deltaY) * place.plot.secondsPerPixel,
        navigation.length,
      );
    } else {
      navigation.zoom(Math.exp(deltaY / (event.ctrlKey ? TRACKPAD_PER_ZOOM : WHEEL_PER_ZOOM)), place.time);
    }
  }
}
