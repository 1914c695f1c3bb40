// A file that is opened or dropped, shown in the viewer.

import { data } from "../data.js";
import { byId } from "../dom.js";
import { post, say } from "./server.js";
import { saveTable } from "./tracks.js";

export class OpenedFile {
  #shown = null;
  #latest = null;

  /** `onOpening` and `onChange` are called before the work, and when a file is shown or closed. */
  constructor({ onOpening, onChange }) {
    Object.assign(this, { onOpening, onChange });
    byId("open").onclick = () => byId("file").click();
    byId("file").onchange = ({ target }) => {
      this.#open(target.files[0]);
      target.value = ""; // or choosing the same file again would be no change
    };
    byId("save-file").onclick = () => this.save();
    byId("close-file").onclick = () => this.close();
    this.#takeDrops(document);
    // A drop on the viewer goes to its own document, which would open the file in a new tab.
    byId("viewer").onload = () => this.#takeDrops(byId("viewer").contentDocument);
  }

  get isShown() {
    return Boolean(this.#shown);
  }

  save() {
    saveTable(this.#shown.name.replace(/(\.\w+)?$/, ".csv"), [this.#shown.csv]);
  }

  close() {
    this.#latest = null;
    this.#show(null);
  }

  #takeDrops(target) {
    target.ondragover = (event) => event.preventDefault();
    target.ondrop = (event) => {
      const { files, items } = event.dataTransfer;
      if (!files.length) return;
      event.preventDefault();
      const entry = items[0].webkitGetAsEntry();
      if (entry?.isDirectory) say(`${entry.name} is a folder. Drop one recording.`);
      else this.#open(files[0], files.length > 1 ? ["Only the first of the files was opened."] : []);
    };
  }

  async #open(file, remarks = []) {
    if (!file) return;
    if (file.size > data.maxUpload)
      return say(`${file.name} is over the limit of ${data.maxUpload / 2 ** 20} MB.`);
    this.onOpening();
    say(`Working on ${file.name}…`);
    const request = Symbol(file.name);
    this.#latest = request;
    const answer = await file.arrayBuffer().then(
      (bytes) => post(`/file?${new URLSearchParams({ name: file.name })}`, bytes),
      () => ({ error: `${file.name} cannot be read. Is it a folder, or was it moved?` }),
    );
    if (request !== this.#latest) return;
    say(answer.error ?? [...remarks, ...answer.notices].join(" "));
    if (!answer.error) this.#show({ ...answer, name: file.name });
  }

  #show(file) {
    if (!file && !this.#shown) return;
    this.#shown = file;
    [byId("opened").hidden, byId("stage").hidden] = [!file, Boolean(file)];
    byId("viewer").srcdoc = file?.page ?? "";
    this.onChange();
  }
}
