// What floats over the picture: a message, and the key to a comparison.
import { fill, h, icon } from "./dom.js";
import { COLOURS } from "./overlay.js";
import { area, intersect } from "./runs.js";

const BRIEF = 2500;

export class Notices {
  message = h("div.messages");
  legend = h("div.legend");
  #timer;

  constructor(editor) {
    this.editor = editor;
  }

  #show(kind, text, action) {
    const dismiss = h("button.plain", { "aria-label": "Dismiss", onclick: () => this.clear() }, icon("close"));
    const button = action && h("button", { onclick: () => (this.clear(), action.run()) }, action.title);
    const role = kind === "warning" ? "alert" : "status";
    clearTimeout(this.#timer);
    fill(this.message, h(`div.notice.${kind}`, { role }, h("span", text), button, kind !== "done" && dismiss));
  }

  warn(text) {
    this.#show("warning", text);
  }

  inform(text, action) {
    this.#show("info", text, action);
  }

  /** Fades by itself, and gives way to anything more important. */
  done(text) {
    if (this.message.querySelector(".warning, .info")) return;
    this.#show("done", text);
    this.#timer = setTimeout(() => this.clear(), BRIEF);
  }

  /** Clears a remark about the mask as it was opened, but not a warning. */
  clearRemark() {
    this.message.querySelector(".info")?.remove();
  }

  clear() {
    clearTimeout(this.#timer);
    fill(this.message);
  }

  showComparison(comparison) {
    if (!comparison) return fill(this.legend);
    const { editor } = this;
    const [a, b] = comparison.sides.map(({ mask }) => mask);
    const [both, sum] = [area(intersect(a, b)), area(a) + area(b)];
    const [jaccard, dice] = sum ? [both / (sum - both), (2 * both) / sum] : [1, 1];
    const sides = comparison.sides.map(({ title }, side) =>
      h(
        "div.row",
        h("span.swatch", { style: `background: rgb(${COLOURS[side]})` }),
        h("span.grow.cut", title),
        !editor.reader && h("button", { "aria-label": `Accept ${title}`, onclick: () => editor.review.acceptSide(side) }, "Accept", h("kbd", `${side + 1}`)),
      ),
    );
    const scores = h("span.grow.quiet", `Jaccard ${jaccard.toFixed(2)} · Dice ${dice.toFixed(2)}`);
    const edit = h("button", { onclick: () => editor.endComparison() }, "Edit", h("kbd", "Esc"));
    return fill(this.legend, h("div.card", { role: "group", "aria-label": "Comparison" }, sides, h("div.row", scores, edit)));
  }
}
