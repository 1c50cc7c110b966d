// Paints the points of a chart's clouds, which are too many to be elements.

import { html } from "./dom.js";
import { holds } from "./geometry.js";
import { isDark, looksOf, outline, plainLook, shapeCount } from "./looks.js";
import { isPicked, isSelected, state } from "./state.js";

/** @param {Plot} plot */
export function paintDots(plot) {
  const density = Math.max(state.printing ? 3 : 2, devicePixelRatio);
  const canvas = html("canvas", { width: Math.round(density * plot.width), height: Math.round(density * plot.height) });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { left, top, right, bottom } = plot.area;
  context.scale(density, density);
  context.rect(left, top - 3, right - left, bottom - top + 6);
  context.clip();
  for (const placed of plot.layers.filter(({ layer }) => !layer.noDots)) {
    context.save();
    if (placed.layer.line) {
      joinDots(context, placed);
    }
    paintLayer(context, plot, placed, density);
    context.restore();
  }
  return canvas;
}

/** @param {CanvasRenderingContext2D} context @param {Placed} placed */
function joinDots(context, { cloud, points }) {
  context.beginPath();
  for (const { x, y } of points.slice(0, cloud.drawn)) {
    context.lineTo(x, y);
  }
  [context.strokeStyle, context.globalAlpha, context.lineJoin] = [plainLook(cloud).color, 0.6, "round"];
  context.stroke();
}

/**
 * What is found or selected lies on top, and the rest fades.
 * @param {CanvasRenderingContext2D} context @param {Plot} plot @param {Placed} placed @param {number} density
 */
function paintLayer(context, plot, { layer, cloud, points, visible }, density) {
  const radius = plot.zoomed ? Math.max(cloud.radius, Math.min(4, 11 / (visible.length + 1) ** 0.22)) : cloud.radius * (plot.width < 420 ? 0.85 : 1);
  const paths = Array.from({ length: shapeCount }, (_, shape) => new Path2D(outline(shape, radius)));
  const [looks, found] = [looksOf(cloud), new Set(state.found.get(cloud))];
  /** @type {number[][]} */
  const [unpicked, plain, marked] = [[], [], []];
  points.forEach((point, i) => {
    if (holds(plot.area, point, radius)) {
      (found.has(i) || isSelected(cloud, i) ? marked : isPicked(cloud, i) ? plain : unpicked).push(i);
    }
  });
  const paintAll = (/** @type {number[]} */ indices, /** @type {number} */ opacity) => {
    context.globalAlpha = opacity;
    for (const i of indices) {
      const { color, shape, hollow } = looks(i);
      // Along a line, the points of any group but the first are alarms, and must not be missed.
      const size = density * (layer.line && (cloud.fields[cloud.color]?.group?.[i] ?? 0) > 0 ? 1.5 : 1);
      context.setTransform(size, 0, 0, size, density * points[i].x, density * points[i].y);
      context.fillStyle = context.strokeStyle = color;
      context.lineWidth = Math.min(1.4, radius / 2.5);
      hollow ? context.stroke(paths[shape]) : context.fill(paths[shape]);
      if (indices === marked && (radius >= 3 || marked.length < 200) && isSelected(cloud, i)) {
        context.strokeStyle = isDark() ? "#fff" : "#000";
        context.stroke(paths[shape]);
      }
    }
  };
  paintAll(unpicked, points.length > 2000 ? 0.03 : 0.1);
  paintAll(plain, cloud.opacity * (marked.length ? 0.45 : 1));
  paintAll(marked, 1);
}
