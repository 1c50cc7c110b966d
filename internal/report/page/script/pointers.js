// The mouse and the fingers in a chart.

import { html } from "./dom.js";
import { apart, between, holds } from "./geometry.js";
import { select, toggle } from "./selection.js";
import { hideTip, nearest, showTip } from "./tip.js";

/** @param {import("./chart.js").ChartViewer} viewer */
export function listenToPointers(viewer) {
  const [{ stage }, band, tremor] = [viewer, html("div", { class: "band" }), 5];
  /** Where each pointer that is down was last. @type {Map<number, Point>} */
  const down = new Map();
  let start = { x: 0, y: 0 };
  /** @type {"tap" | "box" | "view"} */
  let gesture = "tap";

  const where = (/** @type {MouseEvent} */ event) => {
    const { left, top } = stage.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const under = (/** @type {PointerEvent} */ event) => nearest(viewer.targets, where(event), event.pointerType === "mouse" ? 14 : 24);
  const point = (/** @type {Target | undefined} */ target) => (target ? showTip(stage, target) : hideTip());

  /** @param {PointerEvent} event @param {Point} last */
  function drag(event, last) {
    const [now, other] = [where(event), [...down].find(([id]) => id !== event.pointerId)?.[1]];
    if (!viewer.zooms || (gesture === "tap" && !other && apart(now, start) < tremor)) {
      return;
    }
    down.set(event.pointerId, now);
    hideTip();
    if (other) {
      gesture = "view";
      viewer.zoomBy(apart(now, other) / (apart(last, other) || 1), other);
    } else if (gesture === "view" || (gesture === "tap" && (!viewer.selects || (viewer.moves && !event.shiftKey)))) {
      gesture = "view";
      viewer.panBy(now.x - last.x, now.y - last.y);
    } else {
      gesture = "box";
      const { left, top, right, bottom } = between(start, now);
      Object.assign(stage.appendChild(band).style, { left: `${left}px`, top: `${top}px`, width: `${right - left}px`, height: `${bottom - top}px` });
    }
  }

  stage.onpointerdown = (event) => {
    if (event.button === 0) {
      [start, gesture] = [where(event), down.size ? "view" : "tap"];
      down.set(event.pointerId, start);
      stage.setPointerCapture(event.pointerId);
    }
  };
  stage.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    last ? drag(event, last) : point(under(event));
  };
  stage.onpointerup = (event) => {
    band.remove();
    if (!down.delete(event.pointerId)) {
      return;
    }
    if (gesture === "box") {
      const box = between(start, where(event));
      const inside = viewer.targets.filter((target) => holds(box, target));
      // A box on a biplot is meant for the rows, unless it has none.
      const rows = inside.filter((target) => target.cloud?.numbers);
      select(rows.length ? rows : inside, event.shiftKey);
    } else if (gesture === "tap") {
      const target = under(event);
      toggle(target);
      point(target);
    }
  };
  stage.onpointercancel = (event) => {
    down.delete(event.pointerId);
    band.remove();
  };
  stage.onpointerleave = (event) => event.pointerType === "mouse" && hideTip();
  // The wheel alone scrolls the page. A pinch on a touchpad comes as the wheel with Ctrl.
  const wheel = (/** @type {WheelEvent} */ event) => {
    if (viewer.zooms && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      viewer.zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(0.3, Math.abs(event.deltaY) / 100)), where(event));
    }
  };
  stage.addEventListener("wheel", wheel, { passive: false });
}
