import { pixelRatio, surfaceOf } from "../../canvas.js";
import { byId, setText } from "../../dom.js";
import { clamp, written } from "../../numbers.js";
import { cssColour } from "../../theme.js";

const SCALE_WIDTH = 38; // pixels at the left of each canvas
const COLOURS = [
  "ink",
  "soft",
  "rule",
  "panel",
  "first",
  "second",
  "interval",
  "boundary",
  "formant",
  "mark",
];

/**
 * The rows under the head. They are painted again only when the view changes. The cursor and the
 * selection are elements laid over them, so playing paints none.
 */
export class Timeline {
  element = byId("timeline");
  rows = [];
  #navigation;
  #painted = "";

  constructor(navigation) {
    this.#navigation = navigation;
  }

  setRows(rows) {
    this.rows = rows;
    byId("rows").replaceChildren(...rows.map((row) => row.element));
    this.invalidate();
  }

  /** Have the next `draw` paint the rows, since what they show has changed. */
  invalidate() {
    this.#painted = "";
  }

  /** How the span in view lies across a row's canvas. */
  get plot() {
    const { start, end } = this.#navigation.span;
    const width = this.rows[0].canvas.clientWidth;
    const secondsPerPixel = (end - start) / (width - SCALE_WIDTH);
    return {
      ...{ start, end, width, secondsPerPixel, left: SCALE_WIDTH },
      xOf: (time) => SCALE_WIDTH + (time - start) / secondsPerPixel,
      timeAt: (x) => start + (x - SCALE_WIDTH) * secondsPerPixel,
    };
  }

  draw() {
    const { plot } = this;
    if (plot.width <= SCALE_WIDTH) return;
    const view = [plot.start, plot.end, plot.width, pixelRatio()].join();
    if (view !== this.#painted) this.#paintRows(plot);
    this.#painted = view;
    this.#placeCursor(plot);
    for (const row of this.rows) row.showReadouts(this.#navigation.time);
  }

  #paintRows(plot) {
    const colours = Object.fromEntries(COLOURS.map((name) => [name, cssColour(name)]));
    for (const row of this.rows) {
      const { context, height } = surfaceOf(row.canvas);
      context.save();
      row.paint({ ...plot, context, height, colours });
      context.restore();
    }
    this.element.dataset.span = [plot.start, plot.end].map((time) => time.toFixed(3));
  }

  #placeCursor({ start, end, xOf }) {
    const { time, selection } = this.#navigation;
    const offset = this.rows[0].canvas.offsetLeft;
    const place = (moment) => offset + xOf(clamp(moment, start, end));
    byId("cursor").hidden = time < start || time > end;
    byId("cursor").style.translate = `${place(time)}px`;
    byId("selection").hidden = !(selection?.end > start && selection.start < end);
    if (selection) {
      const [left, right] = [place(selection.start), place(selection.end)];
      Object.assign(byId("selection").style, { left: `${left}px`, width: `${right - left}px` });
    }
    setText(byId("selected"), selection ? describeSelection(selection) : "");
  }
}

export function describeSelection({ start, end }) {
  return `${written(start, 3)} to ${written(end, 3)} s (${written(1000 * (end - start), 0)} ms)`;
}
