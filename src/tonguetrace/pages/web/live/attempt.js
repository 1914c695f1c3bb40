// One attempt as it is recorded, and when it is over.

import { data } from "../data.js";

// In seconds.
const NO_START = 8; // of silence, before any speech
const FINAL_PAUSE = 0.9; // once about enough has been said
const HESITATION = 2.5; // before that
const LEAST_A_PHONE = 0.07; // fluent speech has about 0.08
const MOST_A_PHONE = 0.6; // so that noise which passes for speech cannot keep it going

export class Attempt {
  pieces = [];
  seconds = 0;
  #spoken = 0;
  #lastSpeech = null;
  #heard = 0;

  /** `began` is on the microphone's clock. */
  constructor(exercise, phoneCount, began, sampleRate) {
    Object.assign(this, { exercise, phoneCount, began, sampleRate });
  }

  addSamples(samples) {
    this.pieces.push(samples);
    this.seconds += samples.length / this.sampleRate;
  }

  /** Pauses are timed by the server's frames, so a slow server cannot end an attempt early. */
  addFrames({ time, speech, rows }) {
    this.#heard = time - this.began;
    if (speech < 0.5 || this.#heard < 0) return;
    this.#spoken += rows.length / data.frameRate;
    this.#lastSpeech = this.#heard;
  }

  get isOver() {
    if (this.seconds >= Math.min(NO_START + MOST_A_PHONE * this.phoneCount, data.maxSeconds)) return true;
    if (this.#lastSpeech === null) return this.#heard > NO_START;
    const isEnough = this.#spoken >= LEAST_A_PHONE * this.phoneCount;
    // The longer a text, the longer a reader may pause in it.
    const pause = isEnough ? Math.min(FINAL_PAUSE + this.phoneCount / 100, HESITATION) : HESITATION;
    return this.#heard - this.#lastSpeech > pause;
  }

  /** As a WAV file of 32-bit floats. */
  get sound() {
    const [floats, channels, bytes] = [3, 1, 4];
    const chunk = (name, parts) => new Blob([name, Uint32Array.of(new Blob(parts).size), ...parts]);
    const format = [
      Uint16Array.of(floats, channels),
      Uint32Array.of(this.sampleRate, this.sampleRate * bytes),
      Uint16Array.of(bytes, 8 * bytes),
    ];
    const file = chunk("RIFF", ["WAVE", chunk("fmt ", format), chunk("data", this.pieces)]);
    return new Blob([file], { type: "audio/wav" });
  }
}
