// Brings the markup of `pages/feedback.py` to life: words to hear, with the tongue moving.

import { drawSide } from "../head/side.js";
import { clamp } from "../numbers.js";
import { onThemeChange } from "../theme.js";
import { bytesOf, Table } from "../viewer/packed.js";

const MARGIN = 0.04; // seconds played on either side of a word
const [REST, MOVE] = [500, 900]; // milliseconds at the learner's posture, and on the way to the target
const hidden = ["band"];
const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

let speakers = null; // a browser lets a page sound only after a click
let playing = null;

/** Stop whatever is playing, so that the microphone does not hear it. */
export function silence(except) {
  playing?.stop();
  for (const audio of document.querySelectorAll("audio")) if (audio !== except) audio.pause();
}

/** A canvas that shows one pose after another, and redraws itself when it must. */
class Head {
  #shown = null;
  #animation = 0;

  constructor(canvas, scene) {
    Object.assign(this, { canvas, scene });
    const redraw = () => this.#shown && this.draw(...this.#shown);
    new ResizeObserver(redraw).observe(canvas);
    onThemeChange(redraw);
  }

  draw(pose, second) {
    this.#shown = [pose, second];
    if (this.canvas.clientWidth) drawSide(this.canvas, this.scene, pose, { second, hidden });
  }

  /** Call `step` before each repaint, until it returns false or another animation begins. */
  animate(step) {
    cancelAnimationFrame(this.#animation);
    const next = () => {
      if (step()) this.#animation = requestAnimationFrame(next);
    };
    next();
  }
}

export class Feedback {
  #poses = {};
  #sounds = {};

  constructor(container, scene, feedback) {
    Object.assign(this, { container, feedback });
    container.classList.add("has-scripts");
    this.head = new Head(container.querySelector(".playback"), scene);
    for (const [take, poses] of Object.entries(feedback.poses)) this.#poses[take] = Table.unpack(poses);
    this.#poses.attempt.then((poses) => this.head.draw(poses.row(0)));
    for (const audio of container.querySelectorAll("audio")) audio.onplay = () => this.#follow(audio);
    for (const button of container.querySelectorAll(".sentence button")) this.#makePlay(button, this.head);
    container.querySelectorAll(".card").forEach((card, index) => {
      this.#setUpCard(card, feedback.movements[index], scene);
    });
  }

  playAttempt() {
    const audio = this.#audio("attempt");
    audio.currentTime = 0;
    audio.play();
  }

  #audio(take) {
    return this.container.querySelector(`audio[data-take="${take}"]`);
  }

  #setUpCard(card, movement, scene) {
    const head = movement ? new Head(card.querySelector("canvas"), scene) : this.head;
    const settle = () => movement && head.draw(movement.target, movement.said);
    for (const button of card.querySelectorAll("button[data-take]")) this.#makePlay(button, head, settle);
    if (!movement) return;
    card.querySelector(".move").onclick = () => showMovement(head, movement);
    if (prefersStillness.matches) settle();
    else showMovement(head, movement);
  }

  #makePlay(button, head, afterwards) {
    const { take, start, end } = button.dataset;
    button.onclick = () =>
      this.#play(take, Math.max(0, start - MARGIN), Number(end) + MARGIN, head, afterwards);
  }

  /** An audio element cannot be told where to stop, so a word is played from the decoded samples. */
  async #play(take, start, end, head, afterwards) {
    speakers ??= new AudioContext();
    this.#sounds[take] ??= speakers.decodeAudioData(bytesOf(this.#audio(take).src.split(",")[1]).buffer);
    const [buffer, poses] = await Promise.all([this.#sounds[take], this.#poses[take]]);
    silence();
    const [source, began] = [new AudioBufferSourceNode(speakers, { buffer }), speakers.currentTime];
    let isOver = false;
    source.onended = () => (isOver = true);
    source.connect(speakers.destination);
    source.start(began, start, end - start);
    playing = source;
    head.animate(() => {
      head.draw(this.#poseAt(poses, start + speakers.currentTime - began));
      if (isOver) afterwards?.();
      return !isOver;
    });
  }

  async #follow(audio) {
    silence(audio);
    const poses = await this.#poses[audio.dataset.take];
    this.head.animate(() => {
      this.head.draw(this.#poseAt(poses, audio.currentTime));
      return !audio.paused;
    });
  }

  #poseAt(poses, time) {
    return poses.between(clamp(time * this.feedback.frameRate, 0, poses.frames - 1));
  }
}

function showMovement(head, { said, target }) {
  const began = performance.now();
  head.animate(() => {
    const done = clamp((performance.now() - began - REST) / MOVE, 0, 1);
    const share = (1 - Math.cos(Math.PI * done)) / 2;
    head.draw(
      said.map((value, index) => value + share * (target[index] - value)),
      said,
    );
    return done < 1;
  });
}
