// What the keys and buttons do. `keyboard.js` describes a command.

import { byId } from "../dom.js";
import { command } from "./keyboard.js";
import { savePicture, saveTable } from "./saving.js";

export function viewerCommands(viewer) {
  return [playing, stepping, labelling, zooming, comparing, showing].flatMap((group) => group(viewer));
}

function playing({ player }) {
  return [
    command("Play or pause", ["Space"], () => player.toggle(), "play"),
    command("Loop", ["L"], () => player.setLooping(!player.looping), "loop"),
    command("Play more slowly", ["S"], () => choose("speed")),
  ];
}

function stepping({ navigation, takes }) {
  const frame = (way) => takes[0].tracks.stepFrom(navigation.time, way) ?? navigation.time;
  const extend = (way) => navigation.extendTo(frame(way), navigation.time);
  return [
    command("Previous frame", ["ArrowLeft"], () => navigation.moveTo(frame(-1)), "previous-frame"),
    command("Next frame", ["ArrowRight"], () => navigation.moveTo(frame(1)), "next-frame"),
    command("Select a frame back", ["Shift+ArrowLeft"], () => extend(-1)),
    command("Select a frame on", ["Shift+ArrowRight"], () => extend(1)),
    command("Go to the start", ["Home"], () => navigation.moveTo(0)),
    command("Go to the end", ["End"], () => navigation.moveTo(navigation.duration)),
    command("Clear the selection", ["Escape"], () => navigation.clearSelection()),
  ];
}

function labelling({ labels }) {
  byId("previous-label").disabled = byId("next-label").disabled = !labels.current;
  return [
    command("Previous label", [",", "Alt+ArrowLeft"], () => labels.step(-1), "previous-label"),
    command("Next label", [".", "Alt+ArrowRight"], () => labels.step(1), "next-label"),
    command("The tier above", ["Alt+ArrowUp"], () => labels.changeTier(-1)),
    command("The tier below", ["T", "Alt+ArrowDown"], () => labels.changeTier(1)),
  ];
}

function zooming({ navigation }) {
  return [
    command("Zoom in", ["+", "="], () => navigation.zoom(0.5), "zoom-in"),
    command("Zoom out", ["-"], () => navigation.zoom(2), "zoom-out"),
    command("Zoom to the selection", ["Z"], () => navigation.zoomToSelection(), "zoom-selection"),
    command("Zoom to all", ["0"], () => navigation.show(0, navigation.duration), "zoom-all"),
  ];
}

function comparing({ takes, player, settings }) {
  if (takes.length < 2) return [];
  const hearOther = () => player.hear(takes.find((take) => take !== player.heard));
  const bothSound = takes.every((take) => take.sound);
  return [
    ...(bothSound ? [command("Hear the other take", ["H"], hearOther, "hear")] : []),
    command("Line up by sound, by labels or by the clock", ["C"], () => choose("alignment")),
    command("Side by side, or overlaid", ["O"], () => settings.toggle("side-by-side"), "side-by-side"),
  ];
}

function showing(viewer) {
  const { takes, navigation, settings } = viewer;
  const picture = () => savePicture(takes, navigation, () => viewer.draw());
  return [
    command("Name the parts", ["N"], () => settings.toggle("names"), "names"),
    command("Dark or light", ["D"], () => byId("dark").click()),
    command("Save the selection, or what is in view, as a picture", ["P"], picture, "save-picture"),
    command(
      "Save the selection, or what is in view, as a table",
      ["E"],
      () => saveTable(takes, navigation),
      "save-table",
    ),
  ];
}

/** Go to a menu's next choice, as if the user had. */
function choose(id) {
  const menu = byId(id);
  menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
  menu.dispatchEvent(new Event("change"));
}
