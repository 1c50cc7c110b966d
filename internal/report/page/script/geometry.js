// Points and boxes, in pixels.

/** @param {Box} box @param {Point} point */
export const holds = (box, { x, y }, margin = 0) => x >= box.left - margin && x <= box.right + margin && y >= box.top - margin && y <= box.bottom + margin;

/** @param {Box} a @param {Box} b */
export const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Points along a line, for labels to keep off. @param {Point} from @param {Point} to */
export function along(from, to) {
  const steps = Math.min(150, Math.ceil(apart(from, to) / 6));
  return Array.from({ length: steps }, (_, i) => ({ x: to.x + (i / steps) * (from.x - to.x), y: to.y + (i / steps) * (from.y - to.y) }));
}

/** @param {Point} a @param {Point} b */
export const between = (a, b) => ({ left: Math.min(a.x, b.x), top: Math.min(a.y, b.y), right: Math.max(a.x, b.x), bottom: Math.max(a.y, b.y) });

/** @param {Point} a @param {Point} b */
export const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
