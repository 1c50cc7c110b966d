// A card's panels of named values.

import { html, isolated, part } from "./dom.js";
import { extent, rounded } from "./numbers.js";
import { state } from "./state.js";

/** @param {Panel} panel */
function drawPanel({ title, names, values }) {
  const [low, high] = extent([0, ...values]);
  const percent = (/** @type {number} */ length) => `${(100 * length) / (high - low || 1)}%`;
  const rows = names.map((name, i) => {
    const value = values[i] ?? 0;
    const bar = html("div", { class: value < 0 ? "bar negative" : "bar" });
    Object.assign(bar.style, { marginLeft: percent(Math.min(0, value) - low), width: percent(Math.abs(value)) });
    const cells = [html("th", { scope: "row", class: "words long" }, isolated(name)), html("td", {}, bar), html("td", {}, rounded(value, 2))];
    return html("tr", state.finds?.(name) ? { class: "found" } : {}, ...cells);
  });
  return html("div", {}, ...(title ? [html("h4", {}, title)] : []), html("table", {}, html("tbody", {}, ...rows)));
}

/** @param {HTMLElement} card @returns {Viewer} */
export const barViewer = (card) => ({
  draw: ({ panels = [] }) => part(".body", card).replaceChildren(html("div", { class: "panels" }, ...panels.map(drawPanel))),
});
