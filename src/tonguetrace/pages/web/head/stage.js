import { byId, oncePerFrame } from "../dom.js";
import { drawFront, drawSide, drawSolid, turnable } from "./side.js";

/** The head in a page's three canvases: `side`, `front` and `solid`. It redraws itself when it must. */
export class Stage {
  #scene;
  #shown = null;
  #angles;

  constructor(scene) {
    this.#scene = scene;
    const redraw = oncePerFrame(() => this.#shown && this.draw(...this.#shown));
    this.#angles = turnable(byId("solid"), redraw);
    new ResizeObserver(redraw).observe(byId("front"));
  }

  /** `options` are those of `drawSide`. */
  draw(pose, options = {}) {
    this.#shown = [pose, options];
    drawSide(byId("side"), this.#scene, pose, options);
    drawFront(byId("front"), this.#scene, pose);
    drawSolid(byId("solid"), this.#scene, pose, this.#angles);
  }
}
