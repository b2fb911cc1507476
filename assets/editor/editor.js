// Joins the editor's parts, and holds what they share: the open image and how it is shown.
import { commandGroups } from "./commands.js";
import { afterPaint } from "./dom.js";
import { Drafts, draftsInFlight } from "./drafts.js";
import { HistoryPane, describeVerdict } from "./history.js";
import { belongsTo, bindKeys } from "./keyboard.js";
import { Layout, PLAIN_LOOK } from "./layout.js";
import { Notices } from "./notices.js";
import { firstPicture } from "./photo.js";
import { Pointers } from "./pointers.js";
import { Queue } from "./queue.js";
import { Review } from "./review.js";
import { fromLengths } from "./runs.js";
import { get } from "./server.js";
import { Sheet } from "./sheet.js";
import { Stage } from "./stage.js";
import { Tools } from "./tools.js";

const STYLES = new CSSStyleSheet();
await STYLES.replace(await (await fetch(new URL("editor.css", import.meta.url))).text());

export class Editor {
  sheet = null;
  comparison = null;
  /** The second reader's name, when reading blind. */
  reader = null;
  look = { ...PLAIN_LOOK, ...JSON.parse(sessionStorage.lesionlabLook ?? "{}") };
  hidden = false;
  panning = false;
  busy = null;
  #draftFailed = false;
  #life = new AbortController();

  constructor(parent, settings, announce) {
    Object.assign(this, { settings, announce, groups: commandGroups(settings) });
    this.commands = Object.values(this.groups).flat();
    this.tools = new Tools(this);
    const scene = {
      masks: () => this.#masks(),
      guides: () => this.tools.guides(),
      opacity: () => (this.comparison ? 0.4 : this.look.outline ? 0 : this.look.opacity),
    };
    this.stage = new Stage(scene, () => this.layout.showZoom());
    this.pointers = new Pointers(this);
    this.notices = new Notices(this);
    this.review = new Review(this);
    this.queue = new Queue(this);
    this.history = new HistoryPane(this);
    this.layout = new Layout(this);
    this.root = this.layout.element;
    parent.adoptedStyleSheets = [STYLES];
    parent.append(this.root);
    this.#listen(this.#life.signal);
    this.setLook({});
    this.focus();
    this.exclusively(() => this.#begin());
  }

  #listen(signal) {
    bindKeys(this, signal);
    const beforeLeaving = (event) => {
      this.tools.release();
      if (draftsInFlight() || this.sheet?.waiting || (this.#draftFailed && this.sheet?.unsaved)) event.preventDefault();
    };
    const followAddress = () => {
      const address = new URLSearchParams(location.search);
      const id = Number(address.get("image"));
      const here = Number(address.get("dataset")) === this.settings.dataset && !this.settings.blind;
      if (here && id && id !== this.sheet?.image.id) this.queue.go(id);
    };
    addEventListener("beforeunload", beforeLeaving, { signal });
    addEventListener("popstate", followAddress, { signal });
    // The keys work as soon as the pointer is back on the image, unless someone is typing.
    this.stage.element.onpointerenter = () => {
      if (!belongsTo(this.root.getRootNode().activeElement ?? document.activeElement, "")) this.focus();
    };
  }

  async #begin() {
    const { workspace, dataset, image, blind } = this.settings;
    if (blind) {
      this.reader = this.review.reviewer ?? (await this.review.askReviewer());
      const action = { title: "Give your name", run: () => this.changeReviewer() };
      this.sheet = null;
      if (!this.reader) return this.layout.showFinished("Who is reading?", "A second reading is kept under the reader’s name.", action);
    }
    this.drafts = new Drafts(JSON.stringify([workspace, dataset, this.reader]));
    const id = image ?? (await this.drafts.images())[0];
    // A reload carries on in the queue; only a visit from another page is an arrival.
    return id ? this.open(id, sessionStorage.lesionlabQueued !== `${id}`) : this.queue.start();
  }

  changeReviewer() {
    return this.exclusively(async () => {
      if ((await this.review.askReviewer()) && this.settings.blind) await this.#begin();
    });
  }

  /** The page has rerun. Its idea of the open image may lag behind, and gives way. */
  rerun(settings, announce) {
    this.announce = announce;
    if (this.sheet && settings.image !== this.sheet.image.id) this.#tellPage();
  }

  #tellPage() {
    if (this.settings.blind || this.#life.signal.aborted) return;
    const address = new URL(location.href);
    address.searchParams.set("image", this.sheet.image.id);
    history.replaceState(history.state, "", address);
    afterPaint(() => this.#life.signal.aborted || (this.sheet && this.announce(this.sheet.image.id)));
  }

  destroy() {
    this.tools.release();
    this.#life.abort();
    delete sessionStorage.lesionlabQueued;
    this.stage.observer.disconnect();
    this.root.remove();
  }

  /** Shows this image, or the end of the queue if there is none. */
  async open(id, arriving = false) {
    if (!id) return this.#show(null);
    const image = await get(`images/${id}`, { reader: this.reader, arriving }).catch(async (error) => {
      if (error.gone) await this.drafts.forget(id);
      throw error;
    });
    const bitmap = await firstPicture(image);
    await this.#show(image, bitmap, arriving);
    if (!arriving || this.settings.image !== id) this.#tellPage();
    return this.#introduce(image);
  }

  async #show(image, bitmap, arriving) {
    const { drafts } = this;
    // The old sheet takes strokes up to the last moment, and its draft is written before any is read.
    this.tools.release();
    await this.sheet?.idle();
    const draft = image && (await drafts.take(image).catch(() => null));
    this.tools.release();
    this.sheet = image && new Sheet(image, draft, (sheet) => this.#changed(sheet, drafts));
    if (draft) this.#changed(this.sheet, drafts);
    if (this.sheet?.corners.length) this.tools.name = "polygon";
    if (image) this.stage.show(image, bitmap);
    const note = this.reader
      ? "Images appear here once a first reader has accepted their masks."
      : "Choose another filter to see other images, or press ← to go back.";
    this.layout.showFinished(!image && "Nothing is left in this queue", note);
    this.notices.clear();
    this.endComparison();
    this.queue.visiting = arriving;
    sessionStorage.lesionlabQueued = arriving ? "" : image?.id;
    afterPaint(() => this.queue.reload());
  }

  /** Says what is unusual about the image that has just opened. */
  async #introduce({ opened, working, state, reviews, readings }) {
    const { notices, sheet } = this;
    const last = reviews.findLast(({ verdict }) => verdict === state);
    // Accepting settles a disagreement, so it must be on show under any filter.
    const disputed = readings.find(({ jaccard, settled_by }) => !settled_by && 100 * jaccard < this.settings.percent);
    if (sheet.unsaved) notices.inform("Your unsaved work is back.", { title: "Undo it", run: () => this.undo() });
    else if (disputed || (readings.length && this.queue.filter.show === "disputed")) {
      await this.compareReadings(disputed ?? readings[0]);
    } else if (working && opened !== working) {
      const action = { title: "Show that one", run: () => this.exclusively(() => this.open(sheet.image.id)) };
      notices.inform("This is a new proposal. The image keeps its own mask until you accept this.", action);
    } else if (last?.comment) notices.inform(describeVerdict(last));
    else if (!opened && !this.reader) notices.inform("No mask yet. Click the lesion, draw it, or press U for the U-Net’s.");
    else if (opened && state === "pending" && !sheet.state.mask.length) notices.inform("This mask is empty. If there is a lesion, click it or draw it.");
  }

  #changed(sheet, drafts) {
    drafts.keep(sheet.image, sheet.draft).then(
      () => (this.#draftFailed = false),
      () => {
        this.#draftFailed = true;
        if (sheet.unsaved) this.notices.warn("This browser cannot keep unsaved work. Save before you leave this image.");
      },
    );
    this.notices.clearRemark();
    this.refresh();
  }

  #masks() {
    if (this.hidden || !this.sheet) return [];
    return this.comparison?.sides.map(({ mask }) => mask) ?? [this.tools.preview(this.sheet.state.mask)];
  }

  /** Each side names a stored version, or with none stands for the editor's mask. */
  async compare(...wanted) {
    const { sheet } = this;
    const load = async ({ version, title }) => {
      if (!version) return { title: "In the editor", mask: sheet.state.mask };
      const place = sheet.image.versions.findIndex(({ id }) => id === version);
      const { mask } = await get(`versions/${version}`);
      return { version, title: title ?? `${place + 1}. ${sheet.image.versions[place].title}`, mask: fromLengths(mask) };
    };
    const sides = await Promise.all(wanted.map(load));
    if (sheet === this.sheet) this.#setComparison({ sides });
  }

  compareReadings({ first_id, first_reader, second_id, second_reader }) {
    return this.compare({ version: first_id, title: first_reader }, { version: second_id, title: second_reader });
  }

  endComparison() {
    this.#setComparison(null);
  }

  #setComparison(comparison) {
    this.comparison = comparison;
    this.notices.showComparison(comparison);
    this.refresh();
  }

  offers(command) {
    return this.sheet ? (command.offered?.(this) ?? true) : ["back", "help"].includes(command.id);
  }

  run(command) {
    // An undo may be pressed before the click that it undoes has been answered.
    if (this.offers(command) || (command.id === "undo" && this.sheet?.waiting)) command.run(this);
    this.refresh();
  }

  /** Shows a failure instead of dropping it. */
  attempt(promise) {
    this.refresh();
    return promise.catch((error) => this.notices.warn(error.message));
  }

  /** Saves and changes of image happen one at a time, so a second Enter cannot reach the next image. */
  async exclusively(task, { wait = false } = {}) {
    while (wait && this.busy) await this.busy;
    if (this.busy) return;
    this.tools.release();
    this.busy = this.attempt(Promise.resolve(this.sheet?.idle()).then(task));
    this.refresh();
    await this.busy;
    this.busy = null;
    this.refresh();
  }

  edit(change) {
    this.tools.finish();
    this.endComparison();
    return this.attempt(change(this.sheet));
  }

  undo() {
    const { corners } = this.sheet;
    return corners.length ? this.sheet.setCorners(corners.slice(0, -1)) : this.edit((sheet) => sheet.step(-1));
  }

  enter() {
    if (this.sheet.corners.length) this.tools.closePolygon();
    else if (this.comparison) this.endComparison();
    else this.review.accept();
  }

  escape() {
    this.tools.cancel();
    this.notices.clear();
    this.sheet.setCorners([]);
    this.endComparison();
  }

  chooseTool(name) {
    if (name !== this.tools.name) this.tools.finish();
    this.tools.name = name;
    if (name !== "pan") this.endComparison();
  }

  swap() {
    const { tools } = this;
    if (tools.hasBrush) tools.name = tools.name === "brush" ? "eraser" : "brush";
    else tools.removing = !tools.removing;
    this.refresh();
  }

  setLook(changes) {
    sessionStorage.lesionlabLook = JSON.stringify(Object.assign(this.look, changes));
    this.stage.adjust(this.look);
    this.refresh();
  }

  focus() {
    this.stage.element.focus({ preventScroll: true });
  }

  refresh() {
    this.layout.refresh();
    this.history.refresh();
    this.stage.redraw("mask", "guides");
  }
}
