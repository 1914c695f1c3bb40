import { bisect } from "../numbers.js";
import { Frames } from "./frames.js";
import { Table } from "./packed.js";
import { Sound } from "./sound.js";

/**
 * One of the page's takes. Its own clock is its file's. The page's clock is the first take's, and
 * a second take's `warp` pairs times on the two. Without one, the clocks are the same.
 */
export class Take {
  warp = null;

  /** `colour` names its colour in `style.css`, and `letter` tells it from another take. */
  static async load(data, { colour, letter }) {
    const { name, kind, origin, remarks, duration, tiers, video, usedDrivers } = data;
    return Object.assign(new Take(), {
      ...{ name, kind, origin, remarks, duration, tiers, video, usedDrivers, colour, letter },
      tracks: await Frames.load(data.tracks),
      poses: await Table.unpack(data.poses),
      unknownPose: (await Table.unpack(data.unknownPose)).row(0),
      sensors: data.sensors && (await Table.unpack(data.sensors)),
      formants: data.sound && (await Frames.load(data.sound.formants)),
      sound: data.sound && new Sound(data.sound),
    });
  }

  ownTime(pageTime) {
    return this.warp ? interpolate(pageTime, this.warp.first, this.warp.second) : pageTime;
  }

  pageTime(ownTime) {
    return this.warp ? interpolate(ownTime, this.warp.second, this.warp.first) : ownTime;
  }

  /** A name for something of this take's, with its letter if the page has two. */
  named(name) {
    return this.letter ? `${this.letter} ${name}` : name;
  }

  poseAt(pageTime) {
    const position = this.tracks.position(this.ownTime(pageTime));
    return position === null ? this.unknownPose : this.poses.between(position);
  }

  sensorsAt(pageTime) {
    const position = this.tracks.position(this.ownTime(pageTime));
    return position === null || !this.sensors ? [] : this.sensors.between(position);
  }

  /** The interval of a tier at a time, or the point within half a frame of it. */
  labelAt({ intervals }, pageTime) {
    const [time, reach] = [this.ownTime(pageTime), this.tracks.step / 2];
    const isPoint = ({ start, end }) => start === end;
    const hasPassed = (interval) => interval.end + (isPoint(interval) ? reach : 0) <= time;
    const found = intervals[bisect(intervals.length, (index) => !hasPassed(intervals[index]))];
    return found && found.start - (isPoint(found) ? reach : 0) <= time ? found : undefined;
  }

  /** What its first two tiers say at a time: as a rule, the word and the phone. */
  labelsAt(pageTime) {
    const labels = this.tiers.slice(0, 2).map((tier) => this.labelAt(tier, pageTime)?.label);
    return labels.filter(Boolean).join(" · ");
  }
}

/** Straight lines through (xs, ys), going on at the clock's own pace past both ends. */
function interpolate(x, xs, ys) {
  const after = bisect(xs.length, (index) => xs[index] > x);
  const before = Math.max(0, after - 1);
  const isInside = after > 0 && after < xs.length;
  const slope = isInside ? (ys[after] - ys[before]) / (xs[after] - xs[before]) : 1;
  return ys[before] + slope * (x - xs[before]);
}
