// The controls that change every card.

import { html, part } from "./dom.js";
import { shapeCount } from "./looks.js";
import { searchBox } from "./search.js";
import { changed, rowCloud, state } from "./state.js";

const help = [
  ["Name", "Point at a dot, or tab to a chart and use the arrow keys."],
  ["Find", "Type a name, part of one, several with commas, or “row 17”; or paste a column of names. Enter goes to the next card that has it."],
  ["Select", "Click a dot or drag a box; Shift adds a box. In a chart, Enter selects a point and A all in view."],
  ["Zoom", "Use the buttons, Ctrl with the wheel, two fingers, or the keys +, − and 0. The buttons close in on what is found or selected."],
  ["Move", "Drag while Move is on, or use Shift with the arrow keys."],
  ["Pick a group", "Click it in the legend, and again to let it go."],
  ["Ellipses", "Each would hold 95% of a normally distributed group."],
  ["Sort", "Click the heading of a column."],
];

/** @param {string} name @param {Cloud} cloud @param {"color" | "marker"} role @param {(field: Field) => boolean} suits */
function fieldMenu(name, cloud, role, suits) {
  const options = cloud.fields.flatMap((field, at) => (suits(field) || at === cloud[role] ? [html("option", { value: at }, field.name)] : []));
  const menu = html("select", { id: role, autocomplete: "off" }, html("option", { value: -1 }, "nothing"), ...options);
  menu.value = String(cloud[role]);
  menu.onchange = () => {
    cloud[role] = Number(menu.value);
    state.picked.clear();
    changed();
  };
  return options.length ? [html("label", {}, `${name} `, menu)] : [];
}

/** @param {Cloud} cloud */
function ellipseSwitch(cloud) {
  const box = html("input", { type: "checkbox", id: "ellipses", autocomplete: "off" });
  box.onchange = () => {
    state.ellipses = box.checked;
    changed();
  };
  state.listeners.push(() => {
    box.disabled = !cloud.fields[cloud.color]?.group;
  });
  return html("label", {}, box, "Ellipses");
}

/** @param {Cloud} rows */
function rowTools(rows) {
  // Labels that tell nearly every row apart are no groups.
  const groups = (/** @type {Field} */ field) => field.groups.length > 1 && field.groups.length <= Math.max(shapeCount, rows.labels.length / 2);
  rows.fields.push(...rows.columns.map(({ name, values }) => ({ name, values, groups: [], group: null, digits: 17, knee: 0, missing: 0, label: false })));
  return [
    ...fieldMenu("Colour by", rows, "color", (field) => !field.group || groups(field)),
    ...fieldMenu("Shape by", rows, "marker", groups),
    ...(rows.fields.some((field) => field.group) ? [ellipseSwitch(rows)] : []),
  ];
}

/** @param {(card: Element) => boolean} marked */
export function setUpTools(marked) {
  const rows = rowCloud();
  const list = html("dl", {}, ...help.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]));
  part("#tools").replaceChildren(searchBox(marked), ...(rows ? rowTools(rows) : []), html("details", {}, html("summary", {}, "Help"), list));
}
