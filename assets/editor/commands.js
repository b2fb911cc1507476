// Everything that the editor can be told to do. This one table makes the key bindings,
// the buttons with their tooltips, and the list under "?".
import { showHelp } from "./dialogs.js";

const tool = (name, title, icon, key, hint) => ({
  id: name, title, icon, keys: [key], hint,
  run: (e) => e.chooseTool(name),
  pressed: (e) => e.tools.name === name,
});
const reshape = (name, title, icon, key) => ({
  id: name, title, icon, keys: [key], repeats: name === "grow" || name === "shrink",
  run: (e) => e.sheet.waiting > 2 || e.edit((sheet) => sheet.applyTool(name)),
});
const startFrom = (method, title, key) => ({
  id: method, title: `Start again from ${title}`, short: title, keys: key ? [key] : [],
  run: (e) => e.edit((sheet) => sheet.propose(method)),
});
const resizeBrush = (title, key, resize) => ({
  title, keys: [key], repeats: true,
  run: (e) => (e.tools.diameter = resize(e.tools.diameter)),
});
const zoom = (id, title, icon, keys, direction) => ({
  id, title, icon, keys, repeats: true,
  run: (e) => e.stage.viewport.zoomStep(direction, e.pointers.hover),
});
const METHOD_KEYS = { unet: "U", "hmb-mas": "M", "hmb-mas-refined": "Shift+M" };

/** A command with `hold` lasts while its key is down; `offered` says when it applies. */
export function commandGroups({ blind, methods }) {
  const verdicts = blind ? [] : [
    { id: "reject", title: "Reject, with a reason", short: "Reject", keys: ["R"], run: (e) => e.review.reject() },
    { id: "flag", title: "Flag, with a comment", short: "Flag", keys: ["F"], run: (e) => e.review.flag() },
  ];
  return {
    Draw: [
      tool("click", "Click to correct", "ads_click", "C", "Left click adds an area, right click removes one"),
      tool("brush", "Brush", "brush", "B", "Drag to paint; the right button erases"),
      tool("eraser", "Eraser", "ink_eraser", "E", "Drag to erase; the right button paints"),
      tool("polygon", "Polygon", "pentagon", "P", "Click corners, then Enter; start with a right click to remove"),
      tool("lasso", "Lasso", "lasso_select", "L", "Drag round an area; the right button removes"),
      tool("pan", "Move the image", "pan_tool", "H", "Drag to move the image"),
      { id: "swap", title: "Swap adding and removing", keys: ["X"], run: (e) => e.swap() },
      resizeBrush("Smaller brush", "[", (size) => Math.floor(size / 1.2)),
      resizeBrush("Larger brush", "]", (size) => Math.ceil(size * 1.2)),
      { title: "Take back a corner", keys: ["Backspace"], repeats: true, run: (e) => e.sheet.setCorners(e.sheet.corners.slice(0, -1)) },
      { id: "escape", title: "Drop the polygon, or stop comparing", short: "Edit", keys: ["Escape"], run: (e) => e.escape() },
      { id: "undo", title: "Undo", icon: "undo", keys: ["Ctrl+Z"], repeats: true, run: (e) => e.undo(), offered: (e) => e.sheet.canStep(-1) || e.sheet.corners.length > 0 },
      { id: "redo", title: "Redo", icon: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], repeats: true, run: (e) => e.edit((sheet) => sheet.step(1)), offered: (e) => e.sheet.canStep(1) },
    ],
    "Whole mask": [
      reshape("fill", "Fill holes", "format_color_fill", "I"),
      reshape("largest", "Keep the largest region", "filter_center_focus", "K"),
      reshape("smooth", "Smooth", "line_curve", "S"),
      reshape("grow", "Grow", "open_in_full", "G"),
      reshape("shrink", "Shrink", "close_fullscreen", "Shift+G"),
      { id: "clear", title: "Start again from nothing", short: "Nothing", keys: ["Delete"], run: (e) => e.edit((sheet) => sheet.clear()) },
      ...Object.entries(methods).map(([method, title]) => startFrom(method, title, METHOD_KEYS[method])),
    ],
    View: [
      { title: "Hold to move the image", keys: ["Space"], hold: (e, held) => (e.panning = held) },
      { id: "hide", title: "Hold to hide the mask", icon: "visibility_off", keys: ["V"], hold: (e, held) => (e.hidden = held), pressed: (e) => e.hidden },
      { id: "outline", title: "Fill or outline", icon: "opacity", keys: ["O"], run: (e) => e.setLook({ outline: !e.look.outline }), pressed: (e) => !e.look.outline },
      zoom("zoomOut", "Zoom out", "zoom_out", ["-"], -1),
      zoom("zoomIn", "Zoom in", "zoom_in", ["+", "="], 1),
      { id: "fit", title: "Fit the image", icon: "fit_screen", keys: ["0"], run: (e) => e.stage.viewport.fit() },
      { id: "help", title: "Show the keys", icon: "keyboard", keys: ["?"], run: (e) => showHelp(e) },
    ],
    Review: [
      { id: "accept", title: blind ? "Submit and go on" : "Accept and go on", short: blind ? "Submit" : "Accept", keys: ["Enter"], run: (e) => e.enter() },
      { id: "save", title: "Save and stay", short: "Save", keys: ["Ctrl+S"], run: (e) => e.review.save() },
      ...verdicts,
      { id: "back", title: "Previous image", icon: "chevron_left", keys: ["ArrowLeft", "ArrowUp"], run: (e) => e.queue.back() },
      { id: "skip", title: "Skip to the next image", short: "Skip", keys: ["ArrowRight", "ArrowDown"], run: (e) => e.queue.skip() },
      ...(blind ? [] : ["blue", "orange"].map((colour, side) => ({
        id: colour, title: `When comparing, accept the ${colour} mask`, keys: [`${side + 1}`],
        run: (e) => e.review.acceptSide(side), offered: (e) => Boolean(e.comparison),
      }))),
    ],
  };
}
