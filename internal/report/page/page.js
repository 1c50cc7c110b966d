// The figures come laid out, one template for each choice of axes. This script
// shows the chosen one, draws its points beneath it, and names them on hover.
"use strict";

const clouds = JSON.parse(document.getElementById("clouds").textContent);
const tip = document.getElementById("tip");
const ring = document.getElementById("ring");

function positions(cloud, { column, low, high, from, to }) {
  return cloud.columns[column].map((value) => from + ((value - low) / (high - low)) * (to - from));
}

function marker(outline, radius) {
  const path = new Path2D();
  if (outline) {
    outline.forEach(([x, y]) => path.lineTo(radius * x, radius * y));
  } else {
    path.arc(0, 0, radius, 0, 2 * Math.PI);
  }
  return path;
}

function paint(cloud, xs, ys, size) {
  const density = Math.max(2, devicePixelRatio);
  const canvas = document.createElement("canvas");
  canvas.width = density * size.width;
  canvas.height = density * size.height;
  const context = canvas.getContext("2d");
  const markers = cloud.outlines.map((outline) => marker(outline, cloud.radius));
  context.globalAlpha = cloud.opacity;
  cloud.style.forEach((style, i) => {
    context.setTransform(density, 0, 0, density, density * xs[i], density * ys[i]);
    context.fillStyle = cloud.colors[style];
    context.fill(markers[style]);
  });
  return canvas;
}

// nearest returns the index of the closest point within reach, or -1.
function nearest(xs, ys, x, y) {
  let best = -1;
  let least = 14 ** 2;
  for (let i = 0; i < xs.length; i++) {
    const distance = (xs[i] - x) ** 2 + (ys[i] - y) ** 2;
    if (distance <= least) {
      [best, least] = [i, distance];
    }
  }
  return best;
}

function showTip(label, values, x, y) {
  tip.firstChild.textContent = label;
  tip.lastChild.textContent = values;
  tip.hidden = ring.hidden = false;
  ring.style.left = `${x}px`;
  ring.style.top = `${y}px`;
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const above = y - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(4, Math.min(x - tip.offsetWidth / 2, room))}px`;
  tip.style.top = `${above > 0 ? above : y + 12}px`;
}

function hideTip() {
  tip.hidden = ring.hidden = true;
}

function show(figure, choice) {
  const template = figure.querySelectorAll("template")[choice];
  const points = JSON.parse(template.dataset.points);
  const cloud = clouds[points.cloud];
  const xs = positions(cloud, points.x);
  const ys = positions(cloud, points.y);
  const svg = document.importNode(template.content.firstElementChild, true);
  const size = svg.viewBox.baseVal;
  figure.querySelector(".stage").replaceChildren(paint(cloud, xs, ys, size), svg);

  svg.onpointerleave = hideTip;
  svg.onpointermove = svg.onclick = (event) => {
    const frame = svg.getBoundingClientRect();
    const zoom = frame.width / size.width;
    const i = nearest(xs, ys, (event.clientX - frame.left) / zoom, (event.clientY - frame.top) / zoom);
    if (i < 0) {
      hideTip();
      return;
    }
    const values = [points.x, points.y].map(({ column }) => `${cloud.names[column]}: ${cloud.columns[column][i]}`);
    showTip(cloud.labels[i], values.join(", "), frame.left + zoom * xs[i], frame.top + zoom * ys[i]);
  };
}

for (const template of document.querySelectorAll("figure template:first-of-type")) {
  show(template.parentNode, 0);
}

// Every figure that offers a choice offers the same pairs, and they move together.
const choosers = document.querySelectorAll("figure select");
for (const chooser of choosers) {
  chooser.onchange = () => {
    for (const other of choosers) {
      other.selectedIndex = chooser.selectedIndex;
      show(other.closest("figure"), chooser.selectedIndex);
    }
  };
}

addEventListener("scroll", hideTip);
