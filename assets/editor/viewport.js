// Where the image lies on the stage. Stage units are device pixels: stage = image * scale + origin.

const MOST_ZOOM = 64;

export class Viewport {
  width = 1;
  height = 1;
  scale = 1;
  x = 0;
  y = 0;
  image = { width: 1, height: 1 };
  #fitted = true;

  constructor(element, onChange) {
    this.element = element;
    this.onChange = onChange;
  }

  /** CSS pixels to one of the image's. */
  get zoom() {
    return this.scale / devicePixelRatio;
  }

  get fitScale() {
    return Math.min(this.width / this.image.width, this.height / this.image.height);
  }

  /** Call when the element changes size. A zoomed view keeps its centre. */
  measure() {
    const { width, height } = this.element.getBoundingClientRect();
    const before = { width: this.width, height: this.height };
    this.width = Math.max(1, Math.round(width * devicePixelRatio));
    this.height = Math.max(1, Math.round(height * devicePixelRatio));
    if (this.#fitted) this.fit();
    else this.pan(Math.round((this.width - before.width) / 2), Math.round((this.height - before.height) / 2));
  }

  fit(image = this.image) {
    this.image = image;
    this.scale = this.fitScale;
    this.x = Math.round((this.width - image.width * this.scale) / 2);
    this.y = Math.round((this.height - image.height * this.scale) / 2);
    this.#fitted = true;
    this.onChange();
  }

  /** Some of the image always stays in view. */
  pan(dx, dy) {
    const keep = (at, stage, side) => Math.min(stage * 0.75, Math.max(stage * 0.25 - side, at));
    this.x = keep(this.x + dx, this.width, this.image.width * this.scale);
    this.y = keep(this.y + dy, this.height, this.image.height * this.scale);
    this.#fitted = false;
    this.onChange();
  }

  /** The point `about` stays where it is. */
  zoomBy(factor, about = { x: this.width / 2, y: this.height / 2 }) {
    const most = Math.max(MOST_ZOOM * devicePixelRatio, this.fitScale);
    const least = Math.min(this.fitScale / 2, devicePixelRatio);
    const change = Math.min(most, Math.max(least, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.pan((about.x - this.x) * (1 - change), (about.y - this.y) * (1 - change));
  }

  /** To the next of 50%, 71%, 100%, 141%, 200% and so on. */
  zoomStep(direction, about) {
    const stop = direction * (Math.floor(direction * 2 * Math.log2(this.zoom) + 0.01) + 1);
    this.zoomBy(2 ** (stop / 2) / this.zoom, about);
  }

  /** Measured afresh each time, since the page can scroll or reflow under the pointer. */
  onStage({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return { x: ((clientX - left) * this.width) / width, y: ((clientY - top) * this.height) / height };
  }

  toImage({ x, y }) {
    return { x: (x - this.x) / this.scale, y: (y - this.y) / this.scale };
  }

  /** In CSS pixels, for the guides that are drawn over the canvases. */
  toElement({ x, y }) {
    return { x: (x * this.scale + this.x) / devicePixelRatio, y: (y * this.scale + this.y) / devicePixelRatio };
  }

  /** The image's pixels that are in view. */
  visible() {
    const first = this.toImage({ x: 0, y: 0 });
    const last = this.toImage({ x: this.width, y: this.height });
    return {
      left: Math.max(0, Math.floor(first.x)),
      top: Math.max(0, Math.floor(first.y)),
      right: Math.min(this.image.width, Math.ceil(last.x)),
      bottom: Math.min(this.image.height, Math.ceil(last.y)),
    };
  }
}
