// The viewer's clock, controls and keys.

import { data } from "./data.js";
import { byId, element } from "./dom.js";
import { Stage } from "./head/stage.js";
import { bytesOf, Timeline, unpack } from "./timeline.js";

const takes = await Promise.all(
  data.takes.map(async (take) => ({
    ...take,
    poses: await unpack(take.poses),
    values: await unpack(take.values),
    sensors: take.sensors && (await unpack(take.sensors)),
  })),
);
const sound = data.sound && {
  rate: data.sound.rate,
  envelope: await unpack(data.sound.envelope),
  tiles: await Promise.all(data.sound.tiles.map((tile) => createImageBitmap(new Blob([bytesOf(tile)])))),
};
const timeline = new Timeline(byId("timeline"), takes, sound);
const media = byId("media");
const player = {
  time: 0,
  playing: false,
  looping: false,
  lastTick: 0,
  queued: false,
  audible: Boolean(data.media),
};
const stage = new Stage(data.scene);

function refresh() {
  if (!player.queued) requestAnimationFrame(tick);
  player.queued = true;
}

function tick(now) {
  player.queued = false;
  if (player.playing) {
    // The sound is the clock. Past its end, or without any, the wall's is.
    const heard = player.audible && !media.paused && !media.ended;
    player.time = heard
      ? media.currentTime
      : player.time + (Math.max(0, now - player.lastTick) / 1000) * byId("speed").value;
    player.lastTick = now;
    const [start, end] = timeline.selection ?? [0, data.duration];
    if (player.time >= end) {
      seek(player.looping ? start : end);
      play(player.looping);
    }
    follow();
    refresh();
  }
  const position = player.time * data.rate;
  const [pose, second] = takes.map((take) => take.poses.rowAt(position));
  const sensors = takes.flatMap((take) => take.sensors?.rowAt(position) ?? []);
  stage.draw(pose, { second, sensors });
  timeline.draw(player.time);
  byId("clock").value = `${player.time.toFixed(2)} / ${data.duration.toFixed(2)} s`;
  byId("position").value = player.time;
  byId("timeline").dataset.span = timeline.span.map((edge) => edge.toFixed(3));
}

function follow() {
  const [start, end] = timeline.span;
  if (player.time < start || player.time > end)
    timeline.show(player.time - 0.05 * (end - start), end - start);
}

function seek(time) {
  player.time = Math.max(0, Math.min(time, data.duration));
  if (player.audible) media.currentTime = player.time;
  follow();
  refresh();
}

function play(playing) {
  const [start, end] = timeline.selection ?? [0, data.duration];
  if (playing) seek(player.time < start || player.time >= end - 0.005 ? start : player.time);
  Object.assign(player, { playing, lastTick: performance.now() });
  byId("play").textContent = playing ? "Pause" : "Play";
  if (!playing) media.pause();
  // A refusal, or a pause that overtakes the play, leaves the wall's clock running.
  else if (player.audible && !(player.time >= media.duration)) media.play().catch(() => {});
  refresh();
}

function changing(change) {
  return (event) => {
    change(event);
    refresh();
  };
}

byId("play").onclick = () => play(!player.playing);
byId("loop").onclick = () => byId("loop").setAttribute("aria-pressed", (player.looping = !player.looping));
byId("speed").onchange = () => (media.playbackRate = byId("speed").value);
byId("zoom-in").onclick = changing(() => timeline.zoom(0.5, player.time));
byId("zoom-out").onclick = changing(() => timeline.zoom(2, player.time));
byId("zoom-all").onclick = changing(() => timeline.show(0, data.duration));
byId("position").max = data.duration;
byId("position").oninput = () => seek(+byId("position").value);
window.onresize = refresh;

let anchor = null;
byId("timeline").onpointerdown = (event) => {
  byId("timeline").setPointerCapture(event.pointerId);
  const interval = timeline.intervalAt(event.offsetX, event.offsetY);
  anchor = event.shiftKey ? timeline.timeAt(event.offsetX) : null;
  timeline.selection = interval?.slice(0, 2) ?? null;
  seek(interval ? (interval[0] + interval[1]) / 2 : timeline.timeAt(event.offsetX));
};
byId("timeline").onpointermove = (event) => {
  if (!event.buttons) return;
  seek(timeline.timeAt(Math.max(0, Math.min(event.offsetX, byId("timeline").clientWidth))));
  if (anchor !== null) timeline.selection = [Math.min(anchor, player.time), Math.max(anchor, player.time)];
};
byId("timeline").addEventListener(
  "wheel",
  changing((event) => {
    event.preventDefault();
    const length = timeline.span[1] - timeline.span[0];
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      timeline.show(timeline.span[0] + (event.deltaX / 600) * length, length);
    else timeline.zoom(Math.exp(event.deltaY / 400), timeline.timeAt(event.offsetX));
  }),
  { passive: false },
);

const step = (frames) => (event) => seek(player.time + (event.shiftKey ? 10 * frames : frames) / data.rate);
const KEYS = {
  " ": byId("play").onclick,
  ArrowLeft: step(-1),
  ArrowRight: step(1),
  Home: () => seek(0),
  End: () => seek(data.duration),
  Escape: () => (timeline.selection = null),
  "+": byId("zoom-in").onclick,
  "=": byId("zoom-in").onclick,
  "-": byId("zoom-out").onclick,
  0: byId("zoom-all").onclick,
  l: byId("loop").onclick,
  s: () => {
    byId("speed").selectedIndex = (byId("speed").selectedIndex + 1) % byId("speed").length;
    byId("speed").onchange();
  },
};
document.onkeydown = (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("details")) return;
  event.preventDefault();
  changing(action)(event);
};
// Or Space would also press whichever button was clicked last.
document.onkeyup = (event) =>
  event.key === " " && event.target.tagName === "BUTTON" && event.preventDefault();

byId("title").textContent = takes[0].name;
takes.forEach((take, number) =>
  byId("legend").append(element("span", `■ ${take.name}: `, number ? "second" : "first"), `${take.kind}. `),
);
for (const { name } of data.channels) {
  const box = Object.assign(element("input"), { type: "checkbox", checked: timeline.shown.has(name) });
  box.onchange = changing(() => {
    timeline.shown[box.checked ? "add" : "delete"](name);
    timeline.stale = true;
  });
  byId("channels").appendChild(element("label")).append(box, ` ${name}`);
}
if (data.media)
  media.src = URL.createObjectURL(new Blob([bytesOf(data.media.data)], { type: data.media.type }));
media.onerror = () => (player.audible = false);
if (!data.media?.type.startsWith("video")) {
  byId("video-figure").hidden = true;
  byId("front-figure").classList.add("tall");
}
refresh();
