import { clamp } from "../../numbers.js";

/**
 * A take's gestures, the landmark that is picked, and what has been corrected. It sends "change".
 *
 * A gesture has `times` in the order of `names`, with null for one that is not known, and
 * `corrected`, which is "moved", "deleted" or empty. One with no times has a single mark, in the
 * middle of its segment, by which it can be picked.
 */
export class Gestures extends EventTarget {
  /** A `gesture` and the `index` of its landmark, or null. */
  picked = null;
  #history = [];
  #lastSaved;

  /** No landmark may leave the frames' `time`. */
  constructor({ names, gestures }, time) {
    super();
    Object.assign(this, { names, first: time[0], last: time.at(-1) });
    this.all = gestures.toSorted((a, b) => a.columns.start - b.columns.start);
  }

  /** What can be picked of a gesture: each landmark's `index` and `time`. */
  marksOf(gesture) {
    const marks = gesture.times.map((time, index) => ({ gesture, index, time }));
    const known = marks.filter(({ time }) => time !== null);
    const { start, end } = gesture.columns;
    return known.length ? known : [{ gesture, index: null, time: (start + end) / 2 }];
  }

  /** Whether a gesture has landmarks that count. */
  stands({ times, corrected }) {
    return corrected !== "deleted" && times.some((time) => time !== null);
  }

  get pickedMark() {
    return this.picked && this.marksOf(this.picked.gesture).find(({ index }) => index === this.picked.index);
  }

  get isSaved() {
    return this.#history.at(-1) === this.#lastSaved;
  }

  pick(mark) {
    this.picked = mark && { gesture: mark.gesture, index: mark.index };
    this.dispatchEvent(new Event("change"));
  }

  /** Pick the next mark (`way` 1) or the one before (−1). With none picked, the nearest to `time`. */
  step(way, time, { byGesture = false } = {}) {
    const marks = this.all.flatMap((gesture) => this.marksOf(gesture));
    const { gesture, index } = this.picked ?? {};
    const here = marks.findIndex((mark) => mark.gesture === gesture && mark.index === index);
    const onward = way > 0 ? marks.slice(here + 1) : marks.slice(0, here).reverse();
    const nearest = marks.toSorted((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time))[0];
    const next = here < 0 ? nearest : onward.find((mark) => !byGesture || mark.gesture !== gesture);
    if (next) this.pick(next);
  }

  /** Start a correction of the picked gesture, which `undo` takes back as one. */
  begin() {
    const { gesture, index } = this.picked;
    this.#history.push({ gesture, index, times: gesture.times, corrected: gesture.corrected });
  }

  /** Move the picked landmark. It stops at its neighbours, since landmarks keep their order. */
  move(time) {
    const { gesture, index } = this.picked;
    const isKnown = (other) => other !== null;
    const earliest = gesture.times.slice(0, index).findLast(isKnown) ?? this.first;
    const latest = gesture.times.slice(index + 1).find(isKnown) ?? this.last;
    gesture.times = gesture.times.with(index, clamp(time, earliest, latest));
    gesture.corrected = "moved";
    this.dispatchEvent(new Event("change"));
  }

  /** Delete the picked landmark, and pick its neighbour. With the last one, the gesture goes. */
  deleteLandmark() {
    const { gesture, index } = this.picked;
    const others = this.marksOf(gesture).filter((mark) => mark.index !== index);
    if (!others.length) return this.deleteOrAdd();
    this.begin();
    Object.assign(gesture, { times: gesture.times.with(index, null), corrected: "moved" });
    this.pick(others.find((mark) => mark.index > index) ?? others.at(-1));
  }

  /** Delete the picked gesture, or bring it back. One with no landmarks gets them spread over its segment. */
  deleteOrAdd() {
    const { gesture, index } = this.picked;
    const { start, end } = gesture.columns;
    this.begin();
    gesture.corrected = this.stands(gesture) ? "deleted" : "moved";
    if (index === null) {
      const spread = (_, order) => start + ((end - start) * order) / (this.names.length - 1);
      gesture.times = this.names.map(spread).map((time) => clamp(time, this.first, this.last));
    }
    this.pick({ gesture, index: index ?? this.names.indexOf("max_constriction") });
  }

  undo() {
    if (!this.#history.length) return;
    const { gesture, index, times, corrected } = this.#history.pop();
    Object.assign(gesture, { times, corrected });
    this.pick({ gesture, index });
  }

  /** A header, and a row for each gesture, as `tonguetrace gestures --corrections` reads them. */
  table() {
    const rows = this.all.map(({ columns, corrected, times }) => [
      ...Object.values({ ...columns, flag: corrected ? "" : columns.flag }),
      corrected,
      ...times.map((time) => (corrected === "deleted" ? null : time)),
    ]);
    return [[...Object.keys(this.all[0].columns), "corrected", ...this.names], ...rows];
  }

  markSaved() {
    this.#lastSaved = this.#history.at(-1);
  }
}
