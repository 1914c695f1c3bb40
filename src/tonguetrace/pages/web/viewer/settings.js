import { data } from "../data.js";
import { byId, element } from "../dom.js";
import { onThemeChange, setTheme, theme } from "../theme.js";

const LAYERS = ["band", "closure"]; // of the scene; each has a box of its name

const isPressed = (id) => byId(id).ariaPressed === "true";

/** What the user has chosen to see. The page's controls hold it. It sends "change". */
export class Settings extends EventTarget {
  #trackBoxes = new Map();

  constructor(channels) {
    super();
    const changed = () => this.dispatchEvent(new Event("change"));
    for (const name of channels) {
      const box = Object.assign(element("input"), { type: "checkbox", checked: data.shown.includes(name) });
      byId("channels").appendChild(element("label")).append(box, ` ${name}`);
      this.#trackBoxes.set(name, box);
    }
    for (const name of Object.keys(data.warps)) byId("alignment").add(new Option(`by ${name}`, name));
    byId("alignment").add(new Option("by the clock", "clock"));
    byId("alignment-label").hidden = byId("alignment").length === 1;
    for (const id of [...LAYERS, "channels", "formants", "top-frequency", "alignment"]) {
      byId(id).addEventListener("change", changed);
    }
    // A box knows only Space, but people try Enter too.
    byId("flowing").onkeydown = ({ key, target }) => {
      if (key === "Enter" && target.type === "checkbox") target.click();
    };
    byId("dark").checked = theme() === "dark";
    byId("dark").onchange = () => setTheme(byId("dark").checked ? "dark" : "light");
    onThemeChange(() => {
      byId("dark").checked = theme() === "dark";
      changed();
    });
  }

  /** Press or release the button of that id. */
  toggle(id) {
    byId(id).ariaPressed = !isPressed(id);
    this.dispatchEvent(new Event("change"));
  }

  get tracks() {
    return [...this.#trackBoxes.keys()].filter((name) => this.#trackBoxes.get(name).checked);
  }

  get warp() {
    return data.warps[byId("alignment").value] ?? null;
  }

  get hiddenLayers() {
    return LAYERS.filter((layer) => !byId(layer).checked);
  }

  get formants() {
    return byId("formants").checked;
  }

  get topFrequency() {
    return Number(byId("top-frequency").value);
  }

  get names() {
    return isPressed("names");
  }

  get sideBySide() {
    return isPressed("side-by-side");
  }

  get landmarks() {
    return isPressed("landmarks");
  }
}
