import { dot, font, rimmedText } from "../../canvas.js";
import { TrackRow } from "../timeline/track-row.js";

const HEIGHT = 56;
const REACH = { mouse: 7, touch: 18 }; // pixels from which a landmark can be taken hold of
const PLATEAU_OPACITY = 0.16;
const FADED = 0.3; // the opacity of a deleted gesture
const MOST_GESTURES = 0.1; // to a pixel; more cannot be told apart

/** An articulator's position or speed, with its gestures' landmarks, which can be dragged. */
export class LandmarkRow extends TrackRow {
  #name;
  #tracks;
  #gestures;
  #own;
  #isLabelled;

  /** `line` is as for `TrackRow`, and `channel` picks the gestures. */
  constructor(name, line, { gestures, channel, isLabelled }) {
    super(name, [line], HEIGHT);
    this.element.classList.add("landmark-row");
    [this.#name, this.#tracks, this.#gestures, this.#isLabelled] = [name, line.tracks, gestures, isLabelled];
    this.#own = gestures.all.filter(({ columns }) => columns.channel === channel);
  }

  revealIfPicked() {
    if (this.#own.includes(this.#gestures.picked?.gesture)) this.element.scrollIntoView({ block: "nearest" });
  }

  tap(place) {
    const mark = this.#markAt(place);
    this.#gestures.pick(mark);
    return Boolean(mark);
  }

  drag(place) {
    const mark = this.#markAt(place);
    if (!mark || !this.#gestures.stands(mark.gesture)) return null;
    this.#gestures.pick(mark);
    this.#gestures.begin();
    return ({ time }) => this.#gestures.move(time);
  }

  hint(place) {
    const mark = this.#markAt(place);
    return mark && { title: describeMark(this.#gestures, mark), cursor: "ew-resize" };
  }

  paint(plot) {
    const yOf = super.paint(plot);
    const inView = this.#inView(plot);
    if (inView.length > MOST_GESTURES * plot.width) return;
    for (const marks of inView) this.#paintGesture(plot, marks, yOf);
    if (this.#isLabelled) this.#writeLabels(plot, inView, yOf);
  }

  /** Each label stands at its maximum, clear of the line. Segments that share a gesture share a label. */
  #writeLabels({ context, colours, xOf }, inView, yOf) {
    const peak = this.#gestures.names.indexOf("max_constriction");
    const byTime = Map.groupBy(inView, ([{ gesture, time }]) => gesture.times[peak] ?? time);
    Object.assign(context, { font: font(11, 600), textAlign: "center" });
    for (const [time, sharing] of byTime) {
      const text = sharing.map(([{ gesture }]) => labelOf(gesture)).join(" ");
      const isLineLow = yOf(this.#tracks.valueAt(this.#name, time)) > HEIGHT / 2;
      rimmedText(context, text, xOf(time), isLineLow ? 9 : HEIGHT - 8, colours.panel);
    }
  }

  #paintGesture(plot, marks, yOf) {
    const { context, colours, xOf } = plot;
    const [{ gesture }] = marks;
    const { names, picked } = this.#gestures;
    const timeOf = (name) => gesture.times[names.indexOf(name)];
    const opacity = gesture.corrected === "deleted" ? FADED : 1;
    Object.assign(context, { fillStyle: colours.mark, strokeStyle: colours.ink, lineWidth: 1.5 });
    if (this.#gestures.stands(gesture)) {
      const [target, release] = [timeOf("target") ?? marks[0].time, timeOf("release") ?? marks.at(-1).time];
      context.globalAlpha = PLATEAU_OPACITY;
      context.fillRect(xOf(target), 0, xOf(release) - xOf(target), HEIGHT);
    }
    context.globalAlpha = opacity;
    for (const { index, time } of marks) {
      const value = this.#tracks.valueAt(this.#name, time);
      const y = Number.isNaN(value) ? HEIGHT / 2 : yOf(value);
      const isPicked = picked?.gesture === gesture;
      if (isPicked) context.fillRect(xOf(time) - 0.5, 0, 1, HEIGHT);
      dot(context, xOf(time), y, isPicked && picked.index === index ? 5 : 2.8);
      if (isPicked && picked.index === index) context.stroke();
    }
    context.globalAlpha = 1;
  }

  /** The marks of each gesture that is in view. */
  #inView({ start, end }) {
    const all = this.#own.map((gesture) => this.#gestures.marksOf(gesture));
    return all.filter((marks) => marks.at(-1).time >= start && marks[0].time <= end);
  }

  /** The nearest mark within reach. Where gestures overlap, the picked one's come first. */
  #markAt({ x, plot, isTouch }) {
    const distance = ({ time }) => Math.abs(plot.xOf(time) - x);
    const reach = REACH[isTouch ? "touch" : "mouse"];
    const near = this.#inView(plot)
      .flat()
      .filter((mark) => distance(mark) <= reach)
      .sort((a, b) => distance(a) - distance(b));
    const isAsNear = (mark) => distance(mark) < distance(near[0]) + 1;
    const { gesture, index } = this.#gestures.picked ?? {};
    const own = near.filter((mark) => mark.gesture === gesture && isAsNear(mark));
    return own.find((mark) => mark.index === index) ?? own[0] ?? near[0] ?? null;
  }
}

function labelOf({ columns, corrected }) {
  return columns.label + ({ moved: "*", deleted: "×" }[corrected] ?? (columns.flag && "?"));
}

export function describeMark({ names }, { gesture, index, time }) {
  const { label, word, channel, flag } = gesture.columns;
  const what = index === null ? flag : `${names[index].replaceAll("_", " ")} at ${time.toFixed(3)} s`;
  const whose = [label, word && `in “${word}”`, label && "on", channel].filter(Boolean).join(" ");
  return `${whose}: ${[what, gesture.corrected].filter(Boolean).join(", ")}`;
}
