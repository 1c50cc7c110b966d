// Hands points over, as a file or on the clipboard.

import { html } from "./dom.js";
import { counted } from "./numbers.js";
import { detailsOf, nameOf } from "./state.js";

/** A spreadsheet would run text that starts as a formula does; an apostrophe keeps it text. @param {string} text */
const inert = (text) => (/^[\s"]*[=+\-@＝＋－＠]/.test(text) && !Number.isFinite(Number(text)) ? `'${text}` : text);

/** @param {string} text */
const csvCell = (text) => (/[",;]/.test(text) ? `"${inert(text).replaceAll('"', '""')}"` : inert(text));

/** The names, with whatever else tells what the points are. @param {Member[]} points */
function toCsv(points) {
  const clouds = [...new Set(points.map(({ cloud }) => cloud))];
  const fields = clouds.flatMap((cloud) => detailsOf(cloud).map((detail) => ({ ...detail, owner: cloud })));
  const [mixed, numbered] = [clouds.some((cloud) => cloud.noun !== clouds[0].noun), clouds.some((cloud) => cloud.numbers)];
  const line = (/** @type {string} */ name, /** @type {string} */ kind, /** @type {string} */ number, /** @type {string[]} */ entries) =>
    `${[name, ...(mixed ? [kind] : []), ...(numbered ? [number] : []), ...entries].map(csvCell).join(",")}\r\n`;
  const rows = points.map(({ cloud, index }) => {
    const entries = fields.map(({ owner, of }) => (owner === cloud ? of(index) : ""));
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

/** @param {Member[]} points */
export function download(points) {
  // The byte order mark tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", toCsv(points)], { type: "text/csv" }));
  html("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Returns what came of it. @param {Member[]} points */
export async function copyNames(points) {
  try {
    await navigator.clipboard.writeText(points.map(({ cloud, index }) => inert(nameOf(cloud, index))).join("\n"));
    return `Copied ${counted(points.length, "name")}.`;
  } catch {
    return "This browser does not let the page copy; download the names instead.";
  }
}
