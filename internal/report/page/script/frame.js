// Lays a chart out at the width that it has, and draws its axes.

import { svg } from "./dom.js";
import { holds } from "./geometry.js";
import { textWidth } from "./labels.js";
import { equalized, narrowed, position, scaleFor, ticksOf } from "./scale.js";
import { isPicked, state, tagOf } from "./state.js";

const [tickGapX, tickGapY] = [56, 38];

/** @param {Chart} chart @param {number} room in pixels @param {Zoom} zoom @returns {Plot} */
export function layOut(chart, room, zoom) {
  const layers = chart.layers.map((layer) => {
    const cloud = state.data.clouds[layer.cloud];
    const [xs, ys] = [chart.x, chart.y].map(({ column }, i) => cloud.columns[column].values.map((value) => value * (layer.stretch?.[i] ?? 1)));
    return { layer, cloud, xs, ys };
  });
  const rules = (/** @type {boolean} */ vertical) => chart.rules.filter((rule) => rule.vertical === vertical).map((rule) => rule.at);
  const wholeX = scaleFor(chart.x, rules(true).concat(...layers.map((l) => l.xs), ...chart.series.map((s) => s.x)));
  const wholeY = scaleFor(chart.y, rules(false).concat(...layers.map((l) => l.ys), ...chart.series.map((s) => s.y)));
  const width = chart.height ? room : Math.min(room, 640);

  const within = (/** @type {number} */ left) => {
    const [top, right] = [6, width - 8];
    const area = {
      left,
      top,
      right,
      bottom: top + (chart.height ? Math.min(chart.height * (width > 800 && chart.height > 400 ? 1.2 : 1), right - left) : right - left),
    };
    const scales = [
      { ...wholeX, from: left, to: right },
      { ...wholeY, from: area.bottom, to: top },
    ];
    const [x, y] = chart.equal ? equalized(scales) : scales;
    return { area, x: narrowed(x, zoom.x), y: narrowed(y, zoom.y) };
  };
  const { area, x, y } = within(28 + Math.max(20, ...ticksOf(chart.y, within(50).y, tickGapY).map((tick) => textWidth(tick.text))));
  const placed = layers.map((l) => {
    const points = l.xs.map((value, i) => ({ x: position(x, value), y: position(y, l.ys[i]) }));
    return { ...l, points, visible: [...points.keys()].filter((i) => holds(area, points[i], 0.5) && isPicked(l.cloud, i)) };
  });
  return { chart, width, height: area.bottom + 42, area, x, y, layers: placed, zoomed: zoom.x[1] - zoom.x[0] < 0.999 };
}

/** @param {Plot} plot */
function xTicks({ chart, x, layers }) {
  const ticks = ticksOf(chart.x, x, chart.x.unit === "count" && x.high < 100 ? tickGapX / 2 : tickGapX);
  if (chart.x.unit !== "label") {
    const last = chart.x.unit === "count" ? x.high - 0.02 * (x.high - x.low) : Number.MAX_VALUE;
    return ticks.filter((tick) => tick.value <= last);
  }
  const { xs, cloud } = layers[0];
  const points = ticks.map((tick) => xs.findIndex((value) => value >= tick.value)).filter((i) => i >= 0 && xs[i] <= x.high);
  return points.map((i) => ({ value: xs[i], text: tagOf(cloud, i) }));
}

/** @param {Plot} plot */
export function drawAxes(plot) {
  const { chart, area } = plot;
  const grid = (/** @type {number} */ value) => (value === 0 ? "grid zero" : "grid");
  const parts = ticksOf(chart.y, plot.y, tickGapY).flatMap(({ value, text }) => {
    const y = position(plot.y, value);
    return [
      svg("line", { class: grid(value), x1: area.left, x2: area.right, y1: y, y2: y }),
      svg("text", { x: area.left - 6, y: Math.max(y, 8), "text-anchor": "end" }, text),
    ];
  });
  let free = 0;
  for (const { value, text } of xTicks(plot)) {
    const [x, half] = [position(plot.x, value), textWidth(text) / 2];
    const fits = x - half >= free && x + half <= plot.width;
    if (fits) {
      parts.push(svg("text", { x, y: area.bottom + 14, "text-anchor": "middle" }, text));
      free = x + half + 10;
    }
    if (chart.x.unit === "label" ? fits : chart.x.unit !== "count") {
      parts.push(svg("line", { class: grid(value), x1: x, x2: x, y1: area.top, y2: area.bottom }));
    }
  }
  const [width, height] = [area.right - area.left, area.bottom - area.top];
  return [
    ...parts,
    svg("rect", { class: "frame", x: area.left, y: area.top, width, height }),
    svg("text", { class: "title", x: area.left + width / 2, y: area.bottom + 32, "text-anchor": "middle" }, chart.x.title),
    svg("text", { class: "title", transform: `translate(9 ${area.top + height / 2}) rotate(-90)`, "text-anchor": "middle" }, chart.y.title),
  ];
}
