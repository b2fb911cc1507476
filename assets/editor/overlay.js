// The mask's layer. Masks are sampled at the screen's pixels, so edges are crisp at any zoom
// and a frame costs the same on any size of image.
import { Spans, differences, intersect, spanAfter, subtract, union } from "./runs.js";

// Sky blue and orange stay apart under every common colour deficiency, and show on any skin.
export const COLOURS = [[60, 200, 255], [255, 176, 32]];
const CASING = [10, 20, 28];
/** Sampled beyond the stage, so that the stage's edge is not taken for the mask's. */
const MARGIN = 8;

const pack = ([red, green, blue], alpha) => (Math.round(alpha * 255) << 24) | (blue << 16) | (green << 8) | red;

function sample(mask, { image, scale, x, y }, { width, height }) {
  const spans = new Spans();
  const column = (at) => Math.min(width, Math.max(0, Math.ceil(at * scale + x + MARGIN - 0.5)));
  for (let row = 0; row < height; row++) {
    const line = Math.floor((row - MARGIN + 0.5 - y) / scale);
    if (line < 0 || line >= image.height) continue;
    const start = line * image.width;
    for (let i = spanAfter(mask, start); i < mask.length && mask[i] < start + image.width; i += 2) {
      const [left, right] = [Math.max(0, mask[i] - start), Math.min(image.width, mask[i + 1] - start)];
      spans.add(row * width + column(left), row * width + column(right));
    }
  }
  return spans.mask();
}

/** With `intersect` this shrinks the shape by `reach`, and with `union` it grows it. */
function withNeighbours(shape, width, reach, merge) {
  const moved = (by) => shape.map((at) => at + by * reach);
  return [1, -1, width, -width].reduce((result, by) => merge(result, moved(by)), shape);
}

export class Overlay {
  #frame = new ImageData(1, 1);
  #drawn = null;

  constructor(canvas, viewport) {
    Object.assign(this, { canvas, viewport });
  }

  /** One mask is filled; of two, only the parts where they differ. */
  draw(masks, opacity) {
    const { width, height } = this.viewport;
    if (this.#frame.width !== width + 2 * MARGIN || this.#frame.height !== height + 2 * MARGIN) {
      Object.assign(this.canvas, { width, height });
      this.#frame = new ImageData(width + 2 * MARGIN, height + 2 * MARGIN);
      this.#drawn = null;
    }
    const frame = this.#frame;
    const shapes = masks.map((mask) => sample(mask, this.viewport, frame));
    const [top, bottom] = this.#staleRows(shapes, opacity);
    this.#drawn = { shapes, opacity };

    const offset = top * frame.width;
    const pixels = new Int32Array(frame.data.buffer).subarray(offset, bottom * frame.width).fill(0);
    const paint = (shape, colour) => {
      for (let i = 0; i < shape.length; i += 2) {
        pixels.fill(colour, Math.max(0, shape[i] - offset), Math.max(0, shape[i + 1] - offset));
      }
    };
    const line = Math.min(3, Math.ceil(devicePixelRatio));
    shapes.forEach((shape, i) => {
      paint(shapes.length > 1 ? subtract(shape, shapes[1 - i]) : shape, pack(COLOURS[i], opacity));
      paint(subtract(withNeighbours(shape, frame.width, line, union), shape), pack(CASING, 0.6));
    });
    shapes.forEach((shape, i) => {
      paint(subtract(shape, withNeighbours(shape, frame.width, line + 1, intersect)), pack(COLOURS[i], 1));
    });
    this.canvas.getContext("2d").putImageData(frame, -MARGIN, -MARGIN, 0, top, frame.width, bottom - top);
  }

  /** A stroke changes few rows, and on a large screen the rest are slow to copy. */
  #staleRows(shapes, opacity) {
    const { width, height } = this.#frame;
    const drawn = this.#drawn;
    if (shapes.length !== 1 || drawn?.shapes.length !== 1 || drawn.opacity !== opacity) return [0, height];
    const changed = differences(shapes[0], drawn.shapes[0]);
    if (!changed.length) return [0, 0];
    const row = (place, beyond) => Math.min(height, Math.max(0, Math.floor(place / width) + beyond));
    return [row(changed[0], -MARGIN), row(changed.at(-1), MARGIN)];
  }
}
