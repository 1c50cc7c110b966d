// What the reader has chosen, which all cards share.

export const state = {
  /** @type {Data} */
  data: JSON.parse(document.getElementById("data")?.textContent ?? ""),
  /** Whether the search finds a text; null without a search. @type {((text: string) => boolean) | null} */
  finds: null,
  /** The points that it finds. @type {Map<Cloud, number[]>} */
  found: new Map(),
  /** The selected points, by `identity`. @type {Map<string, Member>} */
  selected: new Map(),
  /** The groups that were picked in a legend. @type {Map<Field, Set<number>>} */
  picked: new Map(),
  ellipses: false,
  printing: false,
  /** @type {(() => void)[]} */
  listeners: [],
};

export function changed() {
  for (const listener of state.listeners) {
    listener();
  }
}

/** The rows on the maps, if the page has any. */
export const rowCloud = () => state.data.clouds.find((cloud) => cloud.even > 0);

/** The same for a row or a variable in every cloud that has it. @param {Cloud} cloud @param {number} index */
export const identity = (cloud, index) => `${cloud.noun} ${cloud.numbers?.[index] ?? cloud.labels[index]}`;

/** @param {Cloud} cloud @param {number} index */
export const isSelected = (cloud, index) => state.selected.size > 0 && state.selected.has(identity(cloud, index));

/** A point's label, with its number if that is needed. @param {Cloud} cloud @param {number} index @param {string} label */
export function nameOf(cloud, index, label = cloud.labels[index], numbered = cloud.vague) {
  if (!cloud.numbers || (label && !numbered)) {
    return label;
  }
  return label ? `${label} (${identity(cloud, index)})` : identity(cloud, index);
}

/** A point's name within a chart, shortened as `Shorten` of package figure does. @param {Cloud} cloud @param {number} index */
export function tagOf(cloud, index) {
  const [longest, tail, letters] = [cloud.longestTag, Math.floor(cloud.longestTag / 3), [...cloud.labels[index]]];
  const short = letters.length > longest ? [...letters.slice(0, longest - tail - 1), "…", ...letters.slice(-tail)] : letters;
  return nameOf(cloud, index, cloud.tags[index] ?? short.join(""));
}

/** A point's entry in a field, or "". @param {Field} field @param {number} index */
export const entryOf = (field, index) => String((field.group ? field.groups[field.group[index]]?.name : field.values?.[index]) ?? "");

/** What tells the points of a cloud beside their names: aliases, and some fields. @param {Cloud} cloud @param {(field: Field, at: number) => boolean} wanted */
export const detailsOf = (cloud, wanted = (field) => field.label) => [
  ...cloud.aliases.map(({ name, labels }) => ({ name, of: (/** @type {number} */ index) => labels[index] })),
  ...cloud.fields
    .filter((field, at) => wanted(field, at) && !cloud.aliases.some(({ name }) => name === field.name))
    .map((field) => ({ name: field.name, of: (/** @type {number} */ index) => entryOf(field, index) })),
];

/** Whether a point is in the groups that were picked, if any were. @param {Cloud} cloud @param {number} index */
export function isPicked(cloud, index) {
  const within = (/** @type {Field | undefined} */ field) => {
    const groups = field && state.picked.get(field);
    return !groups?.size || groups.has(field?.group?.[index] ?? -1);
  };
  return within(cloud.fields[cloud.color]) && within(cloud.fields[cloud.marker]);
}
