// Scores for each phone, and for each weak one the learner's tongue over the target's.

import { element } from "./dom.js";
import { drawSide } from "./head/side.js";

export function showFeedback(container, scene, { score, words, weak, caution }) {
  const sentence = element("p");
  for (const { text, phones } of words) {
    const word = sentence.appendChild(element("span", "", "word"));
    for (const phone of phones) {
      word
        .appendChild(element("span", phone.ipa, phone.weak ? "phone weak" : "phone"))
        .append(element("small", Math.round(100 * phone.score)));
    }
    word.append(element("div", text));
  }
  const verdict = weak.length
    ? `${weak.length} ${weak.length > 1 ? "sounds" : "sound"} to work on`
    : "No weak sounds";
  const cards = element("div", "", "cards");
  container.replaceChildren(
    element("h2", `${verdict} (score ${Math.round(100 * score)} of 100)`),
    sentence,
    cards,
    element("p", caution, "quiet"),
  );
  const canvases = weak.map(({ remark }) => {
    const [card, canvas, key] = [
      cards.appendChild(element("div", "", "card")),
      element("canvas"),
      element("p", "", "quiet"),
    ];
    key.append(
      element("span", "■ the target   ", "first"),
      element("span", "━ your tongue and lips", "second"),
    );
    card.append(element("p", remark), canvas, key);
    return canvas;
  });
  weak.forEach(({ said, target }, index) => {
    drawSide(canvases[index], scene, target, { second: said });
  });
}
