// Saves the selection, or else the span in view, as a picture or a table.

import { drawForSaving, font } from "../canvas.js";
import { data } from "../data.js";
import { byId, download } from "../dom.js";
import { cssColour } from "../theme.js";

const PICTURE_SCALE = 2; // pixels to each of the page's, which is enough for a slide
const TITLE_HEIGHT = 28;

/** Rows of text and numbers as CSV. A spreadsheet would run text such as `=A1`, so that is marked. */
export function saveCsv(name, rows) {
  const cell = (value) => {
    if (typeof value !== "string") return Number.isFinite(value) ? String(Number(value.toFixed(7))) : "";
    const text = value.length > 1 && /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = rows.map((row) => `${row.map(cell).join(",")}\n`);
  download(name, new Blob(lines, { type: "text/csv" }));
}

const fileName = ({ start, end }, suffix) => `${data.stem}_${start.toFixed(3)}-${end.toFixed(3)}${suffix}`;

/** A row for each of the first take's frames. A second take gives its frame at the same moment. */
export function saveTable(takes, { selection, span }) {
  const stretch = selection ?? span;
  const columns = takes.flatMap((take, index) => columnsOf(take, index ? `${take.letter}_` : ""));
  const times = takes[0].tracks.time.filter((time) => stretch.start <= time && time <= stretch.end);
  const rows = Array.from(times, (time) => columns.map(({ at }) => at(time)));
  saveCsv(fileName(stretch, ".csv"), [columns.map(({ name }) => name), ...rows]);
}

function columnsOf(take, prefix) {
  const { tracks } = take;
  const frameAt = (time) => tracks.nearest(take.ownTime(time));
  const columns = [{ name: "time", at: (time) => tracks.time[frameAt(time)] }];
  for (const { name, spreads } of tracks.channels.values()) {
    columns.push({ name, at: (time) => tracks.value(name, frameAt(time)) });
    if (spreads) {
      columns.push({ name: `${name}_sd`, at: (time) => tracks.spread(name, frameAt(time)) });
    }
  }
  for (const tier of take.tiers) {
    columns.push({ name: tier.name, at: (time) => take.labelAt(tier, time)?.label ?? "" });
  }
  return columns.map(({ name, at }) => ({ name: prefix + name, at }));
}

/** The heads at the cursor, over the timeline of that stretch. `render` brings the page up to date. */
export function savePicture(takes, navigation, render) {
  const { span, selection } = navigation;
  const stretch = selection ?? span;
  navigation.show(stretch.start, stretch.end - stretch.start);
  drawForSaving(PICTURE_SCALE, render);
  const parts = [byId("stage"), byId("key"), byId("timeline")].filter((part) => part.offsetHeight);
  const width = Math.max(...parts.map((part) => part.offsetWidth));
  const height = parts.reduce((sum, part) => sum + part.offsetHeight, TITLE_HEIGHT);
  const context = new OffscreenCanvas(PICTURE_SCALE * width, PICTURE_SCALE * height).getContext("2d");
  context.scale(PICTURE_SCALE, PICTURE_SCALE);
  context.fillStyle = cssColour("panel");
  context.fillRect(0, 0, width, height);
  Object.assign(context, { fillStyle: cssColour("ink"), font: font(13, 600), textBaseline: "middle" });
  const title = takes.map((take) => `${take.named(take.name)}: ${take.kind}`).join(".   ");
  context.fillText(title, 8, TITLE_HEIGHT / 2, width - 16);
  context.translate(0, TITLE_HEIGHT);
  for (const part of parts) {
    copyElement(context, part);
    context.translate(0, part.offsetHeight);
  }
  navigation.show(span.start, span.end - span.start);
  context.canvas.convertToBlob().then((picture) => download(fileName(stretch, ".png"), picture));
}

/** Draw the pictures, marks and text inside an element, each where the page has it. */
function copyElement(context, whole) {
  const origin = whole.getBoundingClientRect();
  const boxOf = (node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return [x - origin.x, y - origin.y, width, height];
  };
  const visible = (selector) => [...whole.querySelectorAll(selector)].filter((node) => node.offsetHeight);
  for (const canvas of visible("canvas")) context.drawImage(canvas, ...boxOf(canvas));
  for (const video of visible("video")) {
    const [x, y, width, height] = boxOf(video);
    const scale = Math.min(width / video.videoWidth, height / video.videoHeight);
    const [across, down] = [scale * video.videoWidth, scale * video.videoHeight];
    context.drawImage(video, x + (width - across) / 2, y + (height - down) / 2, across, down);
  }
  context.fillStyle = cssColour("rule");
  for (const row of visible(".row")) context.fillRect(...boxOf(row).with(3, 1));
  for (const mark of visible(".swatch, #cursor")) {
    context.fillStyle = getComputedStyle(mark).backgroundColor;
    context.fillRect(...boxOf(mark));
  }
  for (const node of visible("figcaption b, figcaption small, .row-name, .readout, li span")) {
    const { color, fontSize, fontWeight } = getComputedStyle(node);
    const [x, y, width, height] = boxOf(node);
    Object.assign(context, { fillStyle: color, font: font(Number.parseFloat(fontSize), fontWeight) });
    context.fillText(node.textContent, x, y + height / 2, width);
  }
}
