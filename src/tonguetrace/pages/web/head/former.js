import { surfaceOf, trace } from "../canvas.js";

/** Run `draw` in millimetres, with z up, inside a view's box. */
function inView(canvas, [left, bottom, right, top], draw) {
  const { context, width, height } = surfaceOf(canvas);
  const scale = Math.min(width / (right - left), height / (top - bottom));
  context.save();
  context.translate(width / 2, height / 2);
  context.scale(scale, -scale);
  context.translate(-(left + right) / 2, -(bottom + top) / 2);
  context.beginPath();
  context.rect(left - 40, bottom - 10, right - left + 80, top - bottom + 20);
  context.clip();
  draw(context, 1 / scale);
  context.restore();
}

function paint(context, scene, shapes, pose) {
  context.strokeStyle = scene.colours.line;
  for (const shape of shapes) {
    trace(context, posed(shape, pose));
    context.closePath();
    context.fillStyle = shape.fill;
    context.fill();
    if (shape.outlined) context.stroke();
  }
}

function posed({ rest, modes }, pose) {
  return rest.map((value, i) => modes.reduce((sum, [driver, mode]) => sum + pose[driver] * mode[i], value));
}

const outlineOf = (scene, pose) => pose.slice(scene.drivers + 1);
const hasTongue = (scene, pose) => Number.isFinite(pose?.[scene.drivers + 1]);

/** `second` is laid over as a line. `sensors` are points, as x, z, x, z. */
export function drawSide(canvas, scene, pose, { second = null, sensors = [] } = {}) {
  inView(canvas, scene.sideView, (context, pixel) => {
    const tongue = { fill: scene.colours.tongue, outlined: true, rest: outlineOf(scene, pose), modes: [] };
    context.lineWidth = 1.1 * pixel;
    paint(context, scene, [...scene.under, ...(hasTongue(scene, pose) ? [tongue] : []), ...scene.over], pose);
    if (hasTongue(scene, second)) {
      context.strokeStyle = scene.colours.second;
      context.lineWidth = 2.4 * pixel;
      trace(context, outlineOf(scene, second).slice(2 * scene.top[0], 2 * scene.top[1]));
      context.stroke();
      context.lineWidth = 1.4 * pixel;
      for (const lip of scene.under.slice(-2)) {
        trace(context, posed(lip, second));
        context.stroke();
      }
    }
    context.fillStyle = scene.colours.dark;
    for (let i = 0; i < sensors.length; i += 2) {
      context.beginPath();
      context.arc(sensors[i], sensors[i + 1], 1.1, 0, 2 * Math.PI);
      context.fill();
    }
  });
}

export function drawFront(canvas, scene, pose) {
  canvas.style.background = scene.colours.skin;
  inView(canvas, scene.frontView, (context, pixel) => {
    context.lineWidth = pixel;
    paint(context, scene, scene.front, pose);
  });
}

/** The tongue's surface, turned by `yaw` and `pitch`, with the palate's midline over it. */
export function drawSolid(canvas, scene, pose, { yaw, pitch }) {
  inView(canvas, [-48, -44, 48, 48], (context, pixel) => {
    if (!hasTongue(scene, pose)) return;
    const outline = outlineOf(scene, pose);
    const [centreX, centreZ] = scene.centre;
    const project = (x, y, z) => {
      const [across, away] = [x * Math.cos(yaw) + y * Math.sin(yaw), y * Math.cos(yaw) - x * Math.sin(yaw)];
      return [
        across,
        z * Math.cos(pitch) + away * Math.sin(pitch),
        away * Math.cos(pitch) - z * Math.sin(pitch),
      ];
    };
    const count = outline.length / 2;
    const rings = scene.rings.map(([side, scale]) =>
      Array.from({ length: count }, (_, i) =>
        project(
          scale * (outline[2 * i] - centreX),
          side * pose[scene.drivers],
          scale * (outline[2 * i + 1] - centreZ),
        ),
      ),
    );
    const facets = [];
    for (let ring = 1; ring < rings.length; ring++) {
      for (let i = 0; i < count; i++) {
        const next = (i + 1) % count;
        const corners = [rings[ring - 1][i], rings[ring - 1][next], rings[ring][next], rings[ring][i]];
        const [u, v] = [0, 1].map((k) => corners[k + 2].map((value, axis) => value - corners[k][axis]));
        const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        if (normal[2] <= 0) continue;
        const light = (0.3 * normal[0] - 0.6 * normal[1] + 0.74 * normal[2]) / Math.hypot(...normal);
        facets.push({ corners, light, depth: corners[0][2] + corners[2][2] });
      }
    }
    context.lineWidth = pixel;
    for (const { corners, light } of facets.sort((a, b) => b.depth - a.depth)) {
      context.beginPath();
      for (const [x, y] of corners) context.lineTo(x, y);
      context.closePath();
      context.fillStyle = context.strokeStyle = `hsl(357 56% ${Math.round(44 + 25 * light)}%)`;
      context.fill();
      context.stroke();
    }
    context.beginPath();
    for (let i = 0; i < scene.roof.length; i += 2) {
      context.lineTo(...project(scene.roof[i] - centreX, 0, scene.roof[i + 1] - centreZ).slice(0, 2));
    }
    context.strokeStyle = scene.colours.line;
    context.lineWidth = 1.5 * pixel;
    context.stroke();
  });
}

/** Let dragging turn the surface. Returns the angles, which it keeps current. */
export function turnable(canvas, redraw) {
  const angles = { yaw: -0.7, pitch: 0.35 };
  const turn = (right, down) => {
    angles.yaw -= right;
    angles.pitch = Math.max(-1.5, Math.min(1.5, angles.pitch + down));
    redraw();
  };
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => event.buttons && turn(event.movementX / 80, event.movementY / 80);
  return angles;
}
