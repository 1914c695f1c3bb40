import { bisect } from "../numbers.js";

const SLACK = 1e-5; // seconds by which a warp there and back may miss

/** Selects labels, and steps from one to the next along the current tier. */
export class LabelStepper {
  #navigation;

  constructor(takes, navigation) {
    this.#navigation = navigation;
    this.tiers = takes.flatMap((take) => take.tiers.map((tier) => ({ take, tier })));
    // The finest tier of the first take that has any is most likely its phones.
    const own = this.tiers.filter(({ take }) => take === this.tiers[0].take);
    [this.current] = own.toSorted((a, b) => b.tier.intervals.length - a.tier.intervals.length);
  }

  /** `entry` is one of `tiers`. */
  select(entry, { start, end }) {
    this.current = entry;
    this.#navigation.select(entry.take.pageTime(start), entry.take.pageTime(end));
  }

  /** Select the next label (`way` 1) or the one before (−1). */
  step(way) {
    if (!this.current) return;
    const { take, tier } = this.current;
    const { selection, time } = this.#navigation;
    const here = selection ? (selection.start + selection.end) / 2 : time;
    const middle = ({ start, end }) => (take.pageTime(start) + take.pageTime(end)) / 2;
    const after = bisect(tier.intervals.length, (i) => middle(tier.intervals[i]) > here + way * SLACK);
    const interval = tier.intervals[way > 0 ? after : after - 1];
    if (interval) this.select(this.current, interval);
  }

  /** Go to the tier below (`way` 1) or above (−1), and select its label at the cursor. */
  changeTier(way) {
    if (!this.current) return;
    this.current = this.tiers.at((this.tiers.indexOf(this.current) + way) % this.tiers.length);
    const interval = this.current.take.labelAt(this.current.tier, this.#navigation.time);
    if (interval) this.select(this.current, interval);
    else this.#navigation.clearSelection();
  }
}
