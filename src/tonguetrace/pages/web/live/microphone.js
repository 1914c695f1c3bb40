// The microphone, and the connection that turns its sound into frames.

import { data } from "../data.js";
import { byId } from "../dom.js";
import { askFor, LOST, say } from "./server.js";

const PATIENCE = 1500; // milliseconds without an answer, after which the page says so
const WORKLET = `registerProcessor("tap", class extends AudioWorkletProcessor {
  held = [];
  process([channels]) {
    this.held.push(...(channels[0] ?? new Float32Array(128)));
    if (this.held.length >= sampleRate / 200) this.port.postMessage(Float32Array.from(this.held.splice(0)));
    return true;
  }
});`;

/**
 * Its events are "samples", "frames", "face" and "camera-error", each with a `detail`, and "start"
 * and "stop". Frames go on for a moment after a stop, until the server has answered for all the sound.
 */
export class Microphone extends EventTarget {
  seconds = 0; // since the last start
  #before = 0; // seconds heard before that, so that the frames' times go on rising
  #open = null;
  #starting = null;
  #answered = 0;

  get isOn() {
    return Boolean(this.#open);
  }

  get sampleRate() {
    return Math.round(this.#open.audio.sampleRate);
  }

  on(name, listener) {
    this.addEventListener(name, ({ detail }) => listener(detail));
  }

  async start() {
    if (this.#open) return;
    this.#starting ??= this.#start();
    await this.#starting;
    this.#starting = null;
  }

  stop(reason) {
    if (reason) say(reason);
    if (!this.#open) return;
    const { stream, audio, socket } = this.#open;
    this.#emit("stop");
    this.#open = null;
    for (const track of stream.getTracks()) track.stop();
    audio.close();
    if (socket.readyState === WebSocket.OPEN) socket.send("finish");
    byId("start").textContent = "Start microphone";
    byId("status").value = "Not listening";
  }

  sendPicture(time, bytes) {
    this.#send(data.kinds.picture, time, bytes);
  }

  async #start() {
    say();
    const plain = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, latency: 0 };
    const stream = await askFor("microphone", { audio: plain });
    if (!stream) return;
    const audio = new AudioContext({ latencyHint: "interactive" });
    await audio.audioWorklet.addModule(URL.createObjectURL(new Blob([WORKLET], { type: "text/javascript" })));
    const socket = new WebSocket(`ws://${location.host}/stream?rate=${Math.round(audio.sampleRate)}`);
    const open = { stream, audio, socket };
    this.#before += Math.ceil(this.seconds * data.frameRate) / data.frameRate;
    [this.#open, this.seconds, this.#answered] = [open, 0, performance.now()];
    const [before, waiting] = [this.#before, []];
    open.waiting = waiting; // sound from before the connection stands
    socket.onopen = () => {
      for (const message of waiting.splice(0)) socket.send(message);
      if (open !== this.#open) socket.send("finish");
    };
    socket.onmessage = (message) => this.#receive(JSON.parse(message.data), before, open);
    socket.onclose = () => open === this.#open && this.stop(LOST);
    stream.getTracks()[0].onended = () =>
      this.stop("The microphone was disconnected, or its permission withdrawn.");
    const tap = new AudioWorkletNode(audio, "tap", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    tap.port.onmessage = (message) => open === this.#open && this.#hear(message.data);
    audio.createMediaStreamSource(stream).connect(tap);
    byId("start").textContent = "Stop";
    byId("status").value = "Listening";
    this.#emit("start");
  }

  #hear(samples) {
    this.seconds += samples.length / this.#open.audio.sampleRate;
    this.#send(data.kinds.sound, 0, samples.buffer);
    if (performance.now() - this.#answered > PATIENCE) byId("status").value = "tonguetrace is not answering";
    this.#emit("samples", samples);
  }

  #send(kind, time, bytes) {
    if (!this.#open) return;
    const header = new Float32Array([kind, time]);
    const message = new Uint8Array(header.byteLength + bytes.byteLength);
    message.set(new Uint8Array(header.buffer));
    message.set(new Uint8Array(bytes), header.byteLength);
    const { socket, waiting } = this.#open;
    if (socket.readyState === WebSocket.CONNECTING) waiting.push(message);
    else if (socket.readyState === WebSocket.OPEN) socket.send(message);
  }

  #receive({ frames, face, cameraError, error }, before, open) {
    const isCurrent = open === this.#open;
    if (frames && isCurrent) {
      this.#answered = performance.now();
      const status = frames.speech > 0.5 ? "Hearing speech" : "Listening";
      byId("status").value = this.seconds - frames.time > PATIENCE / 1000 ? "Catching up" : status;
    }
    if (frames) this.#emit("frames", { ...frames, before, isCurrent });
    if (face && isCurrent) this.#emit("face", face);
    if (cameraError) this.#emit("camera-error", cameraError);
    if (error) say(error);
  }

  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
