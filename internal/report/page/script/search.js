// Finds rows and variables by name, in every card.

import { button, html } from "./dom.js";
import { folded, isPasted, Names } from "./names.js";
import { counted, grouped } from "./numbers.js";
import { invite, inviteToLine, unpackRests } from "./rest.js";
import { select, tallied } from "./selection.js";
import { changed, entryOf, identity, rowCloud, state } from "./state.js";

/** @typedef {{names: Names, rests: Rest[]}} Catalogue */

/** A search that matches more of the points that are not drawn adds none of them. */
const mostGuests = 5000;

/** Whether a cloud has the rows along a line, and not on a map. @param {Cloud} cloud */
const isLine = (cloud) => cloud.numbers !== null && cloud.even === 0;

/** What a point answers to. @param {Cloud} cloud @param {number} index */
const textsOf = (cloud, index) => [
  ...[cloud, ...cloud.aliases].map(({ labels }) => labels[index]),
  ...cloud.fields.filter((field) => field.label && field.group).map((field) => entryOf(field, index)),
];

/** All that can be found. @returns {Promise<Catalogue>} */
async function makeCatalogue() {
  const [views, rests] = [state.data.cards.flat(), await unpackRests()];
  const names = new Names([
    ...state.data.clouds.flatMap((cloud) => cloud.labels.flatMap((_, index) => textsOf(cloud, index))),
    ...views.flatMap((view) => view.panels?.flatMap((panel) => panel.names) ?? []),
    ...views.flatMap((view) => view.table?.rows.flat().filter((text) => !Number.isFinite(Number(text))) ?? []),
    ...rests.flatMap((rest) => [rest.labels, ...rest.aliases].flat()),
  ]);
  return { names, rests };
}

const foundPoints = () => [...state.found].flatMap(([cloud, indices]) => indices.map((index) => ({ cloud, index })));

/**
 * Marks what has one of some names or row numbers, and returns how many points match but stay undrawn.
 * @param {Rest[]} rests @param {Set<string>} names @param {Set<number>} numbers
 */
function mark(rests, names, numbers) {
  /** @type {Map<string, number>} */
  const undrawn = new Map();
  for (const rest of rests) {
    const lists = [rest.labels, ...rest.aliases];
    const matches = [...rest.labels.keys()].filter((i) => lists.some((labels) => names.has(labels[i])) || numbers.has(rest.numbers?.[i] ?? -1));
    invite(rest.cloud, matches.length > mostGuests ? [] : matches.map(rest.guest));
    undrawn.set(rest.cloud.noun, matches.length > mostGuests ? matches.length : 0);
  }
  const inCloud = (/** @type {Cloud} */ cloud) =>
    [...cloud.labels.keys()].filter((i) => textsOf(cloud, i).some((text) => names.has(text)) || numbers.has(cloud.numbers?.[i] ?? -1));
  const [rows, lines] = [rowCloud(), state.data.clouds.filter(isLine)];
  const foundRows = rows ? inCloud(rows) : [];
  for (const line of lines) {
    inviteToLine(line, rows ?? line, foundRows.length > mostGuests ? [] : foundRows);
  }
  for (const i of foundRows) {
    numbers.add(rows?.numbers?.[i] ?? 0); // a line may name them otherwise
  }
  state.found = new Map(state.data.clouds.map((cloud) => [cloud, inCloud(cloud)]));
  return [...undrawn.values()].reduce((sum, count) => sum + count, 0);
}

/** How many points of a cloud can be found. @param {Cloud} cloud @param {Rest[]} rests */
const held = (cloud, rests) => cloud.drawn + (rests.find((rest) => rest.cloud === cloud)?.labels.length ?? 0);

/** Says which points no search can reach, and how to get them. @param {Rest[]} rests */
function outOfReach(rests) {
  const sentences = new Map();
  for (const cloud of state.data.clouds.filter((one) => !isLine(one))) {
    const advice = cloud.numbers ? state.data.elsewhere.rows : state.data.elsewhere.variables;
    if (held(cloud, rests) < cloud.total) {
      sentences.set(cloud.noun, `. The page holds only ${grouped(held(cloud, rests))} of the ${counted(cloud.total, cloud.noun)}; ${advice}`);
    } else if (cloud.drawn < cloud.total) {
      const lacking = cloud.aliases.find((_, at) => rests.some((rest) => rest.cloud === cloud && rest.aliases[at].length === 0));
      sentences.set(cloud.noun, lacking ? `. The page holds ${lacking.name} only for the ${counted(cloud.drawn, cloud.noun)} that it draws; ${advice}` : "");
    }
  }
  if (state.data.leading && state.data.clouds.every(({ numbers }) => numbers)) {
    sentences.set("", `. The page names only the leading variables; ${state.data.elsewhere.variables}`);
  }
  return [...sentences.values()].join("");
}

/** @param {string[]} terms */
function notFound(terms) {
  const most = 5;
  return `; not found: ${terms.slice(0, most).join(", ")}${terms.length > most ? ` and ${terms.length - most} more` : ""}`;
}

/** Marks what a query finds, and says what that is. @param {Catalogue} catalogue @param {string} query */
function find({ names, rests }, query) {
  // A row is also found by its number, as "row 17", which is then no part of a name.
  const terms = names.termsOf(query);
  const numbers = terms.map((term) => Number(/^row (\d+)$/.exec(folded(term))?.[1] ?? 0));
  const hits = terms.map((term, i) => (numbers[i] === 0 || names.has(term) ? names.matching(term, !isPasted(query)) : []));
  const matches = new Set(hits.flat());
  const undrawn = mark(rests, matches, new Set(numbers));
  const points = foundPoints();
  // Tables have no aliases.
  const byAlias = points.filter(({ cloud, index }) => !cloud.vague && cloud.aliases.some(({ labels }) => matches.has(labels[index])));
  const inTables = new Set(byAlias.flatMap(({ cloud, index }) => cloud.labels[index] || []));
  state.finds = terms.length ? (text) => matches.has(text) || inTables.has(text) : null;
  changed();
  if (points.length === 0 && matches.size === 0) {
    return terms.length ? `Not found${outOfReach(rests)}` : "";
  }
  const shown = new Set(points.map(({ cloud, index }) => identity(cloud, index)));
  const absent = terms.filter((term, i) => hits[i].length === 0 && !shown.has(folded(term)));
  // The rest is searched by name, and not by group.
  const byGroup = state.data.clouds.some(
    ({ total, drawn, fields }) => total > drawn && fields.some(({ label, groups }) => label && groups.some(({ name }) => matches.has(name))),
  );
  const thinned = undrawn > 0 || byGroup || (shown.size > terms.length && points.some(({ cloud }) => cloud.total > held(cloud, rests) && !isLine(cloud)));
  const more = undrawn > 0 ? `; ${grouped(undrawn)} more match` : "";
  return `Marked ${tallied(points) || "in the tables"}${thinned ? ", of those drawn" : ""}${more}${absent.length ? notFound(absent) + outOfReach(rests) : ""}`;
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
  /** @type {Promise<Catalogue> | undefined} */
  let catalogue;
  let [turn, searched] = [0, Promise.resolve()];
  next.hidden = take.hidden = true;
  const search = async () => {
    const query = input.value;
    status.ariaBusy = "true";
    catalogue ??= makeCatalogue();
    const ready = await catalogue;
    if (query === input.value) {
      status.textContent = find(ready, query);
      status.ariaBusy = null;
      [turn, next.hidden, take.hidden] = [0, !status.textContent.startsWith("Marked"), foundPoints().length === 0];
    }
  };
  input.oninput = () => {
    searched = search();
  };
  // The box would run the lines of a spreadsheet's column together.
  input.onpaste = (event) => {
    const cells = (event.clipboardData?.getData("text") ?? "").trim().split(/[\t\r\n]+/);
    if (cells.length > 1) {
      event.preventDefault();
      input.setRangeText(cells.join(",\t"), input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
      input.dispatchEvent(new Event("input"));
    }
  };
  input.onkeydown = (event) => {
    if (event.key === "Enter") {
      searched.then(() => showMarked(marked, turn++));
    }
  };
  return html("search", {}, input, status, next, take);
}
