// The shapes of `tract/scene.py`. Each is linear in a pose, which is a row of the scene's drivers.

import { trace } from "../canvas.js";
import { clamp } from "../numbers.js";

const DASHES = [1.5, 1.2]; // mm on and off

export function pointsOf({ rest, terms: { coordinate, driver, weight } }, pose) {
  const points = Float32Array.from(rest);
  for (let term = 0; term < weight.length; term++) {
    points[coordinate[term]] += weight[term] * pose[driver[term]];
  }
  return points;
}

/** Paint in order, in a context that counts in mm. A shape with a missing point is left out. */
export function paintShapes(context, shapes, pose, colours) {
  context.save();
  for (const shape of shapes) {
    const opacity = shape.opacity * (shape.shownBy === null ? 1 : clamp(pose[shape.shownBy], 0, 1));
    if (!(opacity > 0)) continue;
    const points = pointsOf(shape, pose);
    if (points.some(Number.isNaN)) continue;
    context.globalAlpha = opacity;
    trace(context, points);
    if (shape.closed) context.closePath();
    if (shape.fill) {
      context.fillStyle = colours[shape.fill];
      context.fill();
    }
    if (shape.stroke) {
      Object.assign(context, { strokeStyle: colours[shape.stroke], lineWidth: shape.width });
      context.setLineDash(shape.dashed ? DASHES : []);
      context.stroke();
    }
  }
  context.restore();
}
