// Saving and verdicts. Nothing here says "saved", or moves on, before the server has answered.
import { askComment, askName, confirm } from "./dialogs.js";
import { when } from "./dom.js";

const REASONS = ["No lesion in the image", "Wrong area outlined", "Image too poor to judge", "Lesion runs out of the frame"];

export class Review {
  constructor(editor) {
    this.editor = editor;
  }

  /** A second reader often borrows the first's browser, so each tab asks who they are. */
  get reviewer() {
    return this.editor.settings.blind ? sessionStorage.lesionlabReader : localStorage.lesionlabReviewer;
  }

  async askReviewer() {
    const name = await askName(this.editor, this.reviewer);
    if (name && this.editor.settings.blind) sessionStorage.lesionlabReader = name;
    else if (name) localStorage.lesionlabReviewer = name;
    this.editor.refresh();
    return name;
  }

  save() {
    return this.editor.exclusively(() => this.#submit(null));
  }

  accept() {
    return this.editor.exclusively(() => this.#accept());
  }

  /** Ends a comparison by accepting one of its two masks. */
  acceptSide(side) {
    const { editor } = this;
    const { version } = editor.comparison.sides[side];
    return editor.exclusively(async () => {
      // Unsaved work becomes a version first, so that choosing another mask does not drop it.
      if (version && editor.sheet.unsaved && !(await this.#submit(null))) return;
      if (version) await editor.sheet.restore(version);
      editor.endComparison();
      await this.#accept();
    });
  }

  reject() {
    return this.#explain("rejected", "Reject this mask", "Reason", "Reject", REASONS);
  }

  flag() {
    return this.#explain("flagged", "Flag this image", "Comment", "Flag");
  }

  async #accept() {
    const { editor } = this;
    const note = "This records that the image shows no lesion.";
    if (editor.sheet.state.mask.length || (await confirm(editor, "The mask is empty", note, "There is no lesion"))) {
      await this.#submit("accepted");
    }
  }

  #explain(verdict, ...question) {
    return this.editor.exclusively(async () => {
      const comment = await askComment(this.editor, ...question);
      if (comment) await this.#submit(verdict, comment);
    });
  }

  /** True if it went through with nobody else in the way. */
  async #submit(verdict, comment = "") {
    const { editor } = this;
    const { sheet, queue, settings: { blind } } = editor;
    const reviewer = editor.reader ?? this.reviewer ?? (await this.askReviewer());
    if (!reviewer) return false;
    editor.tools.finish();
    let missed, next;
    try {
      // Asked first, since a verdict can change the image's place in the queue.
      next = verdict && (await queue.step());
      missed = await sheet.submit({ reviewer, verdict, comment, blind });
    } catch (error) {
      throw new Error(`Not saved. ${error.message} Your work stays in this browser.`);
    }
    editor.notices.clear();
    if (missed.length) await this.#tell(missed.at(-1));
    // A stroke made while the server was answering is not saved yet, so the image stays.
    else if (verdict && !sheet.unsaved) {
      await queue.advance(next);
      editor.notices.done(`${sheet.image.name}: ${blind ? "submitted" : verdict}`);
    }
    if (editor.sheet === sheet) queue.reload();
    return !missed.length;
  }

  async #tell({ reviewer, verdict, comment, created, mask_id: theirs }) {
    const { editor } = this;
    const mine = editor.sheet.stored.base;
    const what = `${reviewer} ${verdict === "chosen" ? "saved" : verdict} this mask while you had it open`;
    const both = theirs && mine && theirs !== mine;
    if (both) await editor.compare({ version: theirs }, { version: mine });
    const next = both ? "Both versions are kept. Choose which to accept." : "Look again, then repeat your decision.";
    editor.notices.warn(`${what} (${comment || when(created)}). ${next}`);
  }
}
