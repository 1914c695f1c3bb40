import { dot } from "../../canvas.js";
import { clamp, written } from "../../numbers.js";
import { SAMPLE_RATE } from "../sound.js";
import { clipToPlot, drawScale, Row } from "./row.js";
import { BIN_HERTZ, spectrumAt } from "./spectrum.js";

const QUIETEST_PEAK = 0.1; // the waveform in view fills its row, but a pause stays quiet
const DYNAMIC_RANGE = 55; // dB from full ink to none
const LEVEL_PROBES = 500; // spectra from all over a take, whose loudest bin gets full ink
const MOST_FORMANT_FRAMES = 3; // to a pixel; more dots would hide the spectrogram

export class WaveformRow extends Row {
  #take;

  constructor(take, height) {
    super(take.named("sound"), {
      height,
      colours: [take.colour],
      description: `The waveform of ${take.name}`,
    });
    this.#take = take;
    this.element.classList.add("no-header-on-phones");
  }

  /** A take that is stretched to fit the other says where it is on its own clock. */
  read(time) {
    return [this.#take.warp ? `at ${written(this.#take.ownTime(time), 3)} s` : ""];
  }

  paint(plot) {
    const { context, left, width, height } = plot;
    const take = this.#take;
    const timeAt = (column) => take.ownTime(plot.timeAt(left + column));
    const columns = Array.from({ length: width - left }, (_, i) =>
      take.sound.extremes(timeAt(i), timeAt(i + 1)),
    );
    const scale = height / 2 / Math.max(QUIETEST_PEAK, ...columns.flatMap(([low, high]) => [-low, high]));
    context.fillStyle = plot.colours.soft;
    for (const [column, [low, high]] of columns.entries()) {
      context.fillRect(left + column, height / 2 - scale * high, 1, Math.max(0.6, scale * (high - low)));
    }
  }
}

export class SpectrogramRow extends Row {
  #take;
  #settings;
  #loudest = null;

  constructor(take, height, settings) {
    const colours = [...take.formants.channels.keys()].map(() => take.colour);
    const description = `The spectrogram of ${take.name}, with its formants`;
    super(take.named("spectrogram"), { height, colours, description });
    this.#take = take;
    this.#settings = settings;
  }

  read(time) {
    const { formants } = this.#take;
    const frame = formants.nearest(this.#take.ownTime(time));
    return [...formants.channels.keys()].map((name) => {
      const hertz = formants.value(name, frame);
      return `${name.toUpperCase()} ${Number.isNaN(hertz) ? "–" : `${written(hertz, 0)} Hz`}`;
    });
  }

  paint(plot) {
    const { topFrequency, formants } = this.#settings;
    const yOf = drawScale(plot, 0, topFrequency, { spacing: 14 });
    clipToPlot(plot);
    if (this.#take.sound.samples.length) this.#paintSpectra(plot, yOf, topFrequency);
    if (formants) this.#paintFormants(plot, yOf);
  }

  /** Levels become opacity, and then take the theme's ink. */
  #paintSpectra(plot, yOf, topFrequency) {
    const { samples } = this.#take.sound;
    this.#loudest ??= loudestLevel(samples);
    const [columns, bins] = [plot.width - plot.left, Math.round(topFrequency / BIN_HERTZ) + 1];
    const image = new ImageData(columns, bins);
    for (let column = 0; column < columns; column++) {
      const levels = spectrumAt(samples, this.#take.ownTime(plot.timeAt(plot.left + column + 0.5)));
      for (let bin = 0; bin < bins; bin++) {
        const ink = clamp(1 + (levels[bin] - this.#loudest) / DYNAMIC_RANGE, 0, 1);
        image.data[4 * ((bins - 1 - bin) * columns + column) + 3] = 255 * ink;
      }
    }
    const inked = new OffscreenCanvas(columns, bins).getContext("2d");
    inked.putImageData(image, 0, 0);
    Object.assign(inked, { globalCompositeOperation: "source-in", fillStyle: plot.colours.ink });
    inked.fillRect(0, 0, columns, bins);
    const [top, bottom] = [yOf((bins - 0.5) * BIN_HERTZ), yOf(-0.5 * BIN_HERTZ)];
    plot.context.drawImage(inked.canvas, plot.left, top, columns, bottom - top);
  }

  #paintFormants(plot, yOf) {
    const take = this.#take;
    const { formants } = take;
    const [first, last] = [plot.start, plot.end].map((time) => formants.from(take.ownTime(time)));
    if (last - first > MOST_FORMANT_FRAMES * plot.width) return;
    const radius = clamp(formants.step / plot.secondsPerPixel / 2, 0.9, 2);
    plot.context.fillStyle = plot.colours.formant;
    for (let frame = first; frame < last; frame++) {
      const x = plot.xOf(take.pageTime(formants.time[frame]));
      for (const name of formants.channels.keys())
        dot(plot.context, x, yOf(formants.value(name, frame)), radius);
    }
  }
}

function loudestLevel(samples) {
  const duration = samples.length / SAMPLE_RATE;
  const peakAt = (_, probe) => Math.max(...spectrumAt(samples, (probe * duration) / LEVEL_PROBES));
  return Math.max(0, ...Array.from({ length: LEVEL_PROBES }, peakAt));
}
