export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** The first index under `count` at which `isPast` holds, or `count`. It must hold from there on. */
export function bisect(count, isPast) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Round values from `low` to `high`, at least `spacing` apart: steps of 1, 2 or 5 × a power of ten. */
export function ticks(low, high, spacing) {
  const decade = 10 ** Math.floor(Math.log10(spacing));
  const step = [1, 2, 5, 10].map((factor) => factor * decade).find((size) => size >= spacing);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(10)));
}

/** A number for reading: with a true minus sign, which a zero never has. */
export function written(value, decimals) {
  const digits = decimals === undefined ? String(Math.abs(value)) : Math.abs(value).toFixed(decimals);
  return value < 0 && Number(digits) ? `−${digits}` : digits;
}
