import { font } from "../../canvas.js";
import { ticks, written } from "../../numbers.js";
import { clipToPlot, Row } from "./row.js";

const TICK_SPACING = 56; // pixels, at least

/** The time axis, with the cursor's time and the selection's length. Dragging along it scrubs. */
export class Ruler extends Row {
  #navigation;

  constructor(navigation) {
    super("time", { height: 24, colours: ["plain"], description: "The time axis, in seconds" });
    this.#navigation = navigation;
    this.element.classList.add("ruler");
  }

  read(time) {
    return [`${written(time, 3)} s`];
  }

  drag() {
    return ({ time }) => this.#navigation.moveTo(time);
  }

  paint(plot) {
    const { context, start, end, height, colours } = plot;
    clipToPlot(plot);
    Object.assign(context, { fillStyle: colours.soft, font: font(11), textAlign: "left" });
    for (const time of ticks(start, end, TICK_SPACING * plot.secondsPerPixel)) {
      const [x, text] = [Math.round(plot.xOf(time)), written(time)];
      context.fillRect(x, 7, 1, height);
      if (x + 4 + context.measureText(text).width < plot.width) context.fillText(text, x + 4, height / 2 + 1);
    }
  }
}
