// Axes: their ranges and their ticks.

import { extent, rounded } from "./numbers.js";

/** Covers values with a margin. @param {Axis} axis @param {number[]} values @returns {Scale} */
export function scaleFor(axis, values) {
  const log = axis.unit === "log";
  const all = values.concat(axis.include);
  let [low, high] = extent(log ? all.filter((value) => value > 0).map(Math.log10) : all);
  const fromZero = axis.unit === "amount" || axis.unit === "share";
  const size = Math.max(Math.abs(low), Math.abs(high));
  if (low > high || size < 1e-305) {
    [low, high] = [fromZero ? 0 : -1, 1];
  } else if (!fromZero && high - low < 1e-12 * size) {
    [low, high] = [low - size / 2, high + size / 2];
  }
  const margin = 0.04 * (high - low);
  [low, high] = fromZero ? [1.06 * Math.min(0, low), 1.06 * Math.max(0, high)] : [low - margin, high + margin];
  return { low, high, log, from: 0, to: 1 };
}

/** @param {Scale} scale @param {number} value */
export function position({ low, high, from, to, log }, value) {
  const along = log ? (value > 0 ? Math.log10(value) : low) : value;
  return from + ((along - low) / (high - low)) * (to - from);
}

/** @param {Scale} scale @param {number[]} shares of its range @returns {Scale} */
export const narrowed = (scale, [from, to]) => ({
  ...scale,
  low: scale.low + from * (scale.high - scale.low),
  high: scale.low + to * (scale.high - scale.low),
});

/** Widens the scale on which a unit is longer. @param {Scale[]} scales */
export function equalized(scales) {
  const unit = Math.max(...scales.map((s) => (s.high - s.low) / Math.abs(s.to - s.from)));
  return scales.map((s) => {
    const [middle, half] = [(s.low + s.high) / 2, (unit * Math.abs(s.to - s.from)) / 2];
    return { ...s, low: middle - half, high: middle + half };
  });
}

/** @param {Axis} axis @param {number} value @param {number} digits */
export const written = (axis, value, digits) => (axis.unit === "share" ? `${rounded(100 * value, digits)}%` : rounded(value, digits));

/** Round values, at least about a gap apart. @param {Axis} axis @param {Scale} scale @param {number} gap in pixels */
export function ticksOf(axis, scale, gap) {
  const counts = axis.unit === "count" || axis.unit === "label";
  const least = axis.include.includes(0) ? 0 : 1; // of counts
  const most = Math.max(3, Math.abs(scale.to - scale.from) / gap);
  const rough = (scale.high - scale.low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(counts || scale.log ? 1 : 0, power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10));
  const first = Math.ceil(scale.low / step);
  const ticks = [];
  for (let i = 0; i <= most + 1 && (first + i) * step <= scale.high; i++) {
    const along = (first + i) * step;
    const value = scale.log ? 10 ** along : counts && along === 0 && step > 2 ? least : along;
    if (!counts || value >= least) {
      ticks.push({ value, text: written(axis, value, 14) });
    }
  }
  return ticks;
}
