import { data } from "../data.js";
import { byId, element, setText } from "../dom.js";
import { drawSide } from "../head/side.js";
import { Stage } from "../head/stage.js";
import { theme } from "../theme.js";
import { Video } from "./video.js";

const { scene } = data;
const FAINTEST_SWATCH = 25; // per cent

/**
 * The pictures over the timeline, with their captions and key. Of two takes, the lips, the 3D tongue
 * and the video are those of the one that is heard.
 */
export class Heads {
  #stage = new Stage(scene);
  #video = new Video();
  #takes;
  #captions;

  constructor(takes) {
    this.#takes = takes;
    this.#captions = takes.map((take) => {
      const caption = element("div", "", take.colour);
      caption.append(element("small", take.named(take.origin)), element("b"));
      return caption;
    });
    byId("video-figure").hidden = !takes.some((take) => take.video);
    byId("solid-figure").hidden = !scene.solids.length;
    byId("front-figure").hidden = !scene.front.shapes.length;
    byId("names").hidden = !scene.names.length;
  }

  /** Lay the pictures out as the settings have it. */
  arrange({ sideBySide }) {
    const [first, ...second] = this.#captions;
    byId("stage").classList.toggle("apart", sideBySide);
    byId("second-figure").hidden = !sideBySide;
    byId("first-caption").append(first);
    byId(sideBySide ? "second-caption" : "first-caption").append(...second);
    byId("key").replaceChildren(...this.#keyEntries(!sideBySide && this.#takes[1]).map(keyItem));
  }

  draw(time, { sideBySide, names, hiddenLayers }, player) {
    const [first, second] = this.#takes;
    const options = { names, hidden: hiddenLayers, unit: scene.unit };
    this.#stage.draw(first.poseAt(time), {
      ...options,
      second: sideBySide ? null : second?.poseAt(time),
      sensors: (sideBySide ? [first] : this.#takes).flatMap((take) => take.sensorsAt(time)),
      closeUp: player.heard.poseAt(time),
    });
    if (sideBySide) {
      drawSide(byId("second-side"), scene, second.poseAt(time), {
        ...options,
        sensors: second.sensorsAt(time),
      });
    }
    for (const [index, take] of this.#takes.entries())
      setText(this.#captions[index].lastChild, take.labelsAt(time));
    for (const caption of document.querySelectorAll(".whose")) setText(caption, player.heard.letter);
    const filmed = [player.heard, ...this.#takes].find((take) => take.video);
    if (filmed) this.#video.show(filmed, time, player);
  }

  /** What the colours mean, of those that these takes use. */
  #keyEntries(overlaid) {
    const takes = this.#takes;
    const isUsed = ({ shownBy }) =>
      shownBy === null || takes.some((take) => take.usedDrivers.includes(shownBy));
    return [
      ...scene.key.filter(isUsed),
      ...(takes.some((take) => take.sensors) ? [{ text: "measured point", colour: "sensor" }] : []),
      ...(overlaid ? [{ text: `take ${overlaid.letter}`, colour: "second" }] : []),
    ];
  }
}

/** A swatch is as faint as what it stands for. */
function keyItem({ colour, text, dashed }) {
  const opacity = scene.side.shapes.find(({ fill }) => fill === colour)?.opacity ?? 1;
  const strength = Math.max(FAINTEST_SWATCH, 100 * opacity);
  const swatch = element("i", "", dashed ? "swatch dashed" : "swatch");
  swatch.style.background = `color-mix(in srgb, ${scene.colours[theme()][colour]} ${strength}%, transparent)`;
  const item = element("li");
  item.append(swatch, element("span", text));
  return item;
}
