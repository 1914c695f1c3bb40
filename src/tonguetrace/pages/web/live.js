// The live page: microphone and camera out to the server, poses back.

import { data } from "./data.js";
import { byId, download, element, oncePerFrame } from "./dom.js";
import { showFeedback } from "./feedback.js";
import { Stage } from "./head/stage.js";

const [SOUND, PICTURE] = [0, 1];
const LONGEST_ATTEMPT = 60;
const WORKLET = `registerProcessor("tap", class extends AudioWorkletProcessor {
  held = [];
  process([channels]) {
    this.held.push(...(channels[0] ?? new Float32Array(128)));
    if (this.held.length >= sampleRate / 200) this.port.postMessage(Float32Array.from(this.held.splice(0)));
    return true;
  }
});`;

const live = {
  pose: data.rest,
  time: null,
  socket: null,
  audio: null,
  microphone: null,
  camera: null,
  seconds: 0,
  arrivals: [],
  attempt: null,
  file: null,
};
// Milliseconds from a sound's reaching this page to the drawing of its tongue, for the benchmark.
const delays = [];
window.delays = delays;
const stage = new Stage(data.scene);

function say(text = "") {
  byId("message").textContent = text;
}

const refresh = oncePerFrame(() => {
  stage.draw(live.pose);
  if (live.time === null) return;
  while (live.arrivals.length > 1 && live.arrivals[0].seconds < live.time) live.arrivals.shift();
  if (live.arrivals.length && delays.push(performance.now() - live.arrivals[0].at) > 5000) delays.shift();
  live.time = null;
});

function send(kind, time, bytes) {
  const message = new Uint8Array(8 + bytes.byteLength);
  new Float32Array(message.buffer, 0, 2).set([kind, time]);
  message.set(new Uint8Array(bytes), 8);
  if (live.socket?.readyState === WebSocket.OPEN) live.socket.send(message);
}

async function askFor(what, constraints) {
  try {
    return await navigator.mediaDevices.getUserMedia(constraints);
  } catch (error) {
    say(
      error.name === "NotAllowedError"
        ? `The ${what} was refused. Allow it in the browser's address bar, and try again.`
        : `No ${what} could be opened. Check that one is connected, and not in use.`,
    );
    return null;
  }
}

async function start() {
  say();
  live.microphone = await askFor("microphone", {
    audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false, latency: 0 },
  });
  if (!live.microphone) return;
  live.microphone.getTracks()[0].onended = () => stop("The microphone was disconnected.");
  const audio = new AudioContext({ latencyHint: "interactive" });
  live.audio = audio;
  await audio.audioWorklet.addModule(URL.createObjectURL(new Blob([WORKLET], { type: "text/javascript" })));
  live.socket?.close();
  const socket = new WebSocket(`ws://${location.host}/stream?rate=${Math.round(audio.sampleRate)}`);
  live.socket = socket;
  socket.onclose = () => socket === live.socket && lost();
  socket.onmessage = (message) => receive(JSON.parse(message.data));
  await new Promise((resolve) => (socket.onopen = socket.onerror = resolve));
  if (socket.readyState !== WebSocket.OPEN) return;
  Object.assign(live, { seconds: 0, arrivals: [] });
  const tap = new AudioWorkletNode(audio, "tap", {
    numberOfOutputs: 0,
    channelCount: 1,
    channelCountMode: "explicit",
  });
  tap.port.onmessage = ({ data: samples }) => {
    live.seconds += samples.length / audio.sampleRate;
    if (live.arrivals.push({ seconds: live.seconds, at: performance.now() }) > 1000) live.arrivals.shift();
    send(SOUND, 0, samples.buffer);
    live.attempt?.pieces.push(samples);
    if (live.attempt && live.seconds - live.attempt.from > LONGEST_ATTEMPT) record();
  };
  audio.createMediaStreamSource(live.microphone).connect(tap);
  showFile(null);
  byId("start").textContent = "Stop";
  byId("save").disabled = false;
}

/** The socket stays open, so that the tracks can still be saved. */
function stop(reason) {
  for (const track of live.microphone?.getTracks() ?? []) track.stop();
  live.audio?.close();
  Object.assign(live, { microphone: null, audio: null, attempt: null });
  [byId("start").textContent, byId("record").textContent, byId("status").value] = [
    "Start microphone",
    "Record",
    "Not listening",
  ];
  say(reason);
}

function lost() {
  stop("The connection to tonguetrace was lost. Run “tonguetrace live” again, and reload this page.");
  byId("save").disabled = !live.file;
}

function receive({ pose, time, speech, face, csv, error, cameraError }) {
  if (pose && live.audio) {
    Object.assign(live, { pose, time });
    byId("status").value = speech > 0.5 ? "Hearing speech" : "Listening";
    refresh();
  }
  if (face !== undefined) byId("face").textContent = face ? "following your lips" : "no face seen";
  if (csv) saveTable("live.csv", csv);
  if (error) say(error);
  if (cameraError && live.camera)
    toggleCamera().then(() => say(`The camera cannot be used: ${cameraError}.`));
}

async function toggleCamera() {
  say();
  for (const track of live.camera?.getTracks() ?? []) track.stop();
  live.camera = live.camera
    ? null
    : await askFor("camera", { video: { width: 640, height: 480, frameRate: 25 } });
  byId("video").srcObject = live.camera;
  byId("video-figure").hidden = !live.camera;
  byId("front-figure").classList.toggle("tall", !live.camera);
  byId("camera").setAttribute("aria-pressed", Boolean(live.camera));
  refresh();
  const [camera, canvas] = [live.camera, new OffscreenCanvas(1, 1)];
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const sendPicture = async () => {
    if (camera !== live.camera) return;
    if (live.audio) {
      const time = live.seconds;
      [canvas.width, canvas.height] = [byId("video").videoWidth, byId("video").videoHeight];
      context.drawImage(byId("video"), 0, 0);
      send(
        PICTURE,
        time,
        await (await canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 })).arrayBuffer(),
      );
    }
    byId("video").requestVideoFrameCallback(sendPicture);
  };
  if (camera) byId("video").requestVideoFrameCallback(sendPicture);
}

async function post(path, query, body) {
  let answer;
  try {
    answer = await (await fetch(`${path}?${new URLSearchParams(query)}`, { method: "POST", body })).json();
  } catch {
    return lost();
  }
  say(answer.error);
  return answer.error ? null : answer;
}

async function record() {
  if (!live.attempt) {
    if (!byId("text").value.trim()) return say("Choose a drill, or type what you will say.");
    if (!live.audio) await start();
    if (!live.audio) return;
    say();
    live.attempt = { pieces: [], from: live.seconds };
    byId("feedback").replaceChildren();
    byId("record").textContent = "Done";
    return;
  }
  const { pieces } = live.attempt;
  live.attempt = null;
  byId("record").textContent = "Record";
  const feedback = await post(
    "/assess",
    { text: byId("text").value, rate: Math.round(live.audio.sampleRate) },
    new Blob(pieces),
  );
  if (feedback) showFeedback(byId("feedback"), data.scene, feedback);
  else byId("feedback").replaceChildren(element("p", byId("message").textContent));
}

async function openFile(file) {
  if (!file) return;
  stop(`Working on ${file.name}…`);
  const opened = await post("/file", { name: file.name }, file);
  if (opened) showFile({ ...opened, name: file.name });
}

function showFile(file) {
  live.file = file;
  [byId("viewer").hidden, byId("stage").hidden] = [!file, Boolean(file)];
  byId("viewer").srcdoc = file?.page ?? "";
  if (file) byId("save").disabled = false;
}

function saveTable(name, text) {
  download(name, new Blob([text], { type: "text/csv" }));
}

/** A second click while the browser is still asking for the microphone must not start twice. */
function oneAtATime(action) {
  return async () => {
    byId("start").disabled = byId("record").disabled = true;
    await action();
    byId("start").disabled = byId("record").disabled = false;
  };
}

byId("start").onclick = oneAtATime(() => (live.audio ? stop() : start()));
byId("record").onclick = oneAtATime(record);
byId("camera").onclick = toggleCamera;
byId("save").onclick = () =>
  live.file
    ? saveTable(live.file.name.replace(/(\.\w+)?$/, ".csv"), live.file.csv)
    : live.socket.send("save");
byId("file").onchange = () => openFile(byId("file").files[0]);
byId("drill").onchange = () => (byId("text").value = byId("drill").value);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
};
for (const [contrast, pairs] of Object.entries(data.drills)) {
  const group = byId("drill").appendChild(Object.assign(element("optgroup"), { label: contrast }));
  group.append(...pairs.map((pair) => new Option(pair.replace(" ", ", "))));
}
refresh();
