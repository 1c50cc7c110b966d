// The selected points, and their export.

import { button, counted, grouped, html, part } from "./dom.js";
import { changed, entryOf, identity, nameOf, state, tagOf } from "./state.js";

/** @typedef {{cloud: Cloud, index: number}} Member */

/** @param {{cloud?: Cloud, index: number}[]} points @param {boolean} adding */
export function select(points, adding) {
  if (!adding) {
    state.selected.clear();
  }
  for (const { cloud, index } of points) {
    if (cloud && !state.selected.has(identity(cloud, index))) {
      state.selected.set(identity(cloud, index), { cloud, index });
    }
  }
  changed();
}

/** @param {Target | undefined} target */
export function toggle(target) {
  if (target?.cloud) {
    state.selected.delete(identity(target.cloud, target.index)) ? changed() : select([target], true);
  }
}

/** In the order of the data. */
function members() {
  const order = (/** @type {Member} */ { cloud, index }) => cloud.numbers?.[index] ?? index;
  return [...state.selected.values()].sort((a, b) => a.cloud.noun.localeCompare(b.cloud.noun) || order(a) - order(b));
}

/** A spreadsheet would run text that starts as a formula does; an apostrophe keeps it text. @param {string} text */
const inert = (text) => (/^[\s"]*[=+\-@＝＋－＠]/.test(text) && !Number.isFinite(Number(text)) ? `'${text}` : text);

/** @param {string} text */
const csvCell = (text) => (/[",;]/.test(text) ? `"${inert(text).replaceAll('"', '""')}"` : inert(text));

/** The names, with whatever else tells what the points are. @param {Member[]} points */
function toCsv(points) {
  const clouds = [...new Set(points.map(({ cloud }) => cloud))];
  const fields = clouds.flatMap((cloud) => cloud.fields.filter((field) => field.label));
  const [mixed, numbered] = [clouds.some((cloud) => cloud.noun !== clouds[0].noun), clouds.some((cloud) => cloud.numbers)];
  const line = (/** @type {string} */ name, /** @type {string} */ kind, /** @type {string} */ number, /** @type {string[]} */ entries) =>
    `${[name, ...(mixed ? [kind] : []), ...(numbered ? [number] : []), ...entries].map(csvCell).join(",")}\r\n`;
  const rows = points.map(({ cloud, index }) => {
    const entries = fields.map((field) => (cloud.fields.includes(field) ? entryOf(field, index) : ""));
    return line(cloud.labels[index] || nameOf(cloud, index), cloud.noun, String(cloud.numbers?.[index] ?? ""), entries);
  });
  return [
    line(
      "name",
      "kind",
      "row",
      fields.map((field) => field.name || "group"),
    ),
    ...rows,
  ].join("");
}

function download() {
  // The byte order mark tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", toCsv(members())], { type: "text/csv" }));
  html("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {HTMLElement} status */
async function copyNames(status) {
  try {
    await navigator.clipboard.writeText(
      members()
        .map(({ cloud, index }) => inert(nameOf(cloud, index)))
        .join("\n"),
    );
    status.textContent = `Copied ${counted(state.selected.size, "name")}.`;
  } catch {
    status.textContent = "This browser does not let the page copy; download the names instead.";
  }
}

/** Such as "2 rows and 1 variable". @param {Member[]} points */
export function tallied(points) {
  /** @type {Map<string, Set<string>>} */
  const kinds = new Map();
  for (const { cloud, index } of points) {
    kinds.set(cloud.noun, (kinds.get(cloud.noun) ?? new Set()).add(identity(cloud, index)));
  }
  return [...kinds].map(([noun, names]) => counted(names.size, noun)).join(" and ");
}

export function setUpSelection() {
  const [bar, status, shown] = [part("#selection"), html("output"), 3];
  bar.append(
    status,
    button("Download CSV", download),
    button("Copy names", () => copyNames(status)),
    button("Clear", () => select([], false)),
  );
  state.listeners.push(() => {
    const points = members();
    const names = points.slice(0, shown).map(({ cloud, index }) => tagOf(cloud, index));
    const thinned = points.find(({ cloud }) => cloud.total > cloud.drawn)?.cloud;
    const caveat = thinned ? ` (only ${grouped(thinned.drawn)} of ${grouped(thinned.total)} are drawn)` : "";
    bar.hidden = points.length === 0;
    status.replaceChildren(html("strong", {}, `${tallied(points)} selected`), `: ${names.join(", ")}${points.length > shown ? ", …" : ""}${caveat}`);
  });
}
