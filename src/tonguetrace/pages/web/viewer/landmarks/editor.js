// Correcting gestures' landmarks by eye: the rows, the keys and the file.

import { data } from "../../data.js";
import { byId, setText } from "../../dom.js";
import { Frames } from "../frames.js";
import { command } from "../keyboard.js";
import { saveCsv } from "../saving.js";
import { Gestures } from "./gestures.js";
import { describeMark, LandmarkRow } from "./landmark-row.js";

const FILE_NAME = `${data.stem}.gestures.csv`;

/** Unpack what `pages/landmarks.py` gave. */
export async function loadLandmarks({ signals, ...rest }) {
  const loading = signals.map(async ({ channel, tracks }) => ({
    channel,
    tracks: await Frames.load(tracks),
  }));
  return { ...rest, signals: await Promise.all(loading) };
}

/** Gives the viewer its rows of landmarks, and returns the commands that work on them. */
export function addLandmarkEditor(viewer, landmarks) {
  const [take] = viewer.takes;
  const gestures = new Gestures(landmarks, take.tracks.time);
  for (const { channel, tracks } of landmarks.signals) {
    const line = { take, tracks };
    for (const [order, name] of [...tracks.channels.keys()].entries()) {
      viewer.landmarkRows.push(new LandmarkRow(name, line, { gestures, channel, isLabelled: order === 0 }));
    }
  }
  byId("landmarks").hidden = false;
  gestures.addEventListener("change", () => showPicked(viewer, gestures));
  viewer.settings.addEventListener("change", () => {
    byId("landmark-bar").hidden = !viewer.settings.landmarks;
  });
  window.onbeforeunload = (event) => {
    if (!gestures.isSaved) event.preventDefault();
  };
  showPicked(viewer, gestures);
  return commandsOf(viewer, gestures, landmarks.command);
}

function showPicked(viewer, gestures) {
  const mark = gestures.pickedMark;
  const text = mark ? describeMark(gestures, mark) : "Drag a landmark, or pick one with J and K.";
  const canMove = Boolean(mark) && gestures.stands(mark.gesture);
  setText(byId("picked"), text);
  setText(byId("delete-gesture"), mark && !canMove ? "Add gesture" : "Delete gesture");
  byId("delete-gesture").disabled = !mark;
  for (const id of ["landmark-earlier", "landmark-later", "delete-landmark"]) byId(id).disabled = !canMove;
  if (mark) {
    viewer.navigation.moveTo(mark.time);
    viewer.say(text);
  }
  viewer.repaint();
}

function commandsOf({ settings, navigation, takes, landmarkRows }, gestures, readsItBack) {
  const isShown = () => settings.landmarks;
  const isPicked = () => isShown() && Boolean(gestures.picked);
  const canMove = () => isPicked() && gestures.stands(gestures.picked.gesture);
  const only = (when, commands) => commands.map((own) => ({ ...own, when }));
  const step = (way, options) => () => {
    gestures.step(way, navigation.time, options);
    for (const row of landmarkRows) row.revealIfPicked();
  };
  const nudge = (way) => () => {
    const { time } = gestures.pickedMark;
    gestures.begin();
    gestures.move(takes[0].tracks.stepFrom(time, way) ?? time);
  };
  const save = () => {
    saveCsv(FILE_NAME, gestures.table());
    gestures.markSaved();
    setText(byId("picked"), `Saved. To use it: ${readsItBack} ${FILE_NAME} -o gestures.csv`);
  };
  return [
    command("Show the gestures' landmarks", ["G"], () => settings.toggle("landmarks"), "landmarks"),
    ...only(isShown, [
      command("Pick the previous landmark", ["J"], step(-1), "previous-landmark"),
      command("Pick the next landmark", ["K"], step(1), "next-landmark"),
      command("Pick the previous gesture", ["U"], step(-1, { byGesture: true })),
      command("Pick the next gesture", ["I"], step(1, { byGesture: true })),
      command("Undo a correction", ["Control+Z"], () => gestures.undo(), "undo"),
      command("Save the landmarks", ["Control+S"], save, "save-landmarks"),
    ]),
    ...only(canMove, [
      command("Move the picked landmark earlier", ["ArrowLeft"], nudge(-1), "landmark-earlier"),
      command("Move the picked landmark later", ["ArrowRight"], nudge(1), "landmark-later"),
      command(
        "Delete the picked landmark",
        ["Delete", "Backspace"],
        () => gestures.deleteLandmark(),
        "delete-landmark",
      ),
    ]),
    ...only(isPicked, [
      command(
        "Delete its gesture, or bring that back",
        ["Shift+Delete", "Shift+Backspace"],
        () => gestures.deleteOrAdd(),
        "delete-gesture",
      ),
      command("Let go of the landmark", ["Escape"], () => gestures.pick(null)),
    ]),
  ];
}
