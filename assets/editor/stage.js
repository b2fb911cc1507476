// The picture area: photograph, mask and guides, each redrawn at most once a frame.
import { h, svg } from "./dom.js";
import { Overlay } from "./overlay.js";
import { Photo } from "./photo.js";
import { Viewport } from "./viewport.js";

export class Stage {
  #stale = new Set();

  /** `scene` supplies masks(), guides() and opacity() when a frame is drawn. */
  constructor(scene, onViewChange) {
    this.scene = scene;
    this.guides = [svg("path"), svg("path")];
    this.guides[0].classList.add("casing");
    this.element = h(
      "div.stage",
      { tabindex: 0, role: "application", "aria-label": "Mask editor. Press ? for the keys." },
      h("canvas.photo"),
      h("canvas.mask"),
      svg("svg", this.guides),
    );
    this.viewport = new Viewport(this.element, () => {
      this.redraw("photo", "mask", "guides");
      onViewChange();
    });
    const [photo, mask] = this.element.children;
    this.photo = new Photo(photo, this.viewport, () => this.redraw("photo"));
    this.overlay = new Overlay(mask, this.viewport);
    this.observer = new ResizeObserver(() => this.viewport.measure());
    this.observer.observe(this.element);
  }

  show(image, bitmap) {
    this.photo.show(image, bitmap);
    this.viewport.fit(image);
  }

  /** For viewing only: the mask and the networks never see it. */
  adjust({ brightness, contrast }) {
    const plain = brightness === 1 && contrast === 1;
    this.photo.canvas.style.filter = plain ? "" : `brightness(${brightness}) contrast(${contrast})`;
  }

  redraw(...layers) {
    if (!this.#stale.size) requestAnimationFrame(() => this.#draw());
    for (const layer of layers) this.#stale.add(layer);
  }

  #draw() {
    const stale = this.#stale;
    this.#stale = new Set();
    if (stale.has("photo")) this.photo.draw();
    if (stale.has("mask")) this.overlay.draw(this.scene.masks(), this.scene.opacity());
    if (stale.has("guides")) this.#drawGuides(this.scene.guides());
  }

  #drawGuides({ brush, line, corners, adding }) {
    const place = (point) => this.viewport.toElement(point);
    const ring = [brush].filter(Boolean).map(place).map(({ x, y }) => {
      const radius = (brush.diameter * this.viewport.zoom) / 2;
      return `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
    });
    const trace = line.map(place).map(({ x, y }, i) => `${i ? "L" : "M"}${x} ${y}`);
    const handles = corners.map(place).map(({ x, y }) => `M${x - 3} ${y - 3}h6v6h-6z`);
    for (const path of this.guides) path.setAttribute("d", [...ring, ...trace, ...handles].join(""));
    this.element.classList.toggle("removing", !adding);
  }
}
