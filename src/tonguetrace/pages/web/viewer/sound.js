import { data } from "../data.js";
import { clamp } from "../numbers.js";
import { bytesOf } from "./packed.js";

const FULL_SCALE = 32767;
export const SAMPLE_RATE = data.sampleRate;

/** A take's samples, in 16 bits. They are empty until `decoded` settles, which takes a moment. */
export class Sound {
  samples = new Int16Array(0);

  constructor({ bytes, leadIn }) {
    this.decoded = this.#decode(bytes, leadIn);
  }

  async #decode(base64, leadIn) {
    const buffer = await new OfflineAudioContext(1, 1, SAMPLE_RATE).decodeAudioData(bytesOf(base64).buffer);
    const floats = afterLeadIn(buffer.getChannelData(0), leadIn);
    this.samples = new Int16Array(floats.length);
    for (let i = 0; i < floats.length; i++) this.samples[i] = FULL_SCALE * clamp(floats[i], -1, 1);
  }

  /** The lowest and highest level from `start` to `end`, as shares of full scale. */
  extremes(start, end) {
    const first = Math.max(0, Math.round(start * SAMPLE_RATE));
    const last = Math.min(this.samples.length - 1, Math.round(end * SAMPLE_RATE));
    const stride = 1 + ((last - first) >> 9); // some hundreds of samples show a stretch's level
    let [low, high] = [Infinity, -Infinity];
    for (let i = first; i <= last; i += stride) {
      low = Math.min(low, this.samples[i]);
      high = Math.max(high, this.samples[i]);
    }
    return [low / FULL_SCALE, high / FULL_SCALE];
  }
}

/** The lead-in's middle is a click, wherever the decoder's padding has put it: see `pages/media.py`. */
function afterLeadIn(samples, leadIn) {
  const searched = samples.subarray(0, 0.75 * leadIn);
  return samples.subarray(searched.indexOf(Math.max(...searched)) + leadIn / 2);
}

/**
 * A WAV file of just the stretch from `start` to `end`, silent wherever there is no sound.
 * A browser seeks only roughly in compressed sound, and cannot be told where to stop.
 */
export function wavOf(sound, start, end) {
  const first = Math.round(start * SAMPLE_RATE);
  const stretch = new Int16Array(Math.max(1, Math.round(end * SAMPLE_RATE) - first));
  const heard = sound?.samples.subarray(Math.max(0, first), Math.max(0, first + stretch.length));
  if (heard?.length) stretch.set(heard, Math.max(0, -first));
  const [pcm, channels, bytesPerSample] = [1, 1, 2];
  const format = [
    Uint16Array.of(pcm, channels),
    Uint32Array.of(SAMPLE_RATE, SAMPLE_RATE * bytesPerSample),
    Uint16Array.of(bytesPerSample, 8 * bytesPerSample),
  ];
  const chunk = (name, parts) => new Blob([name, Uint32Array.of(new Blob(parts).size), ...parts]);
  const file = chunk("RIFF", ["WAVE", chunk("fmt ", format), chunk("data", [stretch])]);
  return new Blob([file], { type: "audio/wav" });
}
