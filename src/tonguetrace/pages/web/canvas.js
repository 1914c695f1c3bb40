let pictureRatio = null;

/** Pixels to each CSS pixel while a picture is being drawn for saving, and null otherwise. */
export const savingAt = () => pictureRatio;
export const pixelRatio = () => pictureRatio ?? window.devicePixelRatio;

export function drawForSaving(ratio, draw) {
  pictureRatio = ratio;
  try {
    draw();
  } finally {
    pictureRatio = null;
  }
}

/** A canvas's cleared context and its size, in CSS pixels and sharp on any screen. */
export function surfaceOf(canvas) {
  const ratio = pixelRatio();
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  Object.assign(context, { lineJoin: "round", lineCap: "round", textBaseline: "middle" });
  return { context, width, height };
}

/** Start a path through points that are given as x, y, x, y and so on. */
export function trace(context, points) {
  context.beginPath();
  for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1]);
}

export const font = (size, weight = 400) => `${weight} ${size}px system-ui, sans-serif`;

export function dot(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/** Text with a rim of the background's colour, so that it can be read over a drawing. */
export function rimmedText(context, text, x, y, background) {
  context.save();
  Object.assign(context, { strokeStyle: background, lineWidth: 3 });
  context.strokeText(text, x, y);
  context.restore();
  context.fillText(text, x, y);
}
