// A card's chart, with what is in view.

import { button, html, part, refill, svg } from "./dom.js";
import { paintDots } from "./dots.js";
import { drawAxes, layOut } from "./frame.js";
import { holds } from "./geometry.js";
import { listenToKeys } from "./keys.js";
import { drawLegends } from "./legend.js";
import { clamp } from "./numbers.js";
import { listenToPointers } from "./pointers.js";
import { drawShapes } from "./shapes.js";
import { isSelected, state } from "./state.js";
import { hideTip, targetsOf } from "./tip.js";

export class ChartViewer {
  /** @type {Zoom} */
  zoom = { x: [0, 1], y: [0, 1] };
  /** @type {Target[] | undefined} */
  cachedTargets;
  /** A drag moves the view; otherwise it selects. */
  moves = false;
  waiting = false;

  /** @param {HTMLElement} card @param {Chart} chart */
  constructor(card, chart) {
    this.body = part(".body", card);
    this.stage = html("div", { class: "stage", tabindex: 0, role: "application", "aria-roledescription": "chart" });
    this.legends = html("div");
    this.body.replaceChildren(this.stage, this.legends);
    this.plot = layOut(chart, 400, this.zoom);
    this.selects = chart.layers.length > 0;
    this.zooms = this.selects || chart.wide;
    this.mover = button("Move", () => this.setMoves(!this.moves), { title: "Drag to move the view, instead of selecting" });
    if (this.zooms) {
      part(".head", card).append(this.zoomButtons(chart.title));
    }
    this.setMoves(false);
    listenToPointers(this);
    listenToKeys(this);
  }

  /** @param {string} title */
  zoomButtons(title) {
    const named = (/** @type {string} */ name) => ({ "aria-label": name, title: name });
    const buttons = [
      button("+", () => this.zoomBy(1.6), named("Zoom in")),
      button("−", () => this.zoomBy(1 / 1.6), named("Zoom out")),
      button("Fit", () => this.zoomBy(0), { title: "Show all" }),
    ];
    return html("div", { class: "zoom", role: "group", "aria-label": `View of ${title}` }, ...buttons, ...(this.selects ? [this.mover] : []));
  }

  /** @param {boolean} moves */
  setMoves(moves) {
    this.moves = moves;
    this.mover.ariaPressed = String(moves);
    this.stage.classList.toggle("moves", moves);
    this.stage.classList.toggle("selects", this.selects && !moves);
  }

  get targets() {
    this.cachedTargets ??= targetsOf(this.plot);
    return this.cachedTargets;
  }

  /** @param {Partial<View>} view */
  draw({ chart = this.plot.chart }) {
    if (chart !== this.plot.chart) {
      this.zoom = { x: [0, 1], y: [0, 1] };
      this.setMoves(false);
    }
    // Paper is laid out only after this, and the drawing is then scaled to it.
    const room = state.printing ? (chart.wide ? 760 : 380) : Math.max(200, this.body.clientWidth);
    this.plot = layOut(chart, room, this.zoom);
    this.cachedTargets = undefined;
    const { width, height } = this.plot;
    const keys = this.zooms ? " Plus and minus zoom." : "";
    this.stage.ariaLabel = `${chart.title}: ${chart.y.title} against ${chart.x.title}. The arrow keys go from point to point.${keys}`;
    this.stage.style.width = `${width}px`;
    const shapes = svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, ...drawAxes(this.plot), ...drawShapes(this.plot));
    this.stage.replaceChildren(...(this.selects ? [paintDots(this.plot)] : []), shapes);
    refill(this.legends, drawLegends(this.plot));
  }

  /** The middle of the points in view that are found or selected, if any are. @returns {Point | undefined} */
  middleOfMarks() {
    const marks = this.plot.layers.flatMap(({ cloud, points }) => {
      const found = new Set(state.found.get(cloud));
      return points.filter((point, i) => (found.has(i) || isSelected(cloud, i)) && holds(this.plot.area, point));
    });
    const mean = (/** @type {"x" | "y"} */ axis) => marks.reduce((sum, point) => sum + point[axis], 0) / marks.length;
    return marks.length ? { x: mean("x"), y: mean("y") } : undefined;
  }

  /** @param {number} factor 0 shows all @param {Point} [centre] the point that stays */
  zoomBy(factor, centre = this.middleOfMarks()) {
    const [deepest, { left, top, right, bottom }, { x, wide }] = [1e-4, this.plot.area, this.plot.chart];
    const narrow = (/** @type {number[]} */ [from, to], /** @type {number} */ share) => {
      const span = clamp((to - from) / factor, deepest, 1);
      const start = clamp(from + share * (to - from - span), 0, 1 - span);
      return [start, start + span];
    };
    const wasWhole = this.zoom.x[1] - this.zoom.x[0] > 0.999;
    this.zoom.x = narrow(this.zoom.x, centre ? (centre.x - left) / (right - left) : 0.5);
    if (!wide && x.unit !== "count") {
      this.zoom.y = narrow(this.zoom.y, centre ? (bottom - centre.y) / (bottom - top) : 0.5);
    }
    const isWhole = this.zoom.x[1] - this.zoom.x[0] > 0.999;
    if (wasWhole || isWhole) {
      this.setMoves(!isWhole);
    }
    this.drawSoon();
  }

  /** @param {number} dx @param {number} dy in pixels */
  panBy(dx, dy) {
    const { left, top, right, bottom } = this.plot.area;
    const shift = (/** @type {number[]} */ [from, to], /** @type {number} */ share) => {
      const by = clamp(share * (to - from), -from, 1 - to);
      return [from + by, to + by];
    };
    this.zoom = { x: shift(this.zoom.x, -dx / (right - left)), y: shift(this.zoom.y, dy / (bottom - top)) };
    this.drawSoon();
  }

  drawSoon() {
    hideTip();
    if (!this.waiting) {
      this.waiting = true;
      requestAnimationFrame(() => {
        this.waiting = false;
        this.draw({});
      });
    }
  }
}
