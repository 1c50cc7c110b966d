// The colours and shapes of points, by the rules of cloud.go in package figure.

import { extent } from "./numbers.js";
import { state } from "./state.js";

/** @type {Palette} */
const palette = JSON.parse(document.getElementById("palette")?.textContent ?? "");
export const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const grey = { R: 0xb4, G: 0xba, B: 0xc2 };

export const isDark = () => darkScheme.matches && !state.printing;

/** @param {number} hex */
const unpack = (hex) => ({ R: hex >> 16, G: (hex >> 8) & 0xff, B: hex & 0xff });

/** @param {RGB} a @param {RGB} b @param {number} share */
const mix = (a, b, share) => `rgb(${a.R + share * (b.R - a.R)} ${a.G + share * (b.G - a.G)} ${a.B + share * (b.B - a.B)})`;

/** On a dark page colours are made lighter, the darkest most, and grey, which should recede, darker. @param {RGB} color */
export function paint(color) {
  const light = (0.3 * color.R + 0.59 * color.G + 0.11 * color.B) / 255;
  if (!isDark()) {
    return mix(color, color, 0);
  }
  if (color.R === grey.R && color.G === grey.G) {
    return "#687383";
  }
  return mix(color, unpack(0xffffff), light === 0 ? 0.95 : Math.max(0.18, (0.45 - light) / (1 - light)));
}

/** A continuous scale, without the end that the page would hide. @param {number} share from 0 to 1 */
export function shade(share) {
  const stops = isDark() ? palette.scale.slice(2) : palette.scale.slice(0, -1);
  const at = share * (stops.length - 1);
  const below = Math.min(Math.floor(at), stops.length - 2);
  return mix(unpack(stops[below]), unpack(stops[below + 1]), at - below);
}

/** @param {Cloud} cloud @returns {Look} */
export const plainLook = (cloud) => ({ ...cloud.style, color: paint(cloud.style.color) });

/** @param {Cloud} cloud @param {number} place in the palette, or -1 @returns {Look} */
export function groupLook(cloud, place) {
  if (place < 0) {
    return { ...cloud.style, color: paint(grey) };
  }
  const shape = cloud.marker < 0 && cloud.style.shape === 0 ? place % palette.plain : cloud.style.shape;
  return { color: paint(unpack(palette.colors[place])), shape, hollow: cloud.style.hollow };
}

/** @param {string} color @param {number} place @returns {Look} */
export const markerLook = (color, place) => ({ color, shape: Math.max(0, place), hollow: place < 0 });

/** @param {Cloud} cloud @returns {(index: number) => Look} */
export function looksOf(cloud) {
  const steps = 64;
  const [color, marker, plain] = [cloud.fields[cloud.color], cloud.fields[cloud.marker], plainLook(cloud)];
  const [low, high] = extent(color?.values ?? []);
  const other = groupLook(cloud, -1);
  const groups = color?.groups.map((group) => groupLook(cloud, group.color));
  const shades = Array.from({ length: steps + 1 }, (_, step) => ({ ...plain, color: shade(step / steps) }));
  const colored = (/** @type {number} */ index) => {
    if (color?.group) {
      return groups[color.group[index]] ?? other;
    }
    const value = color?.values?.[index];
    if (value === undefined || value === null) {
      return color ? other : plain;
    }
    const bent = (/** @type {number} */ v) => Math.log1p((v - low) / color.knee);
    return shades[Math.round(steps * (color.knee ? bent(value) / bent(high) : (value / 2 - low / 2) / (high / 2 - low / 2 || 1)))];
  };
  return marker ? (index) => markerLook(colored(index).color, marker.groups[marker.group?.[index] ?? -1]?.shape ?? -1) : colored;
}

/** The path of a marker around the origin. @param {number} shape @param {number} r */
export function outline(shape, r) {
  const corners = palette.outlines[shape];
  return corners ? `M${corners.map(([x, y]) => `${r * x} ${r * y}`).join(" ")}z` : `M${r} 0A${r} ${r} 0 0 0 ${-r} 0A${r} ${r} 0 0 0 ${r} 0z`;
}

export const shapeCount = palette.outlines.length;
