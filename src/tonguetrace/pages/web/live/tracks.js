// All the frames since the page was opened. They are kept here, so that losing the server loses none.

import { data } from "../data.js";
import { download } from "../dom.js";

const ROWS_A_PART = 3000; // a Blob may go to disk, and an array of strings may not

export class SpokenTracks {
  #parts = [];
  #lines = [];

  get isEmpty() {
    return !this.#parts.length && !this.#lines.length;
  }

  /** Each row starts with its time, to which `before` is added. */
  add(rows, before) {
    for (const [time, ...values] of rows)
      this.#lines.push(`${(before + time).toFixed(2)},${values.join()}\n`);
    if (this.#lines.length >= ROWS_A_PART) this.#parts.push(new Blob(this.#lines.splice(0)));
  }

  save() {
    saveTable("live.csv", [`${data.columns.join()}\n`, ...this.#parts, ...this.#lines]);
  }
}

export function saveTable(name, parts) {
  download(name, new Blob(parts, { type: "text/csv" }));
}
