// Wide-band spectra with Praat's usual settings: a Gaussian window of 5 ms, and 6 dB an octave of lift.

import { SAMPLE_RATE } from "../sound.js";

const SIZE = 256;
const WINDOW_SAMPLES = 0.01 * SAMPLE_RATE; // such a window is twice as long as it counts for
export const BIN_HERTZ = SAMPLE_RATE / SIZE;

const WINDOW = Float32Array.from({ length: WINDOW_SAMPLES }, (_, i) =>
  Math.exp(-48 * ((i + 0.5) / WINDOW_SAMPLES - 0.5) ** 2),
);
const COSINES = Float32Array.from({ length: SIZE / 2 }, (_, i) => Math.cos((2 * Math.PI * i) / SIZE));
const SINES = Float32Array.from({ length: SIZE / 2 }, (_, i) => -Math.sin((2 * Math.PI * i) / SIZE));
const BIT_REVERSED = Uint16Array.from({ length: SIZE }, (_, i) =>
  Number.parseInt([...(SIZE + i).toString(2).slice(1)].reverse().join(""), 2),
);
const [real, imaginary] = [new Float32Array(SIZE), new Float32Array(SIZE)];
const levels = new Float32Array(SIZE / 2 + 1);

/** The level in dB of each bin at a time. The next call reuses the array. */
export function spectrumAt(samples, time) {
  const first = Math.round(time * SAMPLE_RATE - WINDOW_SAMPLES / 2);
  real.fill(0);
  imaginary.fill(0);
  for (let i = Math.max(0, 1 - first); i < Math.min(WINDOW_SAMPLES, samples.length - first); i++) {
    real[BIT_REVERSED[i]] = WINDOW[i] * (samples[first + i] - 0.97 * samples[first + i - 1]);
  }
  transform();
  for (let bin = 0; bin < levels.length; bin++) {
    levels[bin] = 10 * Math.log10(real[bin] ** 2 + imaginary[bin] ** 2 + 1e-9);
  }
  return levels;
}

/** The radix-2 fast Fourier transform, in place, of input in bit-reversed order. */
function transform() {
  for (let half = 1; half < SIZE; half *= 2) {
    for (let offset = 0; offset < half; offset++) {
      const cos = COSINES[(offset * SIZE) / (2 * half)];
      const sin = SINES[(offset * SIZE) / (2 * half)];
      for (let even = offset; even < SIZE; even += 2 * half) {
        const odd = even + half;
        const turnedReal = cos * real[odd] - sin * imaginary[odd];
        const turnedImaginary = sin * real[odd] + cos * imaginary[odd];
        real[odd] = real[even] - turnedReal;
        imaginary[odd] = imaginary[even] - turnedImaginary;
        real[even] += turnedReal;
        imaginary[even] += turnedImaginary;
      }
    }
  }
}
