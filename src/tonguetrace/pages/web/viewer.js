// The viewer's clock, controls and keys.

const takes = await Promise.all(DATA.takes.map(async (take) => ({
  ...take,
  poses: await unpack(take.poses),
  values: await unpack(take.values),
  sensors: take.sensors && (await unpack(take.sensors)),
})));
const sound = DATA.sound && {
  rate: DATA.sound.rate,
  envelope: await unpack(DATA.sound.envelope),
  tiles: await Promise.all(DATA.sound.tiles.map((tile) => createImageBitmap(new Blob([bytesOf(tile)])))),
};
const timeline = new Timeline($("timeline"), takes, sound);
const media = $("media");
const player = { time: 0, playing: false, looping: false, lastTick: 0, queued: false, audible: Boolean(DATA.media) };
const angles = turnable($("solid"), refresh);

function refresh() {
  if (!player.queued) requestAnimationFrame(tick);
  player.queued = true;
}

function tick(now) {
  player.queued = false;
  if (player.playing) {
    // The sound is the clock. Past its end, or without any, the wall's is.
    const heard = player.audible && !media.paused && !media.ended;
    player.time = heard ? media.currentTime : player.time + (Math.max(0, now - player.lastTick) / 1000) * $("speed").value;
    player.lastTick = now;
    const [start, end] = timeline.selection ?? [0, DATA.duration];
    if (player.time >= end) {
      seek(player.looping ? start : end);
      play(player.looping);
    }
    follow();
    refresh();
  }
  const position = player.time * DATA.rate;
  const [pose, second] = takes.map((take) => take.poses.rowAt(position));
  const sensors = takes.flatMap((take) => take.sensors?.rowAt(position) ?? []);
  drawSide($("side"), DATA.scene, pose, second, sensors);
  drawFront($("front"), DATA.scene, pose);
  drawSolid($("solid"), DATA.scene, pose, angles);
  timeline.draw(player.time);
  $("clock").value = `${player.time.toFixed(2)} / ${DATA.duration.toFixed(2)} s`;
  $("position").value = player.time;
  $("timeline").dataset.span = timeline.span.map((edge) => edge.toFixed(3));
}

function follow() {
  const [start, end] = timeline.span;
  if (player.time < start || player.time > end) timeline.show(player.time - 0.05 * (end - start), end - start);
}

function seek(time) {
  player.time = Math.max(0, Math.min(time, DATA.duration));
  if (player.audible) media.currentTime = player.time;
  follow();
  refresh();
}

function play(playing) {
  const [start, end] = timeline.selection ?? [0, DATA.duration];
  if (playing) seek(player.time < start || player.time >= end - 0.005 ? start : player.time);
  Object.assign(player, { playing, lastTick: performance.now() });
  $("play").textContent = playing ? "Pause" : "Play";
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

$("play").onclick = () => play(!player.playing);
$("loop").onclick = () => $("loop").setAttribute("aria-pressed", (player.looping = !player.looping));
$("speed").onchange = () => (media.playbackRate = $("speed").value);
$("zoom-in").onclick = changing(() => timeline.zoom(0.5, player.time));
$("zoom-out").onclick = changing(() => timeline.zoom(2, player.time));
$("zoom-all").onclick = changing(() => timeline.show(0, DATA.duration));
$("position").max = DATA.duration;
$("position").oninput = () => seek(+$("position").value);
window.onresize = refresh;

let anchor = null;
$("timeline").onpointerdown = (event) => {
  $("timeline").setPointerCapture(event.pointerId);
  const interval = timeline.intervalAt(event.offsetX, event.offsetY);
  anchor = event.shiftKey ? timeline.timeAt(event.offsetX) : null;
  timeline.selection = interval?.slice(0, 2) ?? null;
  seek(interval ? (interval[0] + interval[1]) / 2 : timeline.timeAt(event.offsetX));
};
$("timeline").onpointermove = (event) => {
  if (!event.buttons) return;
  seek(timeline.timeAt(Math.max(0, Math.min(event.offsetX, $("timeline").clientWidth))));
  if (anchor !== null) timeline.selection = [Math.min(anchor, player.time), Math.max(anchor, player.time)];
};
$("timeline").addEventListener("wheel", changing((event) => {
  event.preventDefault();
  const length = timeline.span[1] - timeline.span[0];
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) timeline.show(timeline.span[0] + (event.deltaX / 600) * length, length);
  else timeline.zoom(Math.exp(event.deltaY / 400), timeline.timeAt(event.offsetX));
}), { passive: false });

const step = (frames) => (event) => seek(player.time + (event.shiftKey ? 10 * frames : frames) / DATA.rate);
const KEYS = {
  " ": $("play").onclick,
  ArrowLeft: step(-1),
  ArrowRight: step(1),
  Home: () => seek(0),
  End: () => seek(DATA.duration),
  Escape: () => (timeline.selection = null),
  "+": $("zoom-in").onclick,
  "=": $("zoom-in").onclick,
  "-": $("zoom-out").onclick,
  0: $("zoom-all").onclick,
  l: $("loop").onclick,
  s: () => {
    $("speed").selectedIndex = ($("speed").selectedIndex + 1) % $("speed").length;
    $("speed").onchange();
  },
};
document.onkeydown = (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("details")) return;
  event.preventDefault();
  changing(action)(event);
};
// Or Space would also press whichever button was clicked last.
document.onkeyup = (event) => event.key === " " && event.target.tagName === "BUTTON" && event.preventDefault();

$("title").textContent = takes[0].name;
takes.forEach((take, number) => $("legend").append(element("span", `■ ${take.name}: `, number ? "second" : "first"), `${take.kind}. `));
for (const { name } of DATA.channels) {
  const box = Object.assign(element("input"), { type: "checkbox", checked: timeline.shown.has(name) });
  box.onchange = changing(() => {
    timeline.shown[box.checked ? "add" : "delete"](name);
    timeline.stale = true;
  });
  $("channels").appendChild(element("label")).append(box, ` ${name}`);
}
if (DATA.media) media.src = URL.createObjectURL(new Blob([bytesOf(DATA.media.data)], { type: DATA.media.type }));
media.onerror = () => (player.audible = false);
if (!DATA.media?.type.startsWith("video")) {
  $("video-figure").hidden = true;
  $("front-figure").classList.add("tall");
}
refresh();
