// Places names so that none touches another or the edge, and each covers as little as it can.

import { svg } from "./dom.js";
import { along, apart, holds, overlap } from "./geometry.js";
import { clamp } from "./numbers.js";

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string} text */
export function textWidth(text, bold = false) {
  const font = `${bold ? "bold " : ""}11px Helvetica, Arial, "Liberation Sans", sans-serif`;
  if (ruler.font !== font) {
    ruler.font = font;
  }
  return ruler.measureText(text).width;
}

/**
 * The first tags get the best places, and one for which there is no room is left out.
 * @param {Tag[]} tags
 * @param {Box} area
 * @param {Point[]} obstacles
 */
export function placeTags(tags, area, obstacles) {
  const near = 6;
  /** @type {Box[]} */
  const taken = [];
  return tags.flatMap((tag) => {
    const box = tag.text && holds(area, tag, 1) && bestPlace(tag, area, taken, obstacles, near);
    if (!box) {
      return [];
    }
    taken.push(box);
    const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    const text = svg("text", { class: `tag ${tag.kind}`, x, y, "text-anchor": "middle" }, tag.text);
    const end = { x: clamp(tag.x, box.left, box.right), y: clamp(tag.y, box.top, box.bottom) };
    if (apart(tag, end) <= near + 3) {
      return [text];
    }
    obstacles.push(...along(tag, end));
    return [svg("line", { class: "leader", x1: tag.x, y1: tag.y, x2: end.x, y2: end.y }), text];
  });
}

/** @param {Tag} tag @param {Box} area @param {Box[]} taken @param {Point[]} obstacles @param {number} near */
function bestPlace(tag, area, taken, obstacles, near) {
  const directions = 16;
  const [halfWidth, halfHeight] = [textWidth(tag.text, tag.kind.includes("found")) / 2 + 2, 7.5];
  const close = obstacles.filter(({ x, y }) => Math.abs(x - tag.x) < 60 + 2 * halfWidth && Math.abs(y - tag.y) < 80);
  let best;
  let least = Number.MAX_VALUE;
  for (const distance of [near, 15, 25, 37, 50]) {
    for (let i = 1 - directions / 2; i <= directions / 2; i++) {
      const turn = (2 * Math.PI * i) / directions;
      const [cos, sin] = [Math.cos(tag.outward + turn), Math.sin(tag.outward + turn)];
      // The side or corner of the label that faces the tag lies at the distance.
      const [x, y] = [tag.x + distance * cos + halfWidth * clamp(2 * cos, -1, 1), tag.y + distance * sin + halfHeight * clamp(2 * sin, -1, 1)];
      const box = { left: x - halfWidth, top: y - halfHeight, right: x + halfWidth, bottom: y + halfHeight };
      // A name far back along its arrow seems to belong to one that points another way.
      let cost = distance + 5 * Math.abs(turn) + (tag.tip ? 10 * distance * Math.max(0, -Math.cos(turn)) : 0);
      const inside = holds(area, { x: box.left, y: box.top }) && holds(area, { x: box.right, y: box.bottom });
      if (cost >= least || !inside || taken.some((other) => overlap(box, other))) {
        continue;
      }
      cost += 20 * close.filter((point) => holds(box, point, 2)).length;
      cost += 20 * along(tag, { x: tag.x + distance * cos, y: tag.y + distance * sin }).filter((point) => taken.some((other) => holds(other, point))).length;
      if (cost < least) {
        [best, least] = [box, cost];
      }
    }
  }
  return best;
}
