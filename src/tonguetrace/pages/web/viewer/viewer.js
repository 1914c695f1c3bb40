import { byId, oncePerFrame, setText } from "../dom.js";
import { written } from "../numbers.js";
import { Heads } from "./heads.js";
import { LabelStepper } from "./labels.js";
import { Navigation } from "./navigation.js";
import { Player } from "./player.js";
import { Settings } from "./settings.js";
import { TimelinePointers } from "./timeline/pointer.js";
import { Ruler } from "./timeline/ruler.js";
import { SpectrogramRow, WaveformRow } from "./timeline/sound-rows.js";
import { TierRow } from "./timeline/tier-row.js";
import { describeSelection, Timeline } from "./timeline/timeline.js";
import { TrackRow } from "./timeline/track-row.js";

/** The parts of the page, each drawn again when another changes. */
export class Viewer {
  /** Rows that stand over the chosen tracks while landmarks are being corrected. */
  landmarkRows = [];
  refresh = oncePerFrame(() => this.draw());
  #heads;
  #fixedRows;
  #trackRows;

  constructor(takes) {
    this.takes = takes;
    const channels = [...new Set(takes.flatMap((take) => [...take.tracks.channels.keys()]))];
    this.settings = new Settings(channels);
    this.navigation = new Navigation(takes[0].duration);
    this.labels = new LabelStepper(takes, this.navigation);
    this.player = new Player(this.navigation, takes.find((take) => take.sound) ?? takes[0]);
    this.timeline = new Timeline(this.navigation);
    this.#heads = new Heads(takes);
    this.#fixedRows = [new Ruler(this.navigation), ...takes.flatMap((take) => this.#rowsOf(take))];
    const lines = takes.map((take) => ({ take, tracks: take.tracks }));
    this.#trackRows = new Map(channels.map((name) => [name, new TrackRow(name, lines)]));
    this.#listen();
    this.#applySettings();
  }

  #applySettings() {
    const { takes, settings } = this;
    if (takes[1]) takes[1].warp = settings.warp;
    this.navigation.setDuration(
      settings.warp ? takes[0].duration : Math.max(...takes.map((t) => t.duration)),
    );
    const chosen = settings.tracks.map((name) => this.#trackRows.get(name));
    this.timeline.setRows([...this.#fixedRows, ...(settings.landmarks ? this.landmarkRows : []), ...chosen]);
    this.#heads.arrange(settings);
    this.refresh();
  }

  /** Paint the timeline's rows again. */
  repaint() {
    this.timeline.invalidate();
    this.refresh();
  }

  draw() {
    const { navigation, player } = this;
    this.timeline.draw();
    this.#heads.draw(navigation.time, this.settings, player);
    setText(byId("clock"), `${written(navigation.time, 2)} / ${written(navigation.duration, 2)} s`);
    Object.assign(byId("position"), { max: navigation.duration, value: navigation.time });
  }

  /** Tell a screen reader. */
  say(text) {
    setText(byId("spoken"), text);
  }

  /** A take's sound and labels. Two takes' sounds share the room of one. */
  #rowsOf(take) {
    const share = this.takes.every(({ sound }) => sound) && this.takes.length > 1 ? 0.7 : 1;
    const tiers = this.labels.tiers.filter((entry) => entry.take === take);
    return [
      ...(take.sound
        ? [new WaveformRow(take, 40 * share), new SpectrogramRow(take, 110 * share, this.settings)]
        : []),
      ...tiers.map((entry) => new TierRow(entry, this.labels)),
    ];
  }

  #listen() {
    const { navigation, player } = this;
    new TimelinePointers(this.timeline, navigation);
    new ResizeObserver(this.refresh).observe(byId("timeline"));
    new ResizeObserver(([{ target }]) => {
      document.documentElement.style.setProperty("--pinned-height", `${target.offsetHeight}px`);
    }).observe(byId("pinned"));
    window.onresize = this.refresh;
    navigation.addEventListener("change", this.refresh);
    navigation.addEventListener("move", () => this.#sayPlace());
    player.addEventListener("change", () => this.#showPlayer());
    this.settings.addEventListener("change", () => this.#applySettings());
    byId("position").oninput = () => navigation.moveTo(Number(byId("position").value));
    byId("speed").onchange = () => player.setSpeed(Number(byId("speed").value));
    this.#showPlayer();
  }

  #showPlayer() {
    const { playing, looping, heard } = this.player;
    setText(byId("play"), playing ? "Pause" : "Play");
    byId("loop").ariaPressed = looping;
    Object.assign(byId("hear"), { textContent: `Hearing ${heard.letter}`, className: heard.colour });
    this.refresh();
  }

  #sayPlace() {
    const { time, selection } = this.navigation;
    const place = selection ? `selected ${describeSelection(selection)}` : `${written(time, 3)} s`;
    const text = [...this.takes.map((take) => take.labelsAt(time)), place].filter(Boolean).join(", ");
    byId("position").ariaValueText = text;
    this.say(text);
  }
}
