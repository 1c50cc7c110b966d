// A card's table, which sorts.

import { button, html, isolated, part, refill } from "./dom.js";
import { isDark } from "./looks.js";
import { extent, grouped } from "./numbers.js";
import { state } from "./state.js";

const collator = new Intl.Collator("en", { numeric: true });

/** 0 for an empty cell. @param {string} text */
const numberIn = (text) => Number(text.replace(/%$|,(?=\d{3})/g, ""));

export class TableViewer {
  /** @type {Table | undefined} */
  table;
  /** The column that the rows are sorted by, or -1. */
  by = -1;
  descending = true;
  whole = false;
  /** @type {boolean[]} */
  numeric = [];

  /** @param {HTMLElement} card */
  constructor(card) {
    this.body = part(".body", card);
    this.title = part("h3", card).textContent ?? "";
  }

  /** @param {Partial<View>} view */
  draw({ table = this.table }) {
    if (!table) {
      return;
    }
    if (table !== this.table) {
      [this.table, this.by, this.descending] = [table, table.ranked ? 1 : -1, true];
      this.numeric = table.header.map((_, c) => table.rows.every((row) => !row[c] || Number.isFinite(numberIn(row[c]))));
    }
    const [paperRows, paperColumns, mostFound] = [30, 10, 100];
    const { rows, header, atFirst } = table;
    const limit = this.whole || rows.length <= (state.printing ? paperRows : 1.25 * atFirst) ? rows.length : atFirst;
    const order = this.order(table);
    const found = new Set(state.finds ? order.filter((r) => this.isFound(rows[r])).slice(0, mostFound) : []);
    const shown = order.filter((r, rank) => rank < limit || found.has(r));
    // On paper, which cannot scroll, a wide table goes on below, with the columns that name its lines.
    const [all, names] = [[...header.keys()], Math.max(1, this.numeric.indexOf(true))];
    const [columns, each] = [all.slice(names), state.printing ? Math.max(1, paperColumns - names) : header.length];
    const tables = Array.from({ length: Math.ceil(columns.length / each) || 1 }, (_, i) =>
      this.element(table, shown, [...all.slice(0, names), ...columns.slice(i * each, (i + 1) * each)], found),
    );
    const parts = [
      html("div", { class: shown.length > paperRows ? "scroll long" : "scroll", tabindex: 0, role: "group", "aria-label": this.title }, ...tables),
    ];
    if (this.whole || limit < rows.length) {
      const more = button(this.whole ? "Show fewer" : "Show all", () => this.change(this.by, this.descending, !this.whole));
      parts.push(html("div", { class: "more" }, `${grouped(shown.length)} of ${grouped(rows.length)} lines`, more));
    }
    refill(this.body, parts);
  }

  /** @param {string[]} row */
  isFound(row) {
    return row.some((text, c) => (!this.numeric[c] || (c === 0 && this.table?.header[0] !== "component")) && state.finds?.(text));
  }

  /** @param {number} by @param {boolean} descending @param {boolean} whole */
  change(by, descending, whole) {
    [this.by, this.descending, this.whole] = [by, descending, whole];
    this.draw({});
  }

  /** Empty cells come last either way. @param {Table} table */
  order({ rows }) {
    const [texts, sign] = [rows.map((row) => row[this.by] ?? ""), this.descending ? -1 : 1];
    const compare = this.numeric[this.by] ? (/** @type {string} */ a, /** @type {string} */ b) => numberIn(a) - numberIn(b) : collator.compare;
    return [...rows.keys()].sort((a, b) => Number(!texts[a]) - Number(!texts[b]) || sign * compare(texts[a], texts[b]) || 0);
  }

  /** @param {Table} table @param {number[]} shown @param {number[]} columns @param {Set<number>} found */
  element({ header, rows, over, shaded }, shown, columns, found) {
    const marked = new Set(over.map(String));
    const largest = shaded ? extent(rows.flatMap((row) => row.slice(1).map((text) => Math.abs(numberIn(text)) || 0)))[1] : 0;
    const cell = (/** @type {number} */ r, /** @type {number} */ c) => {
      const text = rows[r][c] ?? "";
      const kind = `${this.numeric[c] ? "" : /\S{24}/.test(text) ? "words long" : "words"} ${marked.has(`${r},${c}`) ? "over" : ""}`;
      const element = html(c === 0 ? "th" : "td", c === 0 ? { class: kind, scope: "row" } : { class: kind }, this.numeric[c] ? text : isolated(text));
      if (largest && c > 0 && numberIn(text)) {
        const share = ((isDark() ? 45 : 50) * Math.abs(numberIn(text))) / largest;
        element.style.background = `color-mix(in srgb, var(${numberIn(text) < 0 ? "--orange" : "--blue"}) ${share}%, var(--card))`;
      }
      return element;
    };
    const heading = (/** @type {number} */ c) => {
      const sort = button(header[c] || "name", () => this.change(c, c === this.by ? !this.descending : this.numeric[c], this.whole));
      const element = html("th", { scope: "col", class: this.numeric[c] ? "" : "words" }, sort);
      element.ariaSort = c === this.by ? (this.descending ? "descending" : "ascending") : null;
      return element;
    };
    const lines = shown.map((r) => html("tr", found.has(r) ? { class: "found" } : {}, ...columns.map((c) => cell(r, c))));
    return html("table", {}, html("thead", {}, html("tr", {}, ...columns.map(heading))), html("tbody", {}, ...lines));
  }
}
