// The points that a cloud lists but does not draw, which join it while they are found or selected.

import { identity, isSelected, state } from "./state.js";

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

/** @param {Packed} packed @param {number} count @returns {Float64Array} */
function unpacked({ low, step, bits, codes }, count) {
  const bytes = bytesOf(codes);
  let [held, heldBits, next] = [0, 0, 0];
  return new Float64Array(count).map(() => {
    for (; heldBits < bits; heldBits += 8) {
      held = 256 * held + bytes[next++];
    }
    heldBits -= bits;
    const code = Math.floor(held / (1 << heldBits));
    held %= 1 << heldBits;
    return 2 * (low / 2 + (step / 2) * code);
  });
}

/** Leaves out the digits that are finer than a step. @param {number} value @param {number} step */
const toStep = (value, step) => Number(value.toPrecision(Math.min(15, Math.max(1, Math.ceil(Math.log10(Math.abs(value) / step)) + 1))));

/** @param {string | undefined} base64 @param {number} count */
async function linesOf(base64, count) {
  const stream = base64 && new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return stream ? (await new Response(stream).text()).split("\n", count) : [];
}

/** @param {PackedRest} packed @returns {Promise<Rest>} */
async function restOf({ cloud: at, count, counter, names, columns, groups, ...details }) {
  const cloud = state.data.clouds[at];
  const labels = await linesOf(names, count);
  const aliases = await Promise.all(cloud.aliases.map((_, alias) => linesOf(details.aliases[alias], count)));
  const numbers = await Promise.all(cloud.fields.map((_, field) => linesOf(details.numbers[field], count)));
  const values = columns.map((column) => unpacked(column, count));
  for (let i = 1; i < count && counter >= 0; i++) {
    values[counter][i] += values[counter][i - 1];
  }
  const places = new Map(Object.entries(groups).map(([field, group]) => [Number(field), unpacked(group, count)]));
  /** @type {Rest["guest"]} */
  const guest = (i) => ({
    label: labels[i],
    aliases: aliases.map((alias) => alias[i] ?? ""),
    number: values[counter]?.[i],
    values: columns.map(({ step }, c) => (c === counter ? values[c][i] : toStep(values[c][i], step))),
    entries: numbers.map((texts, field) => places.get(field)?.[i] ?? (texts[i] ? Number(texts[i]) : null)),
  });
  return { cloud, labels, aliases, numbers: cloud.numbers && values[counter], guest };
}

/** Unpacking waits for the first search, so that the page opens as soon as any. */
export const unpackRests = () => Promise.all(JSON.parse(document.getElementById("rests")?.textContent ?? "[]").map(restOf));

/** @param {Cloud} cloud @param {number} index @returns {Guest} */
const asGuest = (cloud, index) => ({
  label: cloud.labels[index],
  aliases: cloud.aliases.map(({ labels }) => labels[index]),
  number: cloud.numbers?.[index],
  values: cloud.columns.map(({ values }) => values[index]),
  entries: cloud.fields.map(({ group, values }) => (group ?? values)?.[index] ?? null),
});

/** @param {Cloud} cloud @param {Guest} guest */
function seat(cloud, { label, aliases, number = 0, values, entries }) {
  const index = cloud.labels.push(label) - 1;
  cloud.numbers?.push(number);
  for (const [at, alias] of cloud.aliases.entries()) {
    alias.labels.push(aliases[at] ?? "");
  }
  for (const [c, column] of cloud.columns.entries()) {
    column.values.push(values[c]);
  }
  for (const [at, field] of cloud.fields.entries()) {
    field.group?.push(entries[at] ?? -1);
    if (field.values) {
      field.values[index] ??= entries[at] ?? null; // unless it is a column too
    }
  }
  if (state.selected.get(identity(cloud, index))?.cloud === cloud) {
    state.selected.set(identity(cloud, index), { cloud, index });
  }
}

/** Puts guests in the place of a cloud's earlier ones, but for those that are selected. @param {Cloud} cloud @param {Guest[]} guests */
export function invite(cloud, guests) {
  const staying = [...cloud.labels.keys()].filter((i) => i >= cloud.drawn && isSelected(cloud, i)).map((i) => asGuest(cloud, i));
  const names = [cloud, ...cloud.aliases].map(({ labels }) => labels);
  for (const list of [...names, cloud.numbers, ...cloud.columns.map((c) => c.values), ...cloud.fields.map((f) => f.group ?? f.values)]) {
    list?.splice(cloud.drawn);
  }
  for (const guest of new Map([...staying, ...guests].map((one) => [cloud.numbers ? one.number : one.label, one])).values()) {
    seat(cloud, guest);
  }
}

/** Gives a thinned line of the rows those that were found on their maps. @param {Cloud} line @param {Cloud} rows @param {number[]} found */
export function inviteToLine(line, rows, found) {
  const columns = line.columns.map(({ name }) => rows.columns.find((column) => column.name === name));
  const drawn = new Set(line.numbers?.slice(0, line.drawn));
  const missing = columns.every(Boolean) ? found.filter((i) => !drawn.has(rows.numbers?.[i] ?? 0)) : [];
  invite(
    line,
    missing.map((i) => ({ ...asGuest(rows, i), values: columns.map((column) => column?.values[i] ?? 0), aliases: [], entries: [] })),
  );
}
