// What data.go and package figure write as JSON, where the fields are explained.

type RGB = { R: number; G: number; B: number };
type Style = { color: RGB; shape: number; hollow: boolean };
type Palette = { colors: number[]; outlines: (number[][] | null)[]; plain: number; scale: number[] };
type Group = { name: string; count: number; color: number; shape: number };
type Field = {
  name: string;
  groups: Group[];
  group: number[] | null;
  values?: (number | null)[];
  digits: number;
  knee: number;
  missing: number;
  label: boolean;
};
type Cloud = {
  noun: string;
  columns: { name: string; values: number[] }[];
  labels: string[];
  aliases: { name: string; labels: string[] }[];
  tags: Record<number, string>;
  longestTag: number;
  numbers: number[] | null;
  vague: boolean;
  total: number;
  /** The points after these are guests. */
  drawn: number;
  even: number;
  style: Style;
  fields: Field[];
  color: number;
  marker: number;
  key: string;
  radius: number;
  opacity: number;
};
type Layer = { cloud: number; named?: number; tagged?: number[]; arrows?: boolean; dashed?: boolean; noDots?: boolean; line?: boolean; stretch?: number[] };
type Axis = { title: string; column: number; include: number[]; unit: "" | "amount" | "share" | "count" | "label" | "log" };
type Series = { name: string; x: number[]; y: number[]; color: RGB; bars: boolean };
type Rule = { at: number; vertical: boolean; text: string };
type Chart = {
  title: string;
  x: Axis;
  y: Axis;
  height: number;
  wide: boolean;
  equal: boolean;
  circle: boolean;
  layers: Layer[];
  series: Series[];
  rules: Rule[];
};
type Panel = { title: string; names: string[]; values: (number | null)[] };
type Table = { header: string[]; rows: string[][]; over: number[][]; shaded: boolean; ranked: boolean; atFirst: number };
type View = { name: string; title: string; chart?: Chart; panels?: Panel[]; table?: Table };
type Data = { cards: View[][]; clouds: Cloud[]; elsewhere: { rows: string; variables: string }; leading: boolean };
type Packed = { low: number; step: number; bits: number; codes: string };
type PackedRest = {
  cloud: number;
  count: number;
  counter: number;
  names: string;
  columns: Packed[];
  groups: Record<number, Packed>;
  aliases: Record<number, string>;
  numbers: Record<number, string>;
};

// The script's own types. Positions are in pixels, from the top left of a chart.

type Point = { x: number; y: number };
type Box = { left: number; top: number; right: number; bottom: number };
/** The values from low to high, or their logarithms, at the positions from one to another. */
type Scale = { low: number; high: number; from: number; to: number; log: boolean };
/** The part of each axis that is in view, as shares of the whole. */
type Zoom = { x: number[]; y: number[] };
type Look = { color: string; shape: number; hollow: boolean };
/** A layer in a chart. `visible` has the points that are in view and in a group that is picked. */
type Placed = { layer: Layer; cloud: Cloud; xs: number[]; ys: number[]; points: Point[]; visible: number[] };
type Tag = Point & { text: string; kind: string; outward: number; tip?: boolean };
/** Something that can be pointed at. */
type Target = Point & { cloud?: Cloud; index: number; describe: () => string[] };
type Plot = { chart: Chart; width: number; height: number; area: Box; x: Scale; y: Scale; zoomed: boolean; layers: Placed[] };
/** What shows a view in a card, and can do so again after a change. */
type Viewer = { draw: (view: View) => void };
/** A point that joins a cloud for a while, with a value for each column and a group or a number for each field. */
type Guest = { label: string; aliases: string[]; number?: number; values: number[]; entries: (number | null)[] };
/** The points that a cloud does not draw. An alias for which the page had no room has no labels. */
type Rest = { cloud: Cloud; labels: string[]; aliases: string[][]; numbers: Float64Array | null; guest: (index: number) => Guest };
/** A point of a cloud. */
type Member = { cloud: Cloud; index: number };
