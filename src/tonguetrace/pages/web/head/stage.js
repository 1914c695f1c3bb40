import { byId, oncePerFrame } from "../dom.js";
import { onThemeChange } from "../theme.js";
import { drawFront, drawSide } from "./side.js";
import { SolidView } from "./solid.js";

/** The head in a page's three canvases: `side`, `front` and `solid`. It redraws itself when it must. */
export class Stage {
  #scene;
  #solid;
  #shown = null;

  constructor(scene) {
    const redraw = oncePerFrame(() => this.#shown && this.draw(...this.#shown));
    this.#scene = scene;
    this.#solid = new SolidView(byId("solid"), scene, redraw);
    const sizes = new ResizeObserver(redraw);
    for (const id of ["side", "front", "solid"]) sizes.observe(byId(id));
    onThemeChange(redraw);
  }

  /** `options` are those of `drawSide`, and `closeUp`, another pose for the lips and the 3D tongue. */
  draw(pose, options = {}) {
    this.#shown = [pose, options];
    drawSide(byId("side"), this.#scene, pose, options);
    if (byId("front").clientWidth) drawFront(byId("front"), this.#scene, options.closeUp ?? pose);
    this.#solid.draw(options.closeUp ?? pose);
  }
}
