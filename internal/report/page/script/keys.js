// The keyboard in a chart.

import { select, toggle } from "./selection.js";
import { hideTip, showTip } from "./tip.js";

/** @type {Record<string, ["x" | "y", number]>} */
const arrowKeys = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowUp: ["y", -1], ArrowDown: ["y", 1] };

/** @param {import("./chart.js").ChartViewer} viewer */
export function listenToKeys(viewer) {
  /** @type {Target | undefined} */
  let current;

  /** Goes to the next point along an axis, so that every point can be reached. @param {"x" | "y"} axis @param {number} sign */
  function step(axis, sign) {
    const order = [...viewer.targets].sort((a, b) => a[axis] - b[axis]);
    const same = (/** @type {Target} */ t) => t === current || (t.cloud !== undefined && t.cloud === current?.cloud && t.index === current.index);
    const at = order.findIndex(same);
    current = order.at(at < 0 ? Math.min(sign, 0) : (at + sign) % order.length);
    show();
  }
  const show = () => current && showTip(viewer.stage, current);
  const zoom = (/** @type {number} */ factor) => () => viewer.zooms && viewer.zoomBy(factor, current);
  const choose = () => {
    toggle(current);
    show();
  };
  /** @type {Record<string, () => void>} */
  const actions = { "+": zoom(1.6), "=": zoom(1.6), "-": zoom(1 / 1.6), 0: zoom(0), Enter: choose, " ": choose, a: () => select(viewer.targets, false) };

  viewer.stage.onkeydown = (event) => {
    const [axis, sign] = arrowKeys[event.key] ?? [];
    if (event.ctrlKey || event.metaKey || event.altKey || !(axis || actions[event.key])) {
      return;
    }
    event.preventDefault();
    if (!axis) {
      actions[event.key]();
    } else if (event.shiftKey) {
      viewer.panBy(axis === "x" ? -40 * sign : 0, axis === "y" ? -40 * sign : 0);
    } else {
      step(axis, sign);
    }
  };
  viewer.stage.onblur = hideTip;
}
