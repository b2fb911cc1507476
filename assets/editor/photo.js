// The photograph's layer: an overview at once, and the original's own pixels where it is zoomed in.
import { getPicture } from "./server.js";

const OVERVIEWS_KEPT = 6;
const SETTLE = 120;
const overviews = new Map();

/** Starts fetching an image's overview, unless that is done already. */
export function prefetch(image) {
  const entry = overviews.get(image.file) ?? { loading: getPicture(image, "picture") };
  entry.loading.then(
    (bitmap) => (entry.bitmap = bitmap),
    () => overviews.delete(image.file),
  );
  overviews.delete(image.file);
  overviews.set(image.file, entry);
  if (overviews.size > OVERVIEWS_KEPT) overviews.delete(overviews.keys().next().value);
  return entry;
}

/** The best picture that can be had quickly. */
export async function firstPicture(image) {
  const { bitmap, loading } = prefetch(image);
  return bitmap ?? Promise.any([loading, getPicture(image, "picture", { preview: true })]).catch(() => loading);
}

export class Photo {
  #shown = null;
  #timer;

  constructor(canvas, viewport, onChange) {
    Object.assign(this, { canvas, viewport, onChange });
  }

  show(image, bitmap) {
    const whole = { left: 0, top: 0, right: image.width, bottom: image.height };
    const shown = (this.#shown = { image, overview: { ...whole, bitmap }, detail: null });
    const sharpen = (sharper) => {
      if (sharper !== bitmap) this.onChange();
      Object.assign(shown, { overview: { ...whole, bitmap: sharper }, complete: true });
    };
    prefetch(image).loading.then(sharpen, () => {});
  }

  draw() {
    const { width, height, scale, fitScale, zoom, x, y } = this.viewport;
    const context = Object.assign(this.canvas, { width, height }).getContext("2d");
    if (!this.#shown) return;
    for (const { bitmap, left, top, right, bottom } of [this.#shown.overview, this.#shown.detail].filter(Boolean)) {
      // Close up, the original's pixels are squares, so that the mask can be matched to them.
      context.imageSmoothingEnabled = bitmap.width < right - left || zoom < 3.9 || scale <= fitScale * 1.4;
      context.drawImage(bitmap, left * scale + x, top * scale + y, (right - left) * scale, (bottom - top) * scale);
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#fetchDetail(this.#shown), SETTLE);
  }

  async #fetchDetail(shown) {
    const box = this.viewport.visible();
    const density = Math.min(1, this.viewport.scale);
    const serves = (part) =>
      part &&
      part.bitmap.width / (part.right - part.left) > density * 0.95 &&
      part.left <= box.left && part.top <= box.top && part.right >= box.right && part.bottom >= box.bottom;
    if (!shown.complete || shown.fetching || serves(shown.overview) || serves(shown.detail)) return;
    const longest = Math.ceil(Math.max(box.right - box.left, box.bottom - box.top) * density);
    shown.fetching = true;
    // Without the detail the overview stays up, and the next move of the view tries again.
    const bitmap = await getPicture(shown.image, "detail", { ...box, longest }).catch(() => null);
    shown.fetching = false;
    if (!bitmap) return;
    shown.detail?.bitmap.close();
    shown.detail = { ...box, bitmap };
    this.onChange();
  }
}
