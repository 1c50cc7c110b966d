// Writes and measures numbers.

/** @param {number} n */
export const grouped = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} noun */
export const counted = (n, noun) => `${grouped(n)} ${n === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;

/** Writes a number with an exponent only if it is very large or small. @param {number} value @param {number} digits */
export function rounded(value, digits) {
  const number = Number(value.toPrecision(digits));
  return number !== 0 && (Math.abs(number) < 1e-4 || Math.abs(number) >= 1e7) ? number.toExponential() : String(number);
}

/** @param {(number | null)[]} values */
export function extent(values) {
  let [low, high] = [Number.MAX_VALUE, -Number.MAX_VALUE];
  for (const value of values) {
    low = Math.min(low, value ?? low);
    high = Math.max(high, value ?? high);
  }
  return [low, high];
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
