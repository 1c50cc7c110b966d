// Matches what the reader types against the names on the page.

/** Case and accents do not count. @param {string} text */
export const folded = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .trim();

/** The cells of a spreadsheet have tabs between them. Each is a whole name, commas and all. @param {string} query */
export const isPasted = (query) => query.includes("\t");

export class Names {
  /** By their folded forms. @type {Map<string, string[]>} */
  byForm = new Map();

  /** @param {string[]} names */
  constructor(names) {
    for (const name of new Set(names)) {
      const form = folded(name);
      this.byForm.get(form)?.push(name) ?? this.byForm.set(form, [name]);
    }
    this.forms = [...this.byForm.keys()];
    this.shortened = this.forms.flatMap((form) => (form.includes("…") ? [form.split("…")] : []));
  }

  /** @param {string} term */
  has(term) {
    return this.byForm.has(folded(term));
  }

  /** The names that are the term, or else those that contain it, or else those that it may have been shortened to. @param {string} query */
  matching(query, inPart = true) {
    const term = folded(query);
    let forms = this.byForm.has(term) ? [term] : this.forms.filter((form) => inPart && form.includes(term));
    if (forms.length === 0) {
      const fits = (/** @type {string[]} */ parts) =>
        term.startsWith(parts[0]) && term.endsWith(parts[parts.length - 1]) && parts.every((piece) => term.includes(piece));
      forms = this.shortened.filter(fits).map((parts) => parts.join("…"));
    }
    return forms.flatMap((form) => this.byForm.get(form) ?? []);
  }

  /** A query is a list unless a name contains it all. Spaces part only whole names. @param {string} query */
  termsOf(query) {
    const split = (/** @type {RegExp} */ between) => query.split(between).flatMap((term) => term.trim() || []);
    const [whole, words] = [folded(query), split(/\s/)];
    if (isPasted(query)) {
      return split(/,?\t/);
    }
    if (whole && this.forms.some((form) => form.includes(whole))) {
      return [query];
    }
    return words.every((word) => this.has(word)) ? words : this.listed(query);
  }

  /** Parts a list at its commas, but for those within a name such as "Smith, Ann". @param {string} query */
  listed(query) {
    const [pieces, mostCommas] = [query.split(/([,;，、،])/), 4];
    const terms = [];
    for (let from = 0, last = 0; from < pieces.length; from = last + 2) {
      last = Math.min(from + 2 * mostCommas, pieces.length - 1);
      while (last > from && !this.has(pieces.slice(from, last + 1).join(""))) {
        last -= 2;
      }
      terms.push(pieces.slice(from, last + 1).join(""));
    }
    return terms.flatMap((term) => term.trim() || []);
  }
}
