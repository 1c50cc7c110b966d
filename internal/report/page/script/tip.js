// What can be pointed at in a chart, and the tip that describes it.

import { html, part } from "./dom.js";
import { apart, holds } from "./geometry.js";
import { clamp } from "./numbers.js";
import { written } from "./scale.js";
import { furthestIn, pointAt } from "./shapes.js";
import { detailsOf, nameOf, state } from "./state.js";

/** @param {Plot} plot @returns {Target[]} */
export function targetsOf(plot) {
  const { x, y, series } = plot.chart;
  const onLines = series.flatMap((s) =>
    s.x.map((value, index) => {
      const describe = () => [s.name, `${x.title}: ${value}`, `${y.title}: ${written(y, s.y[index], 4)}`].filter(Boolean);
      return { ...pointAt(plot, value, s.y[index]), index, describe };
    }),
  );
  const inClouds = plot.layers.flatMap((placed) => {
    const { layer, cloud, points, visible } = placed;
    const drawn = layer.noDots ? furthestIn(placed).concat(state.found.get(cloud) ?? []) : visible;
    return drawn.map((index) => ({ ...points[index], cloud, index, describe: () => describePoint(plot.chart, cloud, index) }));
  });
  return [...onLines, ...inClouds].filter((target) => holds(plot.area, target, 1));
}

/** @param {Chart} chart @param {Cloud} cloud @param {number} index */
function describePoint(chart, cloud, index) {
  const entries = detailsOf(cloud, (field, at) => field.label || at === cloud.color || at === cloud.marker)
    .filter(({ of }) => !["", cloud.labels[index]].includes(of(index)))
    .map(({ name, of }) => (name ? `${name}: ${of(index)}` : of(index)));
  const columns = [chart.x, chart.y].filter((axis) => axis.unit !== "count" && axis.unit !== "label").map((axis) => cloud.columns[axis.column]);
  return [
    nameOf(cloud, index, undefined, true),
    ...entries,
    columns.map(({ name, values }) => `${name}: ${index < cloud.drawn ? "" : "about "}${values[index]}`).join(", "),
  ];
}

/** The closest target within reach. @param {Target[]} targets @param {Point} point @param {number} reach */
export function nearest(targets, point, reach) {
  let best;
  let least = reach;
  for (const target of targets) {
    const distance = apart(target, point);
    if (distance <= least) {
      [best, least] = [target, distance];
    }
  }
  return best;
}

/** @param {HTMLElement} stage @param {Target} target */
export function showTip(stage, target) {
  hideTip();
  const [tip, frame, pointer] = [part("#tip"), stage.getBoundingClientRect(), html("div", { class: "pointer" })];
  Object.assign(stage.appendChild(pointer).style, { left: `${target.x}px`, top: `${target.y}px` });
  tip.append(...target.describe().map((line, i) => html(i === 0 ? "strong" : "span", {}, line)));
  const [x, y] = [frame.left + target.x, frame.top + target.y];
  const above = y - tip.offsetHeight - 12;
  tip.style.translate = `${clamp(x - tip.offsetWidth / 2, 4, document.documentElement.clientWidth - tip.offsetWidth - 4)}px ${above > 0 ? above : y + 12}px`;
}

export function hideTip() {
  part("#tip").replaceChildren();
  document.querySelector(".pointer")?.remove();
}
