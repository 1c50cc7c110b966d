// Draws what lies over the dots: lines, bars, limits, arrows, rings and names.

import { svg } from "./dom.js";
import { drawEllipses } from "./ellipses.js";
import { along, apart, holds } from "./geometry.js";
import { placeTags } from "./labels.js";
import { paint } from "./looks.js";
import { position } from "./scale.js";
import { isSelected, state, tagOf } from "./state.js";

/** @typedef {{plot: Plot, shapes: Element[], tags: Tag[], obstacles: Point[]}} Sketch */

/** @param {Plot} plot @param {number} x @param {number} y */
export const pointAt = (plot, x, y) => ({ x: position(plot.x, x), y: position(plot.y, y) });

/** @param {Point} from @param {Point} to */
const ends = (from, to) => ({ x1: from.x, y1: from.y, x2: to.x, y2: to.y });

/** @param {Plot} plot */
export function drawShapes(plot) {
  const { chart, area } = plot;
  /** @type {Sketch} */
  const sketch = { plot, shapes: [], tags: [], obstacles: [] };
  if (chart.circle) {
    const [centre, corner] = [pointAt(plot, 0, 0), pointAt(plot, 1, -1)];
    sketch.shapes.push(svg("ellipse", { class: "circle", cx: centre.x, cy: centre.y, rx: corner.x - centre.x, ry: corner.y - centre.y }));
  }
  for (const series of chart.series) {
    drawSeries(sketch, series);
  }
  for (const rule of chart.rules) {
    drawRule(sketch, rule);
  }
  for (const placed of [...plot.layers].reverse()) {
    if (state.ellipses && placed.cloud.numbers && chart.x.unit === "" && chart.y.unit === "") {
      sketch.shapes.unshift(...drawEllipses(placed));
    }
    drawMarks(sketch, placed);
  }
  const rank = (/** @type {Tag} */ tag) => Number(tag.kind.includes("found"));
  const [width, height] = [area.right - area.left, area.bottom - area.top];
  return [
    svg("svg", { x: area.left, y: area.top, width, height, viewBox: `${area.left} ${area.top} ${width} ${height}` }, ...sketch.shapes),
    ...placeTags(
      sketch.tags.sort((a, b) => rank(b) - rank(a)),
      area,
      sketch.obstacles,
    ),
  ];
}

/** @param {Sketch} sketch @param {Series} series */
function drawSeries({ plot, shapes, obstacles }, series) {
  const mostMarks = 40;
  const [color, points] = [paint(series.color), series.x.map((x, i) => pointAt(plot, x, series.y[i]))];
  if (series.bars) {
    const [half, base] = [Math.min(24, 0.38 * (position(plot.x, 1) - position(plot.x, 0))), position(plot.y, 0)];
    shapes.push(...points.map(({ x, y }) => svg("rect", { x: x - half, y: Math.min(y, base), width: 2 * half, height: Math.abs(y - base), fill: color })));
    obstacles.push(...points.flatMap((top) => along({ x: top.x, y: base }, top)));
    return;
  }
  const path = points.map(({ x, y }) => `${x} ${y}`).join(" ");
  shapes.push(svg("polyline", { points: path, fill: "none", stroke: color, "stroke-width": points.length > 200 ? 1.5 : 2, "stroke-linejoin": "round" }));
  obstacles.push(...points.slice(1).flatMap((point, i) => along(points[i], point)));
  if (points.length <= mostMarks) {
    shapes.push(...points.map(({ x, y }) => svg("circle", { cx: x, cy: y, r: 3, fill: color })));
  }
}

/** @param {Sketch} sketch @param {Rule} rule */
function drawRule({ plot, shapes, tags, obstacles }, { at, vertical, text }) {
  const [{ left, top, right, bottom }, { x, y }] = [plot.area, pointAt(plot, at, at)];
  const [from, to] = vertical
    ? [
        { x, y: bottom },
        { x, y: top },
      ]
    : [
        { x: left, y },
        { x: right, y },
      ];
  shapes.push(svg("line", { class: "rule", ...ends(from, to) }));
  obstacles.push(...along(from, to));
  const crossed = plot.chart.rules.some((rule) => rule.vertical && position(plot.x, rule.at) > (left + right) / 2);
  tags.push({
    ...(vertical ? { x, y: top + 14 } : { x: crossed && y < top + 60 ? left + 50 : right - 50, y }),
    text,
    kind: "limit",
    outward: vertical ? 0 : -Math.PI / 2,
  });
}

/** The points that get names unasked: those that the chart names, or all if a zoom leaves few. @param {Plot} plot @param {Placed} placed */
function namedIn(plot, placed) {
  const [few, { layer, visible }] = [30, placed];
  if (plot.zoomed && visible.length <= few && !layer.line && !layer.noDots) {
    return visible;
  }
  return [...(layer.tagged ?? []).filter((i) => visible.includes(i)), ...furthestIn(placed)];
}

/** The points that a layer names for being furthest from the origin. @param {Placed} placed */
export function furthestIn({ layer, cloud, xs, ys, visible }) {
  const [sx, sy] = layer.stretch ?? [1, 1];
  const length = (/** @type {number} */ i) => Math.hypot(xs[i] / sx, ys[i] / sy);
  const candidates = layer.named ? (layer.noDots ? [...xs.keys()] : visible).filter((i) => cloud.labels[i]) : [];
  return candidates.sort((a, b) => length(b) - length(a)).slice(0, layer.named);
}

/** @param {Sketch} sketch @param {Placed} placed */
function drawMarks({ plot, shapes, tags, obstacles }, placed) {
  const [mostFound, mostAvoided] = [30, 400];
  const { layer, cloud, points } = placed;
  const origin = pointAt(plot, 0, 0);
  const matches = (state.found.get(cloud) ?? []).filter((i) => layer.arrows || holds(plot.area, points[i], 1));
  const found = matches.length <= mostFound ? matches : [];
  const chosen = layer.arrows ? placed.visible.filter((i) => isSelected(cloud, i)).slice(0, mostFound) : [];
  if (!layer.noDots && placed.visible.length <= mostAvoided) {
    obstacles.push(...placed.visible.map((i) => points[i]));
  }
  for (const i of new Set([...found, ...namedIn(plot, placed), ...chosen])) {
    const [point, isFound] = [points[i], found.includes(i)];
    const kind = `${layer.dashed ? "dashed" : ""} ${isFound ? "found" : ""} ${chosen.includes(i) ? "chosen" : ""}`;
    if (layer.arrows) {
      shapes.push(drawArrow(origin, point, kind));
      obstacles.push(...along(origin, point));
    } else if (isFound || (cloud.radius < 3 && !plot.zoomed)) {
      shapes.push(svg("circle", { class: `ring ${kind}`, cx: point.x, cy: point.y, r: isFound ? 7 : 3.5 }));
    }
    const outward = layer.arrows ? Math.atan2(point.y - origin.y, point.x - origin.x) : -Math.PI / 2;
    tags.push({ ...point, text: tagOf(cloud, i), kind, outward, tip: layer.arrows });
  }
}

/** @param {Point} from @param {Point} to @param {string} kind */
function drawArrow(from, to, kind) {
  const length = apart(from, to);
  const head = Math.min(7, length);
  const transform = `translate(${from.x} ${from.y}) rotate(${(180 / Math.PI) * Math.atan2(to.y - from.y, to.x - from.x)})`;
  return svg(
    "g",
    { class: `arrow ${kind}`, transform },
    svg("line", { x2: length - head }),
    svg("path", { d: `M${length} 0l${-head} ${0.33 * head}v${-0.66 * head}z` }),
  );
}
