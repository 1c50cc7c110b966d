// Legends, in which a group can be picked out.

import { button, html, isolated, svg } from "./dom.js";
import { groupLook, markerLook, outline, paint, plainLook, shade } from "./looks.js";
import { extent, grouped } from "./numbers.js";
import { select } from "./selection.js";
import { changed, isPicked, state } from "./state.js";

/** @param {Look} look */
function swatch({ color, shape, hollow }) {
  const path = svg("path", { d: outline(shape, 4), fill: hollow ? "none" : color, stroke: hollow ? color : "none", "stroke-width": 1.4 });
  return svg("svg", { width: 14, height: 14, viewBox: "-7 -7 14 14", "aria-hidden": "true" }, path);
}

/** @param {string} name @param {Look} look @param {number} [count] */
const keyParts = (name, look, count) => [swatch(look), isolated(name), ...(count ? [" ", html("span", { class: "count" }, `(${grouped(count)})`)] : [])];

/** @param {string} name @param {Look} look @param {number} [count] */
const plainKey = (name, look, count) => html("span", { class: "key" }, ...keyParts(name, look, count));

/** @param {Field} field @param {Node[]} keys */
const legendOf = (field, keys) => html("div", { class: "legend" }, ...(field.name ? [html("strong", {}, field.name)] : []), ...keys);

/** @param {Plot} plot */
export function drawLegends({ chart, layers }) {
  const legends = layers.flatMap(({ cloud }) => {
    const [color, marker] = [cloud.fields[cloud.color], cloud.fields[cloud.marker]];
    return [
      color && (color.group ? groupLegend(cloud, color, "color", (place) => groupLook(cloud, place)) : scaleLegend(cloud, color)),
      marker && groupLegend(cloud, marker, "shape", (place) => markerLook("var(--muted)", place)),
    ].filter(Boolean);
  });
  const keys = [
    ...layers.filter(({ cloud }) => cloud.key).map(({ cloud }) => plainKey(cloud.key, plainLook(cloud))),
    ...chart.series.filter(({ name }) => name).map(({ name, color }) => plainKey(name, { color: paint(color), shape: 0, hollow: false })),
  ];
  return keys.length ? [...legends, html("div", { class: "legend" }, ...keys)] : legends;
}

/** @param {Cloud} cloud @param {Field} field */
function scaleLegend(cloud, field) {
  const [[low, high], ramp] = [extent(field.values ?? []), html("span", { class: "ramp" })];
  ramp.style.background = `linear-gradient(to right, ${Array.from({ length: 15 }, (_, i) => shade(i / 14))})`;
  const short = (/** @type {number} */ value) => String(Number.isInteger(value) ? value : Number(value.toPrecision(field.digits)));
  const scale = low <= high ? [html("span", { class: "key" }, short(low), ramp, " ", `${short(high)}${field.knee ? " (logarithmic)" : ""}`)] : [];
  return legendOf(field, field.missing ? [...scale, plainKey("missing", groupLook(cloud, -1), field.missing)] : scale);
}

/** @param {Cloud} cloud @param {Field} field @param {"color" | "shape"} role @param {(place: number) => Look} look */
function groupLegend(cloud, field, role, look) {
  const picked = state.picked.get(field) ?? new Set();
  const key = (/** @type {string} */ name, /** @type {number} */ count, /** @type {number} */ place, /** @type {number[]} */ groups) => {
    const on = picked.has(groups[0]);
    const press = () => {
      for (const group of groups) {
        on ? picked.delete(group) : picked.add(group);
      }
      state.picked.set(field, picked);
      changed();
    };
    return button(keyParts(name, look(place), count), press, { class: "key", "aria-pressed": String(on) });
  };
  const keys = field.groups.flatMap((group, i) => (group[role] >= 0 && group.count ? [key(group.name, group.count, group[role], [i])] : []));
  const rest = field.groups.reduce((left, group) => (group[role] >= 0 ? left - group.count : left), cloud.total);
  if (rest > 0) {
    const name = rest === field.missing ? "missing" : field.missing ? "other or missing" : "other";
    keys.push(key(name, rest, -1, [-1, ...field.groups.flatMap((group, i) => (group[role] < 0 ? [i] : []))]));
  }
  if (picked.size) {
    const members = () => cloud.labels.flatMap((_, index) => (isPicked(cloud, index) ? [{ cloud, index }] : []));
    keys.push(button("Select these", () => select(members(), false), { class: "action" }));
  }
  return legendOf(field, keys);
}
