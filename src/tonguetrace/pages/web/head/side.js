// The flat views of a pose: the head from the side, and the lips from the front.

import { dot, font, rimmedText, surfaceOf, trace } from "../canvas.js";
import { clamp, ticks } from "../numbers.js";
import { theme } from "../theme.js";
import { paintShapes, pointsOf } from "./shapes.js";

const SENSOR_RADIUS = 3; // pixels
const SHORTEST_SCALE_BAR = 16; // pixels
const MARGIN = 10; // pixels

/**
 * `second` is a pose to lay over the first, and `sensors` are points as x, z, x, z. `names` adds
 * the names of the parts, `hidden` lists layers to leave out, and `unit` asks for a scale bar.
 */
export function drawSide(canvas, scene, pose, { second, sensors = [], names, hidden = [], unit } = {}) {
  // A head's box cuts through its back, so that edge lies on the canvas's. A bare contour is centred.
  const view = new View(canvas, scene, scene.side.box, scene.front.shapes.length ? 0 : 0.5);
  const shown = ({ layer }) => !hidden.includes(layer);
  view.paint(scene.side.shapes.filter(shown), pose);
  if (second) view.paint(scene.overlay.filter(shown), second);
  drawSensors(view, sensors);
  if (names) drawNames(view, scene.names, pose);
  if (unit) drawScaleBar(view, unit);
}

export function drawFront(canvas, scene, pose) {
  const view = new View(canvas, scene, scene.front.box, 0.5);
  view.fill(view.colours.skin);
  view.paint(scene.front.shapes, pose);
}

/**
 * A canvas that shows a box of the scene, as large as it fits, with z up. `across` is the share
 * of any spare width that goes to its left.
 */
class View {
  constructor(canvas, scene, [left, bottom, right, top], across) {
    Object.assign(this, surfaceOf(canvas));
    this.colours = scene.colours[theme()];
    this.scale = Math.min(this.width / (right - left), this.height / (top - bottom));
    this.originX = across * (this.width - this.scale * (right - left)) - this.scale * left;
    this.originY = (this.height + this.scale * (bottom + top)) / 2;
    this.fill(this.colours.air);
  }

  pixel(x, z) {
    return [this.originX + this.scale * x, this.originY - this.scale * z];
  }

  fill(colour) {
    this.context.fillStyle = colour;
    this.context.fillRect(0, 0, this.width, this.height);
  }

  paint(shapes, pose) {
    const { context } = this;
    context.save();
    context.transform(this.scale, 0, 0, -this.scale, this.originX, this.originY);
    paintShapes(context, shapes, pose, this.colours);
    context.restore();
  }
}

function drawSensors(view, sensors) {
  const { context, colours } = view;
  Object.assign(context, { fillStyle: colours.sensor, strokeStyle: colours.air, lineWidth: 1 });
  for (let i = 0; i < sensors.length; i += 2) {
    dot(context, ...view.pixel(sensors[i], sensors[i + 1]), SENSOR_RADIUS);
    context.stroke();
  }
}

function drawNames(view, names, pose) {
  const { context, colours } = view;
  Object.assign(context, { fillStyle: colours.text, strokeStyle: colours.text, lineWidth: 0.6 });
  context.font = font(clamp(4.4 * view.scale, 9, 14));
  for (const { at, anchor } of names) {
    trace(context, [...view.pixel(...at), ...view.pixel(...pointsOf(anchor, pose))]);
    context.stroke();
  }
  for (const { text, at, align } of names) {
    context.textAlign = align;
    rimmedText(context, text, ...view.pixel(...at), colours.air);
  }
}

function drawScaleBar(view, unit) {
  const { context, colours } = view;
  const [, length] = ticks(0, view.width / view.scale, SHORTEST_SCALE_BAR / view.scale);
  const [right, y] = [view.width - MARGIN, view.height - MARGIN];
  Object.assign(context, { fillStyle: colours.text, font: font(11), textAlign: "right" });
  context.fillRect(right - length * view.scale, y, length * view.scale, 2);
  rimmedText(context, `${length} ${unit}`, right, y - 8, colours.air);
}
