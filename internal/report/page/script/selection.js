// The selected points.

import { button, html, part } from "./dom.js";
import { copyNames, download } from "./export.js";
import { counted, grouped } from "./numbers.js";
import { changed, identity, state, tagOf } from "./state.js";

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
    button("Download CSV", () => download(members())),
    button("Copy names", async () => status.replaceChildren(await copyNames(members()))),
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
