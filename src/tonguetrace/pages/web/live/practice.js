// Choosing what to say, recording it, and showing the feedback beside the last.

import { data } from "../data.js";
import { byId, element } from "../dom.js";
import { Feedback, silence } from "../feedback/feedback.js";
import { Attempt } from "./attempt.js";
import { addToProgress } from "./progress.js";
import { form, onToggle, post } from "./server.js";

const TYPING_PAUSE = 400; // milliseconds
const [CHECK_SECONDS, SCORE_SECONDS] = [30, 60]; // that the server may take
const SHORTEST_ATTEMPT = 0.3; // seconds

export class Practice {
  #attempt = null;
  #latest = null; // the feedback that is shown, with its exercise
  #scoring = 0;

  constructor(microphone, chart) {
    Object.assign(this, { microphone, chart });
    for (const [code, name] of Object.entries(data.languages))
      byId("language").append(new Option(name, code));
    this.#listExercises();
    byId("language").onchange = () => {
      this.#listExercises();
      this.#choose();
    };
    byId("drill").onchange = () => this.#choose();
    let timer = 0;
    byId("text").oninput = () => {
      byId("drill").selectedIndex = 0;
      clearTimeout(timer);
      timer = setTimeout(() => this.#check(), TYPING_PAUSE);
    };
    byId("hear-teacher").onclick = () => this.#hearTeacher();
    onToggle(byId("record"), () => (this.#attempt ? void this.#finish() : this.#begin()));
    microphone.on("samples", (samples) => this.#hear(samples));
    microphone.on("frames", (frames) => frames.isCurrent && this.#attempt?.addFrames(frames));
    microphone.on("stop", () => this.#attempt && this.#finish());
  }

  get #exercise() {
    const { teacher = "" } = byId("drill").selectedOptions[0].dataset;
    return { text: byId("text").value.trim(), language: byId("language").value, teacher };
  }

  #listExercises() {
    const language = byId("language").value;
    const group = (label, options) => {
      const own = Object.assign(element("optgroup"), { label });
      own.append(...options);
      return own;
    };
    const lesson = (language === data.language ? data.lesson : []).map((text, index) => {
      const option = new Option(text);
      option.dataset.teacher = index;
      return option;
    });
    const drills = Object.entries(data.drills[language] ?? {}).map(([contrast, pairs]) =>
      group(
        contrast,
        pairs.map((pair) => new Option(pair.replace(" ", ", "))),
      ),
    );
    const lessons = lesson.length ? [group("Your teacher's lesson", lesson)] : [];
    byId("drill").replaceChildren(new Option("Choose an exercise", ""), ...lessons, ...drills);
  }

  #choose() {
    byId("text").value = byId("drill").value;
    this.#check();
  }

  /** Show how the text will be read. Gives the server's reading, or null if the text will not do. */
  async #check() {
    const exercise = this.#exercise;
    byId("hear-teacher").hidden = !exercise.teacher;
    const answer = exercise.text ? await post("/target", form(exercise), CHECK_SECONDS) : {};
    if (JSON.stringify(exercise) !== JSON.stringify(this.#exercise)) return null;
    showReading(answer.error ?? answer.reading ?? "", Boolean(answer.error));
    if (answer.vowels) this.chart.vowels = answer.vowels;
    return answer.reading ? answer : null;
  }

  async #hearTeacher() {
    const answer = await post("/teacher", form(this.#exercise), SCORE_SECONDS);
    if (answer.error) return showReading(answer.error, true);
    silence();
    byId("teacher").src = answer.sound;
    byId("teacher").play();
  }

  async #begin() {
    const exercise = this.#exercise;
    if (!exercise.text) return showReading("Choose an exercise, or type what you will say.", true);
    const target = await this.#check();
    if (target) await this.microphone.start();
    if (!target || !this.microphone.isOn) return;
    silence();
    const { seconds, sampleRate } = this.microphone;
    this.#attempt = new Attempt(exercise, target.phoneCount, seconds, sampleRate);
    byId("refusal").hidden = true;
    showRecording(true);
  }

  #hear(samples) {
    if (!this.#attempt) return;
    this.#attempt.addSamples(samples);
    const peak = Math.max(...samples.map(Math.abs), 1e-3);
    byId("level").value = Math.max(20 * Math.log10(peak), byId("level").value - 0.3);
    if (this.#attempt.isOver) this.#finish();
  }

  async #finish() {
    const [attempt, request] = [this.#attempt, ++this.#scoring];
    this.#attempt = null;
    showRecording(false);
    if (attempt.seconds < SHORTEST_ATTEMPT)
      return refuse("That was too short. Press Record once, and speak.");
    const [{ exercise, sampleRate: rate }, ended] = [attempt, performance.now()];
    byId("feedback").setAttribute("aria-busy", true);
    const body = form({ ...exercise, rate, samples: new Blob(attempt.pieces) });
    const answer = await post("/assess", body, SCORE_SECONDS + attempt.seconds);
    if (request !== this.#scoring) return;
    byId("feedback").removeAttribute("aria-busy");
    if (answer.error) return refuse(answer.error, attempt.sound);
    this.#show(answer, exercise);
    performance.measure("feedback", { start: ended }); // for the benchmark
  }

  #show({ markup, feedback, notices }, exercise) {
    const before = this.#latest?.text === exercise.text ? this.#latest.view : null;
    byId("before")
      .querySelector("div")
      .replaceChildren(before?.container ?? "");
    const container = element("div");
    container.innerHTML = markup; // from our own server, which has escaped all the user's text
    byId("feedback").replaceChildren(container);
    const view = new Feedback(container, data.feedbackScene, feedback);
    this.#latest = { view, text: exercise.text };
    byId("before").hidden = byId("change").hidden = !before;
    if (before) {
      byId("change").firstChild.textContent = changeBetween(before.feedback, feedback);
      byId("hear-now").onclick = () => view.playAttempt();
      byId("hear-before").onclick = () => {
        byId("before").open = true;
        before.playAttempt();
      };
    }
    if (notices.length) showReading(notices.join(" "), true);
    addToProgress(feedback);
  }
}

function showReading(text, isFault) {
  byId("reading").textContent = text;
  byId("reading").classList.toggle("fault", isFault);
}

function showRecording(isOn) {
  byId("recording").hidden = !isOn;
  byId("record").textContent = isOn ? "Done" : "Record";
  for (const id of ["language", "drill", "text", "hear-teacher"]) byId(id).disabled = isOn;
}

function refuse(reason, sound) {
  const [line, audio] = byId("refusal").children;
  const isOlderShown = byId("feedback").hasChildNodes();
  line.textContent = reason + (isOlderShown ? " The feedback below is for an earlier attempt." : "");
  URL.revokeObjectURL(audio.src);
  audio.hidden = !sound;
  if (sound) audio.src = URL.createObjectURL(sound);
  byId("refusal").hidden = false;
}

function changeBetween(before, now) {
  const name = ({ ipa, word }) => `/${ipa}/ in “${word}”`;
  const faults = ({ sounds }) => new Set(sounds.filter(({ isRight }) => !isRight).map(name));
  const [earlier, later, said] = [faults(before), faults(now), new Set(now.sounds.map(name))];
  const listed = (lead, names) => (names.length ? ` ${lead}: ${names.slice(0, 3).join(", ")}.` : "");
  const mended = [...earlier].filter((sound) => said.has(sound) && !later.has(sound));
  const fresh = [...later].filter((sound) => !earlier.has(sound));
  const [from, to] = [before, now].map(({ score }) => Math.round(100 * score));
  return `The score was ${from}, and is now ${to}.${listed("Better", mended)}${listed("New", fresh)}`;
}
