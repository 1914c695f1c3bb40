import { font } from "../../canvas.js";
import { element, setText } from "../../dom.js";
import { ticks, written } from "../../numbers.js";

/**
 * One row of the timeline: a name, what it reads at the cursor, and a canvas.
 *
 * A kind of row has `paint(plot)`, and `read(time)`, which gives a text for each of `colours`.
 * It may have `drag(place)`, `tap(place)` and `hint(place)`, which `pointer.js` calls.
 */
export class Row {
  constructor(name, { height, colours, description = name }) {
    this.element = element("div", "", "row");
    Object.assign(this.element, { role: "group", ariaLabel: name });
    this.canvas = Object.assign(element("canvas"), { role: "img", ariaLabel: description });
    this.canvas.style.height = `${height}px`;
    this.readouts = colours.map((colour) => element("span", "", `readout ${colour}`));
    const header = element("div", "", "row-header");
    header.append(Object.assign(element("span", name, "row-name"), { title: name }), ...this.readouts);
    this.element.append(header, this.canvas);
  }

  showReadouts(time) {
    for (const [index, text] of this.read(time).entries()) setText(this.readouts[index], text);
  }
}

/** Write a scale left of a plot, its values `spacing` pixels apart or more. Returns the y of a value. */
export function drawScale(plot, low, high, { spacing, inset = 0, ruled = false }) {
  const { context, height, left, width, colours } = plot;
  const yOf = (value) => inset + ((high - value) / (high - low)) * (height - 2 * inset);
  Object.assign(context, { font: font(10), textAlign: "right" });
  for (const value of ticks(low, high, ((high - low) * spacing) / (height - 2 * inset))) {
    const y = Math.round(yOf(value));
    context.fillStyle = colours.rule;
    context.fillRect(left - 3, y, ruled ? width : 3, 1);
    context.fillStyle = colours.soft;
    if (y > 4 && y < height - 4) context.fillText(written(value), left - 5, y + 1, left - 6);
  }
  return yOf;
}

/** Keep what follows off the scale. */
export function clipToPlot({ context, left, width, height }) {
  context.beginPath();
  context.rect(left, 0, width - left, height);
  context.clip();
}
