// Replaces the still figures of the page with ones that can be explored.

import { barViewer } from "./bars.js";
import { ChartViewer } from "./chart.js";
import { html, part } from "./dom.js";
import { darkScheme } from "./looks.js";
import { setUpSelection } from "./selection.js";
import { changed, state } from "./state.js";
import { TableViewer } from "./table.js";
import { hideTip } from "./tip.js";
import { setUpTools } from "./tools.js";

/** Paper has no menus, so it gets all the views of a table or of bars, unless they are more than this. */
const mostPrinted = 4;

/** @param {View} view */
const fullTitle = ({ title, name }) => (title.includes(name) ? title : `${title}, ${name}`);

/** @param {View} view */
function forPaper(view) {
  const card = html("div", { class: "further" }, html("h3", {}, fullTitle(view)), html("div", { class: "body" }));
  (view.table ? new TableViewer(card) : barViewer(card)).draw(view);
  return card;
}

/** @param {HTMLElement} card @param {View[]} views */
function setUpCard(card, views) {
  const [{ chart, table }, menu, heading] = [views[0], card.querySelector("select"), part("h3", card)];
  const body = part(".body", card);
  /** @type {Viewer} */
  const viewer = chart ? new ChartViewer(card, chart) : table ? new TableViewer(card) : barViewer(card);
  const view = () => views[menu?.selectedIndex ?? 0];
  let width = 0;
  const draw = () => {
    heading.textContent = state.printing && menu && !chart ? fullTitle(view()) : view().title;
    viewer.draw(view());
    if (state.printing && !chart && views.length <= mostPrinted) {
      body.append(...views.filter((other) => other !== view()).map(forPaper));
    }
    width = body.clientWidth;
  };
  if (chart) {
    new ResizeObserver(() => body.clientWidth !== width && !state.printing && requestAnimationFrame(draw)).observe(body);
  }
  if (menu) {
    part("label", card).hidden = false;
    menu.onchange = () => {
      // The cards that offer the same choice make it together.
      for (const other of document.querySelectorAll("figure select")) {
        if (other instanceof HTMLSelectElement && [...other.options].some((option) => option.text === menu.value)) {
          other.value = menu.value;
        }
      }
      changed();
    };
  }
  state.listeners.push(draw);
  return () => Boolean(card.querySelector(".found") || view().chart?.layers.some((layer) => state.found.get(state.data.clouds[layer.cloud])?.length));
}

/** @param {boolean} printing */
function setPrinting(printing) {
  state.printing = printing;
  changed();
}

export function main() {
  /** @type {Map<Element, () => boolean>} */
  const hasMarks = new Map([...document.querySelectorAll("figure")].map((card, i) => [card, setUpCard(card, state.data.cards[i])]));
  setUpTools((card) => hasMarks.get(card)?.() ?? false);
  setUpSelection();
  state.listeners.push(hideTip);
  changed();
  darkScheme.onchange = changed;
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  addEventListener("scroll", hideTip);
  addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
}
