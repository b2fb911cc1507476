// Binds the keys in the table of commands, for as long as the editor is on the page.

const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

export const keyLabel = (key) => SIGNS[key] ?? key.replace("Ctrl+", APPLE ? "⌘" : "Ctrl+");

/** The key as the table spells it, on any keyboard layout. */
function nameOf(event) {
  const { key, code, shiftKey, altKey } = event;
  // Many layouts reach [ and ] with AltGr, which Windows reports as Ctrl+Alt.
  const control = (event.ctrlKey || event.metaKey) && !altKey ? "Ctrl+" : "";
  if (!/^\p{L}$/u.test(key)) return control + (altKey && key.length > 1 ? "Alt+" : "") + (key === " " ? "Space" : key);
  const letter = /[a-z]/i.test(key) ? key.toUpperCase() : code.replace("Key", "");
  return control + (altKey ? "Alt+" : "") + (shiftKey ? "Shift+" : "") + letter;
}

/** Fields keep all their keys; buttons and sliders keep those that work them. */
export function belongsTo(element, key) {
  const within = (selector) => Boolean(element.closest?.(selector));
  if (within("input[type=range]")) return key.startsWith("Arrow");
  if (within("input, textarea, select, dialog, [role=dialog], [role=listbox], [role=menu]")) return true;
  return within("button, a") && (key === "Enter" || key === "Space");
}

export function bindKeys(editor, signal) {
  const bound = new Map(editor.commands.flatMap((command) => command.keys.map((key) => [key, command])));
  const held = new Map();
  const hold = (command, down) => {
    command.hold(editor, down);
    editor.refresh();
  };
  const press = (event) => {
    const key = nameOf(event);
    const command = bound.get(key);
    if (!command || belongsTo(event.composedPath()[0], key)) return;
    event.preventDefault();
    event.stopPropagation();
    // Holding Enter must not accept masks that nobody has seen.
    if (event.repeat && !command.repeats) return;
    if (!command.hold) return editor.run(command);
    held.set(event.code, command);
    hold(command, true);
  };
  const release = (code) => {
    if (held.has(code)) hold(held.get(code), false);
    held.delete(code);
  };
  addEventListener("keydown", press, { signal, capture: true });
  addEventListener("keyup", ({ code }) => release(code), { signal, capture: true });
  addEventListener("blur", () => [...held.keys()].forEach(release), { signal });
  // Streamlit cannot see into the editor, and would take what is typed here for its own shortcuts.
  for (const type of ["keydown", "keyup"]) editor.root.addEventListener(type, (event) => event.stopPropagation());
}
