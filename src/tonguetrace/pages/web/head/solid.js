// The tongue in 3D, under its palate and teeth. Dragging or the arrow keys turn it.

import { savingAt } from "../canvas.js";
import { clamp } from "../numbers.js";
import { theme } from "../theme.js";
import { Raster, shadesOf } from "./raster.js";
import { pointsOf } from "./shapes.js";

const RADIUS = 52; // mm from the centre to the nearer edge of the canvas
const LIGHT = { right: -0.25, up: 0.55, near: 0.797 }; // a unit vector toward it
const SHEET_OPACITY = 0.5; // only the palate is clearer than this, and only it is open
const PIXELS_PER_RADIAN = 80;
const KEY_TURN = 0.2; // radians
const TURNS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// A moving picture is coarse, to keep up, and is drawn finely once it has been still for a while.
const MOVING_PIXELS = 100_000;
const STILL_AFTER = 150; // ms

export class SolidView {
  #canvas;
  #scene;
  #pose = null;
  #raster = null;
  #shades = new Map();
  #refinement = 0;
  #yaw = -0.6;
  #pitch = 0.3;

  constructor(canvas, scene, onTurn) {
    this.#canvas = canvas;
    this.#scene = scene;
    this.#listen(onTurn);
  }

  draw(pose) {
    const area = this.#canvas.clientWidth * this.#canvas.clientHeight;
    if (!area) return;
    this.#pose = pose;
    this.#render(savingAt() ?? Math.min(window.devicePixelRatio, Math.sqrt(MOVING_PIXELS / area)));
    clearTimeout(this.#refinement);
    this.#refinement = setTimeout(() => this.#render(Math.max(2, window.devicePixelRatio)), STILL_AFTER);
  }

  #listen(onTurn) {
    const canvas = this.#canvas;
    const turn = (right, down) => {
      this.#yaw -= right;
      this.#pitch = clamp(this.#pitch + down, -Math.PI / 2, Math.PI / 2);
      onTurn();
    };
    let last = null;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      last = event;
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      turn((event.x - last.x) / PIXELS_PER_RADIAN, (event.y - last.y) / PIXELS_PER_RADIAN);
      last = event;
    };
    // A drag must not take the focus, or the arrows would go on turning it and stop stepping.
    canvas.onmousedown = (event) => event.preventDefault();
    canvas.tabIndex = 0;
    canvas.onkeydown = (event) => {
      if (!(event.key in TURNS)) return;
      event.preventDefault();
      turn(...TURNS[event.key].map((way) => way * KEY_TURN));
    };
  }

  #render(resolution) {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.ceil(n * resolution));
    if (!width || !height) return;
    if (width !== this.#raster?.image.width || height !== this.#raster.image.height) {
      Object.assign(canvas, { width, height });
      this.#raster = new Raster(width, height);
    }
    const colours = this.#scene.colours[theme()];
    this.#raster.clear(colours.air);
    for (const solid of this.#scene.solids) {
      const points = this.#project(pointsOf(solid.vertices, this.#pose), width, height);
      const { triangles, opacity } = solid;
      const shades = this.#shadesOf(colours[solid.colour], opacity);
      const lights = lightsOf(points, triangles);
      this.#raster.mesh({ points, lights, triangles, shades, isClosed: opacity > SHEET_OPACITY });
    }
    canvas.getContext("2d").putImageData(this.#raster.image, 0, 0);
  }

  #shadesOf(colour, opacity) {
    const key = `${colour} ${opacity}`;
    if (!this.#shades.has(key)) this.#shades.set(key, shadesOf(colour, opacity));
    return this.#shades.get(key);
  }

  /** From x, y, z in mm to right, down and away in pixels. */
  #project(vertices, width, height) {
    const scale = Math.min(width, height) / (2 * RADIUS);
    const [cosYaw, sinYaw] = [Math.cos(this.#yaw), Math.sin(this.#yaw)];
    const [cosPitch, sinPitch] = [Math.cos(this.#pitch), Math.sin(this.#pitch)];
    const points = new Float32Array(vertices.length);
    for (let i = 0; i < vertices.length; i += 3) {
      const right = vertices[i] * cosYaw + vertices[i + 1] * sinYaw;
      const behind = vertices[i + 1] * cosYaw - vertices[i] * sinYaw;
      points[i] = width / 2 + scale * right;
      points[i + 1] = height / 2 - scale * (vertices[i + 2] * cosPitch + behind * sinPitch);
      points[i + 2] = scale * (behind * cosPitch - vertices[i + 2] * sinPitch);
    }
    return points;
  }
}

/** How squarely each point faces the light. Its normal is the sum of its triangles', which is smooth. */
function lightsOf(points, triangles) {
  const normals = new Float32Array(points.length);
  for (let corner = 0; corner < triangles.length; corner += 3) {
    const a = 3 * triangles[corner];
    const b = 3 * triangles[corner + 1];
    const c = 3 * triangles[corner + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      const part =
        (points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) -
        (points[b + v] - points[a + v]) * (points[c + u] - points[a + u]);
      normals[a + axis] += part;
      normals[b + axis] += part;
      normals[c + axis] += part;
    }
  }
  const lights = new Float32Array(points.length / 3);
  for (let point = 0; point < lights.length; point++) {
    const right = normals[3 * point];
    const down = normals[3 * point + 1];
    const away = normals[3 * point + 2];
    const length = Math.sqrt(right * right + down * down + away * away) || 1;
    lights[point] = (right * LIGHT.right - down * LIGHT.up - away * LIGHT.near) / length;
  }
  return lights;
}
