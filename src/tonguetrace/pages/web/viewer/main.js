// The viewer's page: unpacks the takes, and starts.

import { data } from "../data.js";
import { byId, element } from "../dom.js";
import { viewerCommands } from "./commands.js";
import { bindCommands } from "./keyboard.js";
import { addLandmarkEditor, loadLandmarks } from "./landmarks/editor.js";
import { Take } from "./take.js";
import { Viewer } from "./viewer.js";

const isComparison = data.takes.length > 1;
const LOOKS = [
  { colour: "first", letter: isComparison ? "A" : "" },
  { colour: "second", letter: "B" },
];

function introduce(takes) {
  byId("title").textContent = data.title;
  const namesDiffer = takes.some(({ name }) => name !== data.title);
  byId("title").classList.toggle("unseen", namesDiffer);
  for (const take of takes) {
    const line = byId("legend").appendChild(element("p"));
    if (isComparison)
      line.append(element("b", `${namesDiffer ? take.named(take.name) : take.letter}: `, take.colour));
    line.append([`${take.kind}.`, ...take.remarks].join(" "));
  }
  const sounds = takes.filter((take) => take.sound).length;
  byId("comparison").hidden = !isComparison;
  byId("hear").hidden = sounds < 2;
  for (const control of document.querySelectorAll(".with-sound")) control.hidden = !sounds;
}

const takes = await Promise.all(data.takes.map((take, index) => Take.load(take, LOOKS[index])));
const landmarks = data.landmarks && (await loadLandmarks(data.landmarks));
introduce(takes);
const viewer = new Viewer(takes);
const editing = landmarks ? addLandmarkEditor(viewer, landmarks) : [];
bindCommands([...editing, ...viewerCommands(viewer)]);
if (data.opensWithLandmarks) viewer.settings.toggle("landmarks");
// A cropped take keeps its times, so its first frame may come well after 0.
const [firstFrame] = takes[0].tracks.time;
if (firstFrame > 0) viewer.navigation.moveTo(firstFrame);
for (const { sound } of takes) {
  sound?.decoded.then(
    () => viewer.repaint(),
    () => byId("message").replaceChildren("This browser cannot decode the sound, so the page is silent."),
  );
}
