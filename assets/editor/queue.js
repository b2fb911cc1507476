// The review queue: its filters, its progress, and which image comes next.
import { STATES, counted, fill, h, select } from "./dom.js";
import { prefetch } from "./photo.js";
import { get } from "./server.js";

const PREFETCHED = 2;
const PARTS = [["", "All parts"], ["train", "Training"], ["val", "Validation"], ["test", "Test"]];

export class Queue {
  /** The images seen before this one, for going back to one that has left the queue. */
  #trail = [];
  #latest = 0;
  /** Someone sent here from another page goes on to the head of the queue, not to its middle. */
  visiting = false;

  constructor(editor) {
    this.editor = editor;
    const { show, workspace, dataset, blind, listings, labels } = editor.settings;
    this.memory = `lesionlabQueue ${workspace} ${dataset} ${blind}`;
    this.filter = { show, ...(show === "open" && JSON.parse(sessionStorage[this.memory] ?? "{}")) };
    sessionStorage[this.memory] = JSON.stringify(this.filter);
    const choose = (name, label, options) => select(label, options, this.filter[name], (value) => this.#narrow(name, value));
    const search = { type: "search", placeholder: "Find by name", "aria-label": "Find by name", value: this.filter.text };
    this.progress = h("div.progress");
    this.list = h("div.list");
    this.element = h(
      "div.pane",
      choose("show", "Show", Object.entries(listings)),
      h("div.row", labels.length > 0 && choose("label", "Class", [["", "All classes"], ...labels.map((l) => [l, l])]), choose("split", "Split", PARTS)),
      !blind && h("input", { ...search, onchange: ({ target }) => this.#narrow("text", target.value) }),
      this.list,
    );
  }

  #query(extra) {
    const { settings: { dataset, percent, blind }, reader, sheet } = this.editor;
    if (blind && !reader) throw new Error("Give your name first.");
    return { dataset, percent, reader, ...this.filter, after: this.visiting ? null : sheet?.image.id, ...extra };
  }

  #narrow(name, value) {
    this.filter[name] = value;
    sessionStorage[this.memory] = JSON.stringify(this.filter);
    this.editor.focus();
    return this.editor.exclusively(() => this.start(), { wait: true });
  }

  /** The id of the next image, or the previous, if the queue has another. */
  async step(extra) {
    const { sheet } = this.editor;
    const [id] = await get("queue/step", this.#query(extra));
    if (id === sheet?.image.id && this.visiting && !extra) return this.step({ after: id });
    return id;
  }

  async start() {
    await this.advance(await this.step({ after: null }));
  }

  async advance(id) {
    const from = this.editor.sheet?.image.id;
    await this.editor.open(id);
    if (from && from !== id) this.#trail.push(from);
  }

  go(id) {
    return this.editor.exclusively(() => this.advance(id));
  }

  skip() {
    return this.editor.exclusively(async () => {
      const id = await this.step();
      if (id) await this.advance(id);
      else this.editor.notices.done("There is no other image in this queue");
    });
  }

  back() {
    return this.editor.exclusively(async () => {
      const id = this.#trail.pop() ?? (await this.step({ back: true, after: this.editor.sheet?.image.id }));
      if (id) await this.editor.open(id);
    });
  }

  reload() {
    return this.editor.attempt(this.#load(++this.#latest));
  }

  async #load(turn) {
    const { editor } = this;
    const [queue, drafts] = await Promise.all([get("queue", this.#query()), editor.drafts.images()]);
    if (turn !== this.#latest) return;
    const { listed, total, done } = queue;
    const elsewhere = (id) => id !== editor.sheet?.image.id;
    const [upcoming, unsaved] = [queue.upcoming.filter(({ id }) => elsewhere(id)), drafts.filter(elsewhere)];
    upcoming.slice(0, PREFETCHED).forEach(prefetch);
    fill(
      this.progress,
      h("div.row", h("b.grow", `${done.toLocaleString()} of ${total.toLocaleString()} done`), h("span.quiet", `${listed.toLocaleString()} in this queue`)),
      h("progress", { max: total || 1, value: done, "aria-label": "Images done" }),
      unsaved.length > 0 && h("button.link", { onclick: () => this.go(unsaved[0]) }, `Unsaved work on ${counted(unsaved.length, "other image")}`),
    );
    const heading = editor.reader ? "Up next, in shuffled order" : "Up next, least confident first";
    fill(this.list, upcoming.length > 0 && h("h3", heading), upcoming.map((image) => this.#row(image, unsaved)));
  }

  #row({ id, name, state, confidence }, unsaved) {
    const standing = state === "pending" ? confidence?.toFixed(2) : state === null ? "No mask" : STATES[state];
    const note = unsaved.includes(id) ? "Unsaved" : standing;
    return h("button.item", { title: name, onclick: () => this.go(id) }, h("span.grow.cut", name), note && h("span.quiet", note));
  }
}
