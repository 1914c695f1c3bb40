// How each sound has gone so far. It is kept by this browser and goes nowhere else.

import { byId, element } from "../dom.js";
import { say } from "./server.js";
import { saveTable } from "./tracks.js";

const KEY = "tonguetrace progress";
const LATELY = 10; // times that a sound was said
const MOST_ATTEMPTS = 3000; // a browser keeps about 5 MB for a page

/** An attempt has its `time` and `language`, and `sounds`: for each, 1 or 0 for every time it was right or not. */
function stored() {
  try {
    return JSON.parse(localStorage.getItem(KEY)) ?? [];
  } catch {
    return [];
  }
}

export function addToProgress({ language, sounds }) {
  const results = {};
  for (const { ipa, isRight } of sounds) results[ipa] = `${results[ipa] ?? ""}${Number(isRight)}`;
  const attempt = { time: new Date().toISOString(), language: language ?? "", sounds: results };
  try {
    localStorage.setItem(KEY, JSON.stringify([...stored().slice(1 - MOST_ATTEMPTS), attempt]));
  } catch {
    say("This browser cannot keep your progress. Its storage is full, or turned off.");
  }
  show();
}

export function setUpProgress() {
  byId("export").onclick = () => {
    const rows = stored().flatMap(({ time, language, sounds }) =>
      Object.entries(sounds).map(
        ([ipa, said]) => `${time},${language},${ipa},${said.length},${rightIn(said)}\n`,
      ),
    );
    // Without the byte-order mark, a spreadsheet garbles the IPA.
    saveTable("progress.csv", ["\ufefftime,language,sound,said,right\n", ...rows]);
  };
  byId("erase").onclick = () => {
    if (!confirm("Erase all your progress from this browser?")) return;
    localStorage.removeItem(KEY);
    show();
  };
  show();
}

const rightIn = (results) => results.replaceAll("0", "").length;
const tally = (results) => `${rightIn(results)} of ${results.length}`;

function show() {
  const bySound = new Map();
  for (const { language, sounds } of stored()) {
    for (const [ipa, results] of Object.entries(sounds)) {
      const key = `/${ipa}/ ${language}`;
      bySound.set(key, (bySound.get(key) ?? "") + results);
    }
  }
  const share = ([, results]) => rightIn(results.slice(-LATELY)) / Math.min(results.length, LATELY);
  const rows = [...bySound]
    .sort((first, second) => share(first) - share(second))
    .map(([key, results]) => {
      const cells = [
        ...key.split(" "),
        tally(results.slice(-LATELY)),
        tally(results.slice(0, LATELY)),
        results.length,
      ];
      const row = element("tr");
      row.append(...cells.map((cell) => element("td", cell)));
      return row;
    });
  byId("progress")
    .querySelector("tbody")
    .replaceChildren(...rows);
  byId("export").disabled = byId("erase").disabled = !rows.length;
}
