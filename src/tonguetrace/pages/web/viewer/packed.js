// Undoes `pages/packing.py`.

export function bytesOf(base64) {
  return Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

/** Frames × columns of numbers. A missing one is NaN. */
export class Table {
  #wholes;
  #scale;
  #missing;

  static async unpack(packed) {
    const stream = new Response(bytesOf(packed.bytes)).body.pipeThrough(new DecompressionStream("deflate"));
    return new Table(packed, new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  constructor({ frames, columns, scale, missing }, planes) {
    Object.assign(this, { frames, columns });
    [this.#scale, this.#missing] = [scale, missing];
    const count = frames * columns;
    this.#wholes = new Int32Array(count);
    for (let i = 0, whole = 0; i < count; i++) {
      const low = planes[i] | (planes[count + i] << 8);
      const zigzag = low | (planes[2 * count + i] << 16) | (planes[3 * count + i] << 24);
      whole = (whole + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
      this.#wholes[i] = whole;
    }
  }

  get(frame, column) {
    const whole = this.#wholes[column * this.frames + frame];
    return whole === this.#missing ? Number.NaN : whole / this.#scale;
  }

  row(frame) {
    return Array.from({ length: this.columns }, (_, column) => this.get(frame, column));
  }

  /** The row at a fractional frame. */
  between(position) {
    const frame = Math.floor(position);
    const share = position - frame;
    const row = this.row(frame);
    return share ? row.map((value, column) => value + share * (this.get(frame + 1, column) - value)) : row;
  }
}
