// Unsaved work, kept in this browser until the server has it. A draft's key names the dataset,
// the image, its content and the tab, so no draft reaches another image or overwrites another tab's.

const TAB = (sessionStorage.lesionlabTab ??= `${Date.now()}-${Math.random()}`);

const answered = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open("lesionlab-editor");
opening.onupgradeneeded = () => opening.result.createObjectStore("drafts");
const database = answered(opening);

/** Every key that starts with `prefix`: an array sorts after all numbers and strings. */
const under = (...prefix) => IDBKeyRange.bound(prefix, [...prefix, []]);

async function read(ask) {
  return answered(ask((await database).transaction("drafts").objectStore("drafts")));
}

let writing = 0;

/** True until the browser has confirmed every draft. */
export const draftsInFlight = () => writing > 0;

async function write(change) {
  writing++;
  try {
    const transaction = (await database).transaction("drafts", "readwrite");
    change(transaction.objectStore("drafts"));
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  } finally {
    writing--;
  }
}

export class Drafts {
  /** The ids of the images for which this tab has a draft, so that other saves need no write. */
  #held = new Set();

  constructor(scope) {
    this.scope = scope;
  }

  #key = (image, tab = TAB) => [this.scope, image.id, image.file, tab];

  /** Stores this tab's draft of the image, or removes it if `draft` is null. */
  async keep(image, draft) {
    if (draft) this.#held.add(image.id);
    else if (!this.#held.delete(image.id)) return;
    const key = this.#key(image);
    await write((store) =>
      draft ? store.put({ ...draft, tab: TAB, time: Date.now() }, key) : store.delete(key),
    );
  }

  /** This tab's draft, or else the newest that another left behind, which becomes this tab's. */
  async take(image) {
    const found = await read((store) => store.getAll(under(this.scope, image.id, image.file)));
    const draft = found.find(({ tab }) => tab === TAB) ?? found.sort((a, b) => b.time - a.time)[0];
    if (draft && draft.tab !== TAB) {
      await write((store) => {
        store.put({ ...draft, tab: TAB }, this.#key(image));
        store.delete(this.#key(image, draft.tab));
      });
    }
    if (draft) this.#held.add(image.id);
    return draft;
  }

  /** The ids of the images that have one. */
  async images() {
    const keys = await read((store) => store.getAllKeys(under(this.scope)));
    return [...new Set(keys.map((key) => key[1]))];
  }

  forget(imageId) {
    return write((store) => store.delete(under(this.scope, imageId)));
  }
}
