import { byId } from "../dom.js";
import { wavOf } from "./sound.js";

const AT_THE_END = 0.005; // seconds; from nearer than this, playing starts over
const LONGEST_GUESS = 0.1; // seconds for which the cursor runs on between the sound's reports

/** Plays the selection, or else the whole, and moves the cursor with the sound. It sends "change". */
export class Player extends EventTarget {
  playing = false;
  #audio = byId("audio");
  #navigation;
  /** The stretch that `#audio` holds, on the clock of its take. */
  #loaded = {};
  #report = { position: 0, at: 0 };
  #frame = 0;

  /** `heard` is the take whose sound is played. One with none plays silence, which keeps time too. */
  constructor(navigation, heard) {
    super();
    this.#navigation = navigation;
    this.heard = heard;
    navigation.addEventListener("move", () => this.playing && this.#start());
    this.#audio.onended = () => {
      navigation.advanceTo(this.#stretch.end);
      this.pause();
    };
  }

  get looping() {
    return this.#audio.loop;
  }

  get speed() {
    return this.#audio.defaultPlaybackRate;
  }

  setLooping(looping) {
    this.#audio.loop = looping;
    this.#changed();
  }

  /** Slow sound keeps its pitch. */
  setSpeed(speed) {
    Object.assign(this.#audio, { defaultPlaybackRate: speed, playbackRate: speed });
    this.#changed();
  }

  hear(take) {
    this.heard = take;
    if (this.playing) this.play();
    this.#changed();
  }

  async play() {
    this.playing = true;
    this.#changed();
    await Promise.allSettled([this.heard.sound?.decoded]);
    if (this.playing) this.#start();
  }

  pause() {
    this.playing = false;
    this.#audio.pause();
    cancelAnimationFrame(this.#frame);
    this.#changed();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  get #stretch() {
    return this.#navigation.selection ?? { start: 0, end: this.#navigation.duration };
  }

  #start() {
    const { start, end } = this.#stretch;
    const { time, justSelected, selection } = this.#navigation;
    const startsOver = (selection && justSelected) || time >= end - AT_THE_END;
    this.#load(this.heard, this.heard.ownTime(start), this.heard.ownTime(end));
    const position = this.heard.ownTime(startsOver ? start : time) - this.#loaded.start;
    this.#audio.currentTime = position;
    this.#report = { position, at: Infinity };
    // A newer start aborts this one, which is no failure.
    this.#audio.play().catch((error) => error.name !== "AbortError" && this.pause());
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame((now) => this.#follow(now));
  }

  #load(take, start, end) {
    const loaded = this.#loaded;
    if (take === loaded.take && start === loaded.start && end === loaded.end) return;
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.src = URL.createObjectURL(wavOf(take.sound, start, end));
    this.#loaded = { take, start, end };
  }

  /** Firefox reports its place in the sound only every few frames, so the wall's clock fills in. */
  #follow(now) {
    const position = this.#audio.currentTime;
    if (Math.abs(position - this.#report.position) > 1e-3) this.#report = { position, at: now };
    const guess = Math.min(Math.max(0, now - this.#report.at) / 1000, LONGEST_GUESS) * this.speed;
    const { take, start, end } = this.#loaded;
    this.#navigation.advanceTo(take.pageTime(Math.min(start + position + guess, end)));
    this.#frame = requestAnimationFrame((later) => this.#follow(later));
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
