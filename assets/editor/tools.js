// What pressing, dragging and releasing do with each tool. Points are in the original's pixels.
import { subtract, union } from "./runs.js";
import { brushCentre, polygon, sweep } from "./shapes.js";

/** How near, in CSS pixels, counts as the same place. */
const NEAR = 6;

export class Tools {
  name = "click";
  /** Swaps adding and removing, for those who have no right button. */
  removing = false;
  /** A share of the image's side, so the brush feels the same on the next image. */
  brushShare = 1 / 30;
  pointer = null;
  #stroke = null;

  constructor(editor) {
    this.editor = editor;
  }

  get #sheet() {
    return this.editor.sheet;
  }

  get #side() {
    return Math.max(this.#sheet.image.width, this.#sheet.image.height);
  }

  get diameter() {
    return Math.max(1, Math.round(this.brushShare * this.#side));
  }

  set diameter(pixels) {
    this.brushShare = Math.min(0.5, Math.max(1, pixels) / this.#side);
  }

  get hasBrush() {
    return this.name === "brush" || this.name === "eraser";
  }

  #adds(opposite) {
    return (this.hasBrush ? this.name === "brush" : !this.removing) !== opposite;
  }

  #near(a, b) {
    return Math.hypot(a.x - b.x, a.y - b.y) * this.editor.stage.viewport.zoom < NEAR;
  }

  /** `opposite` is the right button or Alt. A pen's eraser end erases with any tool. */
  press(point, { opposite, eraserEnd }) {
    const brush = this.hasBrush || eraserEnd;
    const kind = brush ? "brush" : this.name;
    const adding = !eraserEnd && this.#adds(opposite);
    this.#stroke = { kind, adding, points: [], shape: new Int32Array() };
    this.drag(point);
  }

  drag(point) {
    const stroke = this.#stroke;
    if (stroke?.kind === "brush") {
      const centre = brushCentre(point, this.diameter);
      const step = sweep(this.#sheet.image, stroke.points.at(-1) ?? centre, centre, this.diameter);
      stroke.shape = union(stroke.shape, step);
      stroke.points = [centre];
      this.editor.stage.redraw("mask");
    } else stroke?.points.push(point);
  }

  release() {
    const stroke = this.#stroke;
    this.cancel();
    if (!stroke) return;
    const { kind, adding, points, shape } = stroke;
    if (kind === "brush") this.#sheet.paint(shape, adding);
    if (kind === "lasso") this.#sheet.paint(polygon(this.#sheet.image, points), adding);
    if (kind === "polygon") this.#addCorner(points.at(-1), adding);
    if (kind === "click") this.#click(points[0], adding);
  }

  cancel() {
    this.#stroke = null;
    this.editor.stage.redraw("mask", "guides");
  }

  /** Keeps whatever is under way, before something else happens to the mask. */
  finish() {
    this.release();
    this.closePolygon();
  }

  #click(point, inside) {
    const [x, y] = [Math.floor(point.x), Math.floor(point.y)];
    const { width, height } = this.#sheet.image;
    if (x >= 0 && y >= 0 && x < width && y < height) this.editor.attempt(this.#sheet.click({ x, y, inside }));
  }

  #addCorner(point, adding) {
    const { corners } = this.#sheet;
    if (!corners.length) return this.#sheet.setCorners([{ ...point, adding }]);
    // The first corner closes it, and so does the second half of a double click.
    if (!this.#near(point, corners[0]) && !this.#near(point, corners.at(-1))) {
      this.#sheet.setCorners([...corners, point]);
    } else if (corners.length > 2) this.closePolygon();
  }

  closePolygon() {
    const corners = this.#sheet?.corners ?? [];
    if (!corners.length) return;
    this.#sheet.paint(polygon(this.#sheet.image, corners), corners[0].adding);
    this.#sheet.setCorners([]);
  }

  /** The mask as it would be if the stroke ended now. */
  preview(mask) {
    const stroke = this.#stroke;
    return stroke?.kind === "brush" ? (stroke.adding ? union : subtract)(mask, stroke.shape) : mask;
  }

  guides() {
    const [stroke, pointer, corners] = [this.#stroke, this.pointer, this.#sheet?.corners ?? []];
    const brushing = pointer && this.#sheet && (this.hasBrush || stroke?.kind === "brush");
    return {
      brush: brushing && { ...brushCentre(pointer, this.diameter), diameter: this.diameter },
      line: stroke?.kind === "lasso" ? stroke.points : corners.length && pointer ? [...corners, pointer] : corners,
      corners,
      adding: corners[0]?.adding ?? stroke?.adding ?? this.#adds(false),
    };
  }
}
