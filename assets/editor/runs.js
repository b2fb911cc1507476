// A mask is an Int32Array of the places, counted row by row, where it turns on and off.
// It is never changed, so an undo step is a reference, and the work that an edit takes
// depends on the length of the outline, not on the number of pixels.

export const EMPTY = new Int32Array();

/** Collects spans, in order, into a mask. */
export class Spans {
  #edges = [];

  add(start, end) {
    const edges = this.#edges;
    if (end <= start) return;
    if (edges.at(-1) >= start) edges[edges.length - 1] = Math.max(edges.at(-1), end);
    else edges.push(start, end);
  }

  mask() {
    return Int32Array.from(this.#edges);
  }
}

/** Bit (2 * inA + inB) of `table` says whether such a pixel is in the result. */
function combine(a, b, table) {
  const edges = new Int32Array(a.length + b.length);
  let i = 0, j = 0, count = 0;
  while (i < a.length || j < b.length) {
    const inA = i < a.length && (j === b.length || a[i] <= b[j]);
    const at = inA ? a[i++] : b[j++];
    if (inA && j < b.length && b[j] === at) j++;
    if (((table >> (2 * (i & 1) + (j & 1))) & 1) !== (count & 1)) edges[count++] = at;
  }
  return edges.slice(0, count);
}

export const union = (a, b) => combine(a, b, 0b1110);
export const intersect = (a, b) => combine(a, b, 0b1000);
export const subtract = (a, b) => combine(a, b, 0b0100);
export const differences = (a, b) => combine(a, b, 0b0110);
export const equal = (a, b) => a === b || (a.length === b.length && a.every((at, i) => at === b[i]));
export const area = (mask) => mask.reduce((sum, at, i) => sum + (i & 1 ? at : -at), 0);

/** The index of the first span that ends after `place`. */
export function spanAfter(mask, place) {
  let low = 0, high = mask.length / 2;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (mask[2 * middle + 1] > place) high = middle;
    else low = middle + 1;
  }
  return 2 * low;
}

/** From the server's form: run lengths, background first. */
export function fromLengths(lengths) {
  const spans = new Spans();
  for (let i = 1, at = 0; i < (lengths?.length ?? 0); i += 2) {
    at += lengths[i - 1];
    spans.add(at, (at += lengths[i]));
  }
  return spans.mask();
}

export function toLengths(mask, { width, height }) {
  const lengths = Array.from(mask, (at, i) => at - (i ? mask[i - 1] : 0));
  const rest = width * height - (mask.at(-1) ?? 0);
  return rest ? [...lengths, rest] : lengths;
}
