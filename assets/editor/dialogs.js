// The editor's questions, and its list of keys.
import { h } from "./dom.js";
import { keyLabel } from "./keyboard.js";

/** Resolves with the form's answer, or with null if it is dismissed. */
function open(editor, title, content, action) {
  return new Promise((resolve) => {
    let answer = null;
    const cancel = h("button", { type: "button", onclick: () => dialog.close() }, action ? "Cancel" : "Close");
    const confirm = action && h("button.primary", { autofocus: !content.some((part) => part?.matches?.("input")) }, action);
    const onsubmit = () => (answer = new FormData(form).get("answer")?.trim() ?? "");
    const form = h("form", { method: "dialog", onsubmit }, h("h2", title), content, h("div.row.end", cancel, confirm));
    const onclose = () => {
      dialog.remove();
      editor.focus();
      resolve(answer);
    };
    const dialog = h("dialog", { "aria-label": title, onclose }, form);
    editor.root.append(dialog);
    dialog.showModal();
  });
}

const field = (label, maxlength, value) =>
  h("input", { name: "answer", "aria-label": label, placeholder: label, required: true, pattern: ".*\\S.*", maxlength, value, autofocus: true, autocomplete: "off" });

export function askName(editor, name) {
  const note = h("p", "It is recorded with every mask that you save or review. It is not a login.");
  return open(editor, "Who is reviewing?", [note, field("Your name", 80, name)], "Continue");
}

/** A digit typed into the empty field picks that suggestion. */
export function askComment(editor, title, label, action, suggestions = []) {
  const input = field(label, 2000);
  const pick = (suggestion) => {
    input.value = suggestion;
    input.focus();
  };
  input.oninput = () => /^\d$/.test(input.value) && pick(suggestions[input.value - 1] ?? input.value);
  const choices = suggestions.map((text, i) => h("button", { type: "button", onclick: () => pick(text) }, h("kbd", `${i + 1}`), text));
  return open(editor, title, [choices.length > 0 && h("div.choices", choices), input], action);
}

export async function confirm(editor, title, note, action) {
  return (await open(editor, title, [h("p", note)], action)) !== null;
}

export function showHelp(editor) {
  const groups = Object.entries(editor.groups).map(([group, commands]) =>
    h("section", h("h3", group), commands.filter(({ keys }) => keys.length).map(({ title, keys }) =>
      h("div.row", h("span.grow", title), keys.map((key) => h("kbd", keyLabel(key)))),
    )),
  );
  const note = h("p", "The wheel or a pinch zooms. The middle button or two fingers move the image. Alt works as the right button.");
  return open(editor, "Keys", [h("div.keys", groups), note]);
}
