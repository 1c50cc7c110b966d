// Ellipses around the coloured groups.

import { svg } from "./dom.js";
import { groupLook } from "./looks.js";
import { isPicked } from "./state.js";

/**
 * Each would hold 95% of a normal group. With ν degrees of freedom its squared radius,
 * in standard deviations, is twice the quantile of F(2, ν), which is ν(0.05^(-2/ν) - 1).
 * @param {Placed} placed
 */
export function drawEllipses({ cloud, points }) {
  const fewest = 4;
  const field = cloud.fields[cloud.color];
  const fair = points.slice(0, cloud.even || points.length);
  return (field?.groups ?? []).flatMap(({ color }, group) => {
    const members = color < 0 ? [] : fair.filter((_, i) => field.group?.[i] === group && isPicked(cloud, i));
    const freedom = members.length - 1;
    if (members.length < fewest) {
      return [];
    }
    const sum = (/** @type {(point: Point) => number} */ term) => members.reduce((total, point) => total + term(point), 0);
    const [x, y] = [sum((p) => p.x) / members.length, sum((p) => p.y) / members.length];
    const [xx, xy, yy] = [sum((p) => (p.x - x) ** 2), sum((p) => (p.x - x) * (p.y - y)), sum((p) => (p.y - y) ** 2)];
    const [middle, spread] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)];
    const [rx, ry] = [middle + spread, middle - spread].map((squares) => Math.sqrt(Math.max(0, squares) * (0.05 ** (-2 / freedom) - 1)));
    const transform = `translate(${x} ${y}) rotate(${(90 / Math.PI) * Math.atan2(2 * xy, xx - yy)})`;
    const paint = groupLook(cloud, color).color;
    return [svg("ellipse", { class: "ellipse", rx, ry, transform, fill: paint, stroke: paint })];
  });
}
