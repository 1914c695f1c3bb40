import { byId } from "../dom.js";
import { clamp } from "../numbers.js";
import { bytesOf } from "./packed.js";

const DRIFT = 0.08; // seconds by which a playing picture may stray before it is put back

/** A filmed take's silent picture, which follows the cursor. */
export class Video {
  #element = byId("video");
  #take = null;

  show(take, pageTime, { playing, speed }) {
    const element = this.#element;
    if (take !== this.#take) {
      this.#take = take;
      URL.revokeObjectURL(element.src);
      element.src = URL.createObjectURL(new Blob([bytesOf(take.video.bytes)], { type: "video/mp4" }));
    }
    const wanted = take.ownTime(pageTime) + take.video.lag;
    const time = clamp(wanted, 0, element.duration || Infinity);
    const runs = playing && time === wanted;
    element.playbackRate = speed;
    // A pause that overtakes the start rejects it, which is no failure.
    if (runs && element.paused) element.play().catch(() => {});
    if (!runs) element.pause();
    const isAstray = Math.abs(element.currentTime - time) > (runs ? DRIFT : 1e-3);
    if (isAstray && !(runs && element.seeking)) element.currentTime = time;
  }
}
