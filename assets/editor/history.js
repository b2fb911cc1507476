// The open image's versions and verdicts, newest first, to compare and restore.
import { fill, h, when } from "./dom.js";

const VERDICTS = { accepted: "Accepted by", rejected: "Rejected by", flagged: "Flagged by", chosen: "Restored by", failed: "No mask from" };

export const describeVerdict = ({ verdict, reviewer, comment }) => `${VERDICTS[verdict]} ${reviewer}${comment && `: ${comment}`}`;

export class HistoryPane {
  element = h("div.pane");
  #image;
  #comparison;

  constructor(editor) {
    this.editor = editor;
  }

  refresh() {
    const { sheet, comparison } = this.editor;
    if (sheet?.image === this.#image && comparison === this.#comparison) return;
    [this.#image, this.#comparison] = [sheet?.image, comparison];
    const { versions = [], reviews = [], readings = [] } = this.#image ?? {};
    const entries = [
      ...versions.map((version, i) => [version.created, this.#version(version, i + 1)]),
      ...reviews.filter((review) => !review.mask_id).map((review) => [review.created, h("div.entry", this.#verdict(review))]),
    ];
    const hint = entries.length ? "Compare one version with the editor’s mask, or two with each other." : "Nothing has been saved for this image yet.";
    fill(
      this.element,
      h("p.quiet", hint),
      h("div.list", readings.map((reading) => this.#reading(reading)), entries.sort(([a], [b]) => b - a).map(([, entry]) => entry)),
    );
  }

  #verdict(review) {
    return h("div.verdict", describeVerdict(review), h("div.quiet", when(review.created)));
  }

  #reading(reading) {
    const { first_reader: first, second_reader: second, jaccard, dice, settled_by: settler } = reading;
    return h(
      "div.entry",
      h("b", `${first} and ${second}`),
      h("div.quiet", `Jaccard ${jaccard.toFixed(2)} · Dice ${dice.toFixed(2)}`, settler && ` · settled by ${settler}`),
      h("div.row", h("button", { onclick: () => this.editor.attempt(this.editor.compareReadings(reading)) }, "Compare readers")),
    );
  }

  #version({ id, title, confidence, created }, number) {
    const { editor } = this;
    const { current, reviews } = this.#image;
    const compared = (this.#comparison?.sides ?? []).map(({ version }) => version).filter(Boolean);
    const toggle = () => {
      const chosen = compared.includes(id) ? compared.filter((other) => other !== id) : [...compared.slice(-1), id];
      if (chosen.length) editor.attempt(editor.compare({ version: chosen[0] }, { version: chosen[1] }));
      else editor.endComparison();
    };
    return h(
      "div.entry",
      { role: "group", "aria-label": `Version ${number}` },
      h("div.row", h("b.grow", `${number}. ${title}`), id === current && h("span.badge", "Current")),
      h("div.quiet", when(created), confidence !== null && ` · confidence ${confidence.toFixed(2)}`),
      reviews.filter((review) => review.mask_id === id).map((review) => this.#verdict(review)),
      h(
        "div.row",
        h("button", { "aria-pressed": `${compared.includes(id)}`, onclick: toggle }, "Compare"),
        h("button", { onclick: () => editor.edit((sheet) => sheet.restore(id)) }, "Restore"),
      ),
    );
  }
}
