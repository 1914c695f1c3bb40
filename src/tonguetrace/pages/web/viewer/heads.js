import { data } from "../data.js";
import { byId, element, setText } from "../dom.js";
import { drawSide } from "../head/side.js";
import { Stage } from "../head/stage.js";
import { theme } from "../theme.js";
import { Video } from "./video.js";

const { scene } = data;
const FAINTEST_SWATCH = 25; // per cent

/** The pictures over the timeline: the heads with their captions and key, and any video. */
export class Heads {
  #stage = new Stage(scene);
  #takes;
  #video;

  constructor(takes) {
    this.#takes = takes;
    const filmed = takes.find((take) => take.video);
    this.#video = filmed && new Video(filmed);
    byId("video-figure").hidden = !filmed;
    byId("names").hidden = !scene.names.length;
    byId("solid-figure").hidden = !scene.solids.length;
    byId("front-figure").hidden = !scene.front.shapes.length;
    for (const [index, take] of takes.entries()) {
      byId(index ? "second-caption" : "first-caption").append(
        element("b", "", take.colour),
        element("small", take.named(take.origin), take.colour),
      );
    }
  }

  draw(time, settings, player) {
    const [first, second] = this.#takes;
    const options = { names: settings.names, hidden: settings.hiddenLayers, unit: scene.unit };
    const apart = Boolean(second) && settings.sideBySide;
    byId("second-figure").hidden = !apart;
    byId("stage").classList.toggle("apart", apart);
    const captionsHome = byId(apart ? "second-figure" : "side-figure").querySelector("figcaption");
    if (byId("second-caption").parentElement !== captionsHome) captionsHome.append(byId("second-caption"));
    this.#stage.draw(first.poseAt(time), {
      ...options,
      second: apart ? null : second?.poseAt(time),
      sensors: (apart ? [first] : this.#takes).flatMap((take) => take.sensorsAt(time)),
    });
    if (apart) {
      drawSide(byId("second-side"), scene, second.poseAt(time), {
        ...options,
        sensors: second.sensorsAt(time),
      });
    }
    for (const [index, take] of this.#takes.entries()) {
      setText(byId(index ? "second-caption" : "first-caption").firstChild, take.labelsAt(time));
    }
    this.#video?.show(time, player);
  }

  /** Say what the colours mean, of those that these takes use. */
  drawKey() {
    const colours = scene.colours[theme()];
    const isUsed = ({ shownBy }) =>
      shownBy === null || this.#takes.some((take) => take.usedDrivers.includes(shownBy));
    const entries = scene.key.filter(isUsed).map(({ colour, text, dashed }) => {
      const swatch = element("i", "", dashed ? "swatch dashed" : "swatch");
      const opacity = scene.side.shapes.find(({ fill }) => fill === colour)?.opacity ?? 1;
      swatch.style.background = `color-mix(in srgb, ${colours[colour]} ${Math.max(FAINTEST_SWATCH, 100 * opacity)}%, transparent)`;
      const entry = element("li");
      entry.append(swatch, element("span", text));
      return entry;
    });
    byId("key").replaceChildren(...entries);
  }
}
