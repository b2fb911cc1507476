// Turns mouse, pen, touch and wheel into tool strokes, panning and zooming.

/** In CSS pixels. A press that moves further is a drag. */
const SLOP = 8;
/** A first finger that has moved less than this when the second lands was starting a pinch. */
const PINCH_SLOP = 24;
const MIDDLE = 1, RIGHT = 2, ERASER_END = 5;

export class Pointers {
  /** The pointers that are down, by id. */
  #down = new Map();
  /** Where the pointer hovers, on the stage. */
  hover;

  constructor(editor) {
    this.editor = editor;
    this.viewport = editor.stage.viewport;
    const stage = editor.stage.element;
    stage.onpointerdown = (event) => this.#press(event);
    stage.onpointermove = (event) => this.#move(event);
    stage.onpointerup = stage.onpointercancel = (event) => this.#release(event);
    stage.onpointerleave = () => this.#point(undefined);
    stage.oncontextmenu = (event) => event.preventDefault();
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  #point(at) {
    this.hover = at;
    this.editor.tools.pointer = at && this.viewport.toImage(at);
    this.editor.stage.redraw("guides");
  }

  #press(event) {
    const { tools, stage, sheet, comparison, panning } = this.editor;
    const touch = event.pointerType === "touch";
    const others = [...this.#down.values()];
    // A palm that rests on the screen beside a pen does nothing.
    if (!sheet || (touch && others.some((other) => !other.touch))) return;
    event.preventDefault();
    stage.element.focus({ preventScroll: true });
    stage.element.setPointerCapture(event.pointerId);
    for (const other of others.filter(({ drawing }) => drawing)) {
      if (touch && other.travel > PINCH_SLOP) tools.release();
      else tools.cancel();
      other.drawing = false;
    }
    if (!touch) this.#down.clear();
    const at = this.viewport.onStage(event);
    const moving = this.#down.size || panning || comparison || event.button === MIDDLE || tools.name === "pan";
    this.#down.set(event.pointerId, { at, start: at, touch, travel: 0, drawing: !moving });
    this.#point(at);
    if (moving) return;
    const eraserEnd = event.button === ERASER_END;
    this.#down.get(event.pointerId).clicking = tools.name === "click" && !eraserEnd;
    tools.press(this.viewport.toImage(at), { opposite: event.button === RIGHT || event.altKey, eraserEnd });
  }

  #move(event) {
    const { tools } = this.editor;
    const at = this.viewport.onStage(event);
    const pointer = this.#down.get(event.pointerId);
    if (pointer) {
      const distance = Math.hypot(at.x - pointer.start.x, at.y - pointer.start.y) / devicePixelRatio;
      pointer.travel = Math.max(pointer.travel, distance);
      // Dragging with the click tool moves the image.
      if (pointer.drawing && pointer.clicking && pointer.travel > SLOP) {
        tools.cancel();
        pointer.drawing = false;
      }
      if (pointer.drawing) {
        const between = event.getCoalescedEvents?.() ?? [];
        for (const step of between.length ? between : [event]) {
          tools.drag(this.viewport.toImage(this.viewport.onStage(step)));
        }
      } else this.#moveView(pointer, at);
      pointer.at = at;
    }
    if (pointer || event.pointerType !== "touch") this.#point(at);
  }

  #moveView(pointer, at) {
    const anchor = [...this.#down.values()].find((other) => other !== pointer)?.at;
    const share = anchor ? 0.5 : 1;
    this.viewport.pan((at.x - pointer.at.x) * share, (at.y - pointer.at.y) * share);
    if (!anchor) return;
    const spread = ({ x, y }) => Math.hypot(x - anchor.x, y - anchor.y) || 1;
    const middle = { x: (at.x + anchor.x) / 2, y: (at.y + anchor.y) / 2 };
    this.viewport.zoomBy(spread(at) / spread(pointer.at), middle);
  }

  /** A stroke that the system interrupts is kept as far as it got. */
  #release(event) {
    const pointer = this.#down.get(event.pointerId);
    this.#down.delete(event.pointerId);
    if (!pointer?.drawing) return;
    if (event.type === "pointercancel" && pointer.clicking) this.editor.tools.cancel();
    else this.editor.tools.release();
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 33 : 1);
    // A trackpad's pinch arrives as small wheel steps with Ctrl.
    const step = Math.max(-0.5, Math.min(0.5, pixels * (event.ctrlKey ? 0.01 : 0.002)));
    const at = this.viewport.onStage(event);
    this.viewport.zoomBy(Math.exp(-step), at);
    this.#point(at);
  }
}
