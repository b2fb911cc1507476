// One image being edited: its mask, undo history, and what the server already has.
// Every answer from the server goes to the sheet that asked, whichever image is then on screen.
import { EMPTY, differences, equal, fromLengths, intersect, subtract, toLengths, union } from "./runs.js";
import { get, post } from "./server.js";

const UNDO_DEPTH = 500;

/** One step of the undo history. `base` is the version it comes from, `painted` the handiwork,
 * and `method` is set while the mask is a proposal that is neither stored nor touched. */
function stateOf({ mask, painted }, base = null, method = null) {
  return { mask: fromLengths(mask), painted: fromLengths(painted), clicks: [], base, method };
}

export class Sheet {
  #states;
  #place = 0;
  #work = Promise.resolve();
  /** The corners of a polygon that is not closed yet. */
  corners = [];
  waiting = 0;
  saved = false;

  constructor(image, draft, onChange) {
    this.image = image;
    this.onChange = onChange;
    this.seen = image.seen;
    this.stored = stateOf(image, image.opened);
    this.#states = [this.stored];
    if (draft) {
      this.corners = draft.corners;
      if (!equal(draft.state.mask, this.stored.mask)) {
        this.#states[++this.#place] = draft.state;
        this.seen = draft.seen;
      }
    }
  }

  get state() {
    return this.#states[this.#place];
  }

  get unsaved() {
    return this.corners.length > 0 || !equal(this.state.mask, this.stored.mask);
  }

  get draft() {
    return this.unsaved ? { state: this.state, corners: this.corners, seen: this.seen } : null;
  }

  canStep(by) {
    return this.#place + by in this.#states;
  }

  #push(state) {
    this.#states = [...this.#states.slice(0, this.#place + 1).slice(-UNDO_DEPTH), state];
    this.#place = this.#states.length - 1;
    this.onChange(this);
  }

  /** Runs `task` after those before it, so that quick clicks and undos keep their order. */
  #inTurn(task) {
    this.waiting++;
    const result = this.#work.then(task).finally(() => {
      this.waiting--;
      this.onChange(this);
    });
    this.#work = result.catch(() => {});
    return result;
  }

  idle() {
    return this.#work;
  }

  /** Undo is -1 and redo is 1. */
  step(by) {
    return this.#inTurn(() => {
      if (this.canStep(by)) this.#place += by;
    });
  }

  setCorners(corners) {
    this.corners = corners;
    this.onChange(this);
  }

  /** A finished stroke, polygon or lasso. It never waits for the server. */
  paint(shape, adding) {
    const { mask, painted, ...rest } = this.state;
    const next = { mask: (adding ? union : subtract)(mask, shape), painted: union(painted, shape) };
    if (equal(next.mask, mask) && equal(next.painted, painted)) return;
    this.#push({ ...rest, ...next, method: equal(next.mask, mask) ? rest.method : null });
  }

  #lengths({ mask, painted }) {
    return { mask: toLengths(mask, this.image), painted: toLengths(painted, this.image) };
  }

  /** Strokes made while the server was thinking lie on top of its answer. */
  #pushAnswer(before, answer) {
    const now = this.state;
    const strokes = union(differences(before.mask, now.mask), subtract(now.painted, before.painted));
    this.#push({
      ...answer,
      mask: union(subtract(answer.mask, strokes), intersect(now.mask, strokes)),
      painted: union(answer.painted, strokes),
      method: strokes.length ? null : answer.method,
    });
  }

  #ask(question) {
    return this.#inTurn(async () => {
      const before = this.state;
      this.#pushAnswer(before, await question(before));
    });
  }

  click(click) {
    return this.#ask(async (state) => {
      const clicks = [...state.clicks, click];
      const answer = await post(this.image, "click", { ...this.#lengths(state), clicks });
      return { ...state, mask: fromLengths(answer), clicks, method: null };
    });
  }

  applyTool(tool) {
    return this.#ask(async (state) => {
      const mask = fromLengths(await post(this.image, "tool", { ...this.#lengths(state), tool }));
      return equal(mask, state.mask) ? state : { ...state, mask, clicks: [], method: null };
    });
  }

  propose(method) {
    return this.#ask(async () => stateOf({ mask: await post(this.image, "propose", { method }) }, null, method));
  }

  restore(version) {
    return this.#ask(async () => stateOf(await get(`versions/${version}`), version));
  }

  clear() {
    return this.#ask((state) => ({ ...state, mask: EMPTY, painted: EMPTY, clicks: [], method: null }));
  }

  /** Resolves, with what others did meanwhile, only once the server has stored the mask. */
  submit(fields) {
    return this.#inTurn(async () => {
      const state = this.state;
      const { base, method } = equal(state.mask, this.stored.mask) ? this.stored : state;
      // An empty mask that comes from nowhere would be no mask at all, and the old one would stay.
      const origin = { base: base ?? (state.mask.length ? null : this.stored.base), method };
      const request = { ...this.#lengths(state), ...fields, ...origin, seen: this.seen };
      const { mask_id: version, missed, sheet } = await post(this.image, "submit", request);
      this.stored = { ...state, base: version, method: null };
      this.#states = this.#states.map((other) => (other === state ? this.stored : other));
      Object.assign(this, { image: sheet, seen: sheet.seen, saved: version !== null });
      return missed;
    });
  }
}
