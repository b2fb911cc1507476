// The controls around the picture, and keeping them in step with the editor.
import { STATES, fill, h, icon } from "./dom.js";
import { keyLabel } from "./keyboard.js";

const LOOK_SLIDERS = [["opacity", "Fill opacity", 0, 1], ["brightness", "Brightness", 0.4, 2.4], ["contrast", "Contrast", 0.4, 3]];
// A fill tints the lesion, and its colours are evidence, so the outline comes first.
export const PLAIN_LOOK = { outline: true, opacity: 0.3, brightness: 1, contrast: 1 };
const BRUSH_SLIDER_STEPS = 100;

/** Leaves the node alone if nothing changed, so that screen readers do not repeat it. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export class Layout {
  #buttons = [];
  #sliders = [];

  constructor(editor) {
    this.editor = editor;
    const [name, facts, status, hint, zoom] = ["b.cut", "span.quiet.cut.grow", "span.status", "span.quiet.cut.grow", "span.zoom"].map((s) => h(s));
    const reviewer = h("button.link.cut", { title: "Change reviewer", onclick: () => editor.changeReviewer() });
    Object.assign(this, { name, facts, status, hint, zoom, reviewer, finished: h("div.finished") });
    status.setAttribute("aria-live", "polite");
    const buttons = (...ids) => ids.map((id) => this.#button(id));
    const { stage, notices, settings } = editor;
    this.element = h(
      "div.editor",
      h(
        "div.tools", { role: "toolbar", "aria-label": "Tools" },
        buttons("click", "brush", "eraser", "polygon", "lasso", "pan"), h("hr"),
        buttons("fill", "largest", "smooth", "grow", "shrink"), h("hr"),
        buttons("undo", "redo"),
      ),
      h("div.top.row", name, facts, status, buttons("hide", "outline", "zoomOut"), zoom, buttons("zoomIn", "fit", "help")),
      h("div.picture", stage.element, this.finished, notices.message, notices.legend, h("div.working", { role: "progressbar", "aria-label": "Working" })),
      h("div.bottom.row", this.#toolOptions(), hint, h("div.row.verdicts", buttons("back", "skip", "flag", "reject", "save", "accept"))),
      h(
        "aside",
        editor.queue.progress,
        this.#tabs({ Queue: editor.queue.element, History: editor.history.element, View: this.#viewPane() }),
        h("div.restart", h("h3", "Start again from"), h("div.choices", buttons(...Object.keys(settings.methods), "clear"))),
        reviewer,
        h("span.quiet", "For research and teaching, not diagnosis."),
      ),
    );
    // A button that was clicked must not keep the focus, or Enter would press it again.
    this.element.addEventListener("click", (event) => {
      if (event.detail && !event.target.closest("dialog, select, input:not([type=range])")) editor.focus();
    });
  }

  #button(id) {
    const command = this.editor.commands.find((other) => other.id === id);
    if (!command) return null;
    const { title, short, keys, hold } = command;
    const press = () => this.editor.run(hold ? { run: (e) => hold(e, !command.pressed(e)) } : command);
    const tip = keys.length ? `${title} (${keyLabel(keys[0])})` : title;
    const kind = short ? (id === "accept" ? ".primary" : "") : ".plain";
    const button = h(`button${kind}`, { title: tip, "aria-label": title, onclick: press }, short ?? icon(command.icon));
    this.#buttons.push([button, command]);
    return button;
  }

  #toolOptions() {
    const { editor } = this;
    const side = (title, removing) => h("button", { onclick: () => editor.tools.removing !== removing && editor.swap() }, title);
    this.sides = h("div.switch", { title: "Swap with X" }, side("Add", false), side("Remove", true));
    const oninput = () => {
      editor.tools.diameter = Math.round(this.#largestBrush() ** (this.size.value / BRUSH_SLIDER_STEPS));
      editor.refresh();
    };
    this.size = h("input", { type: "range", max: BRUSH_SLIDER_STEPS, step: "any", "aria-label": "Brush size", title: "Brush size ([ and ])", oninput });
    this.sizeText = h("span.size");
    this.brush = h("div.row", this.size, this.sizeText);
    return [this.sides, this.brush];
  }

  #largestBrush() {
    const { width, height } = this.editor.sheet.image;
    return Math.max(2, width / 2, height / 2);
  }

  #viewPane() {
    const { editor } = this;
    const sliders = LOOK_SLIDERS.map(([name, title, min, max]) => {
      const oninput = () => editor.setLook({ [name]: slider.valueAsNumber, ...(name === "opacity" && { outline: false }) });
      const slider = h("input", { type: "range", min, max, step: 0.05, oninput });
      this.#sliders.push([slider, name]);
      return h("label", title, slider);
    });
    const reset = h("button", { onclick: () => editor.setLook(PLAIN_LOOK) }, "Reset");
    return h("div.pane", sliders, h("p.quiet", "These change only what you see."), reset);
  }

  #tabs(panes) {
    const show = (chosen) =>
      Object.values(panes).forEach((pane, i) => {
        pane.hidden = i !== chosen;
        tabs[i].setAttribute("aria-selected", i === chosen);
      });
    const tabs = Object.keys(panes).map((title, i) => h("button", { role: "tab", onclick: () => show(i) }, title));
    show(0);
    return [h("div.tabs", { role: "tablist" }, tabs), ...Object.values(panes)];
  }

  showFinished(title, note, action) {
    fill(this.finished, title && [h("h2", title), h("p", note), action && h("button.primary", { onclick: action.run }, action.title)]);
  }

  showZoom() {
    setText(this.zoom, this.editor.sheet ? `${Math.round(this.editor.stage.viewport.zoom * 100)}%` : "");
  }

  refresh() {
    const { editor } = this;
    const { sheet, tools, stage } = editor;
    for (const [button, command] of this.#buttons) {
      button.disabled = !editor.offers(command);
      if (command.pressed) button.setAttribute("aria-pressed", command.pressed(editor));
    }
    for (const [slider, name] of this.#sliders) slider.value = editor.look[name];
    [...this.sides.children].forEach((side, i) => side.setAttribute("aria-pressed", tools.removing === (i === 1)));
    this.sides.hidden = tools.hasBrush || tools.name === "pan";
    this.brush.hidden = !tools.hasBrush || !sheet;
    setText(this.hint, editor.commands.find(({ id }) => id === tools.name).hint);
    const reviewer = editor.reader ?? editor.review.reviewer;
    setText(this.reviewer, reviewer ? `Reviewing as ${reviewer}` : "");
    stage.element.dataset.tool = editor.panning || editor.comparison ? "pan" : tools.name;
    this.element.setAttribute("aria-busy", Boolean(editor.busy || sheet?.waiting));
    this.#describe(sheet);
  }

  #describe(sheet) {
    setText(this.name, sheet?.image.name ?? "");
    const status = sheet?.unsaved ? "Unsaved changes" : sheet?.saved ? "Saved" : "";
    setText(this.status, status);
    this.status.classList.toggle("unsaved", Boolean(sheet?.unsaved));
    if (!sheet) return setText(this.facts, "");
    const { label, state, versions } = sheet.image;
    const { base, method } = sheet.state;
    const version = versions.find(({ id }) => id === base);
    const origin = method ? `${this.editor.settings.methods[method]} proposal` : version?.title;
    const confidence = version?.confidence != null && `confidence ${version.confidence.toFixed(2)}`;
    setText(this.facts, [label, state !== "pending" && STATES[state], origin, confidence].filter(Boolean).join(" · "));
    const { diameter } = this.editor.tools;
    this.size.value = (Math.log(diameter) / Math.log(this.#largestBrush())) * BRUSH_SLIDER_STEPS;
    return setText(this.sizeText, `${diameter} px`);
  }
}
