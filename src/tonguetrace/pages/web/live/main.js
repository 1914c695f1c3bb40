// The live page: microphone and camera out to the server, and poses back.

import { data } from "../data.js";
import { byId, oncePerFrame } from "../dom.js";
import { Stage } from "../head/stage.js";
import { Camera } from "./camera.js";
import { VowelChart } from "./chart.js";
import { OpenedFile } from "./files.js";
import { Microphone } from "./microphone.js";
import { Practice } from "./practice.js";
import { setUpProgress } from "./progress.js";
import { onToggle } from "./server.js";
import { SpokenTracks } from "./tracks.js";

const ARRIVALS_KEPT = 1000;
const DELAYS_KEPT = 5000;

const microphone = new Microphone();
const camera = new Camera(microphone);
const spoken = new SpokenTracks();
const stage = new Stage(data.scene);
const chart = new VowelChart(byId("chart"), data.vowels);
const file = new OpenedFile({
  onOpening() {
    microphone.stop();
    camera.stop();
  },
  onChange: enableSave,
});
new Practice(microphone, chart);
setUpProgress();

let latest = null; // the frame that is to be drawn
let arrivals = []; // when each piece of sound reached this page
// Milliseconds from a sound's reaching this page to the drawing of its tongue, for the benchmark.
window.delays = [];

const draw = oncePerFrame(() => {
  stage.draw(latest?.pose ?? data.rest);
  chart.draw();
  const arrival = latest && arrivals.find(({ seconds }) => seconds >= latest.time);
  if (arrival && window.delays.push(performance.now() - arrival.at) > DELAYS_KEPT) window.delays.shift();
});

function enableSave() {
  byId("save").disabled = spoken.isEmpty && !file.isShown;
}

microphone.on("start", () => {
  arrivals = [];
  file.close();
});
microphone.on("stop", () => {
  latest = null;
  draw();
});
microphone.on("samples", () => {
  if (arrivals.push({ seconds: microphone.seconds, at: performance.now() }) > ARRIVALS_KEPT) arrivals.shift();
});
microphone.on("frames", (frames) => {
  spoken.add(frames.rows, frames.before);
  enableSave();
  if (!frames.isCurrent) return;
  latest = frames;
  chart.add(frames.vowel);
  draw();
});

onToggle(byId("start"), () => (microphone.isOn ? microphone.stop() : microphone.start()));
onToggle(byId("camera"), () => {
  file.close(); // it would hide the picture
  return camera.toggle();
});
byId("save").onclick = () => (spoken.isEmpty ? file.save() : spoken.save());
draw();
