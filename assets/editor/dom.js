// Small helpers for building the interface. Text is only ever set as text, never as markup.

/** h("button.primary", { onclick, title }, ...children). The attributes are optional. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces the element's children, leaving out those that are null, false or empty. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export function svg(tag, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...children);
}

/** From the icon font that Streamlit loads. */
export const icon = (name) => h("span.icon", { "aria-hidden": "true" }, name);

export function select(label, options, value, onchange) {
  const choices = options.map(([key, title]) => h("option", { value: key, selected: key === value }, title));
  return h("select", { "aria-label": label, onchange: ({ target }) => onchange(target.value) }, choices);
}

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function when(seconds) {
  return new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export const STATES = {
  pending: "To review",
  accepted: "Accepted",
  rejected: "Rejected",
  flagged: "Flagged",
  failed: "Method failed",
};

/** For work that should not hold up the frame that the user is waiting for. */
export const afterPaint = (task) => requestAnimationFrame(() => setTimeout(task));
