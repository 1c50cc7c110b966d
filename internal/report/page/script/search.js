// Finds rows and variables by name, in every card.

import { button, html } from "./dom.js";
import { select, tallied } from "./selection.js";
import { changed, entryOf, identity, state } from "./state.js";

/** Case and accents do not count. @param {string} text */
const folded = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .trim();

/** What a point answers to. @param {Cloud} cloud @param {number} index */
const textsOf = (cloud, index) => [cloud.labels[index], ...cloud.fields.filter((field) => field.label && field.group).map((field) => entryOf(field, index))];

/** Every name on the page, with its folded form. */
function allNames() {
  const views = state.data.cards.flat();
  const names = new Set([
    ...state.data.clouds.flatMap((cloud) => cloud.labels.flatMap((_, index) => textsOf(cloud, index))),
    ...views.flatMap((view) => view.panels?.flatMap((panel) => panel.names) ?? []),
    ...views.flatMap((view) => view.table?.rows.flat().filter((text) => !Number.isFinite(Number(text))) ?? []),
  ]);
  return [...names].map((name) => [name, folded(name)]);
}

/** The names that are the term, or else those that contain it. @param {string[][]} names @param {string} query */
function matching(names, query) {
  const term = folded(query);
  const exact = names.filter(([, plain]) => plain === term);
  return (exact.length ? exact : names.filter(([, plain]) => plain.includes(term))).map(([name]) => name);
}

/** A query is a list unless a name contains it all. Spaces part only whole names. @param {string[][]} names @param {string} query */
function termsOf(names, query) {
  const split = (/** @type {RegExp} */ between) => query.split(between).flatMap((term) => term.trim() || []);
  if (folded(query) && matching(names, query).length) {
    return [query];
  }
  const [words, list] = [split(/\s/), split(/[,;\t，、،]/)];
  return words.every((word) => names.some(([, plain]) => plain === folded(word))) ? words : list;
}

/** @param {string[]} terms */
function notFound(terms) {
  const most = 5;
  return terms.length ? `; not found: ${terms.slice(0, most).join(", ")}${terms.length > most ? ` and ${terms.length - most} more` : ""}` : "";
}

const foundPoints = () => [...state.found].flatMap(([cloud, indices]) => indices.map((index) => ({ cloud, index })));

/** @param {string[][]} names @param {string} query */
function find(names, query) {
  // A row is also found by its number, as "row 17", which is then no part of a name.
  const terms = termsOf(names, query);
  const numbered = new Set(terms.map(folded).filter((term) => /^row \d+$/.test(term)));
  const hits = terms.map((term) => (numbered.has(folded(term)) ? [folded(term)] : matching(names, term)));
  const matches = new Set(hits.flat());
  const finds = (/** @type {string} */ text) => matches.has(text) || (numbered.size > 0 && numbered.has(folded(text)));
  const inCloud = (/** @type {Cloud} */ cloud) => [...cloud.labels.keys()].filter((i) => textsOf(cloud, i).some(finds) || numbered.has(identity(cloud, i)));
  state.finds = folded(query) ? finds : null;
  state.found = new Map(state.finds ? state.data.clouds.map((cloud) => [cloud, inCloud(cloud)]) : []);
  changed();
  const thinned = state.data.clouds.some((cloud) => cloud.total > cloud.labels.length);
  const points = tallied(foundPoints());
  if (points || document.querySelector("tr.found") || matches.size > numbered.size) {
    const shown = new Set([...foundPoints().map(({ cloud, index }) => identity(cloud, index)), ...(numbered.size ? names.map(([, plain]) => plain) : [])]);
    const absent = terms.filter((term, i) => (numbered.has(folded(term)) ? !shown.has(folded(term)) : hits[i].length === 0));
    return `Marked ${points || "in the tables"}${thinned && (foundPoints().length > 2 || absent.length) ? ", of those drawn" : ""}${notFound(absent)}`;
  }
  return state.finds ? `Not found${thinned ? " among those that are drawn" : ""}` : "";
}

/** Scrolls to the next card that has a mark. @param {(card: Element) => boolean} marked @param {number} turn */
function showMarked(marked, turn) {
  const cards = [...document.querySelectorAll("figure")].filter(marked);
  cards[turn % cards.length]?.scrollIntoView({ block: "center" });
}

/** @param {(card: Element) => boolean} marked whether a card shows something that was found */
export function searchBox(marked) {
  const input = html("input", { type: "search", placeholder: "Find a row or a variable", "aria-label": "Find a row or a variable", autocomplete: "off" });
  const [status, next] = [html("output"), button("Show", () => showMarked(marked, turn++))];
  const take = button("Select", () => select(foundPoints(), false));
  /** @type {string[][] | undefined} */
  let names;
  let turn = 0;
  next.hidden = take.hidden = true;
  input.oninput = () => {
    names ??= allNames();
    status.textContent = find(names, input.value);
    [turn, next.hidden, take.hidden] = [0, !status.textContent.startsWith("Marked"), foundPoints().length === 0];
  };
  // The box would run the lines of a spreadsheet's column together.
  input.onpaste = (event) => {
    const cells = (event.clipboardData?.getData("text") ?? "").trim().split(/[\t\r\n]+/);
    if (cells.length > 1) {
      event.preventDefault();
      input.setRangeText(cells.join(", "), input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
      input.dispatchEvent(new Event("input"));
    }
  };
  input.onkeydown = (event) => {
    if (event.key === "Enter") {
      showMarked(marked, turn++);
    }
  };
  return html("search", {}, input, status, next, take);
}
